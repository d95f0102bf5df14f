"""Which files are in a folder, and which format they have."""

import os
import re
from pathlib import Path

from beamroom.common.errors import InputError
from beamroom.scenario import Audience
from beamroom.video.formats import FORMATS
from beamroom.video.formats.format import AmbiguousTraces, Format, TraceFile
from beamroom.video.text_table import find_data

MAX_FILES = 50_000
_LOOKS = 8  # files of a folder that are opened to recognise each format


def files_under(folder: Path) -> list[str]:
    found: list[str] = []
    seen = 0
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "__MACOSX"]
        found += [f"{parent}/{name}".replace(os.sep, "/") for name in names if not name.startswith((".", "~$"))]
        seen += len(names) + 1
        if seen > MAX_FILES:
            raise InputError(f"{folder}: it holds over {MAX_FILES:,} files; open the folder of one dataset")
    return found


def laid_out_as(format: Format, paths: list[str]) -> list[str]:
    pattern = re.compile(f"(?:{format.layout})$", re.IGNORECASE)
    return [path for path in paths if pattern.search(path)]


def is_in_format(format: Format, file: TraceFile) -> bool:
    try:
        return file.path.is_file() and format.recognises(file)
    except InputError:
        return False


def has_numbers(file: TraceFile) -> bool:
    try:
        return file.path.is_file() and find_data(file.head()) is not None
    except InputError:
        return False


def recognise(path: Path, paths: list[str], options: Audience) -> Format:
    """Find the format by content and layout together. A single file, moved or renamed, goes by its content."""
    alone = path.is_file()

    def some_of(candidates: list[str]) -> list[TraceFile]:
        return [TraceFile(Path(name), options, alone) for name in candidates[:: len(candidates) // _LOOKS + 1]]

    def among(format: Format, candidates: list[str]) -> bool:
        return any(is_in_format(format, file) for file in some_of(candidates))

    table = FORMATS["table"]
    published = [format for format in FORMATS.values() if format.name != "table"]
    if options.columns:
        return table
    found = [format for format in published if among(format, laid_out_as(format, paths))]
    moved = []
    if alone and not found:
        moved = [format for format in published if among(format, paths)]
        found = [format for format in moved if format.distinctive(TraceFile(path, options, alone))]
    if len(found) == 1:
        return found[0]
    if found:
        raise AmbiguousTraces("format", "it fits more than one format", [format.name for format in found])
    tables = paths if alone else laid_out_as(table, paths)
    if among(table, tables):
        return table
    if moved:
        question = "its columns are unnamed, or could mean several things"
        raise AmbiguousTraces("format", question, [format.name for format in (*moved, table)])
    # Nothing fits. A table of numbers needs its columns named, and of anything else, the reader that the
    # names suggest can say what is wrong.
    if any(map(has_numbers, some_of(tables))):
        return table
    suggested = [format for format in published if laid_out_as(format, paths) and not format.goes_by_header]
    if not (alone or len(suggested) == 1):
        raise InputError(f"found no head traces in this folder; the formats are {', '.join(FORMATS)}")
    return suggested[0] if len(suggested) == 1 else table

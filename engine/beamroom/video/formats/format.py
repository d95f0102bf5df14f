"""What a reader of head traces provides."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from beamroom.errors import InputError
from beamroom.files import read_text
from beamroom.scenario import Audience
from beamroom.video.cleaning import Samples
from beamroom.video.text_table import Rows, find_numbers, read_rows

MAX_VIDEO_BYTES = 256_000_000  # of the files that hold one video


class AmbiguousTraces(InputError):
    """The files can be read in more than one way. `key` is the key under `audience` that settles it."""

    def __init__(self, key: str, question: str, choices: str) -> None:
        option = key.replace("_", "-")
        super().__init__(f"{question}; choose with --{option} {choices}, or with audience.{key} in the scenario")
        self.key, self.question = key, question


@dataclass(frozen=True)
class TraceFile:
    path: Path
    options: Audience
    alone: bool  # opened by itself, not as part of a folder

    def text(self) -> str:
        return read_text(self.path, MAX_VIDEO_BYTES)

    def head(self) -> str:
        """Enough to recognise the file by."""
        return read_text(self.path, MAX_VIDEO_BYTES, 16_384)


@dataclass(frozen=True)
class Format:
    name: str
    layout: str  # a regular expression for the end of a file's path, in any letter case
    recognises: Callable[[str], bool]  # from the first few kilobytes
    videos: Callable[[TraceFile], list[str]]
    read: Callable[[TraceFile, str], list[Samples]]  # the viewers of one video


def numeric_rows(file: TraceFile, columns: str, wanted: str) -> Rows:
    """Read the columns `wanted` from a table without a header. Both are names with spaces between."""
    text, names = file.text(), columns.split()
    layout = find_numbers(text, len(names))
    if layout is None:
        raise InputError(f"line 1: expected rows of {len(names)} numbers ({', '.join(names)})")
    return read_rows(text, layout, {names.index(name): name for name in wanted.split()})

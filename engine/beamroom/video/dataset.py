"""A file or folder of head traces: recognising it, listing its videos, and loading one."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from beamroom.common.errors import InputError, counted, naming
from beamroom.common.files import printable
from beamroom.scenario import Audience
from beamroom.video.cleaning import cleaned
from beamroom.video.formats import FORMATS
from beamroom.video.formats.format import MAX_VIDEO_BYTES, AmbiguousTraces, Format, TraceFile
from beamroom.video.formats.table import traces_among
from beamroom.video.text_table import find_data
from beamroom.video.traces import Recording, Trace

MAX_FILES = 50_000
_GLANCE_BYTES = 4_000_000
_LOOKS = 8  # files of a folder that are opened to recognise each format
_MOST_NAMED = 5  # of the skipped files, in a note


def natural(name: str) -> list[tuple[int, str]]:
    """A sort key that puts 9 before 10, and ignores case and leading zeros."""
    parts = re.findall(r"\d+|\D+", name.casefold())
    return [(len(part.lstrip("0")), part.lstrip("0")) if part.isdecimal() else (10**9, part) for part in parts]


def _short_names(video: str) -> list[list[str]]:
    """What people call "Experiment_1/video_0", "18.mp4" or "4_Ocean", from the most exact to the least."""
    last = video.rpartition("/")[2]
    return [[video], [last, Path(last).stem], re.findall(r"[^ ]+", last)[:1], re.findall(r"[^\W\d_]+|\d+", last)[:2]]


def _gap_notes(traces: list[Trace]) -> list[str]:
    lengths_s = [np.diff(trace.gaps).max() for trace in traces if len(trace.gaps)]
    if not lengths_s:
        return []
    whose = counted(len(lengths_s), "viewer")
    return [f"The traces of {whose} have a gap, of up to {max(lengths_s):,.1f} s: the last pose holds through it."]


def _skipping_notes(skipped: tuple[Path, ...]) -> list[str]:
    if not skipped:
        return []
    names = list(dict.fromkeys(printable(path.name) for path in skipped))
    listed = names if len(names) <= _MOST_NAMED else [*names[:_MOST_NAMED], "and more"]
    return [f"Skipped {counted(len(skipped), 'file')} without the columns of a head trace: {', '.join(listed)}."]


@dataclass(frozen=True, eq=False)
class Dataset:
    path: Path
    format: Format
    videos: dict[str, list[TraceFile]]
    skipped: tuple[Path, ...] = ()  # tables in the folder that hold something else

    def find(self, video: str | None) -> str:
        """The video's name as the dataset spells it. With None, the first."""
        if video is None or video in self.videos:
            return next(iter(self.videos)) if video is None else video
        names = list(self.videos)
        wanted = natural(video.strip())
        for spellings in zip(*map(_short_names, names), strict=True):
            alike = [name for name, short in zip(names, spellings, strict=True) if wanted in map(natural, short)]
            if len(alike) == 1:
                return alike[0]
            if alike:
                raise InputError(f"{self.path}: video {video!r} could be {' or '.join(alike[:10])}")
        listed = ", ".join(names[:40]) + ", ..." * (len(names) > 40)
        raise InputError(f"{self.path}: it has no video {video!r}; its videos are {listed}")

    def load(self, video: str | int | None = None) -> Recording:
        """Viewers are numbered from 0, in the natural order of their files and names."""
        video = self.find(None if video is None else printable(str(video)))
        if (size := sum(map(_size, self.videos[video]))) > MAX_VIDEO_BYTES:
            limit = f"{MAX_VIDEO_BYTES / 1e6:.0f} MB"
            raise InputError(f"{self.path}: video {video} has {size / 1e6:,.0f} MB of traces, and the limit is {limit}")
        traces: list[Trace] = []
        remarks: list[str] = []
        for file in self.videos[video]:
            with naming(file.path):
                for samples in sorted(self.format.read(file, video), key=lambda samples: natural(samples.name)):
                    traces.append(cleaned(samples))
                    remarks += samples.remarks
        options = self.videos[video][0].options
        signs = np.where([False, options.flip_yaw, options.flip_pitch], -1, 1)
        traces = [replace(trace, direction=trace.direction * signs) for trace in traces]
        notes = (*_skipping_notes(self.skipped), *dict.fromkeys(remarks), *_gap_notes(traces))
        return Recording.of(self.format.name, video, traces, notes)

    def glance(self, video: str) -> tuple[int, float] | None:
        """A video's number of viewers and its duration, judged from its first file, if that is small and sound."""
        files = self.videos[video]
        try:
            first = replace(self, videos={video: files[:1]}).load(video) if _size(files[0]) < _GLANCE_BYTES else None
        except InputError:
            return None
        return (first.viewers * len(files), first.duration_s) if first else None


def _size(file: TraceFile) -> int:
    return file.path.stat().st_size if file.path.exists() else 0


def _files_under(folder: Path) -> list[str]:
    found: list[str] = []
    seen = 0
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "__MACOSX"]
        found += [f"{parent}/{name}".replace(os.sep, "/") for name in names if not name.startswith((".", "~$"))]
        if (seen := seen + len(names) + 1) > MAX_FILES:
            raise InputError(f"{folder}: it holds over {MAX_FILES:,} files; open the folder of one dataset")
    return found


def _laid_out_as(format: Format, paths: list[str]) -> list[str]:
    pattern = re.compile(f"(?:{format.layout})$", re.IGNORECASE)
    return [path for path in paths if pattern.search(path)]


def _recognised(format: Format, file: TraceFile) -> bool:
    try:
        return file.path.is_file() and format.recognises(file)
    except InputError:
        return False


def _has_numbers(file: TraceFile) -> bool:
    try:
        return file.path.is_file() and find_data(file.head()) is not None
    except InputError:
        return False


def _recognise(path: Path, paths: list[str], options: Audience) -> Format:
    """By content and layout together. A single file that has been moved or renamed goes by its content."""
    alone = path.is_file()

    def some_of(candidates: list[str]) -> list[TraceFile]:
        return [TraceFile(Path(name), options, alone) for name in candidates[:: len(candidates) // _LOOKS + 1]]

    def among(format: Format, candidates: list[str]) -> bool:
        return any(_recognised(format, file) for file in some_of(candidates))

    table = FORMATS["table"]
    published = [format for format in FORMATS.values() if format.name != "table"]
    if options.columns:
        return table
    found = [format for format in published if among(format, _laid_out_as(format, paths))]
    moved = [format for format in published if alone and not found and among(format, paths)]
    found = found or [format for format in moved if format.distinctive(TraceFile(path, options, alone))]
    if len(found) == 1:
        return found[0]
    if found:
        raise AmbiguousTraces("format", "it fits more than one format", [format.name for format in found])
    tables = paths if alone else _laid_out_as(table, paths)
    if among(table, tables):
        return table
    if moved:
        question = "its columns are unnamed, or could mean several things"
        raise AmbiguousTraces("format", question, [format.name for format in (*moved, table)])
    # Nothing fits. A table of numbers needs its columns named, and of anything else, the reader that the
    # names suggest can say what is wrong.
    if any(map(_has_numbers, some_of(tables))):
        return table
    suggested = [format for format in published if _laid_out_as(format, paths)]
    if not (alone or len(suggested) == 1):
        raise InputError(f"found no head traces in this folder; the formats are {', '.join(FORMATS)}")
    return suggested[0] if len(suggested) == 1 else table


def open_dataset(path: str | Path, options: Audience | None = None) -> Dataset:
    """List a dataset's videos without loading any. `options` settle the format, and a table's units and axes."""
    path = Path(path).expanduser()
    options = options or Audience()
    with naming(path):
        if not (path.is_file() or path.is_dir()):
            raise InputError("no such file or folder")
        if options.format is not None and options.format not in FORMATS:
            raise InputError(f"there is no format {options.format!r}; the formats are {', '.join(FORMATS)}")
        alone = path.is_file()
        paths = [path.absolute().as_posix()] if alone else _files_under(path.absolute())
        format = FORMATS[options.format] if options.format else _recognise(path, paths, options)
        names = paths if alone else sorted(_laid_out_as(format, paths), key=natural)
        files = [TraceFile(path if alone else Path(name), options, alone) for name in names]
        if format.name == "table" and not alone:
            # If none is a trace, one of numbers is kept, to say what it lacks.
            files = traces_among(files) or [file for file in files if _has_numbers(file)][:1]
        kept = {file.path for file in files}
        skipped = () if alone else tuple(Path(name) for name in names if Path(name) not in kept)
        if not files:
            raise InputError(f"no file in this folder is laid out as {format.name}")
    videos: dict[str, list[TraceFile]] = {}
    for file in files:
        with naming(file.path):
            for video in format.videos(file):
                videos.setdefault(printable(video), []).append(file)
    if not videos:
        raise InputError(f"{path}: it holds no video")
    return Dataset(path, format, {name: videos[name] for name in sorted(videos, key=natural)}, skipped)

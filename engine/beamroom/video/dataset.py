"""A file or folder of head traces: recognising it, listing its videos, and loading one."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from beamroom.errors import InputError, naming
from beamroom.scenario import Audience
from beamroom.video.cleaning import cleaned
from beamroom.video.formats import FORMATS
from beamroom.video.formats.format import MAX_VIDEO_BYTES, AmbiguousTraces, Format, TraceFile
from beamroom.video.traces import Recording, Trace

MAX_FILES = 50_000
_LOOKS = 8  # files of a folder that are opened to recognise each format


def natural(name: str) -> list[tuple[int, str]]:
    """A sort key that puts 9 before 10."""
    return [(len(part.lstrip("0")), part.lstrip("0")) if part.isdecimal() else (10**9, part) for part in _parts(name)]


def _parts(name: str) -> list[str]:
    return re.findall(r"\d+|\D+", name.casefold())


@dataclass(frozen=True, eq=False)
class Dataset:
    path: Path
    format: Format
    videos: dict[str, list[TraceFile]]

    def find(self, video: str | None) -> str:
        """The video's name as the dataset spells it. With None, the first."""
        if video is None or video in self.videos:
            return next(iter(self.videos)) if video is None else video
        for spelling in (natural, lambda name: natural(Path(name).stem)):
            if len(alike := [name for name in self.videos if spelling(name) == natural(video.strip())]) == 1:
                return alike[0]
        names = ", ".join(list(self.videos)[:40]) + ", ..." * (len(self.videos) > 40)
        raise InputError(f"{self.path}: it has no video {video!r}; its videos are {names}")

    def load(self, video: str | None = None) -> Recording:
        """Viewers are numbered from 0, in the natural order of their files and names."""
        video = self.find(video)
        if (
            size := sum(file.path.stat().st_size for file in self.videos[video] if file.path.exists())
        ) > MAX_VIDEO_BYTES:
            limit = f"{MAX_VIDEO_BYTES / 1e6:.0f} MB"
            raise InputError(f"{self.path}: video {video} has {size / 1e6:,.0f} MB of traces, and the limit is {limit}")
        traces: list[Trace] = []
        for file in self.videos[video]:
            with naming(file.path):
                traces += map(cleaned, sorted(self.format.read(file, video), key=lambda samples: natural(samples.name)))
        return Recording.of(self.format.name, video, traces)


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
        return file.path.is_file() and format.recognises(file.head())
    except InputError:
        return False


def _recognise(path: Path, paths: list[str], options: Audience) -> Format:
    """By content and layout together. A single file that has been moved or renamed goes by its content."""
    alone = path.is_file()

    def among(format: Format, candidates: list[str]) -> bool:
        spread = candidates[:: len(candidates) // _LOOKS + 1]
        return any(_recognised(format, TraceFile(Path(name), options, alone)) for name in spread)

    found = [format for format in FORMATS.values() if among(format, _laid_out_as(format, paths))]
    if alone and not found:
        found = [format for format in FORMATS.values() if among(format, paths)]
    if len(found) > 1:  # a dataset's own conventions come before a table's guesses
        found = [format for format in found if format.name != "table"]
    if len(found) > 1:
        raise AmbiguousTraces("format", "it fits more than one format", "|".join(format.name for format in found))
    if not (found or alone):
        raise InputError(f"found no head traces in this folder; the formats are {', '.join(FORMATS)}")
    return found[0] if found else FORMATS["table"]  # whose reader says what is lacking


def open_dataset(path: str | Path, options: Audience | None = None) -> Dataset:
    """List a dataset's videos without loading any. `options` settle the format, and a table's units and axes."""
    path, options = Path(path).expanduser(), options or Audience()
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
        if format.name == "table" and not alone:  # such a folder may hold notes too
            files = [file for file in files if file.path.suffix.lower() != ".txt" or _recognised(format, file)]
        if not files:
            raise InputError(f"no file in this folder is laid out as {format.name}")
    videos: dict[str, list[TraceFile]] = {}
    for file in files:
        with naming(file.path):
            for video in format.videos(file):
                videos.setdefault(video, []).append(file)
    if not videos:
        raise InputError(f"{path}: it holds no video")
    return Dataset(path, format, {name: videos[name] for name in sorted(videos, key=natural)})

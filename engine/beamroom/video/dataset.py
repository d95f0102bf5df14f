"""A file or folder of head traces: listing its videos, and loading one."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from beamroom.common.errors import InputError, counted, naming
from beamroom.common.files import printable
from beamroom.scenario import Audience
from beamroom.video.cleaning import cleaned
from beamroom.video.formats import FORMATS
from beamroom.video.formats.format import MAX_VIDEO_BYTES, Format, TraceFile
from beamroom.video.formats.table import traces_among
from beamroom.video.recognition import files_under, has_numbers, is_in_format, laid_out_as, recognise
from beamroom.video.traces import Recording, Trace

_GLANCE_BYTES = 4_000_000
_MOST_VIDEOS_NAMED = 40
_MOST_ALIKE_NAMED = 10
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


def _flipped(trace: Trace, options: Audience) -> Trace:
    """The trace in a mirror. Its walk follows its yaw, and its heights stay as they are."""
    direction = trace.direction * np.where([False, options.flip_yaw, options.flip_pitch], -1, 1)
    position_m, roll_deg = trace.position_m, trace.roll_deg
    if position_m is not None and options.flip_yaw:
        position_m = position_m * (1, -1, 1)
    if roll_deg is not None and options.flip_yaw != options.flip_pitch:
        roll_deg = -roll_deg
    return replace(trace, direction=direction, position_m=position_m, roll_deg=roll_deg)


@dataclass(frozen=True, eq=False)
class Dataset:
    path: Path
    format: Format
    videos: dict[str, list[TraceFile]]
    skipped: tuple[Path, ...] = ()  # tables in the folder that hold something else

    def find(self, video: str | None) -> str:
        """The video's name as the dataset spells it. With None, the first."""
        if video is None:
            return next(iter(self.videos))
        if video in self.videos:
            return video
        names = list(self.videos)
        wanted = natural(video.strip())
        for spellings in zip(*map(_short_names, names), strict=True):
            alike = [name for name, short in zip(names, spellings, strict=True) if wanted in map(natural, short)]
            if len(alike) == 1:
                return alike[0]
            if alike:
                raise InputError(f"{self.path}: video {video!r} could be {' or '.join(alike[:_MOST_ALIKE_NAMED])}")
        listed = ", ".join(names[:_MOST_VIDEOS_NAMED])
        if len(names) > _MOST_VIDEOS_NAMED:
            listed += ", ..."
        raise InputError(f"{self.path}: it has no video {video!r}; its videos are {listed}")

    def load(self, video: str | int | None = None) -> Recording:
        """Read and clean a video's traces. Viewers count from 0, in the natural order of their files and names."""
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
        traces = [_flipped(trace, self.videos[video][0].options) for trace in traces]
        notes = (*_skipping_notes(self.skipped), *dict.fromkeys(remarks), *_gap_notes(traces))
        return Recording.of(self.format.name, video, traces, notes)

    def glance(self, video: str) -> tuple[int, float] | None:
        """A video's number of viewers and its duration, judged from its first file, if that is small and sound."""
        files = self.videos[video]
        if _size(files[0]) >= _GLANCE_BYTES:
            return None
        try:
            first = replace(self, videos={video: files[:1]}).load(video)
        except InputError:
            return None
        return first.viewers * len(files), first.duration_s


def _size(file: TraceFile) -> int:
    return file.path.stat().st_size if file.path.exists() else 0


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
        paths = [path.absolute().as_posix()] if alone else files_under(path.absolute())
        format = FORMATS[options.format] if options.format else recognise(path, paths, options)
        names = paths if alone else sorted(laid_out_as(format, paths), key=natural)
        files = [TraceFile(path if alone else Path(name), options, alone) for name in names]
        if format.name == "table" and not alone:
            # If none is a trace, one of numbers is kept, to say what it lacks.
            files = traces_among(files) or [file for file in files if has_numbers(file)][:1]
        elif format.goes_by_header and not alone:
            files = [file for file in files if is_in_format(format, file)]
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

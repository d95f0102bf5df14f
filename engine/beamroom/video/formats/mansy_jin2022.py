"""Jin et al., ACM MM 2022, as MANSY ships it: viewports/video<n>/[<rate>Hz/simple_<rate>Hz_]user<n>.csv."""

import re

import numpy as np

from beamroom.video.cleaning import Samples
from beamroom.video.formats.format import Format, TraceFile, first_numbers, numeric_rows, one_viewer
from beamroom.video.sphere import to_vectors


def _videos(file: TraceFile) -> list[str]:
    """Name the file's video. Its resampled copies are listed apart, so that no viewer counts twice."""
    return [f"{file.folder(2)} {file.folder()}" if re.fullmatch(r"(?i)\d+Hz", file.folder()) else file.folder()]


def _read(file: TraceFile, video: str) -> list[Samples]:
    rows = numeric_rows(file, "time x y", "time x y")
    time_s, x, y = rows.numbers.T
    # The clock runs on through a sitting of nine one-minute videos, and a trace may begin late.
    number = re.match(r"(?i)video(\d+)", video)
    minute = (int(number[1]) - 1) % 9 if number else np.nanmedian(time_s) // 60
    note = "" if number else "it is in no video<n> folder, so its video is taken to start on the whole minute"
    name = file.path.stem.rpartition("_")[2]
    return one_viewer(name, rows, time_s - 60 * minute, to_vectors(360 * x - 180, 90 - 180 * y), note)


FORMAT = Format(
    name="mansy_jin2022",
    layout=r"/video\d+/(\d+Hz/simple_\d+Hz_)?user\d+\.csv",
    recognises=lambda file: bool((np.abs(first_numbers(file.head(), 3)[1:] - 0.5) <= 0.51).all()),
    videos=_videos,
    read=_read,
    distinctive=lambda _: False,
    caveat="The signs of longitude and latitude are assumed, and unconfirmed.",
)

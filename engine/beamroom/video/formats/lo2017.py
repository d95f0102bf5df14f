"""Lo et al., MMSys 2017: sensory/orientation/<video>_user<n>_orientation.csv."""

import re

from beamroom.video.cleaning import Samples
from beamroom.video.formats.format import Format, TraceFile, find_titles, one_viewer, titled_rows
from beamroom.video.sphere import to_vectors

_TITLES = ("no. frames", "cal. yaw", "cal. pitch")
_FRAMES_PER_S = 30


def _video_and_viewer(file: TraceFile) -> tuple[str, str]:
    found = re.match(r"(?i)(.+)_(user\d+)", file.path.stem)
    return (found[1], found[2]) if found else (file.path.stem, file.path.stem)


def _read(file: TraceFile, video: str) -> list[Samples]:
    rows = titled_rows(file, _TITLES)
    frame, yaw, pitch = rows.numbers.T
    return one_viewer(_video_and_viewer(file)[1], rows, (frame - 1) / _FRAMES_PER_S, to_vectors(yaw, pitch))


FORMAT = Format(
    name="lo2017",
    layout=r"/[^/]+_user\d+_orientation\.csv",
    recognises=lambda file: find_titles(file.head(), _TITLES) is not None,
    videos=lambda file: [_video_and_viewer(file)[0]],
    read=_read,
    caveat="Written from the layout alone, and not yet run on the real files. Times may be one frame out.",
)

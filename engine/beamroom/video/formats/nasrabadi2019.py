"""Nasrabadi et al., MMSys 2019: Traces/<viewer>/<viewer>_<video>.csv."""

import numpy as np

from beamroom.video.cleaning import Samples
from beamroom.video.formats.format import Format, TraceFile, first_numbers, is_unit, numeric_rows, one_viewer
from beamroom.video.sphere import rotated


def _viewer_and_video(file: TraceFile) -> tuple[str, str]:
    viewer, _, video = file.path.stem.strip().rpartition("_")
    return viewer or video, video


def _recognises(file: TraceFile) -> bool:
    """Tell this from the eight numbers that many trackers write: the time, a position, and then a quaternion."""
    row = first_numbers(file.head(), 8)
    quaternion, vector = row[1:5], row[5:]
    if not (is_unit(quaternion) and is_unit(vector)):
        return False
    if not is_unit(row[4:]):
        return True
    ahead = rotated(quaternion[None], (0, 0, 1))[0] * (1, -1, 1)
    return np.allclose(ahead, vector, atol=0.01)


def _read(file: TraceFile, video: str) -> list[Samples]:
    # The vector has x right, y up and z forward. The quaternion beside it has y the other way up.
    rows = numeric_rows(file, "time qx qy qz qw vx vy vz", "time vz vx vy")
    return one_viewer(_viewer_and_video(file)[0], rows, rows.numbers[:, 0], rows.numbers[:, 1:])


FORMAT = Format(
    name="nasrabadi2019",
    layout=r"/[^/]+_(\d+|intro) *\.csv",
    recognises=_recognises,
    videos=lambda file: [_viewer_and_video(file)[1]],
    read=_read,
)

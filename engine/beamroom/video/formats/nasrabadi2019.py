"""Nasrabadi et al., MMSys 2019: Traces/<viewer>/<viewer>_<video>.csv."""

from beamroom.video.cleaning import Samples
from beamroom.video.formats.format import Format, TraceFile, first_numbers, is_unit, numeric_rows, one_viewer


def _viewer_and_video(file: TraceFile) -> tuple[str, str]:
    viewer, _, video = file.path.stem.strip().rpartition("_")
    return viewer or video, video


def _read(file: TraceFile, video: str) -> list[Samples]:
    # The vector has x right, y up and z forward. The quaternion beside it has y the other way up.
    rows = numeric_rows(file, "time qx qy qz qw vx vy vz", "time vz vx vy")
    return one_viewer(_viewer_and_video(file)[0], rows, rows.numbers[:, 0], rows.numbers[:, 1:])


FORMAT = Format(
    name="nasrabadi2019",
    layout=r"/[^/]+_(\d+|intro) *\.csv",
    recognises=lambda head: is_unit(first_numbers(head, 8)[5:]),
    videos=lambda file: [_viewer_and_video(file)[1]],
    read=_read,
)

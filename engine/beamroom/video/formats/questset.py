"""Questset, from the SIGNET Lab: group<g>_order<o>_user<u>_<slow|fast>_movement.csv."""

import re

from beamroom.video.axes import AXES
from beamroom.video.cleaning import Samples
from beamroom.video.formats.format import Format, TraceFile, find_titles, titled_rows

_TITLES = ("time", *(f"HeadPos{axis}" for axis in "XYZ"), *(f"HeadOrientation{axis}" for axis in "XYZW"))
_OWN_TITLES = ("TouchButtons", "LeftTouchPosX")  # the head's alone could be anyone's, in other axes
_AXES = AXES["opengl"]


def _video_and_viewer(file: TraceFile) -> tuple[str, str]:
    """Each group played one slow game and one fast one."""
    if found := re.match(r"(?i)(group\d+)_(order\d+_user\d+)_([a-z]+)", file.path.stem):
        return f"{found[1]}_{found[3]}", found[2]
    return file.path.stem if file.alone else file.folder(), file.path.stem


def _read(file: TraceFile, video: str) -> list[Samples]:
    rows = titled_rows(file, _TITLES)
    direction, roll_deg = _AXES.gaze_and_roll(rows.numbers[:, 4:])
    position_m = _AXES.in_frame(rows.numbers[:, 1:4])
    name = _video_and_viewer(file)[1]
    return [Samples(name, rows.numbers[:, 0], direction, rows.lines, rows.notes, (), position_m, roll_deg)]


FORMAT = Format(
    name="questset",
    layout=r"(?<!_traffic)\.csv",
    recognises=lambda file: find_titles(file.head(), _TITLES + _OWN_TITLES) is not None,
    videos=lambda file: [_video_and_viewer(file)[0]],
    read=_read,
    goes_by_header=True,
)

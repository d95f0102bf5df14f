"""Ding et al., EyeNavGS: dataset/<scene>/user<n>_<scene>.csv, with scene_setting.csv above them."""

import re
from pathlib import Path

import numpy as np

from beamroom.common.errors import InputError, counted, naming
from beamroom.common.files import read_text
from beamroom.video.axes import AXES
from beamroom.video.cleaning import Samples
from beamroom.video.formats.format import Format, TraceFile, find_titles, is_unit, plain, titled_rows
from beamroom.video.sphere import rotated
from beamroom.video.text_table import first_rows, number_in

_TITLES = ("Timestamp", "ViewIndex", *(f"Position{axis}" for axis in "XYZ"), *(f"Quaternion{axis}" for axis in "XYZW"))
_SETTING_TITLES = ("Scene_Name", "Quaternion", "Scale")
_SETTINGS = "*scene_setting*.csv"
_FOLDERS_UP = 3
_MAX_SETTINGS_BYTES = 1_000_000
_RESTART_MS = 1000  # a clock that goes back by more has restarted


def _scene_and_viewer(file: TraceFile) -> tuple[str, str]:
    found = re.search(r"(?i)(user\d+)_([a-z]+)", file.path.stem)
    return (found[2], found[1]) if found else (file.folder(), file.path.stem)


def _setting_in(path: Path, scene: str) -> tuple[np.ndarray, float] | None:
    text = read_text(path, _MAX_SETTINGS_BYTES)
    layout = find_titles(text, _SETTING_TITLES)
    if layout is None:
        raise InputError(f"line 1: expected a header with {', '.join(_SETTING_TITLES)}")
    for cells in first_rows(text, layout):
        row = dict(zip(map(plain, layout.cells), cells, strict=False))
        if plain(row.get("scenename", "")) == plain(scene):
            tilt = np.array([number_in(part) for part in row.get("quaternion", "").split(",")])
            scale = number_in(row.get("scale", ""))
            if not (len(tilt) == 4 and is_unit(tilt) and 0 < scale < np.inf):
                raise InputError(f"scene {scene} should have a unit quaternion, as x, y, z, w, and a scale above 0")
            return tilt / np.linalg.norm(tilt), scale
    return None


def _setting(file: TraceFile, scene: str) -> tuple[np.ndarray, float]:
    """The rotation that levels a scene, and its units in a metre."""
    for folder in file.path.absolute().parents[:_FOLDERS_UP]:
        for path in sorted(folder.glob(_SETTINGS, case_sensitive=False)):
            with naming(path.name):
                if setting := _setting_in(path, scene):
                    return setting
    raise InputError(
        f"its poses are in a tilted, scaled scene, and no scene_setting.csv beside it or above it lists {scene!r}; "
        "keep the dataset's, and the file's name, as in user101_alameda.csv"
    )


def _on_one_clock(time_ms: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """The times, with each part after a restart going on from the one before."""
    steps_ms = np.diff(time_ms, prepend=time_ms[0])
    is_restart = steps_ms < -_RESTART_MS
    if not is_restart.any():
        return time_ms, ()
    note = f"the clock restarts {counted(int(is_restart.sum()), 'time')}, and the parts are played in turn"
    return time_ms + np.where(is_restart, np.nanmedian(steps_ms[1:]) - steps_ms, 0).cumsum(), (note,)


def _read(file: TraceFile, video: str) -> list[Samples]:
    scene, viewer = _scene_and_viewer(file)
    rows = titled_rows(file, _TITLES)
    tilt, scale = _setting(file, scene)
    eye = rows.numbers[:, 1]
    left = np.flatnonzero((eye[:-1] == 0) & (eye[1:] == 1))
    if not len(left):
        raise InputError(f"line {rows.lines[0]}: expected a row for each eye in turn, with ViewIndex 0 and then 1")
    # The level world's directions, in the scene's own axes.
    opengl, back = AXES["opengl"], (tilt * (-1, -1, -1, 1))[None]
    forward, right, up = (tuple(rotated(back, way)[0]) for way in (opengl.forward, opengl.right, opengl.up))
    axes = opengl._replace(forward=forward, right=right, up=up)
    direction, roll_deg = axes.gaze_and_roll(rows.numbers[left, 5:])
    position_m = axes.in_frame(rows.numbers[left, 2:5] + rows.numbers[left + 1, 2:5]) / 2 / scale
    time_ms, notes = _on_one_clock(rows.numbers[left, 0])
    return [Samples(viewer, time_ms / 1e3, direction, rows.lines[left], rows.notes + notes, (), position_m, roll_deg)]


FORMAT = Format(
    name="eyenavgs",
    layout=r"(?<!scene_setting)\.csv",
    recognises=lambda file: find_titles(file.head(), _TITLES) is not None,
    videos=lambda file: [_scene_and_viewer(file)[0]],
    read=_read,
    caveat="How a scene's tilt and scale are undone is inferred from the data, not documented.",
    goes_by_header=True,
)

"""Where heads are, from a table's positions."""

import numpy as np

from beamroom.scenario import Audience
from beamroom.video.axes import AXES
from beamroom.video.formats.format import AmbiguousTraces
from beamroom.video.formats.table.header import Header, Pose
from beamroom.video.formats.table.titles import GAZE, Column, roles_of

_OWN = ("forward", "right", "up")  # which need no axes
_POSITIONS = (("px", "py", "pz"), ("x", "y", "z"), _OWN)
_OWN_AXES = AXES["unreal"]
_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
# What a head does not exceed, if its positions are in metres.
_HIGHEST_M = 3.0
_FASTEST_MPS = 4.0
_SPEED_STEP_S = 0.1
_UNIT_LENGTH_ERROR = 0.01
_USUALLY = 0.95  # leaves out a tracker's slips


def position_columns(header: Header, poses: list[Pose]) -> list[Column]:
    """The head's x, y and z, if the table has them beside its orientations."""
    used = {role for pose in poses for role in pose}
    for roles in _POSITIONS:
        if all(role in header and role not in used and header.candidates[role][0].rank != GAZE for role in roles):
            return [header.column(role) for role in roles]
    return []


def are_positions(values: np.ndarray) -> bool:
    """A tracker that knows no positions writes zeros, and x, y and z of unit length are a direction."""
    lengths = np.linalg.norm(values, axis=1)
    return bool((np.abs(lengths[lengths > 0] - 1) > _UNIT_LENGTH_ERROR).any())


def _could_be_metres(time_s: np.ndarray, positions: np.ndarray) -> bool:
    """Whether one viewer's heights and speeds are a person's."""
    is_known = np.isfinite(time_s) & np.isfinite(positions).all(1) & positions.any(1)
    _, spaced = np.unique(np.floor(time_s[is_known] / _SPEED_STEP_S), return_index=True)
    time_s, positions = time_s[is_known][spaced], positions[is_known][spaced]
    if len(time_s) and np.quantile(np.abs(positions[:, 2]), _USUALLY) > _HIGHEST_M:
        return False
    speeds = np.linalg.norm(np.diff(positions, axis=0), axis=1) / np.diff(time_s)
    return not len(speeds) or bool(np.quantile(speeds, _USUALLY) <= _FASTEST_MPS)


def positions_from(
    values: np.ndarray, columns: list[Column], time_s: np.ndarray, viewers: list[np.ndarray], options: Audience
) -> np.ndarray:
    """The positions (n, 3) in metres, as (forward, right, up). Asks for the axes or the unit if they are in doubt."""
    titles = ", ".join(column.title for column in columns)
    is_own = _OWN[0] in roles_of(columns[0].title)
    if options.axes is None and not is_own:
        raise AmbiguousTraces("axes", f"{titles} do not say which way is forward and up", list(AXES))
    axes = AXES[options.axes] if options.axes and not is_own else _OWN_AXES
    stated = [column.unit if column.unit in _METRES else options.position_unit for column in columns]
    if others := next(filter(None, stated), None):
        return axes.in_frame(values * [_METRES[unit or others] for unit in stated])
    for unit in ("m", "cm") if options.axes == "unreal" else ("m",):
        positions = axes.in_frame(values * _METRES[unit])
        if all(_could_be_metres(time_s[own], positions[own]) for own in viewers):
            return positions
    raise AmbiguousTraces("position_unit", f"in metres, {titles} would be too high or too fast", list(_METRES))


def handedness_notes(poses: list[Pose], options: Audience) -> tuple[str, ...]:
    """A yaw column is read as growing rightwards, which is against the custom of right-handed axes."""
    signs = AXES[options.axes].euler_signs if options.axes else None
    if poses != [("yaw", "pitch")] or options.flip_yaw or not signs or signs[0] > 0:
        return ()
    return (
        f"Yaw is read as growing rightwards, but in {options.axes} axes it usually grows leftwards. "
        "If it does, flip the yaw, or people will not walk where they look.",
    )

"""The words round a room that say where its walls are."""

from typing import NamedTuple

import numpy as np

from beamroom.geometry import Geometry
from beamroom.plotting.camera import Camera, thickest_wall_m

_GAP_PX = (34, 15)  # between the room and the middle of the words, where they are beside it and over or under it
_ABREAST_M = 1e-6  # an eye this near the middle counts as on the lower side
_AT_THE_BOUND_M = 1e-3


class Tick(NamedTuple):
    text: str
    place: np.ndarray


def _number(value_m: float) -> str:
    return f"{round(value_m, 2) + 0.0:.10g}".replace("-", "−")


def _clear_of(point: np.ndarray, outward: np.ndarray, geometry: Geometry, camera: Camera) -> np.ndarray:
    """A point on the outline, moved out so far that words there are clear of the walls in the picture."""
    right, up, _ = camera.frame()[1]
    gaps_in_a_metre = np.hypot(outward @ right / _GAP_PX[0], outward @ up / _GAP_PX[1]) * camera.project(point)[1]
    return point + outward * (thickest_wall_m(geometry) + 1 / gaps_in_a_metre)


def _along_the_bounds(geometry: Geometry, camera: Camera, axis: int, nearer: np.ndarray) -> list[Tick]:
    """An axis with its ends and its name, along the edge of the bounds that is nearer to the eye."""
    bounds = np.array(geometry.bounds) * (1, 1, 0)
    across = 1 - axis
    ends = bounds.copy()
    ends[:, across] = bounds[nearer[across], across]
    outward = np.eye(3)[across] * (1 if nearer[across] else -1)
    marks = [(_number(end[axis]), end) for end in ends] + [(f"{'xy'[axis]} (m)", ends.mean(0))]
    return [Tick(text, _clear_of(point, outward, geometry, camera)) for text, point in marks]


def _at_the_outermost_walls(geometry: Geometry, camera: Camera, axis: int, nearer: np.ndarray) -> list[Tick]:
    """The least and the greatest value: at the foot of the nearer wall or corner, and over the further."""
    corners = geometry.floor
    ticks = []
    for side, bound in enumerate(geometry.bounds):
        is_there = np.abs(corners[:, axis] - bound[axis]) < _AT_THE_BOUND_M
        first = corners[is_there.argmax()]
        walls = np.flatnonzero(is_there & np.roll(is_there, 1))
        point = (corners[walls[0]] + corners[walls[0] - 1]) / 2 if len(walls) else first.copy()
        point[2] = 0 if side == nearer[axis] else geometry.height_m
        outward = np.eye(3)[axis] * (1 if side else -1)
        ticks.append(Tick(f"{'xy'[axis]} = {_number(bound[axis])} m", _clear_of(point, outward, geometry, camera)))
    return ticks


def room_ticks(geometry: Geometry, camera: Camera) -> list[Tick]:
    """Axes round a box or a plan. Round any other room in perspective, axes would hang in the air."""
    nearer = (camera.eye > camera.room_centre + _ABREAST_M).astype(int)
    ticks_of = _along_the_bounds if geometry.is_box or camera.is_plan else _at_the_outermost_walls
    return [tick for axis in (0, 1) for tick in ticks_of(geometry, camera, axis, nearer)]

"""Where a point on the plan lands: on a corner, a wall, a right angle or the grid."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from beamroom.scenario.joints import meeting
from beamroom.scenario.parts import across, nearest_points, unit
from beamroom_gui.views.drafting.lengths import round_length_m

REACH_PX = 8
_GUIDE_REACH_PX = 6
_GRID_PX = 2.5  # the grid is the finest round one whose lines are this far apart
_FINEST_M = 0.001
_AXES = np.eye(2)
_SQUARE = 1e-6  # a direction this near an axis is along it


class Pointer(NamedTuple):
    point: np.ndarray  # on the floor
    pixel_m: float
    snaps: bool

    @property
    def reach_m(self) -> float:
        return REACH_PX * self.pixel_m

    def on_grid(self, values: np.ndarray) -> np.ndarray:
        step_m = max(round_length_m(_GRID_PX * self.pixel_m), _FINEST_M) if self.snaps else _FINEST_M
        return np.round(values / step_m) * step_m


class Guide(NamedTuple):
    """A line that a point is drawn to."""

    origin: np.ndarray
    direction: np.ndarray

    @property
    def segment(self) -> np.ndarray:
        return np.array((self.origin, self.origin + self.direction))


class Snap(NamedTuple):
    point: np.ndarray
    onto: str = ""  # "corner" or "wall"
    guides: tuple[Guide, ...] = ()


def right_angles(origin: np.ndarray, towards: np.ndarray | None = None) -> list[Guide]:
    """The lines through a point along the axes, and along and across the way to another."""
    directions = list(_AXES)
    if towards is not None and np.abs(towards - origin).min() > _SQUARE:
        directions += [unit(towards - origin), across(unit(towards - origin))]
    return [Guide(origin, direction) for direction in directions]


def _nearest_corner(pointer: Pointer, corners: np.ndarray) -> np.ndarray | None:
    gaps_m = np.linalg.norm(corners - pointer.point, axis=1)
    return corners[gaps_m.argmin()] if gaps_m.min(initial=np.inf) <= pointer.reach_m else None


def _crossing(pointer: Pointer, line: Guide, others: Sequence[Guide]) -> tuple[np.ndarray, Guide] | None:
    for other in others:
        met = meeting(line.origin, line.direction, other.segment)
        if met is not None and np.linalg.norm(met - pointer.point) <= 2 * pointer.reach_m:
            return met, other
    return None


def snapped(
    pointer: Pointer, walls: np.ndarray, guides: Sequence[Guide] = (), points: Sequence[np.ndarray] = ()
) -> Snap:
    """Snap to the ends of `walls` (n, 2, 2) or to `points`, and else to a wall and the first guides that are near."""
    if not pointer.snaps:
        return Snap(pointer.on_grid(pointer.point))
    corner = _nearest_corner(pointer, np.concatenate((np.reshape(points, (-1, 2)), walls.reshape(-1, 2))))
    if corner is not None:
        return Snap(corner, "corner")
    reach_m = _GUIDE_REACH_PX * pointer.pixel_m
    near = [guide for guide in guides if abs((pointer.point - guide.origin) @ across(guide.direction)) <= reach_m]
    _, gaps_m = nearest_points(walls, pointer.point)
    if gaps_m.min(initial=np.inf) <= pointer.reach_m:
        wall = walls[gaps_m.argmin()]
        if crossing := _crossing(pointer, Guide(wall[0], wall[1] - wall[0]), near):
            return Snap(crossing[0], "wall", (crossing[1],))
        return Snap(nearest_points(wall[None], pointer.on_grid(pointer.point))[0][0], "wall")
    if not near:
        return Snap(pointer.on_grid(pointer.point))
    first, *others = near
    if crossing := _crossing(pointer, first, others):
        return Snap(crossing[0], guides=(first, crossing[1]))
    along_m = pointer.on_grid((pointer.point - first.origin) @ first.direction)
    return Snap(first.origin + along_m * first.direction, guides=(first,))


def sideways_shift(pointer: Pointer, wall: np.ndarray, travel: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The shift of a wall (2, 2) across itself: into line with a corner of `others` nearby, or to the grid."""
    normal = across(unit(wall[1] - wall[0]))
    shift_m = travel @ normal
    corners = others.reshape(-1, 2)
    corners = corners[nearest_points((wall + shift_m * normal)[None], corners)[1] <= _GUIDE_REACH_PX * pointer.pixel_m]
    if pointer.snaps and len(corners):
        shifts_m = (corners - wall[0]) @ normal
        return shifts_m[np.abs(shifts_m - shift_m).argmin()] * normal
    start_m = wall[0] @ normal if np.abs(normal).min() < _SQUARE else 0.0
    return (pointer.on_grid(start_m + shift_m) - start_m) * normal

"""Which part of the building is under the pointer."""

import numpy as np

from beamroom.geometry import Geometry
from beamroom.scenario.parts import Part, ends_of, nearest_points, opening_ends_of, wall_part
from beamroom_gui.views.drafting.snapping import Pointer

_CORNER_SHARE = 0.35  # of a short wall's length, at each end, is its corner's


def wall_at(geometry: Geometry, pointer: Pointer, reaches: float = 1) -> int | None:
    """The nearest of `all_walls`, if the pointer is on it or within so many reaches."""
    _, gaps_m = nearest_points(ends_of(geometry), pointer.point)
    wall = int(gaps_m.argmin())
    return wall if gaps_m[wall] <= reaches * pointer.reach_m + geometry.all_walls[wall].thickness_m / 2 else None


def opening_at(geometry: Geometry, pointer: Pointer) -> Part | None:
    ends = opening_ends_of(geometry)
    places, gaps_m = nearest_points(ends, pointer.point)
    is_beyond_an_end = np.isclose(places[:, None], ends).all(2).any(1)
    gaps_m[is_beyond_an_end] = np.inf
    return Part("openings", int(gaps_m.argmin())) if gaps_m.min(initial=np.inf) <= pointer.reach_m else None


def part_at(geometry: Geometry, pointer: Pointer) -> Part | None:
    """A corner comes before an opening, and that before its wall."""
    wall = wall_at(geometry, pointer)
    if wall is None:
        return opening_at(geometry, pointer)
    ends = ends_of(geometry)
    gaps_m = np.linalg.norm(ends - pointer.point, axis=2).ravel()
    corner = int(gaps_m.argmin())
    if gaps_m[corner] <= min(pointer.reach_m, _CORNER_SHARE * geometry.all_walls[wall].length_m):
        return Part("corners", corner)
    return opening_at(geometry, pointer) or wall_part(geometry, wall)

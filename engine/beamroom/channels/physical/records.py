"""The room as the compiled code reads it: tables of records."""

from typing import NamedTuple

import numpy as np

from beamroom.numeric.compiling import numba_inner_loop

FROM_SLAB = -1.0  # in place of a fixed amplitude
NONE = -1  # in place of an index
LIFT_M = 0.0015  # a ray's ends are kept this far off any surface, so that it is plain which side they are on


def _record(**fields: type) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


# What a surface is made of. `reflecting` scales R, `through` is a fixed T, and `most` is about the greatest T.
MAKE = dict(permittivity=complex, phase_depth=float, reflecting=float, through=float, most=float)  # noqa: C408

# A piece of wall, or an obstacle: a line on the plan with a half-width, which is 0 for a wall. A bottom on the floor or
# a top at the ceiling is infinite, since nothing bends round it. Its posts are the points where others touch it.
BLOCKER = _record(
    x=float,
    y=float,
    along_x=float,
    along_y=float,
    half_length=float,
    half_width=float,
    bottom=float,
    top=float,
    is_outer=bool,
    first_post=int,
    end_post=int,
    **MAKE,
)

# The bounds of some neighbouring blockers.
CLUSTER = _record(x=float, y=float, half_x=float, half_y=float, first=int, end=int)

# A rectangle that reflects. It spans `start` to `end` along its level axis, and `low` to `high` upwards, or if it lies
# flat, to the left of that axis. `side` reflects: 1 is its mirror's front, -1 the back, and 0 both.
FACE = _record(along_x=float, along_y=float, start=float, end=float, low=float, high=float, side=float, **MAKE)

# A plane, normal . point = offset, with all the faces in it. An upright one runs from (x0, y0) to (x1, y1).
MIRROR = _record(
    normal_x=float,
    normal_y=float,
    normal_z=float,
    offset=float,
    x0=float,
    y0=float,
    x1=float,
    y1=float,
    side=float,
    first_face=int,
    end_face=int,
)


class Surfaces(NamedTuple):
    """All that blocks or reflects in a room, at one frequency."""

    blockers: np.ndarray
    clusters: np.ndarray
    posts: np.ndarray  # (posts, 2)
    faces: np.ndarray
    mirrors: np.ndarray


@numba_inner_loop
def normal_of(mirror: np.void) -> tuple[float, float, float]:
    return mirror["normal_x"], mirror["normal_y"], mirror["normal_z"]


@numba_inner_loop
def point_in(points: np.ndarray, row: int) -> tuple[float, float, float]:
    return points[row, 0], points[row, 1], points[row, 2]

"""Making a curved wall one run. Its faces' chords differ, so pairing leaves it in many short, staggered pieces."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import shapely

from beamroom.plans.cleaning import SHORTEST_M
from beamroom.plans.lines import Walls, directions, lengths, neighbours

_STRAIGHT_ON = np.cos(np.radians(40))
_LIKE_THICKNESS = 0.25
_LEEWAY = 0.1  # of its thickness, by which a wall may leave its centre line


def _joints(walls: Walls) -> dict[int, int]:
    """Which end continues which, where wall n has the ends 2n and 2n + 1. The nearest are joined first."""
    first, second = neighbours(walls.lines, walls.thickness_m.max(initial=0) / 2 + SHORTEST_M)
    ends = 2 * first[:, None] + (0, 0, 1, 1), 2 * second[:, None] + (0, 1, 0, 1)
    own, other = ends[0].ravel(), ends[1].ravel()
    points = walls.lines.reshape(-1, 2)
    outwards = (directions(walls.lines)[:, None] * [[-1], [1]]).reshape(-1, 2)
    thickness, material = walls.thickness_m.repeat(2), walls.material.repeat(2)
    thinner = np.minimum(thickness[own], thickness[other])
    apart = np.linalg.norm(points[own] - points[other], axis=1)
    fits = (apart <= thinner / 3 + SHORTEST_M) & ((outwards[own] * outwards[other]).sum(axis=1) < -_STRAIGHT_ON)
    fits &= np.abs(thickness[own] - thickness[other]) <= _LIKE_THICKNESS * thinner
    fits &= material[own] == material[other]
    # Two long walls in line keep their own thicknesses.
    length = lengths(walls.lines).repeat(2)
    fits &= np.minimum(length[own], length[other]) < 1 + 2 * thinner
    joints: dict[int, int] = {}
    for number in np.flatnonzero(fits)[apart[fits].argsort(kind="stable")].tolist():
        a, b = int(own[number]), int(other[number])
        if a not in joints and b not in joints:
            joints[a], joints[b] = b, a
    return joints


def _runs(joints: dict[int, int]) -> Iterator[np.ndarray]:
    """Each run's pieces in order, as the ends by which they are entered. Open runs come first, and then rings."""
    seen = set()
    for start in [end ^ 1 for end in joints if end ^ 1 not in joints] + list(joints):
        run = []
        end: int | None = start
        while end is not None and end // 2 not in seen:
            seen.add(end // 2)
            run.append(end)
            end = joints.get(end ^ 1)
        if run:
            yield np.array(run)


def _smooth_run(walls: Walls, entries: np.ndarray) -> Walls:
    points = walls.lines.reshape(-1, 2)
    pieces = walls[entries // 2]
    starts, ends, weights = points[entries], points[entries ^ 1], lengths(pieces.lines)
    # A joint stays near the end of the longer piece, so that a straight wall is not tilted by the curve that it meets.
    share = (weights[1:] / (weights[:-1] + weights[1:]))[:, None]
    corners = np.vstack([starts[:1], ends[:-1] + share * (starts[1:] - ends[:-1]), ends[-1:]])
    numbered = shapely.LineString(np.column_stack([corners, np.arange(len(corners))]))
    simple = shapely.simplify(numbered, _LEEWAY * pieces.thickness_m.min(), preserve_topology=False)
    kept = shapely.get_coordinates(simple, include_z=True)[:, 2].astype(int)
    longest = np.array([low + weights[low:high].argmax() for low, high in pairwise(kept)], int)
    smooth = pieces[longest].along(np.stack([corners[kept[:-1]], corners[kept[1:]]], axis=1))
    return smooth[lengths(smooth.lines) > 0]


def smoothed(walls: Walls) -> Walls:
    joints = _joints(walls)
    is_alone = ~np.isin(np.arange(len(walls)), np.array(list(joints), int) // 2)
    return Walls.together([walls[is_alone], *(_smooth_run(walls, run) for run in _runs(joints))])

"""The part of a zone in which a person can walk.

It is convex, so the straight line between any two of its points is clear as well, however far apart the slots are.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from beamroom.geometry.room import ON_THE_OUTLINE_M
from beamroom.geometry.solids import Solids
from beamroom.geometry.wall import Vector

Zone = tuple[tuple[float, float], tuple[float, float]]  # the ranges of x and y

_ELBOW_M = 0.25  # how near a walker comes to anything
_CLOSER = 0.9  # who was placed nearer comes to this fraction of that, which leaves them some floor in a narrow gap
_CROWN_M = 0.1  # what hangs less than this above a headset is in the way
_STEP_M = 0.1  # what is lower is stepped over
_HEAD_OVER_FEET_M = (1.2, 2.1)  # from a seated person's to a tall one's
_TOUCHING_M = 1e-9
_FAR_M = 10_000.0  # beyond any room


class _Barriers(NamedTuple):
    """Straight edges on the plan, each with open floor on its right, or on both sides."""

    ends: np.ndarray  # (E, 2, 2)
    half_thickness_m: np.ndarray
    solid: np.ndarray  # whose edge it is, or -1 for the outline
    tree: shapely.STRtree


@lru_cache(maxsize=4)
def _barriers(solids: Solids) -> _Barriers:
    boxes = len(solids.obstacles)
    corners = solids.corners[:boxes]
    sides = np.stack((corners, np.roll(corners, -1, 1)), 2).reshape(-1, 2, 2)
    outline = () if solids.geometry.is_box else solids.geometry.walls  # a zone already stops short of a box's
    faces = [piece.face for piece in solids.pieces]
    ends = np.vstack((sides, np.reshape([(wall.left_m, wall.right_m) for wall in (*faces, *outline)], (-1, 2, 2))))
    halves = np.concatenate((np.zeros(len(sides)), [face.thickness_m / 2 for face in faces], np.zeros(len(outline))))
    owners = np.concatenate((np.arange(boxes).repeat(4), boxes + np.arange(len(faces)), np.full(len(outline), -1)))
    return _Barriers(ends, halves, owners, shapely.STRtree(np.asarray(shapely.linestrings(ends))))


def in_the_way(solids: Solids, head_m: float, feet_m: float = 0.0) -> np.ndarray:
    """Which solids a person would bump into. One whose headset is high up stands on some upper level."""
    feet_m = max(feet_m, head_m - _HEAD_OVER_FEET_M[1])
    return (solids.tops_m > min(feet_m + _STEP_M, head_m)) & (solids.bottoms_m < head_m + _CROWN_M)


def blocking(solids: Solids, head: Vector) -> np.ndarray | None:
    """Which solids stop this walker, or None if their head is in one. An obstacle that they are over does not."""
    here = solids.tree.query(shapely.Point(head[:2]), "within")
    if ((solids.bottoms_m[here] < head[2]) & (head[2] < solids.tops_m[here])).any():
        return None
    tops_m = solids.tops_m[here]
    blocks = in_the_way(solids, head[2], tops_m[tops_m <= head[2] - _HEAD_OVER_FEET_M[0]].max(initial=0.0))
    blocks[here[here < len(solids.obstacles)]] = False
    return blocks


def _half_plane(through: np.ndarray, inwards: np.ndarray) -> shapely.Polygon:
    along = np.array((inwards[1], -inwards[0]))
    return shapely.polygons(through + _FAR_M * np.array((-along, along, inwards)))


@lru_cache(maxsize=1024)
def walkable(solids: Solids, head: Vector, zone: Zone) -> shapely.Geometry | None:
    """What is left of a zone round a headset's place, or None if all of it is. In a solid, that is the place alone.

    The nearest barrier cuts the zone, square to the way to it. So does each further one that reaches what is left.
    """
    (west, east), (south, north) = zone
    if west == east and south == north:
        return None
    place = np.array(head[:2])
    blocks = blocking(solids, head)
    if blocks is None:
        return shapely.Point(place)
    barriers = _barriers(solids)
    whole = shapely.box(west, south, east, north)
    region: shapely.geometry.base.BaseGeometry = whole
    near = barriers.tree.query(whole, "dwithin", _ELBOW_M + barriers.half_thickness_m.max(initial=0))
    near = near[np.append(blocks, True)[barriers.solid[near]]]

    lines = barriers.tree.geometries[near]
    feet = shapely.get_coordinates(shapely.shortest_line(lines, shapely.Point(place)))[::2]
    distances_m = np.hypot(*(place - feet).T)
    gaps_m = distances_m - barriers.half_thickness_m[near]
    spare_m = np.maximum(gaps_m - _ELBOW_M, (1 - _CLOSER) * gaps_m).clip(0)  # how far they may walk towards each
    reach_m = np.maximum(distances_m - spare_m - _TOUCHING_M, 0)

    left = np.argsort(gaps_m, kind="stable")
    while len(left := left[shapely.dwithin(region, lines[left], reach_m[left])]):
        first, left = left[0], left[1:]
        away = place - feet[first]
        is_on_an_edge = distances_m[first] <= ON_THE_OUTLINE_M and not barriers.half_thickness_m[near[first]]
        if is_on_an_edge or not away.any():
            x, y = np.diff(barriers.ends[near[first]], axis=0)[0]
            away = np.array((y, -x))
        away /= np.hypot(*away)
        region = region.intersection(_half_plane(place - spare_m[first] * away, away))
    if region is whole:
        return None
    return shapely.Point(place) if region.is_empty else region

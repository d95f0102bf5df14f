"""The nearest place at which something fits: on the plan, or on a wall."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import shapely

from beamroom.geometry.room import Geometry
from beamroom.geometry.solids import Solids
from beamroom.geometry.wall import PlanPoint, Vector, Wall

_FLUSH_M = 1e-7  # what overlaps by less only touches
_DECIMALS = 6
_FIRST_SEARCH_M = 0.5
_BEFORE_FACE_M = 0.002  # what comes this near to a face covers it
_THINNEST_HALF_M = 0.002  # so that a place on a face is clearly on one side, however thin the partition is


def fit_on_plan(
    geometry: Geometry, outline: np.ndarray, point: Sequence[float], avoided: np.ndarray | None = None
) -> PlanPoint | None:
    """The nearest centre, if any, that keeps a shape within the room and off the `avoided` footprints (M, 4, 2).

    The shape is convex and symmetric, and `outline` (K, 2) is about its centre.
    """
    edges = np.array([(wall.left_m, wall.right_m) * 2 for wall in geometry.walls])
    barriers = edges if avoided is None else np.vstack((edges, avoided))
    shrunk = outline - _FLUSH_M * np.sign(outline)
    swept = (barriers[:, :, None] + shrunk).reshape(len(barriers), -1, 2)  # where the centre would make them meet
    wanted = np.array(point[:2])
    box_gaps_m = np.maximum(swept.min(1) - wanted, wanted - swept.max(1)).max(1)
    target = shapely.Point(wanted)
    furthest_m = geometry.polygon.distance(target) + sum(geometry.size_m[:2])
    radius_m = _FIRST_SEARCH_M
    while True:  # a small search is quick in a plan of thousands of walls
        taken = shapely.union_all(shapely.convex_hull(shapely.multipoints(swept[box_gaps_m <= radius_m])))
        free = geometry.polygon.difference(taken)
        if free.distance(target) <= radius_m:
            x, y = shapely.shortest_line(free, target).coords[0]
            return round(x, _DECIMALS), round(y, _DECIMALS)
        if free.is_empty or radius_m > furthest_m:
            return None
        radius_m *= 2


def face_offset_m(geometry: Geometry, number: int) -> float:
    """How far the face of one of `all_walls` is before its line. The outline is the inner face of its walls."""
    return 0.0 if number < len(geometry.walls) else max(geometry.all_walls[number].thickness_m / 2, _THINNEST_HALF_M)


def _covered(solids: Solids, number: int, wall: Wall) -> list[tuple[float, float, float, float]]:
    """The rectangles of a face that openings, solids or the outside take: start, end, bottom and top."""
    geometry = solids.geometry
    offset_m = face_offset_m(geometry, number) + _BEFORE_FACE_M
    line = shapely.LineString([wall.point_at(along_m, offset_m) for along_m in (0, wall.length_m)])
    openings = [each for each, hosts in zip(geometry.openings, geometry.hosts, strict=True) if number in hosts]
    parts: list[tuple] = [((opening.left_m, opening.right_m), opening.bottom_m, opening.top_m) for opening in openings]
    for solid in solids.tree.query(line, "intersects").tolist():
        shared = shapely.get_coordinates(line.intersection(solids.footprints[solid]))
        parts.append((shared.tolist(), solids.bottoms_m[solid], solids.tops_m[solid]))
    if number >= len(geometry.walls):
        outside = shapely.get_parts(line.difference(geometry.polygon))
        parts += [(part.coords, 0.0, geometry.height_m) for part in outside]
    spans = [([wall.along_m(point) for point in points], bottom, top) for points, bottom, top in parts]
    return [(min(along), max(along), float(bottom), float(top)) for along, bottom, top in spans if along]


def fit_on_face(solids: Solids, number: int, wall: Wall, reach_m: Vector, point: Sequence[float]) -> Vector | None:
    """The nearest centre that puts a box against the bare front of `wall`, if any does.

    The wall is `all_walls[number]`, either way round. The box reaches so far along it, out from it, and up.
    """
    sideways_m, outwards_m, upwards_m = reach_m
    margins = (sideways_m, -sideways_m, upwards_m, -upwards_m)
    start, end, bottom, top = np.add((0, wall.length_m, wall.bottom_m, wall.top_m), margins).tolist()
    if start > end + _FLUSH_M or bottom > top + _FLUSH_M:
        return None
    blocks = np.reshape(_covered(solids, number, wall), (-1, 4)) - margins
    wanted = wall.along_m(point), point[2]
    alongs = np.clip([wanted[0], *blocks[:, :2].flat], start, end)
    levels = np.clip([wanted[1], *blocks[:, 2:].flat], bottom, top)
    places = np.array(list(product(np.unique(alongs), np.unique(levels))))
    inside = (places[:, None] > blocks[:, ::2] + _FLUSH_M) & (places[:, None] < blocks[:, 1::2] - _FLUSH_M)
    places = places[~inside.all(2).any(1)]
    if not len(places):
        return None
    along_m, level_m = places[np.hypot(*(places - wanted).T).argmin()].tolist()
    x, y = wall.point_at(along_m, face_offset_m(solids.geometry, number) + outwards_m)
    return round(x, _DECIMALS) + 0.0, round(y, _DECIMALS) + 0.0, level_m

"""The outline round a set of walls, which follows the outer ones and bridges the gaps between them.

The walls' convex hull is cut into cells by the walls and by the Delaunay edges between their ends. The outside then
floods in, cell by cell, wherever the way is wider than any door. A flood that would leave a wall outside is undone.
All this is in whole millimetres, so that points are equal or not, and never nearly so.
"""

import math
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from beamroom.common.errors import InputError
from beamroom.common.progress import checkpoint
from beamroom.plans.cleaning import GRID_M
from beamroom.plans.lines import Walls, lengths, lines_in, shapes

_IN_LINE = math.cos(math.radians(10))
_LONGEST_STUB = 400  # a piece of wall that sticks out by less is cut off, in place of bending the outline round it
_SHALLOW = 200
_NARROWEST_ROOM = 500
_TIE_BREAK = 0.013  # centre lines often lie on half a millimetre, and all their points must round the same way

Point = tuple[float, ...]
Edge = frozenset[Point]


class _Flood(NamedTuple):
    widest_entrance: float  # that keeps it out
    passes_all_but_doors: bool = False


# Where one flood gets in through an open side, a weaker one may still reach the walls beside that.
_FLOODS = _Flood(4500, passes_all_but_doors=True), _Flood(4500), _Flood(13_500), _Flood(math.inf)


class Enclosure(NamedTuple):
    corners_m: np.ndarray  # (n, 2), anticlockwise
    edge_walls: list[int | None]  # for the edge from each corner, the wall that it follows, or None across a gap
    inner: Walls


def _edges_of(lines: np.ndarray) -> list[Edge]:
    return [frozenset(map(tuple, line)) for line in lines.tolist()]


def _cells(pieces: np.ndarray, other_points: np.ndarray) -> np.ndarray:
    points = shapely.multipoints(np.unique(np.vstack([pieces.reshape(-1, 2), other_points]), axis=0))
    bridges = lines_in(shapely.delaunay_triangles(points, only_edges=True))
    walled = set(_edges_of(pieces))
    bridges = shapes(bridges[np.array([edge not in walled for edge in _edges_of(bridges)], bool)])
    blocked, _ = shapely.STRtree(shapes(pieces)).query(bridges, "crosses")
    return shapely.get_parts(shapely.polygonize(np.concatenate([shapes(pieces), np.delete(bridges, blocked)])))


class _Flooding:
    def __init__(self, cells: np.ndarray, walled: set[Edge]) -> None:
        self._walled = walled
        self._walled_to: dict[Point, list[Point]] = defaultdict(list)
        for first, second in walled:
            self._walled_to[first].append(second)
            self._walled_to[second].append(first)
        self._areas = shapely.area(cells)
        self._edges: list[list[Edge]] = [[] for _ in cells]
        self._cells_at: dict[Edge, list[int]] = defaultdict(list)
        points, owners = shapely.get_coordinates(shapely.get_exterior_ring(cells), return_index=True)
        for (start, cell), (end, next_cell) in pairwise(zip(map(tuple, points.tolist()), owners.tolist(), strict=True)):
            if cell == next_cell:
                self._edges[cell].append(edge := frozenset((start, end)))
                self._cells_at[edge].append(cell)

    @property
    def mouths(self) -> list[Edge]:
        """The stretches of the hull that have no wall, the widest first."""
        mouths = [edge for edge, cells in self._cells_at.items() if len(cells) == 1 and edge not in self._walled]
        return sorted(mouths, key=lambda edge: -math.dist(*edge))

    def _is_doorway(self, way: Edge) -> bool:
        """Whether it continues a wall, or joins the loose ends of two."""
        first, second = way
        for start, end in ((first, second), (second, first)):
            for behind in self._walled_to[start]:
                wall, onward = np.subtract(start, behind), np.subtract(end, start)
                if wall @ onward > _IN_LINE * math.hypot(*wall) * math.hypot(*onward):
                    return True
        return len(self._walled_to[first]) == len(self._walled_to[second]) == 1

    def _enters(self, cell: int, way: Edge, flood: _Flood) -> bool:
        """Whether the way is wide, cuts across a corner, or hugs a wall. Beyond a door, the space widens again."""
        width = math.dist(*way)
        sides = self._edges[cell]
        is_corner = any(side in self._walled for side in sides) and all(math.dist(*side) <= width for side in sides)
        is_shallow = 2 * self._areas[cell] / width < min(_SHALLOW, width / 2)
        is_open = flood.passes_all_but_doors and width > _NARROWEST_ROOM and not self._is_doorway(way)
        return width > flood.widest_entrance or is_corner or is_shallow or is_open

    def pocket(self, mouth: Edge, outside: set[int], flood: _Flood) -> set[int]:
        flooded: set[int] = set()
        ways = [mouth]
        for way in ways:
            for cell in self._cells_at[way]:
                if cell not in flooded and cell not in outside and self._enters(cell, way, flood):
                    flooded.add(cell)
                    ways += [side for side in self._edges[cell] if side not in self._walled]
        return flooded


def _encloses(outline: shapely.Geometry, things: np.ndarray) -> bool:
    """Whether this is one plain polygon, with nothing of the things outside it but stubs."""
    if not isinstance(outline, shapely.Polygon) or outline.is_empty or outline.interiors:
        return False
    shapely.prepare(outline)
    beyond = things[~shapely.covers(outline, things)]
    are_short_lines = (shapely.area(beyond) == 0) & (shapely.length(beyond) <= _LONGEST_STUB)
    ends = shapely.points(shapely.get_coordinates(beyond))
    return bool(are_short_lines.all() and shapely.dwithin(outline, ends, _LONGEST_STUB).all())


def _shrunk_hull(pieces: np.ndarray, footprints: np.ndarray) -> shapely.Polygon:
    cells = _cells(pieces, shapely.get_coordinates(footprints))
    outline = shapely.union_all(cells)
    if not isinstance(outline, shapely.Polygon) or outline.buffer(-_NARROWEST_ROOM / 2).is_empty:
        raise InputError("the lines that were taken enclose no floor; take other layers or blocks")
    tree = shapely.STRtree(np.concatenate([shapes(pieces), footprints]))
    flooding = _Flooding(cells, set(_edges_of(pieces)))
    outside: set[int] = set()
    for mouth in flooding.mouths:
        checkpoint()
        for flood in _FLOODS:
            if not (pocket := flooding.pocket(mouth, outside, flood)):
                break
            flooded = shapely.union_all(cells[list(pocket)])
            rest = outline.difference(flooded)
            if _encloses(rest, tree.geometries[tree.query(flooded, "intersects")]):
                outline = rest
                outside |= pocket
                break
    return shapely.orient_polygons(shapely.Polygon(shapely.get_exterior_ring(outline)))


def _inner_walls(walls: Walls, pieces: np.ndarray, owners: np.ndarray, is_inner: np.ndarray) -> Walls:
    """The walls, less those of their pieces that are on the outline or beyond it."""
    is_cut = np.isin(np.arange(len(walls)), owners[~is_inner])
    groups = [walls[~is_cut]]
    for number in np.flatnonzero(is_cut):
        if len(rest := pieces[is_inner & (owners == number)]):
            runs = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(shapes(rest))))
            lines = lines_in(shapely.simplify(runs, 2))
            groups.append(walls[np.full(len(lines), number)].along(lines))
    inner = Walls.together(groups)
    return inner[lengths(inner.lines) > 2]


def enclose(walls: Walls, footprints_m: list[shapely.Polygon]) -> Enclosure:
    """The outline round the walls and the columns' footprints, and the walls that are left inside it."""
    walls = walls.along(np.round(walls.lines / GRID_M + _TIE_BREAK))
    footprints = shapely.transform(np.array(footprints_m, object), lambda points: np.round(points / GRID_M))
    pieces = lines_in(shapely.union_all(shapes(walls.lines), grid_size=1))
    _, owners = shapely.STRtree(shapes(walls.lines)).query_nearest(shapely.points(pieces.mean(1)), all_matches=False)
    outline = _shrunk_hull(pieces, footprints)

    shapely.prepare(outline)
    ring = lines_in(outline.exterior)
    owner_of = dict(zip(_edges_of(pieces), owners.tolist(), strict=True))
    is_inner = np.asarray(shapely.contains_xy(outline, pieces.mean(axis=1)))
    inner = _inner_walls(walls, pieces, owners, is_inner)
    inner = inner[shapely.intersects(outline, shapes(inner.lines))]
    return Enclosure(
        ring[:, 0] * GRID_M, [owner_of.get(edge) for edge in _edges_of(ring)], inner.along(inner.lines * GRID_M)
    )

"""Finding free-standing columns, which become obstacles."""

import math
from typing import NamedTuple, cast

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from beamroom.plans.cleaning import SHORTEST_M
from beamroom.plans.lines import Walls, extent, neighbours, shapes
from beamroom.scenario.limits import MAX_OBSTACLES

_SIDE_M = (0.08, 1.05)
_MOST_OBLONG = 2.1
_LARGEST_SECTION_M = 0.45
_LEAST_FILL = 0.15  # of its rectangle, which a cross or a steel section fills


class Column(NamedTuple):
    footprint: shapely.Polygon  # a rectangle
    material: str

    @property
    def sides_m(self) -> tuple[float, float]:
        first, second, third = self.footprint.exterior.coords[:3]
        return math.dist(first, second), math.dist(second, third)

    @property
    def angle_deg(self) -> float:
        (x0, y0), (x1, y1) = self.footprint.exterior.coords[:2]
        return math.degrees(math.atan2(y1 - y0, x1 - x0)) % 180


def _column(walls: Walls) -> Column | None:
    if len(walls) < 3 or extent(walls.lines).max() > _SIDE_M[1] * math.sqrt(2):
        return None
    drawn = shapely.union_all(shapes(walls.lines))
    enclosed = shapely.polygonize([drawn]).area
    if not enclosed:
        return None
    footprint = shapely.oriented_envelope(drawn)
    if drawn.envelope.area < 1.05 * footprint.area:  # a round one has no direction of its own
        footprint = drawn.envelope
    column = Column(cast(shapely.Polygon, footprint), str(walls.material[0]))
    short, long = sorted(column.sides_m)
    is_convex = enclosed >= 0.9 * drawn.convex_hull.area  # as the corner of a wall between two doors is not
    is_column = _SIDE_M[0] <= short and long <= min(_SIDE_M[1], _MOST_OBLONG * short)
    is_solid = enclosed >= _LEAST_FILL * footprint.area if long < _LARGEST_SECTION_M else is_convex
    return column if is_column and is_solid else None


def split_off_columns(walls: Walls) -> tuple[Walls, list[Column]]:
    """The small closed shapes that touch nothing else, and the other lines. Past the limit, columns stay as walls."""
    first, second = neighbours(walls.lines, SHORTEST_M)
    _, groups = connected_components(coo_array((np.ones(len(first)), (first, second)), (len(walls),) * 2), False)
    order = groups.argsort(kind="stable")
    is_wall = np.ones(len(walls), bool)
    columns: list[Column] = []
    for members in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        if len(columns) < MAX_OBSTACLES and (column := _column(walls[members])):
            columns.append(column)
            is_wall[members] = False
    return walls[is_wall], columns

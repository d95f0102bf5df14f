"""The floor, the walls and the ceiling divided into cells, for maps and searches."""

from itertools import product

import numpy as np

from beamroom.geometry.room import Geometry
from beamroom.geometry.wall import Vector

_UNIT_CELL = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_FEWEST_CELLS = 2  # along a side


def _cells(origin: Vector, across: Vector, up: Vector, columns: int, rows: int) -> np.ndarray:
    """The corners (columns * rows, 4, 3) of a rectangle's cells, column by column."""
    sides = np.array([across, up])
    places = product(range(columns), range(rows))
    return np.array([origin + (_UNIT_CELL + place) / (columns, rows) @ sides for place in places])


def plan_grid(geometry: Geometry, cells: int) -> tuple[int, int]:
    """The rows (along y) and columns (along x) that divide the plan into about `cells` nearly square cells."""
    width, depth, _ = geometry.size_m
    square = round((cells * width / depth) ** 0.5)
    columns = min(max(square, _FEWEST_CELLS), cells // _FEWEST_CELLS)
    return max(cells // columns, _FEWEST_CELLS), columns


def floor_centres(geometry: Geometry, shape: tuple[int, ...]) -> np.ndarray:
    """The x and y (rows, columns, 2) of the middle of each cell of the floor, for `shape` = (rows, columns)."""
    column_and_row = np.moveaxis(np.indices(shape)[::-1], 0, -1)
    return geometry.bounds.low_m[:2] + (column_and_row + 0.5) / shape[::-1] * geometry.size_m[:2]


def ceiling_cells(geometry: Geometry, cells: int) -> np.ndarray:
    """The corners (about `cells`, 4, 3) of the ceiling's cells, anticlockwise from below."""
    width, depth, _ = geometry.size_m
    rows, columns = plan_grid(geometry, cells)
    return _cells(geometry.at(0, 1, 1), (width, 0, 0), (0, -depth, 0), columns, rows)


def wall_cells(geometry: Geometry, around: int, rows: int, lowest: float) -> np.ndarray:
    """The corners (cells, 4, 3) of the walls' cells, anticlockwise from inside.

    There are about `around` columns, clockwise round the room, and they start at the fraction `lowest` of its height.
    """
    height = geometry.height_m
    cells = []
    for wall in reversed(geometry.walls):
        columns = max(round(around * wall.length_m / geometry.perimeter_m), _FEWEST_CELLS)
        x, y = wall.left_m
        across = (wall.right_m[0] - x, wall.right_m[1] - y, 0)
        cells.append(_cells((x, y, lowest * height), across, (0, 0, (1 - lowest) * height), columns, rows))
    return np.concatenate(cells)

"""The floor, the walls and the ceiling divided into cells, for maps and searches."""

from itertools import pairwise, product

import numpy as np

from beamroom.geometry.fitting import face_offset_m
from beamroom.geometry.room import Geometry
from beamroom.geometry.wall import Vector

_UNIT_CELL = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_FEWEST_CELLS = 2  # along a side
_SPARSEST = 0.005  # of its bounds: an outline that fills less gets fewer cells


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
    """The corners (about `cells`, 4, 3) of the cells whose middle is within the outline, anticlockwise from below."""
    width, depth, _ = geometry.size_m
    filled = max(geometry.polygon.area / (width * depth), _SPARSEST)
    rows, columns = plan_grid(geometry, round(cells / filled))
    corners = _cells(geometry.at(0, 1, 1), (width, 0, 0), (0, -depth, 0), columns, rows)
    return corners[geometry.covers(corners.mean(1))]


def wall_columns(geometry: Geometry, around: int, narrowest_m: float = 0.0) -> np.ndarray:
    """Upright strips of the walls and of both faces of each partition, as their bottom left and top right (M, 2, 3).

    About `around` of them would go round the outline, which they do clockwise. A wall has none under `narrowest_m`.
    """
    faces = [(wall, 0.0) for wall in reversed(geometry.walls)]
    for number, wall in enumerate(geometry.partitions, len(geometry.walls)):
        faces += [(face, face_offset_m(geometry, number)) for face in (wall, wall.reversed())]
    columns = []
    perimeter_m = geometry.perimeter_m
    for face, offset_m in faces:
        if face.length_m < narrowest_m:
            continue
        count = max(round(around * face.length_m / perimeter_m), _FEWEST_CELLS)
        stops = [face.point_at(face.length_m * step / count, offset_m) for step in range(count + 1)]
        columns += [((*left, face.bottom_m), (*right, face.top_m)) for left, right in pairwise(stops)]
    return np.reshape(columns, (-1, 2, 3))


def wall_cells(columns: np.ndarray, rows: int, lowest_m: float) -> np.ndarray:
    """The corners (cells, 4, 3) of the cells of `wall_columns` above a level, anticlockwise from the front."""
    cells = [np.empty((0, 4, 3))]
    for (x, y, bottom), (right_x, right_y, top) in columns.tolist():
        if (start := max(bottom, lowest_m)) < top:
            cells.append(_cells((x, y, start), (right_x - x, right_y - y, 0), (0, 0, top - start), 1, rows))
    return np.concatenate(cells)

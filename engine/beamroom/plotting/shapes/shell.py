"""The floor, its grid, and the walls."""

import numpy as np

from beamroom.geometry import Geometry
from beamroom.plotting.shapes.forms import Face, Floor, Role, Shape
from beamroom.plotting.shapes.thing import Moment, Thing

_GRID_SPACINGS_M = (1.0, 2.0, 5.0, 10.0, 20.0, 50.0)
_MOST_GRID_CELLS = 25  # along a side
_ON_THE_WALL_M = 1e-6


def grid_spacing_m(geometry: Geometry) -> float:
    """The finest round spacing that does not crowd the floor with lines."""
    longest = max(geometry.size_m[:2])
    fitting = (spacing for spacing in _GRID_SPACINGS_M if longest <= _MOST_GRID_CELLS * spacing)
    return next(fitting, _GRID_SPACINGS_M[-1])


def _grid(geometry: Geometry) -> np.ndarray:
    (west, south, _), (east, north, _) = geometry.bounds
    spacing = grid_spacing_m(geometry)
    lines = [((x, south, 0), (x, north, 0)) for x in np.arange(west + spacing, east - _ON_THE_WALL_M, spacing)]
    lines += [((west, y, 0), (east, y, 0)) for y in np.arange(south + spacing, north - _ON_THE_WALL_M, spacing)]
    return np.reshape(lines, (-1, 2, 3))


def _shapes(moment: Moment) -> list[Shape]:
    geometry = moment.scenario.geometry
    walls = [Face(role=Role.WALL, corners=wall.corners, normal=np.array(wall.normal)) for wall in geometry.walls]
    return [Floor(role=Role.FLOOR, corners=geometry.floor, grid=_grid(geometry)), *walls]


SHELL = Thing(_shapes, depends_on=lambda moment: moment.scenario.geometry)

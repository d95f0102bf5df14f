"""The floor and its grid."""

import math

import numpy as np
import shapely

from beamroom.geometry import Geometry
from beamroom.plotting.shapes.forms import Floor, Role
from beamroom.plotting.shapes.thing import Moment, Thing

_GRID_SPACINGS_M = (1.0, 2.0, 5.0, 10.0, 20.0, 50.0)
_MOST_GRID_CELLS = 25  # along a side


def grid_spacing_m(geometry: Geometry) -> float:
    """The finest round spacing that does not crowd the floor with lines."""
    longest = max(geometry.size_m[:2])
    fitting = (spacing for spacing in _GRID_SPACINGS_M if longest <= _MOST_GRID_CELLS * spacing)
    return next(fitting, _GRID_SPACINGS_M[-1])


def _multiples(spacing: float, low: float, high: float) -> np.ndarray:
    return spacing * np.arange(math.floor(low / spacing) + 1, math.ceil(high / spacing))


def _grid(geometry: Geometry) -> np.ndarray:
    """The lines at round values of x and y, as far as they are within the outline."""
    (west, south, _), (east, north, _) = geometry.bounds
    spacing = grid_spacing_m(geometry)
    ends = [((x, south), (x, north)) for x in _multiples(spacing, west, east)]
    ends += [((west, y), (east, y)) for y in _multiples(spacing, south, north)]
    lines = shapely.linestrings(np.reshape(ends, (-1, 2, 2)))
    parts = shapely.get_parts(shapely.intersection(lines, geometry.polygon))
    parts = parts[shapely.length(parts) > 0]
    points = shapely.force_3d(shapely.get_point(parts[:, None], [0, -1]))
    return shapely.get_coordinates(points, include_z=True).reshape(-1, 2, 3)


def _shapes(moment: Moment) -> list[Floor]:
    geometry = moment.scenario.geometry
    return [Floor(role=Role.FLOOR, corners=geometry.floor, grid=_grid(geometry))]


FLOOR = Thing(_shapes, depends_on=lambda moment: moment.scenario.room)

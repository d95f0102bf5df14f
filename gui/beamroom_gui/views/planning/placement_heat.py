"""A placement's map, as cells on the walls and the ceiling."""

from typing import TYPE_CHECKING

import numpy as np
import shapely

from beamroom.geometry import Geometry
from beamroom.plotting.shapes.forms import convex_pieces
from beamroom_gui.views.room.heat import Heat, is_level

if TYPE_CHECKING:
    from beamroom.planning.placement import Placement

_OFF_THE_WALL_M = 0.02
_STRIP_WIDTH = 0.028  # of the room's longest side
_WIDEST_STRIP_M = 0.5
_CEILING_TILE = 0.35  # of its cell's side, where the walls' cells must show too

Cells = list[tuple[np.ndarray, float]]  # the corners and the value of each


def _on_the_ceiling(cells: np.ndarray, values: np.ndarray, geometry: Geometry) -> Cells:
    """The cells, cut off at the outline."""
    within = [shapely.Polygon(corners[:, :2]) & geometry.polygon for corners in cells]
    return [
        (corners, value)
        for region, value in zip(within, values, strict=True)
        for corners in convex_pieces(region, geometry.height_m)
    ]


def _on_the_walls(cells: np.ndarray, values: np.ndarray, geometry: Geometry) -> Cells:
    """The cells, with each column's best repeated on the floor before its foot.

    Only the walls that face the eye can be seen, and none from above, so the others would otherwise say nothing.
    """
    normals = np.cross(cells[:, 1] - cells[:, 0], cells[:, 3] - cells[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    shown = list(zip(cells + _OFF_THE_WALL_M * normals[:, None], values, strict=True))
    width_m = min(_STRIP_WIDTH * max(geometry.size_m), _WIDEST_STRIP_M)
    feet = cells[:, :2] * (1, 1, 0)
    _, firsts, column = np.unique(feet.reshape(-1, 6), axis=0, return_index=True, return_inverse=True)
    for number, first in enumerate(firsts):
        strip = np.concatenate((feet[first, ::-1], feet[first] + width_m * normals[first]))
        shown.append((strip, np.fmax.reduce(values[column.ravel() == number])))
    return shown


def placement_heat(placement: Placement, geometry: Geometry) -> Heat:
    values, title = placement.shading
    title += " with the base station here" if placement.item.kind == "base_station" else " with the panel here"
    if np.isnan(values).any():
        title += "; grey serves fewer"
    cells = np.array([spot.corners for spot in placement.spots])
    is_overhead = is_level(cells)
    overhead = cells[is_overhead]
    if not is_overhead.all():
        middles = overhead.mean(1, keepdims=True)
        overhead = middles + _CEILING_TILE * (overhead - middles)
    shown = _on_the_ceiling(overhead, values[is_overhead], geometry)
    shown += _on_the_walls(cells[~is_overhead], values[~is_overhead], geometry)
    cells, values = map(np.array, zip(*shown, strict=True))
    best = placement.position_m if placement.best else None
    return Heat(title, values, np.nanmin(values), np.nanmax(values), cells, best)

"""Which tiles of the equirectangular frame a viewport touches. Tiles go row by row from the top left."""

import math

import numpy as np

from beamroom.numeric.compiling import numba_callable, numba_entry_point
from beamroom.scenario import Video
from beamroom.video.sphere import head_axes, to_degrees

_INSET = 1 - 1e-7  # a view that only meets a tile's border does not request that tile


def _half_sides(video: Video) -> np.ndarray:
    """Half the frustum's width and height, at a distance of 1."""
    return np.tan(np.radians(video.view_deg) / 2) * _INSET


def _corners(axes: np.ndarray, video: Video) -> np.ndarray:
    """(N, 4, 3): the corner rays of the frustums of heads with these axes, clockwise from the top left."""
    wide, high = _half_sides(video)
    return np.array([[1, -wide, high], [1, wide, high], [1, wide, -high], [1, -wide, -high]]) @ axes


def _poles(axes: np.ndarray, video: Video) -> np.ndarray:
    """(N,) 1 where the top pole is in view, -1 for the bottom one, and otherwise 0."""
    ahead, aside = axes[:, 0, 2], axes[:, 1:, 2]
    return np.sign(ahead) * (np.abs(aside) < np.abs(ahead[:, None]) * _half_sides(video)).all(1)


@numba_callable
def _include(x: float, y: float, z: float, column: int, low: np.ndarray, high: np.ndarray) -> None:
    """Widen a column's range of latitudes to hold a ray. Column -1 means the one that the ray is in."""
    if column < 0:
        column = int((math.atan2(y, x) / (2 * math.pi) + 0.5) * len(low))
    latitude = math.atan2(z, math.hypot(x, y))
    low[column % len(low)] = min(low[column % len(low)], latitude)
    high[column % len(low)] = max(high[column % len(low)], latitude)


@numba_entry_point
def _frustum_tiles(corners: np.ndarray, poles: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """Within one column a frustum spans one range of latitudes. The ends of that range lie at a pole, a corner,
    the top of an edge's arc, or where an edge crosses the column's border."""
    touched = np.zeros((len(corners), rows * columns), np.bool_)
    for n in range(len(corners)):
        low, high = np.full(columns, 9.0), np.full(columns, -9.0)
        for edge in range(4):
            ax, ay, az = corners[n, edge, 0], corners[n, edge, 1], corners[n, edge, 2]
            end = corners[n, (edge + 1) % 4]
            dx, dy, dz = end[0] - ax, end[1] - ay, end[2] - az
            _include(ax, ay, az, -1, low, high)
            aa, ad, dd = ax * ax + ay * ay + az * az, ax * dx + ay * dy + az * dz, dx * dx + dy * dy + dz * dz
            top = (az * ad - dz * aa) / (dz * ad - az * dd)
            if 0 < top < 1:
                _include(ax + top * dx, ay + top * dy, az + top * dz, -1, low, high)
            for column in range(columns):
                border = 2 * math.pi * (column / columns - 0.5)
                c, s = math.cos(border), math.sin(border)
                t = (ax * s - ay * c) / (dy * c - dx * s)
                if 0 <= t <= 1 and (ax + t * dx) * c + (ay + t * dy) * s > 0:
                    _include(ax + t * dx, ay + t * dy, az + t * dz, column, low, high)
                    _include(ax + t * dx, ay + t * dy, az + t * dz, column + columns - 1, low, high)
        for column in range(columns):
            if poles[n]:
                _include(0.0, 0.0, poles[n], column, low, high)
            for row in range(rows):
                top, bottom = math.pi * (0.5 - row / rows), math.pi * (0.5 - (row + 1) / rows)
                touched[n, row * columns + column] = low[column] < top and high[column] > bottom
    return touched


def requested_tiles(gaze_deg: np.ndarray, video: Video, roll_deg: np.ndarray | float = 0.0) -> np.ndarray:
    """(N, I) bool, for (N, 2) longitudes and latitudes. A frustum rolls with the head, and the flat rectangle not."""
    rows, columns, (wide, high) = video.tile_rows, video.tile_columns, video.view_deg
    longitude, latitude = gaze_deg[:, :1], gaze_deg[:, 1:]
    if video.viewport == "frustum":
        axes = head_axes(gaze_deg, roll_deg)
        return _frustum_tiles(_corners(axes, video), _poles(axes, video), rows, columns)
    aside = ((np.arange(columns) + 0.5) * 360 / columns - longitude) % 360 - 180
    above = 90 - (np.arange(rows) + 0.5) * 180 / rows - latitude
    in_row, in_column = np.abs(above) < high / 2 * _INSET + 90 / rows, np.abs(aside) < wide / 2 * _INSET + 180 / columns
    return (in_row[:, :, None] & in_column[:, None]).reshape(len(gaze_deg), -1)


def viewport_outlines(
    gaze_deg: np.ndarray, video: Video, points_per_edge: int = 24, roll_deg: np.ndarray | float = 0.0
) -> np.ndarray:
    """(N, points, 2): each viewport's border in degrees. Longitudes are unwrapped, and so may pass 180."""
    part = np.linspace(0, 1, points_per_edge)[:, None]
    if video.viewport == "frustum":
        corners = _corners(head_axes(gaze_deg, roll_deg), video)
    else:
        corners = gaze_deg[:, None] + np.array([[-1, 1], [1, 1], [1, -1], [-1, -1]]) * video.view_deg / 2
        corners[..., 1] = corners[..., 1].clip(-90, 90)
    border = corners[:, :, None] * (1 - part) + np.roll(corners, -1, 1)[:, :, None] * part
    border = border.reshape(len(gaze_deg), 4 * points_per_edge, -1)
    if video.viewport == "frustum":
        border = to_degrees(border)
        border[..., 0] = np.unwrap(border[..., 0], period=360)
    return border

"""How much of a viewport lies in which tiles, by solid angle.

A view meets each meridian in one range of latitudes, so its area is a sum over thin strips of longitude. Heights are
sines of latitude, in which a strip's area is its width times its height.
"""

import math
from functools import lru_cache

import numpy as np

from beamroom.scenario import Video
from beamroom.video.sphere import head_axes, to_vectors

_FEWEST_STRIPS = 360
_STRIPS_ACROSS_VIEW = 100
_MOST_STRIPS = 7200
_LEVEL = 1e-12  # stands for the height of a level normal, so that it can be divided by
_ROUNDING = 1e-12  # a smaller share is none


def view_heights(
    aside_deg: np.ndarray, latitude_deg: np.ndarray, video: Video, roll_deg: np.ndarray | float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest heights (N, strips) of N views, on meridians that are `aside_deg` right of the gaze."""
    latitude = np.radians(latitude_deg)[:, None]
    aside = np.radians(aside_deg)
    wide, high = (math.radians(angle) / 2 for angle in video.view_deg)
    if video.viewport == "rectangle":
        is_within = np.cos(aside) > math.cos(wide)
        low, top = np.sin(np.maximum(latitude - high, -np.pi / 2)), np.sin(np.minimum(latitude + high, np.pi / 2))
        return low * is_within, top * is_within

    # Each side of the frustum has a normal n, and keeps the points with n . meridian + n_up tan(latitude) >= 0.
    sideways = [(math.sin(wide), side * math.cos(wide), 0) for side in (-1, 1)]
    upwards = [(math.sin(high), 0, side * math.cos(high)) for side in (-1, 1)]
    axes = head_axes(np.column_stack((0 * latitude_deg, latitude_deg)), roll_deg)
    ahead, right, up = (np.array(sideways + upwards) @ axes).T[..., None]
    level = ahead * np.cos(aside) + right * np.sin(aside)
    up = np.where(np.abs(up) < _LEVEL, _LEVEL, up)
    tangent = level / -up
    height = tangent / np.sqrt(1 + tangent * tangent)
    low = np.where(up > 0, height, -1.0).max(0)
    return low, np.maximum(np.where(up < 0, height, 1.0).min(0), low)


def row_borders(video: Video) -> np.ndarray:
    """(rows + 1,) the heights between the rows of tiles, from the top."""
    return np.cos(np.pi * np.arange(video.tile_rows + 1) / video.tile_rows)


@lru_cache(maxsize=8)
def tile_middles(rows: int, columns: int) -> np.ndarray:
    """(I, 3) the direction of each tile's middle."""
    row, column = np.divmod(np.arange(rows * columns, dtype=float), columns)
    return to_vectors((column + 0.5) * 360 / columns - 180, 90 - (row + 0.5) * 180 / rows)


def missed_share(
    gaze_deg: np.ndarray, sent: np.ndarray, video: Video, roll_deg: np.ndarray | float = 0.0
) -> np.ndarray:
    """(N,) the share of each view that lies outside the tiles `sent` (N, tiles of one picture)."""
    rows, columns = video.tile_rows, video.tile_columns
    wanted = min(max(_FEWEST_STRIPS, _STRIPS_ACROSS_VIEW * 360 / video.view_deg[0]), _MOST_STRIPS)
    per_column = math.ceil(wanted / columns)
    middles_deg = (np.arange(columns * per_column) + 0.5) * 360 / (columns * per_column) - 180
    low, high = view_heights(middles_deg - gaze_deg[:, :1], gaze_deg[:, 1], video, roll_deg)
    low, high = low.reshape(-1, columns, per_column), high.reshape(-1, columns, per_column)

    user, row, column = np.nonzero(~sent.reshape(-1, rows, columns))
    borders = row_borders(video)[:, None]
    within = np.minimum(high[user, column], borders[row]) - np.maximum(low[user, column], borders[row + 1])
    missed = np.bincount(user, np.maximum(within, 0).sum(1), len(gaze_deg))
    share = missed / (high - low).sum((1, 2))
    return np.where(share < _ROUNDING, 0.0, np.minimum(share, 1.0))

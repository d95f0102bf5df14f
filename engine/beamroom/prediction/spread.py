"""The share of a view that each tile is expected to hold, when the gaze is uncertain."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beamroom.common.errors import InputError
from beamroom.scenario import Video
from beamroom.video.view_area import row_borders, view_heights

MOST_ROWS = 90
_BLOCK_VIEWERS = 64  # at a time, which bounds the memory


class Spread(NamedTuple):
    """An angle of N viewers, which takes each of K values with some chance."""

    values_deg: np.ndarray  # (N, K)
    chances: np.ndarray  # (K,)

    def of(self, viewers: slice) -> Spread:
        return Spread(self.values_deg[viewers], self.chances)


def chances_of(levels: np.ndarray) -> np.ndarray:
    """The probability that each quantile stands for: that of the levels which are nearest to it."""
    return np.diff((levels[1:] + levels[:-1]) / 2, prepend=0, append=1).astype(np.float32)


@lru_cache(maxsize=4)
def _shares_left_of(video: Video) -> np.ndarray:
    """(181, 361, rows) by whole degrees: the share of a view at a latitude that is in a row, and left of a meridian.

    The meridians go from 180 degrees left of the gaze to 180 degrees right of it.
    """
    if video.tile_rows > MOST_ROWS:
        raise InputError(f"video.tile_rows: a learned predictor takes at most {MOST_ROWS}, not {video.tile_rows}")
    low, high = view_heights(np.arange(-179.5, 180)[None], np.arange(-90.0, 91), video)
    borders = row_borders(video)
    areas = np.maximum(np.minimum(high[..., None], borders[:-1]) - np.maximum(low[..., None], borders[1:]), 0)
    shares = areas / (areas.sum((1, 2), keepdims=True) + np.finfo(float).tiny)
    return np.pad(shares.cumsum(1), ((0, 0), (1, 0), (0, 0))).astype(np.float32)


def _block_shares(longitude: Spread, latitude: Spread, video: Video) -> np.ndarray:
    viewers, levels = latitude.values_deg.shape
    at_latitudes = _shares_left_of(video)[np.rint(latitude.values_deg.clip(-90, 90)).astype(int) + 90]
    left_of = (latitude.chances @ at_latitudes.reshape(viewers, levels, -1)).reshape(viewers * 361, -1)

    borders_deg = np.arange(video.tile_columns + 1) * 360 / video.tile_columns
    circles, meridian = np.divmod(np.rint(borders_deg - longitude.values_deg[..., None]).astype(int), 360)
    found = left_of.take(361 * np.arange(viewers)[:, None, None] + meridian, 0)
    at_borders = (longitude.chances @ found.reshape(*meridian.shape[:2], -1)).reshape(viewers, len(borders_deg), -1)
    at_borders += (longitude.chances @ circles)[..., None] * left_of[360::361, None]  # a whole row for each circle
    return (at_borders[:, 1:] - at_borders[:, :-1]).transpose(0, 2, 1).reshape(viewers, -1)


def expected_shares(longitude: Spread, latitude: Spread, video: Video) -> np.ndarray:
    """(N, I) the mean share of the view in each tile, with the two angles taken as independent."""
    blocks = []
    for first in range(0, len(longitude.values_deg), _BLOCK_VIEWERS):
        rows = slice(first, first + _BLOCK_VIEWERS)
        blocks.append(_block_shares(longitude.of(rows), latitude.of(rows), video))
    return np.concatenate(blocks)

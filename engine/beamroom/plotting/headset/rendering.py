"""A user's perspective view of a panorama, blurred by each tile's bitrate and blank where a tile is missing.

The blur only illustrates. No video is encoded, and a real codec's faults look different.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beamroom.plotting.headset.panorama import Panorama
from beamroom.plotting.headset.reception import Caption, Reception
from beamroom.scenario import Video
from beamroom.video.sphere import head_axes

ILLUSTRATION = "The blur is an illustration of each tile's bitrate."
BLANK = (14, 14, 16)
_BLUR_DEG_PER_HALVING = 0.45  # of the bitrate
_BLURS_DEG = np.array((0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.85, 1.1, 1.5, 2.0, 2.8, 4.0))  # standard deviations
_BLOCK_PIXELS = 131_072  # drawn at a time: a whole panel, since each call to NumPy must wait for the GIL


class HeadsetView(NamedTuple):
    pixels: np.ndarray  # (height, width, 4) RGBX
    caption: Caption


def size_within(video: Video, width: float, height: float) -> tuple[int, int]:
    """The largest view with square pixels that fits a box."""
    wide, high = (math.tan(math.radians(angle) / 2) for angle in video.view_deg)
    scale = min(width / wide, height / high)
    return max(round(scale * wide), 1), max(round(scale * high), 1)


def places_seen(
    axes: np.ndarray, view_deg: tuple[float, float], size: tuple[int, int], rows: slice = slice(None)
) -> tuple[np.ndarray, np.ndarray]:
    """Where the pixels of these rows look: from 0 to 1 across and down the panorama, each as (pixels,)."""
    aside, above = _screen(view_deg, size)
    forward, right, up = axes.astype(np.float32)[..., None, None]
    x, y, z = ((forward + up * above[rows, None]) + right * aside).reshape(3, -1)
    across = np.arctan2(y, x) / (2 * math.pi) + 0.5
    down = np.arctan2(np.sqrt(x * x + y * y), z) / math.pi
    return across, down


@lru_cache(4)
def _screen(view_deg: tuple[float, float], size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """How far right each column's centre is, and how far up each row's, on a screen at a distance of 1."""
    aside, below = (
        (math.tan(math.radians(angle) / 2) * ((2 * np.arange(count) + 1) / count - 1)).astype(np.float32)
        for angle, count in zip(view_deg, size, strict=True)
    )
    return aside, -below


def _solid_angles(view_deg: tuple[float, float], size: tuple[int, int], rows: slice) -> np.ndarray:
    """(pixels,) those of these rows, over the central pixel's."""
    aside, above = _screen(view_deg, size)
    squared_distance = (1 + above[rows, None] ** 2 + aside**2).ravel()
    return 1 / (squared_distance * np.sqrt(squared_distance))


def tiles_at(across: np.ndarray, down: np.ndarray, video: Video) -> np.ndarray:
    column = np.minimum((across * video.tile_columns).astype(np.int32), video.tile_columns - 1)
    row = np.minimum((down * video.tile_rows).astype(np.int32), video.tile_rows - 1)
    return row * video.tile_columns + column


def sharp_mbps(receptions: Sequence[Reception]) -> float:
    """The bitrate for the whole sphere that is drawn sharp. Designs side by side share the highest of theirs."""
    return max(each.video.bitrates_mbps[-1] * each.video.tiles for each in receptions)


def blurs_deg(tile_mbps: np.ndarray, sharp_tile_mbps: float) -> np.ndarray:
    """Each tile's blur, as the nearest of a few. It is NaN for a tile that is missing."""
    has_arrived = tile_mbps > 0
    halvings = np.log2(sharp_tile_mbps / np.where(has_arrived, tile_mbps, sharp_tile_mbps))
    nearest = np.abs(_BLUR_DEG_PER_HALVING * halvings[:, None] - _BLURS_DEG).argmin(1)
    return np.where(has_arrived, _BLURS_DEG[nearest], np.nan)


def render(
    reception: Reception, user: int, panorama: Panorama, size: tuple[int, int], sphere_mbps: float | None = None
) -> HeadsetView:
    """Draw one user's view, at a width and height. `sphere_mbps` is sharp, and is by default the ladder's top."""
    reception.check_user(user)
    video = reception.video
    width, height = size
    (axes,) = head_axes(reception.gaze_deg[[user]], reception.roll_deg[[user]])
    tile_blurs_deg = blurs_deg(reception.arrived_mbps[user], (sphere_mbps or sharp_mbps([reception])) / video.tiles)
    blurs, blur_of_tile = np.unique(tile_blurs_deg, return_inverse=True)
    around_px = math.pi * width / math.tan(math.radians(video.view_deg[0]) / 2)
    pixels = np.full((height, width), np.array((*BLANK, 255), np.uint8).view(np.uint32)[0])
    seen = np.zeros(video.tiles)  # by solid angle, as the missed view is
    step = max(_BLOCK_PIXELS // width, 1)
    for top in range(0, height, step):
        rows = slice(top, top + step)
        across, down = places_seen(axes, video.view_deg, size, rows)
        tiles = tiles_at(across, down, video)
        seen_here = np.bincount(tiles, _solid_angles(video.view_deg, size, rows), video.tiles)
        seen += seen_here
        blur_of_pixel = blur_of_tile.take(tiles)
        for number in np.unique(blur_of_tile[(seen_here > 0) & ~np.isnan(tile_blurs_deg)]):
            where = np.flatnonzero(blur_of_pixel == number)
            colours = panorama.colours(across.take(where), down.take(where), float(blurs[number]), around_px)
            pixels[rows].ravel()[where] = colours.view(np.uint32)[:, 0]
    caption = reception.caption(user, seen / seen.sum())
    return HeadsetView(pixels.view(np.uint8).reshape(height, width, 4), caption)

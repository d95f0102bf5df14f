"""How much of a viewport lies in which tiles, by solid angle.

A view meets each meridian in one range of latitudes, so its area is a sum over thin strips of longitude. Heights are
sines of latitude, in which a strip's area is its width times its height.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beamroom.numeric.compiling import numba_entry_point, numba_inner_loop
from beamroom.scenario import Video
from beamroom.video.sphere import to_vectors

VIEW_SHARES = f"{__name__}:exercise"  # its compiled part
_FINE_STRIPS = 120  # across the narrower side of a view, for a known gaze
_ROUGH_STRIPS = 36  # for an uncertain one
_MOST_STRIPS = 7200  # round the sphere
_STEEPEST = 1e9  # stands for the tangent of a pole's latitude
_ROUNDING = 1e-12  # a smaller share is none


class Spread(NamedTuple):
    """How far an angle of N viewers may be from its expected value: K offsets each, with their chances."""

    offsets_deg: np.ndarray  # (N, K)
    chances: np.ndarray  # (K,)


@numba_inner_loop
def _side(side: int, pose: tuple[float, float, float], wide: float, high: float) -> tuple[float, float, float]:
    """The inward normal of one of a frustum's four sides."""
    longitude, latitude, roll = pose
    half = wide if side % 2 else high
    around = roll + side * math.pi / 2  # clockwise from the head's up
    forward, right, up = math.sin(half), math.cos(half) * math.sin(around), math.cos(half) * math.cos(around)
    level = forward * math.cos(latitude) - up * math.sin(latitude)
    x = level * math.cos(longitude) - right * math.sin(longitude)
    y = level * math.sin(longitude) + right * math.cos(longitude)
    return x, y, forward * math.sin(latitude) + up * math.cos(latitude)


@numba_inner_loop
def _set_frustum(lows: np.ndarray, highs: np.ndarray, pose: tuple, view: tuple, grid: tuple) -> None:
    """Find each strip's heights. A side n keeps the points with n . (x, y, tan(latitude)) >= 0.

    The loops over strips have no branch, so that they run on vector instructions.
    """
    xs, ys, _ = grid
    for strip in range(len(xs)):
        lows[strip], highs[strip] = -_STEEPEST, _STEEPEST
    for side in range(4):
        x, y, up = _side(side, pose, view[0], view[1])
        scale = -math.copysign(1 / max(abs(up), 1 / _STEEPEST), up)
        if scale < 0:
            for strip in range(len(xs)):
                lows[strip] = max(lows[strip], scale * (x * xs[strip] + y * ys[strip]))
        else:
            for strip in range(len(xs)):
                highs[strip] = min(highs[strip], scale * (x * xs[strip] + y * ys[strip]))
    for tangents in (lows, highs):
        for strip in range(len(xs)):
            tangents[strip] /= math.sqrt(1 + tangents[strip] * tangents[strip])


@numba_inner_loop
def _set_rectangle(lows: np.ndarray, highs: np.ndarray, pose: tuple, view: tuple, grid: tuple) -> None:
    longitude, latitude, _ = pose
    wide, high, _ = view
    xs, ys, _ = grid
    lowest, highest = math.sin(max(latitude - high, -math.pi / 2)), math.sin(min(latitude + high, math.pi / 2))
    ahead_x, ahead_y, edge = math.cos(longitude), math.sin(longitude), math.cos(wide)
    for strip in range(len(xs)):
        lows[strip] = lowest
        highs[strip] = highest if xs[strip] * ahead_x + ys[strip] * ahead_y > edge else lowest


@numba_inner_loop
def _add_rows(areas: np.ndarray, lows: np.ndarray, highs: np.ndarray, borders: np.ndarray, chance: float) -> None:
    """Add a view's areas to (rows, strips + 1), from the second place on."""
    for row in range(len(areas)):
        top, bottom = borders[row], borders[row + 1]
        for strip in range(len(lows)):
            areas[row, strip + 1] += chance * max(min(highs[strip], top) - max(lows[strip], bottom), 0.0)


@numba_inner_loop
def _add_columns(shares: np.ndarray, left_of: np.ndarray, shift: float, chance: float) -> None:
    """Add to (rows, columns) the areas that are `left_of` each strip, once the view is `shift` strips to the right."""
    strips = left_of.shape[1] - 1
    rows, columns = shares.shape
    per_column = strips // columns
    for border in range(columns + 1):
        place = border * per_column - shift
        circles = math.floor(place / strips)
        strip = min(max(int(place - circles * strips), 0), strips - 1)
        part = place - circles * strips - strip
        for row in range(rows):
            area = left_of[row, strip] + part * (left_of[row, strip + 1] - left_of[row, strip])
            area = chance * (area + circles * left_of[row, strips])
            if border > 0:
                shares[row, border - 1] += area
            if border < columns:
                shares[row, border] -= area


@numba_entry_point
def _areas(poses: np.ndarray, across: tuple, upwards: tuple, view: tuple, grid: tuple, columns: int) -> np.ndarray:
    """(N, rows, columns) the mean areas, to any scale. Angles are in degrees, but for those of `view`."""
    (across_deg, across_chances), (upwards_deg, upwards_chances) = across, upwards
    is_frustum, borders = view[2], grid[2]
    strips, rows = len(grid[0]), len(borders) - 1
    found = np.zeros((len(poses), rows, columns))
    lows, highs = np.empty(strips), np.empty(strips)
    for n in range(len(poses)):
        left_of = np.zeros((rows, strips + 1))
        for k in range(len(upwards_chances)):
            latitude_deg = min(max(poses[n, 1] + upwards_deg[n, k], -90.0), 90.0)
            pose = math.radians(poses[n, 0]), math.radians(latitude_deg), math.radians(poses[n, 2])
            if is_frustum:
                _set_frustum(lows, highs, pose, view, grid)
            else:
                _set_rectangle(lows, highs, pose, view, grid)
            _add_rows(left_of, lows, highs, borders, upwards_chances[k])
        for strip in range(strips):
            for row in range(rows):
                left_of[row, strip + 1] += left_of[row, strip]
        for k in range(len(across_chances)):
            _add_columns(found[n], left_of, across_deg[n, k] * strips / 360, across_chances[k])
    return found


@lru_cache(maxsize=8)
def _grid(rows: int, columns: int, wanted_strips: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The x and y of the strips' middles, of which each column has a whole number, and the heights between rows."""
    strips = columns * math.ceil(min(wanted_strips, _MOST_STRIPS) / columns)
    middles = 2 * np.pi * (np.arange(strips) + 0.5) / strips - np.pi
    return np.cos(middles), np.sin(middles), np.cos(np.pi * np.arange(rows + 1) / rows)


def view_shares(
    gaze_deg: np.ndarray, video: Video, roll_deg: np.ndarray | float = 0.0, spreads: tuple[Spread, Spread] | None = None
) -> np.ndarray:
    """(N, I) the share of each view that is in each tile, or its mean over independent longitudes and latitudes."""
    poses = np.empty((len(gaze_deg), 3))
    poses[:, :2], poses[:, 2] = gaze_deg, roll_deg
    wide, high = video.view_deg
    view = math.radians(wide) / 2, math.radians(high) / 2, video.viewport == "frustum"
    strips = (_ROUGH_STRIPS if spreads else _FINE_STRIPS) * 360 / min(wide, high)
    grid = _grid(video.tile_rows, video.tile_columns, strips)
    across, upwards = (
        (np.ascontiguousarray(offsets_deg, float), chances)
        for offsets_deg, chances in spreads or 2 * [Spread(np.zeros((len(poses), 1)), np.ones(1))]
    )
    areas = _areas(poses, across, upwards, view, grid, video.tile_columns).reshape(len(poses), video.tiles)
    return areas / areas.sum(1, keepdims=True)


def missed_share(
    gaze_deg: np.ndarray, sent: np.ndarray, video: Video, roll_deg: np.ndarray | float = 0.0
) -> np.ndarray:
    """(N,) the share of each view that lies outside the tiles `sent` (N, tiles of one picture)."""
    share = np.vecdot(view_shares(gaze_deg, video, roll_deg), ~sent)
    return np.where(share < _ROUNDING, 0.0, np.minimum(share, 1.0))


@lru_cache(maxsize=8)
def tile_middles(rows: int, columns: int) -> np.ndarray:
    """(I, 3) the direction of each tile's middle."""
    row, column = np.divmod(np.arange(rows * columns, dtype=float), columns)
    return to_vectors((column + 0.5) * 360 / columns - 180, 90 - (row + 0.5) * 180 / rows)


def exercise() -> None:
    """Call the compiled code, for `numeric.warm_up`."""
    view_shares(np.zeros((1, 2)), Video())

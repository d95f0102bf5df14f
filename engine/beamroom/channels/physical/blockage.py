"""How much of a path gets past boxes, and past the user's own head.

Shadows follow the knife-edge screen of 3GPP TR 38.901 (7.6.4.2, model B), with a box's outline as the screen:
once as seen from above, and once as seen from the side.
"""

import math

import numpy as np

from beamroom.numeric.compiling import numba_callable

_TOUCHING_M = 0.005


@numba_callable
def _hypotenuse(a: float, b: float) -> float:
    return math.sqrt(a * a + b * b)  # several times as quick as hypot, and no length here can overflow


@numba_callable
def _edge(offset: float, along: float, length: float, wavelength: float) -> float:
    """Between -1/2 and 1/2 for an edge `offset` beside a path: positive when the screen covers the path."""
    before = along * length
    detour = _hypotenuse(before, offset) + _hypotenuse(length - before, offset) - length
    return math.copysign(math.atan(math.pi / 2 * math.sqrt(math.pi * max(detour, 0.0) / wavelength)) / math.pi, offset)


@numba_callable
def _cover(
    start: tuple[float, float],
    end: tuple[float, float],
    box: tuple[float, float, float, float],
    sealed: tuple[bool, bool, bool, bool],
    length: float,
    wavelength: float,
) -> tuple[float, float]:
    """How far a rectangle covers a path in one view, from 0 to 1, and how far along the path it comes nearest.

    box: lowest and highest first coordinate, then second. sealed: which of those sides touch the room.
    """
    span = max(math.hypot(end[0] - start[0], end[1] - start[1]), 1e-9)
    dx, dy = ((end[0] - start[0]) / span, (end[1] - start[1]) / span) if span > 1e-9 else (1.0, 0.0)
    left, left_at, right, right_at = -np.inf, 0.0, np.inf, 0.0
    for side in range(4):
        ax, ay = box[(side + 1) // 2 % 2] - start[0], box[2 + side // 2] - start[1]
        bx, by = box[(side + 2) // 2 % 2] - start[0], box[2 + (side + 1) // 2 % 2] - start[1]
        a_along, a_aside = (ax * dx + ay * dy) / span, ay * dx - ax * dy
        b_along, b_aside = (bx * dx + by * dy) / span, by * dx - bx * dy
        if max(a_along, b_along) < 0 or min(a_along, b_along) > 1:
            continue
        # Only what lies between the two ends of the path can shade it.
        for along, aside in ((a_along, a_aside), (b_along, b_aside)):
            kept = min(max(along, 0.0), 1.0)
            offset = aside if kept == along else a_aside + (b_aside - a_aside) * (kept - a_along) / (b_along - a_along)
            if offset > left:
                left, left_at = offset, kept
            if offset < right:
                right, right_at = offset, kept
    if left < right:
        return 0.0, 0.0
    # Nothing bends round a corner that meets the floor, the ceiling or a wall.
    left_sealed = (sealed[0] if dy > 0 else sealed[1]) or (sealed[3] if dx > 0 else sealed[2])
    right_sealed = (sealed[1] if dy > 0 else sealed[0]) or (sealed[2] if dx > 0 else sealed[3])
    cover = 0.5 if left_sealed and left > 0 else _edge(left, left_at, length, wavelength)
    cover += 0.5 if right_sealed and right < 0 else _edge(-right, right_at, length, wavelength)
    return max(cover, 0.0), left_at if abs(left) < abs(right) else right_at


@numba_callable
def _crossing(start: float, step: float, low: float, high: float) -> tuple[float, float]:
    """The range of distances over which start + distance * step lies between `low` and `high`."""
    if abs(step) < 1e-12:
        return (-1e6, 1e6) if low <= start <= high else (1e6, -1e6)
    return min((low - start) / step, (high - start) / step), max((low - start) / step, (high - start) / step)


@numba_callable
def clearance(
    start: np.ndarray, end: np.ndarray, boxes: np.ndarray, ignored: np.ndarray, room: np.ndarray, wavelength: float
) -> float:
    """The amplitude, from 0 to 1, that gets from `start` to `end`.

    boxes: (B, 7), each with its lowest x, y, z, its highest x, y, z, and the amplitude that passes through it.
    """
    x, y, z = end[0] - start[0], end[1] - start[1], end[2] - start[2]
    level, length = math.hypot(x, y), math.sqrt(x * x + y * y + z * z)
    dx, dy = (x / level, y / level) if level > 1e-9 else (1.0, 0.0)
    amplitude = 1.0
    for b in range(len(boxes)):
        if ignored[b]:
            continue
        x0, y0, z0, x1, y1, z1 = boxes[b, 0], boxes[b, 1], boxes[b, 2], boxes[b, 3], boxes[b, 4], boxes[b, 5]
        walls = (x0 < _TOUCHING_M, x1 > room[0] - _TOUCHING_M, y0 < _TOUCHING_M, y1 > room[1] - _TOUCHING_M)
        across, nearest = _cover((start[0], start[1]), (end[0], end[1]), (x0, x1, y0, y1), walls, length, wavelength)
        if across == 0:
            continue
        x_in, x_out = _crossing(start[0], dx, x0, x1)
        y_in, y_out = _crossing(start[1], dy, y0, y1)
        near, far = max(x_in, y_in), min(x_out, y_out)
        if near > far:
            near = far = nearest * level
        slabs = (False, False, z0 < _TOUCHING_M, z1 > room[2] - _TOUCHING_M)
        upright, _ = _cover((0.0, start[2]), (level, end[2]), (near, far, z0, z1), slabs, length, wavelength)
        amplitude *= 1 - across * upright * (1 - boxes[b, 6])
    return amplitude


@numba_callable
def head_clearance(head: np.ndarray, facing: np.ndarray, source: np.ndarray, loss_db: float) -> float:
    """No loss within 90 degrees of the gaze, rising smoothly to the whole of `loss_db` at 150 degrees."""
    x, y, z = source[0] - head[0], source[1] - head[1], source[2] - head[2]
    cosine = (x * facing[0] + y * facing[1] + z * facing[2]) / (math.sqrt(x * x + y * y + z * z) + 1e-12)
    behind = min(max(cosine / math.cos(math.radians(150)), 0.0), 1.0)
    return 10 ** (-loss_db * behind * behind * (3 - 2 * behind) / 20)

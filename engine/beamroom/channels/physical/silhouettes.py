"""Where each blocker lies as seen along a straight leg of a path.

A point at the fraction s of the leg's length L, and h beside it, has the Fresnel parameter

    nu = h sqrt(2 / (wavelength L s (1 - s)))

and likewise for one above it. A blocker is then a rectangle of the two parameters. Curves of constant nu run from one
end of the leg to the other, so whatever seals the ends off from each other covers every nu, in however many pieces.
"""

import math
from typing import NamedTuple

import numpy as np

from beamroom.channels.physical.slabs import Vector, direction_to, distance_between
from beamroom.numeric.compiling import numba_inner_loop

MISSED = 2.0  # in place of the fraction at which the leg meets a blocker
_END = 1e-60  # stands for the fraction 0, where nu is infinite
_NO_WIDTH_M = 1e-12

# A blocker's rectangle; where the leg meets it; and the amplitude that passes through it.
SILHOUETTE = np.dtype(
    [(name, float) for name in ("left", "right", "low", "high", "met_at", "through")] + [("blocker", int)]
)


class Leg(NamedTuple):
    start: Vector
    direction: Vector
    heading_x: float  # the unit vector on the plan
    heading_y: float
    run_m: float  # the length on the plan
    rise_m: float
    beside: float  # nu for 1 m beside it, times sqrt(s (1 - s))
    above: float  # and for 1 m above it


@numba_inner_loop
def leg_between(start: Vector, end: Vector, wavelength_m: float) -> Leg:
    x, y = end[0] - start[0], end[1] - start[1]
    run_m = math.sqrt(x * x + y * y)
    if run_m < _NO_WIDTH_M:
        x, y, run_m = _NO_WIDTH_M, 0.0, _NO_WIDTH_M
    length_m = max(distance_between(start, end), run_m)
    beside = math.sqrt(2 / (wavelength_m * length_m))
    direction = direction_to(start, end)
    return Leg(start, direction, x / run_m, y / run_m, run_m, end[2] - start[2], beside, beside * run_m / length_m)


@numba_inner_loop
def seen(leg: Leg, x: float, y: float) -> tuple[float, float]:
    """A point on the plan as the fraction along the leg, and the metres to its left."""
    x, y = x - leg.start[0], y - leg.start[1]
    return (x * leg.heading_x + y * leg.heading_y) / leg.run_m, y * leg.heading_x - x * leg.heading_y


@numba_inner_loop
def narrowing(fraction: float) -> float:
    """1 / sqrt(s (1 - s)), which is huge at the leg's ends and beyond them."""
    return 1 / math.sqrt(max(fraction * (1 - fraction), _END))


@numba_inner_loop
def nu_above(leg: Leg, z: float, fraction: float) -> float:
    fraction = min(max(fraction, 0.0), 1.0)
    return (z - leg.start[2] - fraction * leg.rise_m) * leg.above * narrowing(fraction)


@numba_inner_loop
def _with_edge(span: tuple[float, float], a: tuple[float, float], b: tuple[float, float]) -> tuple[float, float]:
    """A span of h / sqrt(s (1 - s)), widened by the ends of the part of an edge that lies between the leg's ends."""
    if max(a[0], b[0]) <= 0 or min(a[0], b[0]) >= 1:
        return span
    least, greatest = span
    for fraction, left_m in (a, b):
        kept = min(max(fraction, 0.0), 1.0)
        if kept != fraction:
            left_m = a[1] + (b[1] - a[1]) * (kept - a[0]) / (b[0] - a[0])
        value = left_m * narrowing(kept)
        least, greatest = min(least, value), max(greatest, value)
    return least, greatest


@numba_inner_loop
def _within(start: float, step: float, low: float, high: float) -> tuple[float, float]:
    """The fractions between which start + fraction * step lies from `low` to `high`."""
    if abs(step) < _NO_WIDTH_M:
        return (-np.inf, np.inf) if low <= start < high else (np.inf, -np.inf)
    first, second = (low - start) / step, (high - start) / step
    return min(first, second), max(first, second)


@numba_inner_loop
def chords(leg: Leg, box: np.void) -> tuple[tuple[float, float], ...]:
    """The fractions between which the leg's line is within a box's length, its width, and its height."""
    x, y = leg.start[0] - box["x"], leg.start[1] - box["y"]
    along_x, along_y = box["along_x"], box["along_y"]
    forwards = leg.run_m * (leg.heading_x * along_x + leg.heading_y * along_y)
    sideways = leg.run_m * (leg.heading_y * along_x - leg.heading_x * along_y)
    return (
        _within(x * along_x + y * along_y, forwards, -box["half_length"], box["half_length"]),
        _within(y * along_x - x * along_y, sideways, -box["half_width"], box["half_width"]),
        _within(leg.start[2], leg.rise_m, box["bottom"], box["top"]),
    )


@numba_inner_loop
def outline(leg: Leg, blocker: np.void, posts: np.ndarray, reach_m: float, silhouette: np.void) -> bool:
    """Fill in a blocker's silhouette, unless it is beyond the leg's ends or over `reach_m` to one side."""
    middle, left_m = seen(leg, blocker["x"], blocker["y"])
    cosine = blocker["along_x"] * leg.heading_x + blocker["along_y"] * leg.heading_y
    sine = blocker["along_y"] * leg.heading_x - blocker["along_x"] * leg.heading_y
    half_length, half_width = blocker["half_length"], blocker["half_width"]
    if abs(left_m) - abs(sine) * half_length - abs(cosine) * half_width > reach_m:
        return False

    forwards, leftwards = cosine * half_length / leg.run_m, sine * half_length
    span = np.inf, -np.inf
    silhouette["met_at"] = MISSED
    if half_width == 0:
        span = _with_edge(span, (middle - forwards, left_m - leftwards), (middle + forwards, left_m + leftwards))
        # Pieces of one wall all take their heights where its line meets the leg's, so that they agree.
        near = far = middle - left_m * forwards / leftwards if leftwards != 0 else middle
        is_met = (left_m > leftwards) != (left_m > -leftwards) and 0 < near < 1
        if is_met and blocker["bottom"] <= leg.start[2] + near * leg.rise_m < blocker["top"]:
            silhouette["met_at"] = near
    else:
        back, side = -sine * half_width / leg.run_m, cosine * half_width
        corners = (
            (middle - forwards - back, left_m - leftwards - side),
            (middle + forwards - back, left_m + leftwards - side),
            (middle + forwards + back, left_m + leftwards + side),
            (middle - forwards + back, left_m - leftwards + side),
        )
        for c in range(4):
            span = _with_edge(span, corners[c], corners[(c + 1) % 4])
        length, width, height = chords(leg, blocker)
        near, far = max(length[0], width[0], 0.0), min(length[1], width[1], 1.0)
        if max(near, height[0]) < min(far, height[1]):
            silhouette["met_at"] = max(near, height[0])
        if near >= far:  # the leg passes beside it, so its heights count at the nearest corner
            nearest_m = np.inf
            for fraction, beside_m in corners:
                if abs(beside_m) < nearest_m:
                    near, far, nearest_m = fraction, fraction, abs(beside_m)
    if span[0] > span[1]:
        return False

    for p in range(blocker["first_post"], blocker["end_post"]):
        post = seen(leg, posts[p, 0], posts[p, 1])
        span = _with_edge(span, post, post)
    silhouette["right"], silhouette["left"] = span[0] * leg.beside, span[1] * leg.beside
    silhouette["low"] = min(nu_above(leg, blocker["bottom"], near), nu_above(leg, blocker["bottom"], far))
    silhouette["high"] = max(nu_above(leg, blocker["top"], near), nu_above(leg, blocker["top"], far))
    return True

"""The images of a station in the room's mirrors. They depend on no receiver, so they are kept between slots.

An image lights a wedge of the plan: the directions in which its rays can leave the last upright mirror, having met all
the earlier ones. A receiver outside the wedge has no such path, and nor does a mirror outside it give a further image.
"""

import math

import numpy as np

from beamroom.channels.physical.records import NONE, normal_of
from beamroom.channels.physical.slabs import Vector, dot, stepped
from beamroom.numeric.compiling import numba_entry_point, numba_inner_loop

MOST_IMAGES = 400_000  # beyond this, only the widest wedges bounce again
_APART_M = 1e-9

# `gate` is the last upright mirror. The wedge lies between `left` and `right`, and zeros leave it whole.
IMAGE = np.dtype(
    [(name, float) for name in ("x", "y", "z", "left_x", "left_y", "right_x", "right_y")]
    + [(name, np.int32) for name in ("mirror", "gate", "parent", "bounces")]
)


@numba_inner_loop
def place_of(image: np.void) -> Vector:
    return image["x"], image["y"], image["z"]


@numba_inner_loop
def height_over(mirror: np.void, point: Vector) -> float:
    """How far a point is in front of a mirror. Behind it, this is negative."""
    return dot(normal_of(mirror), point) - mirror["offset"]


@numba_inner_loop
def mirrored(mirror: np.void, point: Vector) -> Vector:
    return stepped(point, normal_of(mirror), -2 * height_over(mirror, point))


@numba_inner_loop
def wedge_margins(image: np.void, x: float, y: float) -> tuple[float, float]:
    """Two numbers that are both at least 0 where the point is in the image's wedge."""
    x, y = x - image["x"], y - image["y"]
    return x * image["left_y"] - y * image["left_x"], y * image["right_x"] - x * image["right_y"]


@numba_inner_loop
def _kept(span: tuple[float, float], at_start: float, at_end: float) -> tuple[float, float]:
    """What is left of a span of fractions, where a linear function with these values at 0 and 1 is not negative."""
    if at_start < 0 and at_end < 0:
        return 1.0, 0.0
    if at_start < 0:
        return max(span[0], at_start / (at_start - at_end)), span[1]
    if at_end < 0:
        return span[0], min(span[1], at_start / (at_start - at_end))
    return span


@numba_inner_loop
def _lit_span(image: np.void, mirror: np.void, mirrors: np.ndarray) -> tuple[float, float]:
    """The fractions of an upright mirror's length between which the image lights it."""
    start_left, start_right = wedge_margins(image, mirror["x0"], mirror["y0"])
    end_left, end_right = wedge_margins(image, mirror["x1"], mirror["y1"])
    span = _kept(_kept((0.0, 1.0), start_left, end_left), start_right, end_right)
    if span[0] >= span[1] or image["gate"] == NONE:
        return span
    gate = mirrors[image["gate"]]
    forwards = -math.copysign(1, height_over(gate, place_of(image)))
    at_start = forwards * height_over(gate, (mirror["x0"], mirror["y0"], 0.0)) - _APART_M
    at_end = forwards * height_over(gate, (mirror["x1"], mirror["y1"], 0.0)) - _APART_M
    return _kept(span, at_start, at_end)


@numba_inner_loop
def _aim(image: np.void, mirror: np.void, span: tuple[float, float]) -> None:
    """Set an image's wedge to the one through this span of a mirror."""
    x, y = mirror["x0"] - image["x"], mirror["y0"] - image["y"]
    run_x, run_y = mirror["x1"] - mirror["x0"], mirror["y1"] - mirror["y0"]
    right, left = span if x * run_y > y * run_x else (span[1], span[0])
    image["left_x"], image["left_y"] = x + left * run_x, y + left * run_y
    image["right_x"], image["right_y"] = x + right * run_x, y + right * run_y


@numba_inner_loop
def _add_children(images: np.ndarray, count: int, parent: int, mirrors: np.ndarray, nearest_m: float) -> int:
    """Append the images of one image, in mirrors that are over `nearest_m` from it. Returns the new count."""
    source = images[parent]
    for m in range(len(mirrors)):
        mirror = mirrors[m]
        is_upright = mirror["normal_z"] == 0
        span = _lit_span(source, mirror, mirrors) if is_upright else (0.0, 1.0)
        if span[0] >= span[1] or m == source["mirror"]:
            continue
        height = height_over(mirror, place_of(source))
        if abs(height) <= nearest_m or height * mirror["side"] < 0:
            continue
        images[count] = source
        child = images[count]
        child["x"], child["y"], child["z"] = mirrored(mirror, place_of(source))
        child["mirror"], child["parent"], child["bounces"] = m, parent, source["bounces"] + 1
        if is_upright:
            child["gate"] = m
            _aim(child, mirror, span)
        count += 1
    return count


@numba_entry_point
def _add_generation(images: np.ndarray, count: int, parents: np.ndarray, mirrors: np.ndarray, nearest_m: float) -> int:
    for parent in parents:
        if count + len(mirrors) > len(images):
            break
        count = _add_children(images, count, parent, mirrors, nearest_m)
    return count


def _widest_first(images: np.ndarray) -> np.ndarray:
    left = images["left_x"] + 1j * images["left_y"]
    right = images["right_x"] + 1j * images["right_y"]
    angle = np.where(images["gate"] == NONE, 2 * np.pi, np.angle(left * right.conj()))
    return np.argsort(-angle, kind="stable")


def images_of(station: Vector, mirrors: np.ndarray, bounces: int, mounted_m: float) -> np.ndarray:
    """The station itself, and then its images by their number of bounces.

    A mirror within `mounted_m` carries the station, and gives no first image: that belongs to the antenna's pattern.
    """
    most = min(sum(len(mirrors) ** order for order in range(bounces + 1)), MOST_IMAGES)
    images = np.empty(most + len(mirrors), IMAGE)
    images[0] = (*station, 0, 0, 0, 0, NONE, NONE, NONE, 0)
    first, count = 0, 1
    for order in range(bounces):
        parents = first + _widest_first(images[first:count])
        first, count = count, _add_generation(images, count, parents, mirrors, _APART_M if order else mounted_m)
    return images[:count].copy()

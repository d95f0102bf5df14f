"""The one description of the room's shape. The origin is a floor corner, and z is up."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from beamroom.geometry.wall import PlanPoint, Vector, Wall


class Bounds(NamedTuple):
    """The least and the greatest x, y and z."""

    low_m: Vector
    high_m: Vector


@dataclass(frozen=True)
class Geometry:
    """A floor plan with a level ceiling.

    The outline is a rectangle along the axes, which `contains`, `clamped` and `nearest_wall` rely on.
    """

    outline_m: tuple[PlanPoint, ...]  # anticlockwise from above
    height_m: float

    @cached_property
    def walls(self) -> tuple[Wall, ...]:
        """One wall for each edge of the outline, in its order."""
        following = (*self.outline_m[1:], self.outline_m[0])
        return tuple(
            Wall(left_m=end, right_m=start, height_m=self.height_m)
            for start, end in zip(self.outline_m, following, strict=True)
        )

    @cached_property
    def bounds(self) -> Bounds:
        xs, ys = zip(*self.outline_m, strict=True)
        return Bounds((min(xs), min(ys), 0.0), (max(xs), max(ys), self.height_m))

    @cached_property
    def size_m(self) -> Vector:
        """The width, depth and height of the bounds."""
        low, high = self.bounds
        return high[0] - low[0], high[1] - low[1], self.height_m

    @property
    def size_in_words(self) -> str:
        """The size as in "10 x 10 x 3.5 m"."""
        return " x ".join(f"{side:g}" for side in self.size_m) + " m"

    @property
    def perimeter_m(self) -> float:
        return math.fsum(wall.length_m for wall in self.walls)

    @property
    def floor(self) -> np.ndarray:
        """The floor's corners (corners, 3), anticlockwise from above."""
        return np.array([(x, y, 0.0) for x, y in self.outline_m])

    def at(self, x: float, y: float, z: float) -> Vector:
        """The point at these fractions of the width, the depth and the height."""
        low = self.bounds.low_m
        width, depth, height = self.size_m
        return low[0] + x * width, low[1] + y * depth, z * height

    def contains(self, point: Sequence[float]) -> bool:
        """Whether a point is in the room, or on one of its surfaces."""
        return all(low <= value <= high for value, low, high in zip(point, *self.bounds, strict=True))

    def clamped(self, point: Sequence[float], margins_m: Sequence[float]) -> Vector:
        """The nearest point that keeps these margins along x, y and z. Where there is no such room, the middle."""
        place = []
        for value, margin, low, high in zip(point, margins_m, *self.bounds, strict=True):
            possible = min(margin, (high - low) / 2)
            place.append(min(max(value, low + possible), high - possible))
        return place[0], place[1], place[2]

    def nearest_wall(self, point: Sequence[float]) -> Wall:
        """The wall nearest to a point. A tie goes to a wall across x, and then to the one further from the origin."""
        return min(self.walls, key=lambda wall: (wall.distance_m(point), wall.axis, wall.normal[wall.axis]))


@lru_cache(maxsize=64)
def box_geometry(size_m: Vector) -> Geometry:
    """A cuboid room. A drag makes a scenario each frame, and they all share one of these."""
    width, depth, height = map(float, size_m)
    return Geometry(((0.0, 0.0), (width, 0.0), (width, depth), (0.0, depth)), height)

"""One vertical wall, and the directions along it and away from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

PlanPoint = tuple[float, float]
Vector = tuple[float, float, float]

UP = np.array([0.0, 0.0, 1.0])


class Slab(NamedTuple):
    """What a surface is made of. Its thickness enters the coefficients, and the surface itself is thin."""

    material: str
    thickness_m: float


@dataclass(frozen=True)
class Wall:
    """An upright rectangle. Its ends are named as seen from its front, which for the outline is inside the room."""

    left_m: PlanPoint
    right_m: PlanPoint
    bottom_m: float
    top_m: float
    slab: Slab | None  # None is a gap

    @cached_property
    def length_m(self) -> float:
        return math.dist(self.left_m, self.right_m)

    @property
    def thickness_m(self) -> float:
        return self.slab.thickness_m if self.slab else 0.0

    @cached_property
    def right(self) -> Vector:
        """The unit vector from the left end to the right end."""
        x = (self.right_m[0] - self.left_m[0]) / self.length_m
        y = (self.right_m[1] - self.left_m[1]) / self.length_m
        return x, y, 0.0

    @cached_property
    def normal(self) -> Vector:
        """The unit vector that points away from its front."""
        x, y, _ = self.right
        return y, 0.0 - x, 0.0

    @property
    def corners(self) -> np.ndarray:
        """The corners (4, 3), anticlockwise from the bottom left as seen from the front."""
        left, right = self.left_m, self.right_m
        return np.array([(*left, self.bottom_m), (*right, self.bottom_m), (*right, self.top_m), (*left, self.top_m)])

    @property
    def azimuth_deg(self) -> float:
        """The normal's direction: 0 is +x, and 90 is +y."""
        return math.degrees(math.atan2(self.normal[1], self.normal[0]))

    def reversed(self) -> Wall:
        """The same wall, as seen from its back."""
        return Wall(self.right_m, self.left_m, self.bottom_m, self.top_m, self.slab)

    def point_at(self, along_m: float, before_m: float = 0.0) -> PlanPoint:
        """The point that is so far to the right of the left end, and so far in front."""
        x, y = self.left_m[0] + along_m * self.right[0], self.left_m[1] + along_m * self.right[1]
        if along_m == self.length_m:
            x, y = self.right_m
        return x + before_m * self.normal[0], y + before_m * self.normal[1]

    def distance_m(self, point: Sequence[float]) -> float:
        """How far a point is in front of the wall's plane. Behind it, this is negative."""
        return (point[0] - self.left_m[0]) * self.normal[0] + (point[1] - self.left_m[1]) * self.normal[1]

    def along_m(self, point: Sequence[float]) -> float:
        """How far a point is to the right of the wall's left end."""
        return (point[0] - self.left_m[0]) * self.right[0] + (point[1] - self.left_m[1]) * self.right[1]

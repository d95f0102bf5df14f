"""One vertical wall, and the directions along it and away from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

PlanPoint = tuple[float, float]
Vector = tuple[float, float, float]

UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class Wall:
    """A wall from floor to ceiling. Its ends are named as they are seen from inside the room."""

    left_m: PlanPoint
    right_m: PlanPoint
    height_m: float

    @cached_property
    def length_m(self) -> float:
        return math.dist(self.left_m, self.right_m)

    @cached_property
    def right(self) -> Vector:
        """The unit vector from the left end to the right end."""
        x = (self.right_m[0] - self.left_m[0]) / self.length_m
        y = (self.right_m[1] - self.left_m[1]) / self.length_m
        return x, y, 0.0

    @cached_property
    def normal(self) -> Vector:
        """The unit vector that points into the room."""
        x, y, _ = self.right
        return y, 0.0 - x, 0.0

    @cached_property
    def axis(self) -> int:
        """The axis that is nearest to the normal: 0 for x, and 1 for y."""
        return 0 if abs(self.normal[0]) > abs(self.normal[1]) else 1

    @property
    def corners(self) -> np.ndarray:
        """The corners (4, 3), anticlockwise from the bottom left as seen from inside."""
        left, right = self.left_m, self.right_m
        return np.array([(*left, 0), (*right, 0), (*right, self.height_m), (*left, self.height_m)])

    def distance_m(self, point: Sequence[float]) -> float:
        """How far a point is in front of the wall's plane. Behind it, this is negative."""
        return (point[0] - self.left_m[0]) * self.normal[0] + (point[1] - self.left_m[1]) * self.normal[1]

    def along_m(self, point: Sequence[float]) -> float:
        """How far a point is to the right of the wall's left end."""
        return (point[0] - self.left_m[0]) * self.right[0] + (point[1] - self.left_m[1]) * self.right[1]

    def holds(self, centre: Sequence[float], width_m: float, height_m: float, slack_m: float) -> bool:
        """Whether a rectangle that is parallel to the wall stays within its edges, give or take `slack_m`."""
        along_m = self.along_m(centre)
        fits_across = min(along_m, self.length_m - along_m) >= width_m / 2 - slack_m
        fits_upwards = min(centre[2], self.height_m - centre[2]) >= height_m / 2 - slack_m
        return fits_across and fits_upwards

"""An upright box, which may be turned about the vertical."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beamroom.geometry.wall import Vector

UNIT_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])  # anticlockwise


@dataclass(frozen=True)
class Cuboid:
    centre_m: Vector
    size_m: Vector  # along its own axes
    angle_deg: float = 0.0  # anticlockwise from above

    @cached_property
    def axes(self) -> np.ndarray:
        """Its own x, y and z as unit vectors, one in each row."""
        angle = math.radians(self.angle_deg)
        x, y = round(math.cos(angle), 15), round(math.sin(angle), 15)
        return np.array([(x, y, 0.0), (-y, x, 0.0), (0.0, 0.0, 1.0)])

    @property
    def edges(self) -> np.ndarray:
        """Its three edges as vectors, one in each row."""
        return np.array(self.size_m)[:, None] * self.axes

    @property
    def bottom_m(self) -> float:
        return self.centre_m[2] - self.size_m[2] / 2

    @property
    def top_m(self) -> float:
        return self.centre_m[2] + self.size_m[2] / 2

    @property
    def footprint(self) -> np.ndarray:
        """Its corners (4, 2) on the plan, anticlockwise."""
        return self.centre_m[:2] + UNIT_SQUARE @ self.edges[:2, :2]

    def depth_m(self, points: np.ndarray | Sequence[float]) -> np.ndarray:
        """How far points (..., 3) are inside its nearest face. Outside, this is negative."""
        local = (np.asarray(points) - self.centre_m) @ self.axes.T
        return (np.array(self.size_m) / 2 - np.abs(local)).min(-1)

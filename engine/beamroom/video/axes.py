"""The axes in which trackers give a pose, and how a rotation in them becomes a gaze and a roll."""

from typing import NamedTuple

import numpy as np

from beamroom.video.sphere import roll_of, rotated

Vector = tuple[float, float, float]


class Axes(NamedTuple):
    """Three directions of the world in a convention's x, y and z, and how an unturned head lies."""

    forward: Vector
    right: Vector
    up: Vector
    looking: Vector
    crown: Vector
    euler_signs: tuple[int, int, int] | None  # of the turns about up, right and forward: longitude, latitude and roll

    def in_frame(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ np.array((self.forward, self.right, self.up), float).T

    def gaze_and_roll(self, quaternions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The directions (n, 3) and the rolls (n,) of heads that are turned by quaternions (x, y, z, w)."""
        gaze = self.in_frame(rotated(quaternions, self.looking))
        return gaze, roll_of(gaze, self.in_frame(rotated(quaternions, self.crown)))


AXES = {
    "unity": Axes((0, 0, 1), (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 1, 0), (1, -1, -1)),
    "opengl": Axes((0, 0, -1), (1, 0, 0), (0, 1, 0), (0, 0, -1), (0, 1, 0), (-1, 1, -1)),
    "z-up": Axes((1, 0, 0), (0, -1, 0), (0, 0, 1), (1, 0, 0), (0, 0, 1), (-1, -1, 1)),
    "unreal": Axes((1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 0, 0), (0, 0, 1), (1, 1, 1)),
    "opencv": Axes((0, 0, 1), (1, 0, 0), (0, -1, 0), (0, 0, 1), (0, -1, 0), (1, 1, 1)),
    "z-up-camera": Axes((1, 0, 0), (0, -1, 0), (0, 0, 1), (0, 0, 1), (0, -1, 0), None),
}

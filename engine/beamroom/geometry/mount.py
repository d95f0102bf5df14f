"""The place and the axes of something flat: a panel, or an array of antennas."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from beamroom.geometry.cuboid import UNIT_SQUARE

_EXACT_DIGITS = 15  # so that a quarter turn gives zeros


class Mount(NamedTuple):
    """Unit vectors as seen from the front. Elements go row by row from the top, and along `right` within a row."""

    centre: np.ndarray
    right: np.ndarray
    up: np.ndarray
    normal: np.ndarray

    def corners(self, width_m: float, height_m: float) -> np.ndarray:
        """The corners (4, 3) of a rectangle round the centre, anticlockwise from the bottom left."""
        return self.centre + UNIT_SQUARE[:, :1] * width_m * self.right + UNIT_SQUARE[:, 1:] * height_m * self.up


def mount_facing(centre: Sequence[float], facing_deg: Sequence[float]) -> Mount:
    """The mount whose normal has this azimuth (0 is +x, 90 is +y) and elevation (-90 is down). Its rows are level."""
    azimuth, elevation = map(math.radians, facing_deg)
    x, y = math.cos(azimuth), math.sin(azimuth)
    level, rise = math.cos(elevation), math.sin(elevation)
    axes = np.array([(-y, x, 0), (-rise * x, -rise * y, level), (level * x, level * y, rise)])
    return Mount(np.array(centre, float), *(axes.round(_EXACT_DIGITS) + 0.0))

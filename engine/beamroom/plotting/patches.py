"""Coloured quadrilaterals, into which walls and plates are turned for whichever renderer paints them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.colors import to_rgb


class Patches(NamedTuple):
    corners: np.ndarray  # (n, 4, 3), anticlockwise from the side on which each is seen
    colours: np.ndarray  # (n, 4) RGBA, from 0 to 1

    @property
    def bytes(self) -> np.ndarray:
        return np.round(255 * self.colours).astype(np.uint8)

    def moved(self, by_m: np.ndarray) -> Patches:
        return Patches(self.corners + by_m, self.colours)

    def facing(self, eye: np.ndarray) -> Patches:
        """Those whose front is seen from there."""
        first, second, _, last = self.corners.transpose(1, 0, 2)
        is_seen = (np.cross(second - first, last - first) * (eye - first)).sum(1) > 0
        return Patches(self.corners[is_seen], self.colours[is_seen])


def patches(corners: np.ndarray, rgb: str | np.ndarray, opacity: np.ndarray | float = 1.0) -> Patches:
    """Patches with these corners (..., 4, 3), over which the colours and opacities are broadcast."""
    colours = np.empty((*corners.shape[:-2], 4))
    colours[..., :3] = to_rgb(rgb) if isinstance(rgb, str) else rgb
    colours[..., 3] = opacity
    return Patches(corners.reshape(-1, 4, 3), colours.reshape(-1, 4))


def joined(layers: Sequence[Patches]) -> Patches:
    nothing = Patches(np.zeros((0, 4, 3)), np.zeros((0, 4)))
    return Patches(*map(np.concatenate, zip(nothing, *layers, strict=True)))

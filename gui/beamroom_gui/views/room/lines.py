"""Lines in 3D. They are strips that face the eye, so that each has its own width."""

from typing import Any

import numpy as np

from beamroom.plotting.camera import Camera
from beamroom.plotting.shapes import Line
from beamroom.plotting.shapes.forms import ribbons
from beamroom_gui.views.room.meshes import SQUARE, Batch
from beamroom_gui.views.room.palette import Palette

_DASHES = 9  # in every line; in a whole one, they touch
_DASH_PART = 0.5


class Lines:
    def __init__(self, plotter: Any) -> None:
        self._strips = Batch(plotter, SQUARE, lit=False)

    def draw(self, lines: list[Line], palette: Palette, camera: Camera) -> None:
        colours = [palette.line(line) for line in lines]
        starts = np.array([line.start for line in lines])[:, None]
        steps = (np.array([line.end for line in lines])[:, None] - starts) / _DASHES
        inked = np.array([_DASH_PART if line.dashed else 1 for line in lines])[:, None, None]
        tails = starts + steps * np.arange(_DASHES)[:, None]
        tips = (tails + steps * inked).reshape(-1, 3)
        tails = tails.reshape(-1, 3)
        widths_m = np.repeat([line.width_px for line in lines], _DASHES) / camera.pixels_per_metre
        self._strips.show(ribbons(tails, tips, widths_m, camera.eye - tails), np.repeat(colours, _DASHES, 0))

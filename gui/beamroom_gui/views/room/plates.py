"""Panels and the station's array in 3D, and their signs in the view from above."""

from typing import Any

import numpy as np

from beamroom.geometry import UP
from beamroom.plotting.camera import Camera
from beamroom.plotting.patches import Patches
from beamroom.plotting.plate_patches import picture_cells
from beamroom.plotting.shapes import Plate
from beamroom_gui.views.room.meshes import BOX, SQUARE, Batch
from beamroom_gui.views.room.palette import Palette

_RIM_M = 0.1  # how much wider and taller a plate is than its picture
_ACTIVE_RIM_M = 0.2
_DEPTH_M = 0.09
_CLEAR_M = 0.01  # between a plate and its picture


class Plates:
    def __init__(self, plotter: Any) -> None:
        self._boards = Batch(plotter, BOX)
        self._pictures = Batch(plotter, SQUARE, lit=False)

    def draw(self, plates: list[Plate], palette: Palette, camera: Camera) -> None:
        if camera.is_plan:
            self._draw_boards([], palette)
            self._draw_signs(plates, palette, camera)
        else:
            self._draw_boards(plates, palette)
            self._draw_pictures(plates)

    def _draw_signs(self, plates: list[Plate], palette: Palette, camera: Camera) -> None:
        """Draw them over the ceiling, so that nothing in the room covers them."""
        layers: list[Patches] = []
        for plate in plates:
            for layer in palette.sign(plate, camera.pixel_m):
                level_m = camera.room[2] + _CLEAR_M * (len(layers) + 1)
                layers.append(layer.moved((level_m - plate.centre[2]) * UP))
        self._pictures.show_patches(layers)

    def _draw_boards(self, plates: list[Plate], palette: Palette) -> None:
        centres = []
        edges = []
        for plate in plates:
            rim_m = _ACTIVE_RIM_M if palette.is_active(plate) else _RIM_M
            widening = 1 + rim_m / np.array([[plate.width_m], [plate.height_m]])
            centres.append(plate.centre + _DEPTH_M / 2 * plate.normal)
            edges.append([*(widening * plate.sides), _DEPTH_M * plate.normal])
        self._boards.place(np.array(centres), np.reshape(edges, (-1, 3, 3)), list(map(palette.fixture, plates)))

    def _draw_pictures(self, plates: list[Plate]) -> None:
        """The eye is over the room, so a plate that looks down has its picture on its back too."""
        layers = []
        for plate in plates:
            cells = picture_cells(plate)
            layers.append(cells.moved((_DEPTH_M + _CLEAR_M) * plate.normal))
            if plate.is_level:
                layers.append(cells.moved(-_CLEAR_M * plate.normal))
        self._pictures.show_patches(layers)

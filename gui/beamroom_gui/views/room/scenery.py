"""The shapes that mostly stand still, in 3D: floors, walls, areas, boxes and plates."""

from typing import Any

import numpy as np

from beamroom.geometry import UP
from beamroom.plotting.camera import Camera
from beamroom.plotting.looks import blended
from beamroom.plotting.patches import patches
from beamroom.plotting.shapes import Area, Box, Floor, Plate, Shape, Walls, of_form
from beamroom.plotting.shapes.forms import ribbons
from beamroom_gui.state.changes import Changes
from beamroom_gui.views.room.meshes import BOX, SQUARE, Batch
from beamroom_gui.views.room.palette import Palette, rgba
from beamroom_gui.views.room.plates import Plates
from beamroom_gui.views.room.walls import WallBatches

# In grid spacings. The heights set what covers what on the floor.
_GRID_WIDTH = 0.035
_AREA_LIFT = 0.002
_GRID_LIFT = 0.004
_BORDER_LIFT = 0.004  # above its area

_BORDER_M = 0.05
_ACTIVE_BORDER_M = 0.07


class Scenery:
    """Each form has its own batch, which is rewritten only when its shapes or their colours change."""

    def __init__(self, plotter: Any) -> None:
        self._is_new = Changes()
        self._floors = Batch(plotter, SQUARE, lit=False)
        self._walls = WallBatches(plotter)
        self._areas = Batch(plotter, SQUARE, lit=False)
        self._boxes = Batch(plotter, BOX)
        self._plates = Plates(plotter)

    def draw(self, shapes: list[Shape], palette: Palette, camera: Camera, spacing_m: float, fill_areas: bool) -> None:
        """Bring the batches up to date. `spacing_m` is the grid's, and is the scale of what lies on the floor."""
        floors = of_form(shapes, Floor)
        walls = of_form(shapes, Walls)
        areas = of_form(shapes, Area)
        boxes = of_form(shapes, Box)
        plates = of_form(shapes, Plate)
        if self._is_new("floors", floors, palette.theme, spacing_m):
            self._draw_floors(floors, palette, spacing_m)
        if self._is_new("walls", walls, palette.theme, spacing_m, camera.pixel_m, camera.is_plan):
            self._walls.draw(walls, palette.inks, spacing_m, camera.pixel_m, camera.is_plan)
        if self._is_new("areas", areas, palette, spacing_m, fill_areas):
            self._draw_areas(areas, palette, spacing_m, fill_areas)
        if self._is_new("boxes", boxes, palette):
            self._draw_boxes(boxes, palette)
        if self._is_new("plates", plates, palette, camera.is_plan and camera.pixel_m):
            self._plates.draw(plates, palette, camera)

    def _draw_floors(self, floors: list[Floor], palette: Palette, spacing_m: float) -> None:
        quads = []
        colours = []
        for floor in floors:
            quads += list(floor.quads)
            colours += [rgba(palette.plain(floor))] * len(floor.quads)
            lines = floor.grid + _GRID_LIFT * spacing_m * UP
            quads += list(ribbons(lines[:, 0], lines[:, 1], _GRID_WIDTH * spacing_m, UP))
            colours += [palette.grid(floor)] * len(lines)
        self._floors.show(np.array(quads), colours)

    def _draw_areas(self, areas: list[Area], palette: Palette, spacing_m: float, filled: bool) -> None:
        floor = palette.theme.floor
        layers = []
        for number, area in enumerate(areas):
            lift = _AREA_LIFT * spacing_m * (1 + number / len(areas) / 2) * UP  # areas that overlap must not be level
            tint = palette.tint(area)
            starts = area.corners + lift + _BORDER_LIFT * spacing_m * UP
            width_m = _ACTIVE_BORDER_M if palette.is_active(area) else _BORDER_M
            border = ribbons(starts, np.roll(starts, -1, axis=0), width_m, UP)
            layers.append(patches(border, blended(floor, palette.plain(area), tint.border)))
            if filled:
                layers.append(patches(area.quads + lift, blended(floor, palette.plain(area), tint.fill)))
        self._areas.show_patches(layers)

    def _draw_boxes(self, boxes: list[Box], palette: Palette) -> None:
        centres = np.array([box.centre for box in boxes])
        edges = np.reshape([box.edges for box in boxes], (-1, 3, 3))
        self._boxes.place(centres, edges, [palette.fixture(box) for box in boxes])

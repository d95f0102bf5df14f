"""The shapes that mostly stand still, in 3D: floors, walls, areas, boxes, plates and markers."""

from typing import Any

import numpy as np

from beamroom.geometry import UP
from beamroom.plotting.camera import Camera
from beamroom.plotting.shapes import Area, Box, Floor, Marker, Plate, Shape, Walls, of_form
from beamroom.plotting.shapes.forms import SQUARE_CORNERS, ribbons
from beamroom_gui.state.changes import Changes
from beamroom_gui.views.room.meshes import BOX, SQUARE, Batch, turned
from beamroom_gui.views.room.palette import Palette, mixed, rgba
from beamroom_gui.views.room.walls import WallBatches

_MARKER = turned([(0, -0.14), (0.13, -0.125), (0.23, -0.07), (0.26, 0), (0.26, 0.03), (0, 0.03)], 16)
_MARKER_SCALE = 1.25

# In grid spacings. The heights set what covers what on the floor.
_GRID_WIDTH = 0.035
_AREA_LIFT = 0.002
_GRID_LIFT = 0.004
_BORDER_LIFT = 0.004  # above its area

_BORDER_M = 0.05
_ACTIVE_BORDER_M = 0.07
_RIM_M = 0.1  # how much wider and taller a plate is than its picture
_ACTIVE_RIM_M = 0.2
_PLATE_DEPTH_M = 0.09
_PICTURE_OUT_M = 0.1  # just clear of the plate's front


def _picture_cells(plate: Plate, rows: int, columns: int) -> np.ndarray:
    """The corners (rows * columns, 4, 3) of the cells on a plate's front, row by row from the top."""
    row, column = np.divmod(np.arange(rows * columns), columns)
    steps = np.array([plate.right * plate.width_m / columns, -UP * plate.height_m / rows])
    centres = np.column_stack((column - (columns - 1) / 2, row - (rows - 1) / 2)) @ steps
    return centres[:, None] + (SQUARE_CORNERS @ steps + plate.centre + _PICTURE_OUT_M * plate.normal)


class Scenery:
    """Each form has its own batch, which is rewritten only when its shapes or their colours change."""

    def __init__(self, plotter: Any) -> None:
        self._is_new = Changes()
        self._floors = Batch(plotter, SQUARE, lit=False)
        self._walls = WallBatches(plotter)
        self._areas = Batch(plotter, SQUARE, lit=False)
        self._boxes = Batch(plotter, BOX)
        self._plates = Batch(plotter, BOX)
        self._markers = Batch(plotter, _MARKER)
        self._pictures = Batch(plotter, SQUARE, lit=False)

    def draw(self, shapes: list[Shape], palette: Palette, camera: Camera, spacing_m: float, fill_areas: bool) -> None:
        """Bring the batches up to date. `spacing_m` is the grid's, and is the scale of what lies on the floor."""
        floors = of_form(shapes, Floor)
        walls = of_form(shapes, Walls)
        areas = of_form(shapes, Area)
        boxes = of_form(shapes, Box)
        plates = of_form(shapes, Plate)
        markers = of_form(shapes, Marker)
        if self._is_new("floors", floors, palette.theme, spacing_m):
            self._draw_floors(floors, palette, spacing_m)
        if self._is_new("walls", walls, palette.theme, spacing_m, camera.pixel_m, camera.is_plan):
            self._walls.draw(walls, palette.inks, spacing_m, camera.pixel_m, camera.is_plan)
        if self._is_new("areas", areas, palette, spacing_m, fill_areas):
            self._draw_areas(areas, palette, spacing_m, fill_areas)
        if self._is_new("boxes", boxes, palette):
            self._draw_boxes(boxes, palette)
        if self._is_new("plates", plates, palette):
            self._draw_plates(plates, palette)
        if self._is_new("pictures", plates, palette.theme):
            self._draw_pictures(plates, palette)
        if self._is_new("markers", markers, palette):
            self._draw_markers(markers, palette)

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
        stacking = 1 + np.linspace(0, 0.5, len(areas), endpoint=False)  # areas that overlap must not be level
        corners = np.reshape([area.corners for area in areas], (-1, 4, 3))
        corners[..., 2] += _AREA_LIFT * spacing_m * stacking[:, None]

        starts = corners + _BORDER_LIFT * spacing_m * UP
        ends = np.roll(starts, -1, axis=1)
        widths = [_ACTIVE_BORDER_M if palette.is_active(area) else _BORDER_M for area in areas]
        quads = ribbons(starts.reshape(-1, 3), ends.reshape(-1, 3), np.repeat(widths, 4), UP)
        colours = np.repeat([mixed(floor, palette.plain(area), palette.tint(area).border) for area in areas], 4, 0)
        if filled:
            fills = [mixed(floor, palette.plain(area), palette.tint(area).fill) for area in areas]
            quads = np.concatenate((corners, quads))
            colours = np.concatenate((fills, colours))
        self._areas.show(quads, colours)

    def _draw_boxes(self, boxes: list[Box], palette: Palette) -> None:
        centres = np.array([box.centre for box in boxes])
        edges = np.reshape([box.edges for box in boxes], (-1, 3, 3))
        self._boxes.place(centres, edges, [palette.fixture(box) for box in boxes])

    def _draw_plates(self, plates: list[Plate], palette: Palette) -> None:
        centres = []
        edges = []
        for plate in plates:
            rim = _ACTIVE_RIM_M if palette.is_active(plate) else _RIM_M
            depth = _PLATE_DEPTH_M * plate.normal
            centres.append(plate.centre + depth / 2)
            edges.append([plate.right * (plate.width_m + rim), UP * (plate.height_m + rim), depth])
        colours = [palette.fixture(plate) for plate in plates]
        self._plates.place(np.array(centres), np.reshape(edges, (-1, 3, 3)), colours)

    def _draw_pictures(self, plates: list[Plate], palette: Palette) -> None:
        blank = np.array([[rgba(palette.theme.wall)]])
        quads = [np.zeros((0, 4, 3))]
        colours = [np.zeros((0, 4))]
        for plate in plates:
            picture = blank if plate.picture is None else plate.picture
            rows, columns, _ = picture.shape
            quads.append(_picture_cells(plate, rows, columns))
            colours.append(picture.reshape(-1, 4))
        self._pictures.show(np.concatenate(quads), np.concatenate(colours))

    def _draw_markers(self, markers: list[Marker], palette: Palette) -> None:
        positions = np.array([marker.position for marker in markers])
        scales = np.full((len(markers), 3), _MARKER_SCALE)
        self._markers.place(positions, scales, [palette.fixture(marker) for marker in markers])

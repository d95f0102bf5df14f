"""The room in 3D, drawn by VTK."""

import sys

import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget
from pyvista import Light
from pyvistaqt import QtInteractor

from beamroom.plotting.camera import Camera
from beamroom.plotting.looks import is_crowd
from beamroom.plotting.shapes import Floor, Line, Person, Shape, ShapeMaker, of_form
from beamroom.plotting.shapes.floor import grid_spacing_m
from beamroom_gui.state.changes import Changes
from beamroom_gui.views.room.heat_layer import HeatLayer
from beamroom_gui.views.room.lines import Lines
from beamroom_gui.views.room.palette import rgba
from beamroom_gui.views.room.people import People
from beamroom_gui.views.room.scenery import Scenery
from beamroom_gui.views.room.stage import Sight

_SAMPLES = 8  # for each pixel
_SOFTWARE_SAMPLES = 4
_LIGHT_FROM = (0.35, 0.8, 1)  # right of, above and behind the eye
_HEAT_LIFT = 0.005  # in grid spacings: over the grid, and under the areas' borders
_NEAREST_CLIP = 0.01  # of the room's diagonal


class SolidStage:
    def __init__(self, parent: QWidget, software: bool) -> None:
        # torch's optimisers import Triton if it is there, and its LLVM crashes on meeting Mesa's. Nothing here uses it.
        sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
        # In software, multisampling and order-independent transparency each double the time of a frame,
        # so only a still picture is smoothed.
        self._software = software
        self._is_new = Changes()
        self._maker = ShapeMaker()
        self.shapes: list[Shape] = []
        samples = 0 if software else _SAMPLES
        self.canvas = QtInteractor(parent, multi_samples=samples, lighting="none", auto_update=False)
        # VTK gets no input. Without its interactor it also renders with the GIL released, which the solver needs.
        self.canvas.render_window.GetInteractor().Disable()
        self.canvas.renderer.SetUseOIT(False)
        self.canvas.add_light(Light(position=_LIGHT_FROM, light_type="camera light"))
        self.canvas.setAcceptDrops(False)
        self._scenery = Scenery(self.canvas)
        self._people = People(self.canvas)
        self._lines = Lines(self.canvas)
        self._heat_layer: HeatLayer | None = None  # made when it is first needed

    def image(self, across: int = 1, row: int = 0, column: int = 0) -> QImage:
        lens = self.canvas.renderer.GetActiveCamera()
        whole = lens.GetViewAngle()
        lens.SetViewAngle(2 * np.degrees(np.arctan(np.tan(np.radians(whole) / 2) / across)))
        lens.SetWindowCenter(2 * column + 1 - across, across - 2 * row - 1)
        image = self.canvas.grabFramebuffer()
        lens.SetViewAngle(whole)
        lens.SetWindowCenter(0, 0)
        self.canvas.update()
        return image

    def draw(self, sight: Sight, camera: Camera) -> None:
        scenario = sight.scene.scenario
        palette = sight.palette
        spacing_m = grid_spacing_m(scenario.geometry)
        shapes = self.shapes = sight.shapes(self._maker)
        if self._is_new("backdrop", sight.theme):
            self.canvas.set_background(sight.theme.backdrop)
        self._scenery.draw(shapes, palette, camera, spacing_m, fill_areas=sight.heat is None)
        floor, *_ = of_form(shapes, Floor)
        if self._is_new("heat", sight.heat, floor, sight.theme) and (sight.heat or self._heat_layer):
            self._heat_layer = self._heat_layer or HeatLayer(self.canvas)
            self._heat_layer.draw(sight.heat, floor, scenario.geometry, rgba(sight.theme.floor), _HEAT_LIFT * spacing_m)
        people = of_form(shapes, Person)
        if self._is_new("people", people, palette):
            self._people.draw(people, palette, sight.singled_out)
        self._lines.draw(of_form(shapes, Line), palette, camera)
        self._aim(camera)
        if self._software:
            smooth = sight.still and not is_crowd(len(people))  # which would hold the window for too long
            self.canvas.render_window.SetMultiSamples(_SOFTWARE_SAMPLES if smooth else 0)
        self.canvas.update()

    def _aim(self, camera: Camera) -> None:
        """Make VTK's camera see what ours does."""
        eye, (_, up, back) = camera.frame()
        to_middle_m = float((eye - camera.room_centre) @ back)
        diagonal_m = float(np.linalg.norm(camera.room))
        nearest_m = max(to_middle_m - diagonal_m, _NEAREST_CLIP * diagonal_m)
        lens = self.canvas.renderer.GetActiveCamera()
        lens.SetPosition(*eye)
        lens.SetFocalPoint(*(eye - back * max(to_middle_m, 1)))
        lens.SetViewUp(*up)
        lens.SetViewAngle(camera.field_of_view_deg)
        lens.SetClippingRange(nearest_m, max(to_middle_m, 0) + diagonal_m)

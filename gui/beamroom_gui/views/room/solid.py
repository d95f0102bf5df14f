"""The room in 3D, drawn by VTK."""

import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget
from pyvista import Light
from pyvistaqt import QtInteractor

from beamroom.plotting.camera import Camera
from beamroom.plotting.looks import grid_spacing_m
from beamroom_gui.views.room.heat_layer import HeatLayer
from beamroom_gui.views.room.people import People
from beamroom_gui.views.room.scenery import Scenery
from beamroom_gui.views.room.stage import Sight
from beamroom_gui.widgets.controls import Changes

_MOST_SMOOTHED = 24  # users; with more, a smooth picture in software holds the window for a tenth of a second


class SolidStage:
    def __init__(self, parent: QWidget, software: bool) -> None:
        # In software, multisampling and order-independent transparency each double the time of a frame,
        # so only a still picture is smoothed.
        self._software = software
        self._is_new = Changes()
        self.canvas = QtInteractor(parent, multi_samples=0 if software else 8, lighting="none", auto_update=False)
        self.canvas.renderer.SetUseOIT(False)
        self.canvas.add_light(Light(position=(0.35, 0.8, 1), light_type="camera light"))
        self.canvas.setAcceptDrops(False)
        self._scenery, self._people = Scenery(self.canvas), People(self.canvas)
        self._heat_layer: HeatLayer | None = None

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
        scene, poses, frame, theme, active, selected_user, heat, still = sight
        scenario = scene.scenario
        if self._is_new("room", scenario.room, theme):
            self.canvas.set_background(theme.backdrop)
            self._scenery.draw_room(scenario, theme)
        if self._is_new("zones", scenario.users, scenario.room, theme, active, heat is None):
            self._scenery.draw_zones(scenario, theme, active, filled=heat is None)
        if self._is_new("heat", heat) and (heat or self._heat_layer):
            self._heat_layer = self._heat_layer or HeatLayer(self.canvas)
            self._heat_layer.draw(heat, scenario.room.size_m, 0.005 * grid_spacing_m(scenario))
        fixtures = (scenario.irs, scenario.radio, scenario.room, theme)
        if self._is_new("objects", scenario.obstacles, scenario.base_station, fixtures, active):
            self._scenery.draw_objects(scenario, theme, active)
        if self._is_new("phases", fixtures, frame):
            self._scenery.draw_phases(scenario, theme, frame.solution.phases if frame else None)
        self._people.draw(scene, poses, sight.served, theme, active)
        eye, (_, up, back) = camera.frame()
        pixel_m = 1 / float(camera.project(camera.room / 2 + camera.shift)[1])
        self._people.draw_lines(scene, poses, frame.links if frame else None, theme, selected_user, eye, pixel_m)

        lens = self.canvas.renderer.GetActiveCamera()
        middle = float((eye - camera.room / 2) @ back)
        reach = float(np.linalg.norm(camera.room))
        lens.SetPosition(*eye)
        lens.SetFocalPoint(*(eye - back * max(middle, 1)))
        lens.SetViewUp(*up)
        lens.SetViewAngle(camera.field_of_view_deg)
        lens.SetClippingRange(max(middle - reach, reach / 100), max(middle, 0) + reach)
        if self._software:
            self.canvas.render_window.SetMultiSamples(4 if still and len(scenario.users) <= _MOST_SMOOTHED else 0)
        self.canvas.update()

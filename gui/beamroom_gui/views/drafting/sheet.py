"""A clear sheet over the room, with the backdrop, the handles, the dimensions and whatever is being drawn."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

from beamroom.geometry import Geometry
from beamroom.scenario.parts import Part, corners_at, ends_of, face_of, segment_of, wall_number
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.walks import is_replayed
from beamroom_gui.views.drafting.board import Drafting
from beamroom_gui.views.drafting.lengths import typed_length_m
from beamroom_gui.views.drafting.marks import Marks
from beamroom_gui.views.drafting.plan_picture import PlanPicture
from beamroom_gui.widgets.controls import smaller
from beamroom_gui.widgets.theme import DARK, Theme, see_through

_MOST_HANDLES = 200  # more would hide the plan
_MOST_DIMENSIONS = 30
_ABOUT_THE_PICTURE = ("scale", "outline")  # tools for which the present room is only in the way
_VEIL_OPACITY = 0.9


def _inward_ends(geometry: Geometry) -> np.ndarray:
    """The ends of `all_walls`, ordered so that the room is on the left of each outer wall."""
    return ends_of(geometry) if geometry.is_anticlockwise else ends_of(geometry)[:, ::-1]


class Sheet(QWidget):
    def __init__(self, parent: QWidget, drafting: Drafting) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFont(smaller(self.font(), 0.8))
        self._drafting = drafting
        self._theme = DARK
        self._is_new = Changes()
        self._inked = QImage()  # the backdrop as it is on show

    def redraw(self, theme: Theme) -> None:
        self._theme = theme
        drafting = self._drafting
        is_needed = drafting.is_on or drafting.session.selection.part is not None
        self.setVisible(is_needed)
        state = drafting.camera.state.tolist(), drafting.camera.viewport.tolist(), drafting.camera.room.tolist()
        session = drafting.session
        user = session.selection.user
        handle_at = session.playback.time_s if user is not None and is_replayed(session, user) else None
        if is_needed and self._is_new(
            "all", state, handle_at, theme, session.document.scene, session.selection.subject, drafting.changes
        ):
            self.resize(*drafting.camera.viewport.astype(int).tolist())
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        drafting = self._drafting
        geometry = drafting.session.document.scenario.geometry
        part = drafting.session.selection.part
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            marks = Marks(painter, drafting.camera, self._theme)
            if not drafting.is_on:
                if part and part.kind != "corners":
                    marks.face(face_of(geometry, part).corners)
                return
            self._paint_backdrop(marks)
            self._paint_walls(marks, geometry, is_editing=drafting.is_drawing or part is not None)
            if part and not drafting.selecting.is_ahead:
                self._paint_selection(marks, geometry, part)
            drafting.tool.paint(marks, drafting.typed, typed_length_m(drafting.typed))
            marks.scale_bar()

    def _paint_backdrop(self, marks: Marks) -> None:
        drafting = self._drafting
        backdrop = drafting.session.document.scenario.backdrop
        corners = drafting.picture_corners
        if backdrop is None or drafting.picture is None or corners is None:
            return
        pixels = drafting.camera.project(np.column_stack((corners, np.zeros(len(corners)))))[0]
        if self._is_new("ink", drafting.picture, pixels.tolist(), self.size(), self._theme, self.devicePixelRatioF()):
            self._inked = self._ink(drafting.picture, pixels)
        is_alone = drafting.tool_name in _ABOUT_THE_PICTURE
        if is_alone:
            marks.painter.fillRect(self.rect(), see_through(self._theme.backdrop, _VEIL_OPACITY))
        marks.painter.setOpacity(1 if is_alone else backdrop.opacity)
        marks.painter.drawImage(0, 0, self._inked)
        marks.painter.setOpacity(1)

    def _ink(self, picture: PlanPicture, corners_px: np.ndarray) -> QImage:
        ratio = self.devicePixelRatioF()
        inked = QImage(self.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
        inked.fill(Qt.GlobalColor.transparent)
        top_left, top_right, _, bottom_left = corners_px * ratio
        copy = picture.copy_for(float(np.linalg.norm(top_right - top_left)))
        rightwards, downwards = (top_right - top_left) / copy.width(), (bottom_left - top_left) / copy.height()
        with QPainter(inked) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setTransform(QTransform(*rightwards, *downwards, *top_left))
            painter.drawImage(0, 0, copy)
            painter.resetTransform()
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(inked.rect(), QColor(self._theme.warning))
        inked.setDevicePixelRatio(ratio)
        return inked

    def _paint_walls(self, marks: Marks, geometry: Geometry, is_editing: bool) -> None:
        """The outline has its handles and dimensions always, and the partitions while walls are being edited."""
        if self._drafting.tool_name in _ABOUT_THE_PICTURE:
            return
        ends = _inward_ends(geometry)
        outer = len(geometry.walls)
        shown = ends if is_editing else ends[:outer]
        for walls in (shown, ends[:outer]):
            fitting = walls[marks.has_room_for_dimension(walls)]
            if len(fitting) <= _MOST_DIMENSIONS:
                for wall in fitting:
                    marks.dimension(wall)
                break
        for walls in (shown, ends[:outer]):
            corners = walls[marks.is_on_show(walls)]
            if len(corners) <= _MOST_HANDLES:
                marks.handles(corners, self._theme.muted)
                break

    def _paint_selection(self, marks: Marks, geometry: Geometry, part: Part) -> None:
        segment = segment_of(geometry, part)
        if part.kind == "corners":
            for wall in corners_at(geometry, segment[0]) // 2:
                marks.dimension(_inward_ends(geometry)[wall], is_active=True)
        elif part.kind != "openings":
            segment = _inward_ends(geometry)[wall_number(geometry, part)]
        marks.selected(segment)

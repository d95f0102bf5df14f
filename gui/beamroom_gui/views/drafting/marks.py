"""The marks that are painted over the room while its walls are edited."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from beamroom.plotting.camera import Camera
from beamroom.scenario.parts import across, unit
from beamroom_gui.views.drafting.lengths import in_metres, round_length_m
from beamroom_gui.views.drafting.snapping import Snap
from beamroom_gui.widgets.controls import CENTRE
from beamroom_gui.widgets.theme import Theme, ink_on, see_through

_FAR_PX = 1e5  # Qt is slow on lines that reach further out of the picture
_HANDLE_PX = 6
_SELECTED_PX = 4
_RING_PX = 6
_PADDING_PX = 8
_GAP_PX = 4  # between a wall and its dimension
_SHEET_OPACITY = 0.8
_FACE_OPACITY = 0.25
_LEAST_BAR_PX = 45
_BAR_MARGIN_PX = 12
_TICK_PX = 5


class Marks:
    """One painting. Places are in metres, on the floor unless they have a height."""

    def __init__(self, painter: QPainter, camera: Camera, theme: Theme) -> None:
        self.painter = painter
        self.camera = camera
        self.theme = theme

    def pixels(self, places: np.ndarray) -> np.ndarray:
        if places.shape[-1] == 2:
            places = np.concatenate((places, np.zeros_like(places[..., :1])), -1)
        return self.camera.project(places)[0].clip(-_FAR_PX, _FAR_PX)

    def points(self, places: np.ndarray) -> list[QPointF]:
        return [QPointF(x, y) for x, y in self.pixels(places).reshape(-1, 2).tolist()]

    def is_on_show(self, places: np.ndarray) -> np.ndarray:
        pixels = self.pixels(places)
        return ((pixels >= 0) & (pixels <= self.camera.viewport)).all(-1)

    def line(self, places: np.ndarray, colour: str | QColor, width_px: float = 2.5, dashed: bool = False) -> None:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        self.painter.setPen(QPen(QColor(colour), width_px, style, Qt.PenCapStyle.FlatCap))
        self.painter.drawPolyline(self.points(places))

    def face(self, corners: np.ndarray) -> None:
        self.painter.setPen(QPen(QColor(self.theme.accent), 2))
        self.painter.setBrush(see_through(self.theme.accent, _FACE_OPACITY))
        self.painter.drawPolygon(QPolygonF(self.points(corners)))

    def handles(self, places: np.ndarray, colour: str, grown_px: float = 0) -> None:
        points = self.points(places)
        for ink, size_px in ((colour, _HANDLE_PX + 1), (self.theme.panel, _HANDLE_PX - 2)):
            self.painter.setPen(QPen(QColor(ink), size_px + grown_px, c=Qt.PenCapStyle.SquareCap))
            self.painter.drawPoints(points)

    def snap(self, snap: Snap) -> None:
        """The point with what it has snapped to: its guides, and a ring on a wall or a corner."""
        for guide in snap.guides:
            self.line(np.array((guide.origin, snap.point)), self.theme.text, 1, dashed=True)
        self.handles(snap.point, self.theme.accent)
        if snap.onto:
            radius_px = _RING_PX + (3 if snap.onto == "corner" else 0)
            self.painter.setPen(QPen(QColor(self.theme.accent), 1.5))
            self.painter.setBrush(Qt.BrushStyle.NoBrush)
            self.painter.drawEllipse(self.points(snap.point)[0], radius_px, radius_px)

    def has_room_for_dimension(self, segments: np.ndarray) -> np.ndarray:
        least_px = self.painter.fontMetrics().horizontalAdvance("00.00 m") + _PADDING_PX
        lengths_px = np.linalg.norm(np.diff(self.pixels(segments), axis=1)[:, 0], axis=1)
        return (lengths_px >= least_px) & self.is_on_show(segments.mean(1))

    def dimension(self, segment: np.ndarray, is_active: bool = False, text: str = "") -> None:
        """The length, written along the left side of the way from the first end to the second."""
        start, end = self.pixels(segment)
        if (start == end).all():
            return
        painter = self.painter
        text = text or in_metres(math.dist(*segment))
        box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + _PADDING_PX, painter.fontMetrics().height())
        box.moveCenter(QPointF(0, 0))
        x, y = direction = unit(end - start)
        painter.save()
        painter.translate(*((start + end) / 2 - across(direction) * (box.height() / 2 + _GAP_PX)))
        painter.rotate((math.degrees(math.atan2(y, x)) + 91) % 180 - 91)  # never upside down
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(self.theme.accent) if is_active else see_through(self.theme.floor, _SHEET_OPACITY))
        painter.drawRoundedRect(box, 3, 3)
        painter.setPen(ink_on(self.theme.accent) if is_active else self.theme.muted)
        painter.drawText(box, CENTRE, text)
        painter.restore()

    def selected(self, segment: np.ndarray) -> None:
        """A wall or an opening with its length, or a corner."""
        if len(segment) == 1:
            self.handles(segment, self.theme.accent, grown_px=3)
        else:
            self.line(segment, self.theme.accent, _SELECTED_PX)
            self.dimension(segment, is_active=True)

    def scale_bar(self) -> None:
        painter = self.painter
        pixels_per_metre = self.camera.pixels_per_metre
        length_m = round_length_m(_LEAST_BAR_PX / pixels_per_metre)
        right, bottom = (self.camera.viewport - _BAR_MARGIN_PX).tolist()
        left, top = right - length_m * pixels_per_metre, bottom - _TICK_PX
        painter.setPen(QPen(QColor(self.theme.text), 1.2))
        painter.drawPolyline([QPointF(left, top), QPointF(left, bottom), QPointF(right, bottom), QPointF(right, top)])
        height = painter.fontMetrics().height()
        painter.drawText(QRectF(left, bottom - height - 2, right - left, height), CENTRE, f"{length_m:g} m")

"""Words in the room, painted by Qt on a clear sheet over the 3D view."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from beamroom.model.evaluate import Metrics
from beamroom.plotting.camera import Camera
from beamroom.plotting.looks import drawn_size_m, true_size, user_tag
from beamroom.scenario import Scenario
from beamroom.scenario.moving import Item
from beamroom_gui.views.room.heat import Heat, paint_colour_bar
from beamroom_gui.widgets.controls import CENTRE, smaller
from beamroom_gui.widgets.theme import ON_USER, Theme, see_through


class Tag(NamedTuple):
    text: str
    anchor: tuple[float, float, float]
    ink: str
    fill: QColor | None
    rise: float = 0.5  # in its own heights, above the anchor


def tags_for(scenario: Scenario, heads: np.ndarray, metrics: Metrics | None, theme: Theme, camera: Camera) -> list[Tag]:
    (width, depth, _) = scenario.room.size_m
    (eye, _) = camera.frame()
    rise = 0 if camera.flat else 0.7
    sheet = see_through(theme.panel, 0.85)
    gap = 0.045 * max(width, depth)
    # Each axis is numbered along its edge nearest to the eye.
    near_x = width + gap if eye[0] > width / 2 + 1e-6 else -gap
    near_y = depth + gap if eye[1] > depth / 2 + 1e-6 else -gap
    tags = []
    axes = []
    for name, length in (("x", width), ("y", depth)):
        for at, text in ((0.04, "0"), (0.5, f"{name} (m)"), (0.94, f"{length:g}")):
            anchor = (at * width, near_y, 0) if name == "x" else (near_x + np.sign(near_x) * gap / 2, at * depth, 0)
            axes.append(Tag(text, anchor, theme.muted, None, 0))
    for n, (x, y, z) in enumerate(heads.tolist()):
        is_served = metrics is None or metrics.served[n]
        ink, fill = (ON_USER, theme.user(n)) if is_served else (theme.panel, theme.danger)
        tags.append(Tag(user_tag(metrics, n), (x, y, z + 0.2), ink, QColor(fill), rise))
    x, y, z = scenario.base_station.position_m
    tags.append(Tag("Base station", (x, y, z + 0.08), theme.text, sheet, 0.85 + 0.3 * camera.flat))
    for i, panel in enumerate(scenario.irs):
        x, y, z = panel.position_m
        text = f"{Item('irs', i).name}, really {true_size(scenario, panel)}"
        tags.append(
            Tag(text, (x, y, z + drawn_size_m(scenario, panel)[1] / 2 + 0.1), theme.irs, sheet, 0.8 + 0.3 * camera.flat)
        )
    return tags + axes


class Labels(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFont(smaller(self.font(), 0.9))
        self.placed: list[tuple[QRectF, Tag]] = []
        self.heat: tuple[Heat, Theme] | None = None
        self._ring: str | None = None
        self._readout = ("", "")  # for the corner, with its colour

    def arrange(self, tags: list[Tag], camera: Camera, readout: tuple[str, str]) -> None:
        """A name that would cover an earlier one moves up out of its way, or else down."""
        metrics = self.fontMetrics()
        self.placed = []
        self._readout = readout
        height = metrics.height() + 2
        for tag, (x, y) in zip(tags, camera.project(np.array([tag.anchor for tag in tags]))[0].tolist(), strict=True):
            box = QRectF(0, 0, max(metrics.horizontalAdvance(tag.text) + 10, height), height)
            box.moveCenter(QPointF(x, y - tag.rise * height))
            if not box.intersects(QRectF(self.rect())):
                continue
            box.moveLeft(min(max(box.left(), 2), self.width() - box.width() - 2))
            box.moveTop(min(max(box.top(), 2), self.height() - height - 2))
            if len(tag.text) > 3 and tag.fill is not None:
                others = [other for other, earlier in self.placed if earlier.fill is not None]
                spots = (box.translated(0, step * (height + 2)) for step in (0, -1, -2, 1, 2))
                box = next((s for s in spots if s.top() >= 0 and not any(map(s.intersects, others))), box)
            if tag.fill is None and any(box.intersects(other) for other, _ in self.placed):
                continue
            self.placed.append((box, tag))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint(painter)
            if self._ring:
                painter.setPen(QPen(QColor(self._ring), 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(self.rect().adjusted(1, 1, -1, -1))

    def show_focus(self, colour: str | None) -> None:
        self._ring = colour
        self.update()

    def paint(self, painter: QPainter) -> None:
        painter.setFont(self.font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(self._readout[1])
        painter.drawText(self.rect().adjusted(10, 8, 0, 0), self._readout[0])
        if self.heat:
            paint_colour_bar(painter, *self.heat, self.width() - 8, 8)
        for box, tag in self.placed:
            if tag.fill is not None:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(tag.fill)
                painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
            painter.setPen(tag.ink)
            painter.drawText(box, CENTRE, tag.text)

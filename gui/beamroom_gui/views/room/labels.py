"""Words in the room, painted by Qt on a clear sheet over the 3D view."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from beamroom.geometry import UP
from beamroom.plotting.camera import Camera
from beamroom.plotting.plate_patches import edges_in_view
from beamroom.plotting.shapes import Person, Plate, Role, Shape, of_form
from beamroom.plotting.shapes.forms import Named
from beamroom.plotting.ticks import room_ticks
from beamroom_gui.views.room.heat import Heat, colour_bar_box, paint_colour_bar
from beamroom_gui.views.room.stage import Sight
from beamroom_gui.widgets.controls import CENTRE, smaller
from beamroom_gui.widgets.theme import Theme, ink_on, see_through

_OVER_HEAD_M = 0.2
_PERSON_RISE = 0.7  # in a tag's own heights
_PLATE_RISE = 0.75
_SHEET_OPACITY = 0.85

_EDGE_PX = 2  # between a tag and the view's edge, or another tag
_PADDING_PX = 10
_CORNER_PX = 8  # between the view's edge and the readout
_LONGEST_NUMBER = 3  # letters; a user's bare number stays over their head, whatever it covers
_DODGES = (0, -1, -2, 1, 2, -3, 3)  # rows down


class Tag(NamedTuple):
    text: str
    anchor: np.ndarray | tuple[float, float, float]
    ink: str
    fill: QColor | None
    rise: float = 0.5  # in its own heights, above the anchor


def _name(shape: Named) -> str:
    return shape.item.name if shape.item and shape.role is not Role.STATION else shape.title


def tags_for(shapes: list[Shape], sight: Sight, camera: Camera) -> list[Tag]:
    """The words for the shapes and the axes. Earlier ones have the first claim on space."""
    theme = sight.theme
    palette = sight.palette
    sheet = see_through(theme.panel, _SHEET_OPACITY)
    is_distant = camera.is_distant
    person_rise = 0 if camera.flat or (camera.is_plan and is_distant) else _PERSON_RISE
    tags = []
    singled_out = sight.singled_out
    for person in of_form(shapes, Person):
        if person.user is not None and person.user not in singled_out:
            continue
        ink = theme.panel if person.in_outage else ink_on(palette.plain(person))
        fill = QColor(theme.danger if person.in_outage else palette.plain(person))
        if person.is_waiting and not person.in_outage:
            ink = theme.muted
            fill = sheet
        if person.in_handover:
            fill = QColor(theme.warning)
        is_short = is_distant and not (palette.is_active(person) or person.in_handover)
        text = person.short_tag if is_short else person.tag
        tags.append(Tag(text, person.head + _OVER_HEAD_M * UP, ink, fill, person_rise))
    for plate in sorted(of_form(shapes, Plate), key=lambda plate: plate.role is not Role.STATION):
        _, over = edges_in_view(plate, camera)
        text = f"{_name(plate)}, {plate.remark}"
        if not palette.is_active(plate):
            text = plate.brief or (_name(plate) if is_distant else text)
        tags.append(Tag(text, over, palette.plain(plate), sheet, _PLATE_RISE))
    ticks = room_ticks(sight.scene.scenario.geometry, camera)
    return tags + [Tag(tick.text, tick.place, theme.muted, fill=None, rise=0) for tick in ticks]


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
        """Find each tag its place. One without a backing is left out where it would cover another."""
        metrics = self.fontMetrics()
        self.placed = []
        self._readout = readout
        height = metrics.height() + 2
        pixels, _ = camera.project(np.array([tag.anchor for tag in tags]))
        for tag, (x, y) in zip(tags, pixels.tolist(), strict=True):
            box = QRectF(0, 0, max(metrics.horizontalAdvance(tag.text) + _PADDING_PX, height), height)
            box.moveCenter(QPointF(x, y - tag.rise * height))
            if not box.intersects(QRectF(self.rect())):
                continue
            box.moveLeft(min(max(box.left(), _EDGE_PX), self.width() - box.width() - _EDGE_PX))
            box.moveTop(min(max(box.top(), _EDGE_PX), self.height() - height - _EDGE_PX))
            if tag.fill is None:
                if any(box.intersects(other) for other, _ in self.placed):
                    continue
            elif len(tag.text) > _LONGEST_NUMBER:
                box = self._dodged(box)
            self.placed.append((box, tag))
        self.update()

    def _dodged(self, box: QRectF) -> QRectF:
        """The box moved up out of the way of other words and the colour bar, or else down. With no room, it stays."""
        readout = QRectF(QPointF(_PADDING_PX, _CORNER_PX), self.fontMetrics().size(0, self._readout[0]).toSizeF())
        others = [readout, *(other for other, tag in self.placed if tag.fill is not None)]
        if self.heat:
            others.append(colour_bar_box(self.fontMetrics(), self.heat[0], self.width()))
        for rows in _DODGES:
            moved = box.translated(0, rows * (box.height() + _EDGE_PX))
            if moved.top() >= 0 and not any(map(moved.intersects, others)):
                return moved
        return box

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
        words, colour = self._readout
        painter.setPen(colour)
        painter.drawText(self.rect().adjusted(_PADDING_PX, _CORNER_PX, 0, 0), words)
        if self.heat:
            paint_colour_bar(painter, *self.heat, self.width())
        for box, tag in self.placed:
            if tag.fill is not None:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(tag.fill)
                painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
            painter.setPen(tag.ink)
            painter.drawText(box, CENTRE, tag.text)

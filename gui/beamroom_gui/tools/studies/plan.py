"""Views that paint themselves, and a plan from above whose handles can be dragged."""

import math
from collections.abc import Hashable

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from beamroom_gui.widgets.controls import CENTRE, smaller
from beamroom_gui.widgets.theme import DARK, Theme
from beamroom_gui.widgets.ticks import round_step

Place = tuple[float, float]
_GRIP_PX = 16
_MARGIN_PX = 30
_MOST_GRID_STEPS = 6
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}


def write(painter: QPainter, at: QPointF | QRectF, text: str, colour: str, align: Qt.AlignmentFlag = CENTRE) -> None:
    painter.setPen(QColor(colour))
    painter.drawText(QRectF(at.x() - 200, at.y() - 20, 400, 40) if isinstance(at, QPointF) else at, align, text)


def fill(painter: QPainter, box: QRectF, colour: str | QColor, radius: float = 3, outline: str | None = None) -> None:
    painter.setPen(QPen(QColor(outline), 1.5) if outline else Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(box, radius, radius)


def link(painter: QPainter, start: QPointF, end: QPointF, colour: str, width: float = 1, dashed: bool = False) -> None:
    painter.setPen(QPen(QColor(colour), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine))
    painter.drawLine(start, end)


def around(centre: QPointF, width: float, height: float) -> QRectF:
    return QRectF(centre.x() - width / 2, centre.y() - height / 2, width, height)


class Drawing(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.theme = DARK

    def restyle(self, theme: Theme) -> None:
        self.theme = theme
        self.update()

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(smaller(self.font()))
            self.draw(painter)


class Plan(Drawing):
    """A plan of `area`, in metres with y up. Arrow keys nudge the last handle held, and Esc cancels a drag."""

    moved = Signal(object, object)  # a handle, and its place

    def __init__(self) -> None:
        super().__init__()
        self.area = QRectF(0, 0, 1, 1)
        self.handles: dict[Hashable, Place] = {}
        self.selected: Hashable | None = None
        self._hovered: Hashable | None = None
        self._grabbed_at: Place | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def dragging(self) -> bool:
        return self._grabbed_at is not None

    @property
    def _scale(self) -> float:
        width, height = (max(side - 2 * _MARGIN_PX, 1) for side in (self.width(), self.height()))
        return min(width / self.area.width(), height / self.area.height())

    def pixel(self, place: Place) -> QPointF:
        offset = (QPointF(*place) - self.area.center()) * self._scale
        return QPointF(self.width() / 2 + offset.x(), self.height() / 2 - offset.y())

    def draw_ground(self, painter: QPainter) -> None:
        area = self.area
        theme = self.theme
        ground = QRectF(self.pixel((area.left(), area.bottom())), self.pixel((area.right(), area.top())))
        fill(painter, ground, theme.field, 4)
        step = round_step(area.width(), _MOST_GRID_STEPS)
        for n in range(math.ceil(area.left() / step), math.floor(area.right() / step) + 1):
            x = self.pixel((n * step, 0)).x()
            link(painter, QPointF(x, ground.top()), QPointF(x, ground.bottom()), theme.border)
            write(painter, QPointF(x, ground.bottom() + 18), f"{n * step:g} m", theme.muted)
        for handle in {self._hovered, self.selected if self.hasFocus() else None} & self.handles.keys():
            fill(painter, around(self.pixel(self.handles[handle]), 32, 32), theme.panel, 16, theme.accent)

    def _handle_at(self, pixel: QPointF) -> Hashable | None:
        gaps = {handle: math.dist(self.pixel(at).toTuple(), pixel.toTuple()) for handle, at in self.handles.items()}
        return min((handle for handle in gaps if gaps[handle] < _GRIP_PX), key=gaps.__getitem__, default=None)

    def _move(self, x: float, y: float) -> None:
        area = self.area
        inside = min(max(x, area.left()), area.right()), min(max(y, area.top()), area.bottom())
        self.moved.emit(self.selected, (round(inside[0], 2), round(inside[1], 2)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.selected = self._handle_at(event.position())
            self._grabbed_at = self.handles.get(self.selected)
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.dragging:
            offset = (event.position() - self.pixel((0, 0))) / self._scale
            self._move(offset.x(), -offset.y())
        elif (hovered := self._handle_at(event.position())) != self._hovered:
            self._hovered = hovered
            self.setCursor(Qt.CursorShape.ArrowCursor if hovered is None else Qt.CursorShape.OpenHandCursor)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.dragging:
            self._drop(self.handles[self.selected])

    def _drop(self, place: Place) -> None:
        self._grabbed_at = None
        self.moved.emit(self.selected, place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._grabbed_at:
            self._drop(self._grabbed_at)
        elif event.key() in _ARROWS and self.selected in self.handles:
            x, y = self.handles[self.selected]
            right, up = _ARROWS[Qt.Key(event.key())]
            step = 10 ** round(math.log10(self.area.width() / 100))
            self._move(x + step * right, y + step * up)
        else:
            super().keyPressEvent(event)

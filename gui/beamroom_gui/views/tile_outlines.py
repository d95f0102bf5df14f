"""Views as they are painted on the 360-degree frame, round whose edge they may wrap. Outlines are in pixels."""

from collections.abc import Iterator

import numpy as np
from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen, QPolygonF

from beamroom_gui.widgets.controls import LEFT
from beamroom_gui.widgets.theme import Theme, see_through

_SAMPLE_PX = 14.0  # in the key


def _copies(outline: np.ndarray, area: QRectF) -> Iterator[QPolygonF]:
    """An outline (points, 2), and again wherever it wraps round the frame's edge."""
    for shift in (-area.width(), 0, area.width()):
        x = outline[:, 0] + shift
        if x.max() > area.left() and x.min() < area.right():
            yield arrayToQPolygonF(x, outline[:, 1])


def paint_outline(painter: QPainter, outline: np.ndarray, area: QRectF) -> None:
    for polygon in _copies(outline, area):
        painter.drawPolyline(polygon)


def predicted_pen(colour: str, width: float) -> QPen:
    return QPen(QColor(colour), width, Qt.PenStyle.DotLine)


def _hatching(theme: Theme) -> QBrush:
    return QBrush(see_through(theme.danger, 0.9), Qt.BrushStyle.Dense5Pattern)


def paint_missed(painter: QPainter, outline: np.ndarray, missing: np.ndarray, area: QRectF, theme: Theme) -> None:
    """Shade the part of a view that lies in the `missing` tiles (rows, columns)."""
    if abs(outline[-1, 0] - outline[0, 0]) > area.width() / 2:  # it goes round a pole, which closes it
        pole = area.top() if outline[:, 1].mean() < area.center().y() else area.bottom()
        outline = np.vstack((outline, (outline[-1, 0], pole), (outline[0, 0], pole)))
    polygons = list(_copies(outline, area))
    size = QSizeF(area.width() / missing.shape[1], area.height() / missing.shape[0])
    painter.save()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(_hatching(theme))
    for row, column in np.argwhere(missing).tolist():
        painter.setClipRect(QRectF(area.topLeft() + QPointF(column * size.width(), row * size.height()), size))
        for polygon in polygons:
            painter.drawPolygon(polygon)
    painter.restore()


def paint_forecast_key(painter: QPainter, end: QPointF, theme: Theme) -> None:
    """Say what the dots and the shading mean, in a line that ends at that point."""
    right, middle = end.x(), end.y()
    samples = []
    painter.setPen(theme.muted)
    for words in ("missed", "predicted"):
        width = painter.fontMetrics().horizontalAdvance(words)
        painter.drawText(QRectF(right - width, middle - 10, width + 2, 20), LEFT, words)
        samples.append(QRectF(right - width - _SAMPLE_PX - 4, middle - 5, _SAMPLE_PX, 10))
        right = samples[-1].left() - 8
    missed, predicted = samples
    painter.fillRect(missed, _hatching(theme))
    painter.setPen(predicted_pen(theme.muted, 1.5))
    painter.drawLine(QPointF(predicted.left(), middle), QPointF(predicted.right(), middle))

"""A small plot of one user's gain across the band."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from beamroom.link_budget.band import BandGain
from beamroom_gui.widgets.controls import CENTRE, LEFT, RIGHT, signed
from beamroom_gui.widgets.theme import Theme

_STEP_DB = 5  # the ends of the scale are multiples of this
_MOST_SPAN_DB = 40
_DOT_RADIUS_PX = 2
_MOST_DOTS = 16


def scale_db(gain: BandGain) -> tuple[float, float] | None:
    """The ends of the scale, or None if nothing arrives. A path that is far under the others is off its foot."""
    values = np.concatenate((gain.room_db, gain.irs_db, gain.total_db))
    values = values[np.isfinite(values)]
    if not len(values):
        return None
    high = _STEP_DB * (values.max() // _STEP_DB + 1)
    return max(_STEP_DB * (values.min() // _STEP_DB), high - _MOST_SPAN_DB), high


def paint_band(painter: QPainter, box: QRectF, gain: BandGain, bandwidth_mhz: float, user: int, theme: Theme) -> None:
    """Paint a legend, the curves, and the two scales."""
    metrics = painter.fontMetrics()
    line = metrics.height()
    area = box.adjusted(metrics.horizontalAdvance("−000") + 4, line + 2, 0, -line)
    painter.fillRect(area, theme.field)
    curves = {
        "room": (gain.room_db, theme.obstacle, 1.0),
        "IRS": (gain.irs_db, theme.irs, 1.0),
        "together": (gain.total_db, theme.user(user), 2.0),
    }
    x = area.left()
    for name, (_, colour, width) in curves.items():
        painter.fillRect(QRectF(x, box.top() + line / 2, 12, width + 1), colour)
        painter.setPen(theme.muted)
        painter.drawText(QRectF(x + 16, box.top(), box.width(), line), LEFT, name)
        x += metrics.horizontalAdvance(name) + 28

    below = QRectF(area.left(), area.bottom(), area.width(), line)
    half = f"{bandwidth_mhz / 2:.4g}"
    for alignment, text in ((LEFT, f"−{half}"), (CENTRE, "carrier"), (RIGHT, f"+{half} MHz")):
        painter.drawText(below, alignment, text)
    scale = scale_db(gain)
    if scale is None:
        painter.drawText(area, CENTRE, "no path")
        return
    low, high = scale
    for top, value in ((area.top() - 2, high), (area.bottom() - line + 2, low)):
        painter.drawText(QRectF(box.left(), top, area.left() - box.left() - 4, line), RIGHT, signed(value, 0))

    painter.save()
    painter.setClipRect(area)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    xs = area.center().x() + area.width() * gain.offsets_mhz / bandwidth_mhz
    for decibels, colour, width in curves.values():
        ys = area.bottom() - area.height() * (np.maximum(decibels, low - _STEP_DB) - low) / (high - low)
        points = [QPointF(x, y) for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]
        painter.setPen(QPen(QColor(colour), width))
        painter.setBrush(QColor(colour))
        painter.drawPolyline(points)
        if len(points) <= _MOST_DOTS:
            for point in points:
                painter.drawEllipse(point, _DOT_RADIUS_PX / 2, _DOT_RADIUS_PX / 2)
    painter.restore()

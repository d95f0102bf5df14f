"""A small plot of one user's gain across the band."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from beamroom.link_budget.band import BandGain
from beamroom_gui.widgets.controls import CENTRE, LEFT, RIGHT, signed
from beamroom_gui.widgets.theme import Theme

_STEP_DB = 5  # the ends of the scale are multiples of this
_OFF_SCALE_DB = 15  # a path that is all this far under the two together is left out, so that their ripple shows
_HEADROOM_DB = 1


def _scale_db(curves: list[np.ndarray]) -> tuple[float, float]:
    values = np.concatenate(curves)
    values = values[np.isfinite(values)]
    low = (values.min() - _HEADROOM_DB) // _STEP_DB
    high = (values.max() + _HEADROOM_DB) // _STEP_DB + 1
    return _STEP_DB * low, _STEP_DB * high


def paint_band(painter: QPainter, box: QRectF, gain: BandGain, bandwidth_mhz: float, user: int, theme: Theme) -> None:
    """Paint a legend, the curves, and the two scales."""
    metrics = painter.fontMetrics()
    line = metrics.height()
    area = box.adjusted(metrics.horizontalAdvance("−000") + 4, line + 2, 0, -line)
    painter.fillRect(area, theme.field)
    curves = {
        "total": (gain.total_db, theme.user(user), 3.0),
        "room": (gain.room_db, theme.muted, 1.0),
        "IRS": (gain.irs_db, theme.irs, 1.0),
    }
    curves = {name: curve for name, curve in curves.items() if curve[0].max() > gain.total_db.min() - _OFF_SCALE_DB}
    x = area.left()
    for name, (_, colour, width) in curves.items():
        painter.fillRect(QRectF(x, box.top() + line / 2, 12, width), colour)
        painter.setPen(theme.muted)
        painter.drawText(QRectF(x + 16, box.top(), box.width(), line), LEFT, name)
        x += metrics.horizontalAdvance(name) + 28

    painter.setPen(theme.muted)
    below = QRectF(area.left(), area.bottom(), area.width(), line)
    half = f"{bandwidth_mhz / 2:.4g}"
    for alignment, text in ((LEFT, f"−{half}"), (CENTRE, "carrier"), (RIGHT, f"+{half} MHz")):
        painter.drawText(below, alignment, text)
    if not curves:
        painter.drawText(area, CENTRE, "no path")
        return
    low, high = _scale_db([decibels for decibels, _, _ in curves.values()])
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
        painter.drawPolyline(points)
    painter.restore()

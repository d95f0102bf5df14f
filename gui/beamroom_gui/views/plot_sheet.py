"""What is painted over the plots' curves."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QWidget

from beamroom.model.metrics.quantities import CURVE_TITLES
from beamroom.playback.history import USER_CURVES, curve_values
from beamroom_gui.widgets.controls import LEFT, RIGHT, signed, smaller
from beamroom_gui.widgets.theme import see_through

if TYPE_CHECKING:
    from beamroom_gui.views.plots import Plots

LONGEST_GAP = 20  # slots that playback skipped are bridged, and a longer seek leaves a gap


def runs(mask: np.ndarray) -> list[tuple[int, int]]:
    """The start and end of each stretch of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


class Sheet(QWidget):
    """Titles, the cursor, edit marks, the veil over stale numbers, and the present values. A click seeks."""

    def __init__(self, plots: "Plots") -> None:
        super().__init__(plots)
        self.plots = plots
        self.session = plots.session
        self.setFont(smaller(self.font(), 0.9))
        self.setToolTip("Click or drag to seek, and scroll to zoom. Faded stretches were solved before an edit (▾).")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        plots = self.plots
        x = event.position().x()
        box = min((plots.box_of(name) for name in CURVE_TITLES), key=lambda box: abs(box.center().x() - x))
        self.session.seek(plots.first + min(max(round((x - box.left()) / box.width() * plots.span), 0), plots.span - 1))

    mouseMoveEvent = mousePressEvent

    def wheelEvent(self, event: QWheelEvent) -> None:
        plots = self.plots
        plots.zoom = max(round(plots.span * 0.8 ** (event.angleDelta().y() / 120)), 20)
        plots.first = max(self.session.slot - plots.zoom // 2, 0)
        plots.redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        plots, session = self.plots, self.session
        theme = plots.theme
        history = session.history
        frame = session.fitting_frame
        in_view = np.arange(plots.first, min(plots.first + plots.span + 1, len(history.fresh)))
        latest = np.maximum.accumulate(np.where(history.recorded[in_view], in_view, -1))
        bridged = (latest >= 0) & (in_view - latest < LONGEST_GAP) & (in_view <= latest.max(initial=0))
        outdated = bridged & ~(history.fresh[latest] & (history.scene == session.scene))
        now = curve_values(frame.metrics) if frame else {}
        with QPainter(self) as painter:
            for name, title in CURVE_TITLES.items():
                box = plots.box_of(name)
                pitch = box.width() / plots.span
                above = QRectF(
                    box.left(), box.top() - self.fontMetrics().height() - 5, box.width(), self.fontMetrics().height()
                )
                painter.setPen(theme.text)
                painter.drawText(above, LEFT, title)
                painter.setPen(theme.muted)
                room = box.width() - self.fontMetrics().horizontalAdvance(title) - 8
                note = next(
                    (n for n in self._readouts(name, now) if self.fontMetrics().horizontalAdvance(n) < room), ""
                )
                painter.drawText(above, RIGHT, note)

                painter.setClipRect(box.adjusted(-3, -4, 3, 3))
                if name == "common_rate":
                    limiter = np.where(bridged, history.curves["limiter"][latest], -1)
                    for n in np.unique(limiter[limiter >= 0]).astype(int).tolist():
                        for start, end in runs(limiter == n):
                            strip = QRectF(
                                box.left() + (start - 0.5) * pitch, box.bottom() - 5, (end - start) * pitch, 5
                            )
                            painter.fillRect(strip.intersected(box), theme.user(n))
                for start, end in runs(outdated):
                    veil = QRectF(box.left() + (start - 0.5) * pitch, box.top(), (end - start) * pitch, box.height())
                    painter.fillRect(veil.intersected(box), see_through(theme.panel, 0.55))
                for slot in history.edits:
                    x = box.left() + (slot - plots.first) * pitch
                    painter.setPen(QPen(QColor(theme.warning), 1, Qt.PenStyle.DotLine))
                    painter.drawLine(QPointF(x, box.top()), QPointF(x, box.bottom()))
                    painter.drawText(QRectF(x - 8, box.top() - 8, 16, 16), Qt.AlignmentFlag.AlignCenter, "▾")
                x = box.left() + (session.slot - plots.first) * pitch
                painter.setPen(theme.muted)
                painter.drawLine(QPointF(x, box.top()), QPointF(x, box.bottom()))
                if now and not session.stale and name in plots.ranges:
                    self._paint_dots(painter, name, np.atleast_1d(now[name]), x, box)
                painter.setClipping(False)

    def _readouts(self, name: str, now: dict) -> list[str]:
        """From the longest to the shortest."""
        user = self.session.selected_user
        if not now or self.session.stale or (name in USER_CURVES and user is None):
            return []
        value = now[name][user] if name in USER_CURVES else now[name]
        figure = "none" if np.isnan(value) else signed(value)
        if name == "common_rate" and now["limiter"] >= 0:
            limiter = now["limiter"] + 1
            return [f"{figure}, limited by user {limiter}", f"{figure}, set by #{limiter}", figure]
        return [f"user {user + 1}: {figure}", figure] if name in USER_CURVES and user is not None else [figure]

    def _paint_dots(self, painter: QPainter, name: str, values: np.ndarray, x: float, box: QRectF) -> None:
        theme = self.plots.theme
        (low, high) = self.plots.plots[name].getViewBox().viewRange()[1]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for n in np.flatnonzero(np.isfinite(values)).tolist():
            painter.setBrush(QColor(theme.user(n) if name in USER_CURVES else theme.text))
            painter.drawEllipse(QPointF(x, box.bottom() - (values[n] - low) / (high - low) * box.height()), 2.8, 2.8)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

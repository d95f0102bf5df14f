"""What is painted over the plots' curves."""

from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QWidget

from beamroom.model.metrics.quantities import QUANTITIES, STATION_TITLES
from beamroom.playback.history import USER_CURVES, frame_curves
from beamroom.plotting.looks import is_crowd
from beamroom_gui.state.session import Session
from beamroom_gui.views.user_curves import curve_colours, curves_of
from beamroom_gui.widgets.controls import CENTRE, LEFT, RIGHT, signed, smaller, wheel_notches
from beamroom_gui.widgets.theme import DARK, see_through

LONGEST_GAP = 20  # slots that playback skipped are bridged, and a longer seek leaves a gap
_ZOOM_PER_NOTCH = 0.8
_STRIP_PX = 5
_DOT_RADIUS_PX = 2.8
_VEIL_OPACITY = 0.55

Values = dict[str, np.ndarray | float]  # of one slot, by curve


def _stretches(mask: np.ndarray) -> list[tuple[int, int]]:
    """The start and end of each stretch of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


class Sheet(QWidget):
    """Titles, the cursor, edit marks, the veil over stale numbers, and the present values. A click seeks."""

    def __init__(self, parent: QWidget, session: Session, plots: Mapping[str, pg.PlotItem]) -> None:
        super().__init__(parent)
        self.session = session
        self.theme = DARK
        self._axis = session.time_axis
        self._plots = plots  # which their owner adds to and takes from
        self.setFont(smaller(self.font(), 0.9))
        self.setToolTip(
            "Click or drag to seek, and scroll to zoom. Faded stretches were solved before an edit (▾).\n"
            "With turns, an SINR is over the turns in which that stream serves the user, and the common rate is a\n"
            "mean over the whole window, in which a turn without a common stream counts as 0."
        )

    def box_of(self, name: str) -> QRectF:
        view = self._plots[name].getViewBox()
        return view.mapRectToScene(view.rect())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        axis = self._axis
        x = event.position().x()
        box = min(map(self.box_of, self._plots), key=lambda box: abs(box.center().x() - x))
        offset = round((x - box.left()) / box.width() * axis.span)
        self.session.playback.seek(axis.first + min(max(offset, 0), axis.span - 1))

    mouseMoveEvent = mousePressEvent

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._axis.zoom(_ZOOM_PER_NOTCH ** wheel_notches(event))

    def paintEvent(self, event: QPaintEvent) -> None:
        playback = self.session.playback
        frame = playback.fitting_frame
        now = frame_curves(frame) if frame and not self.session.solving.stale else {}
        outdated, limiter = self._slots_in_view()
        selected = self.session.selection.user
        by_user = curve_colours(len(self.session.document.scenario.users), selected, self.theme)
        with QPainter(self) as painter:
            for name in self._plots:
                box = self.box_of(name)
                self._paint_title(painter, box, QUANTITIES[name].label, self._readouts(name, now))
                painter.setClipRect(box.adjusted(-3, -4, 3, 3))
                if name == "common_rate":
                    self._paint_limiters(painter, box, limiter)
                self._fill_stretches(painter, box, outdated, see_through(self.theme.panel, _VEIL_OPACITY))
                self._paint_edit_marks(painter, box)
                x = self._x_of(playback.slot, box)
                painter.setPen(self.theme.muted)
                painter.drawLine(QPointF(x, box.top()), QPointF(x, box.bottom()))
                if now and name in USER_CURVES:
                    self._paint_dots(painter, name, curves_of(np.asarray(now[name]), selected), by_user, x)
                elif now:
                    self._paint_dots(painter, name, np.atleast_1d(now[name]), [QColor(self.theme.text)], x)
                painter.setClipping(False)
            if is_crowd(len(self.session.document.scenario.users)):
                corner = self.box_of("headset_mbps").adjusted(0, 2, -4, 0)
                painter.setPen(self.theme.muted)
                painter.drawText(corner, Qt.AlignmentFlag.AlignRight, "grey: lowest and highest")

    def _slots_in_view(self) -> tuple[np.ndarray, np.ndarray]:
        """For each slot in view, whether its curves are outdated, and who limits the common rate (or -1)."""
        history = self.session.playback.history
        slots = np.arange(self._axis.first, min(self._axis.first + self._axis.span + 1, len(history.fresh)))
        last_recorded = np.maximum.accumulate(np.where(history.recorded[slots], slots, -1))
        has_curve = (last_recorded >= 0) & (slots - last_recorded < LONGEST_GAP)
        has_curve &= slots <= last_recorded.max(initial=0)
        is_fresh = history.fresh[last_recorded] & (history.scene == self.session.document.scene)
        return has_curve & ~is_fresh, np.where(has_curve, history.curves["limiter"][last_recorded], -1)

    def _x_of(self, slot: float, box: QRectF) -> float:
        return box.left() + (slot - self._axis.first) * box.width() / self._axis.span

    def _paint_title(self, painter: QPainter, box: QRectF, title: str, readouts: list[str]) -> None:
        """The title, and the longest of the readouts that fits beside it."""
        metrics = self.fontMetrics()
        above = QRectF(box.left(), box.top() - metrics.height() - 5, box.width(), metrics.height())
        free = box.width() - metrics.horizontalAdvance(title) - 8
        painter.setPen(self.theme.text)
        painter.drawText(above, LEFT, title)
        painter.setPen(self.theme.muted)
        painter.drawText(above, RIGHT, next((text for text in readouts if metrics.horizontalAdvance(text) < free), ""))

    def _fill_stretches(self, painter: QPainter, band: QRectF, mask: np.ndarray, colour: QColor | str) -> None:
        pitch = band.width() / self._axis.span
        for start, end in _stretches(mask):
            stretch = QRectF(band.left() + (start - 0.5) * pitch, band.top(), (end - start) * pitch, band.height())
            painter.fillRect(stretch.intersected(band), colour)

    def _paint_limiters(self, painter: QPainter, box: QRectF, limiter: np.ndarray) -> None:
        strip = QRectF(box.left(), box.bottom() - _STRIP_PX, box.width(), _STRIP_PX)
        for user in np.unique(limiter[limiter >= 0]).astype(int).tolist():
            self._fill_stretches(painter, strip, limiter == user, self.theme.user(user))

    def _paint_edit_marks(self, painter: QPainter, box: QRectF) -> None:
        for slot in self.session.playback.history.edits:
            x = self._x_of(slot, box)
            painter.setPen(QPen(QColor(self.theme.warning), 1, Qt.PenStyle.DotLine))
            painter.drawLine(QPointF(x, box.top()), QPointF(x, box.bottom()))
            painter.drawText(QRectF(x - 8, box.top() - 8, 16, 16), CENTRE, "▾")

    def _readouts(self, name: str, now: Values) -> list[str]:
        """Wordings of a curve's present value, from the longest to the shortest."""
        user = self.session.selection.user
        if not now:
            return []
        if name in USER_CURVES:
            if user is None:
                return []
            value = np.asarray(now[name])[user]
            figure = f"{value:.0f}" if name in STATION_TITLES else _figure(value)
            return [f"user {user + 1}: {figure}", figure]
        figure = _figure(float(now[name]))
        if name == "common_rate" and now["limiter"] >= 0:
            limiter = now["limiter"] + 1
            return [f"{figure}, limited by user {limiter}", f"{figure}, set by #{limiter}", figure]
        return [figure]

    def _paint_dots(self, painter: QPainter, name: str, values: np.ndarray, colours: list[QColor], x: float) -> None:
        box = self.box_of(name)
        _, (low, high) = self._plots[name].getViewBox().viewRange()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for curve in np.flatnonzero(np.isfinite(values)).tolist():
            y = box.bottom() - (values[curve] - low) / (high - low) * box.height()
            painter.setBrush(colours[curve])
            painter.drawEllipse(QPointF(x, y), _DOT_RADIUS_PX, _DOT_RADIUS_PX)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def _figure(value: float) -> str:
    return "none" if np.isnan(value) else signed(value)

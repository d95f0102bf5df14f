"""The plots, on one time axis."""

import time
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QGraphicsItem

from beamroom.model.metrics.quantities import CURVE_TITLES
from beamroom.playback.history import USER_CURVES, curve_values
from beamroom_gui.state.session import Session
from beamroom_gui.views.plot_sheet import LONGEST_GAP, Sheet
from beamroom_gui.widgets.controls import Changes, smaller
from beamroom_gui.widgets.theme import DARK, Theme, blend

_SLOTS_IN_VIEW = 150
_OF_A_TILE = ("bitrate_mbps", "common_mbps")
_CACHED = QGraphicsItem.CacheMode.DeviceCoordinateCache


# The vertical range grows in these.
_STEPS = dict.fromkeys(CURVE_TITLES, 1) | {
    "headset_mbps": 10,
    "private_sinr_db": 10,
    "common_sinr_db": 10,
    "common_rate": 2,
    "utility": 100,
}


def _place_of(index: int) -> tuple[int, int, int]:
    """A plot's row, its column, and how many rows it spans."""
    if index == 0:
        return 0, 0, 2
    row, column = divmod(index - 1, 3)
    return row, column + 1, 1


class Plots(pg.GraphicsLayoutWidget):
    """pyqtgraph draws the axes and curves. What changes during a drag is on a sheet above them, and is cheap."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.theme = DARK
        self.first, self.span = 0, _SLOTS_IN_VIEW  # slots
        self.zoom = _SLOTS_IN_VIEW  # the span that was asked for, which a short trace may not fill
        self.plots: dict[str, Any] = {}
        self.curves: dict[str, list[Any]] = {name: [] for name in CURVE_TITLES}
        self.ranges: dict[str, tuple[float, float]] = {}
        self._is_new = Changes()
        font = smaller(self.font(), 0.82)
        self.ci.setContentsMargins(2, 0, 10, 0)
        self.ci.setSpacing(2)
        for index, curve in enumerate(CURVE_TITLES):
            row, column, rows = _place_of(index)
            at_foot = row + rows == 2
            plot = self.plots[curve] = self.addPlot(row, column, rows, enableMenu=False)
            plot.setContentsMargins(0, self.fontMetrics().height() + 9, 4, 0 if at_foot else 4)
            plot.setMouseEnabled(False, False)
            plot.disableAutoRange()
            plot.hideButtons()
            plot.getAxis("left").setWidth(34)
            for name in ("left", "bottom"):
                plot.getAxis(name).setStyle(tickFont=font, tickLength=0, maxTickLevel=0, hideOverlappingLabels=False)
                plot.getAxis(name).setCacheMode(_CACHED)
            plot.showAxis("bottom", at_foot)
            plot.getAxis("bottom").setHeight(18 if at_foot else 0)
        self.ci.layout.setRowStretchFactor(0, 10)
        self.ci.layout.setRowStretchFactor(1, 11)
        self.sheet = Sheet(self)
        self.setMinimumHeight(170)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def restyle(self, theme: Theme) -> None:
        self.theme = theme
        self.setBackground(theme.panel)
        for plot in self.plots.values():
            plot.getViewBox().setBackgroundColor(blend(theme.panel, theme.field, 0.45))
            for name in ("left", "bottom"):
                plot.getAxis(name).setPen(theme.border)
                plot.getAxis(name).setTextPen(theme.muted)

    def redraw(self) -> None:
        session = self.session
        history = self.session.history
        slot_s = session.scenario.video.slot_s
        users = history.scene.size.users
        # The axis turns a page at a time, so that it is easy to read and seldom drawn.
        self.span = min(self.zoom, max(session.slots, 20))
        if not self.first <= session.slot < self.first + self.span:
            self.first = max(session.slot - self.span // 2, 0)
        if not self.isVisible():
            return
        if self._is_new("pens", self.theme, users, session.selected_user):
            self._choose_pens(users)
        if self._is_new("time", self.first, self.span, slot_s):
            self._set_time_axis(slot_s)
        if self._is_new("curves", history, history.revision, self.first, self.span, users, slot_s):
            slots = self.first + np.flatnonzero(history.recorded[self.first : self.first + self.span + 1])
            joined = np.diff(slots, append=slots[-1:]) <= LONGEST_GAP
            for name, curves in self.curves.items():
                values = history.curves[name][slots].reshape(-1, len(curves))
                for curve, column in zip(curves, values.T, strict=True):
                    known = np.isfinite(column)
                    curve.setData(slots * slot_s, np.nan_to_num(column), connect=joined & known & np.roll(known, -1))
        self._fit_ranges()
        # A drag's previews reach the plots eight times a second, which leaves the time to the room.
        present = int(8 * time.monotonic()) if session.frame and session.frame.preview else session.frame
        if self._is_new(
            "sheet",
            present,
            session.stale,
            session.slot,
            self.theme,
            session.selection,
            history.revision,
            self.first,
            self.span,
        ):
            self.sheet.update()

    def _choose_pens(self, users: int) -> None:
        theme = self.theme
        selected = self.session.selected_user
        for name, curves in self.curves.items():
            wanted = users if name in USER_CURVES else 1
            while len(curves) > wanted:
                self.plots[name].removeItem(curves.pop())
            while len(curves) < wanted:
                curves.append(pg.PlotCurveItem(antialias=True))
                self.plots[name].addItem(curves[-1])
            for n, curve in enumerate(curves):
                fade = 0.0 if selected in (None, n) else 0.5
                colour = blend(theme.user(n), theme.panel, fade) if name in USER_CURVES else theme.text
                curve.setPen(colour, width=self.devicePixelRatioF())  # pyqtgraph counts the screen's own pixels
                curve.setZValue(n == selected)

    def _set_time_axis(self, slot_s: float) -> None:
        start = self.first * slot_s
        end = (self.first + self.span) * slot_s
        ticks = [(value, f"{value:g} s") for value in round_values(start, end - 0.03 * (end - start), 5)]
        for plot in self.plots.values():
            plot.setXRange(start, end, padding=0)
            plot.getAxis("bottom").setTicks([ticks])

    def _fit_ranges(self) -> None:
        session = self.session
        now = curve_values(session.frame.metrics) if session.frame else {}
        top_mbps = session.scenario.video.bitrates_mbps[-1]
        for name, step in _STEPS.items():
            values = np.append(session.history.curves[name][self.first : self.first + self.span + 1], now.get(name, 0))
            values = values[np.isfinite(values)]
            low = np.floor(values.min(initial=0) / step) * step
            high = np.ceil(values.max(initial=step) / step) * step
            if name in _OF_A_TILE:
                high = max(values.max(initial=0), top_mbps)
            if (low, high) != self.ranges.get(name):
                self.ranges[name] = low, high
                self.plots[name].setYRange(low, high, padding=0.04)
                self.plots[name].getAxis("left").setTicks(
                    [[(v, f"{v:g}".replace("-", "−")) for v in round_values(low, high, 4)]]
                )

    def box_of(self, name: str) -> QRectF:
        view = self.plots[name].getViewBox()
        return view.mapRectToScene(view.rect())

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if "sheet" in vars(self):
            self.sheet.resize(self.size())


def round_values(low: float, high: float, most: int) -> list[float]:
    decade = 10 ** np.floor(np.log10((high - low) / most))
    step = next(decade * factor for factor in (1, 2, 5, 10) if (high - low) / (decade * factor) <= most)
    return (np.arange(np.ceil(low / step - 1e-9), high / step + 1e-9) * step + 0.0).round(9).tolist()

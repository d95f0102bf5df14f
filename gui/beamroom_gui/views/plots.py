"""The plots, on one time axis."""

import time

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QGraphicsItem

from beamroom.model.metrics.quantities import CURVE_TITLES, STATION_TITLES, curve_rows
from beamroom.playback.history import USER_CURVES, frame_curves
from beamroom.plotting.looks import is_crowd
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.session import Session
from beamroom_gui.views.plot_sheet import LONGEST_GAP, Sheet
from beamroom_gui.views.user_curves import curve_colours, curves_of
from beamroom_gui.widgets.controls import smaller
from beamroom_gui.widgets.theme import DARK, Theme, blend
from beamroom_gui.widgets.ticks import round_values

_PREVIEWS_PER_S = 8  # that reach the plots during a drag, which leaves the time to the room
_OF_A_TILE = ("bitrate_mbps", "common_mbps")
_CACHED = QGraphicsItem.CacheMode.DeviceCoordinateCache


# The steps in which each vertical range grows.
_STEPS = dict.fromkeys(CURVE_TITLES | STATION_TITLES, 1) | {
    "airtime_percent": 100,
    "headset_mbps": 10,
    "private_sinr_db": 10,
    "common_sinr_db": 10,
    "common_rate": 2,
    "utility": 100,
}


def _place_of(curve: str) -> tuple[int, int, int]:
    """A plot's row, its column, and how many rows it spans."""
    places = [(row, names.index(curve)) for row, names in enumerate(curve_rows(stations=2)) if curve in names]
    return *places[0], len(places)


class Plots(pg.GraphicsLayoutWidget):
    """pyqtgraph draws the axes and curves. What changes during a drag is on a sheet above them, and is cheap."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.theme = DARK
        self._axis = session.time_axis
        self.plots: dict[str, pg.PlotItem] = {}
        self.curves: dict[str, list[pg.PlotCurveItem]] = {}
        self.ranges: dict[str, tuple[float, float]] = {}
        self._is_new = Changes()
        self.ci.setContentsMargins(2, 0, 10, 0)
        self.ci.setSpacing(2)
        for curve in CURVE_TITLES:
            self._add_plot(curve)
        self.ci.layout.setRowStretchFactor(0, 10)
        self.ci.layout.setRowStretchFactor(1, 11)
        self.sheet = Sheet(self, session, self.plots)
        self.setMinimumHeight(170)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def _add_plot(self, curve: str) -> None:
        font = smaller(self.font(), 0.82)
        row, column, rows = _place_of(curve)
        at_foot = row + rows == 2
        self.curves[curve] = []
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

    def _show_station_plots(self, are_shown: bool) -> None:
        for curve in STATION_TITLES:
            if are_shown:
                self._add_plot(curve)
            else:
                self.removeItem(self.plots.pop(curve))
                del self.curves[curve]
        self.ranges.clear()
        self._is_new = Changes()
        self.restyle(self.theme)

    def restyle(self, theme: Theme) -> None:
        self.theme = theme
        self.sheet.theme = theme
        self.setBackground(theme.panel)
        for plot in self.plots.values():
            plot.getViewBox().setBackgroundColor(blend(theme.panel, theme.field, 0.45))
            for name in ("left", "bottom"):
                plot.getAxis(name).setPen(theme.border)
                plot.getAxis(name).setTextPen(theme.muted)

    def redraw(self) -> None:
        if not self.isVisible():
            return
        session = self.session
        if (has_several := len(session.document.scenario.stations) > 1) != ("station" in self.plots):
            self._show_station_plots(has_several)
        history = session.playback.history
        frame = session.playback.frame
        slot_s = session.document.scenario.video.slot_s
        users = history.scene.size.users
        page = self._axis.first, self._axis.span
        selected = session.selection.user if session.selection.user in range(users) else None
        if self._is_new("pens", self.theme, users, selected):
            self._choose_pens(users, selected)
        if self._is_new("time", page, slot_s):
            self._set_time_axis(slot_s)
        if self._is_new(
            "curves", history, history.revision, page, users, slot_s, selected if is_crowd(users) else None
        ):
            self._set_curves(slot_s, selected)
        self._fit_ranges()
        present = int(_PREVIEWS_PER_S * time.monotonic()) if frame and frame.preview else frame
        marks = session.solving.stale, session.playback.slot, session.selection.subject
        if self._is_new("sheet", present, marks, self.theme, history.revision, page):
            self.sheet.update()

    @property
    def _in_view(self) -> slice:
        """The slots in view, and one more, so that the curves reach the right edge."""
        return slice(self._axis.first, self._axis.first + self._axis.span + 1)

    def _set_curves(self, slot_s: float, selected: int | None) -> None:
        history = self.session.playback.history
        slots = self._axis.first + np.flatnonzero(history.recorded[self._in_view])
        is_near_next = np.diff(slots, append=slots[-1:]) <= LONGEST_GAP
        for name, curves in self.curves.items():
            values = history.curves[name][slots]
            values = curves_of(values, selected) if name in USER_CURVES else values[:, None]
            for curve, column in zip(curves, values.T, strict=True):
                is_known = np.isfinite(column)
                joins_next = is_near_next & is_known & np.roll(is_known, -1)
                curve.setData(slots * slot_s, np.nan_to_num(column), connect=joins_next)

    def _choose_pens(self, users: int, selected: int | None) -> None:
        by_user = curve_colours(users, selected, self.theme)
        for name, curves in self.curves.items():
            colours = by_user if name in USER_CURVES else [QColor(self.theme.text)]
            while len(curves) > len(colours):
                self.plots[name].removeItem(curves.pop())
            while len(curves) < len(colours):
                curves.append(pg.PlotCurveItem(antialias=True))
                self.plots[name].addItem(curves[-1])
            for n, (curve, colour) in enumerate(zip(curves, colours, strict=True)):
                curve.setPen(colour, width=self.devicePixelRatioF())  # pyqtgraph counts the screen's own pixels
                curve.setZValue(n == selected and not is_crowd(users))

    def _set_time_axis(self, slot_s: float) -> None:
        start = self._axis.first * slot_s
        end = (self._axis.first + self._axis.span) * slot_s
        ticks = [(value, f"{value:g} s") for value in round_values(start, end - 0.03 * (end - start), 5)]
        for plot in self.plots.values():
            plot.setXRange(start, end, padding=0)
            plot.getAxis("bottom").setTicks([ticks])

    def _fit_ranges(self) -> None:
        session = self.session
        now = frame_curves(session.playback.frame) if session.playback.frame else {}
        top_mbps = session.document.scenario.video.bitrates_mbps[-1]
        for name in self.plots:
            step = _STEPS[name]
            values = np.append(session.playback.history.curves[name][self._in_view], now.get(name, 0))
            values = values[np.isfinite(values)]
            low = np.floor(values.min(initial=0) / step) * step
            high = np.ceil(values.max(initial=step) / step) * step
            if name in _OF_A_TILE:
                high = max(values.max(initial=0), top_mbps)
            elif name == "station":
                low, high = 1, max(len(session.document.scenario.stations), high)
            if (low, high) != self.ranges.get(name):
                self.ranges[name] = low, high
                self.plots[name].setYRange(low, high, padding=0.04)
                marked = [value for value in round_values(low, high, 4) if name != "station" or value == int(value)]
                ticks = [(value, f"{value:g}".replace("-", "−")) for value in marked]
                self.plots[name].getAxis("left").setTicks([ticks])

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if "sheet" in vars(self):  # pyqtgraph calls this from its constructor
            self.sheet.resize(self.size())

"""A chart of means and intervals, drawn live."""

import html
from itertools import cycle
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPen
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from beamroom.plotting.chart import Chart, Point, error_bars
from beamroom_gui.widgets.controls import CENTRE, label, shrinkable, smaller
from beamroom_gui.widgets.theme import DARK, Theme, blend

_SYMBOLS = dict(zip(("o", "s", "t1", "d", "t", "p", "h"), "●■▲◆▼⬟⬢", strict=True))
_BEHIND_THE_DATA = -1000  # a z value
_LONGEST_NAME = 40
_GROUP_WIDTH = 0.8  # of the bars at one place, where places are 1 apart
_MANY_POINTS = 25  # from here on their symbols are small
_MOST_NAMED_TICKS = 10


class _Series(NamedTuple):
    """The points of one series that have a value, from left to right."""

    x: np.ndarray
    y: np.ndarray
    reaches: np.ndarray  # (2, points), below and above
    points: list[Point]
    colour: str
    symbol: str


def _series_of(points: list[Point], places: np.ndarray, colour: str, symbol: str) -> _Series:
    means, reaches = error_bars(points)
    shown = [i for i in np.argsort(places).tolist() if np.isfinite(means[i])]
    return _Series(places[shown], means[shown], reaches[:, shown], [points[i] for i in shown], colour, symbol)


def _legend_entry(name: str, mark: str, colour: str) -> str:
    words = html.escape(name).replace(" ", "&nbsp;")
    return f"<span style='color: {colour}'>{mark}</span>&nbsp;{words}"


def _x_ticks(chart: Chart, places: np.ndarray) -> list[tuple[float, str]] | None:
    """A tick at each place, or None where pyqtgraph's own would read better."""
    is_even = len(set(np.diff(places).round(9))) <= 1
    if chart.numeric and not (is_even and len(places) <= _MOST_NAMED_TICKS):
        return None
    names = [f"{x:g}" if isinstance(x, float) else str(x) for x in chart.xs]
    return list(zip(places.tolist(), names, strict=True))


class ChartView(QWidget):
    def __init__(self, empty: str = "") -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.theme = DARK
        self.plot = pg.PlotWidget(enableMenu=False)
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.plot.setMinimumSize(160, 100)
        for side in ("left", "bottom"):  # before there are data, or pyqtgraph keeps a prefix's factor in the ticks
            self.plot.getAxis(side).enableAutoSIPrefix(False)
            self.plot.getAxis(side).setZValue(_BEHIND_THE_DATA)  # with its grid lines
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.getPlotItem().setContentsMargins(4, 8, 16, 4)
        self.legend = shrinkable(label(wrap=True))
        self.note = label(empty, "muted", wrap=True)
        self.legend.setTextFormat(Qt.TextFormat.RichText)
        for words in (self.legend, self.note):
            words.setAlignment(CENTRE)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.legend)
        layout.addWidget(self.plot, 1)
        layout.addWidget(self.note, 1)
        self.show_chart(None)

    def restyle(self, theme: Theme) -> None:
        self.theme = theme
        self.plot.setBackground(theme.panel)
        for side in ("left", "bottom"):
            axis = self.plot.getAxis(side)
            axis.setPen(theme.muted)
            axis.setTextPen(theme.text)
            axis.setTickPen(theme.border)
            axis.setStyle(tickFont=smaller(self.font()), maxTickLevel=0)
        self.show_chart(self.chart)

    def show_chart(self, chart: Chart | None, empty: str | None = None) -> None:
        self.chart = chart
        self.plot.setVisible(chart is not None)
        self.note.setVisible(chart is None)
        if empty is not None:
            self.note.setText(empty)
        self.legend.setVisible(chart is not None and len(chart.series) > 1 and bool(chart.x_label))
        if chart is None:
            return
        self.plot.clear()
        self.plot.showGrid(x=chart.is_one_bar_each, y=not chart.is_one_bar_each, alpha=1)
        if chart.is_one_bar_each:
            self._draw_lying_bars(chart)
        else:
            self._draw_series(chart)
        self.plot.enableAutoRange()

    def _pen(self, colour: str, width: float = 1) -> QPen:
        return pg.mkPen(colour, width=width * self.devicePixelRatioF())

    def _label(self, side: str, text: str, ticks: list[tuple[float, str]] | None = None) -> None:
        self.plot.setLabel(side, html.escape(text), color=self.theme.text)
        self.plot.getAxis(side).setTicks(None if ticks is None else [ticks])

    def _draw_lying_bars(self, chart: Chart) -> None:
        points = [points[0] for points in chart.series.values()]
        means, (below, above) = error_bars(points)
        means = np.nan_to_num(means)
        places = -np.arange(len(points))
        theme = self.theme
        brushes = [blend(theme.user(n), theme.panel, 0.25) for n in range(len(points))]
        self.plot.addItem(pg.BarGraphItem(x0=0, y=places, height=0.6, width=means, brushes=brushes, pen=pg.mkPen(None)))
        self.plot.addItem(
            pg.ErrorBarItem(x=means, y=places, left=below, right=above, beam=0.2, pen=self._pen(theme.text))
        )
        self._label("left", "", [(-n, name[:_LONGEST_NAME]) for n, name in enumerate(chart.series)])
        self._label("bottom", chart.y_label)

    def _draw_series(self, chart: Chart) -> None:
        theme = self.theme
        places = np.array(chart.xs if chart.numeric else range(len(chart.xs)), float)
        colours = cycle((theme.text, theme.accent) if chart.neutral else theme.users)
        symbols = cycle("s" if chart.bars else _SYMBOLS)
        bar_width = _GROUP_WIDTH / len(chart.series)
        legend = []
        for number, (name, points) in enumerate(chart.series.items()):
            series = _series_of(points, places, next(colours), next(symbols))
            x = series.x
            if chart.bars:
                x = x - _GROUP_WIDTH / 2 + (number + 0.5) * bar_width
                bars = pg.BarGraphItem(
                    x=x, height=series.y, width=0.9 * bar_width, brush=series.colour, pen=pg.mkPen(None)
                )
                self.plot.addItem(bars)
            else:
                self._draw_curve(chart, series)
            if series.reaches.any():
                below, above = series.reaches
                pen = self._pen(theme.text if chart.bars else series.colour)
                cap = np.ptp(places) / 80
                self.plot.addItem(pg.ErrorBarItem(x=x, y=series.y, bottom=below, top=above, beam=cap, pen=pen))
            self._cross_outages(series)
            legend.append(_legend_entry(name, "━" if chart.neutral else _SYMBOLS[series.symbol], series.colour))
        self.legend.setText(" &nbsp; &nbsp; ".join(legend))
        self._label("left", chart.y_label)
        self._label("bottom", chart.x_label, _x_ticks(chart, places))

    def _draw_curve(self, chart: Chart, series: _Series) -> None:
        if chart.neutral:
            self.plot.addItem(pg.PlotCurveItem(series.x, series.y, pen=self._pen(series.colour), antialias=True))
            return
        fills = [pg.mkBrush(self.theme.panel if point.saturated else series.colour) for point in series.points]
        self.plot.plot(
            series.x,
            series.y,
            pen=self._pen(series.colour, 1.5) if chart.numeric else None,
            symbol=series.symbol,
            symbolSize=8 if len(chart.xs) < _MANY_POINTS else 4,
            symbolPen=series.colour,
            symbolBrush=fills,
            antialias=True,
        )

    def _cross_outages(self, series: _Series) -> None:
        in_outage = np.array([point.outage for point in series.points], bool)
        if in_outage.any():
            x = series.x[in_outage]
            y = series.y[in_outage]
            self.plot.plot(x, y, pen=None, symbol="x", symbolSize=14, symbolPen=None, symbolBrush=self.theme.danger)

"""A chart of means and intervals, drawn live."""

import html
from itertools import cycle

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPen
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from beamroom.plotting.chart import Chart, error_bars
from beamroom_gui.widgets.controls import CENTRE, label, shrinkable, smaller
from beamroom_gui.widgets.theme import DARK, Theme, blend

_SYMBOLS = dict(zip(("o", "s", "t1", "d", "t", "p", "h"), "●■▲◆▼⬟⬢", strict=True))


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
            self.plot.getAxis(side).setZValue(-1000)  # its grid lines go behind the bars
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
        self.note.setText(self.note.text() if empty is None else empty)
        self.legend.setVisible(chart is not None and len(chart.series) > 1 and bool(chart.x_label))
        if chart is None:
            return
        self.plot.clear()
        self.plot.showGrid(x=chart.is_one_bar_each, y=not chart.is_one_bar_each, alpha=1)
        self._bars(chart) if chart.is_one_bar_each else self._lines(chart)
        self.plot.enableAutoRange()

    def _pen(self, colour: str, width: float = 1) -> QPen:
        return pg.mkPen(colour, width=width * self.devicePixelRatioF())

    def _label(self, side: str, text: str, ticks: list[tuple[float, str]] | None = None) -> None:
        self.plot.setLabel(side, html.escape(text), color=self.theme.text)
        self.plot.getAxis(side).setTicks(None if ticks is None else [ticks])

    def _bars(self, chart: Chart) -> None:
        points = [points[0] for points in chart.series.values()]
        means, (below, above) = (np.nan_to_num(part) for part in error_bars(points))
        places = -np.arange(len(points))
        theme = self.theme
        brushes = [blend(theme.user(n), theme.panel, 0.25) for n in range(len(points))]
        self.plot.addItem(pg.BarGraphItem(x0=0, y=places, height=0.6, width=means, brushes=brushes, pen=pg.mkPen(None)))
        self.plot.addItem(
            pg.ErrorBarItem(x=means, y=places, left=below, right=above, beam=0.2, pen=self._pen(theme.text))
        )
        self._label("left", "", [(-n, name[:40]) for n, name in enumerate(chart.series)])
        self._label("bottom", chart.y_label)

    def _lines(self, chart: Chart) -> None:
        theme = self.theme
        entries = []
        places = np.array(chart.xs if chart.numeric else range(len(chart.xs)), float)
        for number, ((name, points), symbol) in enumerate(zip(chart.series.items(), cycle(_SYMBOLS))):
            colour = (theme.text, theme.accent)[number % 2] if chart.neutral else theme.user(number)
            means, reaches = error_bars(points)
            shown = [i for i in np.argsort(places).tolist() if np.isfinite(means[i])]
            x = places[shown]
            y = means[shown]
            fills = [pg.mkBrush(theme.panel if points[i].saturated else colour) for i in shown]
            pen = self._pen(colour, 1.5) if chart.numeric else None
            size = 8 if len(places) < 25 else 4
            if chart.bars:
                width = 0.8 / len(chart.series)
                x = x - 0.4 + (number + 0.5) * width
                symbol = "s"
                self.plot.addItem(pg.BarGraphItem(x=x, height=y, width=0.9 * width, brush=colour, pen=pg.mkPen(None)))
            elif chart.neutral:
                self.plot.addItem(pg.PlotCurveItem(x, y, pen=self._pen(colour), antialias=True))
            else:
                self.plot.plot(
                    x, y, pen=pen, symbol=symbol, symbolSize=size, symbolPen=colour, symbolBrush=fills, antialias=True
                )
            if reaches.any():
                self.plot.addItem(
                    pg.ErrorBarItem(
                        x=x,
                        y=y,
                        bottom=reaches[0, shown],
                        top=reaches[1, shown],
                        beam=np.ptp(places) / 80,
                        pen=self._pen(theme.text if chart.bars else colour),
                    )
                )
            if short := [i for i in shown if points[i].outage]:
                self.plot.plot(
                    places[short],
                    means[short],
                    pen=None,
                    symbol="x",
                    symbolSize=14,
                    symbolPen=None,
                    symbolBrush=theme.danger,
                )
            words = html.escape(name).replace(" ", "&nbsp;")
            entries.append(
                f"<span style='color: {colour}'>{'━' if chart.neutral else _SYMBOLS[symbol]}</span>&nbsp;{words}"
            )
        self.legend.setText(" &nbsp; &nbsp; ".join(entries))
        self._label("left", chart.y_label)
        ticks = [
            (place, f"{x:g}" if isinstance(x, float) else str(x))
            for place, x in zip(places.tolist(), chart.xs, strict=True)
        ]
        even = len(ticks) <= 10 and len(set(np.diff(places).round(9))) <= 1
        self._label("bottom", chart.x_label, ticks if even or not chart.numeric else None)

"""Colours laid over the floor, the walls or the ceiling, and their colour bar."""

from dataclasses import dataclass, replace

import numpy as np
from matplotlib import colormaps
from numpy.lib.stride_tricks import sliding_window_view
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QLinearGradient, QPainter

from beamroom.geometry import Geometry
from beamroom.geometry.cells import floor_centres
from beamroom.plotting.looks import STATION_COLOURS, blended
from beamroom_gui.widgets.controls import CENTRE, LEFT, RIGHT, signed
from beamroom_gui.widgets.theme import Theme, see_through

_COLOURS = colormaps["viridis"](np.linspace(0, 1, 256), bytes=True)
_GREY = np.array([120, 120, 120, 255], np.uint8)
# Greyed, so that links in their stations' colours show over them in either theme.
_STATION_TINTS = np.array([(*(255 * blended(each, "#8b95a7", 0.55)), 255) for each in STATION_COLOURS], np.uint8)
_BAR_LINES = 11  # the bar's least width, in heights of a line of text
_BAR_HEIGHT_PX = 9
_MARGIN_PX = 8
_SHEET_OPACITY = 0.88
_NARROW_RANGE = 8  # under this, the bar's numbers have a decimal


@dataclass(frozen=True, eq=False)
class Heat:
    """A map to lay over the room, with the range of its colour bar."""

    title: str
    values: np.ndarray  # (y, x) over the floor, or one for each of `cells`
    low: float
    high: float
    cells: np.ndarray | None = None  # (n, 4, 3), anticlockwise from a wall's front, or from above
    best: tuple[float, float, float] | None = None
    is_by_station: bool = False  # the values are stations' numbers, from 0

    def reading(self, value: float) -> str:
        """A value of a floor map in words."""
        return f"Station {value + 1:.0f}" if self.is_by_station else f"{signed(value)} dB"

    @property
    def colours(self) -> np.ndarray:
        """The RGBA of each value. NaN is grey, but see `floor_colours`."""
        if self.is_by_station:
            return _STATION_TINTS[np.nan_to_num(self.values).astype(int) % len(_STATION_TINTS)]
        level = np.interp(np.nan_to_num(self.values), (self.low, max(self.high, self.low + 1e-9)), (0, 255))
        return np.where(np.isnan(self.values)[..., None], _GREY, _COLOURS[level.astype(int)])

    def floor_colours(self, geometry: Geometry, blank: tuple[int, int, int, int]) -> np.ndarray:
        """The RGBA (y, x, 4) of a floor map, in which NaN is blank. It is to be clipped to the outline.

        A cell whose middle is outside the outline has no value, but may reach into the room. It takes a neighbour's.
        """
        is_outside = ~geometry.covers(floor_centres(geometry, self.values.shape))
        values = self.values.copy()
        around = sliding_window_view(np.pad(self.values, 1, constant_values=np.nan), (3, 3))
        values[is_outside] = np.fmax.reduce(around[is_outside], (1, 2))
        return np.where(np.isnan(values)[..., None], np.array(blank, np.uint8), replace(self, values=values).colours)


def is_level(cells: np.ndarray) -> np.ndarray:
    """Which of the cells (n, 4, 3) lie on the floor or the ceiling."""
    return np.ptp(cells[..., 2], axis=1) == 0


def colour_bar_box(metrics: QFontMetrics, heat: Heat, view_width: float) -> QRectF:
    """Where the map's title and scale go: in the view's top right corner."""
    line = metrics.height()
    width = max(metrics.horizontalAdvance(heat.title), _BAR_LINES * line) + 2 * _MARGIN_PX
    return QRectF(view_width - _MARGIN_PX - width, _MARGIN_PX, width, 2 * line + 22)


def _paint_station_key(painter: QPainter, bar: QRectF, stations: int) -> None:
    width = bar.width() / stations
    for station in range(stations):
        swatch = QRectF(bar.left() + station * width, bar.top(), width, bar.height())
        painter.fillRect(swatch, QColor(*_STATION_TINTS[station % len(_STATION_TINTS)].tolist()))
        under = QRectF(swatch.left(), bar.bottom() + 2, width, painter.fontMetrics().height())
        painter.drawText(under, CENTRE, str(station + 1))


def paint_colour_bar(painter: QPainter, heat: Heat, theme: Theme, view_width: float) -> None:
    box = colour_bar_box(painter.fontMetrics(), heat, view_width)
    line = painter.fontMetrics().height()
    top = box.top()
    width = box.width() - 2 * _MARGIN_PX
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(see_through(theme.panel, _SHEET_OPACITY))
    painter.drawRoundedRect(box, 5, 5)
    bar = QRectF(box.left() + _MARGIN_PX, top + line + 7, width, _BAR_HEIGHT_PX)
    painter.setPen(theme.text)
    painter.drawText(QRectF(bar.left(), top + 4, width, line), LEFT, heat.title)
    if heat.is_by_station:
        _paint_station_key(painter, bar, int(heat.high) + 1)
        return
    ramp = QLinearGradient(bar.topLeft(), bar.topRight())
    ramp.setStops([(i / 255, QColor(*_COLOURS[i].tolist())) for i in range(0, 256, 15)])
    painter.fillRect(bar, ramp)
    decimals = 1 if heat.high - heat.low < _NARROW_RANGE else 0
    under_bar = QRectF(bar.left(), bar.bottom() + 2, width, line)
    for alignment, value in ((LEFT, heat.low), (CENTRE, (heat.low + heat.high) / 2), (RIGHT, heat.high)):
        painter.drawText(under_bar, alignment, signed(value, decimals))

"""Colours laid over the floor, the walls or the ceiling, and their colour bar."""

from dataclasses import dataclass

import numpy as np
from matplotlib import colormaps
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from beamroom_gui.widgets.controls import CENTRE, LEFT, RIGHT, signed
from beamroom_gui.widgets.theme import Theme, see_through

_COLOURS = colormaps["viridis"](np.linspace(0, 1, 256), bytes=True)
_GREY = np.array([120, 120, 120, 255], np.uint8)


@dataclass(frozen=True, eq=False)
class Heat:
    title: str
    values: np.ndarray  # (y, x) over the floor, or one for each of `cells`
    low: float
    high: float
    cells: np.ndarray | None = None  # (n, 4, 3), anticlockwise from the side on which each is seen
    best: tuple[float, float, float] | None = None
    see_through: bool = False

    @property
    def colours(self) -> np.ndarray:
        """NaN is grey."""
        level = np.interp(np.nan_to_num(self.values), (self.low, max(self.high, self.low + 1e-9)), (0, 255))
        return np.where(np.isnan(self.values)[..., None], _GREY, _COLOURS[level.astype(int)])


def paint_colour_bar(painter: QPainter, heat: Heat, theme: Theme, right: float, top: float) -> None:
    metrics = painter.fontMetrics()
    line = metrics.height()
    width = max(metrics.horizontalAdvance(heat.title), 11 * metrics.height())
    box = QRectF(right - width - 16, top, width + 16, 2 * line + 22)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(see_through(theme.panel, 0.88))
    painter.drawRoundedRect(box, 5, 5)
    bar = QRectF(box.left() + 8, top + line + 7, width, 9)
    ramp = QLinearGradient(bar.topLeft(), bar.topRight())
    ramp.setStops([(i / 255, QColor(*_COLOURS[i].tolist())) for i in range(0, 256, 15)])
    painter.fillRect(bar, ramp)
    painter.setPen(theme.text)
    painter.drawText(QRectF(bar.left(), top + 4, width, line), LEFT, heat.title)
    for alignment, value in ((LEFT, heat.low), (CENTRE, (heat.low + heat.high) / 2), (RIGHT, heat.high)):
        painter.drawText(
            QRectF(bar.left(), bar.bottom() + 2, width, line), alignment, signed(value, int(heat.high - heat.low < 8))
        )

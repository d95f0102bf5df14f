"""A drawing to scale, with the room that it makes on top, and its dimensions."""

from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette, QPen
from PySide6.QtWidgets import QGraphicsPathItem

from beamroom.plans.choosing import Chosen
from beamroom.plans.conversion import ImportedPlan
from beamroom.plans.drawing import Drawing
from beamroom.plans.lines import extent, lengths, ring_lines
from beamroom_gui.widgets.theme import blend

_MOST_LINES = 12_000  # of each kind, so that painting stays quick
_NOTHING = np.empty((0, 2, 2))
_DIMENSION_GAP = 0.04  # of the plan's size


class Sketch(NamedTuple):
    """What the preview shows: lines (n, 2, 2) in metres, or in the drawing's unit while that is not known."""

    left: np.ndarray = _NOTHING
    taken: np.ndarray = _NOTHING
    walls: np.ndarray = _NOTHING
    gaps: np.ndarray = _NOTHING
    people: np.ndarray = np.empty((0, 2))  # the station first
    extent_m: tuple[float, float] | None = None


def _longest(lines: np.ndarray) -> np.ndarray:
    return lines[np.argsort(-lengths(lines))[:_MOST_LINES]]


def sketch_of(drawing: Drawing, chosen: Chosen, imported: ImportedPlan | None) -> Sketch:
    """This is for the worker's thread."""
    left = _longest(drawing.lines_of(part for part in drawing.parts if part not in chosen and not part.is_hidden))
    taken = _longest(drawing.lines_of(chosen))
    if imported is None:
        return Sketch(left, taken)
    scenario = imported.scenario
    faces = [piece.face for piece in scenario.geometry.pieces if piece.opening is None and piece.face.bottom_m == 0]
    gaps = [(opening.from_m, opening.to_m) for opening in scenario.openings]
    columns = [ring_lines(obstacle.cuboid.footprint) for obstacle in scenario.obstacles]
    return Sketch(
        left=(left - imported.origin) * imported.metres_per_unit,
        taken=(taken - imported.origin) * imported.metres_per_unit,
        walls=np.concatenate([np.reshape([(face.left_m, face.right_m) for face in faces], (-1, 2, 2)), *columns]),
        gaps=np.reshape(gaps, (-1, 2, 2)),
        people=np.array([scenario.stations[0].position_m, *(user.position_m for user in scenario.users)])[:, :2],
        extent_m=imported.extent_m,
    )


class PlanPreview(pg.PlotWidget):
    def __init__(self, colours: QPalette) -> None:
        super().__init__(background=colours.base().color(), enableMenu=False)
        self.setAccessibleName("Preview of the plan")
        self.setToolTip("The wheel zooms, and a drag pans.")
        self.setMinimumSize(420, 280)
        self.setAspectLocked()
        self.disableAutoRange()
        self.hideButtons()
        for side in ("left", "bottom"):
            self.hideAxis(side)
        ink, paper, accent = colours.text().color(), colours.base().color(), colours.highlight().color()
        self._paths = {
            "left": self._add_path(blend(ink, paper, 0.85)),
            "taken": self._add_path(blend(ink, paper, 0.4)),
            "walls": self._add_path(accent, 2),
            "gaps": self._add_path(accent, 1, Qt.PenStyle.DotLine),
        }
        self._dimension_lines = self._add_path(ink)
        self._people = pg.ScatterPlotItem(pen=None, brush=ink, size=7)
        self.dimensions = [pg.TextItem(color=ink, anchor=(0.5, 0)), pg.TextItem(color=ink, anchor=(0.5, 1), angle=90)]
        for item in (self._people, *self.dimensions):
            self.addItem(item)
        self._bounds: tuple[float, ...] | None = None

    def _add_path(
        self, colour: QColor, width: int = 1, style: Qt.PenStyle = Qt.PenStyle.SolidLine
    ) -> QGraphicsPathItem:
        pen = QPen(colour, width, style)
        pen.setCosmetic(True)
        item = QGraphicsPathItem()
        item.setPen(pen)
        self.addItem(item)
        return item

    def show_sketch(self, sketch: Sketch) -> None:
        for name, item in self._paths.items():
            self._draw(item, getattr(sketch, name))
        symbols = ["t1" if number == 0 else "o" for number in range(len(sketch.people))]
        self._people.setData(pos=sketch.people, symbol=symbols)
        self._show_dimensions(sketch.extent_m)
        self._fit(sketch)

    @staticmethod
    def _draw(item: QGraphicsPathItem, lines: np.ndarray) -> None:
        item.setPath(pg.arrayToQPath(*lines.reshape(-1, 2).T, connect="pairs"))

    def _show_dimensions(self, extent_m: tuple[float, float] | None) -> None:
        for text in self.dimensions:
            text.setVisible(extent_m is not None)
        if extent_m is None:
            self._draw(self._dimension_lines, _NOTHING)
            return
        gap = _DIMENSION_GAP * max(extent_m)
        near, far = -0.75 * gap, -1.25 * gap
        lines = []
        for text, side, order in zip(self.dimensions, extent_m, (1, -1), strict=True):
            along_x = np.array([[(0, -gap), (side, -gap)], [(0, near), (0, far)], [(side, near), (side, far)]])
            lines.append(along_x[:, :, ::order])
            text.setText(f"{side:.2f} m")
            text.setPos(*(side / 2, -gap)[::order])
        self._draw(self._dimension_lines, np.concatenate(lines))

    def _fit(self, sketch: Sketch) -> None:
        """Show the whole plan, unless it is the one that the user may have zoomed into."""
        lines = np.array([[(0, 0), sketch.extent_m]]) if sketch.extent_m else sketch.taken
        lines = lines if len(lines) else sketch.left
        if not len(lines):
            return
        margin = _DIMENSION_GAP * extent(lines).max()
        (west, south), (east, north) = lines.min(axis=(0, 1)) - 2.5 * margin, lines.max(axis=(0, 1)) + margin
        if (west, south, east, north) != self._bounds:
            self._bounds = west, south, east, north
            self.setRange(xRange=(west, east), yRange=(south, north), padding=0)

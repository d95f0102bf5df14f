"""Viewers for each tile against time, as in the source paper's Fig. 4. A click seeks."""

from functools import partial

import numpy as np
from matplotlib import colormaps
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from beamroom.video.attention import viewers_per_tile
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import CENTRE, LEFT, RIGHT, smaller
from beamroom_gui.widgets.theme import DARK, Theme
from beamroom_gui.widgets.ticks import round_values
from beamroom_gui.worker import Worker

_COLUMNS = 600  # at most
_SHORTEST_S = 1e-3  # so that a timeline of one slot has a length


def _picture(fractions: np.ndarray) -> QImage:
    pixels = np.ascontiguousarray(colormaps["cividis"](fractions, bytes=True))
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBA8888).copy()


class AttentionMap(QWidget):
    def __init__(self, session: Session, file_work: Worker) -> None:
        super().__init__()
        self.session = session
        self.theme = DARK
        self._file_work = file_work
        self._is_new = Changes()
        self.counts: np.ndarray | None = None  # (tiles, times)
        self._image = QImage()
        self._scale = _picture(np.linspace(1, 0, 64)[:, None])
        self._version = 0  # of what is counted, so that a late count is not shown
        self.setMouseTracking(True)
        self.setFont(smaller(self.font(), 0.88))
        self.setMinimumWidth(200)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def restyle(self, theme: Theme) -> None:
        self.theme = theme

    @property
    def area(self) -> QRectF:
        line = self.fontMetrics().height()
        return QRectF(self.rect()).adjusted(34, line + 8, -44, -line - 4)

    def redraw(self) -> None:
        session = self.session
        scene = self.session.document.drawn_scene
        recording = scene.recording
        video = scene.video
        if self._is_new("counts", recording, video, scene.trace_time_s(0), session.playback.slots):
            self.counts = None
            self._version += 1
            if recording:
                ends = scene.trace_time_s(0), scene.trace_time_s(session.playback.slots - 1)
                times = np.linspace(*ends, min(session.playback.slots, _COLUMNS))
                show = partial(self._show, self._version)
                self._file_work.submit(partial(viewers_per_tile, recording, video, times), show)
        if self._is_new("cursor", session.playback.slot, self._version, self.theme):
            self.update()

    def _show(self, version: int, counts: np.ndarray) -> None:
        if version == self._version:
            self.counts = counts
            self._image = _picture(counts / max(counts.max(), 1))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        session = self.session
        area = self.area
        line = self.fontMetrics().height()
        with QPainter(self) as painter:
            painter.setPen(self.theme.text)
            painter.drawText(QRectF(area.left(), 3, self.width(), line), LEFT, "Viewers of each tile")
            painter.setPen(self.theme.muted)
            if self.counts is None:
                painter.fillRect(area, self.theme.field)
                painter.drawText(
                    area, CENTRE, "" if session.document.scene.recording else "Open head traces to see this."
                )
                return
            duration_s = max(session.document.scene.time_s(session.playback.slots - 1), _SHORTEST_S)
            painter.drawImage(area, self._image)
            self._paint_ticks(painter, len(self.counts), duration_s)
            self._paint_scale(painter, most=self.counts.max())
            x = area.left() + session.playback.time_s / duration_s * area.width()
            painter.setPen("#ffffff")
            painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))

    def _paint_ticks(self, painter: QPainter, tiles: int, duration_s: float) -> None:
        area = self.area
        line = self.fontMetrics().height()
        round_tiles = {1, *map(int, round_values(1, max(tiles, 5), 4))}
        for tile in round_tiles.intersection(range(1, tiles + 1)):
            y = area.top() + (tile - 0.5) / tiles * area.height()
            painter.drawText(QRectF(0, y - line / 2, area.left() - 4, line), RIGHT, str(tile))
        for time_s in round_values(0, duration_s, 6):
            x = area.left() + time_s / duration_s * area.width()
            painter.drawText(QRectF(x - 30, area.bottom() + 2, 60, line), CENTRE, f"{time_s:g} s")

    def _paint_scale(self, painter: QPainter, most: int) -> None:
        area = self.area
        line = self.fontMetrics().height()
        scale = QRectF(area.right() + 8, area.top(), 8, area.height())
        painter.drawImage(scale, self._scale)
        for y, viewers in ((scale.top(), most), (scale.bottom() - line, 0)):
            painter.drawText(QRectF(scale.right() + 3, y, 30, line), LEFT, str(viewers))

    def _fractions(self, event: QMouseEvent) -> tuple[float, float]:
        """How far across and down the map the pointer is, from 0 to 1."""
        area = self.area
        offset = event.position() - area.topLeft()
        return min(max(offset.x() / area.width(), 0), 1), min(max(offset.y() / area.height(), 0), 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.session.playback.seek(round(self._fractions(event)[0] * (self.session.playback.slots - 1)))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.mousePressEvent(event)
        elif self.counts is not None:
            across, down = self._fractions(event)
            tile = min(int(down * len(self.counts)), len(self.counts) - 1)
            column = round(across * (self.counts.shape[1] - 1))
            tip = f"Tile {tile + 1}: {self.counts[tile, column]} viewers. Click to seek."
            QToolTip.showText(event.globalPosition().toPoint(), tip, self)

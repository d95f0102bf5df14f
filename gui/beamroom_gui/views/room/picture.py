"""A picture of the room at any size."""

import copy
import math
from collections.abc import Callable

from PySide6.QtCore import QPoint, QRect, QTimer
from PySide6.QtGui import QImage, QPainter, QPicture

from beamroom_gui.views.room.view import RoomView

_PAUSE_MS = 10  # between tiles


class LargePicture:
    """The room as it is now, with at least `pixels` along its longer side. `deliver` gets it.

    OpenGL draws only on the GUI thread, so this draws a tile at a time, and the window keeps answering.
    """

    def __init__(self, room: RoomView, pixels: int, deliver: Callable[[QImage], None]) -> None:
        self._room = room
        self._pixels = pixels
        self._deliver = deliver
        self._is_cancelled = False
        self._begin()
        self._go_on_soon()

    def cancel(self) -> None:
        self._is_cancelled = True

    def _begin(self) -> None:
        room = self._room
        room.redraw()
        self._sight = room.sight._replace(still=True)
        self._camera = copy.copy(room.camera)
        self._canvas_size = room.canvas.size()
        self._tile_size = self._canvas_size * room.devicePixelRatioF()
        self._tiles_across = math.ceil(self._pixels / max(self._tile_size.toTuple()))
        self._tiles_done = 0
        self._whole = QImage(self._tile_size * self._tiles_across, QImage.Format.Format_RGB32)
        self._labels = QPicture()
        with QPainter(self._labels) as painter:
            room.labels.paint(painter)

    def _go_on_soon(self) -> None:
        QTimer.singleShot(_PAUSE_MS, self._room, lambda: self._go_on())

    def _go_on(self) -> None:
        if self._is_cancelled or self._room.closed:
            return
        if self._tiles_done == self._tiles_across**2:
            self._finish()
            return
        if self._room.canvas.size() != self._canvas_size:
            self._begin()
        self._draw_tile(*divmod(self._tiles_done, self._tiles_across))
        self._tiles_done += 1
        self._go_on_soon()

    def _draw_tile(self, row: int, column: int) -> None:
        room = self._room
        corner = QPoint(column * self._tile_size.width(), row * self._tile_size.height())
        room.stage.draw(self._sight, self._camera)
        with QPainter(self._whole) as painter:
            painter.drawImage(QRect(corner, self._tile_size), room.stage.image(self._tiles_across, row, column))
        room.stage.draw(room.sight._replace(still=False), room.camera)

    def _finish(self) -> None:
        scale = self._whole.width() / self._canvas_size.width()
        with QPainter(self._whole) as painter:
            painter.scale(scale, scale)
            self._labels.play(painter)
        self._room.stage.draw(self._room.sight, self._room.camera)
        self._deliver(self._whole)

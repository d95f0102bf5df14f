"""A picture of the room at any size. It is drawn a tile at a time, so that the window keeps answering."""

import copy
import math
from concurrent.futures import Future

from PySide6.QtCore import QObject, QPoint, QRect, QTimer
from PySide6.QtGui import QImage, QPainter, QPicture

from beamroom_gui.views.room.view import RoomView


class LargePicture(QObject):
    """Of the room as it is now, with at least `pixels` along its longer side. Cancelling `image` stops the work."""

    def __init__(self, room: RoomView, pixels: int) -> None:
        super().__init__(room)
        self.room = room
        self.pixels = pixels
        self.image: Future[QImage] = Future()
        self._begin()
        self._draw_next_soon()

    def _begin(self) -> None:
        room = self.room
        room.redraw()
        self._sight, self._camera = room.sight._replace(still=True), copy.copy(room.camera)
        self._size = room.canvas.size()
        self._done = 0
        self._tile = self._size * room.devicePixelRatioF()
        self._across = math.ceil(self.pixels / max(self._tile.toTuple()))
        self._whole, self._labels = QImage(self._tile * self._across, QImage.Format.Format_RGB32), QPicture()
        with QPainter(self._labels) as painter:
            room.labels.paint(painter)

    def _draw_next_soon(self) -> None:
        QTimer.singleShot(10, self, self._draw_next)

    def _draw_next(self) -> None:
        room = self.room
        if room.closed or self.image.cancelled():
            self.deleteLater()
        elif self._done < self._across**2:
            if room.canvas.size() != self._size:
                self._begin()
            self._draw_tile(*divmod(self._done, self._across))
            self._done += 1
            self._draw_next_soon()
        else:
            with QPainter(self._whole) as painter:
                painter.scale(*[self._whole.width() / self._size.width()] * 2)
                self._labels.play(painter)
            room.stage.draw(room.sight, room.camera)
            self.deleteLater()
            if self.image.set_running_or_notify_cancel():
                self.image.set_result(self._whole)

    def _draw_tile(self, row: int, column: int) -> None:
        room = self.room
        corner = QPoint(column * self._tile.width(), row * self._tile.height())
        room.stage.draw(self._sight, self._camera)
        with QPainter(self._whole) as painter:
            painter.drawImage(QRect(corner, self._tile), room.stage.image(self._across, row, column))
        room.stage.draw(room.sight._replace(still=False), room.camera)

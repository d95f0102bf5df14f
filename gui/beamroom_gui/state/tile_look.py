"""How the tiles are drawn."""

from PySide6.QtCore import QBuffer, QObject, QSize, Signal
from PySide6.QtGui import QImage, QImageReader

from beamroom.plotting.looks import TILE_MODES

_BACKDROP_SIZE = QSize(1024, 512)


class TileLook(QObject):
    """What the tiles' shade shows, and the equirectangular picture behind them, which the headset view shows too."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.mode = TILE_MODES[0]
        self.jpeg: bytes | None = None
        self.backdrop: QImage | None = None  # a small copy

    def set_mode(self, mode: str) -> None:
        self.mode = mode
        self.changed.emit()

    def set_picture(self, jpeg: bytes | None) -> None:
        """Use a picture as a snapshot stores it. One that cannot be read is none."""
        file = QBuffer()
        file.setData(jpeg or b"")
        reader = QImageReader(file)
        reader.setScaledSize(_BACKDROP_SIZE)  # which JPEG decodes several times sooner
        picture = reader.read()
        self.backdrop, self.jpeg = (None, None) if picture.isNull() else (picture, jpeg)
        self.changed.emit()

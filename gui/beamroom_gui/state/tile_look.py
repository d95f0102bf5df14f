"""How the tiles are drawn."""

from PySide6.QtCore import QObject, QSize, Signal
from PySide6.QtGui import QImage

from beamroom.plotting.looks import TILE_MODES

BACKDROP_SIZE = QSize(1024, 512)


class TileLook(QObject):
    """What the tiles' shade shows, and the equirectangular picture behind them."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.mode = TILE_MODES[0]
        self.backdrop: QImage | None = None

    def set_mode(self, mode: str) -> None:
        self.mode = mode
        self.changed.emit()

    def set_backdrop(self, picture: QImage | None) -> None:
        self.backdrop = picture
        self.changed.emit()

    def restore_backdrop(self, jpeg: bytes) -> None:
        picture = QImage.fromData(jpeg)
        self.set_backdrop(None if picture.isNull() else picture.scaled(BACKDROP_SIZE))

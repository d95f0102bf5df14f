"""An equirectangular picture behind the tile grid."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage, QImageReader
from PySide6.QtWidgets import QFileDialog

from beamroom.common.errors import InputError
from beamroom_gui.services.files import Files
from beamroom_gui.views.tile_view import TileView

_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff")
_SIZE = QSize(1024, 512)


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def _read(path: Path) -> QImage:
    reader = QImageReader(str(path))
    reader.setDecideFormatFromContent(True)
    reader.setScaledSize(_SIZE)
    picture = reader.read()
    if picture.isNull():
        raise InputError(f"{path}: cannot read the picture: {reader.errorString().lower()}")
    return picture


class Pictures:
    def __init__(self, files: Files, tiles: TileView) -> None:
        self.files = files
        self.tiles = tiles

    def choose(self) -> None:
        kinds = f"Pictures ({' '.join(f'*{suffix}' for suffix in _SUFFIXES)})"
        if path := QFileDialog.getOpenFileName(self.files.parent, "Open a 360° picture", str(self.files.folder), kinds)[
            0
        ]:
            self.open(Path(path))

    def open(self, path: Path) -> None:
        self.files.in_background(f"Opening {path.name}…", partial(_read, path), self._show)

    def show_stored(self, jpeg: bytes) -> None:
        self._show(None if (picture := QImage.fromData(jpeg)).isNull() else picture.scaled(_SIZE))

    def clear(self) -> None:
        self._show(None)

    def _show(self, picture: QImage | None) -> None:
        self.tiles.picture = picture
        self.tiles.update()
        self.files.session.changed.emit(True)

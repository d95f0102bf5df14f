"""Opening a picture to go behind the tiles, and encoding pictures."""

from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage, QImageReader

from beamroom.common.errors import InputError
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.services.file_work import FileWork
from beamroom_gui.state.tile_look import BACKDROP_SIZE, TileLook

_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff")
_QUALITY = {"PNG": 70, "JPEG": 90}  # for PNG it trades size for speed, and loses nothing


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def encoded(image: QImage, kind: Literal["PNG", "JPEG"] = "PNG") -> bytes:
    buffer = QBuffer()
    image.save(buffer, kind, _QUALITY[kind])  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _read(path: Path) -> QImage:
    reader = QImageReader(str(path))
    reader.setDecideFormatFromContent(True)
    reader.setScaledSize(BACKDROP_SIZE)
    picture = reader.read()
    if picture.isNull():
        raise InputError(f"{path}: cannot read the picture: {reader.errorString().lower()}")
    return picture


class Pictures:
    def __init__(self, look: TileLook, dialogs: Dialogs, file_work: FileWork) -> None:
        self._look = look
        self._dialogs = dialogs
        self._file_work = file_work

    def choose(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in _SUFFIXES)
        if path := self._dialogs.choose_file("Open a 360° picture", f"Pictures ({patterns})"):
            self.open(path)

    def open(self, path: Path) -> None:
        self._file_work.submit_aloud(f"Opening {path.name}…", partial(_read, path), self._look.set_backdrop)

    def clear(self) -> None:
        self._look.set_backdrop(None)

"""Opening a 360° picture for the tiles and the headset view, and encoding pictures."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage

from beamroom.plotting.headset.panorama import open_panorama
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.services.file_work import FileWork
from beamroom_gui.state.notices import Notices
from beamroom_gui.state.tile_look import TileLook

_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff")
_PNG_QUALITY = 70  # it trades size for speed, and loses nothing


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def encoded(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG", _PNG_QUALITY)  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _read(path: Path) -> tuple[bytes, list[str]]:
    panorama, notes = open_panorama(path)
    return panorama.as_jpeg(), notes


class Pictures:
    def __init__(self, look: TileLook, notices: Notices, dialogs: Dialogs, file_work: FileWork) -> None:
        self._look = look
        self._notices = notices
        self._dialogs = dialogs
        self._file_work = file_work

    def choose(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in _SUFFIXES)
        if path := self._dialogs.choose_file("Open a 360° picture", f"Pictures ({patterns})"):
            self.open(path)

    def open(self, path: Path) -> None:
        self._file_work.submit_aloud(f"Opening {path.name}…", partial(_read, path), self._use)

    def _use(self, read: tuple[bytes, list[str]]) -> None:
        jpeg, notes = read
        self._look.set_picture(jpeg)
        if notes:
            self._notices.inform(" ".join(notes))

    def clear(self) -> None:
        self._look.set_picture(None)

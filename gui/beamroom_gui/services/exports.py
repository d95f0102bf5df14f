"""The File menu's exports. Pictures of the window are its own, and the rest are what `beamroom export` writes."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from beamroom.api.exporting import TileShade, View, export
from beamroom.common.files import replacing
from beamroom.common.progress import Progress
from beamroom.io.snapshot import save_snapshot
from beamroom.playback.snapshot import Snapshot
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.services.headset_export import capture_headset
from beamroom_gui.services.pictures import encoded
from beamroom_gui.services.snapshots import Snapshots
from beamroom_gui.state.headset import Headset
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import plain_text
from beamroom_gui.worker import Policy, Worker

_ROOM_PIXELS = 3600  # at least, along its longer side
_VECTOR = {".pdf": "PDF", ".svg": "SVG"}
_SHADES: dict[str, TileShade] = {"Viewers": "viewers", "Bitrate": "bitrate", "Common share": "common-share"}


class Export(NamedTuple):
    text: str
    kinds: dict[str, str]  # by suffix
    view: View | None = None


EXPORTS = {
    "data": Export("&Data for MATLAB, NumPy or a spreadsheet…", {".mat": "MATLAB", ".npz": "NumPy", ".csv": "Metrics"}),
    "window": Export("Picture of the &window…", {".png": "PNG"}, "window"),
    "room": Export("Large picture of the &room…", {".png": "PNG", **_VECTOR}, "room"),
    "plots": Export("&Plots…", {**_VECTOR, ".png": "PNG"}, "plots"),
    "tiles": Export("&Tiles…", {**_VECTOR, ".png": "PNG"}, "tiles"),
    "headset": Export("&Headset view…", {".png": "PNG", ".gif": "Animation", **_VECTOR}, "headset"),
    "replay": Export("&Animation of what has been played…", {".gif": "GIF"}),
    "page": Export("Web pa&ge…", {".html": "Web page"}),
}


class Drawing(Protocol):
    """A picture that takes a while to draw."""

    def cancel(self) -> None: ...


DrawRoom = Callable[[int, Callable[[QImage], None]], Drawing]  # given its size in pixels, and who gets it


def _write_picture(image: QImage, target: Path) -> list[str]:
    with replacing(target) as scratch:
        scratch.write_bytes(encoded(image))
    return []


def _write_as_the_command(
    snapshot: Callable[[], Snapshot], target: Path, view: View | None, shade: TileShade, title: str
) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "snapshot.h5")
        save_snapshot(snapshot(), source, channels=False)
        return export(source, target, view, shade=shade, title=title, force=True)  # the save dialog has asked


class Exports(QObject):
    """One export runs at a time."""

    progressed = Signal(Progress)
    running_changed = Signal(bool)

    def __init__(
        self,
        session: Session,
        headset: Headset,
        snapshots: Snapshots,
        dialogs: Dialogs,
        picture_of_window: Callable[[], QImage],
        draw_room: DrawRoom,
    ) -> None:
        super().__init__()
        self._session = session
        self._headset = headset
        self._snapshots = snapshots
        self._dialogs = dialogs
        self._picture_of_window = picture_of_window
        self._draw_room = draw_room
        self._drawing: Drawing | None = None
        self._worker = Worker("exports", Policy.NEWEST_WINS)
        self._worker.progressed.connect(self.progressed)
        self._worker.busy_changed.connect(self.running_changed)
        self._worker.failed.connect(session.notices.complain)

    @property
    def running(self) -> bool:
        return self._drawing is not None or self._worker.busy

    def export(self, name: str, path: Path | None = None) -> None:
        session = self._session
        if self.running:
            session.notices.complain("One export is still being written.")
            return
        session.playback.set_playing(False)
        target = path or self._choose_target(name)
        if target is None:
            return
        view = EXPORTS[name].view
        is_png = target.suffix.lower() == ".png"
        if is_png and view == "window":
            session.notices.clear()
            self._save_picture(target, self._picture_of_window())
        elif is_png and view == "room":
            session.notices.clear()
            self._drawing = self._draw_room(_ROOM_PIXELS, partial(self._save_picture, target))
            self.running_changed.emit(True)
        elif view == "headset":
            self._write(target, capture_headset(session, self._headset, target))
        else:
            shade = _SHADES[session.tile_look.mode]
            snapshot = self._snapshots.capture()
            self._write(target, partial(_write_as_the_command, snapshot, target, view, shade, session.document.stem))
        self.progressed.emit(Progress(0, f"Exporting {target.name}"))

    def cancel(self) -> None:
        self._worker.cancel()
        if self._drawing:
            self._drawing.cancel()
            self._drawing = None
            self.running_changed.emit(False)

    def shut_down(self) -> None:
        self.cancel()
        self._worker.shut_down()

    def _choose_target(self, name: str) -> Path | None:
        chosen = EXPORTS[name]
        stem = self._session.document.stem
        if chosen.view:
            stem += f"-{name}"
        return self._dialogs.choose_target(plain_text(chosen.text), chosen.kinds, stem)

    def _save_picture(self, target: Path, image: QImage) -> None:
        self._drawing = None
        self._write(target, partial(_write_picture, image, target))

    def _write(self, target: Path, work: Callable[[], list[str]]) -> None:
        """`work` writes the file, and returns notes on it."""
        self._worker.submit(work, lambda notes: self._session.notices.inform(" ".join([f"Exported {target}.", *notes])))

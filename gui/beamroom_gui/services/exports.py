"""The File menu's exports. Pictures of the window are its own; the rest are what `beamroom export` writes."""

import tempfile
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QBuffer, QSize, Qt
from PySide6.QtGui import QImage

from beamroom.api.exporting import TileShade, View, export
from beamroom.common import progress
from beamroom.common.files import replacing
from beamroom.io.snapshot import save_snapshot
from beamroom.playback.snapshot import Snapshot
from beamroom_gui.services.background import Job, Work
from beamroom_gui.views.room.picture import LargePicture

if TYPE_CHECKING:
    from beamroom_gui.app.window import MainWindow

_ROOM_PIXELS = 3600  # at least, along its longer side
_VECTOR = {".pdf": "PDF", ".svg": "SVG"}
_SHADES: dict[str, TileShade] = {"Viewers": "viewers", "Bitrate": "bitrate", "Common share": "common-share"}


class Export(NamedTuple):
    text: str
    kinds: dict[str, str]
    view: View | None = None


EXPORTS = {
    "data": Export("&Data for MATLAB, NumPy or a spreadsheet…", {".mat": "MATLAB", ".npz": "NumPy", ".csv": "Metrics"}),
    "window": Export("Picture of the &window…", {".png": "PNG"}, "window"),
    "room": Export("Large picture of the &room…", {".png": "PNG", **_VECTOR}, "room"),
    "plots": Export("&Plots…", {**_VECTOR, ".png": "PNG"}, "plots"),
    "tiles": Export("&Tiles…", {**_VECTOR, ".png": "PNG"}, "tiles"),
    "replay": Export("&Animation of what has been played…", {".gif": "GIF"}),
    "page": Export("Web pa&ge…", {".html": "Web page"}),
}


def encoded(image: QImage, kind: str = "PNG") -> bytes:
    buffer = QBuffer()
    image.save(buffer, kind, 70 if kind == "PNG" else 90)  # type: ignore[call-overload]
    return bytes(buffer.data().data())


class Exports(Job):
    def __init__(self, main: "MainWindow") -> None:
        super().__init__("")
        self.main = main
        self.setObjectName("banner")
        self.running_changed.connect(self._show_while_running)
        self.hide()

    def _show_while_running(self, running: bool) -> None:
        self.setVisible(running)
        if not running and self.words.text():
            self.main.banner.say(self.words.text())

    def snapshot(self) -> Callable[[], Snapshot]:
        """The present state. Its pictures are encoded when this is called, which can be off the GUI thread."""
        main = self.main
        session = self.main.session
        session.end_gesture()
        state = Snapshot.of(session.history, session.slot, main.room.camera.state)
        room = main.room.picture()
        behind = main.tiles.picture
        small = room.scaled(
            QSize(640, 400), Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        return lambda: replace(
            state.with_slot_on_show(), picture=encoded(small), backdrop=encoded(behind, "JPEG") if behind else None
        )

    def export_snapshot(self, path: Path | None = None) -> None:
        files = self.main.files
        snapshot = self.snapshot()
        if (target := path or files.ask_where("Save snapshot", {".h5": "Snapshot"})) is None:
            return

        def report(with_channels: bool) -> None:
            files.remember(target)
            omitted = (
                "" if with_channels else " For size, it has only this slot's channels; the scenario rebuilds the rest."
            )
            files.banner.say(f"Exported {target}.{omitted}", problem=False)

        files.in_background(f"Exporting {target.name}…", lambda: save_snapshot(snapshot(), target), report)

    def export(self, name: str, path: Path | None = None) -> None:
        main = self.main
        (text, kinds, view) = EXPORTS[name]
        if self.running:
            main.banner.say("One export is still being written.")
            return
        main.session.set_playing(False)
        ending = f"-{name}" * (view is not None)
        if (target := path or main.files.ask_where(text.replace("&", "").rstrip("…"), kinds, ending)) is None:
            return
        is_picture = target.suffix.lower() == ".png" and view in ("window", "room")
        self._start_writing(
            target, self._own_picture(view, target) if is_picture else self._as_the_command(view, target)
        )

    def _own_picture(self, view: View | None, target: Path) -> Work:
        self.main.banner.hide()
        image: Future[QImage] = Future()
        if view == "window":
            image.set_result(self.main.grab().toImage())
        else:
            image = LargePicture(self.main.room, _ROOM_PIXELS).image

        def work() -> list[str]:
            try:
                while not wait([image], 0.05).done:
                    progress.checkpoint()
            finally:
                image.cancel()
            with replacing(target) as scratch:
                scratch.write_bytes(encoded(image.result()))
            return []

        return work

    def _as_the_command(self, view: View | None, target: Path) -> Work:
        snapshot = self.snapshot()
        shade = _SHADES[self.main.tiles.mode]
        title = Path(self.main.session.document.name).stem

        def work() -> list[str]:
            with tempfile.TemporaryDirectory() as folder:
                save_snapshot(snapshot(), source := Path(folder, "snapshot.h5"), channels=False)
                return export(source, target, view, shade=shade, title=title, force=True)  # the save dialog has asked

        return work

    def _start_writing(self, target: Path, work: Work) -> None:
        self.start(
            f"Exporting {target.name}",
            work,
            lambda notes: self.main.banner.say(" ".join([f"Exported {target}.", *notes]), problem=False),
        )

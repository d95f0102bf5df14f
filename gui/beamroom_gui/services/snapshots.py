"""Taking a snapshot of the window's state, saving it, and going back to one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage

from beamroom.io.replay import open_result
from beamroom.io.snapshot import save_snapshot
from beamroom.playback.snapshot import Snapshot
from beamroom.plotting.camera import Camera
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.services.file_work import FileWork
from beamroom_gui.services.pictures import encoded
from beamroom_gui.services.recent import RecentFiles
from beamroom_gui.state.session import Session

_COVER_SIZE = QSize(640, 400)


def _finish(snapshot: Snapshot, cover: QImage, jpeg: bytes | None) -> Snapshot:
    return replace(snapshot.with_slot_on_show(), picture=encoded(cover), backdrop=jpeg)


class Snapshots:
    def __init__(
        self,
        session: Session,
        camera: Camera,
        picture_of_room: Callable[[], QImage],
        dialogs: Dialogs,
        file_work: FileWork,
        recent: RecentFiles,
    ) -> None:
        self._session = session
        self._camera = camera
        self._picture_of_room = picture_of_room
        self._dialogs = dialogs
        self._file_work = file_work
        self._recent = recent

    def capture(self) -> Callable[[], Snapshot]:
        """Capture the present state. The function that is returned does the slow rest, on any thread."""
        session = self._session
        session.document.end_gesture()
        snapshot = Snapshot.of(session.playback.history, session.playback.slot, self._camera.state)
        cover = self._picture_of_room().scaled(
            _COVER_SIZE, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        return partial(_finish, snapshot, cover, session.tile_look.jpeg)

    def save(self, path: Path | None = None) -> None:
        snapshot = self.capture()
        target = path or self._choose_target()
        if target is None:
            return

        def report(with_channels: bool) -> None:
            self._recent.remember(target)
            words = f"Exported {target}."
            if not with_channels:
                words += " For size, it has only this slot's channels; the scenario rebuilds the rest."
            self._session.notices.inform(words)

        self._file_work.submit_aloud(f"Exporting {target.name}…", lambda: save_snapshot(snapshot(), target), report)

    def save_copy(self, path: Path) -> None:
        """Save a stored snapshot elsewhere. It is written anew, since it names its traces from its own folder."""
        if target := self._choose_target():
            self._file_work.submit_aloud(
                "Saving…",
                lambda: save_snapshot(open_result(path), target),
                lambda _: self._session.notices.inform(f"Saved {target}."),
            )

    def go_back(self, path: Path) -> None:
        self._file_work.submit_aloud("Going back…", partial(open_result, path), self._return_to)

    def _return_to(self, snapshot: Snapshot) -> None:
        self._session.return_to(snapshot)
        if snapshot.camera is not None:
            self._camera.restore(snapshot.camera)

    def _choose_target(self) -> Path | None:
        return self._dialogs.choose_target("Save snapshot", {".h5": "Snapshot"}, self._session.document.stem)

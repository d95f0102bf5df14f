"""Unsaved edits are kept on disk as they are made, and offered back after a crash."""

import secrets
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, Qt, QTimer
from PySide6.QtWidgets import QMessageBox

from beamroom.common.errors import InputError
from beamroom.common.files import make_folder
from beamroom.io.stored_scene import load_scene, save_scene
from beamroom.simulation.scene import Scene
from beamroom_gui.services.files import Files
from beamroom_gui.widgets.theme import Theme

_DELAY_MS = 500


def _lock(path: Path) -> QLockFile:
    """Qt takes a lock whose process has gone as free, however young it is."""
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock


class Recovery:
    def __init__(self, files: Files, folder: Path) -> None:
        self.files = files
        self.session = files.session
        self.folder = folder
        self.path = folder / f"{secrets.token_hex(6)}.h5"
        self._lock = _lock(self.path)
        self._kept: Scene | None = None
        self._timer = QTimer(files.parent, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._keep)

    @property
    def _unsaved(self) -> Scene | None:
        scene = self.session.scene
        return scene if self.session.document.modified and isinstance(scene, Scene) else None

    def restyle(self, theme: Theme) -> None:
        pass

    def redraw(self) -> None:
        if not (self.session.in_gesture or self._timer.isActive()) and self._unsaved is not self._kept:
            self._timer.start()

    def _keep(self) -> None:
        self._kept, name = self._unsaved, self.session.document.name
        self.files.tasks.start(lambda scene=self._kept: self._write(scene, name), lambda _: None, self._warn)  # type: ignore[misc]

    def _write(self, scene: Scene | None, name: str) -> None:
        if scene is None:
            self.path.unlink(missing_ok=True)
        else:
            make_folder(self.folder)
            self._lock.isLocked() or self._lock.tryLock(0)
            save_scene(scene, name, self.path)

    def _warn(self, error: InputError) -> None:
        self.files.banner.say(f"Edits cannot be kept against a crash, so save often. {error}")

    def close(self, keep: bool) -> None:
        """`keep` is for an ending at which nobody could be asked, such as logging out."""
        self._timer.stop()
        with suppress(InputError, OSError):
            self._write(self._unsaved if keep else None, self.session.document.name)
        self._lock.unlock()

    def offer(self) -> None:
        """Those of windows that are still open are left alone."""
        for path in sorted(self.folder.glob("*.h5"), key=lambda path: -path.stat().st_mtime):
            if (lock := _lock(path)).tryLock(0):
                try:
                    restored = self._ask(path)
                except InputError as error:
                    self.files.complain(error)
                    path.replace(path.with_suffix(".damaged"))
                    restored = False
                lock.unlock()
                if restored:
                    return

    def _ask(self, path: Path) -> bool:
        (scene, name) = load_scene(path)
        roles = QMessageBox.ButtonRole
        box = QMessageBox(
            QMessageBox.Icon.Question,
            "Unsaved changes",
            f"Beamroom ended with unsaved changes to {name}.",
            parent=self.files.parent,
        )
        box.setTextFormat(Qt.TextFormat.PlainText)
        restore = box.addButton("Restore them", roles.AcceptRole)
        discard = box.addButton("Discard", roles.DestructiveRole)
        box.addButton("Ask next time", roles.RejectRole)
        box.setDefaultButton(restore)
        box.exec()
        chosen = box.clickedButton()
        box.deleteLater()
        if chosen is restore:
            self.files.show(scene, name, unsaved=True)
            self._write(scene, name)  # the new copy first, so that there is always one
        if chosen in (restore, discard):
            path.unlink()
        return chosen is restore

"""Unsaved edits are kept on disk as they are made, and offered back after a crash."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from beamroom.common.errors import InputError
from beamroom.common.files import make_folder
from beamroom.io.stored_scene import load_scene, save_scene
from beamroom.simulation.scene import Scene
from beamroom_gui.services.dialogs import Answer, Dialogs, Role
from beamroom_gui.state.document import Document
from beamroom_gui.state.notices import Notices
from beamroom_gui.worker import Worker

_DELAY_MS = 500
_RESTORE = Answer("Restore them", Role.AcceptRole)
_DISCARD = Answer("Discard", Role.DestructiveRole)
_LATER = Answer("Ask next time", Role.RejectRole)


def _lock_for(path: Path) -> QLockFile:
    """The lock on a kept file. Qt takes one whose process has gone as free, however young it is."""
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock


class Recovery(QObject):
    def __init__(
        self,
        folder: Path,
        document: Document,
        notices: Notices,
        dialogs: Dialogs,
        file_work: Worker,
        open_unsaved: Callable[[Scene, str], None],
    ) -> None:
        super().__init__()
        self.folder = folder
        self.path = folder / f"{secrets.token_hex(6)}.h5"
        self._document = document
        self._notices = notices
        self._dialogs = dialogs
        self._file_work = file_work
        self._open_unsaved = open_unsaved
        self._lock = _lock_for(self.path)
        self._kept: Scene | None = None
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._keep)

    @property
    def _unsaved(self) -> Scene | None:
        scene = self._document.scene
        return scene if self._document.modified and isinstance(scene, Scene) else None

    def keep_up(self) -> None:
        if not (self._document.in_gesture or self._timer.isActive()) and self._unsaved is not self._kept:
            self._timer.start()

    def _keep(self) -> None:
        self._kept = self._unsaved
        self._file_work.submit(partial(self._write, self._kept, self._document.name), on_failure=self._warn)

    def _write(self, scene: Scene | None, name: str) -> None:
        if scene is None:
            self.path.unlink(missing_ok=True)
            return
        make_folder(self.folder)
        if not self._lock.isLocked():
            self._lock.tryLock(0)
        save_scene(scene, name, self.path)

    def _warn(self, error: InputError) -> None:
        self._notices.complain(f"Edits cannot be kept against a crash, so save often. {error}")

    def shut_down(self, keep_edits: bool) -> None:
        """`keep_edits` is for an ending at which nobody could be asked, such as logging out."""
        self._timer.stop()
        with suppress(InputError, OSError):
            self._write(self._unsaved if keep_edits else None, self._document.name)
        self._lock.unlock()

    def offer(self) -> None:
        """Offer the edits that earlier windows left, newest first. Those of windows still open are left alone."""
        for path in sorted(self.folder.glob("*.h5"), key=lambda path: path.stat().st_mtime, reverse=True):
            lock = _lock_for(path)
            if lock.tryLock(0):
                is_restored = self._offer_file(path)
                lock.unlock()
                if is_restored:
                    return

    def _offer_file(self, path: Path) -> bool:
        try:
            return self._ask(path)
        except InputError as error:
            self._notices.complain(error)
            path.replace(path.with_suffix(".damaged"))
            return False

    def _ask(self, path: Path) -> bool:
        scene, name = load_scene(path)
        question = f"Beamroom ended with unsaved changes to {name}."
        answer = self._dialogs.ask("Unsaved changes", question, _RESTORE, _DISCARD, _LATER, default=_RESTORE)
        if answer is _RESTORE:
            self._open_unsaved(scene, name)
            self._write(scene, name)  # the new copy first, so that there is always one
        if answer in (_RESTORE, _DISCARD):
            path.unlink()
        return answer is _RESTORE

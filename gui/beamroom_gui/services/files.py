"""The File menu: scenarios and snapshots. Whatever fails leaves the open scene as it was."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from beamroom.common.errors import InputError
from beamroom.common.outputs import WouldReplace
from beamroom.io.foreign import is_foreign
from beamroom.io.layout import is_hdf5
from beamroom.io.replay import open_result
from beamroom.io.sources import open_scene
from beamroom.playback.snapshot import Snapshot
from beamroom.plotting.camera import Camera
from beamroom.scenario import built_in_names, save_scenario
from beamroom.simulation.scene import Scene, with_room
from beamroom_gui.services.tasks import Tasks
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import Banner

_RECENT = 8
_KEEPING, _LOSING = QMessageBox.ButtonRole.AcceptRole, QMessageBox.ButtonRole.DestructiveRole


def ask(parent: QWidget, title: str, question: str, choices: dict[str, QMessageBox.ButtonRole]) -> str | None:
    """The choice that the user makes, or None for Cancel, which Enter and Esc both give."""
    box = QMessageBox(QMessageBox.Icon.Question, title, question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = {text: box.addButton(text, role) for text, role in choices.items()}
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    box.deleteLater()
    return next((text for text, button in buttons.items() if button is box.clickedButton()), None)


class Files:
    def __init__(
        self, parent: QWidget, session: Session, camera: Camera, banner: Banner, preferences: QSettings
    ) -> None:
        self.parent = parent
        self.session = session
        self.camera = camera
        self.banner = banner
        self.preferences = preferences
        self.tasks = Tasks()

    @property
    def recent(self) -> list[str]:
        return list(self.preferences.value("recent", [], list))  # type: ignore[call-overload]

    def remember(self, path: Path) -> None:
        name = str(path.resolve())
        self.preferences.setValue("recent", [name, *(other for other in self.recent if other != name)][:_RECENT])

    @property
    def folder(self) -> Path:
        return Path(self.recent[0]).parent if self.recent else Path.cwd()

    def in_background(
        self,
        doing: str,
        work: Callable[[], Any],
        done: Callable[[Any], None],
        failed: Callable[[InputError], None] | None = None,
    ) -> None:
        def finish(then: Callable[[Any], None], outcome: Any) -> None:
            self.banner.withdraw(doing)
            then(outcome)

        self.banner.say(doing, problem=False)
        self.tasks.start(work, partial(finish, done), partial(finish, failed or self.complain))

    def complain(self, error: InputError) -> None:
        self.banner.say(str(error))
        self.session.changed.emit(True)

    def may_discard(self) -> bool:
        """Offer to save unsaved edits. False means stay."""
        document = self.session.document
        button = QMessageBox.StandardButton
        if not document.modified:
            return True
        question = f"Save your changes to {document.name}?"
        box = QMessageBox(QMessageBox.Icon.Question, "Unsaved changes", question, parent=self.parent)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setStandardButtons(button.Save | button.Discard | button.Cancel)
        box.setDefaultButton(button.Save)
        answer = box.exec()
        box.deleteLater()
        return self.save() if answer == button.Save else answer == button.Discard

    def choose_and_open(self) -> None:
        kinds = "Scenarios, snapshots and channels (*.toml *.h5 *.hdf5 *.mat *.npz);;All files (*)"
        if path := QFileDialog.getOpenFileName(self.parent, "Open", str(self.folder), kinds)[0]:
            self.open(path)

    def open(self, source: str) -> None:
        """A built-in name, a scenario or a snapshot."""

        def show(opening: Scene | Snapshot) -> None:
            document = self.session.document
            was_modified = document.modified
            if not self.may_discard():
                return
            overwritten = was_modified and not document.modified and document.path == Path(source).resolve()
            self.open(source) if overwritten else self.show(opening, source)

        read = open_result if is_hdf5(source) or is_foreign(source) else open_scene
        self.in_background(f"Opening {Path(source).name}…", lambda: read(source), show)

    def show(self, opening: Scene | Snapshot, source: str, unsaved: bool = False) -> None:
        self.camera.reset()
        if isinstance(opening, Snapshot):
            self.session.clock.playing = False
            if opening.camera is not None:
                self.camera.restore(opening.camera)
        self.session.open(opening, source)
        if unsaved:
            self.session.document.mark_unsaved()
        elif source not in built_in_names():
            self.remember(Path(source))

    def ask_where(
        self, title: str, kinds: dict[str, str], ending: str = "", parent: QWidget | None = None
    ) -> Path | None:
        """`kinds` names each suffix. A name typed without one takes that of the kind that is chosen."""
        filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
        parent = parent or self.parent
        suggestion = (
            self.folder / f"{Path(self.session.document.name).stem}{ending}{next(iter(kinds)) * (len(kinds) == 1)}"
        )
        chosen, kind = QFileDialog.getSaveFileName(parent, title, str(suggestion), ";;".join(filters))
        if not chosen or Path(chosen).suffix.lower() in kinds:
            return Path(chosen) if chosen else None
        # The dialog has not asked about the name with its suffix.
        path = Path(chosen + filters.get(kind, next(iter(kinds))))
        replace = not path.exists() or QMessageBox.question(parent, title, "That file exists. Replace it?")
        return path if replace in (True, QMessageBox.StandardButton.Yes) else None

    def may_replace(self, refusal: WouldReplace, parent: QWidget | None = None) -> bool:
        """Ask about a file that no save dialog has asked about."""
        question = f"{refusal.path}: {refusal.cause}. Replace it?"
        return ask(parent or self.parent, "Replace a file", question, {"Replace": _LOSING}) == "Replace"

    def reload(self) -> None:
        document = self.session.document

        def use(scene: Scene) -> None:
            if self.session.document is document and document.path:
                self.session.reload(scene, document.path)

        if path := document.path:
            self.in_background(f"Reloading {path.name}…", lambda: open_scene(path), use)

    def notice_outside_change(self) -> None:
        if self.session.document.changed_outside:
            notice = f"{self.session.document.name} has been changed outside Beamroom. File ▸ Reload takes that in."
            self.banner.say(notice, problem=False)

    def save(self) -> bool:
        """Returns whether the scene is now on disk."""
        document = self.session.document
        if not document.changed_outside:
            return self.save_as(document.path)
        question = f"{document.name} has been changed outside Beamroom. Saving over it would lose those changes."
        choices = {"Reload": _KEEPING, "Save as…": _KEEPING, "Overwrite": _LOSING}
        answer = ask(self.parent, "The file has changed", question, choices)
        if answer == "Reload":
            self.reload()
        if answer == "Save as…":
            return self.save_as()
        return answer == "Overwrite" and self.save_as(document.path)

    def save_as(self, path: Path | None = None) -> bool:
        if (path := path or self.ask_where("Save scenario", {".toml": "Scenario"})) is None:
            return False
        try:
            save_scenario(with_room(self.session.scene).scenario, path, force=True)  # the user has been asked
        except InputError as error:
            self.complain(error)
            return False
        self.session.document.saved_as(path.resolve())
        if (traces := self.session.scenario.audience.traces) and not Path(traces).exists():
            self.banner.say(f"Saved, but it opens only where {traces} exists. A snapshot carries its traces with it.")
        self.remember(path)
        self.session.changed.emit(True)
        return True

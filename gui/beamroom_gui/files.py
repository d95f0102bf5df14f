"""The File menu: scenarios, snapshots and datasets. Whatever fails leaves the open scene as it was."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from beamroom.api import open_scene
from beamroom.errors import InputError
from beamroom.scenario import Audience, built_in_names, save_scenario, with_traces
from beamroom.simulation.scene import Scene
from beamroom.simulation.warm_up import warm_up
from beamroom.storage.layout import is_hdf5
from beamroom.storage.snapshot import Snapshot, load_snapshot, save_snapshot
from beamroom.video.dataset import open_dataset
from beamroom_gui.room.camera import Camera
from beamroom_gui.session import Session
from beamroom_gui.tasks import Tasks
from beamroom_gui.widgets import Banner

_RECENT = 8


class Files:
    def __init__(
        self, parent: QWidget, session: Session, camera: Camera, banner: Banner, preferences: QSettings
    ) -> None:
        self.parent, self.session, self.camera, self.banner = parent, session, camera, banner
        self.preferences = preferences
        self.tasks = Tasks()
        self.videos: list[str] = []  # of the dataset in use, if it is on this computer
        self._listed: Audience | None = None

    @property
    def recent(self) -> list[str]:
        return list(self.preferences.value("recent", [], list))  # type: ignore[call-overload]

    def remember(self, path: Path) -> None:
        name = str(path.resolve())
        self.preferences.setValue("recent", [name, *(other for other in self.recent if other != name)][:_RECENT])

    @property
    def _folder(self) -> Path:
        return Path(self.recent[0]).parent if self.recent else Path.cwd()

    def _in_background(self, doing: str, work: Callable[[], Any], done: Callable[[Any], None]) -> None:
        def finish(result: Any) -> None:
            self.banner.withdraw(doing)
            done(result)

        self.banner.say(doing, problem=False)
        self.tasks.start(work, finish, self._failed)

    def _failed(self, error: InputError) -> None:
        self.banner.say(str(error))
        self.session.changed.emit(True)

    def may_discard(self) -> bool:
        """Offer to save unsaved edits. False means stay."""
        document, button = self.session.document, QMessageBox.StandardButton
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
        kinds = "Scenarios and snapshots (*.toml *.h5 *.hdf5);;All files (*)"
        if path := QFileDialog.getOpenFileName(self.parent, "Open", str(self._folder), kinds)[0]:
            self.open(path)

    def open(self, source: str) -> None:
        """A built-in name, a scenario or a snapshot."""

        def show(opening: Scene | Snapshot) -> None:
            if self.may_discard():
                self.show(opening, source)

        read = load_snapshot if is_hdf5(source) else open_scene
        self._in_background(f"Opening {Path(source).name}…", lambda: read(source), show)

    def show(self, opening: Scene | Snapshot, source: str) -> None:
        self.camera.reset()
        if isinstance(opening, Snapshot):
            self.session.clock.playing = False
            if opening.camera is not None:
                self.camera.restore(opening.camera)
        self.session.open(opening, source)
        if source not in built_in_names():
            self.remember(Path(source))

    def open_dropped(self, path: Path) -> None:
        if path.suffix.lower() == ".toml" or is_hdf5(path):
            self.open(str(path))
        else:
            self.open_traces(path)

    def _ask_where(self, title: str, suffix: str, kind: str) -> Path | None:
        suggestion = self._folder / f"{Path(self.session.document.name).stem}{suffix}"
        chosen = QFileDialog.getSaveFileName(self.parent, title, str(suggestion), f"{kind} (*{suffix})")[0]
        if not chosen or chosen.lower().endswith(suffix):
            return Path(chosen) if chosen else None
        # The dialog has not asked about the name with its suffix.
        path = Path(chosen + suffix)
        replace = not path.exists() or QMessageBox.question(self.parent, title, "That file exists. Replace it?")
        return path if replace in (True, QMessageBox.StandardButton.Yes) else None

    def save(self) -> bool:
        return self.save_as(self.session.document.path)

    def save_as(self, path: Path | None = None) -> bool:
        if (path := path or self._ask_where("Save scenario", ".toml", "Scenario")) is None:
            return False
        try:
            save_scenario(self.session.scenario, path)
        except InputError as error:
            self._failed(error)
            return False
        self.session.document.saved_as(path)
        self.remember(path)
        self.session.changed.emit(True)
        return True

    def export_snapshot(self, path: Path | None = None) -> None:
        session = self.session
        session.end_gesture()
        snapshot = Snapshot.of(session.history, session.slot, self.camera.state)
        if (target := path or self._ask_where("Export snapshot", ".h5", "Snapshot")) is None:
            return

        def write() -> bool:
            warm_up()
            return save_snapshot(snapshot, target)

        def report(with_channels: bool) -> None:
            self.remember(target)
            omitted = "" if with_channels else " Its channels are left out for size; the scenario rebuilds them."
            self.banner.say(f"Exported {target}.{omitted}", problem=False)

        self._in_background(f"Exporting {target.name}…", write, report)

    def choose_dataset(self) -> None:
        if path := QFileDialog.getExistingDirectory(self.parent, "Open a folder of head traces", str(self._folder)):
            self.open_traces(Path(path))

    def choose_trace_file(self) -> None:
        if path := QFileDialog.getOpenFileName(self.parent, "Open a file of head traces", str(self._folder))[0]:
            self.open_traces(Path(path))

    def open_traces(self, path: Path) -> None:
        self._load_traces(f"Open {path.name}", Audience(traces=str(path)))

    def choose_video(self, video: str) -> None:
        self._load_traces(f"Choose video {video}", self.session.scenario.audience.model_copy(update={"video": video}))

    def use_synthetic(self) -> None:
        self._load_traces("Use a synthetic audience", Audience())

    def _load_traces(self, title: str, audience: Audience) -> None:
        session, document = self.session, self.session.document

        def use(loaded: Scene) -> None:
            # The room may have been edited meanwhile, so only the traces are taken.
            if session.document is document:
                session.replace_scene(
                    title, Scene(with_traces(session.scenario, loaded.scenario.audience), loaded.recording)
                )
                session.seek(0)

        wanted = with_traces(session.scenario, audience)
        self._in_background("Reading head traces…", lambda: open_scene(wanted), use)

    def keep_videos_listed(self) -> None:
        """Follow the scene's dataset through opening, undo and redo."""
        audience = self.session.scenario.audience.model_copy(update={"video": None})
        if self._listed is not None and audience.trace_keys == self._listed.trace_keys:
            return
        self._listed, self.videos = audience, []

        def listed(videos: list[str]) -> None:
            if self._listed is audience:
                self.videos = videos
                self.session.changed.emit(True)

        if (path := audience.traces) is not None:  # a snapshot's dataset may well be missing
            self.tasks.start(lambda: list(open_dataset(path, audience).videos), listed, lambda _: None)

"""Opening head traces, and knowing what else their dataset holds."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from beamroom.common.errors import InputError
from beamroom.common.files import printable
from beamroom.io.sources import open_scene
from beamroom.scenario import Audience, with_traces
from beamroom.simulation.scene import Scene, with_room
from beamroom.video.dataset import Dataset, open_dataset
from beamroom.video.formats.format import AmbiguousTraces
from beamroom_gui.services.files import Files
from beamroom_gui.views.audience.import_dialog import ImportDialog


class Datasets:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.session = files.session
        self.dataset: Dataset | None = None  # the one in use, if it is on this computer
        self.glances: dict[str, tuple[int, float] | None] = {}
        self._listed: dict | None = None
        self._glancing = False

    @property
    def videos(self) -> list[str]:
        recording = self.session.scene.recording
        listed = list(self.dataset.videos) if self.dataset else []
        return listed if recording is None or recording.video in listed else [recording.video]

    def choose_folder(self) -> None:
        title = "Open a folder of head traces"
        if path := QFileDialog.getExistingDirectory(self.files.parent, title, str(self.files.folder)):
            self.open(Path(path))

    def choose_file(self) -> None:
        if path := QFileDialog.getOpenFileName(self.files.parent, "Open head traces", str(self.files.folder))[0]:
            self.open(Path(path))

    def open(self, path: Path) -> None:
        self._load(f"Open {printable(path.name)}", Audience(traces=str(path)))

    def choose_video(self, video: str) -> None:
        if video != self.session.scenario.audience.video:
            self._load(f"Choose video {video}", self.session.scenario.audience.model_copy(update={"video": video}))

    def use_synthetic(self) -> None:
        self._load("Use a synthetic audience", Audience())

    def change_reading(self) -> None:
        self._ask("Change how traces are read", self.session.scenario.audience)

    def _ask(self, title: str, audience: Audience) -> None:
        dialog = ImportDialog(self.files.parent, audience, self.files.tasks)
        dialog.accepted.connect(lambda: self._load(title, dialog.audience))
        dialog.open()

    def _load(self, title: str, audience: Audience) -> None:
        session = self.session
        document = self.session.document
        try:
            room = with_room(session.scene).scenario
        except InputError as error:
            self.files.complain(error)
            return

        def use(loaded: Scene) -> None:
            # The room may have been edited meanwhile, so only the traces are taken.
            if session.document is document:
                scenario = with_traces(session.scenario, loaded.scenario.audience)
                session.replace_scene(title, Scene(scenario, loaded.recording))
                session.seek(0)

        def refuse(error: InputError) -> None:
            self._ask(title, audience) if isinstance(error, AmbiguousTraces) else self.files.complain(error)

        wanted = with_traces(room, audience)
        self.files.in_background("Reading head traces…", partial(open_scene, wanted), use, refuse)

    def follow_scene(self) -> None:
        """List the scene's dataset again after opening, undo or redo."""
        audience = self.session.scenario.audience
        keys = audience.trace_keys | {"video": None}
        if keys == self._listed:
            return
        self._listed = keys
        self.dataset = None
        self.glances = {}

        def listed(dataset: Dataset) -> None:
            if self._listed is keys:
                self.dataset = dataset
                self.session.changed.emit(True)

        if audience.traces is not None:  # a snapshot's dataset may well be missing
            self.files.tasks.start(partial(open_dataset, audience.traces, audience), listed, lambda _: None)

    def glance_at_next(self) -> None:
        """One video at a time, so that nothing the user asks for waits behind them all."""
        dataset, glances = self.dataset, self.glances
        video = next((name for name in dataset.videos if name not in glances), None) if dataset else None
        if dataset is None or video is None or self._glancing:
            return

        def note(figures: tuple[int, float] | None) -> None:
            glances[video] = figures
            self._glancing = False
            self.session.changed.emit(False)

        self._glancing = True
        self.files.tasks.start(partial(dataset.glance, video), note, lambda _: note(None))

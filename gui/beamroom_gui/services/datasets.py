"""Opening head traces, and knowing what else their dataset holds."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from beamroom.common.errors import InputError
from beamroom.common.files import printable
from beamroom.io.sources import open_scene
from beamroom.scenario import Audience, Scenario, with_traces
from beamroom.simulation.scene import Scene, with_room
from beamroom.video.dataset import Dataset, open_dataset
from beamroom.video.formats.format import AmbiguousTraces, UnreadPositions
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.services.file_work import FileWork
from beamroom_gui.services.import_dialog import ImportDialog
from beamroom_gui.state.session import Session


def _placed(scenario: Scenario) -> Scene:
    """The scene, with its recordings already placed in the room, which for a crowd takes a while."""
    scene = open_scene(scenario)
    scene.poses(0)
    return scene


class Glance(NamedTuple):
    viewers: int
    duration_s: float


class Datasets(QObject):
    listed = Signal()
    glanced = Signal()

    def __init__(self, session: Session, dialogs: Dialogs, file_work: FileWork) -> None:
        super().__init__()
        self._session = session
        self._document = session.document
        self._dialogs = dialogs
        self._file_work = file_work
        self.dataset: Dataset | None = None  # the one in use, if it is on this computer
        self.glances: dict[str, Glance | None] = {}  # by video; None for one that cannot be read
        self._listed_keys: dict[str, object] | None = None
        self._is_glancing = False

    @property
    def videos(self) -> list[str]:
        recording = self._document.scene.recording
        listed = list(self.dataset.videos) if self.dataset else []
        if recording is None or recording.video in listed:
            return listed
        return [recording.video]

    def choose_folder(self) -> None:
        if path := self._dialogs.choose_folder("Open a folder of head traces"):
            self.open(path)

    def choose_file(self) -> None:
        if path := self._dialogs.choose_file("Open head traces"):
            self.open(path)

    def open(self, path: Path) -> None:
        self._load(f"Open {printable(path.name)}", Audience(traces=str(path)), is_new=True)

    def choose_video(self, video: str) -> None:
        audience = self._document.scenario.audience
        if video != audience.video:
            self._load(f"Choose video {video}", audience.model_copy(update={"video": video}))

    def use_synthetic(self) -> None:
        self._load("Use a synthetic audience", Audience())

    def change_reading(self) -> None:
        self._ask("Change how traces are read", self._document.scenario.audience)

    def _ask(self, label: str, audience: Audience) -> None:
        dialog = ImportDialog(self._dialogs.parent, audience, self._file_work)
        dialog.accepted.connect(lambda: self._load(label, dialog.audience))
        dialog.open()

    def _load(self, label: str, audience: Audience, is_new: bool = False) -> None:
        """Read the traces, and put them in the room as one undo step."""
        document = self._document
        notices = self._session.notices
        opening = document.openings
        try:
            room = with_room(document.scene).scenario
        except InputError as error:
            notices.complain(error)
            return

        def use(loaded: Scene) -> None:
            notes = loaded.recording.notes if loaded.recording else ()
            if is_new and any(isinstance(note, UnreadPositions) for note in notes):
                self._ask(label, audience)
            elif document.openings == opening:
                # The room may have been edited meanwhile, so only the traces are taken.
                scenario = with_traces(document.scenario, loaded.scenario.audience)
                document.replace_scene(label, Scene(scenario, loaded.recording))
                self._session.playback.seek(0)

        def refuse(error: InputError) -> None:
            if isinstance(error, AmbiguousTraces):
                self._ask(label, audience)
            else:
                notices.complain(error)

        wanted = with_traces(room, audience)
        self._file_work.submit_aloud("Reading head traces…", partial(_placed, wanted), use, refuse)

    def keep_up(self) -> None:
        """List the scene's dataset again after opening, undo or redo."""
        audience = self._document.scenario.audience
        keys = audience.trace_keys | {"video": None}
        if keys == self._listed_keys:
            return
        self._listed_keys = keys
        self.dataset = None
        self.glances = {}

        def use(dataset: Dataset) -> None:
            if self._listed_keys is keys:
                self.dataset = dataset
                self.listed.emit()

        if audience.traces is not None:  # a failure is not said, since a snapshot's dataset may well be missing
            self._file_work.submit(partial(open_dataset, audience.traces, audience), use)

    def glance_at_next(self) -> None:
        """Measure one more video, and only one, so that nothing the user asks for waits behind them all."""
        dataset = self.dataset
        glances = self.glances
        if dataset is None or self._is_glancing:
            return
        video = next((name for name in dataset.videos if name not in glances), None)
        if video is None:
            return

        def note(figures: tuple[int, float] | None) -> None:
            glances[video] = Glance(*figures) if figures else None
            self._is_glancing = False
            self.glanced.emit()

        self._is_glancing = True
        self._file_work.submit(partial(dataset.glance, video), note, lambda _: note(None))

"""The models that make up the window's state, and the few steps that change several of them at once."""

from collections.abc import Callable
from pathlib import Path

from beamroom.playback.snapshot import Snapshot
from beamroom.simulation.radios import default_scheme_of
from beamroom.simulation.scene import AnyScene
from beamroom.solvers.settings import Settings
from beamroom_gui.state.document import Document
from beamroom_gui.state.notices import Notices
from beamroom_gui.state.playback import Playback
from beamroom_gui.state.selection import Selection
from beamroom_gui.state.solving import Solving
from beamroom_gui.state.tile_look import TileLook
from beamroom_gui.state.time_axis import TimeAxis
from beamroom_gui.state.turn_choice import TurnChoice

Opening = AnyScene | Snapshot


def _as_snapshot(opening: Opening, settings_for: Callable[[AnyScene], Settings]) -> Snapshot:
    return opening if isinstance(opening, Snapshot) else Snapshot(opening, settings_for(opening), [])


class Session:
    """Each model knows only those made before it."""

    def __init__(self, opening: Opening, source: str) -> None:
        stored = _as_snapshot(opening, lambda scene: Settings(scheme=default_scheme_of(scene)))
        self.notices = Notices()
        self.document = Document(stored.scene, source)
        self.selection = Selection(self.document)
        self.playback = Playback(self.document, stored.history())
        self.solving = Solving(self.document, self.playback, self.notices)
        self.time_axis = TimeAxis(self.playback)
        self.turn_choice = TurnChoice(self.playback)
        self.tile_look = TileLook()
        self.document.refused.connect(self.notices.complain)
        self.document.scene_replaced.connect(self.notices.withdraw_problem)
        self._start_from(stored)

    def open(self, opening: Opening, source: str) -> None:
        """Replace the document. A scene keeps the present settings, and a snapshot brings its own."""
        stored = _as_snapshot(opening, self.solving.settings_for)
        self.playback.restore(stored.history(), stored.slot)
        self.playback.show(None)
        self.document.open(stored.scene, source)
        self._start_from(stored)

    def _start_from(self, stored: Snapshot) -> None:
        self._opened_with = stored.settings, stored.scene
        self.solving.restore(stored.settings)
        if stored.backdrop:
            self.tile_look.set_picture(stored.backdrop)
        self.playback.seek(stored.slot)

    def return_to(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot, as one undo step."""
        self.document.end_gesture()
        self.playback.stop()
        self.playback.restore(snapshot.history(), snapshot.slot)
        self.solving.restore(snapshot.settings, snapshot.scene)
        self.document.replace_scene("Go back to a snapshot", snapshot.scene)

    def reset(self) -> None:
        """Go back to the scene as it was last saved or opened, and to the settings as they were opened."""
        document = self.document
        loses_edits = document.scene != document.last_saved
        self.solving.restore(*self._opened_with)
        document.replace_scene("Reset", document.last_saved)
        self.playback.seek(0)
        if loses_edits:
            since = "last saved" if document.path else "opened"
            self.notices.inform(f"This is {document.name} as it was {since}. Undo brings your changes back.")

    def reload(self, scene: AnyScene, path: Path) -> None:
        """Take in what the open file now holds, as one undo step."""
        self.document.replace_scene("Reload", scene)
        self.document.saved_as(path)
        self.notices.inform(f"This is {path.name} as it is on disk. Undo brings back what was here.")

    def tick(self) -> None:
        """Move the clock on, and ask for whatever is due. The clock waits while the solver starts."""
        if not (self.solving.has_answered or self.playback.frame):
            self.playback.hold()
        self.playback.advance()
        self.solving.keep_up()

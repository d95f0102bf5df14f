"""Going to a glitch, and finding its cause. That takes the slot's channels, and so a worker."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from beamroom.io.rebuilding import can_be_rebuilt
from beamroom.link_budget.glitch_causes import GlitchCause, glitch_cause
from beamroom.model.glitches import Glitch
from beamroom.scenario.items import Item
from beamroom.simulation.frames import Frame
from beamroom.simulation.viewing import frame_symptoms
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.selection import Selection
from beamroom_gui.state.session import Session
from beamroom_gui.worker import Policy, Worker


class Finding(NamedTuple):
    frame: Frame
    user: int
    cause: GlitchCause | None  # None if the frame's channels are lost


def _study(frame: Frame, user: int, began: int | None) -> Finding:
    is_lost = frame.solution.cap_per_stream and not can_be_rebuilt(frame)  # the flag marks a result of version 1
    return Finding(frame, user, None if is_lost else glitch_cause(frame, user, began))


class GlitchStudy(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._user = 0
        self._found: Finding | None = None
        self._is_new = Changes()
        self.worker = Worker("glitch-study", Policy.NEWEST_WINS)
        self.worker.returned.connect(self._receive)
        self.worker.failed.connect(session.notices.complain)
        session.selection.changed.connect(partial(self._follow, session.selection))

    @property
    def user(self) -> int:
        """The user who was last selected. They stay while whatever blocks them is picked up and moved."""
        return min(self._user, self._session.document.scene.size.users - 1)

    @property
    def finding(self) -> Finding | None:
        """For that user in the frame on show, once it is known."""
        found = self._found
        return found if found and (found.frame, found.user) == (self._session.playback.frame, self.user) else None

    def go_to(self, user: int, slot: int) -> None:
        playback = self._session.playback
        playback.set_playing(False)
        playback.seek(slot)
        self._found = None
        self._is_new.forget("study")
        self._session.selection.select(Item("users", user))

    def go_to_glitch(self, glitch: Glitch) -> None:
        self.go_to(glitch.user, glitch.middle)

    def step(self, direction: int) -> None:
        """Go to the next glitch of anybody's, or with -1 to the one before."""
        playback = self._session.playback
        if glitch := playback.history.glitches.glitch_after(self.user, playback.slot, direction):
            self.go_to_glitch(glitch)
        else:
            self._session.notices.inform("There is no glitch in the slots solved so far.")

    def keep_up(self) -> None:
        session = self._session
        frame = session.playback.frame
        if frame is None or session.playback.playing or session.document.in_gesture or not session.solving.settled:
            return
        if frame_symptoms(frame)[self.user]:
            glitch = session.playback.history.glitches.glitch_near(self.user, frame.slot)
            began = glitch.slots.start if glitch else None
            if self._is_new("study", frame, self.user, began):
                self.worker.submit(partial(_study, frame, self.user, began))

    def _follow(self, selection: Selection) -> None:
        found = self._found
        cause = found.cause if found and found.frame.slot == self._session.playback.slot else None
        is_blocker = cause is not None and cause.blocker == selection.subject
        if selection.user is not None and not is_blocker:
            self._user = selection.user

    def _receive(self, found: Finding) -> None:
        self._found = found
        self.changed.emit()

"""What limits the selected user, and their gain across the band. It takes the slot's channels, and so a worker."""

import time
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from beamroom.io.rebuilding import can_be_rebuilt
from beamroom.link_budget.band import BandGain, band_gain
from beamroom.link_budget.explanation import what_limits, what_the_irs_does
from beamroom.link_budget.serving import station_in_words
from beamroom.numeric.warm_up import warm_up
from beamroom.plotting.turns import turns_of
from beamroom.simulation.frames import Frame, compiled_parts
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.session import Session
from beamroom_gui.worker import Policy, Worker

_WHILE_MOVING_S = 0.3  # between studies during a drag or playback, which leaves the time to the solver
_CHANNELS_LOST = "The channel model has changed since this result was made, so what limits them is not known."


@dataclass(frozen=True, eq=False)
class Findings:
    frame: Frame
    user: int
    words: str
    band: BandGain | None = None  # None with one sub-band
    turn: int | None = None  # whose phases the band has; None unless there are several


def _study(frame: Frame, user: int, turn: int | None) -> Findings:
    warm_up(*compiled_parts())
    is_from_version_1 = frame.solution.cap_per_stream
    if is_from_version_1 and not can_be_rebuilt(frame):
        return Findings(frame, user, f"{_CHANNELS_LOST} {what_the_irs_does(frame, user)}")
    words = f"{station_in_words(frame, user)} {what_limits(frame, user)} {what_the_irs_does(frame, user)}".lstrip()
    turns = turns_of(frame)
    if len(turns.share) < 2:
        turn = None
    elif turn is None:
        turn = int((turns.share * turns.serves[:, user]).argmax())
    band = band_gain(frame, user, turn)
    return Findings(frame, user, words, band if len(band.offsets_mhz) > 1 else None, turn)


class LinkStudy(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._found: Findings | None = None
        self._is_new = Changes()
        self._found_at = 0.0
        self.worker = Worker("link-study", Policy.NEWEST_WINS)
        self.worker.returned.connect(self._receive)
        self.worker.failed.connect(session.notices.complain)
        session.document.opened.connect(self._forget)

    @property
    def findings(self) -> Findings | None:
        """The selected user's. They trail the frame on show by a moment."""
        found = self._found
        return found if found and found.user == self._session.selection.user else None

    def keep_up(self) -> None:
        session = self._session
        frame = session.playback.fitting_frame
        user = session.selection.user
        turn = session.turn_choice.turn
        if frame is None or user is None:
            return
        is_moving = session.playback.playing or frame.preview
        is_too_soon = self.worker.busy or (self.findings and time.perf_counter() - self._found_at < _WHILE_MOVING_S)
        if not (is_moving and is_too_soon) and self._is_new("study", frame, user, turn):
            self.worker.submit(partial(_study, frame, user, turn))

    def _receive(self, found: Findings) -> None:
        self._found = found
        self._found_at = time.perf_counter()
        self.changed.emit()

    def _forget(self) -> None:
        self._found = None
        self._is_new.forget("study")
        self.worker.abandon()

"""Solving slots that have not been played, so that their glitches show."""

import time
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from beamroom.common import progress
from beamroom.common.errors import InputError
from beamroom.common.jobs import usable_cores
from beamroom.common.threads import in_order
from beamroom.playback.glitch_log import GlitchLog
from beamroom.playback.request import Request
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import AnyScene
from beamroom.solvers.settings import Settings, solver_of
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.session import Session
from beamroom_gui.worker import Policy, Worker

_NEARBY_SLOTS = 30  # on either side of the one on show
_BATCH_S = 0.25  # each batch redraws the window
_SPARED_CORES = 2  # for the window and its solver
_MOST_SKIPPED = 0.05  # of its slots, before playback needs all the machine


def _nearest_first(slots: int, now: int, is_whole: bool) -> np.ndarray:
    """The nearby slots, then those ahead, and then those behind. What is known stays in one piece."""
    ahead = np.arange(slots) - now
    is_far = np.abs(ahead) > _NEARBY_SLOTS
    order = np.lexsort((np.abs(ahead), is_far & (ahead < 0)))
    return order if is_whole else order[~is_far[order]]


def _scan(scene: AnyScene, settings: Settings, slots: np.ndarray, log: GlitchLog) -> list[Frame]:
    """Report the frames in batches, and return the last."""
    batch: list[Frame] = []
    reported_at = time.perf_counter()
    requests = (Request(scene, slot, settings) for slot in slots.tolist() if not log.seen[slot])
    threads = max(usable_cores() - _SPARED_CORES, 1) if solver_of(settings).yields_rounds else 1
    for frame in in_order(Request.answer, requests, threads):
        progress.checkpoint()
        batch.append(frame)
        if time.perf_counter() - reported_at >= _BATCH_S:
            progress.report(batch)
            batch, reported_at = [], time.perf_counter()
    return batch


class GlitchScan(QObject):
    """While the lanes are on show and playback is paused, it solves the nearby slots unasked."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._is_whole = False  # asked for all the timeline, and so again after each edit
        self._declined: tuple[GlitchLog, int] | None = None  # where it was stopped
        self._is_new = Changes()
        self.worker = Worker("glitch-scan", Policy.NEWEST_WINS)
        self.worker.yielded.connect(self._receive)
        self.worker.returned.connect(self._receive)
        self.worker.failed.connect(self._give_up)
        session.document.gesture_starting.connect(self._rest)
        session.document.opened.connect(self._forget)

    @property
    def log(self) -> GlitchLog | None:
        """That of the scene on show. A drag has none until it ends."""
        history = self._session.playback.history
        return history.glitches if history.scene == self._session.document.scene else None

    @property
    def is_possible(self) -> bool:
        """A slow solver would hold the machine for hours, and another's glitches would not be this one's."""
        solver = self._session.solving.solver
        return solver.is_quick and not solver.is_stored

    @property
    def is_complete(self) -> bool:
        return self.log is not None and self.log.count >= self._session.playback.slots

    @property
    def is_running(self) -> bool:
        return self._is_whole and self.is_possible and not self.is_complete

    @property
    def waits_for_playback(self) -> bool:
        return self._session.playback.skipped > _MOST_SKIPPED

    def toggle(self) -> None:
        if self.is_running:
            self.stop()
        else:
            self._is_whole = True
            self._declined = None
            self.changed.emit()

    def stop(self) -> None:
        playback = self._session.playback
        self._declined = playback.history.glitches, playback.slot
        self._forget()
        self.changed.emit()

    def keep_up(self, is_shown: bool) -> None:
        """The slot on show, a drag and playback all come first."""
        session = self._session
        playback = session.playback
        log = self.log
        if self._is_new("log", playback.history.glitches) and not is_shown:
            self._is_whole = False
        if playback.playing:
            is_wanted = self._is_whole and not self.waits_for_playback
        else:
            is_wanted = (self._is_whole or is_shown) and session.solving.settled
        is_free = self.is_possible and not session.document.in_gesture and self._declined != (log, playback.slot)
        if log is None or not (is_wanted and is_free):
            self._rest()
        elif self._is_new("work", log, self._is_whole, None if playback.playing else playback.slot):
            slots = _nearest_first(playback.slots, playback.slot, self._is_whole)
            history = playback.history
            self.worker.submit(partial(_scan, history.scene, history.settings, slots, log))

    def _forget(self) -> None:
        self._is_whole = False
        self._rest()

    def _rest(self) -> None:
        self._is_new.forget("work")
        self.worker.abandon()

    def _receive(self, frames: list[Frame]) -> None:
        for frame in frames:
            self._session.playback.history.record(frame)
        if frames:
            self.changed.emit()

    def _give_up(self, error: InputError) -> None:
        self.stop()
        self._session.notices.complain(error)

"""The chosen user's headset view, or two side by side while designs are compared. It is drawn on a worker."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from beamroom.common.errors import InputError
from beamroom.plotting.headset.panorama import stored_panorama
from beamroom.plotting.headset.reception import Side, reception_of
from beamroom.plotting.headset.rendering import HeadsetView, render, sharp_mbps, size_within
from beamroom.simulation.frames import Frame
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.overlay import Figures, Overlay
from beamroom_gui.state.session import Session
from beamroom_gui.worker import Policy, Worker

Moment = Frame | tuple[Side, ...]  # a frame's own side may take a while to find, and so is left to a worker


class Pane(NamedTuple):
    title: str
    view: HeadsetView | None  # None where the design lacks the user


def sides_of(moment: Moment) -> Sequence[Side]:
    return [Side("", reception_of(moment))] if isinstance(moment, Frame) else moment


def _panes(moment: Moment, user: int, jpeg: bytes | None, box_px: tuple[int, int]) -> list[Pane]:
    sides = sides_of(moment)
    sharp = sharp_mbps([side.reception for side in sides])
    panes = []
    for side in sides:
        view = None
        if user < side.reception.users:
            view = render(
                side.reception, user, stored_panorama(jpeg), size_within(side.reception.video, *box_px), sharp
            )
        panes.append(Pane(side.title(user), view))
    return panes


class Headset(QObject):
    """While it is hidden, it does nothing."""

    toggled = Signal(bool)
    drawn = Signal()

    def __init__(self, session: Session, overlay: Overlay) -> None:
        super().__init__()
        self._session = session
        self._overlay = overlay
        self.is_shown = False
        self.panes: list[Pane] = []
        self.problem = ""  # why there are none
        self._last_user = 0
        self._is_new = Changes()
        self.worker = Worker("headset", Policy.NEWEST_WINS)
        session.selection.changed.connect(self._remember_user)

    @property
    def user(self) -> int:
        """The one who was selected last, so that they stay in view while a panel or a wall is dragged."""
        return min(self._last_user, len(self._session.document.scenario.users) - 1)

    @property
    def is_paired(self) -> bool:
        return self._overlay.mode != "none"

    @property
    def now(self) -> Moment | None:
        """Where playback outruns the comparison, the latest pair stands in. Its titles say when that was."""
        playback = self._session.playback
        if not self.is_paired:
            return playback.frame
        slot = max((slot for slot in self._paired_slots() if slot <= playback.slot), default=None)
        if slot is None or (slot != playback.slot and not playback.playing):
            return None
        return self._pair_at(slot)

    def moments(self) -> dict[int, Moment]:
        """All that has been solved of the present scene, by slot."""
        if not self.is_paired:
            return dict(sorted(self._session.playback.history.frames.items()))
        return {slot: self._pair_at(slot) for slot in sorted(self._paired_slots())}

    def show(self, is_shown: bool) -> None:
        if is_shown != self.is_shown:
            self.is_shown = is_shown
            self.panes = []
            self._is_new = Changes()
            self.worker.abandon()
            self.toggled.emit(is_shown)

    def toggle(self) -> None:
        self.show(not self.is_shown)

    def keep_up(self, box_px: tuple[int, int]) -> None:
        """Draw whatever has changed, with each view within a box. Work in hand is finished first."""
        if not self.is_shown or self.worker.busy:
            return
        moment = self.now
        inputs = moment, self.user, self._session.tile_look.jpeg, box_px
        if not self._is_new("all", *inputs):
            return
        if moment:
            self.worker.submit(partial(_panes, moment, *inputs[1:]), self._receive, self._fail)
        elif not self.is_paired:  # a pair stays until the next is solved, or it would flicker with each edit
            self._receive([])

    @property
    def _figures(self) -> tuple[dict[int, Figures], ...]:
        return self._overlay.pair.slots if self._overlay.pair else ({}, {})

    def _paired_slots(self) -> set[int]:
        reference, shown = self._figures
        return reference.keys() & shown.keys()

    def _pair_at(self, slot: int) -> tuple[Side, ...]:
        solver = ", by fast" if self._overlay.borrows_fast else ""
        named = zip(self._overlay.labels, self._figures, strict=True)
        return tuple(Side(label + solver, by_slot[slot]["reception"]) for label, by_slot in named)

    def _remember_user(self) -> None:
        if (user := self._session.selection.user) is not None:
            self._last_user = user

    def _receive(self, panes: list[Pane], problem: str = "") -> None:
        self.panes = panes
        self.problem = problem
        self.drawn.emit()

    def _fail(self, error: InputError) -> None:
        self._receive([], str(error))

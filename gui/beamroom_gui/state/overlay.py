"""A second design, solved beside the one on show: a pinned scene, or the same one without the common stream or IRS."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from PySide6.QtCore import QObject, Signal

from beamroom.simulation.scene import AnyScene
from beamroom.solvers.settings import Settings
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.session import Session
from beamroom_gui.worker import Policy, Worker, report_each

if TYPE_CHECKING:
    from beamroom.planning.paired import Pair, Record

Mode = Literal["none", "pinned", "unicast", "no-irs"]
Figures = dict[str, Any]  # of one slot, by metric
_PHASE_NAMES = {"optimised": "IRS", "random": "random phases", "off": "no IRS"}
_SLOTS_OF_LAG = 3


class Sides[Value](NamedTuple):
    reference: Value
    shown: Value


class _Design(NamedTuple):
    """The planning package's Design, without its imports, which would slow the window's start."""

    scene: AnyScene
    settings: Settings


def _affordable(settings: Settings) -> Settings:
    """The settings with a solver that can do hundreds of slots, on another thread."""
    return replace(settings.with_quick_solver(), device="auto")


class _Records:
    """What has been solved of the last two designs. Only the worker's thread uses it."""

    def __init__(self) -> None:
        self._kept: tuple[Record, ...] = ()

    def compare(self, designs: Sides[_Design], slot: int, timeline: range, is_preview: bool) -> None:
        """Report ever fuller pairs. A preview is of the present slot only, and is not kept."""
        from beamroom.planning.draws import Design
        from beamroom.planning.paired import Record, side_by_side

        known = {record.design: record for record in self._kept}

        def record_of(design: _Design) -> Record:
            settings = design.settings.for_preview() if is_preview else design.settings
            return known.get(Design(design.scene, design.settings)) or Record(Design(design.scene, settings))

        records = record_of(designs.reference), record_of(designs.shown)
        if is_preview:
            report_each(side_by_side(records, slot, range(0), 0))
        else:
            self._kept = records
            report_each(side_by_side(records, slot, timeline))


class Overlay(QObject):
    mode_changed = Signal()
    pair_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.mode: Mode = "none"
        self.pair: Pair | None = None
        self._pinned = _Design(session.document.scene, session.solving.settings)
        self._records = _Records()
        self._is_new = Changes()
        self._is_waiting = False  # for the first pair of the latest work
        self.worker = Worker("overlay", Policy.NEWEST_WINS)
        self.worker.yielded.connect(self._receive)
        self.worker.failed.connect(session.notices.complain)

    @property
    def names(self) -> Sides[str]:
        """The designs' names within a sentence."""
        if self.mode == "pinned":
            return Sides("A", "B")
        reference, shown = self._designs()
        if self.mode == "unicast":
            return Sides(reference.settings.scheme, shown.settings.scheme)
        return Sides(_PHASE_NAMES[reference.settings.phases], _PHASE_NAMES[shown.settings.phases])

    @property
    def labels(self) -> Sides[str]:
        """The designs' names in a legend."""
        return Sides("A (pinned)", "B (now)") if self.mode == "pinned" else self.names

    @property
    def borrows_fast(self) -> bool:
        settings = self._session.solving.settings
        return _affordable(settings).solver != settings.solver

    @property
    def now(self) -> Sides[Figures] | None:
        """The present slot's figures. Playback runs ahead of the reference, so there a recent slot may stand in."""
        if self.pair is None:
            return None
        playback = self._session.playback
        reference, shown = self.pair.slots
        oldest = playback.slot - _SLOTS_OF_LAG if playback.playing else playback.slot
        for slot in reversed(range(oldest, playback.slot + 1)):
            if slot in reference and slot in shown:
                return Sides(reference[slot], shown[slot])
        return None

    def set_mode(self, mode: Mode) -> None:
        self.mode = mode
        self.pair = None
        self._is_new = Changes()
        self._is_waiting = False
        self.worker.abandon()
        self.mode_changed.emit()

    def toggle(self, mode: Mode) -> None:
        """Turn `mode` off if it is on. Otherwise turn it on, which for "pinned" pins the present scene."""
        if self.mode == mode:
            self.set_mode("none")
        elif mode == "pinned":
            self.pin(self._session.document.scene, self._session.solving.settings)
        else:
            self.set_mode(mode)

    def pin(self, scene: AnyScene, settings: Settings) -> None:
        self._pinned = _Design(scene, settings)
        self.set_mode("pinned")

    def keep_up(self) -> None:
        """Start on whatever has changed. During a drag or playback, the last work first gets to give one pair."""
        if self.mode == "none":
            return
        session = self._session
        is_dragging = session.document.in_gesture and not session.solving.settled
        if self._is_waiting and (is_dragging or session.playback.playing):
            return
        designs = self._designs()
        slot = session.playback.slot
        timeline = session.time_axis.slots
        if self._is_new("designs", designs) and not is_dragging:
            self.pair = None
        if self._is_new("work", designs, slot, timeline, is_dragging):
            self._is_waiting = True
            self.worker.submit(partial(self._records.compare, designs, slot, timeline, is_dragging))

    def _designs(self) -> Sides[_Design]:
        scene = self._session.document.scene
        settings = _affordable(self._session.solving.settings)
        if self.mode == "pinned":
            reference = _Design(self._pinned.scene, _affordable(self._pinned.settings))
        elif self.mode == "unicast":
            reference = _Design(scene, replace(settings, scheme="rs" if settings.scheme == "unicast" else "unicast"))
        else:
            reference = _Design(scene, replace(settings, phases="optimised" if settings.phases == "off" else "off"))
        return Sides(reference, _Design(scene, settings))

    def _receive(self, pair: Pair) -> None:
        self.pair = pair
        self._is_waiting = False
        self.pair_changed.emit()

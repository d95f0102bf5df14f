"""A second design, solved beside the one on show: a pinned scene, or the same one without the common stream or IRS."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from beamroom.simulation.scene import AnyScene
from beamroom.solvers.settings import Settings
from beamroom_gui.services.refiner import Refiner
from beamroom_gui.state.session import Session
from beamroom_gui.views.plots import Plots
from beamroom_gui.widgets.controls import Changes
from beamroom_gui.widgets.theme import Theme

if TYPE_CHECKING:
    from beamroom.planning.paired import Pair, Record

Mode = Literal["none", "pinned", "unicast", "no-irs"]


def _affordable(settings: Settings) -> Settings:
    """Hundreds of slots are solved, on another thread."""
    return replace(settings.with_quick_solver(), device="auto")


class Overlay:
    def __init__(self, session: Session, plots: Plots) -> None:
        self.session = session
        self.plots = plots
        self.refiner = Refiner()
        self.mode: Mode = "none"
        self.pair: Pair | None = None
        self._pinned = session.scene, session.settings
        self._records: tuple[Record, ...] = ()
        self._is_new = Changes()
        self._answered = True
        self.refiner.found.connect(self._show)
        self.refiner.failed.connect(session.failed)

    def set_mode(self, mode: Mode) -> None:
        self.mode, self.pair, self._is_new = mode, None, Changes()
        self.refiner.submit(None)
        self._answered = True
        self.session.changed.emit(True)

    def pin(self, scene: AnyScene | None = None, settings: Settings | None = None) -> None:
        self._pinned = scene or self.session.scene, settings or self.session.settings
        self.set_mode("pinned")

    def _designs(self) -> tuple[tuple[AnyScene, Settings], ...]:
        """The reference, and the one on show."""
        scene = self.session.scene
        settings = _affordable(self.session.settings)
        if self.mode == "pinned":
            return (self._pinned[0], _affordable(self._pinned[1])), (scene, settings)
        if self.mode == "unicast":
            other = replace(settings, scheme="rs" if settings.scheme == "unicast" else "unicast")
        else:
            other = replace(settings, phases="optimised" if settings.phases == "off" else "off")
        return (scene, other), (scene, settings)

    @property
    def names(self) -> tuple[str, ...]:
        designs = self._designs()
        irs = {"optimised": "IRS", "random": "random phases", "off": "no IRS"}
        if self.mode == "pinned":
            return "A (pinned)", "B (now)"
        return tuple(settings.scheme if self.mode == "unicast" else irs[settings.phases] for _, settings in designs)

    @property
    def borrows_fast(self) -> bool:
        return _affordable(self.session.settings).solver != self.session.settings.solver

    def now(self, side: int) -> dict[str, Any] | None:
        """Playback moves on before the reference is solved, so there the slot before may stand in."""
        slots = self.pair.slots if self.pair else ({}, {})
        slot = self.session.slot
        return next(
            (
                slots[side][s]
                for s in range(slot, slot - 1 - 3 * self.session.clock.playing, -1)
                if all(s in each for each in slots)
            ),
            None,
        )

    def restyle(self, theme: Theme) -> None:
        pass

    def redraw(self) -> None:
        session = self.session
        dragging = session.in_gesture and not session.settled
        if self.mode == "none" or ((dragging or session.clock.playing) and not self._answered):
            return
        designs = self._designs()
        timeline = range(self.plots.first, min(self.plots.first + self.plots.span, session.slots))
        if self._is_new("designs", designs) and not dragging:
            self.pair = None
        if self._is_new("work", designs, session.slot, timeline, dragging):
            self._answered = False
            self.refiner.submit(self._work(designs, session.slot, timeline, dragging))

    def _work(
        self, designs: tuple[tuple[AnyScene, Settings], ...], slot: int, timeline: range, dragging: bool
    ) -> Iterator["Pair | None"]:
        from beamroom.planning.draws import Design
        from beamroom.planning.paired import Record, side_by_side

        wanted = [Design(scene, settings) for scene, settings in designs]
        known = {record.design: record for record in self._records}
        if dragging:
            reference, shown = (
                known.get(each) or Record(Design(each.scene, each.settings.for_preview())) for each in wanted
            )
            yield from side_by_side((reference, shown), slot, range(0), 0)
        else:
            self._records = reference, shown = tuple(known.get(design) or Record(design) for design in wanted)
            yield from side_by_side((reference, shown), slot, timeline)

    def _show(self, pair: "Pair") -> None:
        self.pair = pair
        self._answered = True
        self.session.changed.emit(False)

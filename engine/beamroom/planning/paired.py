"""Two designs side by side: slot by slot along the timeline, and over independent draws for an interval."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from beamroom.experiments.results import Cell
from beamroom.planning.draws import Design, SlotFigures, figures_of, on_draw
from beamroom.plotting.headset.reception import reception_of
from beamroom.simulation.frames import simulate
from beamroom.simulation.scene import StoredScene

DRAWS = 100
_KEPT_SLOTS = 3000
_STEPS_PER_PAIR = 4


@dataclass(frozen=True)
class Record:
    """What is known of one design. It outlives a comparison, so that nothing is solved twice."""

    design: Design
    slots: dict[int, SlotFigures] = field(default_factory=dict)
    draws: dict[int, SlotFigures] = field(default_factory=dict)

    def solve_slot(self, slot: int) -> None:
        if slot not in self.slots:
            frame = simulate(self.design.scene, slot, self.design.settings)
            self.slots[slot] = figures_of(frame) | {"reception": reception_of(frame)}
            if len(self.slots) > _KEPT_SLOTS:
                del self.slots[next(iter(self.slots))]

    def solve_draw(self, number: int) -> None:
        if number not in self.draws:
            self.draws[number] = on_draw(self.design, number)


class Pair(NamedTuple):
    """The figures of both designs, with the reference first."""

    slots: tuple[dict[int, SlotFigures], ...]
    cells: tuple[Cell, ...]


def _pair_of(records: tuple[Record, Record]) -> Pair:
    """Copy what is known so far."""
    slots = tuple(dict(record.slots) for record in records)
    cells = tuple(Cell("", None, dict(record.draws)) for record in records)
    return Pair(slots, cells)


def side_by_side(
    records: tuple[Record, Record], now: int, timeline: range, draws: int = DRAWS
) -> Iterator[Pair | None]:
    """Solve the present slot first, and then draws and the timeline by turns. None comes after each single solve."""
    if any(isinstance(record.design.scene, StoredScene) for record in records):  # no draws, and a last slot
        draws = 0
        end = min(record.design.scene.slots for record in records)
        now = min(now, end - 1)
        timeline = range(timeline.start, min(timeline.stop, end))
    for record in records:
        record.solve_slot(now)
    yield _pair_of(records)
    slots = [slot for slot in timeline if any(slot not in record.slots for record in records)]
    slots.sort(key=lambda slot: abs(slot - now))
    numbers = [number for number in range(draws) if any(number not in record.draws for record in records)]
    for step, (slot, number) in enumerate(zip_longest(slots, numbers)):
        for record in records:
            if slot is not None:
                record.solve_slot(slot)
            yield None
            if number is not None:
                record.solve_draw(number)
            yield None
        if step % _STEPS_PER_PAIR == 0:
            yield _pair_of(records)
    yield _pair_of(records)

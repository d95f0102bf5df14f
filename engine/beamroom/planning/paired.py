"""Two designs side by side: slot by slot along the timeline, and over independent draws for an interval."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, NamedTuple

from beamroom.experiments.results import Cell
from beamroom.planning.draws import Design, figures_of, on_draw
from beamroom.simulation.frames import simulate
from beamroom.simulation.scene import StoredScene

DRAWS = 100
_KEPT_SLOTS = 3000


@dataclass(frozen=True)
class Record:
    """What is known of one design. It outlives a comparison, so that nothing is solved twice."""

    design: Design
    slots: dict[int, dict[str, Any]] = field(default_factory=dict)
    draws: dict[int, dict[str, Any]] = field(default_factory=dict)

    def solve_slot(self, slot: int) -> None:
        if slot not in self.slots:
            self.slots[slot] = figures_of(simulate(self.design.scene, slot, self.design.settings))
            if len(self.slots) > _KEPT_SLOTS:
                del self.slots[next(iter(self.slots))]

    def solve_draw(self, number: int) -> None:
        if number not in self.draws:
            self.draws[number] = on_draw(self.design, number)


class Pair(NamedTuple):
    """The reference comes first."""

    slots: tuple[dict[int, dict[str, Any]], ...]
    cells: tuple[Cell, ...]


def side_by_side(
    records: tuple[Record, Record], now: int, timeline: range, draws: int = DRAWS
) -> Iterator[Pair | None]:
    """The present slot first, and then draws and the timeline by turns. None comes after each single solve."""

    def pair() -> Pair:
        return Pair(
            tuple(dict(each.slots) for each in records), tuple(Cell("", None, dict(each.draws)) for each in records)
        )

    if any(isinstance(record.design.scene, StoredScene) for record in records):  # no draws, and a last slot
        draws = 0
        end = min(record.design.scene.slots for record in records)
        now = min(now, end - 1)
        timeline = range(timeline.start, min(timeline.stop, end))
    for record in records:
        record.solve_slot(now)
    yield pair()
    slots = sorted((s for s in timeline if any(s not in r.slots for r in records)), key=lambda slot: abs(slot - now))
    numbers = [number for number in range(draws) if any(number not in record.draws for record in records)]
    for step, (slot, number) in enumerate(zip_longest(slots, numbers), 1):
        for record in records:
            yield None if slot is None else record.solve_slot(slot)  # type: ignore[func-returns-value]
            yield None if number is None else record.solve_draw(number)  # type: ignore[func-returns-value]
        if step % 4 == 1:
            yield pair()
    yield pair()

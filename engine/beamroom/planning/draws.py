"""Designs scored on independent audience draws, which every design shares."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from beamroom.common import progress
from beamroom.common.threads import in_order
from beamroom.experiments.experiment import replicate
from beamroom.experiments.results import Cell
from beamroom.model.metrics import METRICS
from beamroom.model.objectives import Figures
from beamroom.scenario import Scenario
from beamroom.simulation.frames import Frame, simulate
from beamroom.simulation.scene import AnyScene, Scene, with_room
from beamroom.simulation.summary import figures_of_frame, solved_slot
from beamroom.simulation.viewing import frame_symptoms
from beamroom.solvers.registry import DEFAULT
from beamroom.solvers.settings import Settings

FRESH = 1_000_000  # draws from this number on are kept for scoring what a search has chosen
REPORTED = ("mean_headset_mbps", "worst_headset_mbps", "served", "utility", "worst_user_mbps")
_BY_USER = ("headset_mbps", "user_bitrate_mbps")
_MEASURED = (*Figures._fields, "saturated", "mean_headset_mbps", "top_tile_mbps", "time_in_glitch", *_BY_USER)
_MEAN_DECIMALS = 9  # so that the order of a sum cannot settle a tie

SlotFigures = dict[str, Any]  # by their names in the table of metrics; those by user are arrays


@dataclass(frozen=True)
class Design:
    """A room with its audience, and how its slots are solved."""

    scene: AnyScene
    settings: Settings
    target_mbps: float | None = None  # for a tile, if the time at it is wanted

    @property
    def scenario(self) -> Scenario:
        return with_room(self.scene).scenario

    def with_scenario(self, scenario: Scenario) -> Design:
        return replace(self, scene=Scene(scenario, self.scene.recording))

    def with_settings(self, **changes: Any) -> Design:
        return replace(self, settings=replace(self.settings, **changes))

    def for_planning(self) -> Design:
        """Use the default solver on the CPU, which is quick enough for thousands of draws."""
        return self.with_settings(solver=DEFAULT.name, effort="live", device="cpu")


def figures_of(frame: Frame, target_mbps: float | None = None) -> SlotFigures:
    """Measure one slot. The worst user is not among its figures: a `Cell` finds that one over many draws."""
    figures: SlotFigures = dict(figures_of_frame(frame, _MEASURED))
    for name in _BY_USER:
        figures[name] = np.array(figures[name])
    figures["symptoms"] = frame_symptoms(frame)
    if target_mbps is not None:
        figures["time_at_target"] = METRICS["time_at_target"].measure(solved_slot(frame, target_mbps))
    return figures


def on_draw(design: Design, number: int) -> SlotFigures:
    """Solve one slot, with that draw's seed, viewers and moment."""
    scene, slots = replicate(with_room(design.scene), number, 1)
    return figures_of(simulate(scene, slots[0], design.settings), design.target_mbps)


def scored(designs: Sequence[Design], draws: Iterable[int], workers: int | None = None) -> Iterator[list[Cell]]:
    """Yield the designs' cells after each further draw. The cells are updated in place."""
    found: list[dict[int, SlotFigures]] = [{} for _ in designs]
    cells = [Cell("", None, each) for each in found]

    def solve(task: tuple[int, int]) -> tuple[int, int, SlotFigures]:
        index, draw = task
        return index, draw, on_draw(designs[index], draw)

    tasks = ((index, draw) for draw in draws for index in range(len(designs)))
    for index, draw, figures in in_order(solve, tasks, workers):
        progress.checkpoint()
        found[index][draw] = figures
        if index == len(designs) - 1:
            yield cells


def means_of(cell: Cell) -> Figures:
    """The means over draws that an objective ranks."""
    runs = cell.replicates.values()
    return Figures(*(round(sum(run[name] for run in runs) / len(runs), _MEAN_DECIMALS) for name in Figures._fields))

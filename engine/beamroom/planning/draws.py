"""Designs scored on independent audience draws, which every design shares."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from beamroom.common import progress
from beamroom.common.threads import in_order
from beamroom.experiments.experiment import replicate
from beamroom.experiments.results import Cell
from beamroom.model.objectives import UTILITY, Figures
from beamroom.scenario import Scenario
from beamroom.simulation.frames import Frame, simulate
from beamroom.simulation.scene import AnyScene, Scene, with_room
from beamroom.solvers.settings import Settings

FRESH = 1_000_000  # draws from this number on are kept for scoring what a search has chosen
REPORTED = ("mean_headset_mbps", "worst_headset_mbps", "served", "utility", "worst_user_mbps")


@dataclass(frozen=True)
class Design:
    scene: AnyScene
    settings: Settings

    @property
    def scenario(self) -> Scenario:
        return with_room(self.scene).scenario

    def with_scenario(self, scenario: Scenario) -> "Design":
        return Design(Scene(scenario, self.scene.recording), self.settings)

    def with_settings(self, **changes: Any) -> "Design":
        return Design(self.scene, replace(self.settings, **changes))


def figures_of(frame: Frame) -> dict[str, Any]:
    """One slot's figures, under the names of `run`. The worst user is found over many draws, by their `Cell`."""
    metrics = frame.metrics
    return {
        "utility": metrics.utility,
        "served": float(metrics.served.mean()),
        "sum_rate": metrics.sum_rate,
        "saturated": float(metrics.saturated),
        "headset_mbps": metrics.headset_mbps,
        "mean_headset_mbps": float(metrics.headset_mbps.mean()),
        "top_tile_mbps": frame.scene.video.bitrates_mbps[-1],
        "user_bitrate_mbps": metrics.bitrate_mbps,
    }


def on_draw(design: Design, number: int) -> dict[str, Any]:
    """One slot, with that draw's seed, viewers and moment."""
    scene, slots = replicate(with_room(design.scene), number, 1)
    return figures_of(simulate(scene, slots[0], design.settings))


def scored(designs: Sequence[Design], draws: Iterable[int], workers: int | None = None) -> Iterator[list[Cell]]:
    """The designs' cells, after each further draw. The cells are updated in place."""
    found: list[dict[int, dict[str, Any]]] = [{} for _ in designs]
    cells = [Cell("", None, each) for each in found]
    tasks = ((index, draw) for draw in draws for index in range(len(designs)))
    for (index, draw), figures in in_order(lambda task: (task, on_draw(designs[task[0]], task[1])), tasks, workers):
        progress.checkpoint()
        found[index][draw] = figures
        if index == len(designs) - 1:
            yield cells


def means_of(cell: Cell) -> Figures:
    runs = cell.replicates.values()
    return Figures(*(round(sum(run[name] for run in runs) / len(runs), 9) for name in Figures._fields))


def rank(cell: Cell) -> tuple[float, ...]:
    return UTILITY.rank(means_of(cell))

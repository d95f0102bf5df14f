"""A run's figures, gathered from its slots as the table of metrics says."""

from collections.abc import Iterable, Sequence
from typing import TypedDict, cast

import numpy as np

from beamroom.model.evaluate import Metrics
from beamroom.model.glitches import Viewing
from beamroom.model.metrics import FIGURES, SolvedSlot
from beamroom.model.problem import Problem, Solution
from beamroom.simulation.frames import Frame
from beamroom.simulation.viewing import viewing_of


class SummaryFigures(TypedDict):
    """The types of the built-in figures. A summary holds every entry of the table of metrics, typed here or not."""

    mean_headset_mbps: float
    p5_headset_mbps: float
    worst_headset_mbps: float
    glitches_per_minute: float | None
    longest_glitch_s: float | None
    time_in_glitch: float
    missed_view: float
    tiles_sent: float
    utility: float
    p5_utility: float
    fair_quality_mbps: float
    lowest_quality_mbps: float
    served: float
    p5_served: float
    sum_rate: float
    p5_sum_rate: float
    distinct_rate: float
    common_rate: float
    p5_common_rate: float
    turns: float
    bitrate_mbps: float
    worst_user_mbps: float
    p5_bitrate_mbps: float
    time_at_target: float
    longest_outage_slots: int
    lost: float
    saturated: float
    handovers: int
    time_in_handover: float
    solve_ms: float | None
    headset_mbps: list[float]
    user_p5_headset_mbps: list[float]
    user_glitches_per_minute: list[float] | None
    user_missed_view: list[float]
    user_bitrate_mbps: list[float]
    user_p5_bitrate_mbps: list[float]
    mcs: list[int] | None
    phy_mbps: list[float] | None
    throughput_mbps: list[float]
    ranked_bitrate_mbps: list[float]
    ranked_spread_mbps: list[float]
    user_station: list[int]
    station_users: list[float]
    station_airtime: list[float]
    median_solve_ms: float | None
    lifted: bool
    slots: int
    duration_s: float | None
    shortest_visible_glitch_s: float | None
    target_mbps: float
    top_tile_mbps: float


def middle_rung(ladder_mbps: Sequence[float] | np.ndarray) -> float:
    """The default target for a tile."""
    return float(ladder_mbps[len(ladder_mbps) // 2])


class Summary:
    """Gathers every figure of the table, slot by slot."""

    def __init__(self, target_mbps: float | None = None) -> None:
        """The target is the bitrate of one tile, and by default the middle rung of the first slot's ladder."""
        self.target_mbps = target_mbps
        self.ran_on = "cpu"  # the device of the last slot
        self._gatherers = [(metric, metric.gather()) for metric in FIGURES.values()]

    def add(self, problem: Problem, solution: Solution, metrics: Metrics, viewing: Viewing) -> None:
        if self.target_mbps is None:
            self.target_mbps = middle_rung(problem.bitrates_mbps)
        self.ran_on = solution.ran_on
        top_tile_mbps = float(problem.bitrates_mbps[-1])
        slot = SolvedSlot(
            problem.requests, solution, metrics, top_tile_mbps, self.target_mbps, viewing, problem.network
        )
        for metric, gatherer in self._gatherers:
            gatherer.add(metric.measure(slot))

    def figures(self) -> SummaryFigures:
        return cast(SummaryFigures, {metric.name: gatherer.figure() for metric, gatherer in self._gatherers})


def solved_slot(frame: Frame, target_mbps: float | None = None) -> SolvedSlot:
    ladder_mbps = frame.scene.video.bitrates_mbps
    top_mbps, target_mbps = float(ladder_mbps[-1]), target_mbps or middle_rung(ladder_mbps)
    return SolvedSlot(
        frame.requests, frame.solution, frame.metrics, top_mbps, target_mbps, viewing_of(frame), frame.links.network
    )


def figures_of_frame(frame: Frame, names: Iterable[str] = FIGURES) -> SummaryFigures:
    """The figures of a run of this one slot. With `names`, only those are found."""
    slot = solved_slot(frame)
    figures = {}
    for name in names:
        metric = FIGURES[name]
        gatherer = metric.gather()
        gatherer.add(metric.measure(slot))
        figures[name] = gatherer.figure()
    return cast(SummaryFigures, figures)

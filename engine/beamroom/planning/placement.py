"""Where a panel or the base station should go: a map of every spot, a race among the best, and a fresh score."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from beamroom.common import progress
from beamroom.common.errors import InputError
from beamroom.experiments.results import Cell
from beamroom.planning.draws import FRESH, REPORTED, Design, means_of, rank, scored
from beamroom.scenario import Scenario, edited
from beamroom.scenario.moving import Item, added, moved
from beamroom.scenario.overlap import overlapping_panels, refuse_overlap

_CROWD = 12  # users
_HEIGHTS, _ALONG, _CEILING = 3, 32, 64  # cells up a wall, round the room, and on the ceiling


class Effort(NamedTuple):
    """Counted in draws, so that an answer repeats."""

    map_draws: int  # of every spot, solved as a preview
    heats: tuple[tuple[int, int], ...]  # how many spots go on, and on how many more draws they are solved in full
    fresh_draws: int

    def for_crowd(self, users: int) -> "Effort":
        """A draw of many users costs far more, and is already a mean over many."""

        def fewer(draws: int) -> int:
            return min(draws, max(math.ceil(draws * _CROWD / users), 2))

        heats = tuple((kept, fewer(draws)) for kept, draws in self.heats)
        return Effort(fewer(self.map_draws), heats, fewer(self.fresh_draws))


FULL = Effort(16, ((16, 12), (5, 24), (2, 24)), 60)
QUICK = Effort(5, ((8, 8), (2, 16)), 0)  # for a report, which scores the winners itself


class Spot(NamedTuple):
    corners: np.ndarray  # (4, 3): its cell, anticlockwise as seen from inside the room

    @property
    def centre(self) -> tuple[float, ...]:
        return tuple(self.corners.mean(0).tolist())


@dataclass(frozen=True, eq=False)
class Placement:
    item: Item
    spots: list[Spot]
    served: np.ndarray  # for each spot, means over the map's draws
    utility: np.ndarray
    draws: int
    best: Scenario | None = None  # with the item at the winning spot
    fresh: dict[str, Cell] | None = None  # "best", "present", and for a panel "without"

    @property
    def position_m(self) -> tuple[float, float, float]:
        assert self.best
        return position_of(self.best, self.item)

    @property
    def shading(self) -> tuple[np.ndarray, str]:
        """Users served come first. Spots that serve fewer get NaN, and if most do, users served are shown."""
        fewer = self.served < self.served.max() - 0.04
        if fewer.mean() > 0.75:
            return 100 * self.served, "Users served (%)"
        return np.where(fewer, np.nan, self.utility), "Utility"

    @property
    def verdict(self) -> str:
        assert self.fresh
        best = self.fresh["best"]
        where = ", ".join(f"{value:.2f}" for value in self.position_m)
        if not best.estimate("served").mean:
            return f"Nobody is served, wherever {self.item.name} goes."
        mean = best.estimate("mean_headset_mbps")
        worst = best.estimate("worst_headset_mbps")
        opening = f"{self.item.name} does best at ({where}) m: a headset gets {mean} Mbps, and the worst {worst}."
        words = [f"Utility is {best.estimate('utility')}"]
        for name, rival in (("present", "where it is"), ("without", "no such panel")):
            if other := self.fresh.get(name):
                verdict = best.verdict(other)
                gain = best.difference(other, "utility")
                metric = (
                    f"{100 * best.difference(other, 'served').mean:+.1f}% of users served"
                    if "users" in verdict
                    else gain.signed()
                )
                words.append(
                    f"{metric} against {rival}" + " (not distinguishable)" * (verdict == "not distinguishable")
                )
        saturated = " The scene is saturated, so the place matters little." * (best.estimate("saturated").mean > 0.5)
        return f"{opening} {'; '.join(words)}. That is on {len(best.replicates)} fresh draws.{saturated}"

    def report(self) -> dict[str, Any]:
        assert self.fresh
        best = self.fresh["best"]
        metrics = (*REPORTED, "sum_rate")
        return {
            "item": self.item.key,
            "position_m": list(self.position_m),
            "fresh_draws": len(best.replicates),
            **{name: cell.report(metrics) for name, cell in self.fresh.items()},
            **{
                f"over_{name}": {m: best.difference(cell, m).as_dict() for m in metrics}
                | {"verdict": best.verdict(cell)}
                for name, cell in self.fresh.items()
                if cell is not best
            },
            "map_draws": self.draws,
            "map": [
                {"position_m": spot.centre, "served": served, "utility": utility}
                for spot, served, utility in zip(self.spots, self.served.tolist(), self.utility.tolist(), strict=True)
            ],
        }


def position_of(scenario: Scenario, item: Item) -> tuple[float, float, float]:
    return (scenario.irs[item.number] if item.kind == "irs" else scenario.base_station).position_m


def _grid(origin: tuple, across: tuple, up: tuple, columns: int, rows: int) -> list[Spot]:
    cell = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    return [
        Spot(origin + (cell + at) / (columns, rows) @ np.array([across, up]))
        for at in product(range(columns), range(rows))
    ]


def spots_for(scenario: Scenario, item: Item) -> list[Spot]:
    """Walls from a quarter of their height up, since lower ones are in everyone's shadow."""
    width, depth, height = scenario.room.size_m
    if item.kind == "base_station":
        columns = min(max(round((_CEILING * width / depth) ** 0.5), 2), _CEILING // 2)
        return _grid((0, depth, height), (width, 0, 0), (0, -depth, 0), columns, _CEILING // columns)
    corners = np.array([(0, 0), (0, depth), (width, depth), (width, 0), (0, 0)])
    spots = []
    for start, step in zip(corners[:-1], np.diff(corners, axis=0), strict=True):
        columns = max(round(_ALONG * np.abs(step).sum() / (2 * (width + depth))), 2)
        spots += _grid((*start, height / 4), (*step, 0), (0, 0, 0.75 * height), columns, _HEIGHTS)
    return spots


def _free_spots(scenario: Scenario, item: Item) -> list[Spot]:
    """The spots where the item leaves no panel over another."""
    spots = spots_for(scenario, item)
    free = [spot for spot in spots if not overlapping_panels(moved(scenario, item, spot.centre, 0))]
    if not free:
        raise InputError(f"{item.name} would overlap another panel on every spot that the search tries")
    return free


def _finalists(cells: list[Cell], count: int) -> list[int]:
    """A preview's outages are chancy, so those that lead on utility alone go on too."""
    ranks = [rank(cell) for cell in cells]
    by_rank, by_utility = (
        sorted(range(len(cells)), key=key, reverse=True) for key in (ranks.__getitem__, lambda i: ranks[i][1:])
    )
    return list(dict.fromkeys(index for pair in zip(by_rank, by_utility, strict=True) for index in pair))[:count]


def _beside(scenario: Scenario, item: Item, spots: list[Spot]) -> list[tuple[float, ...]]:
    """Half a cell to each side. A panel also tries the spot nearest to the base station, where it is fed best."""
    here = np.array(position_of(scenario, item))
    cell = min(spots, key=lambda spot: np.linalg.norm(spot.centre - here)).corners
    points = [here + sign * (cell[corner] - cell[0]) / 2 for corner in (1, 3) for sign in (-1, 1)]
    points += [np.array(scenario.base_station.position_m) - (0, 0, 0.4)] * (item.kind == "irs")
    return [tuple(point.tolist()) for point in points]


def search(
    design: Design,
    item: Item,
    effort: Effort = FULL,
    workers: int | None = None,
) -> Iterator[Placement]:
    """The map after each draw, and last of all the answer. A scenario without a panel is given one."""
    design, scenario = (
        design.with_settings(
            solver="fast",
            effort="live",
            device="cpu",
            phases="optimised" if item.kind == "irs" else design.settings.phases,
        ),
        design.scenario,
    )
    is_new = item.kind == "irs" and not scenario.irs
    scenario = added(scenario, "irs") if is_new else scenario
    if item.kind == "irs" and not 0 <= item.number < len(scenario.irs):
        raise InputError(f"there is no irs.{item.number}; the panels are numbered from 0 to {len(scenario.irs) - 1}")
    refuse_overlap(scenario)
    spots = _free_spots(scenario, item)
    effort = effort.for_crowd(len(scenario.users))
    started = time.perf_counter()
    done = 0.0
    # A full solve takes about as long as six previews.
    total = (
        len(spots) * effort.map_draws / 6
        + sum((kept + 2) * draws for kept, draws in effort.heats)
        + 3 * effort.fresh_draws
    )

    def run(candidates: list[Scenario], draws: range, doing: str, quality: str = "live") -> Iterator[list[Cell]]:
        nonlocal done
        designs = [design.with_scenario(each).with_settings(effort=quality) for each in candidates]
        for cells in scored(designs, draws, workers):
            done += len(cells) / (6 if quality == "preview" else 1)
            progress.report(progress.Progress.since(started, done, max(total - done, 0), min(done / total, 1), doing))
            yield cells

    candidates = [moved(scenario, item, spot.centre, 0) for spot in spots]
    for draws, cells in enumerate(run(candidates, range(effort.map_draws), "Mapping every spot", "preview"), 1):
        served, utility, _ = np.array([means_of(cell) for cell in cells]).T
        yield (placement := Placement(item, spots, served, utility, draws))

    order = _finalists(cells, effort.heats[0][0])
    first = effort.map_draws
    for heat, (kept, draws) in enumerate(effort.heats):
        candidates = [candidates[index] for index in order[:kept]]
        if heat == len(effort.heats) - 2:  # the grid is coarse, and the present place may be better than any on it
            nearby = (moved(scenario, item, point, 0) for point in _beside(candidates[0], item, spots))
            free = [each for each in nearby if not overlapping_panels(each)]
            candidates = [scenario, *candidates, *free]  # first, so that it wins a tie
        candidates = list(dict.fromkeys(candidates))
        *_, cells = run(candidates, range(first, first + draws), f"Racing the best {len(candidates)} spots")
        order = sorted(range(len(cells)), key=lambda index: rank(cells[index]), reverse=True)
        first = first + draws
    rivals = {"best": candidates[order[0]]} | ({} if is_new else {"present": scenario})
    if item.kind == "irs":
        rivals["without"] = edited(scenario, {"irs": [p for i, p in enumerate(scenario.irs) if i != item.number]})
    fresh = None
    if effort.fresh_draws:
        *_, cells = run(
            list(rivals.values()), range(FRESH, FRESH + effort.fresh_draws), "Scoring the winner on fresh draws"
        )
        fresh = dict(zip(rivals, cells, strict=True))
    yield replace(placement, best=rivals["best"], fresh=fresh)

"""Where a panel or the base station should go: a map of every spot, a race among the best, and a fresh score."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from beamroom.common import progress
from beamroom.common.errors import InputError
from beamroom.experiments.results import Cell, Verdict
from beamroom.model.metrics import METRICS
from beamroom.model.objectives import UTILITY, Figures
from beamroom.planning.draws import FRESH, REPORTED, Design, means_of, scored
from beamroom.planning.spots import Spot, free_spots, is_enclosed, points_beside, position_of
from beamroom.scenario import Scenario, edited
from beamroom.scenario.items import Item, all_of
from beamroom.scenario.moving import added, moved
from beamroom.scenario.overlap import overlapping_panels, refuse_overlap
from beamroom.scenario.seating import hangs
from beamroom.solvers.settings import Effort

_CROWD = 12  # with more users than this, a search takes fewer draws
_FEWEST_DRAWS = 2
_PREVIEWS_PER_SOLVE = 3  # that take as long as one full solve
_MAP_SUBBANDS = 2  # they rank the spots much as eight do, in half the time; the race has them all
_SERVED_SLACK = 0.04  # a spot within this fraction of the most users served counts as serving as many
_MOST_SPOTS = 0.75
_MOSTLY_SATURATED = 0.5  # of the draws
_RIVALS = {"present": "where it is", "without": "no such panel"}


class SearchEffort(NamedTuple):
    """How long a search is. It is counted in draws, so that an answer repeats."""

    map_draws: int  # of every spot, solved as a preview
    heats: tuple[tuple[int, int], ...]  # how many spots go on, and on how many more draws they are solved in full
    fresh_draws: int

    def for_crowd(self, users: int) -> SearchEffort:
        """Take fewer draws for many users, since each costs far more, and is already a mean over many."""

        def fewer(draws: int) -> int:
            return min(draws, max(math.ceil(draws * _CROWD / users), _FEWEST_DRAWS))

        heats = tuple((kept, fewer(draws)) for kept, draws in self.heats)
        return SearchEffort(fewer(self.map_draws), heats, fewer(self.fresh_draws))

    def solves(self, spots: int) -> float:
        """Estimate the work, in full solves. A heat takes in about two neighbours, and up to three designs end it."""
        racing = sum((kept + 2) * draws for kept, draws in self.heats)
        return spots * self.map_draws / _PREVIEWS_PER_SOLVE + racing + 3 * self.fresh_draws


FULL = SearchEffort(map_draws=16, heats=((16, 12), (5, 24), (2, 24)), fresh_draws=60)
QUICK = SearchEffort(map_draws=5, heats=((8, 8), (2, 16)), fresh_draws=0)  # a decision scores the winners itself


def _lead_in_words(best: Cell, other: Cell, rival: str) -> str:
    verdict = best.verdict(other)
    if verdict in (Verdict.SERVES_MORE, Verdict.SERVES_FEWER):
        return f"{100 * best.difference(other, 'served').mean:+.1f}% of users served against {rival}"
    lead = f"{best.difference(other, 'utility').signed()} against {rival}"
    if verdict is Verdict.NOT_DISTINGUISHABLE:
        return f"{lead} ({verdict})"
    return lead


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
        """A value for each spot, and its title: utility, or NaN where fewer are served. If most are NaN, service."""
        serves_fewer = self.served < self.served.max() - _SERVED_SLACK
        if serves_fewer.mean() > _MOST_SPOTS:
            return 100 * self.served, f"{METRICS['served'].title} (%)"
        return np.where(serves_fewer, np.nan, self.utility), METRICS["utility"].label

    @property
    def _place_in_words(self) -> str:
        assert self.best
        where = ", ".join(f"{value:.2f}" for value in self.position_m)
        is_hanging = self.item.kind == "irs" and hangs(self.best, self.best.irs[self.item.number])
        return f"on the ceiling at ({where}) m" if is_hanging else f"at ({where}) m"

    @property
    def verdict(self) -> str:
        """The answer, in a few sentences."""
        assert self.fresh
        assert self.best
        name = self.item.name_in(self.best)
        best = self.fresh["best"]
        if not best.estimate("served").mean:
            return f"Nobody is served, wherever {name} goes."
        place = self._place_in_words
        mean = best.estimate("mean_headset_mbps")
        worst = best.estimate("worst_headset_mbps")
        clauses = [f"Utility is {best.estimate('utility')}"]
        clauses += [_lead_in_words(best, self.fresh[key], rival) for key, rival in _RIVALS.items() if key in self.fresh]
        sentences = [
            f"{name} does best {place}: a headset gets {mean} Mbps, and the worst {worst}.",
            f"{'; '.join(clauses)}.",
            f"That is on {len(best.replicates)} fresh draws.",
        ]
        if best.estimate("saturated").mean > _MOSTLY_SATURATED:
            sentences.append("The scene is saturated, so the place matters little.")
        return " ".join(sentences)

    def report(self) -> dict[str, Any]:
        """What `beamroom place --json` prints."""
        assert self.fresh
        best = self.fresh["best"]
        metrics = (*REPORTED, "sum_rate")
        assert self.best
        report: dict[str, Any] = {
            "item": self.item.key if self.item.kind == "irs" else self.best.station_key(self.item.number),
            "position_m": list(self.position_m),
            "fresh_draws": len(best.replicates),
        }
        if self.item.kind == "irs":
            panel = self.best.irs[self.item.number]
            report["facing_deg"] = list(self.best.facing_of(panel))
        for name, cell in self.fresh.items():
            report[name] = cell.report(metrics)
        for name in _RIVALS:
            if other := self.fresh.get(name):
                leads = {metric: best.difference(other, metric).as_dict() for metric in metrics}
                report[f"over_{name}"] = {**leads, "verdict": best.verdict(other)}
        report["map_draws"] = self.draws
        report["map"] = [
            {"position_m": spot.centre, "served": served, "utility": utility}
            for spot, served, utility in zip(self.spots, self.served.tolist(), self.utility.tolist(), strict=True)
        ]
        return report


class _Scorer:
    """Scores the stages of one search, and reports their progress as one."""

    def __init__(self, design: Design, total_solves: float, workers: int | None) -> None:
        self._design = design
        self._total = total_solves
        self._workers = workers
        self._started = time.perf_counter()
        self._done = 0.0

    def by_draw(self, rooms: list[Scenario], draws: range, doing: str, effort: Effort = "live") -> Iterator[list[Cell]]:
        designs = [self._design.with_scenario(room).with_settings(effort=effort) for room in rooms]
        solves = len(rooms) / _PREVIEWS_PER_SOLVE if effort == "preview" else len(rooms)
        for cells in scored(designs, draws, self._workers):
            self._done += solves
            left = max(self._total - self._done, 0)
            fraction = min(self._done / self._total, 1)
            progress.report(progress.Progress.since(self._started, self._done, left, fraction, doing))
            yield cells

    def cells(self, rooms: list[Scenario], draws: range, doing: str) -> list[Cell]:
        *_, cells = self.by_draw(rooms, draws, doing)
        return cells


def _for_map(room: Scenario) -> Scenario:
    return edited(room, {"radio.subbands": min(room.radio.subbands, _MAP_SUBBANDS)})


def _best_first(means: list[Figures]) -> list[int]:
    return sorted(range(len(means)), key=lambda index: UTILITY.rank(means[index]), reverse=True)


def _after_previews(means: list[Figures]) -> list[int]:
    """Order the spots by rank and by utility alone, in turns, since a preview's outages are chancy."""
    by_rank = _best_first(means)
    by_utility = _best_first([each._replace(served=0) for each in means])
    in_turns = (index for pair in zip(by_rank, by_utility, strict=True) for index in pair)
    return list(dict.fromkeys(in_turns))


def _race(
    scorer: _Scorer, present: Scenario, rooms: list[Scenario], item: Item, spots: list[Spot], effort: SearchEffort
) -> Scenario:
    """Find the winner among `rooms`, which come best first. Each heat has fewer of them, and new draws."""
    first_draw = effort.map_draws
    for heat, (kept, draws) in enumerate(effort.heats):
        rooms = rooms[:kept]
        is_semi_final = heat == len(effort.heats) - 2
        if is_semi_final:  # the grid is coarse, and the present place may be better than any on it
            nearby = [moved(rooms[0], item, point, 0) for point in points_beside(rooms[0], item, spots)]
            free = [room for room in nearby if not (overlapping_panels(room) or is_enclosed(room, item))]
            rooms = [present, *rooms, *free]  # first, so that it wins a tie
        rooms = list(dict.fromkeys(rooms))
        cells = scorer.cells(rooms, range(first_draw, first_draw + draws), f"Racing the best {len(rooms)} spots")
        rooms = [rooms[index] for index in _best_first([means_of(cell) for cell in cells])]
        first_draw += draws
    return rooms[0]


def search(design: Design, item: Item, effort: SearchEffort = FULL, workers: int | None = None) -> Iterator[Placement]:
    """Yield the map after each draw, and last of all the answer. A scenario without a panel is given one."""
    design = design.for_planning()
    scenario = design.scenario
    is_panel = item.kind == "irs"
    is_new = is_panel and not scenario.irs
    if is_new:
        scenario = added(scenario, "irs")
    if is_panel:
        design = design.with_settings(phases="optimised")
    last = len(all_of(scenario, item.kind)) - 1
    if not 0 <= item.number <= last:
        things = "panels" if is_panel else "stations"
        raise InputError(f"there is no {item.key}; the {things} are numbered from 0 to {last}")
    refuse_overlap(scenario)
    spots, rooms = free_spots(scenario, item)
    effort = effort.for_crowd(len(scenario.users))
    scorer = _Scorer(design, effort.solves(len(spots)), workers)

    mapping = scorer.by_draw([*map(_for_map, rooms)], range(effort.map_draws), "Mapping every spot", "preview")
    for draws, cells in enumerate(mapping, 1):
        means = [means_of(cell) for cell in cells]
        served = np.array([each.served for each in means])
        utility = np.array([each.utility for each in means])
        placement = Placement(item, spots, served, utility, draws)
        yield placement

    best = _race(scorer, scenario, [rooms[index] for index in _after_previews(means)], item, spots, effort)
    placement = replace(placement, best=best)
    if effort.fresh_draws:
        rivals = {"best": best}
        if not is_new:
            rivals["present"] = scenario
        if is_panel:
            others = [panel for number, panel in enumerate(scenario.irs) if number != item.number]
            rivals["without"] = edited(scenario, {"irs": others})
        fresh_draws = range(FRESH, FRESH + effort.fresh_draws)
        cells = scorer.cells(list(rivals.values()), fresh_draws, "Scoring the winner on fresh draws")
        placement = replace(placement, fresh=dict(zip(rivals, cells, strict=True)))
    yield placement

"""What to buy: each option is placed at its best spot, scored on ideal and realistic hardware, and one is chosen."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypedDict

from beamroom.common import progress
from beamroom.common.errors import InputError, naming
from beamroom.experiments.results import Verdict
from beamroom.model.objectives import UTILITY, served_first
from beamroom.planning.conclusion import Conclusion, conclude
from beamroom.planning.draws import FRESH, REPORTED, Design, scored
from beamroom.planning.options import HARDWARE, Hardware, Offer, Option
from beamroom.planning.placement import QUICK, search
from beamroom.planning.question import Question
from beamroom.scenario import Scenario
from beamroom.scenario.overlap import refuse_overlap

NEARLY_ALL = 0.99  # of users served, which an option needs to meet the goal
_AHEAD = (Verdict.SERVES_MORE, Verdict.BETTER)
# For the progress bar.
_SEARCH_SHARE = 0.7  # of the work on an option that is placed
_UNPLACED_WORK = 0.25  # as a fraction of the work on one that is
_DOUBLING_ELEMENTS = 2500  # make a solve take twice as long as with none


class DecisionReport(TypedDict):
    """What `beamroom decide --json` prints."""

    conclusion: str
    choice: str
    target_mbps: float
    goal: float
    draws: int
    options: list[dict[str, Any]]


@dataclass(frozen=True, eq=False)
class Decision:
    design: Design
    question: Question
    target_mbps: float
    options: list[Option]  # the room as it is comes first

    @property
    def is_priced(self) -> bool:
        """Whether every option has a price, so that the cheapest is known."""
        return all(option.price is not None for option in self.options)

    def meets_goal(self, option: Option, hardware: Hardware = "realistic") -> bool:
        served = option.figure(hardware, "served").mean
        at_target = option.figure(hardware, "time_at_target").mean
        return served >= NEARLY_ALL and at_target >= self.question.goal

    def choice(self, hardware: Hardware = "realistic") -> Option:
        """Choose the cheapest option that meets the goal or, failing that, the cheapest that is as good as the best.

        Only those that distinguishably beat the room as it is count. Without prices, the more modest is the cheaper.
        """

        def beats(option: Option, other: Option) -> bool:
            return option.cells[hardware].verdict(other.cells[hardware], "time_at_target") in _AHEAD

        def rank(option: Option) -> tuple[float, ...]:
            return served_first(option.figure(hardware, "served").mean, option.figure(hardware, "time_at_target").mean)

        present, *others = self.options
        if self.meets_goal(present, hardware):
            return present
        if self.is_priced:
            others.sort(key=lambda option: option.price or 0)
        gaining = [option for option in others if beats(option, present)]
        if not gaining:
            return present
        for option in gaining:
            if self.meets_goal(option, hardware):
                return option
        best = max(gaining, key=rank)
        return next(option for option in gaining if not beats(best, option))

    @property
    def conclusion(self) -> Conclusion:
        """A headline, and the reason for it."""
        chosen = self.choice()
        goal = f"{self.target_mbps:g} Mbps a tile for {self.question.goal:.0%} of the time"
        return conclude(
            self.options[0],
            chosen,
            self.choice("ideal"),
            goal=goal,
            meets_goal=self.meets_goal(chosen),
            by_price=self.is_priced,
        )

    def _option_report(self, option: Option) -> dict[str, Any]:
        stations_m = [station.position_m for station in option.scenario.stations]
        entry: dict[str, Any] = {
            "name": option.name,
            "price": option.price,
            "meets_goal": self.meets_goal(option),
            "base_station_m": stations_m[0] if len(stations_m) == 1 else None,
            "stations_m": stations_m,
            "panels_m": [panel.position_m for panel in option.scenario.irs],
        }
        for hardware in HARDWARE:
            entry[hardware] = option.cells[hardware].report((*REPORTED, "time_at_target"))
        return entry

    def report(self) -> DecisionReport:
        return DecisionReport(
            conclusion=" ".join(self.conclusion),
            choice=self.choice().name,
            target_mbps=self.target_mbps,
            goal=self.question.goal,
            draws=self.question.draws,
            options=[self._option_report(option) for option in self.options],
        )


def _work_of(offer: Offer, scenario: Scenario) -> float:
    """Guess how long an option takes, in any unit."""
    work = 1 + scenario.elements / _DOUBLING_ELEMENTS
    return work * (len(offer.kind.placed_in(scenario)) or _UNPLACED_WORK)


def _tried(
    offer: Offer,
    price: float | None,
    design: Design,
    question: Question,
    workers: int | None,
    overall: Callable[[float], progress.Progress],
) -> Option:
    """Place an offer, which `design` has, and score it. `overall` turns the fraction of this into that of all."""
    scenario = design.scenario
    searched = 0.0
    placed = offer.kind.placed_in(scenario)

    def within_search(news: progress.Progress) -> progress.Progress:
        return overall(searched + _SEARCH_SHARE * news.fraction / len(placed))

    for item in placed:
        with progress.listening(progress.reworded(within_search)):
            *_, placement = search(design.with_scenario(scenario), item, QUICK, workers)
        scenario = placement.best or scenario
        searched += _SEARCH_SHARE / len(placed)
    designs = [design.with_scenario(question.on(hardware, scenario)) for hardware in HARDWARE]
    for cells in scored(designs, range(FRESH, FRESH + question.draws), workers):
        done = len(cells[0].replicates)
        progress.report(overall(searched + (1 - searched) * done / question.draws))
    return Option(offer, price, scenario, dict(zip(HARDWARE, cells, strict=True)))


def decide(design: Design, question: Question, workers: int | None = None) -> Decision:
    """Try every option. Places are searched for on realistic hardware, and all are scored on the same fresh draws."""
    scenario = design.scenario
    refuse_overlap(scenario)
    if not scenario.radio.listing.is_to_scale:
        raise InputError(
            "radio.model: a decision needs the physical model; the paper's is for reproducing the paper only"
        )
    target_mbps = question.target_for(design.scene.video.bitrates_mbps)
    design = design.for_planning().with_settings(phases="optimised", objective=UTILITY.name)
    design = replace(design, target_mbps=target_mbps)
    offers = question.offers(scenario)
    question.check_limits(offers)
    prices = question.prices_of(offers)
    rooms = [offer.applied_to(scenario) for offer in offers]
    for number, offer in enumerate(offers):
        with naming(offer.name):
            rooms[number] = question.on("realistic", rooms[number])
    # Buying the panel that the room has is the same search as moving it.
    searches = [(room, offer.kind.placed) for offer, room in zip(offers, rooms, strict=True)]
    first_alike = [searches.index(each) for each in searches]
    work = [_work_of(offer, rooms[number]) * (first_alike[number] == number) for number, offer in enumerate(offers)]
    started = time.perf_counter()

    def overall(number: int, fraction: float) -> progress.Progress:
        done = (sum(work[:number]) + fraction * work[number]) / sum(work)
        doing = f"Option {number + 1} of {len(offers)}: {offers[number].name}"
        return progress.Progress.since(started, done, 1 - done, done, doing)

    options: list[Option] = []
    for number, offer in enumerate(offers):
        price = prices.get(offer)
        if first_alike[number] < number:
            options.append(options[first_alike[number]]._replace(offer=offer, price=price))
        else:
            room = design.with_scenario(rooms[number])
            options.append(_tried(offer, price, room, question, workers, partial(overall, number)))
    return Decision(design, question, target_mbps, options)

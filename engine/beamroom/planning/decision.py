"""What to buy: named options, each at its own best placement, on ideal and on realistic hardware."""

import math
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from beamroom.common import progress
from beamroom.common.errors import InputError, naming
from beamroom.experiments.results import Cell
from beamroom.model.estimate import Estimate
from beamroom.planning.draws import FRESH, REPORTED, Design, scored
from beamroom.planning.placement import QUICK, search
from beamroom.scenario import Scenario, edited, limits
from beamroom.scenario.moving import Item, added, on_a_wall
from beamroom.scenario.overlap import refuse_overlap

AS_IT_IS, MOVED, PANEL_MOVED = "as it is", "base station moved", "IRS moved"
HARDWARE = ("ideal", "realistic")
_NEARLY_ALL = 0.99  # of users served, which an option needs to meet the goal


@dataclass(frozen=True)
class Question:
    panels: Sequence[int] = (32, 64, 128)  # elements along a side
    antennas: Sequence[int] | None = None  # twice as many by default
    prices: Mapping[str, float] = field(default_factory=dict)  # by option name
    target_mbps: float | None = None  # of one tile; the middle of the ladder by default
    goal: float = 0.9  # of the time at that bitrate
    draws: int = 60
    # Realistic hardware.
    phase_bits: int = 2
    loss_db: float = 2.0
    pilot_us: float = 0.5
    rate_cap: float = 8.0

    def antenna_counts(self, scenario: Scenario) -> list[int]:
        now = scenario.base_station.antennas
        return sorted({min(2 * now, limits.MAX_ANTENNAS)} - {now} if self.antennas is None else set(self.antennas))

    def names(self, scenario: Scenario) -> list[str]:
        """From the most modest option to the least."""
        larger = [f"{count} antennas" for count in self.antenna_counts(scenario)]
        free = [AS_IT_IS, *[PANEL_MOVED] * bool(scenario.irs), MOVED]
        return [*free, *larger, *(f"{side}x{side} panel" for side in sorted(set(self.panels)))]

    def on(self, hardware: str, scenario: Scenario) -> Scenario:
        """Ideal hardware has none of the four flaws, whatever the scenario says."""
        real = hardware == "realistic"
        changes = {"radio.pilot_us": self.pilot_us * real, "radio.rate_cap": self.rate_cap * real}
        for i in range(len(scenario.irs)):
            changes |= {f"irs.{i}.phase_bits": self.phase_bits * real, f"irs.{i}.loss_db": self.loss_db * real}
        return edited(scenario, changes)


class Option(NamedTuple):
    name: str
    price: float | None
    scenario: Scenario  # with its placement, on realistic hardware
    cells: dict[str, Cell]  # by hardware
    placed: Item | None = None

    def figure(self, hardware: str, metric: str) -> Estimate:
        return self.cells[hardware].estimate(metric)


def _headset_bitrates(present: Option, chosen: Option) -> str:
    mean, worst = (chosen.figure("realistic", metric).mean for metric in ("mean_headset_mbps", "worst_headset_mbps"))
    if chosen is present:
        return f"A headset gets {mean:.1f} Mbps on average, and the worst {worst:.1f}."
    before = present.figure("realistic", "mean_headset_mbps").mean
    return f"A headset then gets {mean:.1f} Mbps on average, against {before:.1f} now, and the worst {worst:.1f}."


@dataclass(frozen=True, eq=False)
class Decision:
    design: Design
    question: Question
    target_mbps: float
    options: list[Option]

    def meets_goal(self, option: Option, hardware: str = "realistic") -> bool:
        served, at_target = (option.figure(hardware, metric).mean for metric in ("served", "time_at_target"))
        return served >= _NEARLY_ALL and at_target >= self.question.goal

    def against(self, option: Option, other: Option, hardware: str = "realistic") -> int:
        """+1, -1, or 0 for not distinguishable: on users served, and then on time at the target."""
        ours = option.cells[hardware]
        theirs = other.cells[hardware]
        return ours.difference(theirs, "served").sign or ours.difference(theirs, "time_at_target").sign

    def choice(self, hardware: str = "realistic") -> Option:
        """The cheapest that meets the goal. Failing that, the cheapest that is as good as the best."""
        present, *others = self.options
        if self.meets_goal(present, hardware):
            return present
        if all(option.price is not None for option in others):
            others.sort(key=lambda option: option.price or 0)
        gaining = [option for option in others if self.against(option, present, hardware) > 0]
        if meeting := [option for option in gaining if self.meets_goal(option, hardware)]:
            return meeting[0]
        best = max(
            gaining, key=lambda o: [o.figure(hardware, m).mean for m in ("served", "time_at_target")], default=present
        )
        return next((option for option in gaining if self.against(option, best, hardware) >= 0), present)

    @property
    def conclusion(self) -> tuple[str, str]:
        """A headline, and the reason for it."""
        present = self.options[0]
        chosen = self.choice()
        goal = f"{self.target_mbps:g} Mbps a tile for {self.question.goal:.0%} of the time"
        if chosen is present:
            headline = "Buy nothing."
            reason = f"The room as it is meets the goal of {goal}."
            if not self.meets_goal(present):
                reason = f"The room misses the goal of {goal}, but no option here does distinguishably better."
        else:
            headline = (
                f"Buy nothing: move the {chosen.name.removesuffix(' moved')}."
                if chosen.name in (MOVED, PANEL_MOVED)
                else f"Buy {'a ' * ('panel' in chosen.name)}{chosen.name}."
            )
            order = "cheapest" if all(option.price is not None for option in self.options) else "most modest"
            before, after = (
                {m: each.figure("realistic", m).mean for m in ("served", "time_at_target")}
                for each in (present, chosen)
            )
            reason = f"It is the {order} option that meets the goal of {goal}."
            if not self.meets_goal(chosen):
                reason = f"No option meets the goal of {goal}, and this is the {order} of those that come nearest."
            reason += f" Time at that bitrate goes from {before['time_at_target']:.0%} to {after['time_at_target']:.0%}"
            reason += (
                f", and users served from {before['served']:.0%} to {after['served']:.0%}"
                * (abs(after["served"] - before["served"]) >= 0.005)
                + "."
            )
        reason += f" {_headset_bitrates(present, chosen)}"
        if (ideal := self.choice("ideal")) is not chosen:
            reason += f" That is on realistic hardware; on ideal hardware the choice would be “{ideal.name}”."
        return headline, reason

    def report(self) -> dict[str, Any]:
        metrics = (*REPORTED, "time_at_target")
        options = [
            {"name": option.name, "price": option.price, "meets_goal": self.meets_goal(option)}
            | {
                "base_station_m": option.scenario.base_station.position_m,
                "panels_m": [p.position_m for p in option.scenario.irs],
            }
            | {hardware: option.cells[hardware].report(metrics) for hardware in HARDWARE}
            for option in self.options
        ]
        about = {"target_mbps": self.target_mbps, "goal": self.question.goal, "draws": self.question.draws}
        return {"conclusion": " ".join(self.conclusion), "choice": self.choice().name, **about, "options": options}


def parse_counts(text: str) -> list[int]:
    """`32, 64`, or `32x32 64x64`. Nothing is no such option."""
    words = [re.fullmatch(r"(\d{1,6})(?:[x×]\1)?", word) for word in re.split(r"[\s,;]+", text.lower()) if word]
    if not all(words):
        raise InputError(f"{text!r} should list whole numbers, such as 32, 64")
    return [int(word[1]) for word in words if word]


def parse_price(text: str) -> float:
    """A comma or a point before three digits may be either a decimal mark or a separator, so it is refused."""
    digits = re.sub(r"[\s$€£¥]", "", text)
    if not re.fullmatch(r"\d+([.,]\d{1,2})?", digits):
        raise InputError(f"{text!r} should be a plain price with no thousands separator, such as 1200 or 99.50")
    return float(digits.replace(",", "."))


def _candidates(scenario: Scenario, question: Question) -> list[tuple[Scenario, Item | None]]:
    """Each option, and what is still to be placed in it. A panel takes the place of those that the room has."""
    station = Item("base_station")
    bare = edited(scenario, {"irs": []})
    found: list[tuple[Scenario, Item | None]] = [
        (scenario, None),
        *[(scenario, Item("irs"))] * bool(scenario.irs),
        (scenario, station),
    ]
    found += [
        (edited(scenario, {"base_station.antennas": count}), station) for count in question.antenna_counts(scenario)
    ]
    for side in sorted(set(question.panels)):
        with naming(f"{side}x{side} panel"):
            panel = (scenario.irs or added(bare, "irs").irs)[0].model_copy(update={"rows": side, "columns": side})
            fitted = panel.model_dump() | {"position_m": on_a_wall(bare, panel, panel.position_m)}
            found.append((edited(bare, {"irs": [fitted]}), Item("irs")))
    return found


def _prices(question: Question, names: list[str]) -> list[float | None]:
    """A price may be named by the option's first word, such as 64x64."""
    prices: list[float | None] = [0.0 if name in (AS_IT_IS, MOVED, PANEL_MOVED) else None for name in names]
    for typed, price in question.prices.items():
        wanted = typed.lower().strip().replace("×", "x")
        matches = [i for i, name in enumerate(names) if wanted == name or wanted in name.split()]
        if len(matches) != 1:
            raise InputError(f"price: {typed!r} should name one of the options, which are {', '.join(names)}")
        if not 0 <= price < math.inf:
            raise InputError(f"price: that of {typed} should be a number of at least 0")
        prices[matches[0]] = price
    return prices


def decide(design: Design, question: Question, workers: int | None = None) -> Decision:
    """Places are searched for on realistic hardware, and all options are scored on the same fresh draws."""
    design = design.with_settings(solver="fast", effort="live", device="cpu", phases="optimised", objective="utility")
    scenario = design.scenario
    ladder = design.scene.video.bitrates_mbps
    refuse_overlap(scenario)
    names = question.names(scenario)
    target_mbps = ladder[len(ladder) // 2] if question.target_mbps is None else question.target_mbps
    if not scenario.radio.listing.is_to_scale:
        raise InputError(
            "radio.model: a decision needs the physical model; the paper's is for reproducing the paper only"
        )
    if not 0 < target_mbps <= ladder[-1]:
        raise InputError(f"target_mbps: must be over 0, and at most the top of the ladder, which is {ladder[-1]:g}")
    if not (0 < question.goal <= 1 and 2 <= question.draws <= 10_000 and len(names) <= 12):
        raise InputError("the goal must be from 0 to 100%, the draws from 2 to 10,000, and the options at most 12")
    prices = _prices(question, names)
    candidates = []
    options = []
    for name, (each, item) in zip(names, _candidates(scenario, question), strict=True):
        with naming(name):
            candidates.append((question.on("realistic", each), item))
    costs = np.array([(1 + each.elements / 2500) * (1 if item else 0.25) for each, item in candidates])
    started = time.perf_counter()
    for number, (name, price, (each, item)) in enumerate(zip(names, prices, candidates, strict=True)):

        def overall(fraction: float, number: int = number, name: str = name) -> progress.Progress:
            done = (costs[:number].sum() + fraction * costs[number]) / costs.sum()
            return progress.Progress.since(
                started, done, 1 - done, done, f"Option {number + 1} of {len(names)}: {name}"
            )

        if item:
            with progress.listening(progress.reworded(lambda news: overall(0.7 * news.fraction))):
                *_, placement = search(design.with_scenario(each), item, QUICK, workers)
            each = placement.best or each
        designs = [design.with_scenario(question.on(hardware, each)) for hardware in HARDWARE]
        for cells in scored(designs, range(FRESH, FRESH + question.draws), workers):
            progress.report(overall(1 - (0.3 if item else 1) * (1 - len(cells[0].replicates) / question.draws)))
        for run in (run for cell in cells for run in cell.replicates.values()):
            run["time_at_target"] = float((run["user_bitrate_mbps"] >= target_mbps * (1 - 1e-9)).mean())  # type: ignore[index]
        options.append(Option(name, price, each, dict(zip(HARDWARE, cells, strict=True)), item))
    return Decision(design, question, target_mbps, options)

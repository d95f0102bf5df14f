"""The `fast` solver: race a few starts on the relaxed problem, round the winner, and handle outage and saturation."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from beamroom.slot.problem import Problem, Solution
from beamroom.solvers.admission import admit
from beamroom.solvers.descent import Descent, Stage
from beamroom.solvers.duality import could_separate
from beamroom.solvers.finish import finish
from beamroom.solvers.rounding import quantise_phases, round_bitrates
from beamroom.solvers.settings import Settings
from beamroom.solvers.slot import Plan, Scaled, Slot, best_of
from beamroom.solvers.starts import begin


@dataclass(frozen=True)
class Budget:
    """Counted in steps, never in seconds, so that results repeat."""

    most_starts: int
    race_work: int  # starts times `_step_work`
    finalists: int
    steps: int  # for each stage of the relaxation
    rounding_steps: int
    absorbers: int
    patience: int


BUDGETS = {
    "preview": Budget(most_starts=1, race_work=0, finalists=1, steps=12, rounding_steps=8, absorbers=1, patience=1),
    "live": Budget(most_starts=8, race_work=70, finalists=1, steps=30, rounding_steps=15, absorbers=2, patience=2),
    "thorough": Budget(
        most_starts=48, race_work=800, finalists=5, steps=70, rounding_steps=30, absorbers=4, patience=8
    ),
}
_RATE_WEIGHT = 0.1  # small, so that the floors under the sum-rate hold firmly


def _step_work(slot: Slot) -> float:
    """Roughly in proportion to the time that one step takes."""
    (users, antennas), elements = slot.model.direct.shape, slot.model.outgoing.shape[2]
    return 9 + users * antennas * elements / 3500 + users**3 / 150


class Search:
    """The search for one scheme's best plan."""

    def __init__(self, scaled: Scaled, common: bool, settings: Settings, checkpoint: Callable[[], None]) -> None:
        self.scaled, self.common, self.checkpoint = scaled, common, checkpoint
        self.budget, self.for_rate = BUDGETS[settings.effort], settings.objective == "sum-rate"
        self.explore = Stage(self.budget.steps, 0.5, 4.0)
        self.refine = (Stage(self.budget.steps, 2.0, 10.0), Stage(self.budget.steps, 3.0, 10.0))
        self.slot = Slot(scaled, scaled.hopeful)
        self.lead = self._explored(self.slot, 0)

    def best(self, at_least: int = 1) -> Plan | None:
        """The best plan for as many users as can be served. It may give up on serving fewer than `at_least`."""
        if plan := self._race(self.slot, self.lead):
            return plan
        found = admit(self.scaled, self.common, at_least, self.budget.patience, self.checkpoint)
        if found is None:
            return None
        slot = found.descent.slot
        raced = None if len(slot.users) == len(self.slot.users) else self._race(slot, self._explored(slot, 0))
        if raced:
            return raced
        # Only the descent that aimed at feasibility found it, so grow the bitrates from there.
        grown = self._aimed(found.descent.fork())
        safe = replace(found.plan, score=0.0) if self.for_rate and found.plan else found.plan
        return best_of(safe, self._finished(grown.climb(*self.refine)))

    def _aimed(self, descent: Descent) -> Descent:
        descent.free = np.full(len(descent.free), not self.for_rate)
        descent.rate_weight = _RATE_WEIGHT * self.for_rate
        return descent

    def _explored(self, slot: Slot, number: int) -> Descent:
        self.checkpoint()
        return self._aimed(begin(slot, self.common, number)).climb(self.explore)

    def _race(self, slot: Slot, lead: Descent) -> Plan | None:
        budget, (users, antennas) = self.budget, slot.model.direct.shape
        at_top = not self.for_rate and lead.mean(lead.state.bitrate < lead.model.top_mbps).max() == 0
        if at_top and (plan := self._saturated(lead.fork())):
            return plan
        if lead.shortfall.max() > 0.8:
            return None
        # Private beams alone have one good optimum, and a crowded common stream has many.
        wanted = budget.race_work * (2 if users > antennas else 1) / _step_work(slot) / (1 if self.common else 8)
        runners = [lead, *(self._explored(slot, n) for n in range(1, min(int(wanted), budget.most_starts)))]
        for stage, kept in zip(self.refine, (max(budget.finalists, len(runners) // 3), budget.finalists), strict=True):
            self.checkpoint()
            runners = [runner.climb(stage) for runner in sorted(runners, key=lambda runner: -runner.value)[:kept]]
        return best_of(*(self._finished(runner) for runner in runners))

    def _finished(self, descent: Descent) -> Plan | None:
        self.checkpoint()
        if descent.shortfall.max() > 0.25:
            return None
        quantise_phases(descent, self.budget.rounding_steps)
        if self.for_rate:
            return self._at_best_rate(descent)
        plan = round_bitrates(descent, self.budget.rounding_steps, self.budget.absorbers)
        if plan and plan.score >= descent.slot.top_utility * (1 - 1e-9):
            return self._saturated(descent) or plan
        return plan

    def _saturated(self, descent: Descent) -> Plan | None:
        """Keep every tile at the top of the ladder, and spend what is left on sum-rate."""
        descent.fix(np.ones_like(descent.free), descent.model.top_mbps)
        descent.price, descent.rate_weight, descent.first_step = 0 * descent.price, _RATE_WEIGHT, 0.3
        descent.climb(self.refine[0])
        quantise_phases(descent, self.budget.rounding_steps)
        plan = self._at_best_rate(descent)
        return plan and replace(plan, score=descent.slot.top_utility)

    def _at_best_rate(self, descent: Descent) -> Plan | None:
        for margin in (0.04, 0.06, 0.1, 0.2):
            descent.margin = margin
            if plan := descent.climb(Stage(self.budget.rounding_steps, 3.0, 15.0)).as_it_stands():
                return plan
        return None


def _private_beams_might_win(scaled: Scaled, plan: Plan | None, settings: Settings) -> bool:
    if plan is None:
        return True
    least_needs = np.sort(scaled.lowest_sinr[scaled.hopeful])[: len(plan.users)]
    if not could_separate(least_needs, scaled.direct.shape[1]):
        return False
    top = scaled.problem.requests[scaled.hopeful].sum() * scaled.problem.bitrates_mbps[-1]
    return settings.objective == "sum-rate" or len(plan.users) < len(scaled.hopeful) or plan.score < top * (1 - 1e-9)


def solve(problem: Problem, settings: Settings, checkpoint: Callable[[], None] = lambda: None) -> Solution:
    """Solve one slot from a cold start. `checkpoint` is called between stages, and may raise to interrupt."""
    started = time.perf_counter()
    scaled = Scaled(problem)
    plan = None
    if len(scaled.hopeful):
        if settings.scheme == "rs":
            plan = Search(scaled, True, settings, checkpoint).best()
        # Rate splitting contains unicast, so it takes unicast's answer whenever that is the better one.
        if plan is None or (settings.effort != "preview" and _private_beams_might_win(scaled, plan, settings)):
            unicast = Search(scaled, False, settings, checkpoint)
            far_behind = (
                plan is not None
                and settings.objective == "utility"
                and len(plan.users) == len(scaled.hopeful)
                and 1.1 * unicast.lead.relaxed_utility < plan.score
            )
            plan = plan if far_behind else best_of(plan, unicast.best(len(plan.users) if plan else 1))
    return finish(problem, plan, settings.scheme, started)

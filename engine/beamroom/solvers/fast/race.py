"""The `fast` solver: race a few starts on the relaxed problem, round the winner, and handle outage and saturation."""

import time
from dataclasses import dataclass, replace

import numpy as np

from beamroom.common import progress
from beamroom.model.evaluate import evaluate
from beamroom.model.objectives import Figures
from beamroom.model.problem import Problem, Solution
from beamroom.solvers.relaxation.admission import admit, favourites
from beamroom.solvers.relaxation.descent import Descent, Stage
from beamroom.solvers.relaxation.duality import could_separate
from beamroom.solvers.relaxation.finish import finish
from beamroom.solvers.relaxation.rounding import quantise_phases, round_bitrates
from beamroom.solvers.relaxation.search import Planning, Searcher, Solving, on_cpu
from beamroom.solvers.relaxation.slot import Plan, Scaled, Slot, best_of
from beamroom.solvers.relaxation.starts import begin
from beamroom.solvers.settings import Settings, objective_of


@dataclass(frozen=True)
class Budget:
    """Counted in steps, never in seconds, so that results repeat."""

    most_starts: int
    race_work: int  # starts times `Slot.step_work`
    finalists: int
    steps: int  # for each stage of the relaxation
    rounding_steps: int
    absorbers: int
    patience: int
    hasty: bool = False  # the phases stay as the first round left them


BUDGETS = {
    "preview": Budget(
        most_starts=1, race_work=0, finalists=1, steps=12, rounding_steps=8, absorbers=1, patience=1, hasty=True
    ),
    "live": Budget(most_starts=8, race_work=70, finalists=1, steps=30, rounding_steps=15, absorbers=2, patience=2),
    "thorough": Budget(
        most_starts=48, race_work=1200, finalists=6, steps=70, rounding_steps=30, absorbers=4, patience=8
    ),
}
_RATE_WEIGHT = 0.1  # small, so that the floors under the sum-rate hold firmly
_FIRM = 30.0  # how much firmer the floors are held near outage
_STARVED, _SHORT = 0.8, 0.25  # shortfalls that end a race after its first round, and after its last
_FIRST_ROUND_ERROR = 1.1  # assumed to bound a finished plan's utility over its first round's


class Search:
    """The search for one scheme's best plan."""

    def __init__(self, scaled: Scaled, common: bool, settings: Settings) -> None:
        self.scaled = scaled
        self.common = common
        self.objective = objective_of(settings)
        budget = BUDGETS[settings.effort]
        longer = min(max(len(scaled.hopeful) / 9, 1), 2)  # more users take more steps to converge
        self.budget = replace(
            budget, steps=int(budget.steps * longer), rounding_steps=int(budget.rounding_steps * longer)
        )
        self.explore = Stage(self.budget.steps, 0.5, 4.0)
        self.refine = (Stage(self.budget.steps, 2.0, 10.0), Stage(self.budget.steps, 3.0, 10.0))

    def best(self, rival: Plan | None = None) -> Planning:
        """The best plan for as many users as can be served. It stops early once it cannot beat `rival`."""
        slot = Slot(self.scaled, self.scaled.hopeful)
        needed = len(rival.users) if rival else 1
        lead = self._started(slot, 0)
        yield [lead], self.explore
        complete = rival is not None and needed == len(slot.users) and not self.objective.rate_weight
        if rival and complete and _FIRST_ROUND_ERROR * lead.relaxed_utility < rival.score:
            return None
        plan = yield from self._race(slot, lead)
        if plan and (self.common or len(slot.users) <= slot.model.direct.shape[1]):
            return plan

        found = admit(self.scaled, self.common, needed, self.budget.patience)
        if found is None or found.plan is None:
            return plan
        if plan is None and len(found.plan.users) < len(slot.users):
            lead = self._started(found.descent.slot, 0)
            yield [lead], self.explore
            plan = yield from self._race(lead.slot, lead)
        safe = replace(found.plan, score=0.0) if self.objective.rate_weight else found.plan
        return best_of(safe, plan, (yield from self._grow(found.descent)))

    def _grow(self, feasible: Descent) -> Planning:
        """Near outage the floors cost more than a race's soft penalty holds, and its starts abandon users.

        So begin where everyone fits, keep the floors firm, and vary who gets the surplus first.
        """
        wanted = min(max(int(self.budget.race_work / feasible.slot.step_work), 2), self.budget.most_starts)
        runners = []
        for favoured in favourites(feasible)[:wanted]:
            runners.append(runner := feasible.fork())
            runner.free = favoured
            runner.firm = _FIRM
            runner.first_step = 0.3
        stage = self.refine[1]
        yield runners, stage
        yield [self._aimed(runner) for runner in runners], stage
        return (yield from self._final(runners, (stage, stage)))

    def _final(self, runners: list[Descent], stages: tuple[Stage, Stage]) -> Planning:
        finalists = self.budget.finalists
        if self.budget.hasty and not self.scaled.problem.phase_bits.any():
            for runner in runners:
                runner.hold()
        for stage, kept in zip(stages, (max(finalists, len(runners) // 3), finalists), strict=True):
            runners = sorted(runners, key=lambda runner: -runner.value)[:kept]
            yield runners, stage
        return best_of(*(self._finished(runner) for runner in runners))

    def _aimed(self, descent: Descent) -> Descent:
        return descent.aim(self.objective, _RATE_WEIGHT)

    def _started(self, slot: Slot, number: int) -> Descent:
        progress.checkpoint()
        return self._aimed(begin(slot, self.common, number))

    def _race(self, slot: Slot, lead: Descent) -> Planning:
        budget = self.budget
        (users, antennas) = slot.model.direct.shape
        at_top = not self.objective.rate_weight and lead.mean(lead.state.bitrate < lead.model.top_mbps).max() == 0
        if at_top and (plan := self._saturated(lead.fork())):
            return plan
        if lead.shortfall.max() > _STARVED:
            return None
        # Private beams alone have one good optimum, and a crowded common stream has many.
        wanted = budget.race_work * (2 if users > antennas else 1) / slot.step_work / (1 if self.common else 8)
        others = [self._started(slot, number) for number in range(1, min(int(wanted), budget.most_starts))]
        if others:
            yield others, self.explore
        return (yield from self._final([lead, *others], self.refine))

    def _finished(self, descent: Descent) -> Plan | None:
        progress.checkpoint()
        if not descent.shortfall.max() < _SHORT:
            return None
        quantise_phases(descent, self.budget.rounding_steps)
        if not self.objective.rewards_bitrate:
            return self._at_best_rate(descent)
        if self.objective.rate_weight:  # rounding spends every spare bit on rungs, which may not suit a blend
            return best_of(self._valued(self._at_best_rate(descent.fork())), self._valued(self._on_rungs(descent)))
        return self._on_rungs(descent)

    def _valued(self, plan: Plan | None) -> Plan | None:
        """The plan, scored by the objective's value of what it delivers."""
        if plan is None:
            return None
        problem = self.scaled.problem
        metrics = evaluate(problem, finish(problem, plan, "rs", 0))
        return replace(plan, score=self.objective.value(Figures(len(plan.users), metrics.utility, metrics.sum_rate)))

    def _on_rungs(self, descent: Descent) -> Plan | None:
        plan = round_bitrates(descent, self.budget.rounding_steps, self.budget.absorbers)
        if plan and plan.score >= descent.slot.top_utility * (1 - 1e-9):
            return self._saturated(descent) or plan
        return plan

    def _saturated(self, descent: Descent) -> Plan | None:
        """Keep every tile at the top of the ladder, and spend what is left on sum-rate."""
        descent.fix(np.ones_like(descent.free), descent.model.top_mbps)
        descent.price = 0 * descent.price
        descent.rate_weight = _RATE_WEIGHT
        descent.first_step = 0.3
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


def _private_beams_might_beat(plan: Plan, scaled: Scaled, settings: Settings) -> bool:
    least_needs = np.sort(scaled.lowest_sinr[scaled.hopeful])[: len(plan.users)]
    if settings.effort == "preview" or not could_separate(least_needs, scaled.direct.shape[1]):
        return False
    top = scaled.top_utility(scaled.hopeful)
    if objective_of(settings).rate_weight:
        return True
    return len(plan.users) < len(scaled.hopeful) or plan.score < top * (1 - 1e-9)


def _best_plan(scaled: Scaled, settings: Settings) -> Planning:
    """Rate splitting contains unicast, and a thorough search a live one, so each takes that answer if it is better."""
    plan = None
    if settings.scheme == "rs":
        plan = yield from Search(scaled, True, settings).best()
    if plan is None or _private_beams_might_beat(plan, scaled, settings):
        plan = best_of(plan, (yield from Search(scaled, False, settings).best(plan)))
    if settings.effort == "thorough":
        plan = best_of(plan, (yield from _best_plan(scaled, replace(settings, effort="live"))))
    return plan


def rounds(problem: Problem, settings: Settings) -> Solving:
    started = time.perf_counter()
    scaled = Scaled(problem)
    plan = (yield from _best_plan(scaled, settings)) if len(scaled.hopeful) else None
    return finish(problem, plan, settings.scheme, started)


def solve(problem: Problem, settings: Settings) -> Solution:
    """Solve one plain slot on the CPU, from a cold start."""
    return on_cpu(rounds(problem, settings))


def load(settings: Settings) -> Searcher:
    return rounds

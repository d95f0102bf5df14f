"""The `ao` solver: the paper's alternation over beams, phases and allocation on the kernel, rounded down."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from beamroom.model.objectives import Objective
from beamroom.model.problem import Problem
from beamroom.solvers.relaxation.admission import admit, favourites
from beamroom.solvers.relaxation.descent import Descent, Stage
from beamroom.solvers.relaxation.finish import finish, rounded_down
from beamroom.solvers.relaxation.search import Planning, Searcher, Solving
from beamroom.solvers.relaxation.slot import Plan, Scaled, Slot, best_of
from beamroom.solvers.relaxation.starts import begin
from beamroom.solvers.settings import Settings, objective_of

_TURN = Stage(20, 3.0, 10.0, alternating=True)
_FIRST_TURN = _TURN._replace(stiffness=1.0, sharpness=4.0)
_ITERATIONS = {"preview": 2, "live": 30, "thorough": 50}
_STARTS = {"preview": 1, "live": 3, "thorough": 8}
_ALIGNMENTS = 8
_CONVERGED = 2e-4  # the relative gain of an iteration
_RATE_SCALE, _LEAST_RATE_WEIGHT = 0.1, 0.01
_MARGIN = 0.05  # ladder steps over the lowest bitrate
_FIRM = 30.0  # as in Algorithm 4, the penalty on the lowest bitrate grows where that is hard to reach


def _aimed(descent: Descent, objective: Objective) -> Descent:
    """Rounding down forgives no shortfall, so the cap starts at the top rung. Past it, sum-rate still counts."""
    descent.model = descent.model._replace(top_mbps=descent.slot.model.top_mbps + 0.6 / _TURN.stiffness)
    descent.margin = _MARGIN
    return descent.aim(objective, _RATE_SCALE, _LEAST_RATE_WEIGHT)


def _started(slot: Slot, settings: Settings, number: int, radians: np.ndarray | None = None) -> Descent:
    """With the beams held, the phases can hardly move without spoiling the nulls. So they are aligned well first."""
    for _ in range(_ALIGNMENTS if slot.model.outgoing.shape[2] and settings.effort != "preview" else 1):
        descent = begin(slot, settings.scheme != "unicast", number, radians)
        radians = descent.phases
    return _aimed(descent, objective_of(settings))


def _stages(count: int) -> list[Stage]:
    return [_FIRST_TURN, *[_TURN] * (count - 1)]


def iterations(slot: Slot, settings: Settings, radians: np.ndarray | None = None) -> Iterator[Descent]:
    """Where the alternation stands at its start, and then after each iteration."""
    descent = _started(slot, settings, 0, radians)
    yield descent.fork()
    for stage in _stages(_ITERATIONS[settings.effort]):
        yield descent.climb(stage).fork()


def plan_at(descent: Descent, objective: Objective) -> Plan | None:
    return rounded_down(descent.slot, descent.phases, descent.state.beams, descent.state.common_mbps, objective)


def _alternate(descents: list[Descent], stages: list[Stage], objective: Objective) -> Planning:
    """The best iterate of any of the descents. Each stops once it has converged."""
    trails: dict[Descent, list[Plan | None]] = {descent: [] for descent in descents}
    for stage in stages:
        before = [descent.value for descent in descents]
        yield descents, stage
        for descent in descents:
            trails[descent].append(plan_at(descent, objective))
        descents = [
            descent
            for descent, value in zip(descents, before, strict=True)
            if not (trails[descent][-1] and abs(descent.value - value) <= _CONVERGED * abs(descent.value))
        ]
        if not descents:
            break
    ends = [
        replace(plan, progress=tuple(step.utility if step else 0.0 for step in trail))
        for trail in trails.values()
        if (plan := best_of(*trail))
    ]
    return best_of(*ends)


def _best_plan(scaled: Scaled, settings: Settings) -> Planning:
    common = settings.scheme != "unicast"
    objective = objective_of(settings)
    slot = Slot(scaled, scaled.hopeful)
    starts = _STARTS[settings.effort]
    stages = _stages(_ITERATIONS[settings.effort])
    descents = [_started(slot, settings, start) for start in range(starts if common else 1)]
    plan = yield from _alternate(descents, stages, objective)
    if plan and (common or len(slot.users) <= slot.model.direct.shape[1]):
        return plan

    # In the place of Algorithm 4: begin where as many as possible have the lowest bitrate, and hold that firmly.
    found = admit(scaled, common, len(plan.users) if plan else 1, starts)
    if found is None or found.plan is None:
        return plan
    descents = []
    for favoured in favourites(found.descent)[: starts + 1]:
        descents.append(descent := _aimed(found.descent.fork(), objective))
        descent.free = descent.free & favoured
        descent.firm = _FIRM
        descent.first_step = 0.3
    yield descents, _TURN
    grown = yield from _alternate(
        [_aimed(descent, objective) for descent in descents], [_TURN] * len(stages), objective
    )
    return best_of(plan, grown) if grown else best_of(plan, replace(found.plan, score=0.0))


def rounds(problem: Problem, settings: Settings) -> Solving:
    started = time.perf_counter()
    scaled = Scaled(problem)
    plan = (yield from _best_plan(scaled, settings)) if len(scaled.hopeful) else None
    return finish(problem, plan, settings.scheme, started)


def load(settings: Settings) -> Searcher:
    return rounds

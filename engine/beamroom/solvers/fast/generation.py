"""Column generation: turns are proposed at the window's prices, and then all climb together with their shares."""

from dataclasses import dataclass
from typing import override

import numpy as np

from beamroom.model.objectives import Objective
from beamroom.model.problem import Problem, nearest_steps
from beamroom.model.schedule import Schedule
from beamroom.model.schemes import SchemeRules
from beamroom.solvers.scheduling.demand import first_aim
from beamroom.solvers.scheduling.panel import Panel
from beamroom.solvers.scheduling.parts import Effort, columns
from beamroom.solvers.scheduling.pool import MEASURE, Pool, joined, taken
from beamroom.solvers.scheduling.proposals import proposed, ways_under
from beamroom.solvers.scheduling.readout import beams_of, spread_phases
from beamroom.solvers.scheduling.search import Course, Search
from beamroom.solvers.scheduling.starting import started

_PRICING = Effort(rounds=1, steps=10, is_pricing=True)


@dataclass(frozen=True)
class Budget(Course):
    lanes: int = 24  # turns times sub-bands, in each round's proposals
    least_proposals: int = 8
    pricing: Effort = _PRICING
    sample: int = 64  # of the panel's elements
    admitted: float = 0.5  # of the proposals, at most
    entry: float = 0.15
    chances: tuple[float, ...] = (1, 0.2, 3, 0.3, 1, 0.2, 1)
    lead: float = 1.0
    clear_lead: float = 0.1  # over a narrower scheme, past which that one is not searched


_JOINT = Effort(rounds=2, steps=8)
_SETTLING = Effort(rounds=2, steps=8, firmness=10.0, softness=0.1)
BUDGETS = {
    "preview": Budget(rounds=3, dives=(1.0,), joint=_JOINT, settling=_SETTLING, settlings=1, tries=2, clear_lead=-1.0),
    "live": Budget(rounds=6, dives=(0.5, 0.6, 1.0), joint=_JOINT, settling=_SETTLING, settlings=2, tries=5),
    "thorough": Budget(
        rounds=24,
        dives=(0.3, 0.4, 0.5, 0.6, 1.0),
        joint=_JOINT,
        settling=_SETTLING,
        settlings=3,
        tries=8,
        clear_lead=2.0,
    ),
}


class Generation(Search):
    def __init__(
        self, problem: Problem, users: np.ndarray, scheme: SchemeRules, objective: Objective, budget: Budget
    ) -> None:
        super().__init__(problem, users, scheme, objective, budget)
        self.budget = budget
        self.panel = Panel(problem, users, budget.sample)
        self.random = np.random.default_rng(0)
        self.chances = np.array(budget.chances, float) * ways_under(scheme) * (self.most_turns > 1)

    @override
    def seeded(self) -> Pool:
        """Turns in which every user gets something: neighbours in angle are dealt to different ones."""
        link = self.panel.sampled
        _, subbands, users, antennas = link.direct.shape
        channels = link.direct[0, subbands // 2]
        bearing = np.angle((channels[:, 1:] * channels[:, :-1].conj()).sum(1))
        most_private = self.scheme.most_private
        each = max(antennas // 2, 1) if most_private is None else most_private
        groups = min(-(-users // each), self.most_turns) if each else 1
        members = bearing.argsort(kind="stable").argsort() % groups == np.arange(groups)[:, None]
        private = members & bool(each)
        listens = members & (self.scheme.has_common and (not each or groups == self.most_turns))
        if self.wants.shared and each and groups < self.most_turns:
            private = np.vstack((private, np.zeros(users, bool)))
            listens = np.vstack((listens, np.ones(users, bool)))
        demand = self.wants.demand
        return Pool(link, demand, first_aim(demand, self.objective), started(link, demand, private, listens, 0.2))

    @override
    def improve(self, pool: Pool) -> None:
        """Propose turns at the last climb's prices, admit those that pay for their time, and climb all together."""
        budget = self.budget
        count = max(budget.lanes // self.problem.subbands, budget.least_proposals)
        most_private = len(self.users) if self.scheme.most_private is None else self.scheme.most_private
        luck = self.random.random((3 * count * self.chances.any(), 9))
        layout = (pool.turns, pool.seats, pool.blocks)
        new, _ = proposed(pool.link, pool.demand, pool.aim, *layout, self.chances, most_private, luck, count)
        self.prune(pool)
        if len(new.private):
            offers = Pool(pool.link, pool.demand, pool.aim, new).climb(budget.pricing)
            value = offers.by_turn(offers.window.value)
            best = np.argsort(-value)[: min(int(budget.admitted * count), max(self.most_turns // 4, 1))]
            best = best[value[best] > budget.lead * pool.time_price]
            offers.roots[...] *= np.sqrt(budget.entry * pool.share.sum() / max(len(pool), len(best)))
            pool.turns = joined(pool.turns, taken(offers.turns, best))
        pool.climb(budget.joint)

    @override
    def hold_phases(self, pool: Pool) -> None:
        if not self.panel.reflects:
            pool.phases = np.zeros((len(pool), self.problem.elements))
            return
        pool.climb(self.budget.joint._replace(rounds=1))
        phases = pool.turns.values[:, columns(pool.link, pool.demand)[1] :]
        if phases.shape[1] < self.problem.elements:
            phases = spread_phases(self.panel.whole, pool.seats, pool.blocks)
        pool.phases = nearest_steps(phases, self.problem.phase_bits)
        pool.link = self.panel.held(pool.phases)
        pool.climb(self.budget.joint)

    @override
    def schedule_of(self, pool: Pool) -> Schedule:
        pool.climb(MEASURE)
        beams, beam_user = beams_of(pool.seats, pool.blocks, self.problem.subbands)
        power = (beams.real**2 + beams.imag**2).sum((2, 3)).mean(1)
        beams /= np.sqrt(power + 1e-300)[:, None, None, None]  # exactly, after single precision
        return Schedule(np.zeros(0), beams, beam_user, pool.turns.listens, pool.phases, np.zeros(0))

"""Column generation: turns are proposed at the window's prices, and then all climb together with their shares."""

from typing import override

import numpy as np

from beamroom.model.objectives import Objective
from beamroom.model.problem import Problem, nearest_steps
from beamroom.model.schedule import Schedule
from beamroom.model.schemes import SchemeRules
from beamroom.solvers.fast.budgets import Budget
from beamroom.solvers.fast.seeds import dealt, for_everyone
from beamroom.solvers.scheduling.demand import first_aim
from beamroom.solvers.scheduling.panel import Panel, held_link, narrowed
from beamroom.solvers.scheduling.parts import Aim, Link, Turns, columns
from beamroom.solvers.scheduling.pool import MEASURE, Pool, joined, taken
from beamroom.solvers.scheduling.proposals import LUCK, chances_under, proposed
from beamroom.solvers.scheduling.readout import beams_of, spread_phases
from beamroom.solvers.scheduling.search import Search

_LEAST_PROPOSALS = 8
_ADMITTED = 0.63  # of the proposals, at most
_ENTRY = 0.15  # of an equal share, with which a new turn starts
_MEMORY = 0.35  # the weight of earlier rounds in the prices at which turns are proposed
_BASE_PRICE = 0.05  # of the mean, which is added to each, since a want that has enough may not stay so
FEW_TURNS = 12  # under a limit this low, giving one up for a new one can do harm, and so is checked
_FINER = 4  # times the first sample of the elements
_MOST_CLIMBS = 8  # on a new sample
_STALLED = 0.007  # of the window's worth, gained by one of them
_CROWD = 2  # users for each antenna, past which one turn for everyone is not worth a try


class Generation(Search):
    def __init__(
        self, problem: Problem, users: np.ndarray, scheme: SchemeRules, objective: Objective, budget: Budget, limit: int
    ) -> None:
        super().__init__(problem, users, scheme, objective, budget, limit)
        self.budget = budget
        self.panel = Panel(problem, users)
        self.random = np.random.default_rng(0)
        self.chances = chances_under(scheme) * (self.most_turns > 1)
        self.time_prices: np.ndarray | None = None

    def _pool_of(self, turns: Turns) -> Pool:
        demand = self.wants.demand
        pool = Pool(self.panel.sampled, demand, first_aim(demand, self.objective), turns)
        if turns.listens.any():  # or the first shares would go by common beams that still miss someone
            roots = pool.roots.copy()
            pool.climb(self.budget.pricing)
            pool.roots[...] = roots
        return pool

    def _one_turn(self) -> Pool | None:
        """The best of a few starts at serving everyone at once, where that may be worth having."""
        most = self.problem.antennas * (_CROWD if self.scheme.has_common else 1)
        if self.scheme.most_private is not None or (len(self.users) > most and self.most_turns > 1):
            return None
        starts = for_everyone(self.panel.sampled, self.wants, self.scheme, self.budget.starts)
        effort = self.budget.joint._replace(rounds=6 if self.most_turns == 1 else 2)
        return max((self._pool_of(turns).climb(effort) for turns in starts), key=lambda pool: pool.value)

    @override
    def seeded(self) -> Pool:
        alone = self._one_turn()
        if alone is not None and self.most_turns == 1:
            return alone
        direct = self.problem.hops[0][self.problem.subbands // 2, self.users]
        pool = self._pool_of(dealt(self.panel.sampled, direct, self.wants, self.scheme, self.most_turns))
        if alone is None:
            return pool
        if len(pool) == self.most_turns:
            return max(alone, pool.climb(self.budget.joint), key=lambda each: each.value)
        pool.turns = joined(pool.turns, alone.turns)
        return pool

    def _steadied(self, pool: Pool) -> Aim:
        """The pool's aim, with prices that swing less from round to round."""
        prices = pool.aim.price / (pool.time_price + 1e-30)
        if self.time_prices is not None:
            prices = _MEMORY * self.time_prices + (1 - _MEMORY) * prices
        self.time_prices = prices * (pool.time_price > 1e-6)
        wants = len(pool.demand.tiles)
        is_served = pool.is_served
        size = np.concatenate((pool.demand.tiles * (pool.aim.least > 0), is_served))
        price = prices * (size > 0) * pool.time_price + _BASE_PRICE * size * pool.aim.price[wants:][is_served].mean()
        return pool.aim._replace(price=price)

    def _offers(self, pool: Pool) -> Turns | None:
        """New turns that pay for their time at the last climb's prices."""
        if not self.chances.any():
            return None
        count = max(self.budget.lanes // self.problem.subbands, _LEAST_PROPOSALS)
        strata = self.random.random((3, count, LUCK)).argsort(1)  # three Latin hypercubes, since some are repeats
        luck = ((strata + self.random.random(strata.shape)) / count).reshape(-1, LUCK)
        aim = self._steadied(pool)
        new = proposed(pool.link, pool.demand, aim, pool.turns, pool.seats, pool.blocks, self.chances, luck, count)
        if not len(new.private):
            return None
        offers = Pool(pool.link, pool.demand, aim, new).climb(self.budget.pricing)
        value = offers.by_turn(offers.window.value)
        best = np.argsort(-value)[: min(int(_ADMITTED * count), self.most_turns // 2)]
        best = best[value[best] > pool.time_price]
        offers.roots[...] *= np.sqrt(_ENTRY * pool.share.sum() / max(len(pool), len(best)))
        return taken(offers.turns, best)

    @override
    def improve(self, pool: Pool) -> None:
        offers = self._offers(pool)
        self.prune(pool)
        is_risky = offers is not None and len(pool) + len(offers.private) > self.most_turns <= FEW_TURNS
        unchanged = pool.fork() if is_risky else None
        if offers is not None:
            pool.turns = joined(pool.turns, offers)
        pool.climb(pool.affordable(self.budget.joint))
        if unchanged is not None:
            self.keep_to_limit(pool)
            if unchanged.climb(self.budget.joint).value > pool.value:
                pool.become(unchanged)

    @override
    def refine(self, pool: Pool) -> None:
        """Go on with a larger sample of the elements. A small one promises more than the panel can do."""
        if not self.panel.reflects or pool.link.outgoing.shape[3] == self.problem.elements or self.budget.is_hasty:
            return
        finer = self.panel.link_of(_FINER)
        promised = pool.value
        self._move_to(pool, finer, spread_phases(finer, pool.climb(MEASURE).seats, pool.blocks), promised)

    @override
    def recover(self, pool: Pool) -> None:
        """A panel that outweighs the direct paths needs exact phases, so climb on all its elements."""
        if self.panel.reflects and self.panel.sampled.outgoing.shape[3] < self.problem.elements:
            phases = pool.phases
            pool.phases = phases[:0]
            pool.channels = pool.channels[:0]
            self._move_to(pool, self.panel.whole, phases, np.inf)
            self.prune(pool)
            self.hold_phases(pool)
        self._climb_on(pool, np.inf)

    def _move_to(self, pool: Pool, link: Link, phases: np.ndarray, promised: float) -> None:
        """Give the turns these phases on another sample of the elements, and climb back towards what was promised."""
        rest = pool.turns.values[:, : columns(pool.link, pool.demand)[1]]
        pool.turns = pool.turns._replace(values=np.hstack((rest, phases)))
        pool.link = link
        self.prune(pool)
        self._climb_on(pool, promised)

    def _climb_on(self, pool: Pool, promised: float) -> None:
        before = -np.inf
        for _ in range(2 if self.budget.is_hasty else _MOST_CLIMBS):
            value = pool.climb(pool.affordable(self.budget.joint)).value
            if min(value - before, (promised - value) / 4) < _STALLED * pool.time_price:
                break
            before = value
            self.prune(pool)
        else:
            pool.climb(MEASURE)

    @override
    def hold_phases(self, pool: Pool) -> None:
        if not self.panel.reflects:
            pool.phases = np.zeros((len(pool), self.problem.elements))
            pool.channels = self.panel.channels(pool.phases[:1])
            pool.link = narrowed(held_link(self.problem, pool.channels))
            return
        pool.climb(self.budget.joint._replace(rounds=1))
        phases = pool.turns.values[:, columns(pool.link, pool.demand)[1] :]
        if phases.shape[1] < self.problem.elements:
            phases = spread_phases(self.panel.whole, pool.seats, pool.blocks)
        pool.phases = nearest_steps(phases, self.problem.phase_bits)
        pool.channels = self.panel.channels(pool.phases, pool.turns.private | pool.turns.listens)
        pool.link = narrowed(held_link(self.problem, pool.channels))
        pool.climb(self.budget.joint)

    @override
    def schedule_of(self, pool: Pool) -> Schedule:
        pool.link = held_link(self.problem, pool.channels)
        pool.climb(MEASURE)
        beams, beam_user = beams_of(pool.seats, pool.blocks, self.problem.subbands)
        power = (beams.real**2 + beams.imag**2).sum((2, 3)).mean(1)
        beams /= np.sqrt(power + 1e-300)[:, None, None, None]  # exactly, after single precision
        return Schedule(np.zeros(0), beams, beam_user, pool.turns.listens, pool.phases, np.zeros(0))

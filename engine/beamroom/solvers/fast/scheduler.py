"""The search for a schedule: column generation on the relaxed problem, while its bitrates are put on the ladder."""

from dataclasses import dataclass

import numpy as np

from beamroom.model.objectives import Objective
from beamroom.model.problem import Problem, Solution, nearest_steps
from beamroom.model.schedule import Schedule
from beamroom.model.schemes import SchemeRules
from beamroom.solvers.scheduling import proposals
from beamroom.solvers.scheduling.admission import hopeful_users, leave_out
from beamroom.solvers.scheduling.delivered import delivered, idle
from beamroom.solvers.scheduling.demand import Wants, first_aim
from beamroom.solvers.scheduling.panel import Panel
from beamroom.solvers.scheduling.parts import Effort, columns
from beamroom.solvers.scheduling.pool import MEASURE, Pool, joined, taken
from beamroom.solvers.scheduling.readout import beams_of, spread_phases
from beamroom.solvers.scheduling.rounding import SHARES_ONLY, Rounding, hurry
from beamroom.solvers.scheduling.starting import started


@dataclass(frozen=True)
class Budget:
    """Counted in steps, never in seconds, so that results repeat."""

    rounds: int = 6  # of column generation, before any bitrate is fixed
    dives: tuple[float, ...] = (0.5, 0.6, 1.0)  # the part of the free users that is fixed before each further round
    lanes: int = 24  # turns times sub-bands, in each round's proposals
    least_proposals: int = 6
    pricing: Effort = Effort(rounds=1, steps=10, is_pricing=True)
    joint: Effort = Effort(rounds=2, steps=8)
    settling: Effort = Effort(rounds=2, steps=8, firmness=10.0, softness=0.1)
    tries: int = 3
    sample: int = 64  # of the panel's elements
    admitted: float = 0.5  # of the proposals, at most
    entry: float = 0.15
    spent: float = 0.03
    chances: tuple[float, ...] = (3, 1, 1, 1, 2, 1, 2)
    lead: float = 1.0


BUDGETS = {"preview": Budget(rounds=2, dives=(1.0,), tries=1), "live": Budget(), "thorough": Budget(rounds=24, tries=6)}
_FAINT_RATE = 0.02  # of the strongest private rate in its turn: a beam that carries less is switched off
_RATE_MARGIN = 1.01  # over the floors, while the rest goes to sum-rate
_PATIENCE = 3  # rounds, before a user is left out of a window that is nearly long enough
_NEARLY = 1.15
_HOPE = 6  # further rounds, which are expected to gain as much as the last


class Search:
    """One scheme's search, for users who might all be served."""

    def __init__(
        self, problem: Problem, users: np.ndarray, scheme: SchemeRules, objective: Objective, budget: Budget
    ) -> None:
        self.problem = problem
        self.users = users
        self.scheme = scheme
        self.objective = objective
        self.budget = budget
        self.wants = Wants(problem, users, scheme)
        self.panel = Panel(problem, users, budget.sample)
        self.random = np.random.default_rng(0)
        # Gaps never take more than half of the window.
        self.most_turns = min(problem.turns, 1 + int(0.5 / max(problem.gap_share, 1e-9)))
        self.chances = np.array(budget.chances, float) * proposals.ways_under(scheme) * (self.most_turns > 1)

    def seeded(self) -> Pool:
        """Turns in which every user gets something: neighbours in angle are dealt to different ones."""
        link = self.panel.sampled
        _, subbands, users, antennas = link.direct.shape
        channels = link.direct[0, subbands // 2]
        bearing = np.angle((channels[:, 1:] * channels[:, :-1].conj()).sum(1))
        most_private = self.scheme.most_private
        each = max(antennas // 2, 1) if most_private is None else most_private
        groups = min(-(-users // each), self.most_turns) if each else 1
        if self.scheme.has_common and 1 < groups == self.most_turns:
            groups -= 1
        members = bearing.argsort(kind="stable").argsort() % groups == np.arange(groups)[:, None]
        private = members & bool(each)
        listens = members & (self.scheme.has_common and (not each or users > groups * antennas or self.most_turns == 1))
        if self.wants.shared and each and groups < self.most_turns:
            private = np.vstack((private, np.zeros(users, bool)))
            listens = np.vstack((listens, np.ones(users, bool)))
        demand = self.wants.demand
        return Pool(link, demand, first_aim(demand, self.objective), started(link, demand, private, listens, 0.2))

    def _prune(self, pool: Pool) -> None:
        """Drop the turns and beams that the last climb had no use for."""
        share = pool.share
        capacity = pool.by_user(pool.seats.capacity)
        brought = share[:, None] * (capacity + pool.turns.listens * pool.by_turn(pool.window.common_rate)[:, None])
        brought /= brought.sum(0) + 1e-300
        is_faint = capacity < _FAINT_RATE * capacity.max(1, keepdims=True).clip(1)
        pool.turns.private[is_faint & ((brought < 0.01) | pool.turns.listens) & (self.most_turns > 1)] = False
        kept = (share > self.budget.spent * share.mean()) | (brought.max(1) > 0.1)
        kept &= (pool.turns.private | pool.turns.listens).any(1)
        while kept.sum() > self.most_turns:
            left = (1 - brought / (kept @ brought + 1e-300)).clip(1e-9)
            kept[np.where(kept, -np.log(left).sum(1), np.inf).argmin()] = False
        pool.keep(kept)

    def improve(self, pool: Pool) -> None:
        """One round: propose turns at the last climb's prices, admit those that pay, and climb all together."""
        budget = self.budget
        count = max(budget.lanes // self.problem.subbands, budget.least_proposals)
        most_private = len(self.users) if self.scheme.most_private is None else self.scheme.most_private
        luck = self.random.random((3 * count * self.chances.any(), 9))
        layout = (pool.turns, pool.seats, pool.blocks)
        new, _ = proposals.proposed(pool.link, pool.demand, pool.aim, *layout, self.chances, most_private, luck, count)
        self._prune(pool)
        if len(new.private):
            offers = Pool(pool.link, pool.demand, pool.aim, new).climb(budget.pricing)
            value = offers.by_turn(offers.window.value)
            best = np.argsort(-value)[: min(int(budget.admitted * count), max(self.most_turns // 4, 1))]
            best = best[value[best] > budget.lead * pool.time_price]
            offers.roots[...] *= np.sqrt(budget.entry * pool.share.sum() / max(len(pool), len(best)))
            pool.turns = joined(pool.turns, taken(offers.turns, best))
        pool.climb(budget.joint)

    def _admit(self, pool: Pool) -> None:
        """Meet the lowest bitrates in the least time, and leave users out until that fits the window."""
        aim = pool.aim
        aim.free[:] = False
        pool.time_price = float(pool.demand.tiles @ aim.least)
        aim.multiplier[:] = 1.0
        aim.stiffness[:] = 4 / pool.demand.lowest
        hurry(pool)
        pool.climb(self.budget.joint._replace(rounds=5))
        waited = 0
        before = np.inf
        while len(pool):
            self.improve(pool)
            if len(pool) > self.most_turns:
                self._prune(pool)
                pool.climb(self.budget.joint)
            overrun = pool.climb(SHARES_ONLY).overrun()
            if overrun <= 1:
                break
            is_stalled = _HOPE * (before - overrun) < overrun - 1
            waited = waited + 1 if is_stalled else 0
            before = overrun
            if waited > (_PATIENCE if overrun < _NEARLY else 0):
                leave_out(pool, overrun)
                waited = _PATIENCE - 1
                before = 0.0
                if len(pool):
                    pool.climb(self.budget.joint)

    def _resume(self, pool: Pool) -> None:
        """Go back from least time to the objective."""
        pool.aim = pool.aim._replace(time_price=0.0, rate_weight=float(self.objective.rate_weight))
        pool.aim.free[:] = pool.is_served & self.objective.rewards_bitrate
        for values in (pool.aim.multiplier, pool.aim.stiffness):
            values *= 3
        pool.climb(self.budget.joint)

    def _hold_panel(self, pool: Pool) -> None:
        """Give every turn its real phases, and from here on the true channels for them."""
        self._prune(pool)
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

    def _for_sum_rate(self, pool: Pool, rounds: int) -> Pool | None:
        """Hold the floors, and spend the rest of the window on sum-rate."""
        floors = pool.aim.least.copy()
        pool.aim = pool.aim._replace(time_price=0.0, rate_weight=1.0)
        pool.aim.least[:] = floors * _RATE_MARGIN
        pool.climb(self.budget.joint)
        for _ in range(rounds):
            self.improve(pool)
        self._hold_panel(pool)
        pool.climb(self.budget.settling._replace(rounds=4))
        for margin in (_RATE_MARGIN, _RATE_MARGIN, _RATE_MARGIN**3):
            pool.aim.least[:] = floors * margin
            pool.climb(SHARES_ONLY)
            pool.aim.least[:] = floors
            if pool.fits_as_it_is():
                return pool
        return None

    def solve(self) -> Solution:
        budget = self.budget
        ladder = self.wants.ladder
        pool = self.seeded().climb(budget.joint)
        for number in range(budget.rounds):
            self.improve(pool)
            if number == 1 and pool.overrun() > 1.02:
                self._admit(pool)
                if not len(pool):
                    return idle(self.problem, self.scheme.name)
                self._resume(pool)
        rounding = Rounding(pool, ladder)
        for part in budget.dives if pool.aim.free.any() else ():
            rounding.fix_nearest(pool, 1.0 if self.objective.fairness == np.inf else part)
            if not pool.aim.free.any():
                hurry(pool)
            pool.climb(budget.joint._replace(rounds=1))
            self.improve(pool)
        is_at_top = bool((pool.aim.least[pool.aim.least > 0] >= ladder[-1]).all())
        if is_at_top or not self.objective.rewards_bitrate:
            if rich := self._for_sum_rate(pool.fork(), 2):
                return self._solution(rich, rich.roots**2, np.ones((len(self.users), 1)))
            pool.climb(budget.joint)
        hurry(pool)
        self._hold_panel(pool)
        while len(pool):
            rounding.is_served = pool.is_served
            if fit := rounding.settle(pool, budget.settling, budget.tries * self.objective.rewards_bitrate):
                return self._solution(fit.pool, fit.times, fit.bitrates)
            leave_out(pool, 1.0)
        return idle(self.problem, self.scheme.name)

    def _solution(self, pool: Pool, times: np.ndarray, bitrates: np.ndarray) -> Solution:
        """bitrates: (users, T), of each one's tiles in the order of their wants."""
        is_used = times.any(1)
        pool.keep(is_used)
        pool.climb(MEASURE)
        beams, beam_user = beams_of(pool.seats, pool.blocks, self.problem.subbands)
        schedule = Schedule(np.zeros(0), beams, beam_user, pool.turns.listens, pool.phases, np.zeros(0))
        planned = self.wants.by_tile(bitrates) * pool.is_served[:, None]
        return delivered(
            self.problem, self.users, self.wants, schedule, pool.link.direct, times[is_used], planned, self.scheme.name
        )


def schedule(problem: Problem, scheme: SchemeRules, objective: Objective, budget: Budget) -> Solution:
    users = hopeful_users(problem, scheme)
    if not len(users):
        return idle(problem, scheme.name)
    return Search(problem, users, scheme, objective, budget).solve()

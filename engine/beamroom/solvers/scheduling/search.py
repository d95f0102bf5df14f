"""The course of a search for a schedule: relax, admit, put the bitrates on the ladder, and fit the window.

Where the turns come from, and whether their beams can move, is left to a subclass.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from beamroom.model.objectives import Objective
from beamroom.model.problem import Problem
from beamroom.model.schedule import Schedule
from beamroom.model.schemes import SchemeRules
from beamroom.model.streams import streams_on
from beamroom.solvers.scheduling.admission import bar, leave_out
from beamroom.solvers.scheduling.delivered import Found, best_found, delivered, filling, idle
from beamroom.solvers.scheduling.demand import Wants
from beamroom.solvers.scheduling.parts import Effort
from beamroom.solvers.scheduling.pool import EXACT, Pool
from beamroom.solvers.scheduling.rounding import Rounding, fix, hurry

_RATE_MARGINS = (1.005, 1.02, 1.05, 1.15)  # over the floors, while the rest of the window goes to sum-rate
_FAINT_RATE = 0.02  # of the strongest private rate in its turn: a beam that carries less is switched off
_SPENT = 0.03  # of the mean share: a turn with less is dropped
_POOR = 0.9  # of the price of time: a turn that is worth less is dropped sooner,
_FADING = 0.3  # at this much of the mean share
_LOOK_BACK = 3  # rounds
_HOPE = 6  # further rounds, each expected to gain as much as the last, before a user is left out
_NEARLY = 1.15  # of the window
CROWD = 24  # users, past which one more or fewer is worth less of a search


@dataclass(frozen=True)
class Course:
    """Counted in steps, never in seconds, so that results repeat."""

    rounds: int  # of improvement, before any bitrate is fixed
    least_gain: float  # over the last three, as a part of the window's worth: with less, they end early
    late_rounds: int  # of improvement, once the bitrates are on the ladder
    joint: Effort  # the climb in each round
    patience: int  # rounds that gain little, before a user is left out of a window that is nearly long enough
    surprise: float  # of the window's worth: if the true channels change that by more, the bitrates are chosen anew
    settling: Effort  # the climb at the end
    tries: int  # choices of bitrates, each with such a climb


class Search(ABC):
    """One scheme's search, for users who might all be served."""

    def __init__(
        self, problem: Problem, users: np.ndarray, scheme: SchemeRules, objective: Objective, course: Course, limit: int
    ) -> None:
        self.problem = problem
        self.users = users
        self.scheme = scheme
        self.objective = objective
        self.course = course
        self.wants = Wants(problem, users, scheme, objective)
        self.most_turns = limit
        self.patience = course.patience // (3 if len(users) > CROWD else 1)

    @abstractmethod
    def seeded(self) -> Pool:
        """The first turns."""

    @abstractmethod
    def improve(self, pool: Pool) -> None:
        """One round, which ends in a climb."""

    def refine(self, pool: Pool) -> None:  # noqa: B027  (optional)
        """Bring the pool nearer the truth, before anything is decided on it."""

    def recover(self, pool: Pool) -> None:  # noqa: B027  (optional)
        """Make up for what holding the phases has changed, and hold them again."""

    @abstractmethod
    def hold_phases(self, pool: Pool) -> None:
        """Give every turn its real phases, and from here on the true channels for them."""

    @abstractmethod
    def schedule_of(self, pool: Pool) -> Schedule:
        """The pool's turns, with beams for a power of 1. The shares are not read."""

    def prune(self, pool: Pool) -> None:
        """Drop the turns and beams that the last climb had no use for, and any more that the limit calls for."""
        share = pool.share
        turns = pool.turns
        capacity = pool.by_user(pool.seats.capacity)
        brought = share[:, None] * (capacity + turns.listens * pool.by_turn(pool.window.common_rate)[:, None])
        brought /= brought.sum(0) + 1e-300
        is_faint = capacity < _FAINT_RATE * capacity.max(1, keepdims=True).clip(1)
        if self.most_turns > 1:
            turns.private[is_faint & ((brought < 0.01) | turns.listens)] = False
        is_poor = pool.by_turn(pool.window.value) < _POOR * pool.time_price
        kept = (share >= np.where(is_poor, _FADING, _SPENT) * share.mean()) | (brought.max(1) > 0.1)
        kept &= (turns.private | turns.listens).any(1)
        for _ in range(kept.sum() - self.most_turns):
            left = (1 - brought / (kept @ brought + 1e-300)).clip(1e-9)
            kept[np.where(kept, -np.log(left).sum(1), np.inf).argmin()] = False
        pool.keep(kept)

    def keep_to_limit(self, pool: Pool) -> None:
        if len(pool) > self.most_turns:
            self.prune(pool)
            pool.climb(self.course.joint)

    def _overrun(self, pool: Pool) -> float:
        return pool.climb(EXACT).fit(pool.aim.least).overrun

    def _admit(self, pool: Pool) -> None:
        """Meet the lowest bitrates in the least time, and leave users out until that fits the window."""
        joint = self.course.joint
        pool.aim.free[:] = False
        hurry(pool, afresh=True)
        pool.climb(joint._replace(rounds=4))
        waited = 0
        before = np.inf
        while len(pool):
            self.improve(pool)
            self.keep_to_limit(pool)
            overrun = self._overrun(pool)
            if overrun <= 1:
                break
            is_hopeful = overrun < np.inf and min(2 * self.patience + 1, _HOPE) * (before - overrun) > overrun - 1
            waited = 0 if is_hopeful else waited + 1
            before = overrun
            if waited > (self.patience if min(overrun, pool.time_taken()) < _NEARLY else self.patience // 3):
                leave_out(pool, overrun, 0.5 if self.patience else 0.9)
                waited = max(self.patience - 1, 0)
                before = 0.0
                if len(pool):
                    pool.climb(joint._replace(rounds=1))

    def _resume(self, pool: Pool) -> None:
        """Go back from least time to the objective."""
        pool.aim = pool.aim._replace(time_price=0.0, rate_weight=float(self.objective.rate_weight))
        pool.aim.free[:] = pool.is_served & self.objective.rewards_bitrate
        scale = 2 * (pool.demand.tiles @ pool.aim.least) / pool.time_price  # so that a bit's price is about 2
        pool.aim.multiplier[:] *= scale * (pool.aim.least <= pool.demand.lowest)
        pool.aim.least[:] = pool.aim.least.clip(0, pool.demand.lowest)
        pool.aim.stiffness[:] *= scale
        pool.climb(self.course.joint._replace(rounds=5))

    def relaxed(self, barred: np.ndarray) -> Pool:
        """The best turns for bitrates off the ladder, and for as many users as can be served."""
        pool = self.seeded()
        if barred.any():
            bar(pool, barred)
        pool.climb(self.course.joint)
        values = [-np.inf] * _LOOK_BACK
        rounds = max(self.course.rounds, 3 * (len(self.users) > CROWD))  # with fewer, a crowd's admission is slow
        for number in range(rounds):
            if pool.is_at_top or (
                number > 2 and pool.value - values[-_LOOK_BACK] < self.course.least_gain * pool.time_price
            ):
                break
            values.append(pool.value)
            self.improve(pool)
            if number == min(rounds - 1, 2) and pool.is_hard_pressed and self._overrun(pool) > 1:
                self._admit(pool)
                if not len(pool):
                    break
                self._resume(pool)
                values = [-np.inf] * _LOOK_BACK
        return pool

    def _held_to_surprise(self, pool: Pool) -> bool:
        """Hold the phases. Returns whether that changed the pool's worth by much."""
        promised = pool.value
        self.prune(pool)
        self.hold_phases(pool)
        return abs(pool.value - promised) > self.course.surprise * pool.time_price

    def _for_sum_rate(self, pool: Pool) -> Found | None:
        """Hold the floors, and spend the rest of the window on sum-rate."""
        floors = pool.aim.least.copy()
        pool.aim = pool.aim._replace(time_price=0.0, rate_weight=1.0)
        pool.aim.least[:] = floors * _RATE_MARGINS[0]
        pool.aim.stiffness[:] = pool.aim.stiffness.clip(self.course.joint.firmness / floors.max())
        pool.climb(self.course.joint)
        for _ in range(self.course.late_rounds):
            self.improve(pool)
        if self._held_to_surprise(pool):
            self.recover(pool)
        for margin in _RATE_MARGINS:
            pool.aim.least[:] = floors * margin
            pool.climb(self.course.settling._replace(rounds=4))
            pool.aim.least[:] = floors
            if (times := pool.climb(EXACT).repaired_times()) is not None:
                return self._solution(pool, times, np.ones((len(self.users), 1)))
        return None

    def rounded(self, pool: Pool) -> Found:
        """Put the bitrates on the ladder, adapt the turns to them, and fit the window."""
        self.refine(pool)
        rounding = Rounding(pool, self.wants.ladder)
        if pool.is_at_top:
            fix(pool, np.full(len(pool.aim.least), pool.demand.highest))
        elif pool.aim.free.any():
            fix(pool, rounding.first_choice(pool))
            hurry(pool)
            pool.climb(self.course.joint._replace(rounds=1))
            for _ in range(self.course.late_rounds):
                self.improve(pool)
        is_at_top = bool((pool.aim.least[pool.aim.least > 0] >= pool.demand.highest).all())
        if (is_at_top or not self.objective.rewards_bitrate) and (solution := self._for_sum_rate(pool.fork())):
            return solution
        if not pool.aim.time_price:
            hurry(pool)
            pool.climb(self.course.joint)
        if self._held_to_surprise(pool):
            self._resume(pool)
            self.recover(pool)
            rounding = Rounding(pool, self.wants.ladder)
            fix(pool, rounding.first_choice(pool) if pool.aim.free.any() else pool.aim.least)
            hurry(pool)
        while len(pool):
            if choice := rounding.settle(
                pool, pool.affordable(self.course.settling), self.course.tries * self.objective.rewards_bitrate
            ):
                return self._solution(*choice)
            leave_out(pool, 1.0)
        return idle(self.problem, self.scheme.name)

    def solve(self) -> Found:
        pool = self.relaxed(np.zeros(len(self.users), bool))
        if not len(pool):
            return idle(self.problem, self.scheme.name)
        admitted = pool.is_served.sum()
        found = self.rounded(pool)
        if not 0 < found.figures.served < admitted or self.patience < 2:
            return found
        # Someone was left out at the last moment, from turns that were made for them too.
        pool = self.relaxed(~found.solution.served[self.users])
        again = self.rounded(pool) if len(pool) else found
        return best_found(self.objective, found, again)

    def _solution(self, pool: Pool, times: np.ndarray, bitrates: np.ndarray) -> Found:
        """bitrates: (users, T), of each one's tiles in the order of their wants."""
        is_used = times.any(1)
        pool.keep(is_used)
        planned = self.wants.by_tile(bitrates) * pool.is_served[:, None]
        return self.deliver(pool, times[is_used], planned)

    def deliver(self, pool: Pool, times: np.ndarray, planned: np.ndarray) -> Found:
        """The answer in which the pool's turns fill the window. times: (K, D). planned: (users, I) bitrates."""
        schedule = self.schedule_of(pool)._replace(share=filling(self.problem, times.sum(1)))
        link = streams_on(pool.channels, schedule, self.problem.highest_rate)
        return delivered(self.problem, self.users, self.wants, schedule, link, times, planned, self.scheme.name)

"""A problem in the solver's own units, for the users who are to be served."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beamroom.model.channel import effective_channel
from beamroom.model.objectives import served_first
from beamroom.model.problem import Problem
from beamroom.numeric.compiling import numba_entry_point
from beamroom.solvers.relaxation.kernel import Model
from beamroom.solvers.relaxation.settle import Demand, settle

UNLIMITED = 1e6


@dataclass(frozen=True, eq=False)
class Plan:
    """A feasible answer for `users`, from which the finishing step derives shares and bitrates."""

    users: np.ndarray
    score: float  # the objective's value
    beams: np.ndarray  # (Nt, len(users) + 1), of total power 1
    phases: np.ndarray
    common: np.ndarray  # (I,), in proportion to each tile's share
    bitrate: np.ndarray | None = None  # (len(users), I), where the solver has rounded down
    utility: float = 0.0  # of that `bitrate`
    progress: tuple[float, ...] = ()


def best_of(*plans: Plan | None) -> Plan | None:
    return max(
        (plan for plan in plans if plan), key=lambda plan: served_first(len(plan.users), plan.score), default=None
    )


@numba_entry_point
def _planes(hops: np.ndarray, scale: float, sign: float) -> np.ndarray:
    planes = np.empty((2, *hops.shape), np.float32)
    for i in range(hops.shape[0]):
        for j in range(hops.shape[1]):
            planes[0, i, j] = hops[i, j].real * scale
            planes[1, i, j] = hops[i, j].imag * scale * sign
    return planes


class Scaled:
    """Channels in units of noise and full power, and bitrates in ladder steps, so one tuning suits all problems."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.amplitude = float(np.sqrt(problem.power_w / problem.noise_w))
        ladder = np.asarray(problem.bitrates_mbps, float)
        steps = sorted(np.diff(ladder)) or [ladder[0] / 2]
        self.step_mbps = float(steps[len(steps) // 2])
        self.ladder = ladder / self.step_mbps
        self.mbps_per_bit = problem.mbps_per_bit / self.step_mbps
        self.kappa = problem.kappa * self.step_mbps
        self.direct = problem.direct.conj().astype(complex) * self.amplitude
        # Only the product of the two hops matters; split it so that neither leaves the range of float32.
        balance = float(np.abs(problem.bs_irs[:: len(problem.bs_irs) // 64 + 1]).max(initial=0)) or 1.0
        self.outgoing = _planes(np.ascontiguousarray(problem.irs_user), self.amplitude * balance, -1.0)
        self.incoming = _planes(np.ascontiguousarray(problem.bs_irs.T), 1 / balance, 1.0)

    def top_utility(self, users: np.ndarray) -> float:
        """With every tile of `users` at the top of the ladder."""
        return float(self.problem.requests[users].sum() * self.problem.bitrates_mbps[-1])

    @cached_property
    def lowest_sinr(self) -> np.ndarray:
        """The SINR at which each user's private stream alone carries the lowest bitrate."""
        bits = self.problem.requests.sum(1) * self.ladder[0] / self.mbps_per_bit
        return np.expm1(np.minimum(bits, 500) * np.log(2))

    @cached_property
    def hopeful(self) -> np.ndarray:
        """The users with requests whose lowest bitrate is under a bound on their capacity, were they alone."""
        reach = np.linalg.norm(self.direct, axis=1)
        if (reach**2 < self.lowest_sinr).any():
            through = np.sqrt(np.einsum("pkl,pkl->l", self.incoming, self.incoming))
            reach = reach + (np.sqrt(self.outgoing[0] ** 2 + self.outgoing[1] ** 2) * through).sum(1) * 1.001
        return np.flatnonzero((self.lowest_sinr > 0) & (reach**2 >= self.lowest_sinr))


class Slot:
    """The kernel's and the integer stage's inputs for some of a problem's users."""

    def __init__(self, scaled: Scaled, users: np.ndarray) -> None:
        self.scaled, self.users = scaled, users
        requests = scaled.problem.requests[users]
        order = np.lexsort(requests)
        self.tile_order = order[requests.any(0)[order]]
        wanted = np.ascontiguousarray(requests[:, self.tile_order])
        edges = np.flatnonzero(np.concatenate(([True], (wanted[:, 1:] != wanted[:, :-1]).any(0), [True])))
        sizes = np.diff(edges).astype(float)
        self.demand = Demand(
            wanted, edges, scaled.ladder, scaled.mbps_per_bit, scaled.kappa, scaled.problem.highest_rate
        )
        everyone = len(users) == len(scaled.direct)
        self.model = Model(
            direct=scaled.direct[users],
            outgoing=scaled.outgoing if everyone else np.ascontiguousarray(scaled.outgoing[:, users]),
            incoming=scaled.incoming,
            tiles=np.ascontiguousarray(wanted[:, edges[:-1]] * sizes),
            group_size=sizes,
            scale=np.concatenate((np.repeat([1.0, 1.0, 0.2, 1.5], len(users)), [1.0], 0.45 / np.sqrt(sizes))),
            phase_scale=max(scaled.outgoing.shape[2], 9) ** 0.5 / 1.3,
            mbps_per_bit=scaled.mbps_per_bit,
            kappa=scaled.kappa,
            top_mbps=float(scaled.ladder[-1]),
            rate_cap=scaled.problem.highest_rate,
        )
        self.tile_count = wanted.sum(1).astype(float)
        self.headroom = np.minimum(self.tile_count**2 / (2 * scaled.kappa + 1e-300), UNLIMITED)
        self.top_utility = scaled.top_utility(users)

    @property
    def step_work(self) -> float:
        """Roughly in proportion to the time that one step takes."""
        (users, antennas), elements = self.model.direct.shape, self.model.outgoing.shape[2]
        return 9 + users * antennas * elements / 3500 + users**3 / 150

    def channel(self, phases: np.ndarray) -> np.ndarray:
        """H in float64."""
        return effective_channel(self.scaled.problem, phases)[self.users] * self.scaled.amplitude

    def settle(
        self, phases: np.ndarray, channel: np.ndarray, beams: np.ndarray, supply: np.ndarray, target: np.ndarray
    ) -> Plan | None:
        utility, beams, common = settle(tuple(self.demand), channel, beams, supply, target)
        return self.plan(utility * self.scaled.step_mbps, beams, phases, common) if utility > -np.inf else None

    def plan(self, score: float, beams: np.ndarray, phases: np.ndarray, common: np.ndarray) -> Plan:
        """Undo this slot's order of tiles."""
        spread = np.zeros(self.scaled.problem.requests.shape[1])
        spread[self.tile_order] = common
        return Plan(self.users, score, beams, phases, spread)

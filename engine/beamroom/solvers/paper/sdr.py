"""The `ao-sdr` solver: the paper's Appendix in cvxpy, with Clarabel for the beams and shares and SCS for the phases.

Channels are in units of the noise and of full power, and bitrates in bit/s/Hz.
"""

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import cvxpy as cp
import numpy as np

from beamroom.common import progress
from beamroom.model import rates
from beamroom.model.problem import Problem, Solution
from beamroom.solvers.relaxation.finish import finish, rounded_down
from beamroom.solvers.relaxation.slot import Plan, Scaled, Slot, best_of
from beamroom.solvers.settings import Settings, objective_of

_ITERATIONS, _USUAL_ITERATIONS = 30, 10  # of the alternation; the second is for the time estimate
_BEAM_ITERATIONS, _PHASE_ITERATIONS, _START_ITERATIONS = 60, 5, 6
_CONVERGED = 2e-3  # relative; for the alternation and for Algorithm 3
_FIRST_PENALTY, _PENALTY_GROWTH, _HARD = 2.0, 5.0, 1e3  # eta_0, beta, and the eta that stands for a constraint
_RANDOM_DRAWS = 1000


@dataclass(frozen=True, eq=False)
class Iterate:
    """Tiles that have the same viewers are one group, as in the kernel: at the optimum they are treated alike."""

    beams: np.ndarray  # (Nt, N+1)
    turn: np.ndarray  # (L+1,), of modulus 1; the last entry stands for the direct path
    common: np.ndarray  # (G,), c for each tile of a group
    private: np.ndarray  # (N, G), p
    bitrate: np.ndarray  # (N, G), v


def _solved(problem: cp.Problem, **options: Any) -> bool:
    """An inexact answer is still a candidate: every step is checked on the true rates before it is taken."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        try:
            problem.solve(**options)
        except cp.SolverError:
            return False
    return all(variable.value is not None for variable in problem.variables())


class Alternation:
    def __init__(self, slot: Slot, settings: Settings) -> None:
        problem, amplitude = slot.scaled.problem, slot.scaled.amplitude
        self.slot = slot
        self.tiles = slot.model.tiles
        self.splitting = settings.scheme != "unicast"
        self.objective = objective_of(settings)
        self.ladder = slot.scaled.ladder / slot.scaled.mbps_per_bit
        reflected = amplitude * problem.irs_user[slot.users].conj()[:, :, None] * problem.bs_irs.astype(complex)
        self.paths = np.concatenate((reflected, slot.model.direct[:, None]), 1)  # (N, L+1, Nt): Theta of (44)
        self.others = 1 - np.eye(len(slot.users), len(slot.users) + 1, 1) - np.eye(1, len(slot.users) + 1)
        self.random = np.random.default_rng(0)

    def _parts(self, x: Iterate) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return rates.received_parts(np, np.abs(x.turn @ self.paths @ x.beams) ** 2)

    def _rates(self, x: Iterate) -> tuple[float, np.ndarray]:
        common_sinr, private_sinr = rates.sinrs(*self._parts(x))
        cap = self.slot.model.rate_cap
        return min(rates.rate(np, common_sinr).min(), cap), np.minimum(rates.rate(np, private_sinr), cap)

    def lacking(self, x: Iterate) -> np.ndarray:
        """For each user, the bits by which C8 fails."""
        common, private = self._rates(x)
        return (self.tiles * np.maximum(x.bitrate - x.common * common - x.private * private[:, None], 0)).sum(1)

    def reward(self, x: Iterate, penalty: float) -> float:
        """(39) without its variance term, which is constant for given bitrates, with the penalty of (55)."""
        common, private = self._rates(x)
        return private.sum() + (self.tiles * x.common).sum() * common - penalty * self.lacking(x).sum()

    def _transformed(self, x: Iterate, penalty: float, ratios: tuple, now: Any) -> tuple[cp.Maximize, list]:
        """The quadratic transform (47 to 49), with y and z at their optima (50, 51).

        ratios: the common amplitude, what it is decoded against, the private amplitude, and what that is decoded
        against, each as a multiple of its present value. That keeps the numbers near 1 at any SNR.
        now: the present common, own and other powers.
        """

        def rate(sinr: np.ndarray, amplitude: Any, against: Any) -> Any:
            inside = 1 / (1 + sinr) + cp.multiply(sinr / (1 + sinr), 2 * amplitude - against)
            return (np.log1p(sinr) + cp.log(inside)) / rates.LN2

        common_sinr, private_sinr = rates.sinrs(*now)
        common = cp.Variable(nonneg=True)
        private = cp.Variable(len(self.tiles))
        supply = common * x.common[None] + cp.multiply(x.private, private[:, None])
        lacking = cp.sum(cp.multiply(self.tiles, cp.pos(x.bitrate - supply)))
        decoding = common <= (rate(common_sinr, *ratios[:2]) if self.splitting else 0)
        goal = cp.Maximize(cp.sum(private) + (self.tiles * x.common).sum() * common - penalty * lacking)
        limits = [private <= rate(private_sinr, *ratios[2:]), decoding]
        if cap := self.slot.scaled.problem.rate_cap:
            limits += [common <= cap, private <= cap]
        return goal, limits

    def _iterated(self, x: Iterate, penalty: float, most: int, step: Callable[[Iterate], Iterate | None]) -> Iterate:
        for _ in range(most):
            progress.checkpoint()
            if (found := step(x)) is None or not (gain := self.reward(found, penalty) - self.reward(x, penalty)) > 0:
                break
            x = found
            if gain <= _CONVERGED / 10 * abs(self.reward(x, 0)):
                break
        return x

    def beams(self, x: Iterate, penalty: float) -> Iterate:
        """(40), or (55), by fractional programming."""
        channel = x.turn @ self.paths

        def step(x: Iterate) -> Iterate | None:
            beams = cp.Variable(x.beams.shape, complex=True)
            (_, own, rest) = self._parts(x)
            now = channel @ x.beams
            heard = channel @ beams

            def against(mask: np.ndarray, total: np.ndarray) -> Any:
                part = cp.multiply(mask / np.sqrt(total)[:, None], heard)
                return cp.square(cp.norm(cp.hstack((cp.real(part), cp.imag(part))), axis=1)) + 1 / total

            def amplitude(column: Any, value: np.ndarray) -> Any:
                return cp.real(cp.multiply(value.conj() / (np.abs(value) ** 2 + 1e-12), column))

            users = np.arange(len(own))
            private = amplitude(heard[users, users + 1], now[users, users + 1]), against(self.others, rest)
            common = amplitude(heard[:, 0], now[:, 0]), against(np.arange(len(own) + 1) > 0, own + rest)
            goal, limits = self._transformed(x, penalty, (*common, *private), self._parts(x))
            if not _solved(cp.Problem(goal, [*limits, cp.norm(beams, "fro") <= 1]), solver=cp.CLARABEL):
                return None
            found = np.asarray(beams.value) * (np.arange(len(own) + 1) >= 1 - self.splitting)
            return replace(x, beams=found / np.linalg.norm(found))

        return self._iterated(x, penalty, _BEAM_ITERATIONS, step)

    def phases(self, x: Iterate, penalty: float) -> Iterate:
        """(41), or (56): Algorithm 3 on the relaxation, and then Gaussian randomisation."""
        size = len(x.turn)
        if size == 1:
            return x
        through = self.paths @ x.beams  # (N, L+1, N+1)
        masks = (
            np.eye(1, len(through) + 1).repeat(len(through), 0),
            np.eye(len(through), len(through) + 1, 1),
            self.others,
        )
        forms = np.array([np.einsum("nak,nbk,nk->nab", through, through.conj(), mask) for mask in masks])
        forms = forms.reshape(3, len(through), -1)  # for the common, own and other powers: Tr(Lambda^T form)
        relaxed = np.outer(x.turn, x.turn.conj())
        value = -np.inf
        for _ in range(_PHASE_ITERATIONS):
            progress.checkpoint()
            now = np.maximum((forms @ relaxed.ravel()).real, 1e-12) + np.array([[0], [0], [1]])
            matrix = cp.Variable((size, size), hermitian=True)
            change = cp.Variable(now.shape)
            traces = cp.real((forms / now[..., None]).reshape(now.size, -1) @ cp.vec(matrix, "C"))
            both = cp.multiply(now[1] / now[1:].sum(0), change[1]) + cp.multiply(now[2] / now[1:].sum(0), change[2])
            ratios = cp.sqrt(change[0]), both, cp.sqrt(change[1]), change[2]
            goal, limits = self._transformed(x, penalty, ratios, now)
            noise = np.outer([0, 0, 1], 1 / now[2]).ravel()
            limits += [cp.vec(change, "C") == traces + noise, cp.real(cp.diag(matrix)) == 1, matrix >> 0]
            problem = cp.Problem(goal, limits)
            if not _solved(problem, solver=cp.SCS, eps=1e-4, max_iters=2500):
                break
            relaxed = np.asarray(matrix.value)
            gain = problem.value - value
            value = problem.value
            if abs(gain) <= _CONVERGED * abs(value):
                break
        weights, vectors = np.linalg.eigh(relaxed)
        draws = self.random.standard_normal((_RANDOM_DRAWS, size, 2)) @ [1, 1j]
        draws = np.vstack((vectors[:, -1], (draws * np.sqrt(np.maximum(weights, 0))) @ vectors.T))
        candidates = [replace(x, turn=turn) for turn in np.exp(1j * np.angle(draws * draws[:, -1:].conj()))]
        return max(x, *candidates, key=lambda candidate: self.reward(candidate, penalty))

    def allocation(self, x: Iterate) -> Iterate:
        """(33), relaxed as in (34), and rounded down."""
        (common_rate, private_rate) = self._rates(x)
        tiles = self.tiles
        common = cp.Variable(tiles.shape[1], nonneg=True)
        private = cp.Variable(tiles.shape, nonneg=True)
        bitrate = cp.Variable(tiles.shape)
        count = tiles.sum(1, keepdims=True)
        wanted = tiles > 0
        spread = bitrate - cp.sum(cp.multiply(tiles / count, bitrate), 1, keepdims=True)
        kappa = self.slot.scaled.kappa * self.slot.scaled.mbps_per_bit
        utility = cp.sum(cp.multiply(tiles, bitrate)) - kappa * cp.sum_squares(
            cp.multiply(np.sqrt(tiles / count), spread)
        )
        supply = common_rate * common[None] + cp.multiply(private_rate[:, None], private)
        limits = [
            self.slot.model.group_size @ common <= self.splitting,
            cp.sum(cp.multiply(tiles, private), 1) <= 1,
            bitrate >= self.ladder[0] * (1 + 1e-5),
            bitrate <= self.ladder[-1 if self.objective.rewards_bitrate else 0] * (1 + 2e-5),
            bitrate[wanted] <= supply[wanted],
        ]
        sharing = common_rate * tiles.sum(0) @ common  # with utility, it only settles ties
        goal = utility + 1e-4 * sharing if self.objective.rewards_bitrate else sharing
        if not _solved(cp.Problem(cp.Maximize(goal), limits), solver=cp.CLARABEL):
            return x
        below = self.ladder[np.maximum(np.searchsorted(self.ladder, np.asarray(bitrate.value), "right") - 1, 0)]
        shares = (np.maximum(np.asarray(part.value), 0) for part in (common, private))
        return Iterate(x.beams, x.turn, next(shares) * self.splitting, next(shares), below)

    def start(self) -> Iterate:
        """Algorithm 4. The answer may still be infeasible."""
        users, size, antennas = self.paths.shape
        beams = self.random.standard_normal((antennas, users + 1, 2)) @ [1, 1j]
        beams[:, 0] *= self.splitting
        x = Iterate(
            beams / np.linalg.norm(beams),
            np.append(np.exp(2j * np.pi * self.random.random(size - 1)), 1),
            np.full(self.tiles.shape[1], self.splitting / self.slot.model.group_size.sum()),
            (self.tiles > 0) / self.tiles.sum(1, keepdims=True),
            np.full(self.tiles.shape, self.ladder[0] * (1 + 1e-4)),
        )
        for iteration in range(_START_ITERATIONS):
            penalty = _FIRST_PENALTY * _PENALTY_GROWTH**iteration
            x = self.phases(self.beams(x, penalty), penalty)
            if self.plan(x):
                break
        return x

    def plan(self, x: Iterate) -> Plan | None:
        return rounded_down(self.slot, np.angle(x.turn[:-1]), x.beams, x.common, self.objective)


def solve(problem: Problem, settings: Settings) -> Solution:
    """Where Algorithm 4 finds no feasible start, it runs again without the user who was furthest short."""
    started = time.perf_counter()
    scaled = Scaled(problem)
    users = scaled.hopeful
    plans = list[Plan | None]()
    while len(users):
        progress.report(progress.Progress(0, f"ao-sdr: looking for a feasible start for {len(users)} users"))
        alternation = Alternation(Slot(scaled, users), settings)
        if alternation.plan(x := alternation.start()):
            break
        users = np.delete(users, alternation.lacking(x).argmax())
    else:
        return finish(problem, None, settings.scheme, started)

    x = alternation.allocation(x)
    values = [-np.inf]
    for done in range(1, _ITERATIONS + 1):
        plans.append(alternation.plan(x))
        values.append(alternation.reward(x, 0))
        if abs(values[-1] - values[-2]) <= _CONVERGED * values[-1]:
            break
        left = max(_USUAL_ITERATIONS - done, 2)
        progress.report(progress.Progress.since(started, done, left, done / (done + left), f"ao-sdr: iteration {done}"))
        x = alternation.allocation(alternation.phases(alternation.beams(x, _HARD), _HARD))
    best = best_of(*plans)
    trail = tuple(plan.utility if plan else 0.0 for plan in plans)
    return finish(problem, best and replace(best, progress=trail), settings.scheme, started)


def load(settings: Settings) -> Callable[[Problem, Settings], Solution]:
    return solve

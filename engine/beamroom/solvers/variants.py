"""Schemes, fixed phases and uncertain channels, for every solver at once.

Each is a change of problem: the solver gets a plain one, and its answer is mapped back.
"""

import zlib
from dataclasses import replace

import numpy as np

from beamroom.model.channel import effective_channel
from beamroom.model.evaluate import evaluate
from beamroom.model.objectives import Figures
from beamroom.model.problem import Problem, Solution, nearest_steps, without_irs
from beamroom.solvers.relaxation.search import Searcher, Solving
from beamroom.solvers.settings import Settings, objective_of


def with_margin(problem: Problem) -> Problem:
    """The plain problem with the margins built in: one on the noise weakens a channel, one on rates stretches tiles."""
    if not problem.has_margin:
        return replace(problem, noise_margin=np.ones(1))  # which then suits any subset of the users
    weaker = problem.noise_margin[:, None] ** -0.5
    hops = {"direct": problem.direct * weaker, "irs_user": problem.irs_user * weaker}
    if problem.standard:  # whose margin on rates is in the choice of MCS
        return replace(problem, **hops, noise_margin=np.ones(1))
    tile_s = problem.tile_s / (1 - problem.rate_margin)
    return replace(problem, **hops, tile_s=tile_s, noise_margin=np.ones(1), rate_margin=0.0)


def random_phases(problem: Problem) -> np.ndarray:
    """Uniform phases, seeded by the channel itself so that every solver and scheme meets the same ones."""
    random = np.random.default_rng(zlib.crc32(problem.direct.astype(np.complex64).tobytes()))
    return nearest_steps(random.uniform(0, 2 * np.pi, problem.elements), problem.phase_bits)


def at_phases(searcher: Searcher, phases: np.ndarray) -> Searcher:
    """`searcher` with the phases held, which makes the IRS part of the direct channel."""

    def held(problem: Problem, settings: Settings) -> Solving:
        bare = replace(
            problem,
            direct=effective_channel(problem, phases).conj(),
            irs_user=problem.irs_user[..., :0],
            bs_irs=problem.bs_irs[..., :0, :],
            phase_bits=np.zeros(1, np.uint8),
        )
        solution = yield from searcher(bare, settings)
        return replace(solution, phases=np.tile(phases, (*solution.phases.shape[:-1], 1)))

    return held


def with_irs_off(searcher: Searcher) -> Searcher:
    """`searcher` on the direct channels alone. Its solution says so, and is then scored without the IRS."""

    def direct_only(problem: Problem, settings: Settings) -> Solving:
        held = at_phases(searcher, np.zeros(problem.elements))
        solution = yield from held(without_irs(problem), settings)
        return replace(solution, irs_off=True)

    return direct_only


def without_dead_elements(searcher: Searcher) -> Searcher:
    """`searcher` on the elements that reach someone, so that a panel with no channel cannot change its answer."""

    def alive_only(problem: Problem, settings: Settings) -> Solving:
        _, irs_user, bs_irs = problem.hops
        if irs_user[0, 0].all() and bs_irs[0, :, 0].all():  # as is usual, and then the rest need not be read
            return (yield from searcher(problem, settings))
        alive = np.flatnonzero(irs_user.any((0, 1)) & bs_irs.any((0, 2)))
        bits = problem.phase_bits if len(problem.phase_bits) == 1 else problem.phase_bits[alive]
        smaller = replace(
            problem,
            irs_user=problem.irs_user.take(alive, -1),
            bs_irs=problem.bs_irs.take(alive, -2),
            phase_bits=bits if len(alive) else np.zeros(1, np.uint8),
        )
        solution = yield from searcher(smaller, settings)
        phases = np.zeros((*solution.phases.shape[:-1], problem.elements))
        phases[..., alive] = solution.phases
        return replace(solution, phases=phases)

    return alive_only


def quantising(searcher: Searcher) -> Searcher:
    """For a solver of continuous phases: round them to the panel's steps, and solve the rest again."""

    def stepped(problem: Problem, settings: Settings) -> Solving:
        solution = yield from searcher(problem, settings)
        if not (problem.phase_bits.any() and len(solution.phases)):
            return solution
        return (yield from at_phases(searcher, nearest_steps(solution.phases, problem.phase_bits))(problem, settings))

    return stepped


def with_own_copies(problem: Problem) -> tuple[Problem, np.ndarray, np.ndarray]:
    """The problem with each user given a copy of their own of every tile that someone else does not request.

    Also returns the tile that each new one stands for, and which of them are such copies.
    """
    requests = problem.requests
    shared = np.flatnonzero(requests[requests.any(1)].all(0))
    owner, own_tile = np.nonzero(requests & ~np.isin(np.arange(requests.shape[1]), shared))
    tile = np.concatenate((shared, own_tile))
    copies = np.hstack((requests[:, shared], owner == np.arange(len(requests))[:, None]))
    return (
        replace(problem, requests=copies, tile_rows=1, tile_columns=len(tile)),
        tile,
        np.arange(len(tile)) >= len(shared),
    )


def _separated(searcher: Searcher, problem: Problem, settings: Settings) -> Solving:
    """Solve with each user's own copies of the tiles, and merge the copies back into the problem's tiles."""
    if not problem.requests.any():
        return (yield from searcher(problem, settings))
    separate, tile, own = with_own_copies(problem)
    found = yield from searcher(separate, settings)
    requests = problem.requests
    copies = separate.requests

    def merged(values: np.ndarray) -> np.ndarray:
        users, columns = np.nonzero(copies)
        result = np.zeros(requests.shape)
        result[users, tile[columns]] = np.broadcast_to(values, copies.shape)[users, columns]
        return result

    return replace(
        found,
        common_share=np.bincount(tile, found.common_share, requests.shape[1]),
        common_split=merged(found.common_share * own),
        private_share=merged(found.private_share),
        bitrate_mbps=merged(found.bitrate_mbps),
    )


def noum(searcher: Searcher) -> Searcher:
    """RS-NOUM: the common stream carries the tiles that all served users request, and parts for single users."""

    def solve(problem: Problem, settings: Settings) -> Solving:
        splitting = replace(settings, scheme="rs")
        best = yield from _separated(searcher, problem, splitting)
        asking = problem.requests.any(1)
        due = problem.requests & best.served[:, None]
        # Without those in outage, more tiles may be common to all.
        if due.any() and due[due.any(1)].all(0).sum() > problem.requests[asking].all(0).sum():
            again = yield from _separated(searcher, replace(problem, requests=due), splitting)
            best = better(problem, settings, best, replace(again, served=again.served & best.served))
        return as_scheme(best, "noum")

    return solve


def as_scheme(solution: Solution, scheme: str) -> Solution:
    """The same answer, under a scheme that contains its own."""
    if solution.turn_share is not None and solution.listens is not None:
        parts = solution.common_parts if solution.common_parts is not None else np.zeros(solution.listens.shape)
        return replace(solution, scheme=scheme, common_parts=parts if scheme == "noum" else None)
    split = solution.common_split if solution.common_split is not None else 0 * solution.private_share
    return replace(solution, scheme=scheme, common_split=split if scheme == "noum" else None)


def better(problem: Problem, settings: Settings, *solutions: Solution) -> Solution:
    """The one that ranks highest under the objective."""

    def rank(solution: Solution) -> tuple[float, ...]:
        figures = Figures(solution.served.sum(), solution.utility, evaluate(problem, solution).sum_rate)
        return objective_of(settings).rank(figures)

    return max(solutions, key=rank)

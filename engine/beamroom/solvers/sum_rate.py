"""Sum-rate depends on the lowest bitrate alone, so its search never sees the other rungs, or kappa.

The solvers measure bitrates in ladder steps, and would otherwise hold the lowest bitrate more or less firmly as
the higher rungs moved.
"""

import time
from dataclasses import replace

import numpy as np

from beamroom.model.problem import Problem, Solution
from beamroom.solvers.relaxation.finish import finish
from beamroom.solvers.relaxation.search import Searcher, Solving
from beamroom.solvers.relaxation.slot import Plan
from beamroom.solvers.settings import Settings, objective_of

# In ladder steps. These are the paper's, on which the solvers were tuned and the policies trained.
_STANDARD_RUNGS = np.arange(2.0, 12.0)
_STANDARD_KAPPA = 10.0


def with_standard_ladder(problem: Problem) -> Problem:
    """The problem with the paper's ladder and kappa, scaled to its own lowest bitrate."""
    step_mbps = float(problem.bitrates_mbps[0] / _STANDARD_RUNGS[0])
    return replace(problem, bitrates_mbps=step_mbps * _STANDARD_RUNGS, kappa=_STANDARD_KAPPA / step_mbps)


def on_own_ladder(problem: Problem, found: Solution, started: float) -> Solution:
    """What was `found` on the standard ladder, with the best of the problem's own bitrates that its beams carry."""
    standard = with_standard_ladder(problem)
    if standard.kappa == problem.kappa and np.array_equal(standard.bitrates_mbps, problem.bitrates_mbps):
        return found
    users = np.flatnonzero(found.served & problem.requests.any(1))
    beams = found.beams[:, np.append(0, users + 1)] / np.sqrt(problem.power_w)
    return finish(problem, Plan(users, 0.0, beams, found.phases, found.common_share), found.scheme, started)


def ladder_blind(searcher: Searcher) -> Searcher:
    """`searcher`, made to search on the standard ladder where the objective is sum-rate."""

    def solve(problem: Problem, settings: Settings) -> Solving:
        if objective_of(settings).rewards_bitrate:
            return (yield from searcher(problem, settings))
        started = time.perf_counter()
        found = yield from searcher(with_standard_ladder(problem), settings)
        return on_own_ladder(problem, found, started)

    return solve

"""Keeping the schemes in order. rs contains noum, which contains unicast, but a local search may still find less.

So a solver that declares a `clear_lead` also solves the next narrower scheme, as if asked to, and the better is kept.
"""

from dataclasses import replace

import numpy as np

from beamroom.model.evaluate import evaluate
from beamroom.model.problem import Problem, Solution
from beamroom.model.schemes import Scheme
from beamroom.solvers.relaxation.duality import could_separate
from beamroom.solvers.relaxation.search import Searcher, Solving
from beamroom.solvers.relaxation.slot import Scaled
from beamroom.solvers.settings import Settings, objective_of, solver_of
from beamroom.solvers.variants import as_scheme, better, noum

_NARROWER: dict[Scheme, Scheme] = {"rs": "noum", "noum": "unicast"}
_SMALL_SLOT = 48  # users times antennas
_MOSTLY = 0.5  # of the tiles


def _beyond_narrower(problem: Problem, solution: Solution) -> float:
    """The part of the bits in view that the next narrower scheme could not have delivered with the same beams."""
    due = problem.requests & solution.served[:, None]
    viewers = due.sum(0)
    carried = problem.mbps_per_bit * evaluate(problem, solution).common_rate
    extra = (viewers - 1).clip(0) * (viewers < due.any(1).sum()) if solution.scheme == "rs" else viewers
    return float(carried * extra @ solution.common_share / (solution.bitrate_mbps.sum() + 1e-300))


def _has_many_optima(problem: Problem, solution: Solution) -> bool:
    """Whether the slot is in or near outage, or is a small one with more users than antennas."""
    asking = problem.requests.any(1)
    antennas = problem.direct.shape[1]
    if asking.sum() > antennas and asking.sum() * antennas <= _SMALL_SLOT:
        return True
    if not solution.served.all() and not solution.served[Scaled(problem).hopeful].all():
        return True
    bitrates = solution.bitrate_mbps[problem.requests & solution.served[:, None]]
    return bool((bitrates == problem.bitrates_mbps[0]).sum() > _MOSTLY * len(bitrates))


def _unicast_serves_fewer(problem: Problem, solution: Solution) -> bool:
    """Whether it is certain that private beams alone cannot serve as many users as `solution` does."""
    scaled = Scaled(problem)
    served = (solution.served & problem.requests.any(1)).sum()
    least_needs = np.sort(scaled.lowest_sinr[scaled.hopeful])[:served]
    return served > 0 and not could_separate(least_needs, problem.direct.shape[1])


def _narrower_might_win(problem: Problem, settings: Settings, solution: Solution) -> bool:
    rewards_bitrate = objective_of(settings).rewards_bitrate
    at_top = (solution.bitrate_mbps[problem.requests] == problem.bitrates_mbps[-1]).all()
    if rewards_bitrate and at_top:
        return False
    if settings.scheme == "noum" and _unicast_serves_fewer(problem, solution):
        return False
    if settings.effort == "thorough" or not rewards_bitrate or _has_many_optima(problem, solution):
        return True
    # The one guess. Without it, an ordinary slot would take about three times as long.
    return _beyond_narrower(problem, solution) < solver_of(settings).clear_lead[settings.scheme]


def under_scheme(searcher: Searcher, settings: Settings) -> Searcher:
    """`searcher` under the settings' scheme alone."""
    return noum(searcher) if settings.scheme == "noum" else searcher


def nested(searcher: Searcher, settings: Settings) -> Searcher:
    """`searcher` under the settings' scheme, and under the narrower ones where they might come out ahead."""
    own = under_scheme(searcher, settings)
    if settings.effort == "preview" or settings.scheme not in solver_of(settings).clear_lead:
        return own

    def solve(problem: Problem, settings: Settings) -> Solving:
        best = yield from own(problem, settings)
        if not _narrower_might_win(problem, settings, best):
            return best
        narrower = replace(settings, scheme=_NARROWER[settings.scheme])
        rival = yield from nested(searcher, narrower)(problem, narrower)
        return better(problem, settings, best, as_scheme(rival, settings.scheme))

    return solve

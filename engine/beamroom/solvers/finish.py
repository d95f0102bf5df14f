"""The one finishing step: any solver's beams and common shares become a feasible solution, in float64."""

import time

import numpy as np

from beamroom.slot import rates
from beamroom.slot.evaluate import effective_channel, streams
from beamroom.slot.problem import Problem, Solution
from beamroom.solvers.ladder import fill_all
from beamroom.solvers.slot import Plan


def _shares(amounts: np.ndarray) -> np.ndarray:
    total = amounts.sum(-1, keepdims=True)
    return np.abs(amounts) / np.where(total > 0, total, 1)  # abs: a share of -0.0 prints with its sign


def finish(problem: Problem, plan: Plan | None, scheme: str, started: float) -> Solution:
    """Give each of the plan's users the best bitrates that their true rates carry. `started` is a perf_counter."""
    (users, tiles), (elements, antennas) = problem.requests.shape, problem.bs_irs.shape
    beams, listening = np.zeros((antennas, users + 1), complex), np.zeros(users, bool)
    phases, common_share = np.zeros(elements), np.zeros(tiles)
    if plan:
        beams[:, np.append(0, plan.users + 1)] = plan.beams * np.sqrt(problem.power_w)
        listening[plan.users] = True
        phases, common_share = np.mod(plan.phases, 2 * np.pi), _shares(plan.common)
        phases[phases >= 2 * np.pi] = 0  # a tiny negative angle rounds up to the full turn

    link = streams(effective_channel(problem, phases) / np.sqrt(problem.noise_w), beams, listening)
    common, private = problem.mbps_per_bit * link.common_rate * common_share, problem.mbps_per_bit * link.private_rate
    ladder = np.array(problem.bitrates_mbps, float)
    bitrate, earned = fill_all(problem.requests & listening[:, None], common, private, ladder, float(problem.kappa))
    served = (listening & (earned > -np.inf)) | ~problem.requests.any(1)
    due = problem.requests & served[:, None]
    return Solution(
        beams=beams,
        phases=phases,
        common_share=common_share,
        private_share=_shares(np.maximum(bitrate - common, 0) * due),
        bitrate_mbps=bitrate,
        served=served,
        utility=float(rates.utility(np, bitrate, due.astype(float), problem.kappa)[0].sum()),
        solve_seconds=time.perf_counter() - started,
        scheme=scheme,
    )

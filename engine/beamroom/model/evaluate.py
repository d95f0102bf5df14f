"""The one evaluator: what a solution delivers on a problem's channels, in float64."""

from dataclasses import dataclass, replace

import numpy as np

from beamroom.model import rates
from beamroom.model.channel import effective_channel
from beamroom.model.problem import Problem, Solution

TOLERANCE = 1e-6
_TIED = 1.06  # a quarter of a decibel


@dataclass(frozen=True, eq=False)
class Metrics:
    """Rates are in bit/s/Hz. Arrays hold one entry for each user."""

    utility: float
    sum_rate: float  # counts a common bit once for each viewer of its tile, as the first term of (39) does
    distinct_rate: float  # counts it once
    common_rate: float
    limiter: int  # the user who sets the common rate, or -1 with no common stream
    saturated: bool
    served: np.ndarray
    common_sinr: np.ndarray
    private_sinr: np.ndarray
    bitrate_mbps: np.ndarray  # of one tile: the mean over those in view
    common_mbps: np.ndarray  # the part of it that the common stream carries
    headset_mbps: np.ndarray  # all of a user's tiles together


def headset_mbps(bitrate_mbps: np.ndarray, requests: np.ndarray) -> np.ndarray:
    """Each user's total, from the mean bitrate of their tiles. Either may have an axis of slots in front."""
    return bitrate_mbps * requests.sum(-1)


@dataclass(frozen=True, eq=False)
class Streams:
    """What a set of beams can carry."""

    common_sinr: np.ndarray
    private_sinr: np.ndarray
    common_rate: float
    private_rate: np.ndarray
    limiter: int


def streams(channel: np.ndarray, beams: np.ndarray, listening: np.ndarray, cap: float) -> Streams:
    """SINRs and rates, for a channel in units of the noise. Only `listening` users decode the common stream."""
    power = np.abs(channel @ beams) ** 2
    common_sinr, private_sinr = rates.sinrs(*rates.received_parts(np, power))
    worst = common_sinr[listening].min() if listening.any() else 0.0
    # A good common beam brings several users to one SINR. Of those, the weakest channel is what holds it down.
    tied = listening & (common_sinr <= worst * _TIED)
    limiter = int(np.where(tied, np.linalg.norm(channel, axis=1), np.inf).argmin()) if worst else -1
    common_rate = min(float(rates.rate(np, worst)), cap)
    private_rate = np.minimum(rates.rate(np, private_sinr), cap)
    return Streams(common_sinr, private_sinr, common_rate, private_rate, limiter)


def planned_streams(problem: Problem, solution: Solution) -> Streams:
    """The rates that the base station counts on."""
    channel = effective_channel(problem, solution.phases) / np.sqrt(problem.noise_w * problem.noise_margin)[:, None]
    link = streams(channel, solution.beams, problem.requests.any(1) & solution.served, problem.highest_rate)
    return replace(link, common_rate=link.common_rate * (1 - problem.rate_margin)) if problem.rate_margin else link


def _as_received(planned: Streams, truth: Problem, solution: Solution, due: np.ndarray) -> tuple[Streams, np.ndarray]:
    """The streams on the true channels, and which users decode the common one.

    It is sent at the planned rate, and a user who cannot decode it meets it as interference.
    """
    channel = effective_channel(truth, solution.phases) / np.sqrt(truth.noise_w)
    real = streams(channel, solution.beams, np.any(due, axis=1), truth.highest_rate)
    decodes = rates.rate(np, real.common_sinr) >= planned.common_rate * (1 - TOLERANCE)
    private_sinr = real.private_sinr / np.where(decodes, 1, 1 + real.common_sinr * (1 + real.private_sinr))
    private_rate = np.minimum(rates.rate(np, private_sinr), truth.highest_rate)
    received = replace(planned, common_sinr=real.common_sinr, private_sinr=private_sinr, private_rate=private_rate)
    return received, decodes


def evaluate(problem: Problem, solution: Solution, truth: Problem | None = None) -> Metrics:
    """Score a solution. A tile whose bits do not all arrive in the window is lost.

    User n's tile i arrives if v[n, i] <= mbps_per_bit (c[i] Rc + p[n, i] Rp[n]), for its bitrate v, the common and
    private shares c and p, and the common and private rates Rc and Rp (15).
    truth: the real channels, where `problem` holds estimates.
    """
    due = problem.requests & solution.served[:, None]
    link = planned_streams(problem, solution)
    usable = due * solution.usable_share
    if truth is not None:
        link, decodes = _as_received(link, replace(truth, rate_cap=problem.rate_cap), solution, due)
        usable = usable * decodes[:, None]
    common = problem.mbps_per_bit * link.common_rate * usable
    supply = common + problem.mbps_per_bit * link.private_rate[:, None] * solution.private_share
    bitrate = solution.bitrate_mbps * (due & (supply >= solution.bitrate_mbps * (1 - TOLERANCE)))
    in_view = np.maximum(problem.requests.sum(1), 1)
    tile_mbps = bitrate.sum(1) / in_view
    private_rate = link.private_rate[due.any(1)].sum()
    return Metrics(
        utility=float(rates.utility(np, bitrate, due.astype(float), problem.kappa)[0].sum()),
        sum_rate=float(private_rate + link.common_rate * usable.sum()),
        distinct_rate=float(private_rate + link.common_rate * solution.common_share[usable.any(0)].sum()),
        common_rate=link.common_rate,
        limiter=link.limiter,
        saturated=bool(due.any() and (bitrate[problem.requests] >= problem.bitrates_mbps[-1]).all()),
        served=solution.served,
        common_sinr=link.common_sinr,
        private_sinr=link.private_sinr,
        bitrate_mbps=tile_mbps,
        common_mbps=np.minimum(common, bitrate).sum(1) / in_view,
        headset_mbps=headset_mbps(tile_mbps, problem.requests),
    )

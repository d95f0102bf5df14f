"""The one evaluator: what a solution delivers on a problem's channels, in float64."""

from dataclasses import dataclass

import numpy as np

from beamroom.model import rates
from beamroom.model.problem import Problem, Solution
from beamroom.model.schedule import Schedule, common_bits, schedule_of
from beamroom.model.streams import TOLERANCE, Streams, planned_streams, received_streams

_TIED = 1.06  # a quarter of a decibel


@dataclass(frozen=True, eq=False)
class Metrics:
    """Rates are in bit/s/Hz, as means over the window and the band. Arrays hold one entry for each user.

    With several turns or sub-bands, an SINR is the steady one that would carry the user's mean rate in the turns in
    which they are sent that stream.
    """

    utility: float
    sum_rate: float  # counts a common bit once for each viewer of its tile, as the first term of (39) does
    distinct_rate: float  # counts it once
    common_rate: float
    limiter: int  # the user who sets the common rate in the turn that carries most of it, or -1 with no common stream
    saturated: bool
    served: np.ndarray
    common_sinr: np.ndarray
    private_sinr: np.ndarray
    bitrate_mbps: np.ndarray  # of one tile: the mean over those in view
    common_mbps: np.ndarray  # the part of it that the common stream carries
    headset_mbps: np.ndarray  # all of a user's tiles together
    quality_mbps: np.ndarray  # a user's utility over their number of tiles
    supply_mbps: np.ndarray  # what the streams carry for all of a user's tiles, before rounding down to the ladder
    # Under a standard, those of the stream that is to bring most of a user's bits; -1 and 0 if nothing is sent.
    mcs: np.ndarray | None = None
    phy_mbps: np.ndarray | None = None
    lost: np.ndarray | None = None  # (N, I) bool: the tiles that were planned and did not arrive. Files lack it.


def headset_mbps(bitrate_mbps: np.ndarray, requests: np.ndarray) -> np.ndarray:
    """Each user's total, from the mean bitrate of their tiles. Either may have an axis of slots in front."""
    return bitrate_mbps * requests.sum(-1)


def _steady_sinr(rate: np.ndarray, time: np.ndarray) -> np.ndarray:
    """(N,) the SINR that carries each user's mean of `rate` (K, N), weighted by `time` (K, N)."""
    total = time.sum(0)
    return np.expm1(rates.LN2 * (time * rate).sum(0) / (total + (total == 0)))


def _limiter(link: Streams, schedule: Schedule) -> int:
    carried = schedule.share * link.common_rate
    if not carried.any():
        return -1
    turn = carried.argmax()
    sinr = np.where(schedule.listens[turn], np.expm1(rates.LN2 * link.decodable[turn]), np.inf)
    # A good common beam brings several users to one SINR. Of those, the weakest channel is what holds it down.
    strength = (np.abs(link.channels[turn]) ** 2).sum((0, 2))
    return int(np.where(sinr <= sinr.min() * _TIED, strength, np.inf).argmin())


def _main_rates(link: Streams, schedule: Schedule, is_due: np.ndarray) -> dict[str, np.ndarray]:
    """The fields of `Metrics` that only a standard has."""
    if (sent := link.sent) is None:
        return {}
    nothing = np.zeros((1, len(is_due)), int)
    rows = np.vstack((nothing, sent.private_row, sent.common_row[:, None] * link.decodes))
    share = schedule.share[:, None]
    bits = np.vstack((nothing, share * link.private_rate, share * link.common_received)) * is_due
    row = rows[bits.argmax(0), np.arange(len(is_due))]
    return {"mcs": sent.table.mcs[row], "phy_mbps": sent.table.phy_mbps[row]}


def evaluate(problem: Problem, solution: Solution, truth: Problem | None = None) -> Metrics:
    """Score a solution. A tile whose bits do not all arrive in the window is lost.

    User n's tile i arrives if v[n, i] <= mbps_per_bit sum_k t[k] (listens[k, n] c[k, i] Rc[k] + p[n, i] Rp[k, n]), for
    its bitrate v, the turns' shares t, the common and private shares c and p, and the rates Rc and Rp (15).
    truth: the real channels, where `problem` holds estimates.
    """
    due = problem.requests & solution.served[:, None]
    schedule = schedule_of(solution, problem.requests)
    planned = planned_streams(problem, solution, schedule)
    link = planned if truth is None else received_streams(planned, truth, schedule)
    common = problem.mbps_per_bit * due * common_bits(solution, schedule, link.common_received)
    private_rate = schedule.share @ link.private_rate * due.any(1)
    supply = common + problem.mbps_per_bit * private_rate[:, None] * solution.private_share
    bitrate = solution.bitrate_mbps * (due & (supply >= solution.bitrate_mbps * (1 - TOLERANCE)))
    earned = rates.utility(np, bitrate, due.astype(float), problem.kappa)[0]

    in_view = np.maximum(problem.requests.sum(1), 1)
    tile_mbps = bitrate.sum(1) / in_view
    carried = schedule.share * link.common_rate
    is_used = link.decodes.astype(np.float32) @ (common > 0) > 0  # (K, I): whether a tile's common bits reach a viewer
    time = schedule.share[:, None]
    listening_time = time * (schedule.has_common if solution.turn_share is not None else np.ones_like(link.decodes))
    return Metrics(
        utility=float(earned.sum()),
        sum_rate=float(private_rate.sum() + common.sum() / problem.mbps_per_bit),
        distinct_rate=float(private_rate.sum() + carried @ (schedule.common_share * is_used).sum(1)),
        common_rate=float(carried.sum()),
        limiter=_limiter(planned, schedule),
        saturated=bool(due.any() and (bitrate[problem.requests] >= problem.bitrates_mbps[-1]).all()),
        served=solution.served,
        common_sinr=_steady_sinr(link.decodable, listening_time),
        private_sinr=_steady_sinr(link.private_capacity, time * schedule.has_beam),
        bitrate_mbps=tile_mbps,
        common_mbps=np.minimum(common, bitrate).sum(1) / in_view,
        headset_mbps=headset_mbps(tile_mbps, problem.requests),
        quality_mbps=earned / in_view,
        supply_mbps=common.sum(1) + problem.mbps_per_bit * private_rate,
        lost=due & (bitrate < solution.bitrate_mbps),
        **_main_rates(planned, schedule, due.any(1)),
    )

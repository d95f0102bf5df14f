"""From a schedule's times to a solution: the shares of each stream, and the bitrates that they really carry."""

from typing import Any, NamedTuple, get_args

import numpy as np

from beamroom.model import rates
from beamroom.model.objectives import Figures, Objective
from beamroom.model.problem import Problem, Solution
from beamroom.model.schedule import Schedule
from beamroom.model.schemes import Scheme
from beamroom.model.streams import Streams
from beamroom.solvers.relaxation.ladder import fill_all
from beamroom.solvers.scheduling.demand import Wants


class Found(NamedTuple):
    solution: Solution
    figures: Figures
    leads: dict[Scheme, float]  # the part of its bits that each other scheme could not deliver with the same beams


def best_found(objective: Objective, *found: Found) -> Found:
    return max(found, key=lambda each: objective.rank(each.figures))


def cannot_gain(problem: Problem, objective: Objective, found: Found, users: np.ndarray | None = None) -> bool:
    """Whether bitrate is the aim, and these users, or else all, have the highest on every tile."""
    chosen = slice(None) if users is None else users
    bitrates = found.solution.bitrate_mbps[chosen][problem.requests[chosen]]
    return objective.rewards_bitrate and bool((bitrates == problem.bitrates_mbps[-1]).all())


def _shares(amounts: np.ndarray) -> np.ndarray:
    total = amounts.sum(-1, keepdims=True)
    return np.abs(amounts) / np.where(total > 0, total, 1)  # abs: a share of -0.0 prints with its sign


def filling(problem: Problem, times: np.ndarray) -> np.ndarray:
    """(K,) shares in proportion to these times, which with their gaps fill the window."""
    return _shares(times) * (1 - (len(times) - 1) * problem.gap_share)


def idle(problem: Problem, scheme: str) -> Found:
    """The solution in which nothing is sent."""
    users, tiles = problem.requests.shape
    nothing = Schedule(
        share=np.ones(1),
        beams=np.zeros((1, problem.subbands, problem.antennas, 2), complex),
        beam_user=np.full((1, 1), -1),
        listens=np.zeros((1, users), bool),
        phases=np.zeros((1, problem.elements)),
        common_share=np.zeros((1, tiles)),
        common_parts=np.zeros((1, users)) if scheme == "noum" else None,
    )
    zeros = np.zeros((users, tiles))
    solution = _solution(problem, nothing, zeros, zeros, ~problem.requests.any(1), scheme)
    return Found(solution, Figures(0, 0.0, 0.0), dict.fromkeys(get_args(Scheme), 0.0))


def _solution(
    problem: Problem,
    schedule: Schedule,
    private_share: np.ndarray,
    bitrate: np.ndarray,
    served: np.ndarray,
    scheme: str,
) -> Solution:
    """In the shapes that the problem calls for: without the axis of turns or of sub-bands where it has only one."""
    beams = schedule.beams if problem.direct.ndim == 3 else schedule.beams[:, 0]
    due = problem.requests & served[:, None]
    common: dict[str, Any] = {
        "private_share": private_share,
        "bitrate_mbps": bitrate,
        "served": served,
        "utility": float(rates.utility(np, bitrate, due.astype(float), problem.kappa)[0].sum()),
        "solve_seconds": 0.0,
        "scheme": scheme,
    }
    if problem.turns > 1:
        return Solution(
            beams=beams,
            phases=schedule.phases,
            common_share=schedule.common_share,
            turn_share=schedule.share,
            beam_user=schedule.beam_user,
            listens=schedule.listens,
            common_parts=schedule.common_parts,
            **common,
        )
    is_beam = np.append(True, schedule.beam_user[0] >= 0)
    by_user = np.zeros((*beams.shape[1:-1], problem.users + 1), complex)
    by_user[..., np.append(0, schedule.beam_user[0] + 1)[is_beam]] = beams[0][..., is_beam]
    split = None if schedule.common_parts is None else schedule.common_parts[0][:, None] * private_share
    return Solution(by_user, schedule.phases[0], schedule.common_share[0], common_split=split, **common)


def delivered(
    problem: Problem,
    users: np.ndarray,
    wants: Wants,
    schedule: Schedule,
    link: Streams,
    times: np.ndarray,
    planned: np.ndarray,
    scheme: str,
) -> Found:
    """Give each user the best bitrates that their true rates carry.

    schedule: of `users` alone, with its shares of the window, and beams for a power of 1. link: its rates.
    times: (K, D), in proportion within each turn. planned: (users, I) bitrates, or 0 if not served.
    """
    share = schedule.share
    to_destination = _shares(times)
    received = link.common_received.T * (share * problem.mbps_per_bit)  # (users, K)
    private = problem.mbps_per_bit * share @ link.private_rate

    is_shared = wants.tile_destination > 0
    common_share = (to_destination / wants.demand.destination_tiles)[:, wants.tile_destination] * is_shared
    own_parts = to_destination[:, wants.own_destination] * (wants.own_destination > 0) * schedule.listens
    if wants.is_pooled:
        private += (received * own_parts.T).sum(1)
    else:
        common_share += own_parts @ _shares(planned * ~is_shared)
    common = received @ common_share

    wanted = problem.requests[users] & planned.any(1, keepdims=True)
    ladder = np.array(problem.bitrates_mbps, float)
    bitrate, earned = fill_all(wanted, common, private, ladder, float(problem.kappa))
    is_served = wanted.any(1) & (earned > -np.inf)
    private_share = _shares(np.maximum(bitrate - common, 0) * wanted)
    if wants.is_pooled:
        common_share += own_parts @ private_share
        own_parts *= private_share.any(1)

    def for_everyone(values: np.ndarray) -> np.ndarray:
        spread = np.zeros((problem.users, *values.shape[1:]), values.dtype)
        spread[users] = values
        return spread

    whole = Schedule(
        share=share,
        beams=schedule.beams * np.sqrt(problem.power_w),
        beam_user=np.where(schedule.beam_user >= 0, users[schedule.beam_user], -1),
        listens=for_everyone(schedule.listens.T).T,
        phases=schedule.phases,
        common_share=common_share,
        common_parts=for_everyone(own_parts.T).T if wants.is_pooled else None,
    )
    served = for_everyone(is_served) | ~problem.requests.any(1)
    solution = _solution(problem, whole, for_everyone(private_share), for_everyone(bitrate), served, scheme)
    due = wanted & is_served[:, None]
    sum_rate = float(private[is_served].sum() + common[due].sum()) / problem.mbps_per_bit
    figures = Figures.of(earned[is_served] / wanted[is_served].sum(1), solution.utility, sum_rate)
    return Found(solution, figures, _leads(share, link, common * due / problem.mbps_per_bit, due[is_served].all(0)))


def _leads(share: np.ndarray, link: Streams, common: np.ndarray, is_for_all: np.ndarray) -> dict[Scheme, float]:
    """common: (users, I), in bit/s/Hz. is_for_all: (I,), the tiles that all served users request."""
    private = share @ link.private_rate.sum(1)
    total = private + common.sum() + 1e-300
    repeated = common.sum(0) - common.max(0)
    alone = share @ (link.private_rate + link.common_received).max(1)
    return {
        "noum": repeated[~is_for_all].sum() / total,
        "unicast": repeated.sum() / total,
        "tdma": 1 - alone / total,
        "multicast": private / total,
    }

"""Who can be served: when the lowest bitrates overrun the window, the users who take most time are left out."""

import numpy as np

from beamroom.model.problem import Problem
from beamroom.model.schemes import SchemeRules
from beamroom.solvers.scheduling.pool import Pool


def most_turns(problem: Problem) -> int:
    """The problem's limit, or fewer if their gaps would take over half of the window."""
    return min(problem.turns, 1 + int(0.5 / max(problem.gap_share, 1e-9)))


def hopeful_users(problem: Problem, scheme: SchemeRules) -> np.ndarray:
    """Those who request something, and might have the lowest bitrate with the window and the panel to themselves."""
    direct, irs_user, bs_irs = problem.hops
    need = problem.requests.sum(1) * problem.bitrates_mbps[0] / problem.mbps_per_bit * (1 - 1e-9)
    gain = problem.power_w / problem.noise_w
    size = np.linalg.norm(direct, axis=2)
    most_rate = np.log2(1 + gain * (size**2).mean(0))  # bounds any sharing of power, since the logarithm is concave
    is_doubtful = (need > most_rate / 2) | (most_turns(problem) < problem.users and scheme.most_private == 1)
    if problem.elements and is_doubtful.any():
        reflected = np.abs(irs_user[:, is_doubtful]) @ np.linalg.norm(bs_irs, axis=2)[..., None]
        most_rate[is_doubtful] = np.log2(1 + gain * ((size[:, is_doubtful] + reflected[..., 0]) ** 2).mean(0))
    most_rate = most_rate.clip(0, problem.highest_rate)
    users = np.flatnonzero((need > 0) & (need <= most_rate))
    if scheme.most_private == 1 and not scheme.has_common:  # each needs a turn of their own
        users = np.sort(users[np.argsort(need[users] / most_rate[users], kind="stable")[: most_turns(problem)]])
    return users


def leave_out(pool: Pool, overrun: float, part: float = 0.5) -> None:
    """Drop the dearest users: one, or as many as should save that part of the excess. The pool aims at least time."""
    aim = pool.aim
    demand = pool.demand
    wants = len(demand.tiles)
    cost = np.add.reduceat(aim.price[:wants] * aim.least, demand.edges[:-1]) + 1e-30
    cost = np.where(pool.is_served, cost / cost.sum(), -1)
    dearest = np.argsort(-cost, kind="stable")
    excess = min(1 - 1 / overrun, 0.6)
    dropped = np.zeros(len(cost), bool)
    dropped[dearest[: max(np.searchsorted(cost[dearest].clip(0).cumsum(), part * excess), 1)]] = True
    bar(pool, dropped)


def bar(pool: Pool, dropped: np.ndarray) -> None:
    """Take these users (N,) out of the aim, and out of every turn."""
    aim = pool.aim
    demand = pool.demand
    wants = len(demand.tiles)
    for values in (aim.least, aim.multiplier, aim.price[:wants]):
        values[np.repeat(dropped, np.diff(demand.edges))] = 0
    aim.price[wants:][dropped] = 0
    aim.free[dropped] = False
    pool.turns.private[:, dropped] = False
    pool.turns.listens[:, dropped] = False
    pool.keep((pool.turns.private | pool.turns.listens).any(1))

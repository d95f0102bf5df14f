"""A problem's requests as wants, and the aim with which a search begins."""

import numpy as np

from beamroom.model.objectives import Objective
from beamroom.model.problem import Problem
from beamroom.model.schemes import SchemeRules
from beamroom.solvers.scheduling.parts import Aim, Demand


def ladder_step(problem: Problem) -> float:
    """Mbps. A ladder of one rung has no step, and half of that rung stands in for it."""
    ladder = problem.bitrates_mbps
    return float(np.ptp(ladder) / (len(ladder) - 1) if len(ladder) > 1 else ladder[0] / 2)


def demand_of(problem: Problem, users: np.ndarray, scheme: SchemeRules) -> tuple[Demand, np.ndarray, np.ndarray]:
    """The demand of these users. Also returns each tile's destination (I,), or 0, and each want's group (W,)."""
    requests = problem.requests[users]
    viewers = np.ascontiguousarray(np.packbits(requests, 0).T)
    _, example, group, size = np.unique(viewers.view(f"V{viewers.shape[1]}")[:, 0], True, True, True)
    wanted = requests[:, example]
    owner, want_group = np.nonzero(wanted)
    is_sent = (wanted.all(0) if scheme.shares_only_with_all else wanted.any(0)) & scheme.has_common
    group_destination = np.cumsum(is_sent) * is_sent
    pools = len(users) if scheme.shares_only_with_all else 0
    pool_destination = is_sent.sum() + 1 + np.arange(len(users)) if pools else np.zeros(len(users), int)
    step = ladder_step(problem)
    demand = Demand(
        edges=np.searchsorted(owner, np.arange(len(users) + 1)),
        tiles=size[want_group].astype(float),
        destination=np.concatenate((group_destination[want_group], pool_destination)),
        destination_tiles=np.concatenate(([1.0], size[is_sent], np.ones(pools))),
        per_bit=problem.mbps_per_bit / step,
        lowest=float(problem.bitrates_mbps[0]) / step,
        highest=float(problem.bitrates_mbps[-1]) / step,
        kappa=float(problem.kappa) * step,
    )
    return demand, group_destination[group], want_group


def first_aim(demand: Demand, objective: Objective) -> Aim:
    users = len(demand.edges) - 1
    wants = len(demand.tiles)
    return Aim(
        free=np.full(users, objective.rewards_bitrate),
        least=np.full(wants, demand.lowest),
        multiplier=np.zeros(wants),
        stiffness=np.full(users, 4 / demand.lowest),
        urgency=np.full(users, 1 / users),
        supply=np.zeros(wants + users),
        price=np.concatenate((demand.tiles, np.ones(users))),
        relaxed=np.zeros(wants + users),
        shortfall=np.zeros(wants + users),
        quality=np.zeros(users),
        tolerance=np.full(1, demand.lowest / 4),
        fairness=float(objective.fairness),
        utility_weight=float(objective.utility_weight),
        rate_weight=float(objective.rate_weight),
        time_price=0.0,
    )

"""A problem's requests as wants, and the aim with which a search begins."""

import numpy as np

from beamroom.model.objectives import Objective
from beamroom.model.problem import Problem
from beamroom.model.schemes import SchemeRules
from beamroom.solvers.scheduling.parts import Aim, Demand

_MOST_APART = 48  # shared tiles that are each a destination; past that, those with the same viewers go together


def _ladder_step(ladder: np.ndarray) -> float:
    """Mbps. A ladder of one rung has no step, and half of that rung stands in for it."""
    return float(np.ptp(ladder) / (len(ladder) - 1) if len(ladder) > 1 else ladder[0] / 2)


def _shared_destinations(requests: np.ndarray, scheme: SchemeRules) -> np.ndarray:
    """(I,) the destination, from 1, of each tile that the common stream may bring to several users, or else 0."""
    viewers = requests.sum(0)
    is_shared = scheme.has_common & (viewers > 1) & (viewers >= len(requests) * scheme.shares_only_with_all)
    if is_shared.sum() <= _MOST_APART:
        return is_shared.cumsum() * is_shared
    destination = np.zeros(len(viewers), int)
    destination[is_shared] = 1 + np.unique(np.packbits(requests[:, is_shared], 0), axis=1, return_inverse=True)[1]
    return destination


class Wants:
    """The demand of some users, and the way back from it to their tiles.

    A user has a want for each shared destination that they request, and one for all their other tiles.
    """

    def __init__(self, problem: Problem, users: np.ndarray, scheme: SchemeRules, objective: Objective) -> None:
        requests = problem.requests[users]
        self.tile_destination = _shared_destinations(requests, scheme)
        self.shared = int(self.tile_destination.max())
        self.viewer, self.tile = np.nonzero(requests)
        keys = self.viewer * (self.shared + 1) + self.tile_destination[self.tile]
        keys, self.want, tiles = np.unique(keys, return_inverse=True, return_counts=True)
        self.owner, destination = np.divmod(keys, self.shared + 1)

        # Common bits for one user go to their pool under noum, and under the other schemes to their own tiles.
        own_tiles = np.bincount(self.owner, tiles * (destination == 0), len(users))
        self.is_pooled = scheme.shares_only_with_all
        has_own = (self.is_pooled | (own_tiles > 0)) & scheme.has_common
        self.own_destination = (self.shared + has_own.cumsum()) * has_own
        if self.is_pooled:
            destination = np.concatenate((destination, self.own_destination))
            own_tiles = np.ones(len(users))
        else:
            destination = np.where(destination, destination, self.own_destination[self.owner])
            destination = np.concatenate((destination, np.zeros(len(users), int)))
        # Where bitrate earns nothing, the search never sees the higher rungs.
        ladder = np.asarray(problem.bitrates_mbps[: None if objective.rewards_bitrate else 1], float)
        step = _ladder_step(ladder)
        self.ladder = ladder / step
        self.demand = Demand(
            edges=np.searchsorted(self.owner, np.arange(len(users) + 1)),
            tiles=tiles.astype(float),
            destination=destination,
            destination_tiles=np.concatenate(([1.0], np.bincount(self.tile_destination)[1:], own_tiles[has_own])),
            per_bit=problem.mbps_per_bit / step,
            lowest=float(self.ladder[0]),
            highest=float(self.ladder[-1]),
            kappa=float(problem.kappa) * step,
        )

    def by_tile(self, values: np.ndarray) -> np.ndarray:
        """(N, I) from values (N, T or 1) for each user's tiles in the order of their wants."""
        order = self.want.argsort(kind="stable")
        place = np.arange(len(order)) - np.searchsorted(self.viewer, self.viewer)
        table = np.zeros((len(values), len(self.tile_destination)))
        table[self.viewer, self.tile[order]] = values[self.viewer, place % values.shape[1]]
        return table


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

"""Each user's choices of bitrates on the ladder near a relaxed solution, and the choice among them.

A menu starts with every tile a rung under the one below its relaxed bitrate. Each further item raises one tile by one
rung: the tile that its relaxed bitrate then exceeds most.
"""

import numpy as np

from beamroom.solvers.scheduling.knapsack import best_items
from beamroom.solvers.scheduling.parts import Aim, Demand

_CONVEXITY = 0.3  # for each ladder step from the present bitrates: a rise costs this much more, and a fall saves less


def _running(first: np.ndarray, steps: np.ndarray) -> np.ndarray:
    return np.concatenate((first[:, None], steps), 1).cumsum(1)


class Menus:
    """Arrays (N, T) have an entry for each of a user's tiles, in the order of their wants, and (N, M) for each item."""

    def __init__(self, demand: Demand, aim: Aim, ladder: np.ndarray, relaxed: np.ndarray) -> None:
        """ladder: in steps. relaxed: (W,)."""
        self.demand = demand
        self.fairness = aim.fairness
        tiles = demand.tiles.astype(int)
        self.count = np.add.reduceat(tiles, demand.edges[:-1])
        self.is_tile = np.arange(self.count.max()) < self.count[:, None]
        self.want = np.zeros(self.is_tile.shape, int)
        self.want[self.is_tile] = np.repeat(np.arange(len(tiles)), tiles)

        position = np.interp(relaxed, ladder, np.arange(len(ladder)))[self.want]
        # Where mixing rungs is dear, the menu must pass through all tiles on one rung: so they start within one step.
        mean = (position * self.is_tile).sum(1, keepdims=True) / self.count[:, None]
        spread = np.ptp(np.where(self.is_tile, position, mean), axis=1, keepdims=True)
        is_even = 2 * demand.kappa >= self.count[:, None]
        position = mean + (position - mean) * np.where(is_even, 0.98 / spread.clip(0.98), 1) * self.is_tile
        below = (position + 1e-9).astype(int)
        self.rungs = ladder[(below + np.arange(-1, 2)[:, None, None]).clip(0, len(ladder) - 1)] * self.is_tile
        lead = position - below + 1e-4 * np.tanh(aim.supply[self.want] / demand.highest)  # common bits settle a tie
        order = np.argsort(np.where(np.tile(self.is_tile, 2), np.hstack((-lead, 1.001 - lead)), 9), kind="stable")
        self.rank = order.argsort()
        self._order = (np.arange(len(order))[:, None], order)

        self.total = self._sums(self.rungs)
        mean = self.total / self.count[:, None]
        self.utility = self.total - demand.kappa * (self._sums(self.rungs**2) / self.count[:, None] - mean**2)
        self.quality = self.utility / self.count[:, None]

    def _sums(self, values: np.ndarray) -> np.ndarray:
        """(N, M) each item's sum of a value that is given for each tile at its three rungs (3, N, T)."""
        return _running(values[0].sum(1), np.hstack((values[1] - values[0], values[2] - values[1]))[self._order])

    def tile_bitrates(self, item: np.ndarray) -> np.ndarray:
        raised = self.rank < item[:, None]
        tiles = self.want.shape[1]
        return np.where(raised[:, tiles:], self.rungs[2], np.where(raised[:, :tiles], self.rungs[1], self.rungs[0]))

    def want_bitrates(self, item: np.ndarray) -> np.ndarray:
        """(W,) the mean over each want's tiles."""
        return np.bincount(self.want.ravel(), self.tile_bitrates(item).ravel()) / self.demand.tiles

    def offsets(self, present: np.ndarray) -> np.ndarray:
        """(N, M) how far each item's mean bitrate is over that of the `present` bitrates (W,)."""
        totals = np.add.reduceat(present * self.demand.tiles, self.demand.edges[:-1])
        return (self.total - totals[:, None]) / self.count[:, None]

    def nearest(self, present: np.ndarray) -> np.ndarray:
        return np.abs(self.offsets(present)).argmin(1)

    def choose(
        self,
        present: np.ndarray,
        price: np.ndarray,
        spare: float,
        is_open: np.ndarray,
        least: np.ndarray | None = None,
        most: np.ndarray | None = None,
    ) -> np.ndarray:
        """(N,) the best items that take at most `spare` more time than the `present` bitrates (W,).

        price: (W,) the time for one more step on all of a want's tiles. Users who are not open keep what they have.
        """
        offsets = self.offsets(present)
        tile_price = (price / self.demand.tiles)[self.want] * self.is_tile
        cost = self._sums((self.rungs - present[self.want]) * tile_price)
        cost += _CONVEXITY * tile_price.sum(1, keepdims=True) * offsets**2
        item = np.abs(offsets).argmin(1)
        total = self.total
        users = np.arange(len(item))
        is_allowed = is_open[:, None] | (np.arange(cost.shape[1]) == item[:, None])
        if least is not None:
            is_allowed &= total >= total[users, least, None]
        if most is not None:
            is_allowed &= total <= total[users, most, None]
        cost *= is_open[:, None]
        if self.fairness == np.inf and is_open.any():
            level = highest_level(self.quality[is_open], np.where(is_allowed, cost, np.inf)[is_open], spare)
            is_allowed &= (self.quality >= level) | ~is_open[:, None]
        gain = alpha_fair_gain(self.utility, self.quality, self.fairness)
        return best_items(np.where(is_allowed, gain, -np.inf), cost, spare)


def alpha_fair_gain(utility: np.ndarray, quality: np.ndarray, fairness: float) -> np.ndarray:
    """What a user adds to the objective. Under max-min it is their utility, once the lowest quality is settled."""
    if fairness in (0, np.inf):
        return utility
    quality = quality.clip(1e-3)
    return np.log(quality) if fairness == 1 else quality ** (1 - fairness) / (1 - fairness)


def highest_level(quality: np.ndarray, cost: np.ndarray, budget: float) -> float:
    """The highest quality that every user can have within the budget, or else with their cheapest items."""
    cheapest = np.where(cost == cost.min(1, keepdims=True), quality, -np.inf).max(1).min()
    levels = np.unique(quality[quality >= cheapest])
    low, high = 0, len(levels)
    while high - low > 1:
        middle = (low + high) // 2
        fits = np.where(quality >= levels[middle], cost, np.inf).min(1).sum() <= budget
        low, high = (middle, high) if fits else (low, middle)
    return float(levels[low])

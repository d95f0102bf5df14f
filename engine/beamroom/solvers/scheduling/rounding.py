"""From relaxed bitrates to rungs of the ladder that fit the window."""

from typing import NamedTuple

import numpy as np

from beamroom.solvers.scheduling.menus import Menus
from beamroom.solvers.scheduling.parts import Effort
from beamroom.solvers.scheduling.pool import Pool

SHARES_ONLY = Effort(rounds=5, steps=10, moves_beams=False, firmness=10.0)
_CAUTION = 0.002  # of the window, left over for each time that a choice has not fitted
_MOST_TRIES = 12


class Fit(NamedTuple):
    """A choice of bitrates, and turns that carry it within the window."""

    rank: tuple[float, ...]
    pool: Pool
    times: np.ndarray  # (K, D)
    bitrates: np.ndarray  # (N, T), as in `Menus`


def fix(pool: Pool, which: np.ndarray, bitrates: np.ndarray) -> None:
    """Hold some users (N,) at these bitrates (W,). Their prices carry over as the multipliers of their floors."""
    aim = pool.aim
    owner = np.repeat(np.arange(len(which)), np.diff(pool.demand.edges))
    was_free = (which & aim.free)[owner]
    aim.multiplier[was_free] = (aim.price[: len(owner)] / pool.demand.tiles)[was_free]
    np.copyto(aim.least, bitrates, where=which[owner])
    aim.free[which] = False


def hurry(pool: Pool) -> None:
    """Now aim to meet the floors in the least time, at about the present price of time."""
    if not pool.aim.time_price:
        time_price = max(pool.time_price, 0.05 * float(pool.demand.tiles @ pool.aim.least))
        pool.aim = pool.aim._replace(time_price=time_price, rate_weight=0.0)


class Rounding:
    """Menus round a pool's relaxed bitrates, and the time that each item is expected to take."""

    def __init__(self, pool: Pool, ladder: np.ndarray) -> None:
        self.ladder = ladder
        self.is_served = pool.is_served
        self.item = np.zeros(len(self.is_served), int)
        self.menus = Menus(pool.demand, pool.aim, ladder, self._present(pool))
        self.price = self._time_prices(pool)

    def _present(self, pool: Pool) -> np.ndarray:
        aim = pool.aim
        is_free = np.repeat(aim.free, np.diff(pool.demand.edges))
        shift = aim.multiplier / np.repeat(aim.stiffness, np.diff(pool.demand.edges))
        return np.where(is_free, aim.relaxed[: len(is_free)] + shift, aim.least)

    def _time_prices(self, pool: Pool) -> np.ndarray:
        return pool.aim.price[: len(pool.demand.tiles)] / (pool.time_price + 1e-9)

    def fix_nearest(self, pool: Pool, part: float) -> None:
        """Put that part of the free users on rungs: those who have least far to go. The rest take up the difference."""
        is_free = pool.aim.free.copy()
        present = self._present(pool)
        self.menus = Menus(pool.demand, pool.aim, self.ladder, present)
        self.price = (self.price + self._time_prices(pool)) / 2
        self.item = self.menus.choose(present, self.price, 0.0, is_free)
        distance = np.abs(self.menus.offsets(present))[np.arange(len(is_free)), self.item]
        nearest = np.argsort(np.where(is_free, distance, np.inf))[: int(np.ceil(part * is_free.sum()))]
        is_free[:] = False
        is_free[nearest] = True
        fix(pool, is_free, self.menus.want_bitrates(self.item))

    def _rank(self, item: np.ndarray) -> tuple[float, ...]:
        return self.menus.rank_of(item, self.is_served)

    def settle(self, pool: Pool, effort: Effort, tries: int) -> Fit | None:
        """Choose items for the time that is really left, and see how long they take, a few times over.

        Every user is fixed already. Returns the best choice that fitted, or None if not even the lowest bitrates do.
        """
        best = None
        misses = 0
        self.menus = Menus(pool.demand, pool.aim, self.ladder, pool.aim.least)
        item = self.menus.choose(pool.aim.least, self.price, 0.0, np.zeros_like(self.is_served))
        for attempt in range(1, _MOST_TRIES + 1):
            if effort.moves_beams:
                pool.climb(effort)
            overrun = pool.climb(SHARES_ONLY).overrun()
            if overrun <= 1 and (best is None or self._rank(item) > best.rank):
                best = Fit(self._rank(item), pool.fork(), pool.fitted_times(), self.menus.tile_bitrates(item))
            misses += overrun > 1
            if best and attempt >= tries:
                break
            if overrun > 1 and (pool.aim.least <= self.ladder[0]).all():
                break
            spare = 1 - overrun - _CAUTION * (2**misses - 1)
            price = (self.price + self._time_prices(pool)) / 2
            if best is None and misses > 1:  # the menus may not reach low enough
                self.menus = Menus(pool.demand, pool.aim, self.ladder, pool.aim.least)
            item = self.menus.choose(pool.aim.least, price, spare, self.is_served)
            if best and self._rank(item) <= best.rank:
                break
            bitrates = self.menus.want_bitrates(item)
            if best is None and attempt + 2 >= _MOST_TRIES:
                bitrates[:] = self.ladder[0]
            fix(pool, self.is_served, bitrates)
        return best

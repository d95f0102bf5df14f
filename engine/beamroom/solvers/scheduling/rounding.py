"""From relaxed bitrates to rungs of the ladder that fit the window."""

from typing import NamedTuple

import numpy as np

from beamroom.solvers.scheduling.menus import Menus
from beamroom.solvers.scheduling.parts import Effort
from beamroom.solvers.scheduling.pool import EXACT, Fit, Pool

_CAUTION = 0.002  # of the window, which is left over once a choice has not fitted
_GROWTH = 1.7  # of that, for each further miss
_TRUST = 0.3  # in each fit's prices, which are exact but hold only nearby
_MOST_TRIES = 14
_MOST_STRETCH = 10.0


class Choice(NamedTuple):
    """Bitrates that fit the window."""

    rank: tuple[float, ...]
    fit: Fit
    bitrates: np.ndarray  # (W,)
    tile_bitrates: np.ndarray  # (N, T), as in `Menus`


def fix(pool: Pool, which: np.ndarray, bitrates: np.ndarray) -> None:
    """Hold some users (N,) at these bitrates (W,). Their prices carry over as the multipliers of their floors."""
    aim = pool.aim
    owner = np.repeat(np.arange(len(which)), np.diff(pool.demand.edges))
    was_free = (which & aim.free)[owner]
    aim.multiplier[was_free] = (aim.price[: len(owner)] / pool.demand.tiles)[was_free]
    np.copyto(aim.least, bitrates, where=which[owner])
    aim.free[which] = False


def hurry(pool: Pool, afresh: bool = False) -> None:
    """Now aim to meet the floors in the least time. The prices carry over, unless they say too little about that."""
    aim = pool.aim
    if aim.time_price:
        return
    needed = float(pool.demand.tiles @ aim.least)
    paid = float(pool.demand.tiles @ (aim.least * aim.multiplier))
    time_price = pool.time_price
    if afresh or aim.rate_weight or not paid > max(time_price / 2, needed / 20):
        stretch = min(pool.overrun(), _MOST_STRETCH)
        pool.roots[...] *= np.sqrt(stretch)
        aim.multiplier[:] = aim.least > 0
        aim.stiffness[:] = Effort(0, 0).firmness / aim.least.max()
        time_price = needed / stretch
    pool.aim = aim._replace(time_price=time_price, rate_weight=0.0)


class Rounding:
    """Menus round a pool's relaxed bitrates, and the time that each item is expected to take."""

    def __init__(self, pool: Pool, ladder: np.ndarray) -> None:
        self.ladder = ladder
        self.menus: Menus | None = None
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
        item = self.menus.choose(present, self.price, 0.0, is_free)
        distance = np.abs(self.menus.offsets(present))[np.arange(len(is_free)), item]
        nearest = np.argsort(np.where(is_free, distance, np.inf))[: int(np.ceil(part * is_free.sum()))]
        is_free[:] = False
        is_free[nearest] = True
        fix(pool, is_free, self.menus.want_bitrates(item))

    def settle(self, pool: Pool, tries: int) -> Choice | None:
        """Choose items for the time that is really left, and see how long they take, a few times over.

        The turns stay as they are. Returns the best choice that fitted, or None if not even the lowest bitrates do.
        """
        pool.climb(EXACT)
        is_served = pool.is_served
        bitrates = pool.aim.least
        menus = Menus(pool.demand, pool.aim, self.ladder, bitrates) if self.menus is None else self.menus
        item = np.abs(menus.offsets(bitrates)).argmin(1)
        price = self.price
        best = None
        misses = 0
        for attempt in range(_MOST_TRIES):
            bitrates = menus.want_bitrates(item) * (bitrates > 0)
            if best is None and attempt == _MOST_TRIES - 1:
                item[:] = 0
                menus = Menus(pool.demand, pool.aim, self.ladder, 0 * bitrates)
                bitrates = self.ladder[0] * (bitrates > 0)
            fit = pool.fit(bitrates)
            rank = menus.rank_of(item, is_served)
            if fit.overrun <= 1 and (best is None or rank > best.rank):
                best = Choice(rank, fit, bitrates, menus.tile_bitrates(item))
            misses += fit.overrun > 1
            if attempt >= tries and best:
                break
            if fit.overrun == np.inf or (fit.overrun > 1 and (bitrates <= self.ladder[0]).all()):
                break
            price = (1 - _TRUST) * price + _TRUST * fit.price
            if best is None and misses > 3:  # the menus may not reach low enough
                menus = Menus(pool.demand, pool.aim, self.ladder, bitrates)
            item = menus.choose(bitrates, price, 1 - fit.overrun - _CAUTION * (_GROWTH**misses - 1), is_served)
            if best and menus.rank_of(item, is_served) <= best.rank:
                break
        return best

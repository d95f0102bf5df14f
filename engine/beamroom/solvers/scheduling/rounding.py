"""From relaxed bitrates to rungs of the ladder that fit the window."""

from typing import NamedTuple

import numpy as np

from beamroom.solvers.scheduling.menus import Menus
from beamroom.solvers.scheduling.parts import Effort
from beamroom.solvers.scheduling.pool import EXACT, Pool

_LEFT = 0.002  # of the window, by the first choice
_BOLDNESS = 0.9  # the part of the time left over that a choice sets out to spend
_HOPE = 0.003  # an overrun that one more climb may close
_CAUTION = 0.001  # of the window, which a choice after an overrun saves besides; it doubles with each further one
_SMOOTH = 0.25  # the weight of the relaxed prices against the latest, in choosing whom to lower
_MOST_TRIES = 14
_MOST_STRETCH = 10.0


class Choice(NamedTuple):
    """Bitrates that fit the window."""

    pool: Pool
    times: np.ndarray  # (K, D)
    tile_bitrates: np.ndarray  # (N, T), as in `Menus`


def fix(pool: Pool, bitrates: np.ndarray) -> None:
    """Hold the served users at these bitrates (W,). Their prices carry over as the multipliers of their floors."""
    aim = pool.aim
    if aim.free.any():
        aim.multiplier[:] = aim.price[: len(bitrates)] / pool.demand.tiles
    aim.least[:] = bitrates * (aim.least > 0)
    aim.free[:] = False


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


def _time_prices(pool: Pool) -> np.ndarray:
    """(W,) the time that one more ladder step on each want takes, by the last climb."""
    return pool.aim.price[: len(pool.demand.tiles)] / (pool.time_price + 1e-9)


class Rounding:
    """Menus round a pool's relaxed bitrates, and the time that each item is expected to take."""

    def __init__(self, pool: Pool, ladder: np.ndarray) -> None:
        aim = pool.aim
        wants = np.diff(pool.demand.edges)
        shift = aim.multiplier / np.repeat(aim.stiffness, wants)
        self.ladder = ladder
        self.relaxed = np.where(np.repeat(aim.free, wants), aim.relaxed[: len(shift)] + shift, aim.least)
        self.menus = Menus(pool.demand, aim, ladder, self.relaxed)
        self.price = _time_prices(pool)

    def first_choice(self, pool: Pool) -> np.ndarray:
        """(W,) the best bitrates on the ladder that should take as long as the relaxed ones."""
        return self.menus.want_bitrates(self.menus.choose(self.relaxed, self.price, -_LEFT, pool.is_served))

    def settle(self, pool: Pool, effort: Effort, tries: int) -> Choice | None:
        """Climb for the chosen bitrates, see how long they really take, and choose again, a few times over.

        Prices hold only nearby, so no choice trades one user against another: it only lowers after an overrun, and
        only raises after a fit. Returns the best that fitted, or None if not even the lowest bitrates do.
        """
        is_served = pool.is_served
        menus = self.menus
        item = menus.nearest(pool.aim.least)
        fix(pool, menus.want_bitrates(item))
        best = None
        fitted = np.zeros_like(item)
        misses = 0
        for attempt in range(1, _MOST_TRIES + 1):
            bitrates = pool.aim.least.copy()
            overrun = pool.climb(effort).time_taken()
            if overrun <= 1 + _HOPE:
                fit = pool.climb(EXACT).fit(bitrates)
                overrun = fit.overrun
            if overrun <= 1:
                best = Choice(pool.fork(), fit.times, menus.tile_bitrates(item))
                fitted = item
            if best and attempt >= tries:
                break
            present = _time_prices(pool)
            if overrun <= 1:
                price = np.maximum(present, (self.price + present) / 2)
                item = menus.choose(bitrates, price, (1 - overrun) * _BOLDNESS / (1 + misses), is_served, least=item)
            else:
                misses += 1
                if overrun < 1 + _HOPE / misses**2:  # a further climb may close that
                    continue
                if best is None and attempt > 3:  # the menus may not reach low enough
                    menus = Menus(pool.demand, pool.aim, self.ladder, bitrates)
                    item = menus.nearest(bitrates)
                excess = min(overrun - 1, 1.0) + _CAUTION * 2**misses
                price = (1 - _SMOOTH) * present + _SMOOTH * self.price
                item = menus.choose(bitrates, price, -excess, is_served, least=fitted, most=item)
            if best and (item == fitted).all():
                break
            if not best and (bitrates <= self.ladder[0]).all() and misses > 1:
                break
            fix(pool, menus.want_bitrates(item))
        return best

"""What the bits in each account are worth: every user spends their pool as well as they can, off the ladder."""

import numpy as np

from beamroom.numeric.compiling import numba_inner_loop
from beamroom.solvers.scheduling.parts import Aim, Demand

_TOP_EDGE = 0.4  # ladder steps, over which more bits cease to count
_TOLERANCE = 0.08  # of the lowest quality
_LEAST_URGENCY = 0.02  # of an equal one
_LEAST_PRICE = 0.2  # of the mean, for the stiffness of a floor that does not bind


@numba_inner_loop
def _water_level(ground: np.ndarray, tiles: np.ndarray, first: int, end: int, pool: float) -> float:
    """The level to which `pool` tops up the lowest wants. Newton's method from above, which ends exactly."""
    level = 1e300
    while True:
        count = 0.0
        total = pool
        for want in range(first, end):
            under = tiles[want] if ground[want] <= level else 0.0
            count += under
            total += under * ground[want]
        if not (count > 0 and total / count < level):
            return level
        level = total / count


@numba_inner_loop
def _ceiling(bitrate: np.ndarray, tiles: np.ndarray, first: int, end: int, pull: float, top: float) -> float:
    """The bitrate past which a tile costs more in variance than it earns. pull: 2 kappa over the number of tiles."""
    ceiling = -1e300
    count = 0.0
    for want in range(first, end):
        ceiling = max(ceiling, bitrate[want])
        count += tiles[want]
    while True:
        lead = 0.0
        below = 0.0
        for want in range(first, end):
            lead += tiles[want] * max(ceiling - bitrate[want], 0.0)
            below += tiles[want] if bitrate[want] < ceiling else 0.0
        slope = 1 - pull * lead / count - max(ceiling - top, 0.0) / _TOP_EDGE
        if not slope < -1e-9:
            return ceiling
        ceiling += slope / (pull * below / count + (ceiling > top) / _TOP_EDGE)


@numba_inner_loop
def _spend(demand: Demand, aim: Aim) -> float:
    """Fill in `relaxed`, `shortfall` and `quality`, and as `price` the slope of each user's own utility.

    Returns the floors' penalty. A floor's multiplier acts as if the supply were that much less.
    """
    tiles = demand.tiles
    relaxed = aim.relaxed
    top = demand.highest - _TOP_EDGE / 2
    penalty = 0.0
    for n in range(len(aim.free)):
        first = demand.edges[n]
        end = demand.edges[n + 1]
        pool = len(tiles) + n
        give = 1 / aim.stiffness[n]
        for want in range(first, end):
            relaxed[want] = aim.supply[want] - aim.multiplier[want] * give - aim.least[want] + demand.lowest
        level = _water_level(relaxed, tiles, first, end, aim.supply[pool])
        relaxed[pool] = level
        aim.shortfall[pool] = max(demand.lowest - level, 0.0)
        aim.price[pool] = 0.0
        count = 0.0
        for want in range(first, end):
            relaxed[want] = max(relaxed[want], level)
            aim.shortfall[want] = max(demand.lowest - relaxed[want], 0.0)
            aim.price[want] = 0.0
            penalty += 0.5 * aim.stiffness[n] * tiles[want] * aim.shortfall[want] ** 2
            count += tiles[want]
        if not aim.free[n]:
            continue
        pull = 2 * demand.kappa / count
        ceiling = _ceiling(relaxed, tiles, first, end, pull, top)
        mean = 0.0
        for want in range(first, end):
            relaxed[want] = min(relaxed[want], ceiling)
            mean += tiles[want] * relaxed[want] / count
        loss = 0.0
        for want in range(first, end):
            over = max(relaxed[want] - top, 0.0)
            deviation = relaxed[want] - mean
            loss += 0.5 * tiles[want] * (pull * deviation**2 + over**2 / _TOP_EDGE)
            aim.price[want] = tiles[want] * max(1 - pull * deviation - over / _TOP_EDGE, 0.0)
        aim.price[pool] = max(1 - pull * (level - mean) - max(level - top, 0.0) / _TOP_EDGE, 0.0) * (level <= ceiling)
        aim.quality[n] = mean - loss / count
    return penalty


@numba_inner_loop
def _alpha_fair(quality: float, alpha: float, lowest: float) -> tuple[float, float]:
    """The worth of a quality and its slope, which is 1 at twice the lowest bitrate. Far below that, it is a line."""
    ratio = max(quality / (2 * lowest), 0.25)
    slope = ratio**-alpha
    curve = np.log(ratio) if alpha == 1 else ratio * slope / (1 - alpha)
    return 2 * lowest * curve + slope * (quality - 2 * lowest * ratio), slope


@numba_inner_loop
def _lowest_quality(aim: Aim) -> tuple[float, float]:
    """The lowest quality of a free user, and the sum of `_urgency` over them."""
    lowest = 1e300
    for n in range(len(aim.free)):
        lowest = min(lowest, aim.quality[n]) if aim.free[n] else lowest
    total = 1e-300
    for n in range(len(aim.free)):
        total += _urgency(aim, n, lowest)
    return lowest, total


@numba_inner_loop
def _urgency(aim: Aim, n: int, lowest: float) -> float:
    return aim.urgency[n] * np.exp((lowest - aim.quality[n]) / aim.tolerance[0]) if aim.free[n] else 0.0


@numba_inner_loop
def deliver(demand: Demand, aim: Aim) -> float:
    """The value of `aim.supply`. Fills in its slope, `aim.price`."""
    value = -_spend(demand, aim)
    tiles = demand.tiles
    users = len(aim.free)
    all_tiles = 0.0
    for want in range(len(tiles)):
        all_tiles += tiles[want]
    is_max_min = aim.fairness == np.inf
    lowest, urgencies = _lowest_quality(aim) if is_max_min else (1e300, 1.0)
    if lowest < 1e300:
        value += aim.utility_weight * all_tiles * (lowest - aim.tolerance[0] * np.log(urgencies))
    for n in range(users):
        pool = len(tiles) + n
        count = 0.0
        for want in range(demand.edges[n], demand.edges[n + 1]):
            count += tiles[want]
        weight = aim.utility_weight * aim.free[n]
        if is_max_min:
            weight *= all_tiles / count * _urgency(aim, n, lowest) / urgencies
        elif aim.fairness == 0:
            value += weight * count * aim.quality[n]
        else:
            worth, slope = _alpha_fair(aim.quality[n], aim.fairness, demand.lowest)
            value += weight * all_tiles / users * worth
            weight *= all_tiles / users / count * slope
        rate_weight = aim.rate_weight * (aim.least[demand.edges[n]] > 0)
        value += rate_weight * aim.supply[pool]
        aim.price[pool] = weight * aim.price[pool] + aim.stiffness[n] * aim.shortfall[pool] + rate_weight
        for want in range(demand.edges[n], demand.edges[n + 1]):
            value += rate_weight * tiles[want] * aim.supply[want]
            pressure = aim.stiffness[n] * aim.shortfall[want] + rate_weight
            aim.price[want] = weight * aim.price[want] + tiles[want] * pressure
    return value


@numba_inner_loop
def update_multipliers(demand: Demand, aim: Aim, firmness: float, time: float) -> None:
    """The step of the method of multipliers. Each floor's stiffness follows its user's price, which sets its scale."""
    wants = len(demand.tiles)
    users = len(aim.free)
    mean_price = 0.0
    for n in range(users):
        mean_price += aim.price[wants + n] / users
    needed = 1e-30
    for want in range(wants):
        needed += demand.tiles[want] * aim.least[want]
    mean_price = max(mean_price, aim.time_price * time / needed if aim.time_price else 1.0)
    for n in range(users):
        for want in range(demand.edges[n], demand.edges[n + 1]):
            aim.multiplier[want] = aim.stiffness[n] * aim.shortfall[want]
        least = max(aim.least[demand.edges[n]], demand.lowest)
        wanted = firmness * max(aim.price[wants + n], _LEAST_PRICE * mean_price) / least
        aim.stiffness[n] *= min(np.sqrt(wanted / aim.stiffness[n]), 2.0)
    if aim.fairness == np.inf:
        lowest, urgencies = _lowest_quality(aim)
        for n in range(users):
            aim.urgency[n] = (1 - _LEAST_URGENCY) * _urgency(aim, n, lowest) / urgencies + _LEAST_URGENCY / users
        aim.tolerance[0] = _TOLERANCE * min(max(lowest, demand.lowest), demand.highest)

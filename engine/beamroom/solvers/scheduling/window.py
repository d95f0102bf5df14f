"""From the rates in each turn and the turns' shares to the bits in each account, and back for the gradient."""

import numpy as np

from beamroom.numeric.compiling import numba_inner_loop
from beamroom.solvers.scheduling.batch import Seats, Window
from beamroom.solvers.scheduling.parts import Aim, Demand

_CAP_EDGE = 0.5  # of the softness: how far either side of the cap a rate is rounded off
_SURE = 0.9998  # of a rate that was found in single precision
_LEAST_BALANCE = 0.02  # of an equal one
_SMALL_SHARE = 0.3  # of an equal one: a turn with less pays only part of its gap, so that it can grow


@numba_inner_loop
def _capped(rate: float, cap: float, edge: float) -> tuple[float, float]:
    """min(rate, cap) with its corner rounded off, and its slope in the rate."""
    if rate >= cap + edge:
        return cap, 0.0
    into = max(rate - cap + edge, 0.0)
    return max(rate - into * into / (4 * edge), 0.0), 1 - into / (2 * edge)


@numba_inner_loop
def settle_rates(seats: Seats, window: Window, cap: float, softness: float) -> None:
    """Each turn's common rate, and the private rates within the cap. A softness of 0 gives what is sure."""
    edge = _CAP_EDGE * softness + 1e-12
    sure = 1.0 if softness else _SURE
    for k in range(len(seats.order)):
        least = 1e300
        for seat in range(seats.edges[k], seats.edges[k + 1]):
            least = min(least, seats.decodable[seat]) if seats.listens[seat] else least
        if least == 1e300:
            least = 0.0
        elif softness > 0:
            width = softness * window.softness[k]
            total = 0.0
            for seat in range(seats.edges[k], seats.edges[k + 1]):
                if seats.listens[seat]:
                    seats.weight[seat] = seats.balance[seat] * np.exp((least - seats.decodable[seat]) / width)
                    total += seats.weight[seat]
            for seat in range(seats.edges[k], seats.edges[k + 1]):
                seats.weight[seat] /= total
            least -= width * np.log(total)
        window.common_rate[k], window.uncapped[k] = _capped(least * sure, cap, edge)
        for seat in range(seats.edges[k], seats.edges[k] + seats.beams[k]):
            room = cap - min(window.common_rate[k] / sure**2, cap) * seats.listens[seat]
            seats.private_rate[seat], seats.uncapped[seat] = _capped(seats.capacity[seat] * sure, room, edge)


@numba_inner_loop
def update_balance(seats: Seats, window: Window, from_weights: bool) -> None:
    """The step of the exponential method of multipliers, for the least rate among each turn's listeners."""
    for k in range(len(seats.order)):
        listeners = 0
        total = 0.0
        rate = 0.0
        for seat in range(seats.edges[k], seats.edges[k + 1]):
            if seats.listens[seat]:
                seats.balance[seat] = seats.weight[seat] if from_weights else seats.balance[seat] + 1e-100
                listeners += 1
                total += seats.balance[seat]
                rate += seats.decodable[seat]
        for seat in range(seats.edges[k], seats.edges[k + 1]):
            if seats.listens[seat]:
                seats.balance[seat] = (1 - _LEAST_BALANCE) * seats.balance[seat] / total + _LEAST_BALANCE / listeners
        window.softness[k] = min(rate / max(listeners, 1), 1.0) + 1e-9  # a low rate moves less for each decibel


@numba_inner_loop
def update_overheads(window: Window, gap: float) -> None:
    """Spread each turn's gap over its share, so that a short turn is dear."""
    total = 0.0
    for k in range(len(window.share)):
        total += window.share[k]
    for k in range(len(window.share)):
        window.overhead[k] = 1 + gap / max(window.share[k], _SMALL_SHARE * total / len(window.share))


@numba_inner_loop
def supply(seats: Seats, window: Window, demand: Demand, aim: Aim, gap: float) -> tuple[float, float]:
    """Fill in the parts' times and the accounts. Returns the time taken, and a part's time over its root's square."""
    taken = 1e-300
    for k in range(len(seats.order)):
        for part in range(window.edges[k], window.edges[k + 1]):
            taken += window.overhead[k] * window.root[part] ** 2
    stretch = 1.0 if aim.time_price else (1 + gap) / taken
    for account in range(len(aim.supply)):
        aim.supply[account] = 0.0
    for k in range(len(seats.order)):
        share = 0.0
        for part in range(window.edges[k], window.edges[k + 1]):
            window.time[part] = stretch * window.root[part] ** 2
            share += window.time[part]
            bitrate = demand.per_bit * window.time[part] * window.common_rate[k]
            bitrate /= demand.destination_tiles[window.destination[part]]
            for feed in range(window.feed_edges[part], window.feed_edges[part + 1]):
                aim.supply[window.account[feed]] += bitrate
        window.share[k] = share
        for seat in range(seats.edges[k], seats.edges[k] + seats.beams[k]):
            aim.supply[len(demand.tiles) + seats.user[seat]] += demand.per_bit * share * seats.private_rate[seat]
    return taken * stretch, stretch


@numba_inner_loop
def appraise(seats: Seats, window: Window, demand: Demand, aim: Aim) -> float:
    """At the present prices, fill in the worth of each part and the value of each turn. Returns the window's.

    `root_slope` is left as the value of a unit of each part's time.
    """
    total = 0.0
    for k in range(len(seats.order)):
        private = 0.0
        for seat in range(seats.edges[k], seats.edges[k] + seats.beams[k]):
            private += demand.per_bit * aim.price[len(demand.tiles) + seats.user[seat]] * seats.private_rate[seat]
        window.value[k] = 0.0
        for part in range(window.edges[k], window.edges[k + 1]):
            worth = 0.0
            for feed in range(window.feed_edges[part], window.feed_edges[part + 1]):
                worth += aim.price[window.account[feed]]
            window.worth[part] = worth * demand.per_bit / demand.destination_tiles[window.destination[part]]
            window.root_slope[part] = private + window.worth[part] * window.common_rate[k]
            window.value[k] = max(window.value[k], window.root_slope[part])
            total += window.time[part] * window.root_slope[part]
    return total


@numba_inner_loop
def rate_slopes(seats: Seats, window: Window, demand: Demand, aim: Aim) -> None:
    """Fill in the slopes of the value in each seat's capacity and decodable rate."""
    for k in range(len(seats.order)):
        common = 0.0
        for part in range(window.edges[k], window.edges[k + 1]):
            common += window.time[part] * window.worth[part]
        for seat in range(seats.edges[k], seats.edges[k] + seats.beams[k]):
            private = demand.per_bit * window.share[k] * aim.price[len(demand.tiles) + seats.user[seat]]
            seats.capacity_slope[seat] = private * seats.uncapped[seat]
            common -= private * (1 - seats.uncapped[seat]) * seats.listens[seat]
        for seat in range(seats.edges[k], seats.edges[k + 1]):
            seats.decodable_slope[seat] = common * window.uncapped[k] * seats.weight[seat]

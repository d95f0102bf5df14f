"""New turns that may pay for their time at the present prices: fresh ones, and variations on those in use."""

import numpy as np

from beamroom.model.schemes import SchemeRules
from beamroom.numeric.compiling import numba_callable, numba_entry_point
from beamroom.solvers.scheduling.batch import Seats
from beamroom.solvers.scheduling.beams import Blocks
from beamroom.solvers.scheduling.choosing import (
    choose_listeners,
    choose_private,
    drawn,
    heard,
    power_of,
    strength,
)
from beamroom.solvers.scheduling.parts import Aim, Demand, Link, Turns, columns
from beamroom.solvers.scheduling.starting import (
    blank_turns,
    channels_at,
    focus,
    start_beams,
)
from beamroom.solvers.scheduling.variations import add_beam, change_listeners, drop_listener, hearing

# The ways to make a turn.
PRIVATE, COMMON, COMMON_OVER_PRIVATE, COMMON_BESIDE_PRIVATE, NEW_LISTENERS, FEWER_LISTENERS, NEW_BEAM = range(7)
_JITTER = 0.4  # of each user's price, so that the same lead does not always bring the same company
LUCK = 9  # random numbers for each attempt
_CHANCES = np.array([1, 0.2, 3, 0.3, 1, 0.2, 1])


def chances_under(scheme: SchemeRules) -> np.ndarray:
    """How often to try each way. Where a turn holds one private beam, there is nothing to choose."""
    private = scheme.most_private is None
    common = scheme.has_common
    return _CHANCES * [private, common, common and private, common and private, common, common, private]


@numba_callable
def _common_prices(demand: Demand, aim: Aim) -> np.ndarray:
    """(D, N) what each user would pay for common bits to each destination."""
    users = len(aim.free)
    prices = np.zeros((len(demand.destination_tiles), users))
    for n in range(users):
        for want in range(demand.edges[n], demand.edges[n + 1] + 1):
            account = want if want < demand.edges[n + 1] else len(demand.tiles) + n
            d = demand.destination[account]
            prices[d, n] = aim.price[account] / demand.destination_tiles[d] if d else 0.0
    return prices


@numba_callable
def _fresh(
    link: Link,
    demand: Demand,
    way: int,
    private_price: np.ndarray,
    common_price: np.ndarray,
    luck: np.ndarray,
    turns: Turns,
    k: int,
) -> None:
    """Make turn k anew round a dear user, from the channels of one sub-band."""
    _, subbands, users, antennas = link.direct.shape
    private = turns.private[k]
    listens = turns.listens[k]
    phases = turns.values[k, columns(link, demand)[1] :]
    lead = drawn(private_price if way == PRIVATE else common_price, luck[0])
    if luck[1] < 0.5:  # otherwise it keeps the phases of a turn in use
        focus(link, lead, phases)
    channels = channels_at(link, int(luck[2] * subbands), phases)
    guide = np.zeros(antennas, np.complex128)
    price = np.zeros(users)
    for n in range(users):
        private[n] = False
        listens[n] = False
        price[n] = private_price[n] * (1 + _JITTER * (luck[3] * (n + 1) ** 2 * 997 % 1))
    part = 0.5
    most = antennas
    if way != PRIVATE:
        noise = 4.0 if way == COMMON_BESIDE_PRIVATE else 1.0
        choose_listeners(channels, common_price, lead, noise, guide, listens)
        listeners = 0
        for n in range(users):
            listeners += listens[n]
            if way == COMMON_OVER_PRIVATE:
                price[n] *= listens[n]
            else:  # those whom the common beam misses
                price[n] *= (not listens[n]) * (1 - power_of(heard(channels, n, guide)) / strength(channels, n))
        if way == COMMON_OVER_PRIVATE:
            part = min(10 ** (1 + luck[4]) / strength(channels, lead), part)  # an SNR of 10 to 20 dB
        else:
            most = min(most, 1 + int(luck[4] * max(antennas - listeners, 2)))
        lead = drawn(price, luck[5])
    if way != COMMON and price[lead] > 0:
        choose_private(channels, price, lead, most, 1.0 if way == PRIVATE else part, link.cap, private)
    start_beams(link, demand, turns, k, guide, part)


@numba_callable
def _varied(
    link: Link,
    demand: Demand,
    way: int,
    private_price: np.ndarray,
    common_prices: np.ndarray,
    luck: np.ndarray,
    seats: Seats,
    blocks: Blocks,
    place: int,
    turns: Turns,
    k: int,
) -> bool:
    """Change who takes part in turn k, a copy of the one at `place`. Returns whether there was anything to change."""
    _, subbands, users, _ = link.direct.shape
    beams_start, phases_start = columns(link, demand)
    values = turns.values[k]
    times = np.zeros(beams_start)
    for d in range(1, beams_start):
        times[d] = values[d] ** 2
    d = drawn(times, luck[0])
    if way == FEWER_LISTENERS:
        return drop_listener(turns, k, common_prices[d], luck[1])
    beams = values[beams_start:phases_start].reshape((subbands, users + 1, 4))
    near = hearing(link, seats, blocks, place, values[phases_start:])
    if way == NEW_BEAM:
        return add_beam(turns, k, beams, near, private_price, luck[1:])
    return change_listeners(turns, k, beams, near, common_prices, d, link.cap, luck[1:])


@numba_entry_point
def proposed(
    link: Link,
    demand: Demand,
    aim: Aim,
    turns: Turns,
    seats: Seats,
    blocks: Blocks,
    chances: np.ndarray,
    luck: np.ndarray,
    count: int,
) -> Turns:
    """Up to `count` turns that differ in who takes part.

    chances: of each way. luck: (attempts, LUCK), uniform in [0, 1).
    """
    users = len(aim.free)
    new = blank_turns(link, demand, count)
    private_price = aim.price[len(demand.tiles) :]
    common_prices = _common_prices(demand, aim)
    dearness = np.zeros(len(common_prices))
    for d in range(len(dearness)):
        for n in range(users):
            dearness[d] += common_prices[d, n]
        dearness[d] **= 2
    k = 0
    for attempt in range(len(luck)):
        if k == count:
            break
        way = drawn(chances, luck[attempt, 8])
        place = int(luck[attempt, 7] * len(seats.order))
        parent = seats.order[place]
        for i in range(new.values.shape[1]):
            new.values[k, i] = turns.values[parent, i]
        for n in range(users):
            new.private[k, n] = turns.private[parent, n]
            new.listens[k, n] = turns.listens[parent, n]
            new.balance[k, n] = turns.balance[parent, n]
        if way < NEW_LISTENERS:
            d = drawn(dearness, luck[attempt, 6])
            _fresh(link, demand, way, private_price, common_prices[d], luck[attempt], new, k)
        elif not _varied(link, demand, way, private_price, common_prices, luck[attempt], seats, blocks, place, new, k):
            continue
        if not (_is_among(new, k, new, k) or _is_among(new, k, turns, len(turns.private))):
            k += 1
    return Turns(new.private[:k], new.listens[:k], new.values[:k], new.balance[:k])


@numba_callable
def _is_among(turns: Turns, k: int, others: Turns, count: int) -> bool:
    """Whether turn k is empty, or has the same users as one of the first `count` others."""
    is_empty = True
    for n in range(turns.private.shape[1]):
        is_empty &= not (turns.private[k, n] or turns.listens[k, n])
    for other in range(count):
        differences = 0
        for n in range(turns.private.shape[1]):
            differences += turns.private[k, n] != others.private[other, n]
            differences += turns.listens[k, n] != others.listens[other, n]
        if differences == 0:
            return True
    return is_empty

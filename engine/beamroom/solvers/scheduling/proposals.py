"""New turns that may pay for their time at the present prices: fresh ones, and variations on those in use."""

import numpy as np

from beamroom.model.schemes import SchemeRules
from beamroom.numeric.compiling import numba_callable, numba_entry_point
from beamroom.solvers.scheduling.batch import Seats, lane_of
from beamroom.solvers.scheduling.beams import GAIN, Blocks
from beamroom.solvers.scheduling.choosing import (
    best_threshold,
    choose_listeners,
    choose_private,
    heard,
    power_of,
    strength,
)
from beamroom.solvers.scheduling.parts import ANGLE, LEAKAGE, POWER, PULL, Aim, Demand, Link, Turns, columns
from beamroom.solvers.scheduling.starting import (
    blank_turns,
    channels_at,
    focus,
    start_beams,
)

# The ways to make a turn.
PRIVATE, COMMON, COMMON_OVER_PRIVATE, COMMON_BESIDE_PRIVATE, NEW_LISTENERS, FEWER_LISTENERS, NEW_BEAM = range(7)
LUCK = 9  # random numbers for each attempt
_CHANCES = np.array([1, 0.2, 3, 0.3, 1, 0.2, 1])


def chances_under(scheme: SchemeRules) -> np.ndarray:
    """How often to try each way. Where a turn holds one private beam, there is nothing to choose."""
    private = scheme.most_private is None
    common = scheme.has_common
    return _CHANCES * [private, common, common and private, common and private, common, common, private]


@numba_callable
def _drawn(weights: np.ndarray, luck: float) -> int:
    """An index, with chances as the weights. luck: uniform in [0, 1)."""
    total = 0.0
    for i in range(len(weights)):
        total += weights[i]
    left = luck * total
    for i in range(len(weights)):
        left -= weights[i]
        if left < 0:
            return i
    return len(weights) - 1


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
    _, subbands, users, antennas = link.direct.shape
    private = turns.private[k]
    listens = turns.listens[k]
    phases = turns.values[k, columns(link, demand)[1] :]
    lead = _drawn(private_price if way == PRIVATE else common_price, luck[0])
    if luck[1] < 0.5:  # otherwise it keeps the phases of a turn in use
        focus(link, lead, phases)
    channels = channels_at(link, int(luck[2] * subbands), phases)
    guide = np.zeros(antennas, np.complex128)
    price = np.zeros(users)
    for n in range(users):
        private[n] = False
        listens[n] = False
        price[n] = private_price[n] * (1 + 0.4 * (luck[3] * (n + 1) ** 2 * 997 % 1))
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
            part = min(10 ** (1 + luck[4]) / strength(channels, lead), 0.5)
        else:
            most = min(most, 1 + int(luck[4] * max(antennas - listeners, 2)))
        lead = _drawn(price, luck[5])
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
    """Change who takes part in turn k, a copy of the one at `place`. Returns whether anything changed."""
    _, subbands, users, antennas = link.direct.shape
    beams_start, phases_start = columns(link, demand)
    values = turns.values[k]
    private = turns.private[k]
    listens = turns.listens[k]
    beams = seats.beams[place]
    d = 0
    weights = np.zeros(beams_start)
    for each in range(1, beams_start):
        weights[each] = values[each] ** 2
        for n in range(users):
            d = each if listens[n] and weights[each] > 0 else d
    has_common = d > 0
    if not has_common and way != NEW_BEAM:
        return False
    d = _drawn(weights, luck[0])

    # What everyone would hear of this turn's beams.
    echoes = np.zeros((subbands, users), np.complex128)
    numbers = np.zeros((4, users))
    decodable, exposure, chances, log_strength = numbers[0], numbers[1], numbers[2], numbers[3]
    needed = np.zeros((subbands, users))  # the size of echo at which they would decode 1 bit/s/Hz
    direction = np.zeros(antennas, np.complex128)
    for b in range(subbands):
        channels = channels_at(link, b, values[phases_start:])
        base, lane = lane_of(blocks.edges, place, subbands, b)
        for n in range(users):
            needed[b, n] = 1.0
        for s in range(beams, -1 if has_common else 0, -1):
            length = 1e-300
            for a in range(antennas):
                direction[a] = complex(blocks.direction[base + s, a, 0, lane], blocks.direction[base + s, a, 1, lane])
                length += power_of(direction[a])
            gain = blocks.notes[base + s, GAIN, lane]
            for n in range(users):
                echo = heard(channels, n, direction)
                exposure[n] += power_of(echo) / (length * strength(channels, n) * subbands)
                if s:
                    needed[b, n] += power_of(echo) * gain
                else:
                    echoes[b, n] = echo
                    needed[b, n] /= gain + 1e-300
                    decodable[n] += np.log2(1 + power_of(echo) / needed[b, n]) / subbands
        for n in range(users):
            log_strength[n] += np.log(strength(channels, n)) / subbands
    rate = np.inf
    leakage = 0.0  # the mean of log(leakage times strength) among listeners
    listeners = 0
    for n in range(users):
        if listens[n]:
            rate = min(rate, decodable[n])
            leakage += values[beams_start + (n + 1) * 4 + LEAKAGE] + log_strength[n]
            listeners += 1
    leakage /= max(listeners, 1)

    if way == FEWER_LISTENERS:
        for n in range(users):
            chances[n] = listens[n] * (turns.balance[k, n] / (common_prices[d, n] + 1e-6)) ** 2
        listens[_drawn(chances, luck[1])] = False
        return listeners > 1 or beams > 0

    if way == NEW_BEAM:
        for n in range(users):
            room = max(1 - exposure[n], 0.05) if not listens[n] else 0.3
            chances[n] = (not private[n]) * (
                private_price[n] * np.log1p(room**2 * np.exp(log_strength[n]) / (beams + 2))
            ) ** 6
        n = _drawn(chances, luck[1])
        if not chances[n] > 0:
            return False
        for b in range(subbands):
            first = beams_start + b * (users + 1) * 4
            total = np.exp(values[first + POWER]) * has_common
            for other in range(users):
                total += np.exp(values[first + (other + 1) * 4 + POWER]) if private[other] else 0.0
            values[first + (n + 1) * 4 + POWER] = np.log(total * (0.02 if has_common else 0.5 / beams))
            if not listens[n]:
                values[first + (n + 1) * 4 + LEAKAGE] = -np.log(beams + 2)
        if beams > 0 and luck[2] < 0.6:  # in place of one of the others
            private[seats.user[seats.edges[place] + int(luck[3] * beams)]] = False
        private[n] = True
        return True

    # Those who nearly decode it are hoped to manage, once the beam has turned their way.
    hope = 1.5 * luck[1] * min(rate, 2.0)
    for n in range(users):
        chances[n] = decodable[n] if listens[n] else min(decodable[n] + hope, max(decodable[n], rate))
    if luck[2] < 0.5:
        for each in range(1, beams_start):
            paid = 0.0
            for n in range(users):
                paid += common_prices[each, n] * (chances[n] >= 0.9 * rate)
            weights[each] = paid**8
        d = _drawn(weights, luck[3])
    threshold, _ = best_threshold(chances, common_prices[d], link.cap)
    changed = False
    for n in range(users):
        joins = not listens[n] and common_prices[d, n] > 0 and chances[n] >= threshold
        leaves = listens[n] and not private[n] and (chances[n] < threshold or not common_prices[d, n] > 0)
        changed |= joins or leaves
        listens[n] = (listens[n] or joins) and not leaves
        if joins:
            turns.balance[k, n] = 1 / (listeners + 1)
            for b in range(subbands):
                row = beams_start + (b * (users + 1) + n + 1) * 4
                if not private[n]:
                    values[row + LEAKAGE] = leakage - log_strength[n]
                wanted = max(power_of(echoes[b, n]), needed[b, n] * (2**threshold - 1), 1e-300)
                values[row + PULL] = 0.5 * np.log(wanted)
                values[row + ANGLE] = np.arctan2(echoes[b, n].imag, echoes[b, n].real)
    return changed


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
        way = _drawn(chances, luck[attempt, 8])
        place = int(luck[attempt, 7] * len(seats.order))
        parent = seats.order[place]
        for i in range(new.values.shape[1]):
            new.values[k, i] = turns.values[parent, i]
        for n in range(users):
            new.private[k, n] = turns.private[parent, n]
            new.listens[k, n] = turns.listens[parent, n]
            new.balance[k, n] = turns.balance[parent, n]
        if way < NEW_LISTENERS:
            d = _drawn(dearness, luck[attempt, 6])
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

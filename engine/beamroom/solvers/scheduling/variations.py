"""Changing who takes part in a turn, while its beams stay much as they are.

Each change is made to turn k of `turns`, a copy of one in use, and returns whether it found anything to change.
"""

from typing import NamedTuple

import numpy as np

from beamroom.numeric.compiling import numba_callable
from beamroom.solvers.scheduling.batch import Seats, lane_of
from beamroom.solvers.scheduling.beams import GAIN, IS_SENT, Blocks
from beamroom.solvers.scheduling.choosing import best_threshold, drawn, heard, power_of, strength
from beamroom.solvers.scheduling.parts import ANGLE, LEAKAGE, POWER, PULL, Link, Turns
from beamroom.solvers.scheduling.starting import channels_at

_MOST_HOPE = 1.5  # of the common rate, up to 2 bit/s/Hz: how far short a new listener may fall at first
_LISTENER_ROOM = 0.3  # of a listener's channel, which a private beam is expected to be able to use
_BESIDE_COMMON = 0.02  # of the power, for a new private beam
_SWAP_CHANCE = 0.6  # that a new private beam takes another's place


class Hearing(NamedTuple):
    """What every user would hear of one turn's beams."""

    echo: np.ndarray  # (B, N), of the common beam's direction
    needed: np.ndarray  # (B, N) the power of that echo at which they would decode 1 bit/s/Hz
    decodable: np.ndarray  # (N,)
    exposure: np.ndarray  # (N,) the part of their channel that lies along the beams
    log_strength: np.ndarray  # (N,)


@numba_callable
def hearing(link: Link, seats: Seats, blocks: Blocks, place: int, phases: np.ndarray) -> Hearing:
    _, subbands, users, antennas = link.direct.shape
    means = np.zeros((3, users))
    found = Hearing(
        np.zeros((subbands, users), np.complex128), np.zeros((subbands, users)), means[0], means[1], means[2]
    )
    direction = np.zeros(antennas, np.complex128)
    for b in range(subbands):
        channels = channels_at(link, b, phases)
        base, lane = lane_of(blocks.edges, place, subbands, b)
        for n in range(users):
            found.needed[b, n] = 1.0
            found.log_strength[n] += np.log(strength(channels, n)) / subbands
        for s in range(seats.beams[place], -1, -1):  # the common beam last, once its interference is known
            if not blocks.notes[base + s, IS_SENT, lane]:
                continue
            length = 1e-300
            for a in range(antennas):
                direction[a] = complex(blocks.direction[base + s, a, 0, lane], blocks.direction[base + s, a, 1, lane])
                length += power_of(direction[a])
            gain = blocks.notes[base + s, GAIN, lane]
            for n in range(users):
                echo = heard(channels, n, direction)
                found.exposure[n] += power_of(echo) / (length * strength(channels, n) * subbands)
                if s:
                    found.needed[b, n] += power_of(echo) * gain
                else:
                    found.echo[b, n] = echo
                    found.needed[b, n] /= gain + 1e-100
                    found.decodable[n] += np.log2(1 + power_of(echo) / found.needed[b, n]) / subbands
    return found


@numba_callable
def _count(marks: np.ndarray) -> int:
    count = 0
    for n in range(len(marks)):
        count += marks[n]
    return count


@numba_callable
def drop_listener(turns: Turns, k: int, price: np.ndarray, luck: float) -> bool:
    """Drop one who holds the common rate down, and pays little for it."""
    listens = turns.listens[k]
    chances = np.zeros(len(listens))
    for n in range(len(listens)):
        chances[n] = listens[n] * (turns.balance[k, n] / (price[n] + 1e-6)) ** 2
    has_listeners = _count(listens) > 0
    listens[drawn(chances, luck)] = False
    return has_listeners


@numba_callable
def add_beam(turns: Turns, k: int, beams: np.ndarray, near: Hearing, price: np.ndarray, luck: np.ndarray) -> bool:
    """Add a private beam for a dear user whom the others miss. beams: (B, N + 1, 4), of the turn's values."""
    private = turns.private[k]
    listens = turns.listens[k]
    count = _count(private)
    has_common = _count(listens) > 0
    chances = np.zeros(len(private))
    for n in range(len(private)):
        room = _LISTENER_ROOM if listens[n] else max(1 - near.exposure[n], 0.05)
        rate = np.log1p(room**2 * np.exp(near.log_strength[n]) / (count + 2))
        chances[n] = 0.0 if private[n] else (price[n] * rate) ** 6
    chosen = drawn(chances, luck[0])
    if not chances[chosen] > 0:
        return False
    for b in range(len(beams)):
        total = np.exp(beams[b, 0, POWER]) * has_common
        for n in range(len(private)):
            total += np.exp(beams[b, n + 1, POWER]) if private[n] else 0.0
        beams[b, chosen + 1, POWER] = np.log(total * (_BESIDE_COMMON if has_common else 0.5 / count) + 1e-12)
        if not listens[chosen]:
            beams[b, chosen + 1, LEAKAGE] = -np.log(count + 2)
    if count and luck[1] < _SWAP_CHANCE:
        for n in range(len(private)):
            chances[n] = private[n]
        private[drawn(chances, luck[2])] = False
    private[chosen] = True
    return True


@numba_callable
def change_listeners(
    turns: Turns, k: int, beams: np.ndarray, near: Hearing, prices: np.ndarray, d: int, cap: float, luck: np.ndarray
) -> bool:
    """Choose the listeners anew: for the destination `d`, or as often for whichever would pay well. prices: (D, N)."""
    private = turns.private[k]
    listens = turns.listens[k]
    users = len(listens)
    count = _count(listens)
    if not count:
        return False
    rate = np.inf
    log_care = 0.0  # the listeners' mean leakage times strength
    for n in range(users):
        if listens[n]:
            rate = min(rate, near.decodable[n])
            log_care += (beams[0, n + 1, LEAKAGE] + near.log_strength[n]) / count

    # Those who nearly decode it are hoped to manage, once the beam has turned their way.
    hoped = np.zeros(users)
    for n in range(users):
        hoped[n] = max(near.decodable[n], min(near.decodable[n] + _MOST_HOPE * luck[0] * min(rate, 2.0), rate))
    if luck[1] < 0.5:
        chances = np.zeros(len(prices))
        for each in range(len(prices)):
            for n in range(users):
                chances[each] += prices[each, n] * (hoped[n] >= 0.9 * rate)
            chances[each] **= 8
        d = drawn(chances, luck[2])
    threshold = best_threshold(hoped, prices[d], cap)
    for n in range(users):
        is_wanted = prices[d, n] > 0 and hoped[n] >= threshold
        if is_wanted and not listens[n]:
            turns.balance[k, n] = 1 / (count + 1)
            for b in range(len(beams)):
                if not private[n]:
                    beams[b, n + 1, LEAKAGE] = log_care - near.log_strength[n]
                # A pull that equals the echo leaves the beam as it is.
                power = max(power_of(near.echo[b, n]), near.needed[b, n] * (2**threshold - 1), 1e-300)
                beams[b, n + 1, PULL] = 0.5 * np.log(power)
                beams[b, n + 1, ANGLE] = np.arctan2(near.echo[b, n].imag, near.echo[b, n].real)
        listens[n] = is_wanted or (listens[n] and private[n])
    return True

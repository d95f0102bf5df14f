"""First beams and phases for a turn whose users have been chosen."""

import numpy as np

from beamroom.numeric.compiling import numba_callable, numba_entry_point, numba_inner_loop
from beamroom.numeric.trigonometry import rough_angle
from beamroom.solvers.scheduling.choosing import choose_private, heard, power_of, strength, times
from beamroom.solvers.scheduling.parts import ANGLE, LEAKAGE, POWER, PULL, Demand, Link, Turns, columns
from beamroom.solvers.scheduling.reflection import multiply, rotate, sum_of_products

_ALIGNING_STEPS = 3
_SPARE_ANTENNAS = 3  # with so many left over, the private beams start out avoiding the listeners too
_LISTENER_LEAKAGE = 2.5  # otherwise it is this over their strength, and less in a crowd
_PULL_EXPONENT = 0.2  # of a listener's strength


@numba_callable
def channels_at(link: Link, b: int, phases: np.ndarray) -> np.ndarray:
    """(N, Nt) on one sub-band."""
    _, users, _, elements = link.outgoing.shape
    if elements == 0:
        return link.direct[0, b]
    channels = link.direct[0, b].copy()
    spare = np.empty((2, 2, elements), np.float32)
    rotate(phases, spare[0])
    for mode in range(link.mixing.shape[1]):
        multiply(link.incoming[b, mode], spare[0], spare[1])
        for n in range(users):
            path = complex(*sum_of_products(link.outgoing, b, n, spare[1]))
            for a in range(channels.shape[1]):
                channels[n, a] += times(path, link.mixing[b, mode, a])
    return channels


@numba_inner_loop
def focus(link: Link, n: int, phases: np.ndarray) -> None:
    """The phases that add the panel's strongest mode to user n's direct path, in the middle of the band."""
    if len(phases) == 0:
        return
    b = len(link.mixing) // 2
    overlap = 1e-30 + 0j
    for a in range(link.mixing.shape[2]):
        overlap += link.direct[0, b, n, a] * np.conj(link.mixing[b, 0, a])
    wanted = np.arctan2(overlap.imag, overlap.real)
    outgoing = link.outgoing[b, n]
    incoming = link.incoming[b, 0]
    for i in range(len(phases)):
        real = outgoing[0, i] * incoming[0, i] - outgoing[1, i] * incoming[1, i]
        imag = outgoing[0, i] * incoming[1, i] + outgoing[1, i] * incoming[0, i]
        phases[i] = wanted - rough_angle(real, imag)


@numba_callable
def start_beams(link: Link, demand: Demand, turns: Turns, k: int, guide: np.ndarray, private_part: float) -> None:
    """Regularised zero forcing for the private beams, and a common beam near `guide` (Nt,), which is overwritten."""
    _, subbands, users, antennas = link.direct.shape
    beams_start, phases_start = columns(link, demand)
    values = turns.values[k]
    private = turns.private[k]
    listens = turns.listens[k]
    beams = 0
    seats = 0
    listeners = 0
    for n in range(users):
        beams += private[n]
        seats += private[n] or listens[n]
        listeners += listens[n]
        turns.balance[k, n] = 1.0
    spares_listeners = beams > 0 and seats <= antennas - _SPARE_ANTENNAS
    log_care = np.log(min(_LISTENER_LEAKAGE, _LISTENER_LEAKAGE * antennas / (2 * listeners + 1)))
    aligned = np.zeros(antennas, np.complex128)
    for b in range(subbands):
        channels = channels_at(link, b, values[phases_start:])
        first = beams_start + b * (users + 1) * 4
        values[first + POWER] = np.log(1 - private_part)
        for _ in range(_ALIGNING_STEPS if subbands > 1 else 0):
            for a in range(antennas):
                aligned[a] = 0
            for n in range(users):
                if listens[n]:
                    echo = heard(channels, n, guide) + 1e-30
                    echo /= np.sqrt(power_of(echo) * strength(channels, n))
                    for a in range(antennas):
                        aligned[a] += times(np.conj(channels[n, a]), echo)
            for a in range(antennas):
                guide[a] = aligned[a]
        for n in range(users):
            if not (private[n] or listens[n]):
                continue
            row = first + (n + 1) * 4
            log_strength = np.log(strength(channels, n))
            values[row + LEAKAGE] = -np.log(seats) if private[n] or spares_listeners else log_care - log_strength
            values[row + POWER] = np.log(private_part / max(beams, 1))
            if listens[n]:
                echo = heard(channels, n, guide)
                values[row + PULL] = _PULL_EXPONENT * log_strength
                values[row + ANGLE] = np.arctan2(echo.imag, echo.real)


@numba_callable
def blank_turns(link: Link, demand: Demand, count: int) -> Turns:
    users = link.direct.shape[2]
    width = columns(link, demand)[1] + link.outgoing.shape[3]
    marks = np.zeros((2, count, users), np.bool_)
    return Turns(marks[0], marks[1], np.zeros((count, width)), np.zeros((count, users)))


@numba_entry_point
def started(link: Link, demand: Demand, private: np.ndarray, listens: np.ndarray, private_part: float) -> Turns:
    """Turns for these users, with equal times for all destinations, and the panel on the weakest of each."""
    blank = blank_turns(link, demand, len(private))
    turns = Turns(private, listens, blank.values, blank.balance)
    beams_start, phases_start = columns(link, demand)
    direct = link.direct[0, link.direct.shape[1] // 2]
    for k in range(len(private)):
        weakest = 0
        least = np.inf
        for n in range(len(direct)):
            if (private[k, n] or listens[k, n]) and strength(direct, n) < least:
                weakest = n
                least = strength(direct, n)
        for d in range(beams_start):
            turns.values[k, d] = np.sqrt(1 / (len(private) * beams_start))
        focus(link, weakest, turns.values[k, phases_start:])
        guide = np.zeros(direct.shape[1], np.complex128)
        channels = channels_at(link, link.direct.shape[1] // 2, turns.values[k, phases_start:])
        for n in range(len(direct)):
            if listens[k, n]:
                echo = heard(channels, n, guide) + 1e-30
                echo /= np.sqrt(power_of(echo)) * strength(channels, n)
                for a in range(len(guide)):
                    guide[a] += np.conj(channels[n, a]) * echo
        start_beams(link, demand, turns, k, guide, private_part)
    return turns


@numba_entry_point
def separable(link: Link, price: np.ndarray, most: np.ndarray) -> np.ndarray:
    """(K, N) for each row of prices, up to `most` (K,) users whom zero forcing serves well together."""
    private = np.zeros(price.shape, np.bool_)
    phases = np.zeros(link.outgoing.shape[3])
    for k in range(len(price)):
        lead = 0
        for n in range(price.shape[1]):
            lead = n if price[k, n] > price[k, lead] else lead
        focus(link, lead, phases)
        channels = channels_at(link, link.direct.shape[1] // 2, phases)
        choose_private(channels, price[k], lead, most[k], 1.0, link.cap, private[k])
    return private

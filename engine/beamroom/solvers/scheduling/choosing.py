"""Choosing the users of a turn at given prices, on one sub-band."""

import numpy as np

from beamroom.numeric.compiling import numba_callable, numba_inner_loop

_GATHERING_STEPS = 12
_FIRST_THRESHOLD = 0.02  # of the lead's SNR
_WITHIN_REACH = 0.05  # of the threshold: a climb can usually bring such a user in


@numba_inner_loop
def times(a: complex, b: complex) -> complex:
    """a b. numba's own product is a call that looks out for infinities."""
    return complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


@numba_inner_loop
def heard(channels: np.ndarray, n: int, beam: np.ndarray) -> complex:
    total = 0j
    for a in range(len(beam)):
        total += times(channels[n, a], beam[a])
    return total


@numba_inner_loop
def power_of(z: complex) -> float:
    return z.real * z.real + z.imag * z.imag


@numba_inner_loop
def strength(channels: np.ndarray, n: int) -> float:
    total = 1e-30
    for a in range(channels.shape[1]):
        total += power_of(channels[n, a])
    return total


@numba_callable
def drawn(weights: np.ndarray, luck: float) -> int:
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
def choose_private(
    channels: np.ndarray, price: np.ndarray, lead: int, most: int, power: float, cap: float, private: np.ndarray
) -> None:
    """Mark `lead`, and then one by one whoever adds most to the weighted sum-rate of zero forcing."""
    users, antennas = channels.shape
    most = min(most, antennas)
    residual = channels.copy()  # what is left of each channel outside the span of those chosen
    overlap = np.zeros((users, most), np.complex128)  # with each chosen user's zero-forcing direction
    cost = np.zeros(most)  # the power that a unit of each one's SNR takes
    weight = np.zeros(most)
    most_rate = cap * np.log(2.0)
    best = 0.0
    for chosen in range(most):
        pick = lead if chosen == 0 else -1
        for n in range(users):
            if private[n] or not price[n] > 0 or (chosen == 0 and n != lead):
                continue
            cost[chosen] = 1 / strength(residual, n)
            weight[chosen] = price[n]
            level = power
            weights = 0.0
            for s in range(chosen + 1):
                level += cost[s] + power_of(overlap[n, s]) * cost[chosen]
                weights += weight[s]
            score = 0.0
            for s in range(chosen + 1):
                ratio = weight[s] * level / (weights * (cost[s] + power_of(overlap[n, s]) * cost[chosen]))
                score += weight[s] * min(np.log(ratio), most_rate) if ratio > 1 else -np.inf
            if score > best:
                best = score
                pick = n
        if pick < 0:
            return
        private[pick] = True
        cost[chosen] = 1 / strength(residual, pick)
        weight[chosen] = price[pick]
        for s in range(chosen):
            cost[s] += power_of(overlap[pick, s]) * cost[chosen]
        for n in range(users):
            if private[n] or not price[n] > 0:
                continue
            along = 0j
            for a in range(antennas):
                along += times(residual[n, a], np.conj(residual[pick, a]))
            along *= cost[chosen]
            for a in range(antennas):
                residual[n, a] -= times(along, residual[pick, a])
            for s in range(chosen):
                overlap[n, s] -= times(along, overlap[pick, s])
            overlap[n, chosen] = along


@numba_callable
def best_threshold(rate: np.ndarray, price: np.ndarray, cap: float) -> float:
    """The common rate that earns most from those who can decode it."""
    threshold = 0.0
    best = 0.0
    for n in range(len(rate)):
        if price[n] > 0:
            paid = 0.0
            for other in range(len(rate)):
                paid += price[other] if rate[other] >= rate[n] else 0.0
            if paid * min(rate[n], cap) > best:
                threshold = rate[n]
                best = paid * min(rate[n], cap)
    return threshold


@numba_callable
def choose_listeners(
    channels: np.ndarray, price: np.ndarray, lead: int, noise: float, beam: np.ndarray, listens: np.ndarray
) -> None:
    """Climb the common rate times the price of those who decode it, with that condition softened.

    The beam (Nt,) starts at `lead`, and is left as found.
    """
    users, antennas = channels.shape
    echoes = np.zeros(users, np.complex128)
    snr = np.zeros(users)
    uphill = np.zeros(antennas, np.complex128)
    for a in range(antennas):
        beam[a] = np.conj(channels[lead, a]) / np.sqrt(strength(channels, lead))
    threshold = _FIRST_THRESHOLD * strength(channels, lead) / noise
    for step in range(_GATHERING_STEPS + 1):
        paid = 1e-30
        at_edge = 1e-30
        for a in range(antennas):
            uphill[a] = 0
        for n in range(users):
            if price[n] > 0:
                echoes[n] = heard(channels, n, beam)
                snr[n] = power_of(echoes[n]) / noise + 1e-30
                ratio = snr[n] / threshold
                odds = ratio if 2 * step < _GATHERING_STEPS else ratio * ratio
                decodes = odds / (1 + odds)
                edge = price[n] * decodes * (1 - decodes)
                paid += price[n] * decodes
                at_edge += edge if 2 * step < _GATHERING_STEPS else 2 * edge
                pull = times(echoes[n], complex(edge / snr[n], 0.0))
                for a in range(antennas):
                    uphill[a] += times(np.conj(channels[n, a]), pull)
        if step == _GATHERING_STEPS:
            break
        threshold *= min(max(paid * threshold / (1 + threshold) / (at_edge * np.log1p(threshold)), 0.25), 4.0) ** 0.5
        length = 1e-300
        for a in range(antennas):
            length += power_of(uphill[a])
        stride = 0.7 * (1 - step / (_GATHERING_STEPS + 2)) / np.sqrt(length)
        length = 1e-300
        for a in range(antennas):
            beam[a] += stride * uphill[a]
            length += power_of(beam[a])
        for a in range(antennas):
            beam[a] /= np.sqrt(length)
    for n in range(users):
        listens[n] = price[n] > 0 and (snr[n] > _WITHIN_REACH * threshold or n == lead)

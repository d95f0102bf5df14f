"""The exact end of the integer stage: with the beams' directions held, spend the whole budget on ladder rungs."""

from typing import NamedTuple

import numpy as np

from beamroom.model import rates
from beamroom.numeric.arrays import column_sum, product
from beamroom.numeric.compiling import numba_callable, numba_entry_point
from beamroom.solvers.relaxation.ladder import fill, private_need
from beamroom.solvers.relaxation.powers import least_power, most_private

_SNAP = 0.3  # ladder steps: a common supply this near a viewer's bitrate is meant to equal it


class Demand(NamedTuple):
    """Who wants which tile, with the tiles of a group side by side."""

    wanted: np.ndarray  # (N, I) bool
    edges: np.ndarray  # (G+1,): group g holds tiles edges[g] to edges[g+1]
    ladder: np.ndarray
    mbps_per_bit: float
    kappa: float
    rate_cap: float


@numba_callable
def _needs(demand: Demand, bitrate: np.ndarray, common: np.ndarray) -> np.ndarray:
    needs = np.empty(len(bitrate))
    for n in range(len(bitrate)):
        needs[n] = private_need(demand.wanted[n], bitrate[n], common) / demand.mbps_per_bit
    return needs


@numba_callable
def _nearest_rung(demand: Demand, bitrate: np.ndarray, group: int, supply: float, move: float) -> float:
    """`supply + move`, stopped at the first viewer's bitrate on the way, where the cost has a corner."""
    moved = max(supply + move, 0.0)
    for n in range(len(bitrate)):
        for i in range(demand.edges[group], demand.edges[group + 1]):
            if demand.wanted[n, i] and (bitrate[n, i] - supply) * (moved - bitrate[n, i]) > 0:
                moved = bitrate[n, i]
    return moved


@numba_callable
def _rebalance(demand: Demand, gain: np.ndarray, bitrate: np.ndarray, common: np.ndarray) -> float:
    """Shift bits between the common and private streams, in place, while that saves power. Returns the power."""
    powers, needs, trial = np.empty(gain.shape[1]), _needs(demand, bitrate, common), np.empty(len(gain))
    carried = common.sum() / demand.mbps_per_bit
    best = least_power(gain, carried, needs, powers)
    if carried == 0:
        return best
    for size in (0.4, 0.1):
        for group in range(len(demand.edges) - 1):
            first, end = demand.edges[group], demand.edges[group + 1]
            for sign in (-1.0, 1.0):
                before = common[first]
                for _ in range(4):
                    now = common[first]
                    moved = _nearest_rung(demand, bitrate, group, now, sign * size)
                    if moved == now:
                        break
                    for n in range(len(gain)):
                        change = 0.0
                        for i in range(first, end):
                            if demand.wanted[n, i]:
                                change += max(bitrate[n, i] - moved, 0.0) - max(bitrate[n, i] - now, 0.0)
                        need = needs[n] + change / demand.mbps_per_bit
                        trial[n] = need if need > 1e-13 else 0.0
                    trial_carried = carried + (end - first) * (moved - now) / demand.mbps_per_bit
                    power = least_power(gain, trial_carried, trial, powers)
                    if not power < best or max(trial_carried, trial.max()) > demand.rate_cap:
                        break
                    best, carried, needs, trial = power, trial_carried, trial, needs
                    for i in range(first, end):
                        common[i] = moved
                if common[first] != before:
                    break
    return best


@numba_callable
def _spend(demand: Demand, gain: np.ndarray, bitrate: np.ndarray, common: np.ndarray) -> float:
    """Give what power is left to the user who gains most, or take what is lacking from the one who loses least.

    Changes `bitrate` and `common` until nobody gains. Returns the utility, or -inf if the budget cannot be met.
    """
    capped_mbps = demand.rate_cap * demand.mbps_per_bit
    common *= min(capped_mbps / (common.sum() + 1e-300), 1.0)
    for n in range(len(gain)):
        if private_need(demand.wanted[n], bitrate[n], common) > capped_mbps and (
            fill(demand.wanted[n], common, capped_mbps, demand.ladder, demand.kappa, bitrate[n]) == -np.inf
        ):
            return -np.inf
    earned = rates.utility(np, bitrate, demand.wanted * 1.0, demand.kappa)[0]
    trial, chosen = np.zeros(len(common)), np.zeros(len(common))
    for _ in range(2 * len(gain) + 2):
        fits = _rebalance(demand, gain, bitrate, common) <= 1 + 1e-7
        most = most_private(gain, common.sum() / demand.mbps_per_bit, _needs(demand, bitrate, common))
        user, best = -1, 1e-9 if fits else -np.inf
        for n in range(len(gain)):
            if most[n] >= 0:
                supply = min(most[n] * demand.mbps_per_bit, capped_mbps)
                gained = fill(demand.wanted[n], common, supply, demand.ladder, demand.kappa, trial) - earned[n]
                if gained > best:
                    user, best, trial, chosen = n, gained, chosen, trial
        if user < 0:
            return earned.sum() if fits else -np.inf
        earned[user] += best
        for i in range(len(common)):
            bitrate[user, i] = chosen[i] * demand.wanted[user, i]
    return earned.sum()


@numba_entry_point
def settle(
    demand_fields: tuple, channel: np.ndarray, beams: np.ndarray, supply: np.ndarray, target: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """Turn a relaxed answer into an exact one, from its `target` bitrates (N, G) and from what it delivers as it is.

    supply: (G,), the common Mbps for each tile of a group.
    Returns the better utility (-inf if the lowest bitrate does not fit everyone), its beams with a total power
    of 1, and its common Mbps for each tile.
    """
    demand = Demand(*demand_fields)
    users, tiles = demand.wanted.shape
    length = column_sum(beams.real**2 + beams.imag**2) + 1e-300
    received = product(channel, beams)
    gain = (received.real**2 + received.imag**2) / length
    common_sinr, private_sinr = rates.sinrs(*rates.received_parts(np, gain * (length / length.sum())))

    best, best_beams, best_common = -np.inf, beams, np.zeros(tiles)
    for aimed in (True, False):
        bitrate, common = np.zeros((users, tiles)), np.zeros(tiles)
        for group in range(len(supply)):
            level, distance = max(supply[group], 0.0), _SNAP
            for n in range(users):
                for i in range(demand.edges[group], demand.edges[group + 1]):
                    if aimed and demand.wanted[n, i]:
                        bitrate[n, i] = target[n, group]
                        if supply[group] > 0 and abs(target[n, group] - supply[group]) < distance:
                            level, distance = target[n, group], abs(target[n, group] - supply[group])
            for i in range(demand.edges[group], demand.edges[group + 1]):
                common[i] = level
        fits = True
        if not aimed:
            common *= demand.mbps_per_bit * rates.rate(np, common_sinr).min() / (common.sum() + 1e-300)
            private = demand.mbps_per_bit * rates.rate(np, private_sinr)
            for n in range(users):
                fits &= fill(demand.wanted[n], common, private[n], demand.ladder, demand.kappa, bitrate[n]) > -np.inf
        utility = _spend(demand, gain, bitrate, common) if fits else -np.inf
        if utility > best:
            powers = np.empty(users + 1)
            total = least_power(gain, common.sum() / demand.mbps_per_bit, _needs(demand, bitrate, common), powers)
            best, best_beams, best_common = utility, beams * np.sqrt(powers / total / length), common
    return best, best_beams, best_common

"""How stations share the air: which channel each takes, and ideal CSMA on one channel.

In ideal CSMA (Boorstyn, Kershenbaum, Maglaris and Sahin, 1987), a set A of stations that do not hear each other sends
for a time proportional to rho^|A|, where rho is a transmission's length over the mean back-off. The back-off itself is
counted in each turn's gap, so only the sets that leave nobody free to start are kept here.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

ACCESS_INTENSITY = 30.0  # rho: about 3 ms over 0.1 ms
_IMPROVING_PASSES = 4


@lru_cache(maxsize=256)
def _together(neighbours: tuple[int, ...], active: tuple[bool, ...]) -> np.ndarray:
    """From each station's neighbours as the bits of a number."""
    sets = np.zeros(1, int)
    for station in np.flatnonzero(active).tolist():
        sets = np.concatenate((sets, sets[sets & neighbours[station] == 0] | 1 << station))
    for station in np.flatnonzero(active).tolist():
        sets = sets[sets & (neighbours[station] | 1 << station) != 0]
    sends = (sets[:, None] >> np.arange(len(active))) & 1
    weights = ACCESS_INTENSITY ** sends.sum(1)
    return np.einsum("a,ai,aj->ij", weights / weights.sum(), sends, sends)


def sending_together(contends: np.ndarray, is_active: np.ndarray) -> np.ndarray:
    """(S, S) the share of the time in which both of two stations send. The diagonal is each one's airtime.

    contends: (S, S) bool, whether two stations are on one channel and hear each other.
    is_active: (S,) bool, whether a station has anything to send.
    """
    neighbours = contends @ (1 << np.arange(len(contends)))
    return _together(tuple(neighbours.tolist()), tuple(is_active.tolist()))


def channel_plan(given: Sequence[int | None], count: int | None, coupling: np.ndarray) -> np.ndarray:
    """Each station's channel, from 1: the given one, or else that on which it is least coupled to the others.

    count: how many channels there are, or None for enough.
    coupling: (S, S), what two stations lose by sharing a channel.
    """
    plan = np.array([channel or 0 for channel in given])
    choices = np.arange(1, (count or len(given)) + 1)
    free = [station for station, channel in enumerate(given) if channel is None]
    if len(free) > len(set(choices.tolist()) - set(given)):
        free.sort(key=lambda station: -coupling[station].sum())  # the hardest choose first
    for station in free * _IMPROVING_PASSES:
        shared = np.equal.outer(choices, plan) & (np.arange(len(plan)) != station)
        # Among channels that cost nothing, an empty one is best.
        plan[station] = choices[np.lexsort((shared.sum(1), shared @ coupling[station]))[0]]
    return plan

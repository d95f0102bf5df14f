"""An exact test of whether private beams alone can meet a set of SINRs on a fixed channel."""

import numpy as np

from beamroom.numeric.arrays import hermitian, loaded_inverse, product
from beamroom.numeric.compiling import numba_entry_point


@numba_entry_point
def private_beams(channel: np.ndarray, sinr: np.ndarray) -> tuple[bool, np.ndarray]:
    """Whether `sinr` (N,) can be met within full power, and directions (Nt, N) that do so.

    By uplink-downlink duality it can exactly when some split of the same power does so in the uplink, where the best
    receivers are known. The split is balanced until every user is over their target, or every user is under it.
    """
    users = len(sinr)
    matched = hermitian(channel)
    gram = product(channel, matched)
    uplink = np.empty(users)
    for n in range(users):
        uplink[n] = sinr[n] / (gram[n, n].real + 1e-300)
    inverse, lowest = gram, 0.0
    for _ in range(300):
        load = uplink.sum() / uplink
        inverse = loaded_inverse(np, gram, load)
        lowest, highest = np.inf, 0.0
        for n in range(users):
            ratio = max(1 / (load[n] * inverse[n, n].real) - 1, 1e-30) / sinr[n]
            lowest, highest = min(lowest, ratio), max(highest, ratio)
            uplink[n] = ratio**-0.7 / load[n]  # a full correction can oscillate
        if lowest >= 1 or not highest >= 1:
            break
    return lowest >= 1, product(matched, inverse)


def could_separate(sinr: np.ndarray, antennas: int) -> bool:
    """A condition that no amount of power, and no IRS, gets round."""
    return bool((sinr / (1 + sinr)).sum() < antennas)


def largest_private_set(channel: np.ndarray, sinr: np.ndarray, more_than: int, tests: int) -> np.ndarray | None:
    """The most users that private beams can serve, if that is `more_than` a count. Exact unless `tests` run out.

    Branch and bound: a set that fails has no feasible superset.
    """
    order = np.argsort(sinr / ((np.abs(channel) ** 2).sum(1) + 1e-300), kind="stable").tolist()
    best = None
    branches: list[tuple[list[int], int]] = [([], 0)]
    while branches and tests > 0:
        chosen, following = branches.pop()
        if len(chosen) + len(order) - following <= more_than or following == len(order):
            continue
        branches.append((chosen, following + 1))
        wider = [*chosen, order[following]]
        tests -= 1
        if private_beams(channel[wider], sinr[wider])[0]:
            branches.append((wider, following + 1))
            if len(wider) > more_than:
                best, more_than = np.sort(wider), len(wider)
    return best

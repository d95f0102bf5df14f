"""Choosing one user's bitrates from the ladder, for a given supply of bits."""

import numpy as np

from beamroom.numeric.compiling import numba_callable, numba_entry_point

SLACK = 1e-8  # relative; forgives rounding, and is far inside the evaluator's tolerance


@numba_callable
def private_need(wanted: np.ndarray, bitrate: np.ndarray, common: np.ndarray) -> float:
    """The private Mbps that tops the common stream up to `bitrate` on the tiles `wanted`."""
    need = 0.0
    for i in range(len(common)):
        need += max(bitrate[i] - common[i], 0.0) if wanted[i] else 0.0
    return need


@numba_callable
def _utility(total: float, squares: float, count: int, kappa: float) -> float:
    return total - kappa * (squares / count - (total / count) ** 2)


@numba_callable
def fill(
    wanted: np.ndarray, common: np.ndarray, private: float, ladder: np.ndarray, kappa: float, bitrate: np.ndarray
) -> float:
    """Write the best bitrates for one user into `bitrate`, and return their utility, or -inf if none fit.

    wanted: (I,) bool. common: (I,) Mbps for each tile. private: Mbps to spread as the user likes.
    All tiles go to the highest rung that all can reach. Then each rung is tried as a ceiling: tiles rise as far
    as the common stream takes them, and the cheapest go one rung further while that pays for its variance.
    """
    tiles = np.flatnonzero(wanted)
    count = len(tiles)
    private += SLACK * ladder[0]
    free = np.empty(count, np.int64)
    for j in range(count):
        free[j] = 0
        while free[j] + 1 < len(ladder) and ladder[free[j] + 1] * (1 - SLACK) <= common[tiles[j]]:
            free[j] += 1
    base, left = -1, 0.0
    for rung in range(len(ladder)):
        need = 0.0
        for j in range(count):
            need += max(ladder[rung] * (1 - SLACK) - common[tiles[j]], 0.0)
        if not need <= private:
            break
        base, left = rung, private - need
    if base < 0:
        return -np.inf

    rungs, cost = np.empty(count, np.int64), np.empty(count)
    best = -np.inf
    for ceiling in range(min(base + 1, len(ladder) - 1), min(max(base, int(free.max())) + 2, len(ladder))):
        total = squares = 0.0
        for j in range(count):
            rungs[j] = min(max(free[j], base), ceiling)
            total += ladder[rungs[j]]
            squares += ladder[rungs[j]] ** 2
        spare = left
        while True:
            if _utility(total, squares, count, kappa) > best:
                best = _utility(total, squares, count, kappa)
                for j in range(count):
                    bitrate[tiles[j]] = ladder[rungs[j]]
            cheapest, price = -1, np.inf
            for j in range(count):
                if rungs[j] < ceiling:
                    now, then = ladder[rungs[j]], ladder[rungs[j] + 1]
                    cost[j] = then * (1 - SLACK) - max(now * (1 - SLACK), common[tiles[j]])
                    if cost[j] <= spare and cost[j] / (then - now) < price:
                        cheapest, price = j, cost[j] / (then - now)
            if cheapest < 0:
                break
            now, then = ladder[rungs[cheapest]], ladder[rungs[cheapest] + 1]
            total, squares, spare = total + then - now, squares + then**2 - now**2, spare - cost[cheapest]
            rungs[cheapest] += 1
    # One level for all may beat every ceiling above it.
    if count * ladder[base] > best:
        best = count * ladder[base]
        for j in range(count):
            bitrate[tiles[j]] = ladder[base]
    return best


@numba_entry_point
def fill_all(
    wanted: np.ndarray, common: np.ndarray, private: np.ndarray, ladder: np.ndarray, kappa: float
) -> tuple[np.ndarray, np.ndarray]:
    """`fill` for every user, with `common` (N or 1, I). Returns the bitrates (N, I) and the utilities (N,)."""
    bitrate, utility = np.zeros(wanted.shape), np.zeros(len(wanted))
    for n in range(len(wanted)):
        if wanted[n].any():
            utility[n] = fill(wanted[n], common[n % len(common)], private[n], ladder, kappa, bitrate[n])
    return bitrate, utility

"""Choosing one item from each user's menu, within a budget."""

import numpy as np

from beamroom.numeric.compiling import numba_entry_point, numba_inner_loop

_MOST_FOR_PAIRS = 300  # items in all


@numba_inner_loop
def _save(gain: np.ndarray, cost: np.ndarray, item: np.ndarray, excess: float) -> float:
    """Make the change that loses least for what it saves of `excess`. Returns what it saves."""
    best = -np.inf
    user = -1
    choice = 0
    for n in range(len(item)):
        for m in range(gain.shape[1]):
            saved = min(cost[n, item[n]] - cost[n, m], excess)
            if saved > 0 and gain[n, m] - gain[n, item[n]] > best * saved:
                best = (gain[n, m] - gain[n, item[n]]) / saved
                user, choice = n, m
    if user < 0:
        return 0.0
    saved = cost[user, item[user]] - cost[user, choice]
    item[user] = choice
    return saved


@numba_inner_loop
def _spend(gain: np.ndarray, cost: np.ndarray, item: np.ndarray, spare: float) -> bool:
    """Make the change that earns most for its cost, of those that fit."""
    best = 0.0
    user = -1
    choice = 0
    for n in range(len(item)):
        for m in range(gain.shape[1]):
            spent = cost[n, m] - cost[n, item[n]]
            earned = gain[n, m] - gain[n, item[n]] - 1e-9
            if spent <= spare and earned > best * max(spent, 1e-9):
                best = earned / max(spent, 1e-9)
                user, choice = n, m
    if user >= 0:
        item[user] = choice
    return user >= 0


@numba_inner_loop
def _trade(gain: np.ndarray, cost: np.ndarray, item: np.ndarray, spare: float) -> bool:
    """Make the change of two users' items that earns most, of those that fit."""
    best = 1e-9
    found = (-1, 0, 0, 0)
    for n in range(len(item)):
        for m in range(gain.shape[1]):
            earned = gain[n, m] - gain[n, item[n]]
            left = spare - cost[n, m] + cost[n, item[n]]
            for other in range(len(item) if earned > 0 else 0):
                for choice in range(gain.shape[1] if other != n else 0):
                    both = earned + gain[other, choice] - gain[other, item[other]]
                    if both > best and cost[other, choice] - cost[other, item[other]] <= left:
                        best = both
                        found = (n, m, other, choice)
    if found[0] >= 0:
        item[found[0]] = found[1]
        item[found[2]] = found[3]
    return found[0] >= 0


@numba_entry_point
def improve(gain: np.ndarray, cost: np.ndarray, item: np.ndarray, budget: float) -> None:
    """Change `item` (N,) until it fits, and then while it can gain. gain, cost: (N, M); -inf bars an item."""
    while True:
        spare = budget
        for n in range(len(item)):
            spare -= cost[n, item[n]]
        if spare < -1e-12:
            changed = _save(gain, cost, item, -spare) > 0
        else:
            changed = _spend(gain, cost, item, spare)
            changed = changed or (gain.size <= _MOST_FOR_PAIRS and _trade(gain, cost, item, spare))
        if not changed:
            return

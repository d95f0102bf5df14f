"""Choosing one item from each user's menu, within a budget."""

import numpy as np

from beamroom.numeric.compiling import numba_entry_point, numba_inner_loop

_MOST_FOR_PAIRS = 300  # items in all


@numba_inner_loop
def _at_price(gain: np.ndarray, cost: np.ndarray, price: float, item: np.ndarray) -> float:
    """Give each user the item that earns most over its cost at that price. Returns the cost of them all."""
    total = 0.0
    for n in range(len(item)):
        best = -np.inf
        for m in range(gain.shape[1]):
            if gain[n, m] - price * cost[n, m] > best:
                best = gain[n, m] - price * cost[n, m]
                item[n] = m
        total += cost[n, item[n]]
    return total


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
def best_items(gain: np.ndarray, cost: np.ndarray, budget: float) -> np.ndarray:
    """(N,) the items that gain most within the budget, or else the cheapest. gain, cost: (N, M); -inf bars an item.

    The lowest price at which the users' own choices fit comes first, and then single changes and pairs of them.
    """
    item = np.zeros(len(gain), np.int64)
    low, high = 1e-6, 1e12
    for _ in range(20):
        middle = np.sqrt(low * high)
        low, high = (low, middle) if _at_price(gain, cost, middle, item) <= budget else (middle, high)
    _at_price(gain, cost, high, item)
    while True:
        spare = budget
        for n in range(len(item)):
            spare -= cost[n, item[n]]
        if spare < 0 or not (
            _spend(gain, cost, item, spare) or (gain.size <= _MOST_FOR_PAIRS and _trade(gain, cost, item, spare))
        ):
            return item

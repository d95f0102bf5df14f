"""The least time in which given turns meet every floor exactly. A climb meets them only nearly.

A user has their floors if, for every set of their wants, those wants and the pool together hold what the wants need.
That is a linear programme in the parts' times. The dual simplex method solves it, and finds each row as it needs it.
"""

import numpy as np

from beamroom.numeric.compiling import numba_callable, numba_entry_point, numba_inner_loop
from beamroom.solvers.scheduling.batch import Seats, Window
from beamroom.solvers.scheduling.parts import Demand

_MET = 1 - 1e-7
_PIVOTS = 12  # for each part, at most
_LEAST_PIVOT = 1e-9


@numba_inner_loop
def worst_met(demand: Demand, least: np.ndarray, supply: np.ndarray) -> tuple[float, int]:
    """The lowest ratio of what a set of wants holds to what it needs, and whose it is (Dinkelbach's method).

    The set is those of that user's wants whose own ratio is no higher.
    """
    lowest = 1e300
    user = -1
    for n in range(len(demand.edges) - 1):
        while True:
            need = 0.0
            have = supply[len(least) + n]
            for want in range(demand.edges[n], demand.edges[n + 1]):
                tiles = demand.tiles[want] if supply[want] < lowest * least[want] else 0.0
                need += tiles * least[want]
                have += tiles * supply[want]
            if not have < lowest * need * (1 - 1e-12):
                break
            lowest = have / need
            user = n
    return lowest, user


@numba_callable
def _yields(seats: Seats, window: Window, demand: Demand) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What a unit of each part's time brings: the edges (parts + 1,) of a list of accounts and bitrates."""
    size = window.feed_edges[len(window.root)]
    for k in range(len(seats.order)):
        size += seats.beams[k] * (window.edges[k + 1] - window.edges[k])
    edges = np.zeros(len(window.root) + 1, np.int64)
    account = np.zeros(size, np.int64)
    bitrate = np.zeros(size)
    i = 0
    for k in range(len(seats.order)):
        for part in range(window.edges[k], window.edges[k + 1]):
            for seat in range(seats.edges[k], seats.edges[k] + seats.beams[k]):
                account[i] = len(demand.tiles) + seats.user[seat]
                bitrate[i] = demand.per_bit * seats.private_rate[seat]
                i += 1
            for feed in range(window.feed_edges[part], window.feed_edges[part + 1]):
                account[i] = window.account[feed]
                bitrate[i] = demand.per_bit * window.common_rate[k] / demand.destination_tiles[window.destination[part]]
                i += 1
            edges[part + 1] = i
    return edges, account, bitrate


@numba_inner_loop
def _pivot(tableau: np.ndarray, row: np.ndarray) -> int:
    """Make the violated `row` tight. Returns the column whose place it takes, or -1 if it cannot be met.

    Each row of the tableau is a part's time, or lastly the cost, in the tight rows' slacks and then a constant.
    """
    parts = len(tableau) - 1
    column = -1
    ratio = 1e300
    for j in range(parts):
        if row[j] > _LEAST_PIVOT and tableau[parts, j] < ratio * row[j]:
            ratio = tableau[parts, j] / row[j]
            column = j
    for i in range(parts + 1 if column >= 0 else 0):
        factor = tableau[i, column] / row[column]
        if abs(factor) > 1e-14:
            for j in range(parts + 1):
                tableau[i, j] -= factor * row[j]
            tableau[i, column] = factor
    return column


@numba_entry_point
def least_times(
    seats: Seats, window: Window, demand: Demand, least: np.ndarray, times: np.ndarray, price: np.ndarray
) -> bool:
    """Fill in `times` (K, D), and `price` (W,), the time for one more step on a want. False if none will do."""
    parts = len(window.root)
    wants = len(least)
    edges, account, bitrate = _yields(seats, window, demand)
    by_account = np.zeros(len(demand.destination) + 2, np.int64)  # the same list, sorted by account
    for i in range(len(account)):
        by_account[account[i] + 2] += 1
    for each in range(2, len(by_account)):
        by_account[each] += by_account[each - 1]
    feeder = np.zeros(len(account), np.int64)
    fed = np.zeros(len(account))
    tableau = np.zeros((parts + 1, parts + 1))
    for k in range(len(seats.order)):
        for part in range(window.edges[k], window.edges[k + 1]):
            tableau[part, part] = 1.0
            tableau[parts, part] = window.overhead[k] * (1 + 1e-6 * (part * 0.618 % 1))  # no ties, and so no cycles
            for i in range(edges[part], edges[part + 1]):
                feeder[by_account[account[i] + 1]] = part
                fed[by_account[account[i] + 1]] = bitrate[i]
                by_account[account[i] + 1] += 1

    supply = np.zeros(len(demand.destination))
    row = np.zeros(parts + 1)
    weights = np.zeros(parts)
    tight_user = np.zeros(parts, np.int64)
    most = 0
    for n in range(len(demand.edges) - 1):
        most = max(most, demand.edges[n + 1] - demand.edges[n])
    tight_set = np.zeros((parts + 1, most))  # each want's weight in a tight row; the last is the row at hand
    met = 0.0
    for pivots in range(_PIVOTS * parts + 1):
        for each in range(len(supply)):
            supply[each] = 0.0
        j = -1
        for part in range(parts):
            if tableau[part, parts] > 0:
                for i in range(edges[part], edges[part + 1]):
                    supply[account[i]] += tableau[part, parts] * bitrate[i]
            elif tableau[part, parts] < (-1e-10 if j < 0 else tableau[j, parts]):
                j = part
        met, n = worst_met(demand, least, supply) if j < 0 or pivots == _PIVOTS * parts else (0.0, 0)
        if met >= _MET or pivots == _PIVOTS * parts:
            break
        for i in range(most):
            tight_set[parts, i] = 0.0
        for i in range(parts + 1):
            row[i] = tableau[j, i] if j >= 0 else 0.0  # a time that has turned negative comes first
        if j < 0:
            first, end = demand.edges[n], demand.edges[n + 1]
            for want in range(first, end + 1):
                each = want if want < end else wants + n
                weight = 1.0
                if want < end:
                    weight = demand.tiles[want] * (supply[want] <= met * least[want] * (1 + 1e-9))
                    tight_set[parts, want - first] = weight
                    row[parts] -= weight * least[want]
                for i in range(by_account[each], by_account[each + 1]):
                    weights[feeder[i]] += weight * fed[i]
            for part in range(parts):
                if weights[part] > 0:
                    for i in range(parts + 1):
                        row[i] += weights[part] * tableau[part, i]
                    weights[part] = 0.0
        column = _pivot(tableau, row)
        if column < 0:
            break
        tight_user[column] = n
        for i in range(most):
            tight_set[column, i] = tight_set[parts, i]

    for column in range(parts):
        first = demand.edges[tight_user[column]]
        for want in range(first, demand.edges[tight_user[column] + 1]):
            price[want] += tableau[parts, column] * tight_set[column, want - first]
    for k in range(len(seats.order)):
        for part in range(window.edges[k], window.edges[k + 1]):
            time = tableau[part, parts]
            times[seats.order[k], window.destination[part]] = time / met if time > 1e-10 else 0.0
    return met > 0


@numba_entry_point
def part_met(demand: Demand, least: np.ndarray, supply: np.ndarray) -> float:
    """The part of the floors that every user has."""
    return worst_met(demand, least, supply)[0]

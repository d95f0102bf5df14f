"""Exact transmit powers for beams whose directions are held.

`gain` (N, N+1) is the power that each user receives from each beam at full power, over the noise.
Powers are fractions of the budget, and a demand is a rate in bit/s/Hz.
"""

import numpy as np

from beamroom.numeric.compiling import numba_callable

_LN2 = np.log(2.0)


@numba_callable
def _eliminate(system: np.ndarray) -> bool:
    """Reduce [A | B] to [diag | A^-1 B] in place. A pivot that is not positive means that no powers exist."""
    size, width = system.shape
    for pivot in range(size):
        if not system[pivot, pivot] > 0:
            return False
        scale = 1 / system[pivot, pivot]
        for j in range(pivot + 1, width):
            system[pivot, j] *= scale
        for i in range(size):
            factor = system[i, pivot]
            if i != pivot and factor != 0:
                for j in range(pivot + 1, width):
                    system[i, j] -= factor * system[pivot, j]
    return True


@numba_callable
def _private_system(gain: np.ndarray, private: np.ndarray, extra_columns: int) -> np.ndarray:
    """p_n = SINR_n (1 + interference_n) / gain_n, as an augmented matrix."""
    users = len(private)
    system = np.zeros((users, users + 1 + extra_columns))
    for n in range(users):
        if private[n] > 0:
            ratio = np.expm1(private[n] * _LN2) / gain[n, n + 1]
            for k in range(users):
                system[n, k] = -ratio * gain[n, k + 1]
            system[n, users] = ratio
        system[n, n] = 1.0
    return system


@numba_callable
def least_power(gain: np.ndarray, common: float, private: np.ndarray, powers: np.ndarray) -> float:
    """Write the least `powers` (N+1,) that meet the demands, and return their sum, or inf if none do."""
    users = len(private)
    system = _private_system(gain, private, 0)
    if not _eliminate(system):
        return np.inf
    worst = total = 0.0
    for n in range(users):
        powers[n + 1] = system[n, users]
        total += system[n, users]
        heard = 1.0
        for k in range(users):
            heard += gain[n, k + 1] * system[k, users]
        worst = max(worst, heard / gain[n, 0])
    powers[0] = np.expm1(common * _LN2) * worst if common > 0 else 0.0
    return total + powers[0]


@numba_callable
def most_private(gain: np.ndarray, common: float, private: np.ndarray) -> np.ndarray:
    """For each user, the private rate that the whole budget buys while everyone else's demand holds; -1 if none.

    Giving user n more power moves all the powers along a line, so each answer is a ratio.
    """
    users = len(private)
    most = np.full(users, -1.0)
    system = _private_system(gain, private, users)
    for n in range(users):
        system[n, users + 1 + n] = 1.0
    if not _eliminate(system):
        return most
    # Column 0 is the present powers, and column 1 + n their slope along user n's line.
    spent, interference = np.zeros(users + 1), np.zeros((users, users + 1))
    for k in range(users):
        for column in range(users + 1):
            spent[column] += system[k, users + column]
        for n in range(users):
            if n != k:
                for column in range(users + 1):
                    interference[n, column] += gain[n, k + 1] * system[k, users + column]
    common_sinr = np.expm1(common * _LN2)
    for n in range(users):
        along = np.inf
        for j in range(users):
            price = common_sinr / gain[j, 0] if common > 0 else 0.0
            heard = 1 + interference[j, 0] + gain[j, j + 1] * system[j, users]
            rise = interference[j, 1 + n] + gain[j, j + 1] * system[j, users + 1 + n]
            along = min(along, (1 - spent[0] - price * heard) / (spent[1 + n] + price * rise))
        power = system[n, users] + along * system[n, users + 1 + n]
        if power >= 0:
            most[n] = (
                np.log1p(gain[n, n + 1] * power / (1 + interference[n, 0] + along * interference[n, 1 + n])) / _LN2
            )
    return most

"""People who would walk through each other step aside. That is a continuous function of their walks round one time.

Two who meet are held a gap apart. The line between them turns as it would have, but smoothed over a second either
way, so that they circle each other at a walking pace where they would have passed head on.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

GAP_M = 0.42  # between two headsets: a body's width, and a little air
_NEAR_M = 3 * GAP_M  # nobody further apart is pushed together
_OTHER_LEVEL_M = 1.5
_PARTING_MPS = 0.2  # of two who were placed nearer than the gap
_SMOOTHING_STEP_S = 0.125
_SMOOTHING_STEPS = 8  # either way
_ALL_SMOOTHED = 0.5  # of the gap: who would be nearer follows the smoothed line alone
_MOST_ROUNDS = 24  # of pushing, where several meet or a wall is behind one
_SETTLED_M = 1e-3
_TINY = 1e-12


class People(NamedTuple):
    placed_m: np.ndarray  # (N, 3)
    at_s: np.ndarray  # (N,) when they are there
    gives_way: np.ndarray  # (N,) bool
    unhindered: Callable[[float], np.ndarray]  # the spots (N, 2) at a time, if nobody gave way
    kept_in: Callable[[np.ndarray, np.ndarray], np.ndarray]  # from such spots and pushed ones, those that walls allow


def _as_complex(spots: np.ndarray) -> np.ndarray:
    return spots[..., 0] + 1j * spots[..., 1]


def _near_pairs(people: People, spots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    x, y = spots.T
    first, second = np.nonzero(np.abs(x[:, None] - x) < _NEAR_M)
    is_near = (first < second) & (np.abs(y[first] - y[second]) < _NEAR_M)
    first, second = first[is_near], second[is_near]
    is_level = np.abs(people.placed_m[first, 2] - people.placed_m[second, 2]) < _OTHER_LEVEL_M
    can_part = is_level & (people.gives_way[first] | people.gives_way[second])
    return first[can_part], second[can_part]


def _gaps_m(people: People, first: np.ndarray, second: np.ndarray, time_s: float) -> np.ndarray:
    """People are exactly where they were placed, however near that is, and then part."""
    placed = _as_complex(people.placed_m)
    since_s = np.abs(time_s - people.at_s)
    parted_m = np.abs(placed[first] - placed[second]) + _PARTING_MPS * np.maximum(since_s[first], since_s[second])
    return np.minimum(parted_m, GAP_M)


def _smoothing(people: People, first: np.ndarray, second: np.ndarray, line: np.ndarray, time_s: float) -> np.ndarray:
    """The angle from each pair's present `line` to their smoothed one."""
    now = time_s / _SMOOTHING_STEP_S
    steps = math.floor(now) + np.arange(1 - _SMOOTHING_STEPS, _SMOOTHING_STEPS + 1)
    spots = _as_complex(np.array([people.unhindered(step * _SMOOTHING_STEP_S) for step in steps.tolist()]))
    angles = np.unwrap(np.angle(spots[:, first] - spots[:, second]), axis=0)
    weights = _SMOOTHING_STEPS - np.abs(steps - now)
    before, after = angles[_SMOOTHING_STEPS - 1 : _SMOOTHING_STEPS + 1]
    roughly = before + now % 1 * (after - before)
    present = roughly + np.angle(line * np.exp(-1j * roughly))  # with as many whole turns as the others
    return weights @ angles / weights.sum() - present


def kept_apart(people: People, spots: np.ndarray, time_s: float) -> np.ndarray:
    """The spots (N, 2) at which people are, given those at which they would be."""
    first, second = _near_pairs(people, spots)
    if not len(first):
        return spots
    gaps_m = _gaps_m(people, first, second, time_s)
    line = _as_complex(spots[first] - spots[second])
    meet = np.abs(line) < gaps_m - _TINY
    if not meet.any():
        return spots
    yields = people.gives_way.astype(float)
    share = yields[first] / (yields[first] + yields[second])

    def pushed(start: np.ndarray, pushes: np.ndarray) -> np.ndarray:
        moves = np.zeros(len(start), complex)
        np.add.at(moves, first, share * pushes)
        np.add.at(moves, second, (share - 1) * pushes)
        return people.kept_in(spots, start + np.column_stack((moves.real, moves.imag)))

    depth = np.minimum((1 - np.abs(line[meet]) / gaps_m[meet]) / (1 - _ALL_SMOOTHED), 1)
    angles = np.angle(line[meet]) + depth * _smoothing(people, first[meet], second[meet], line[meet], time_s)
    pushes = np.zeros_like(line)
    pushes[meet] = gaps_m[meet] * np.exp(1j * angles) - line[meet]
    parted = pushed(spots, pushes)
    for _ in range(_MOST_ROUNDS):
        line = _as_complex(parted[first] - parted[second])
        lacks_m = np.maximum(gaps_m - np.abs(line), 0)
        if lacks_m.max() < _SETTLED_M:
            break
        parted = pushed(parted, lacks_m * line / np.maximum(np.abs(line), gaps_m / 2 + _TINY))
    return parted

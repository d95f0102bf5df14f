"""Where the users have walked to, as a pure function of time."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beamroom.scenario import Obstacle, Scenario

_WALK_STREAM = 4
_SLOWEST_SWAYS = np.array([0.05, 0.2, 0.5])  # rad/s; each user's are up to twice as fast
_ELBOW_M = 0.25  # how near a walker comes to an obstacle
_STILL_M = 1e-9  # who has walked less is exactly where they were placed
_NO_WIDTH_M = 1e-300  # stands for 0 in a division


class Sways(NamedTuple):
    """Three sines along x and three along y for each user: (N, 2, 3)."""

    frequency: np.ndarray
    phase: np.ndarray


@lru_cache(maxsize=16)
def _sways(seed: int, users: tuple[int, ...]) -> Sways:
    """Draw the sways, for each user apart."""
    draws = np.array([np.random.default_rng((seed, n, _WALK_STREAM)).random((2, 2, 3)) for n in users])
    return Sways(frequency=_SLOWEST_SWAYS * (1 + draws[:, 0]), phase=2 * np.pi * draws[:, 1])


def _walked_m(scenario: Scenario, time_s: float) -> np.ndarray:
    """How far (N, 2) each user would be from their given position, if their zone had no edge."""
    at_s = np.array([user.at_s for user in scenario.users])
    frequency, phase = _sways(scenario.seed, tuple(scenario.draws))
    sway = (np.sin(frequency * time_s + phase) - np.sin(frequency * at_s[:, None, None] + phase)) / frequency
    return scenario.audience.walk_mps / np.sqrt(len(_SLOWEST_SWAYS)) * sway.sum(2)


def _step_out(heads: np.ndarray, placed: np.ndarray, low: np.ndarray, high: np.ndarray, obstacle: Obstacle) -> None:
    """Move those who have walked into the obstacle to its nearest side that is in their zone, from `low` to `high`."""
    centre = np.array(obstacle.centre_m)
    reach = np.array(obstacle.size_m) / 2 + (_ELBOW_M, _ELBOW_M, 0)
    is_inside = (np.abs(heads - centre) < reach).all(1)
    began_outside = (np.abs(placed - centre) >= reach).any(1)
    for n in np.flatnonzero(is_inside & began_outside):
        ways_out = []
        for axis in (0, 1):
            for side in (centre[axis] - reach[axis], centre[axis] + reach[axis]):
                if low[n, axis] <= side <= high[n, axis]:
                    ways_out.append((abs(side - heads[n, axis]), axis, side))
        if ways_out:
            _, axis, side = min(ways_out)
            heads[n, axis] = side


def heads_at(scenario: Scenario, time_s: float) -> np.ndarray:
    """The headsets (N, 3). Each user sways smoothly through their given position, and turns at their zone's edge."""
    placed = np.array([user.position_m for user in scenario.users])
    low, high = np.array([scenario.zone_of(user) for user in scenario.users]).transpose(2, 0, 1)
    walked = _walked_m(scenario, time_s)
    width = np.maximum(high - low, _NO_WIDTH_M)
    folded = high - np.abs((placed[:, :2] - low + walked) % (2 * width) - width)
    has_moved = (np.abs(walked) > _STILL_M) & (high > low)
    heads = placed.copy()
    heads[:, :2] = np.where(has_moved, folded, placed[:, :2])
    for obstacle in scenario.obstacles:
        _step_out(heads, placed, low, high, obstacle)
    return heads

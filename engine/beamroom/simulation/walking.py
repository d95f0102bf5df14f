"""Where the users have walked to, as a pure function of time."""

from functools import lru_cache

import numpy as np

from beamroom.scenario import Scenario

_WALK_STREAM = 4
_ELBOW_M = 0.25  # how near a walker comes to an obstacle


@lru_cache(maxsize=16)
def _strides(seed: int, users: tuple[int, ...]) -> np.ndarray:
    """Frequencies and phases (2, users, 2, 3) of three sways along x and y, drawn for each user apart."""
    draws = np.array([np.random.default_rng((seed, n, _WALK_STREAM)).random((2, 2, 3)) for n in users])
    return np.stack((np.array([0.05, 0.2, 0.5]) * (1 + draws[:, 0]), 2 * np.pi * draws[:, 1]))


def heads_at(scenario: Scenario, time_s: float) -> np.ndarray:
    """Each user sways smoothly through their given position, and turns back at the edge of their zone."""
    users = scenario.users
    placed = np.array([user.position_m for user in users])
    at_s = np.array([user.at_s for user in users])
    low, high = np.array([scenario.zone_of(user) for user in users]).transpose(2, 0, 1)
    frequency, phase = _strides(scenario.seed, tuple(scenario.draws))
    sway = (np.sin(frequency * time_s + phase) - np.sin(frequency * at_s[:, None, None] + phase)) / frequency
    walked = scenario.audience.walk_mps / np.sqrt(3) * sway.sum(2)
    width = np.maximum(high - low, 1e-300)
    folded = high - np.abs((placed[:, :2] - low + walked) % (2 * width) - width)
    heads = placed.copy()
    heads[:, :2] = np.where((np.abs(walked) > 1e-9) & (high > low), folded, placed[:, :2])

    # A walker who would be inside an obstacle stands at its nearest side, if that is within their zone.
    for box in scenario.obstacles:
        centre = np.array(box.centre_m)
        reach = np.array(box.size_m) / 2 + (_ELBOW_M, _ELBOW_M, 0)
        for n in np.flatnonzero((np.abs(heads - centre) < reach).all(1) & (np.abs(placed - centre) >= reach).any(1)):
            sides = [(axis, centre[axis] + sign * reach[axis]) for axis in (0, 1) for sign in (-1, 1)]
            allowed = [(abs(at - heads[n, a]), a, at) for a, at in sides if low[n, a] <= at <= high[n, a]]
            if allowed:
                _, axis, heads[n, axis] = min(allowed)
    return heads

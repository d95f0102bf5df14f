"""Synthetic game play: a stroll on a clock that runs in quick bursts, with a duck now and then.

No recording of play in an arena was at hand. The mean speed is the 95th percentile of the briskest of three EyeNavGS
walks, 0.65 m/s, and the deepest duck is like the one in a Questset recording. Their rhythms are a guess.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

GAME_REACH = 0.6  # how far a sway goes, over a stroll's
_PACE = 4.0  # of the clock
_BURST = 0.7  # at 1 it would stop between steps
_BEATS = (3.5, 5.5)  # rad/s: a dash every one or two seconds
_DUCK_EVERY_S = (5.0, 11.0)
_DUCK_S = 1.4
_DUCK_DEPTHS = (0.12, 0.3)  # of the headset's height
_STREAM = 6


class Game(NamedTuple):
    """Each player's rhythms, as (N,)."""

    beat: np.ndarray
    phase: np.ndarray
    duck_every_s: np.ndarray
    first_duck_s: np.ndarray
    duck_depth: np.ndarray

    def clock_s(self, time_s: np.ndarray | float) -> np.ndarray:
        return _PACE * (time_s + _BURST * np.sin(self.beat * time_s + self.phase) / self.beat)

    def ducking(self, time_s: float) -> np.ndarray:
        """By what part of its height each headset is lowered. Everyone stands at time 0."""
        progress = np.minimum((time_s - self.first_duck_s) % self.duck_every_s / _DUCK_S, 1)
        return self.duck_depth * (1 - np.cos(2 * np.pi * progress)) / 2


@lru_cache(maxsize=16)
def game_of(seed: int, users: tuple[int, ...]) -> Game:
    low, high = np.transpose((_BEATS, (0, 2 * np.pi), _DUCK_EVERY_S, (0, 1), _DUCK_DEPTHS))
    draws = np.array([np.random.default_rng((seed, n, _STREAM)).uniform(low, high) for n in users])
    beat, phase, every_s, part, depth = draws.T
    return Game(beat, phase, every_s, part * (every_s - _DUCK_S), depth)

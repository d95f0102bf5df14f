"""A synthetic audience: smooth random gaze, as a pure function of (seed, viewer, time).

Each angle is a sum of slow and quick sinusoids, on a clock that speeds up and nearly stops, so that heads rest and
then turn. The constants are fitted to the 40 traces of videos 18 and 26 in Nasrabadi et al., MMSys 2019.
"""

from functools import lru_cache

import numpy as np

from beamroom.video.sphere import to_vectors

_WAVES = 12
_STREAM = 5
_DEVIATION_DEG = np.array([[74.7], [23.0]])  # longitude, latitude
_SLOWEST = np.array([[0.05], [0.08]])  # rad/s
_QUICKEST = 3.0
_FALL = 0.42  # amplitude goes as frequency to minus this power
# How fast the clock runs. In a game the mean turn is the 95th percentile of the briskest of three EyeNavGS walks.
_PACES = {"stroll": 1.0, "game": 3.6}
_BURST = 0.94  # at 1 the clock would stop between turns


@lru_cache(maxsize=256)
def _waves(seed: int, viewer: int) -> np.ndarray:
    """Amplitude, angular frequency and phase, each (2, waves): for longitude and for latitude."""
    random = np.random.default_rng((seed, viewer, _STREAM))
    log_position = (np.arange(_WAVES) + random.random((2, _WAVES))) / _WAVES
    frequency = _SLOWEST * (_QUICKEST / _SLOWEST) ** log_position
    amplitude = frequency**-_FALL
    amplitude *= _DEVIATION_DEG * np.sqrt(2 / (amplitude**2).sum(1, keepdims=True))
    return np.stack((amplitude, frequency, random.uniform(0, 2 * np.pi, (2, _WAVES))))


def synthetic_gaze(seed: int, viewers: list[int], time_s: np.ndarray, motion: str = "stroll") -> np.ndarray:
    """Where each viewer looks, as unit vectors (viewers, times, 3).

    Each angle is sum_k amplitude_k sin(frequency_k c + phase_k), on the clock c = t + burst sin(beat t + phase) / beat.
    """
    amplitude, frequency, phase = np.stack([_waves(seed, viewer) for viewer in viewers], 1)[..., None]
    beat = 1.2 + phase[:, :1, :1] / (2 * np.pi)  # rad/s: a turn every three to five seconds
    time_s = _PACES[motion] * time_s
    clock = time_s + _BURST * np.sin(beat * time_s + phase[:, 1:, :1]) / beat
    angles = (amplitude * np.sin(frequency * clock + phase)).sum(2)
    return to_vectors(angles[:, 0], angles[:, 1])

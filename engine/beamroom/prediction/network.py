"""The network of `learned`, which runs under NumPy and trains under torch.

From the head's recent speeds it gives quantiles of the coming turn, in longitude and in latitude. Their medians are
the predicted direction, and their spread says how far the head may stray from it, and to which side.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from beamroom.prediction.simple import fading_turn_deg, relative_deg

TIMES_S = -np.array([3, 2, 1.5, 1, 0.8, 0.6, 0.4, 0.3, 0.2, 0.15, 0.1, 0.066, 0.033, 0])
LONGITUDE_LEVELS = np.array([2, 7, 20, 50, 100, 180, 280, 390, 500, 610, 720, 820, 900, 950, 980, 993, 998]) / 1000
LATITUDE_LEVELS = np.array([5, 30, 100, 270, 500, 730, 900, 970, 995]) / 1000
SHORTEST_LOOKAHEAD_S = 0.02  # that it is trained on

_STEPS_S = np.diff(TIMES_S)[:, None]
_RECENT_STEPS = 5  # whose speeds are also given as differences from the last
_FEATURES = 4 * len(_STEPS_S) + 2 * _RECENT_STEPS + 5
_OUTPUTS = len(LONGITUDE_LEVELS) + len(LATITUDE_LEVELS)
# Typical sizes, which bring the features near 1.
_SPEED_DEG_S = 10.0
_SPEED_CHANGE_DEG_S = 5.0
_LATITUDE_DEG = 30.0
_LOOKAHEAD_S = 0.5
_TURN_DEG = 20.0

Weights = Mapping[str, Any]


def shapes(width: int) -> dict[str, tuple[int, ...]]:
    """Each of the weights, for two hidden layers of that width."""
    sizes = {"first": (_FEATURES, width), "second": (width, width), "last": (width, _OUTPUTS)}
    return {
        f"{layer}/{part}": size[cut:] for layer, size in sizes.items() for part, cut in (("weight", 0), ("bias", 1))
    }


def usual_turn_deg(lookahead_s: Any) -> Any:
    """The unit in which the network gives turns, so that one network serves every lookahead."""
    return _TURN_DEG * lookahead_s / (1 + lookahead_s)


def features(past_deg: np.ndarray, lookahead_s: np.ndarray) -> np.ndarray:
    """(N, features) from angles (N, H, 2) and lookaheads (N, 1). The last two are the turn that `linear` expects.

    The longitude itself is left out, since where the picture has its front differs from video to video.
    """
    speeds = np.diff(relative_deg(past_deg), axis=1) / _STEPS_S
    changes = speeds[:, -1:] - speeds[:, -1 - _RECENT_STEPS : -1]
    latitude = past_deg[:, -1, 1:] / _LATITUDE_DEG
    parts = (
        np.arcsinh(speeds / _SPEED_DEG_S),
        np.log1p(np.abs(speeds)) / 2 - 1,
        np.arcsinh(changes / _SPEED_CHANGE_DEG_S),
        latitude,
        np.abs(latitude),
        np.log(np.maximum(lookahead_s, SHORTEST_LOOKAHEAD_S) / _LOOKAHEAD_S),
        np.arcsinh(fading_turn_deg(speeds[:, -1], lookahead_s) / usual_turn_deg(lookahead_s)),
    )
    return np.concatenate([part.reshape(len(part), math.prod(part.shape[1:])) for part in parts], 1, dtype=np.float32)


def _ascending(xp: Any, outputs: Any, expected: Any) -> Any:
    """The middle output corrects what `linear` expects, and all give the gaps between quantiles, which never cross."""
    middle = slice(outputs.shape[1] // 2, outputs.shape[1] // 2 + 1)
    gaps = xp.logaddexp(outputs - 1, xp.zeros_like(outputs)) / 2
    places = gaps.cumsum(1) - gaps / 2
    return expected + outputs[:, middle] + places - places[:, middle]


def quantiles(xp: Any, weights: Weights, inputs: Any) -> tuple[Any, Any]:
    """The turn at `LONGITUDE_LEVELS` and at `LATITUDE_LEVELS`, each (N, levels), as asinh(turn / usual turn)."""
    hidden = inputs
    for layer in ("first", "second"):
        hidden = hidden @ weights[f"{layer}/weight"] + weights[f"{layer}/bias"]
        hidden = hidden * (1 + xp.tanh(hidden / 2)) / 2  # SiLU, in a form that cannot overflow
    outputs = hidden @ weights["last/weight"] + weights["last/bias"]
    split = len(LONGITUDE_LEVELS)
    return _ascending(xp, outputs[:, :split], inputs[:, -2:-1]), _ascending(xp, outputs[:, split:], inputs[:, -1:])

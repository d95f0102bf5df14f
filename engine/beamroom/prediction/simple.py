"""The two predictors that learn nothing."""

import numpy as np

from beamroom.prediction.predictor import Prediction, Predictor
from beamroom.video.sphere import to_degrees

# Fitted, for the least error, to the traces that the shipped `learned` is trained on.
_SPEED_OVER_S = 0.033
_TURN_LASTS_S = np.array([0.6, 0.35])  # for longitude and latitude


def relative_deg(gaze_deg: np.ndarray) -> np.ndarray:
    """Angles (N, H, 2) as offsets from the last of them, with no jump where the longitude wraps."""
    steps = (np.diff(gaze_deg, axis=1, append=gaze_deg[:, -1:]) + 180) % 360 - 180
    return -steps[:, ::-1].cumsum(1)[:, ::-1]


def turned(gaze_deg: np.ndarray, by_deg: np.ndarray) -> np.ndarray:
    """The gaze (N, 2) after a turn, which stops at a pole."""
    longitude, latitude = (gaze_deg + by_deg).T
    return np.column_stack(((longitude + 180) % 360 - 180, latitude.clip(-90, 90)))


def fading_turn_deg(speed_deg_s: np.ndarray, lookahead_s: np.ndarray | float) -> np.ndarray:
    """How far a head goes from speeds (N, 2) that die away."""
    return speed_deg_s * _TURN_LASTS_S * np.tanh(lookahead_s / _TURN_LASTS_S)


class Hold(Predictor):
    """The head stays as it was last known."""

    times_s = np.zeros(1)

    def predict(self, past: np.ndarray, lookahead_s: float) -> Prediction:
        return Prediction(to_degrees(past[:, -1]))


class Linear(Predictor):
    """The head goes on at its last speed, which dies away as real turns do. That errs less than keeping it up."""

    times_s = np.array([-_SPEED_OVER_S, 0.0])

    def predict(self, past: np.ndarray, lookahead_s: float) -> Prediction:
        gaze_deg = to_degrees(past)
        speed = -relative_deg(gaze_deg)[:, 0] / _SPEED_OVER_S
        return Prediction(turned(gaze_deg[:, -1], fading_turn_deg(speed, lookahead_s)))

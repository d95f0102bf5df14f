"""A predictor that the user wrote: `predict(past_deg, times_s, lookahead_s)`. Its answers are checked."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from beamroom.common.errors import InputError, naming
from beamroom.prediction.predictor import LONGEST_PAST_S, Prediction, Predictor
from beamroom.prediction.simple import relative_deg
from beamroom.solvers.user.own_code import function_in, running
from beamroom.video.sphere import to_degrees, to_vectors

_SAMPLES_PER_S = 20
# Slots are prepared on several threads. The user's code need not be safe on them, and nor is redirecting its prints.
_one_at_a_time = threading.RLock()

type Function = Callable[[np.ndarray, np.ndarray, float], Any]


def _checked(answer: Any, viewers: int) -> np.ndarray:
    wanted = f"a longitude and a latitude in degrees for each viewer, with the shape ({viewers}, 2)"
    try:
        gaze_deg = np.asarray(answer, float)
    except TypeError, ValueError, RuntimeError:
        raise InputError(f"it should return {wanted}, not this {type(answer).__name__}") from None
    if gaze_deg.shape != (viewers, 2):
        raise InputError(f"it should return {wanted}, not {'None' if answer is None else gaze_deg.shape}")
    if not np.isfinite(gaze_deg).all():
        raise InputError("it returned NaN or infinity")
    return to_degrees(to_vectors(*gaze_deg.T))


class Own(Predictor):
    times_s = np.arange(-LONGEST_PAST_S * _SAMPLES_PER_S, 1) / _SAMPLES_PER_S

    def __init__(self, function: Function, name: str, file: Path | None = None) -> None:
        self._function = function
        self._name = name
        self._file = file

    def _running(self) -> AbstractContextManager[None]:
        return running(self._file.resolve()) if self._file else nullcontext()

    def predict(self, past: np.ndarray, lookahead_s: float) -> Prediction:
        past_deg = to_degrees(past)
        past_deg = past_deg[:, -1:] + relative_deg(past_deg)
        with naming(self._name):
            with _one_at_a_time, self._running():
                answer = self._function(past_deg, self.times_s.copy(), lookahead_s)
            return Prediction(_checked(answer, len(past)))


def own_predictor(file: Path, function: str) -> Own:
    with _one_at_a_time:
        return Own(function_in(file, function), f"{file}:{function}", file)

"""What a result holds where tiles were chosen ahead of time: the predicted gaze, and the view that was missed."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any

import h5py
import numpy as np

from beamroom.common.errors import InputError
from beamroom.io.layout import dataset, row_blocks
from beamroom.scenario.poses import Forecast
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import Scene

PREDICTED = "poses/predicted_deg"
MISSED = "metrics/missed_view"
FORECAST_AXES = {PREDICTED: "N lonlat", MISSED: "N"}
_NUMBER_BYTES = 8


def forecast_row(frame: Frame) -> dict[str, Any]:
    """One slot's arrays by their paths."""
    forecast = frame.poses.forecast
    return {PREDICTED: forecast.gaze_deg, MISSED: frame.missed_view} if forecast else {}


def slot_rows(file: h5py.File, path: str, shape: tuple[int, ...], rows: slice) -> Iterator[np.ndarray]:
    slots = len(dataset(file, "slot"))
    node = dataset(file, path, (slots, *shape))
    for block in row_blocks(range(slots)[rows], _NUMBER_BYTES * int(np.prod(shape))):
        values = node[block]
        if values.dtype.kind == "c" or not np.isfinite(values).all():
            raise InputError(f"/{path} should hold real, finite numbers")
        yield from values.astype(float)


def read_predicted(file: h5py.File, scene: Scene, rows: slice) -> Iterator[np.ndarray | None]:
    """The predicted gaze (N, 2) in each of these slots, or without a forecast, None for ever."""
    return slot_rows(file, PREDICTED, (scene.size.users, 2), rows) if scene.video.is_forecast else repeat(None)


def read_missed(file: h5py.File, scene: Scene) -> Iterator[np.ndarray | float]:
    """The missed view (N,) in each slot, or without a forecast, 0 for ever."""
    if not scene.video.is_forecast:
        return repeat(0.0)
    return iter([each.clip(0, 1) for each in slot_rows(file, MISSED, (scene.size.users,), slice(None))])


def stored_forecast(predicted_deg: np.ndarray | None, requests: np.ndarray, scene: Scene) -> Forecast | None:
    if predicted_deg is None:
        return None
    return Forecast(predicted_deg, requests.reshape(len(requests), -1, scene.video.tiles).any(1))

"""What a result holds where tiles were chosen ahead of time: the predicted gaze, and the view that was missed."""

from collections.abc import Callable, Iterator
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


def read_missed(file: h5py.File, scene: Scene) -> Iterator[np.ndarray | float]:
    """The missed view (N,) in each slot, or without a forecast, 0 for ever. It outlasts the open file."""
    if not scene.video.is_forecast:
        return repeat(0.0)
    return iter([each.clip(0, 1) for each in slot_rows(file, MISSED, (scene.size.users,), slice(None))])


def forecast_reader(file: h5py.File, scene: Scene, rows: slice) -> Callable[[np.ndarray], Forecast | None]:
    """A function that gives the forecast of each of these slots in turn, from that slot's requests."""
    if not scene.video.is_forecast:
        return lambda _: None
    predicted = slot_rows(file, PREDICTED, (scene.size.users, 2), rows)
    missed = slot_rows(file, MISSED, (scene.size.users,), rows)

    def read(requests: np.ndarray) -> Forecast:
        tiles = requests.reshape(len(requests), -1, scene.video.tiles).any(1)
        return Forecast(next(predicted), tiles, next(missed).clip(0, 1))

    return read

"""What a result holds of real movement: the traces' positions and rolls, and each slot's roll."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import repeat
from typing import Any

import h5py
import numpy as np

from beamroom.common.errors import InputError
from beamroom.io.forecasts import slot_rows
from beamroom.io.layout import dataset
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import Scene
from beamroom.video.text_table import LARGEST
from beamroom.video.traces import Trace

ROLL = "poses/roll_deg"
ROLL_AXES = {ROLL: "N"}
# Of each trace that has them, under /audience/<name>/<viewer>: the shape of a sample, and the attributes.
_OF_A_TRACE = {
    "position_m": ((3,), {"columns": "forward right up", "axes": "sample column", "unit": "m"}),
    "roll_deg": ((), {"axes": "sample", "unit": "degree"}),
}


def write_movement(audience: h5py.Group, viewer: int, trace: Trace) -> None:
    for name, (_, attributes) in _OF_A_TRACE.items():
        if (values := getattr(trace, name)) is not None:
            audience.create_dataset(f"{name}/{viewer}", data=values).attrs.update(attributes)


def with_stored_movement(file: h5py.File, viewer: str, trace: Trace) -> Trace:
    found: dict[str, Any] = {}
    for name, (shape, _) in _OF_A_TRACE.items():
        if (path := f"audience/{name}/{viewer}") in file:
            values = dataset(file, path, (len(trace.time_s), *shape))[()]
            if values.dtype.kind == "c" or not (np.abs(values) < LARGEST).all():
                raise InputError(f"/{path} should hold real, finite numbers")
            found[name] = values.astype(float)
    return replace(trace, **found)


def with_only_what_is_in(stored: list[Trace], trace: Trace) -> Trace:
    """A dataset's trace, without what the stored ones lack. An older file thus plays on as it was made."""
    lacking: dict[str, Any] = {name: None for name in _OF_A_TRACE if all(getattr(s, name) is None for s in stored)}
    return replace(trace, **lacking)


def have_same_movement(one: Trace, other: Trace) -> bool:
    return all(np.array_equal(getattr(one, name), getattr(other, name)) for name in _OF_A_TRACE)


def roll_row(frame: Frame) -> dict[str, np.ndarray]:
    return {ROLL: frame.poses.roll_deg} if isinstance(frame.scene, Scene) and frame.scene.has_roll else {}


def read_rolls(file: h5py.File, users: int, rows: slice) -> Iterator[np.ndarray]:
    """The rolls (N,) in each of these slots."""
    return slot_rows(file, ROLL, (users,), rows) if ROLL in file else repeat(np.zeros(users))

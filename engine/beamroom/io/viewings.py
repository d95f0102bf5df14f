"""How a file's slots were watched, and what each player noticed."""

import math
from collections.abc import Iterator
from itertools import count, repeat
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from beamroom.common.errors import InputError, counted, naming
from beamroom.io.forecasts import MISSED, read_missed
from beamroom.io.foreign import is_foreign
from beamroom.io.layout import dataset, opened, row_blocks
from beamroom.io.problems import read_problems
from beamroom.io.stored_frames import read_slots
from beamroom.io.stored_scene import read_stored_scene
from beamroom.io.variables import read_variables
from beamroom.model.evaluate import headset_mbps
from beamroom.model.glitches import Viewing, symptoms_of
from beamroom.scenario import Video

_NUMBER_BYTES = 8
_LEAST_SLOT_S = 1e-6


def _viewings(file: h5py.File, folder: Path) -> Iterator[Viewing]:
    if "scenario" not in file or "slot" not in file:
        return map(Viewing, count())
    scene = read_stored_scene(file, folder)
    video = scene.video
    slots = zip(read_slots(file), read_missed(file, scene), strict=False)
    return (Viewing(slot, video.slot_s, video.headset_target_mbps, missed) for slot, missed in slots)


def viewing_variables(file: h5py.File, video: Video) -> dict[str, Any]:
    """What an export needs, by their paths, to be scored as its result is."""
    variables: dict[str, Any] = {"slot_s": video.slot_s, "slot_number": read_slots(file)}
    if video.headset_target_mbps:
        variables["headset_target_mbps"] = video.headset_target_mbps
    if MISSED in file:
        variables["missed_view"] = dataset(file, MISSED)[()]
    return {f"viewing/{name}": value for name, value in variables.items()}


def _foreign_viewings(path: Path, slots: int) -> Iterator[Viewing]:
    with naming(path):
        arrays = read_variables(path, "viewing").arrays()
    users = next(read_problems(path)).users if "missed_view" in arrays else 0
    shapes = {"slot_s": (), "headset_target_mbps": (), "slot_number": (slots,), "missed_view": (slots, users)}
    given: dict[str, Any] = {}
    for name, array in arrays.items():
        if array.size != math.prod(shapes[name]) or array.dtype.kind == "c" or not np.isfinite(array).all():
            raise InputError(f"{path}: {name}: should hold {counted(math.prod(shapes[name]), 'real number')}")
        if (array < 0).any() or (name == "slot_s" and array.item() < _LEAST_SLOT_S):
            raise InputError(f"{path}: {name}: must be at least {_LEAST_SLOT_S if name == 'slot_s' else 0:g}")
        given[name] = array.reshape(shapes[name]) if shapes[name] else float(array.item())
    by_slot = zip(given.get("slot_number", count()), given.get("missed_view", repeat(0.0)), strict=False)
    return (
        Viewing(int(slot), given.get("slot_s"), given.get("headset_target_mbps"), missed) for slot, missed in by_slot
    )


def read_viewings(path: str | Path, slots: int) -> Iterator[Viewing]:
    """One for each slot, at least. Only a file with a scenario, or with `slot_s`, says when its slots are."""
    path = Path(path)
    if is_foreign(path):
        return _foreign_viewings(path, slots)
    with opened(path) as file:
        return _viewings(file, path.parent)


def stored_symptoms(file: h5py.File, folder: Path) -> np.ndarray:
    """(T, N) each user's `Symptom`, which a file does not store."""
    rows, users, tiles = shape = dataset(file, "problem/requests", (None, None, None)).shape
    nodes = [dataset(file, path, shape) for path in ("problem/requests", "solution/bitrate_mbps")]
    nodes += [dataset(file, f"metrics/{name}", (rows, users)) for name in ("served", "bitrate_mbps")]
    viewings = _viewings(file, folder)
    found = []
    for block in row_blocks(range(rows), _NUMBER_BYTES * users * tiles):
        slots = zip(*(node[block].real for node in nodes), viewings, strict=False)
        for requests, planned_mbps, served, tile_mbps, viewing in slots:
            total_mbps = headset_mbps(tile_mbps, requests)
            found.append(symptoms_of(requests != 0, planned_mbps, served != 0, total_mbps, viewing))
    return np.array(found, np.uint8).reshape(-1, users)

"""How a file's slots were watched, and what each player noticed."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

import h5py
import numpy as np

from beamroom.io.forecasts import read_missed
from beamroom.io.foreign import is_foreign
from beamroom.io.layout import dataset, opened, row_blocks
from beamroom.io.stored_frames import read_slots
from beamroom.io.stored_scene import read_stored_scene
from beamroom.model.evaluate import headset_mbps
from beamroom.model.glitches import Viewing, symptoms_of

_NUMBER_BYTES = 8


def _viewings(file: h5py.File, folder: Path) -> Iterator[Viewing]:
    if "scenario" not in file or "slot" not in file:
        return map(Viewing, count())
    scene = read_stored_scene(file, folder)
    video = scene.video
    slots = zip(read_slots(file), read_missed(file, scene), strict=False)
    return (Viewing(slot, video.slot_s, video.headset_target_mbps, missed) for slot, missed in slots)


def read_viewings(path: str | Path) -> Iterator[Viewing]:
    """One for each slot, at least. Only a file with a scenario says when its slots are."""
    path = Path(path)
    if is_foreign(path):
        return map(Viewing, count())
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

"""Reading slot problems, one at a time."""

from collections.abc import Generator, Iterator
from itertools import repeat
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from beamroom.common.errors import InputError, naming
from beamroom.io.foreign import is_foreign, opened_problem
from beamroom.io.layout import CONSTANTS, MARGINS, dataset, opened, shaped
from beamroom.io.networks import read_networks
from beamroom.io.rebuilding import rebuilt
from beamroom.io.standards import stored_standard
from beamroom.io.stored_frames import read_frames
from beamroom.io.stored_scene import read_stored_scene
from beamroom.model.problem import Problem
from beamroom.model.validation import ARRAYS, CHANNELS, NUMBERS, check_shapes, checked
from beamroom.scenario import limits
from beamroom.scenario.overlap import refuse_overlap
from beamroom.scenario.standards import AirInterface
from beamroom.simulation.frames import problem_seen
from beamroom.simulation.scene import Scene

_SAME_CHANNEL = 1e-4  # of the largest entry


def _slots(file: h5py.File) -> int:
    shape = dataset(file, "problem/requests").shape
    if len(shape) != 3 or not 0 < shape[0] <= limits.MAX_SLOTS:
        raise InputError(
            f"/problem/requests has the shape {shape}, and should have (T, N, I) with 1 to {limits.MAX_SLOTS:,} slots"
        )
    return shape[0]


def count_problems(path: str | Path) -> int:
    """How many slots a file has. Its shapes are checked too, so that a bad one is refused before a solver loads."""
    with opened_problem(Path(path)) as file:
        slots = _slots(file)
        if "problem/direct" in file:
            _arrays(file, slots)
        return slots


def read_standard(path: str | Path) -> AirInterface | None:
    with opened_problem(Path(path)) as file:
        return stored_standard(file["problem"].attrs)


def _constants(file: h5py.File) -> dict[str, Any]:
    attributes = file["problem"].attrs
    if lacking := [name for name in (*NUMBERS, "bitrates_mbps") if name not in attributes]:
        raise InputError(f"/problem lacks the attribute {', '.join(lacking)}")
    constants = {name: attributes[name] for name in CONSTANTS if name in attributes}
    constants["standard"] = stored_standard(attributes)
    if "problem/phase_bits" in file:
        if (bits := dataset(file, "problem/phase_bits")).size > limits.MAX_ELEMENTS:
            raise InputError("/problem/phase_bits is longer than the list of elements")
        constants["phase_bits"] = bits[()]
    return constants


def _arrays(file: h5py.File, slots: int) -> dict[str, Any]:
    subbands = (None,) if dataset(file, "problem/direct").ndim == 4 else ()
    arrays = {name: dataset(file, f"problem/{name}", (slots, *subbands, None, None)) for name in CHANNELS}
    arrays["requests"] = dataset(file, "problem/requests")
    with naming("/problem"):
        check_shapes({name: node.shape[1:] for name, node in arrays.items()})
    return arrays


def _stored(file: h5py.File, slots: int) -> Iterator[dict[str, Any]]:
    arrays = _arrays(file, slots)
    for name, axes in MARGINS.items():
        if f"problem/{name}" in file:
            arrays[name] = shaped(file, f"problem/{name}", arrays["requests"].shape[: 1 + len(axes)])
    networks = read_networks(file, arrays["requests"].shape[1], arrays["bs_irs"].shape[-2])
    for slot in range(slots):
        yield {name: node[slot] for name, node in arrays.items()} | {"network": next(networks)}


def _rebuilt(file: h5py.File, folder: Path) -> Iterator[dict[str, Any]]:
    for frame in read_frames(file, read_stored_scene(file, folder)):
        seen, _ = rebuilt(frame)
        yield {name: getattr(seen, name) for name in (*ARRAYS, *MARGINS, "network")}


def _is_same_channel(found: np.ndarray, stored: np.ndarray) -> bool:
    tolerance = _SAME_CHANNEL * np.abs(found).max(initial=0)
    return found.shape == stored.shape and np.allclose(found, stored, rtol=0, atol=tolerance)


def _truths(file: h5py.File, scene: Scene) -> Iterator[Problem | None]:
    """Stored estimates can do without the truth, so it is None where they no longer come out as they were."""
    for row, frame in enumerate(read_frames(file, scene)):
        if "problem/direct" in file:
            seen, truth, _ = problem_seen(scene, frame.slot, frame.poses, frame.settings)
            is_same = all(_is_same_channel(getattr(seen, name), file["problem"][name][row]) for name in CHANNELS)
            yield truth if is_same else None
        else:
            yield rebuilt(frame)[1]


def refuse_stored_overlap(path: str | Path) -> None:
    """Raise an InputError if a result's channels are those of a room with overlapping panels."""
    if not is_foreign(path):
        with opened(Path(path)) as file:
            if "scenario" in file:
                refuse_overlap(read_stored_scene(file, Path(path).parent).scenario)


def read_truths(path: str | Path) -> Generator[Problem | None]:
    """For each slot, the true channels if the file holds estimates and a scenario to rebuild them, or else None."""
    if not is_foreign(path):
        with opened(Path(path)) as file:
            scene = read_stored_scene(file, Path(path).parent) if "scenario" in file else None
            if scene and not scene.scenario.radio.has_perfect_csi:
                yield from _truths(file, scene)
    yield from repeat(None)


def read_problems(path: str | Path) -> Generator[Problem]:
    """The problems in a file. Channels that a long run left out are rebuilt from its scenario and poses."""
    with opened_problem(Path(path)) as file:
        slots = _slots(file)
        constants = _constants(file)
        needs_rebuilding = "scenario" in file and "problem/direct" not in file
        by_slot = _rebuilt(file, Path(path).parent) if needs_rebuilding else _stored(file, slots)
        for slot, arrays in enumerate(by_slot):
            with naming(f"/problem, slot {slot}"):
                problem = checked(Problem(**arrays, **constants))
            yield problem

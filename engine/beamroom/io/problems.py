"""Reading slot problems, one at a time."""

from collections.abc import Generator, Iterator
from itertools import repeat
from pathlib import Path
from typing import Any

import h5py

from beamroom.common.errors import InputError, naming
from beamroom.io.foreign import is_foreign, opened_problem
from beamroom.io.layout import CHANNELS, MARGINS, dataset, opened, shaped
from beamroom.io.snapshot import read_group, read_settings, read_slots
from beamroom.io.stored_scene import read_stored_scene
from beamroom.model.problem import Problem
from beamroom.model.validation import ARRAYS, NUMBERS, check_shapes, checked
from beamroom.scenario import limits
from beamroom.scenario.overlap import refuse_overlap
from beamroom.scenario.poses import Poses
from beamroom.simulation.frames import problem_seen
from beamroom.simulation.scene import Scene


def _slots(file: h5py.File) -> int:
    shape = dataset(file, "problem/requests").shape
    if len(shape) != 3 or not 0 < shape[0] <= limits.MAX_SLOTS:
        raise InputError(
            f"/problem/requests has the shape {shape}, and should have (T, N, I) with 1 to 1,000,000 slots"
        )
    return shape[0]


def count_problems(path: str | Path) -> int:
    """It checks the shapes too, so that a file past a limit is refused before any solver loads."""
    with opened_problem(Path(path)) as file:
        slots = _slots(file)
        if "problem/direct" in file:
            _arrays(file, slots)
        return slots


def _constants(file: h5py.File) -> dict[str, Any]:
    attributes = file["problem"].attrs
    if lacking := [name for name in (*NUMBERS, "bitrates_mbps") if name not in attributes]:
        raise InputError(f"/problem lacks the attribute {', '.join(lacking)}")
    constants = {name: attributes[name] for name in (*NUMBERS, "bitrates_mbps", "rate_cap") if name in attributes}
    if "problem/phase_bits" in file:
        if (bits := dataset(file, "problem/phase_bits")).size > limits.MAX_ELEMENTS:
            raise InputError("/problem/phase_bits is longer than the list of elements")
        constants["phase_bits"] = bits[()]
    return constants


def _arrays(file: h5py.File, slots: int) -> dict[str, Any]:
    arrays = {name: dataset(file, f"problem/{name}", (slots, None, None)) for name in ARRAYS}
    with naming("/problem"):
        check_shapes({name: node.shape[1:] for name, node in arrays.items()})
    return arrays


def _stored(file: h5py.File, slots: int) -> Iterator[dict[str, Any]]:
    arrays = _arrays(file, slots)
    for name, axes in MARGINS.items():
        if f"problem/{name}" in file:
            arrays[name] = shaped(file, f"problem/{name}", arrays["direct"].shape[: 1 + len(axes)])
    for slot in range(slots):
        yield {name: node[slot] for name, node in arrays.items()}


def _seen(file: h5py.File, scene: Scene) -> Iterator[tuple[Problem, Problem | None, dict[str, Any]]]:
    settings = read_settings(file)
    for row, slot in enumerate(read_slots(file)):
        poses, requests = (read_group(file, scene, group, slice(row, row + 1))[0] for group in ("poses", "problem"))
        yield *problem_seen(scene, slot, Poses(**poses), settings)[:2], requests


def _rebuilt(file: h5py.File, folder: Path) -> Iterator[dict[str, Any]]:
    for problem, _, requests in _seen(file, read_stored_scene(file, folder)):
        yield {name: getattr(problem, name) for name in (*CHANNELS, *MARGINS)} | requests


def refuse_stored_overlap(path: str | Path) -> None:
    """Raise an InputError if a result's channels are those of a room with overlapping panels."""
    if not is_foreign(path):
        with opened(Path(path)) as file:
            if "scenario" in file:
                refuse_overlap(read_stored_scene(file, Path(path).parent).scenario)


def read_truths(path: str | Path) -> Generator[Problem | None, None, None]:
    """For each slot, the true channels if the file holds estimates and a scenario to rebuild them, or else None."""
    if not is_foreign(path):
        with opened(Path(path)) as file:
            if "scenario" in file and (scene := read_stored_scene(file, Path(path).parent)).scenario.radio.csi_error:
                yield from (truth for _, truth, _ in _seen(file, scene))
    yield from repeat(None)


def read_problems(path: str | Path) -> Generator[Problem, None, None]:
    """The problems in a file. Channels that a long run left out are rebuilt from its scenario and poses."""
    with opened_problem(Path(path)) as file:
        slots = _slots(file)
        constants = _constants(file)
        whole = "problem/direct" in file or "scenario" not in file
        for slot, arrays in enumerate(_stored(file, slots) if whole else _rebuilt(file, Path(path).parent)):
            with naming(f"/problem, slot {slot}"):
                problem = checked(Problem(**arrays, **constants))
            yield problem

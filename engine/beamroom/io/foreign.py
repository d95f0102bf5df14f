"""NPZ and MAT files, put into the layout of an HDF5 file so that one set of checks serves all three."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path

import h5py
import numpy as np

from beamroom.common.errors import InputError, naming
from beamroom.io.layout import CONSTANTS, FLAGS, FORMAT, MARGINS, NETWORK, NETWORK_VARIABLES, VERSION, opened, text
from beamroom.io.slot_axis import Reading, Shape, fit_known_axes, read_problem_axes
from beamroom.io.turns import turn_counts
from beamroom.io.variables import Variables, read_variables, refuse_huge
from beamroom.model.constraints import solution_shapes
from beamroom.model.problem import Problem
from beamroom.model.validation import NUMBERS
from beamroom.scenario import limits

_GRID = ("tile_rows", "tile_columns")
_IRS = ("irs_user", "bs_irs")
_PROBLEM_NEEDS = ("direct", "requests", *(name for name in NUMBERS if name not in _GRID), "bitrates_mbps")
_SOLUTION_NEEDS = ("beams", "common_share", "private_share", "bitrate_mbps")
_TURNS_NEED = ("turn_share", "beam_user", "listens")
_LONGEST_CONSTANT = 1000  # an HDF5 attribute is small, and any longer list is refused later


def is_foreign(path: str | Path) -> bool:
    return Path(path).suffix.lower() in (".npz", ".mat")


def _arrays_with(variables: Variables, needs: Sequence[str], with_irs: str) -> dict[str, np.ndarray]:
    """The variables as arrays, or an InputError that says what is lacking and what is there."""
    arrays = variables.arrays()
    if lacking := [name for name in needs if name not in arrays]:
        raise InputError(
            f"it has no variable {lacking[0]}. It needs {', '.join(needs)}, and with an IRS also {with_irs}. "
            f"It has {variables.listing}"
        )
    return arrays


def _slots_last(arrays: Mapping[str, np.ndarray]) -> bool | None:
    """Whether the file says that its slots come last, or None if it does not say."""
    if "slots_last" not in arrays:
        return None
    if arrays["slots_last"].size != 1 or arrays["slots_last"].item() not in (0, 1):
        raise InputError("slots_last: should be 1 or 0")
    return bool(arrays["slots_last"].item())


def _subbands(arrays: Mapping[str, np.ndarray]) -> int | None:
    """How many sub-bands the file says that it has, or None if it does not say."""
    if "subbands" not in arrays:
        return None
    if arrays["subbands"].size != 1 or arrays["subbands"].item() not in range(1, limits.MAX_SUBBANDS + 1):
        raise InputError(f"subbands: should be a whole number from 1 to {limits.MAX_SUBBANDS}")
    return int(arrays["subbands"].real.item())


def _problem_in(path: Path) -> tuple[dict[str, np.ndarray], Reading, list[str]]:
    """A file's variables, the reading of its channels and requests, and any note on that reading."""
    variables = read_variables(path, "problem")
    has_grid = any(name in variables.values for name in _GRID)
    needs = (*_PROBLEM_NEEDS, *_GRID) if has_grid else _PROBLEM_NEEDS
    arrays = _arrays_with(variables, needs, " and ".join(_IRS))
    irs = [name for name in _IRS if name in arrays and arrays[name].size]
    if len(irs) == 1:
        raise InputError(
            f"irs_user and bs_irs: one is empty or missing, and the other is not. It has {variables.listing}"
        )
    grid = np.concatenate([np.ravel(arrays.get(name, [])) for name in _GRID]).real
    tiles = int(grid.prod()) if len(grid) == 2 and np.isfinite(grid).all() else None
    given = {name: arrays[name] for name in ("direct", *irs, "requests")}
    return arrays, *read_problem_axes(given, {"I": tiles, "B": _subbands(arrays)}, _slots_last(arrays))


def _write_by_slot(node: h5py.Group, arrays: Mapping[str, np.ndarray], slots: int) -> None:
    """An array that serves all slots is repeated for each."""
    whole = {name: np.broadcast_to(array, (slots, *array.shape[1:])) for name, array in arrays.items()}
    refuse_huge({name: array.nbytes for name, array in whole.items()})
    node.update(whole)


def _lay_out_network(arrays: Mapping[str, np.ndarray], reading: Reading, node: h5py.Group) -> None:
    if lacking := [variable for variable in NETWORK_VARIABLES if variable not in arrays]:
        raise InputError(f"it has several stations, and so needs {', '.join(lacking)} too")
    slots = reading.sizes["T"]
    sizes = {
        "N": reading.sizes["N"],
        "A": max(arrays["network_airtime"].size // slots, 1),
        "P": arrays["network_panel_station"].size // slots,
    }
    shapes = {variable: (sizes[NETWORK[name]],) for variable, name in NETWORK_VARIABLES.items()}
    fitted = fit_known_axes({variable: arrays[variable] for variable in shapes}, slots, shapes, reading.slots_last)
    if any(len(array) != slots for array in fitted.values()):
        raise InputError(f"each of {', '.join(NETWORK_VARIABLES)} should have a row for every slot")
    node.update({name: fitted[variable] for variable, name in NETWORK_VARIABLES.items()})


def _lay_out_problem(path: Path, node: h5py.Group) -> None:
    arrays, reading, _ = _problem_in(path)
    slots, users, antennas, tiles = (reading.sizes[axis] for axis in ("T", "N", "Nt", "I"))
    subbands = reading.arrays["direct"].shape[1:-2]
    no_irs = {
        "irs_user": np.zeros((1, *subbands, users, 0), np.complex64),
        "bs_irs": np.zeros((1, *subbands, 0, antennas), np.complex64),
    }
    margins = {name: arrays[name] for name in MARGINS if name in arrays}
    margins = fit_known_axes(margins, slots, {"noise_margin": (users,), "rate_margin": ()}, reading.slots_last)
    _write_by_slot(node, no_irs | reading.arrays | margins, slots)
    node.attrs.update(tile_rows=1, tile_columns=tiles)
    node.attrs.update({name: arrays[name].ravel()[:_LONGEST_CONSTANT] for name in CONSTANTS if name in arrays})
    if "air_interface" in arrays:
        node.attrs["air_interface"] = text(arrays["air_interface"])
    if "phase_bits" in arrays:
        node["phase_bits"] = arrays["phase_bits"]
    if any(variable in arrays for variable in NETWORK_VARIABLES):
        _lay_out_network(arrays, reading, node.file.create_group("network"))


def _fitted_solution(arrays: Mapping[str, np.ndarray], problem: Problem, slots: int) -> dict[str, np.ndarray]:
    def fitted(shapes: dict[str, Shape]) -> dict[str, np.ndarray]:
        shapes |= {"utility": (), "solve_seconds": ()}
        given = {name: arrays[name] for name in shapes if name in arrays}
        return fit_known_axes(given, slots, shapes, _slots_last(arrays))

    if "turn_share" not in arrays:
        return fitted(solution_shapes(problem))
    # The two arrays that give K and S may each be by slot, which is tried first, or serve all slots.
    shares, owners = arrays["turn_share"].size, arrays["beam_user"].size
    faults = []
    for share_slots, owner_slots in product((slots, 1), repeat=2):
        if shares % share_slots == 0:
            try:
                return fitted(solution_shapes(problem, *turn_counts(shares // share_slots, owners // owner_slots)))
            except InputError as fault:
                faults.append(fault)
    raise faults[0]


def _lay_out_solution(path: Path, file: h5py.File, slots: int, problem: Problem) -> None:
    variables = read_variables(path, "solution")
    has_turns = any(name in variables.values for name in _TURNS_NEED)
    arrays = _arrays_with(variables, _SOLUTION_NEEDS + (_TURNS_NEED if has_turns else ()), "phases")
    if problem.elements and "phases" not in arrays:
        raise InputError(f"it has no variable phases, and the problem has an IRS. It has {variables.listing}")
    # An export lists the versions of its packages, and one from a result of version 1 has no flags.
    is_export = any(key.startswith("versions/") or key == "versions" for key in variables.keys)
    file.attrs.update(format=FORMAT, version=1 if is_export and "cap_per_stream" not in arrays else VERSION)
    node = file.create_group("solution")
    node.attrs.update({name: arrays[name].ravel()[:_LONGEST_CONSTANT] for name in FLAGS if name in arrays})
    if "scheme" in arrays:
        node.attrs["scheme"] = text(arrays["scheme"])
    _write_by_slot(node, _fitted_solution(arrays, problem, slots), slots)


@contextmanager
def opened_problem(path: Path) -> Iterator[h5py.File]:
    """Open a file of any kind for its /problem, as `opened` does."""
    if not is_foreign(path):
        with opened(path) as file:
            yield file
        return
    with naming(path), h5py.File(io.BytesIO(), "w") as file:
        _lay_out_problem(path, file.create_group("problem"))
        yield file


@contextmanager
def opened_solution(path: Path, slots: int, problem: Problem) -> Iterator[h5py.File]:
    """Open a file of any kind for its /solution, which should suit `slots` problems like this one."""
    if not is_foreign(path):
        with opened(path) as file:
            yield file
        return
    with naming(path), h5py.File(io.BytesIO(), "w") as file:
        _lay_out_solution(path, file, slots, problem)
        yield file


def has_solution(path: Path) -> bool:
    """Whether a file of any kind holds beams."""
    if not is_foreign(path):
        with opened(path) as file:
            return "solution/beams" in file
    with naming(path):
        return "beams" in read_variables(path, "solution").values


def reading_notes(path: str | Path) -> list[str]:
    """A note if the arrays of an NPZ or MAT problem could have been read in another way too."""
    if not is_foreign(path):
        return []
    with naming(path):
        *_, notes = _problem_in(Path(path))
    return notes

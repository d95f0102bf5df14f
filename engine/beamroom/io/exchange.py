"""A result's arrays for other programs: MAT, NPZ, and a tidy table of the metrics."""

import math
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from beamroom.common.errors import InputError
from beamroom.common.files import replacing
from beamroom.common.outputs import ARRAYS, headed, mark
from beamroom.io.forecasts import MISSED
from beamroom.io.layout import (
    MARGINS,
    MAX_WHOLE_BYTES,
    NETWORK_VARIABLES,
    dataset,
    opened,
    row_blocks,
    solution_flags,
    text,
    unit_of,
)
from beamroom.io.networks import stored_stations
from beamroom.io.problems import read_problems
from beamroom.io.rebuilding import ChannelsLost
from beamroom.io.standards import standard_metrics
from beamroom.io.stored_scene import read_stored_scene
from beamroom.io.tables import write_csv
from beamroom.io.trace_location import for_sharing
from beamroom.io.version1 import lacks_metric
from beamroom.io.viewings import stored_symptoms, viewing_variables
from beamroom.io.writer import channel_bytes
from beamroom.model.evaluate import headset_mbps
from beamroom.model.metrics.quantities import STORED
from beamroom.model.validation import CHANNELS
from beamroom.scenario import to_toml

_ROWS = 1024  # slots read at a time
_MAT_TEXT_BYTES = 116  # of free text, at the start of a version 5 file
_MOST_BYTES_WITH_CHANNELS = 0.9 * MAX_WHOLE_BYTES
_TIME_DECIMALS = 9
_CHANNEL_PATHS = tuple(f"problem/{name}" for name in CHANNELS)
METRICS_TABLE = headed("a table of metrics", "slot,time_s,user,metric,value,unit")
_GROUPS = ("problem", "solution", "metrics", "poses", "links", "settings", "versions")


def stored_headset_mbps(file: h5py.File, rows: slice) -> np.ndarray:
    """(rows, N): each user's total, which a file does not store."""
    tile_mbps = dataset(file, "metrics/bitrate_mbps", (None, None))
    requests = dataset(file, "problem/requests", (*tile_mbps.shape, None))
    blocks = row_blocks(range(len(requests))[rows], math.prod(requests.shape[1:]))
    return np.concatenate([tile_mbps[:0], *(headset_mbps(tile_mbps[block], requests[block]) for block in blocks)])


def stored_turns(file: h5py.File, slots: int, rows: slice) -> np.ndarray | None:
    """(rows,): how many turns each slot uses, or None if the file has no turns."""
    if "solution/turn_share" not in file:
        return None
    return np.count_nonzero(dataset(file, "solution/turn_share", (slots, None))[rows], axis=1)


def _attributes(groups: list[h5py.Group]) -> dict[str, Any]:
    found = {}
    for group in groups:
        for name, value in group.attrs.items():
            is_number = np.asarray(value).dtype.kind in "biufc"
            found[f"{group.name[1:]}/{name}"] = value if is_number else text(value)
    return found


def _rebuilt_channels(source: Path, slots: int) -> dict[str, np.ndarray]:
    """The channels that a long run left out, and their margins if they have any, by their paths."""
    found: dict[str, np.ndarray] = {}
    for slot, problem in enumerate(read_problems(source)):
        names = (*CHANNELS, *MARGINS) if problem.has_margin else CHANNELS
        for name in names:
            value = np.asarray(getattr(problem, name))
            if slot == 0:
                found[f"problem/{name}"] = np.empty((slots, *value.shape), value.dtype)
            found[f"problem/{name}"][slot] = value
    return found


def _arrays(source: Path) -> tuple[dict[str, Any], list[str]]:
    """A result's arrays and attributes by their paths, and notes on what was left out."""
    with opened(source) as file:
        groups = [file[name] for name in _GROUPS if isinstance(file.get(name), h5py.Group)]
        paths = [node.name[1:] for group in groups for node in group.values()]
        if "slot" in file:
            paths.append("slot")
        nodes = {path: dataset(file, path) for path in paths}
        if "network" in file:
            nodes |= {f"problem/{key}": dataset(file, f"network/{name}") for key, name in NETWORK_VARIABLES.items()}
        scene = read_stored_scene(file, source.parent) if "scenario" in file else None

        other_bytes = sum(node.nbytes for path, node in nodes.items() if path not in _CHANNEL_PATHS)
        if other_bytes > MAX_WHOLE_BYTES:
            limit = f"{MAX_WHOLE_BYTES / 1e9:g} GB"
            raise InputError(f"it holds {other_bytes / 1e9:.1f} GB, and an export at most {limit}")
        bytes_to_rebuild = 0
        if scene and "problem/direct" not in nodes:
            bytes_to_rebuild = channel_bytes(scene, len(dataset(file, "slot")))
        all_channel_bytes = bytes_to_rebuild + sum(nodes[path].nbytes for path in _CHANNEL_PATHS if path in nodes)
        channels_fit = other_bytes + all_channel_bytes <= _MOST_BYTES_WITH_CHANNELS

        found = {path: node[()] for path, node in nodes.items() if channels_fit or path not in _CHANNEL_PATHS}
        found |= _attributes(groups)
        if "solution" in file:
            found |= {f"solution/{name}": is_set for name, is_set in solution_flags(file).items()}
        if scene:  # written anew, since a result of an earlier release names the folders of its traces
            found["scenario"] = to_toml(for_sharing(scene))
        if scene and "slot" in file:
            found |= viewing_variables(file, scene.video)
        if "metrics" in file:
            found["metrics/headset_mbps"] = stored_headset_mbps(file, slice(None))
            found["metrics/in_glitch"] = stored_symptoms(file, source.parent) > 0
    if not channels_fit:
        size = f"{all_channel_bytes / 1e9:.1f} GB"
        return found, [f"The channels ({size}) are left out; the HDF5 file has them, or rebuilds them."]
    if bytes_to_rebuild:
        try:
            found |= _rebuilt_channels(source, len(found["slot"]))
        except ChannelsLost as error:
            return found, [f"The channels are left out. {error}."]
    return found, []


def export_npz(source: Path, out: Path) -> list[str]:
    """Write each array under its path, and return notes on what was left out."""
    arrays, notes = _arrays(source)
    with replacing(out) as scratch:
        with scratch.open("wb") as file:
            np.savez(file, **arrays)
        with zipfile.ZipFile(scratch, "a") as archive:
            archive.comment = mark(ARRAYS).encode()
    return notes


def export_mat(source: Path, out: Path) -> list[str]:
    """Write a struct for each group, and return notes on what was left out.

    Whole numbers become doubles, since MATLAB would round whatever they multiply.
    The limiter counts from 1, as MATLAB's indices and the CSV's users do, and is NaN where there is no common stream.
    `beam_user` and the stations' numbers stay as they are, since they are read back.
    """
    import scipy.io

    arrays, notes = _arrays(source)
    variables: dict[str, Any] = {}
    if (limiter := arrays.get("metrics/limiter")) is not None:
        arrays["metrics/limiter"] = np.where(limiter >= 0, limiter + 1, np.nan)
    for path, value in arrays.items():
        group, _, name = path.rpartition("/")
        if np.asarray(value).dtype.kind in "iu":
            value = np.asarray(value, float)
        if group:
            variables.setdefault(group, {})[name] = value
        else:
            variables[name] = value
    with replacing(out) as scratch, scratch.open("wb") as file:
        scipy.io.savemat(file, variables, oned_as="column", long_field_names=True)
        file.seek(0)
        file.write(f"MATLAB 5.0 MAT-file. {mark(ARRAYS)}".encode().ljust(_MAT_TEXT_BYTES))
    return notes


def timeline(file: h5py.File, folder: Path) -> tuple[np.ndarray, np.ndarray | None]:
    """Each row's slot, and its time where there is a scenario to say."""
    if "metrics" not in file:
        raise InputError("it holds no results; run `beamroom solve` on it first")
    rows = len(dataset(file, "metrics/utility", (None,)))
    if "scenario" not in file:
        return np.arange(rows), None
    slots = dataset(file, "slot", (rows,))[()]
    return slots, slots * read_stored_scene(file, folder).scenario.video.slot_s


def _values_by_name(file: h5py.File, folder: Path, slots: int) -> Iterator[dict[str, Any]]:
    """For each slot, its numbers by name. One that is by user is a list."""
    nodes = {}
    for name, quantity in STORED.items():
        if not lacks_metric(file, name):
            nodes[name] = dataset(file, f"metrics/{name}", (slots, None) if quantity.is_by_user else (slots,))
    for name in standard_metrics(file):
        nodes[name] = dataset(file, f"metrics/{name}", (slots, None))
    if MISSED in file:
        nodes["missed_view"] = dataset(file, MISSED, (slots, None))
    nodes["solve_seconds"] = dataset(file, "solution/solve_seconds", (slots,))
    in_glitch = stored_symptoms(file, folder) > 0
    of_all_slots = {"lifted": 1} if solution_flags(file)["lifted"] else {}
    for first in range(0, slots, _ROWS):
        rows = slice(first, first + _ROWS)
        block = {name: (node[rows] + 0).tolist() for name, node in nodes.items()}  # adding 0 makes a flag a number
        block["headset_mbps"] = stored_headset_mbps(file, rows).tolist()
        block["in_glitch"] = (in_glitch[rows] + 0).tolist()
        if (turns := stored_turns(file, slots, rows)) is not None:
            block["turns"] = turns.tolist()
        if stations := stored_stations(file, rows):
            block["station"] = (stations.user_station + 1).tolist()
            block["in_handover"] = (stations.in_handover + 0).tolist()
            for number, airtime in enumerate(stations.airtime.T.tolist(), 1):
                block[f"station_{number}_airtime"] = airtime
        block["limiter"] = [user + 1 if user >= 0 else None for user in block["limiter"]]
        for values in zip(*block.values(), strict=True):
            yield dict(zip(block, values, strict=True)) | of_all_slots


def _tidy(file: h5py.File, folder: Path) -> Iterator[dict[str, Any]]:
    """Rows of a table, with one number in each."""
    slots, time_s = timeline(file, folder)
    for row, values in enumerate(_values_by_name(file, folder, len(slots))):
        when = {"slot": slots[row].item(), "time_s": None if time_s is None else round(time_s[row], _TIME_DECIMALS)}
        for name, value in values.items():
            unit = unit_of(name)
            by_user = enumerate(value, 1) if isinstance(value, list) else [(None, value)]
            for user, number in by_user:
                yield {**when, "user": user, "metric": name, "value": number, "unit": unit}


def export_csv(source: Path, out: Path) -> list[str]:
    """Write the metrics as a tidy table. Users and stations count from 1, as in the window."""
    with opened(source) as file:
        write_csv(out, _tidy(file, source.parent))
    return []

"""A result's arrays for other programs: MAT, NPZ, and a tidy table of the metrics."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from beamroom.common.errors import InputError
from beamroom.common.files import replacing
from beamroom.common.outputs import ARRAYS, headed, mark
from beamroom.io.layout import CHANNELS, GROUPS, MARGINS, MAX_WHOLE_BYTES, dataset, opened, text, unit_of
from beamroom.io.problems import read_problems
from beamroom.io.stored_scene import read_stored_scene
from beamroom.io.tables import write_csv
from beamroom.io.trace_location import for_sharing
from beamroom.io.writer import channel_bytes
from beamroom.model.evaluate import headset_mbps
from beamroom.scenario import to_toml

_ROWS = 1024  # slots read at a time
_MAT_TEXT_BYTES = 116  # of free text, at the start of a version 5 file
METRICS_TABLE = headed("a table of metrics", "slot,time_s,user,metric,value,unit")
_GROUPS = ("problem", "solution", "metrics", "poses", "links", "settings", "versions")


def stored_headset_mbps(file: h5py.File, rows: slice) -> np.ndarray:
    """(rows, N): each user's total, which a file does not store."""
    tile_mbps = dataset(file, "metrics/bitrate_mbps", (None, None))
    return headset_mbps(tile_mbps[rows], dataset(file, "problem/requests", (*tile_mbps.shape, None))[rows])


def _arrays(source: Path) -> tuple[dict[str, Any], list[str]]:
    """By their paths, with each group's attributes among them; and notes on what was left out."""
    with opened(source) as file:
        groups = [file[name] for name in _GROUPS if isinstance(file.get(name), h5py.Group)]
        nodes = {node.name[1:]: dataset(file, node.name[1:]) for group in groups for node in group.values()}
        nodes |= {"slot": dataset(file, "slot")} if "slot" in file else {}
        scene = read_stored_scene(file, source.parent) if "scenario" in file else None
        lacking = 0
        if scene and "problem/direct" not in nodes:
            lacking = channel_bytes(scene, len(dataset(file, "slot")))
        channels = lacking + sum(nodes[path].nbytes for name in CHANNELS if (path := f"problem/{name}") in nodes)
        rest = sum(node.nbytes for node in nodes.values()) + lacking - channels
        if rest > MAX_WHOLE_BYTES:
            raise InputError(f"it holds {rest / 1e9:.1f} GB, and an export at most {MAX_WHOLE_BYTES / 1e9:g} GB")
        fits = rest + channels <= 0.9 * MAX_WHOLE_BYTES
        found = {path: node[()] for path, node in nodes.items() if fits or path.rpartition("/")[2] not in CHANNELS}
        for group in groups:
            found |= {
                f"{group.name[1:]}/{name}": value if np.asarray(value).dtype.kind in "biufc" else text(value)
                for name, value in group.attrs.items()
            }
        if scene:  # written anew, since a result of an earlier release names the folders of its traces
            found["scenario"] = to_toml(for_sharing(scene))
        if "metrics" in file:
            found["metrics/headset_mbps"] = stored_headset_mbps(file, slice(None))
    for slot, problem in enumerate(read_problems(source) if lacking and fits else ()):
        for name in (*CHANNELS, *(MARGINS if problem.has_margin else ())):
            value = np.asarray(getattr(problem, name))
            if not slot:
                found[f"problem/{name}"] = np.empty((len(found["slot"]), *value.shape), value.dtype)
            found[f"problem/{name}"][slot] = value
    return found, [] if fits else [
        f"The channels ({channels / 1e9:.1f} GB) are left out; the HDF5 file has them, or rebuilds them."
    ]


def export_npz(source: Path, out: Path) -> list[str]:
    arrays, notes = _arrays(source)
    with replacing(out) as scratch:
        with scratch.open("wb") as file:
            np.savez(file, **arrays)
        with zipfile.ZipFile(scratch, "a") as archive:
            archive.comment = mark(ARRAYS).encode()
    return notes


def export_mat(source: Path, out: Path) -> list[str]:
    """A struct for each group. Whole numbers become doubles, since MATLAB would round whatever they multiply.

    The limiter counts from 1, as MATLAB's indices and the CSV's users do, and is NaN where there is no common stream.
    """
    import scipy.io

    (arrays, notes) = _arrays(source)
    variables = dict[str, Any]()
    if (limiter := arrays.get("metrics/limiter")) is not None:
        arrays["metrics/limiter"] = np.where(limiter >= 0, limiter + 1, np.nan)
    for path, value in arrays.items():
        group, _, name = path.rpartition("/")
        value = np.asarray(value, float) if np.asarray(value).dtype.kind in "iu" else value
        (variables.setdefault(group, {}) if group else variables)[name] = value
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


def _tidy(file: h5py.File, folder: Path) -> Iterator[dict[str, Any]]:
    slots, time_s = timeline(file, folder)
    shapes = {f"metrics/{name}": axes for name, axes in GROUPS["metrics"].items()} | {"solution/solve_seconds": ""}
    nodes = {
        path.partition("/")[2]: dataset(file, path, (len(slots), *[None] * bool(axes))) for path, axes in shapes.items()
    }
    for first in range(0, len(slots), _ROWS):
        block = {name: (node[first : first + _ROWS] + 0).tolist() for name, node in nodes.items()}
        block["headset_mbps"] = stored_headset_mbps(file, slice(first, first + _ROWS)).tolist()
        block["limiter"] = [user + 1 if user >= 0 else None for user in block["limiter"]]
        for row, slot in enumerate(slots[first : first + _ROWS].tolist()):
            when = {"slot": slot, "time_s": None if time_s is None else round(time_s[first + row], 9)}
            for name, values in block.items():
                each = enumerate(values[row], 1) if isinstance(values[row], list) else [(None, values[row])]
                unit = unit_of(name)
                yield from (
                    {**when, "user": user, "metric": name, "value": value, "unit": unit} for user, value in each
                )


def export_csv(source: Path, out: Path) -> list[str]:
    """Users count from 1, as in the window."""
    with opened(source) as file:
        write_csv(out, _tidy(file, source.parent))
    return []

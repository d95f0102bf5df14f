"""What is where in a Beamroom HDF5 file, and opening one safely."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

import h5py
import numpy as np

from beamroom.common.errors import InputError, naming
from beamroom.common.files import reason
from beamroom.model.metrics.quantities import QUANTITIES, STORED
from beamroom.model.validation import ARRAYS, CHANNELS, NUMBERS

FORMAT = "beamroom"
VERSION = 2
MAX_WHOLE_BYTES = 2_000_000_000  # of what has to be in memory all at once
_MOST_COMPRESSED = 1100  # deflate's best ratio, and a little more
_SPARE_BYTES = 1_000_000  # for the unfilled chunks of a small file
_BLOCK_BYTES = 8_000_000  # read at a time
# For each group, its datasets and their axes after the first, which counts slots, with one turn and one band.
GROUPS = {
    "problem": {name: axes.replace(",", "") for name, axes in ARRAYS.items()},
    "solution": {
        "beams": "Nt N+1",
        "phases": "L",
        "common_share": "I",
        "private_share": "N I",
        "bitrate_mbps": "N I",
        "served": "N",
        "utility": "",
        "solve_seconds": "",
    },
    "metrics": {name: "N" if quantity.is_by_user else "" for name, quantity in STORED.items()},
    "poses": {"head_m": "N xyz", "gaze_deg": "N lonlat"},
    "links": {
        **dict.fromkeys(("direct_db", "walls_db", "irs_db", "shadow_db", "head_db"), "N"),
        "panel_db": "N P",
        "panel_blocked_db": "N P",
        "feed_blocked_db": "P",
    },
}
# With several stations, /network has these, for A stations.
NETWORK = {
    **dict.fromkeys(("user_station", "in_handover", "interference"), "N"),
    **dict.fromkeys(("channel", "airtime", "antennas", "power_w"), "A"),
    **dict.fromkeys(("panel_station", "panel_elements"), "P"),
}
# MAT and NPZ files have them within the problem, so that nobody takes the channels without them.
NETWORK_VARIABLES = {f"network_{name}": name for name in NETWORK}
CONSTANTS = (*NUMBERS, "bitrates_mbps", "rate_cap", "turns", "turn_gap_s")  # the attributes of /problem
MARGINS = {"noise_margin": "N", "rate_margin": ""}  # of /problem, with CSI error
# With turns, /solution has these in place of its arrays of the same names.
BY_TURN = {
    "turn_share": "K",
    "beams": "K Nt S+1",
    "beam_user": "K S",
    "listens": "K N",
    "phases": "K L",
    "common_share": "K I",
    "common_parts": "K N",
}
UNDER_NOUM = ("common_split", "common_parts")  # the first without turns, and the second with them
FLAGS = ("lifted", "cap_per_stream")  # attributes of /solution, each set if it is so in any slot
# The units of arrays that are not in the table of metrics, by the endings of their names.
_UNITS = {
    "beams": "sqrt(W)",
    "phases": "rad",
    "missed_view": "fraction",
    "_seconds": "s",
    "_db": "dB",
    "_deg": "degree",
    "_m": "m",
    "_w": "W",
    **dict.fromkeys((*CHANNELS, "_share", "_split", "_parts", "_margin", "interference", "airtime"), "ratio"),
}


def problem_axes(has_subbands: bool) -> dict[str, str]:
    subbands = "B " if has_subbands else ""
    return GROUPS["problem"] | MARGINS | {name: subbands + GROUPS["problem"][name] for name in CHANNELS}


def solution_axes(has_turns: bool, has_subbands: bool) -> dict[str, str]:
    axes = GROUPS["solution"] | (BY_TURN if has_turns else {"common_split": "N I"})
    return axes | {"beams": axes["beams"].replace("Nt", "B Nt" if has_subbands else "Nt")}


def unit_of(name: str) -> str | None:
    """The unit of a stored array, by its name within its group. Indices, counts and flags have none."""
    if name in QUANTITIES:
        return QUANTITIES[name].unit
    return next((unit for ending, unit in _UNITS.items() if name.endswith(ending)), None)


def label(node: h5py.Dataset, axes: str) -> None:
    """Give a dataset its axes and its unit, which is 1 if it has none."""
    node.attrs.update(axes=axes, unit=unit_of(PurePosixPath(node.name).name) or "1")


def is_hdf5(path: str | Path) -> bool:
    return Path(path).suffix.lower() in (".h5", ".hdf5") or (Path(path).is_file() and h5py.is_hdf5(path))


def text(value: Any) -> str:
    """An attribute as text, whichever string type wrote it."""
    value = np.asarray(value).item() if np.size(value) == 1 else value
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def refuse_unsafe(file: h5py.File) -> None:
    """Raise an InputError if a file points outside itself, or declares an array larger than it could hold."""
    most_bytes = _MOST_COMPRESSED * file.id.get_filesize() + _SPARE_BYTES

    def fault(name: str, link: object) -> str | None:
        if not isinstance(link, h5py.HardLink):
            return f"/{name} is a link, and links are not followed"
        node = file[name]
        if not isinstance(node, h5py.Dataset):
            return None
        if node.is_virtual or node.external:
            return f"/{name} keeps its data in another file, which is not followed"
        declared = node.dtype.itemsize * max(math.prod(node.shape or ()), math.prod(node.chunks or ()))
        if declared > most_bytes:
            return f"/{name} declares {declared / 1e6:,.0f} MB, which is more than the file holds"
        return None

    if found := file.visititems_links(fault):
        raise InputError(found)


def version_of(file: h5py.File) -> int:
    """The format's version, or an InputError if it is not one that can be read."""
    if text(file.attrs.get("format")) != FORMAT:
        raise InputError(f'not a Beamroom file: its root lacks the attribute format = "{FORMAT}"')
    version = text(file.attrs.get("version")).removesuffix(".0")
    if version not in map(str, range(1, VERSION + 1)):
        words = f"it has format version {version}, and this Beamroom reads versions up to {VERSION}"
        if version.isdecimal() and int(version) > VERSION:
            words += ", so it needs a newer one"
        raise InputError(words)
    return int(version)


def solution_flags(file: h5py.File) -> dict[str, Any]:
    """The fields of `Solution` that a file states for all its slots."""
    stated = {"lifted": False, "cap_per_stream": version_of(file) == 1} | dict(file["solution"].attrs)
    for name in FLAGS:
        if np.size(stated[name]) != 1 or np.asarray(stated[name]).item() not in (0, 1):
            raise InputError(f"{name}: should be 1 or 0")
    return {name: bool(np.asarray(stated[name]).item()) for name in FLAGS}


@contextmanager
def opened(path: Path) -> Iterator[h5py.File]:
    """Open for reading. Any InputError from the block, and any damage that it meets, is given the file's name."""
    with naming(path):
        try:
            with h5py.File(path) as file:
                version_of(file)
                refuse_unsafe(file)
                yield file
        except InputError:
            raise
        except (OSError, LookupError, RuntimeError, TypeError, ValueError, OverflowError) as error:
            if isinstance(error, OSError) and error.errno:
                raise InputError(f"cannot read: {reason(error)}") from None
            raise InputError("it is cut short or damaged" if h5py.is_hdf5(path) else "not an HDF5 file") from None


def _fits(found: tuple[int, ...], wanted: tuple[int | None, ...]) -> bool:
    return len(found) == len(wanted) and all(size in (None, length) for size, length in zip(wanted, found, strict=True))


def _squeezed(shape: tuple[int, ...]) -> list[int]:
    return [size for size in shape if size != 1]


def dataset(file: h5py.File, name: str, shape: tuple[int | None, ...] | None = None) -> h5py.Dataset:
    """A numeric dataset, checked before anything is read. None in `shape` allows any length."""
    node = file.get(name)
    if not isinstance(node, h5py.Dataset) or node.shape is None:
        raise InputError(f"/{name} is missing")
    if node.dtype.kind not in "biufc":
        raise InputError(f"/{name} should hold numbers, not {node.dtype}")
    if shape is not None and not _fits(node.shape, shape):
        raise InputError(f"/{name} has the shape {node.shape}, and should have {shape}".replace("None", "any"))
    return node


def row_blocks(rows: range, row_bytes: int) -> Iterator[slice]:
    """These rows, a few megabytes at a time."""
    count = _BLOCK_BYTES // (row_bytes + 1) + 1
    for first in range(0, len(rows), count):
        block = rows[first : first + count]
        yield slice(block.start, block.stop, block.step)


def short_dataset(file: h5py.File, name: str, most: int, *shape: int) -> np.ndarray:
    """Read the whole of a dataset that has at most `most` rows, each of this shape."""
    node = dataset(file, name, (None, *shape))
    if len(node) > most:
        raise InputError(f"/{name} has {len(node):,} rows, and the limit is {most:,}")
    return node[()]


def shaped(file: h5py.File, name: str, shape: tuple[int, ...]) -> h5py.Dataset | np.ndarray:
    """As `dataset`, but axes of length 1 may have been dropped or added, as MATLAB does."""
    node = dataset(file, name)
    both_empty = node.size == math.prod(shape) == 0
    if node.shape != shape and (both_empty or _squeezed(node.shape) == _squeezed(shape)):
        return np.reshape(node[()], shape)
    return dataset(file, name, shape)

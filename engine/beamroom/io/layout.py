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
from beamroom.model.validation import ARRAYS, NUMBERS

FORMAT = "beamroom"
VERSION = 2
MAX_WHOLE_BYTES = 2_000_000_000  # of what has to be in memory all at once
_MOST_COMPRESSED = 1100  # deflate's best ratio, and a little more
_SPARE_BYTES = 1_000_000  # for the unfilled chunks of a small file
CHANNELS = ("direct", "irs_user", "bs_irs")
# For each group, its datasets and their axes after the first, which counts slots.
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
CONSTANTS = (*NUMBERS, "bitrates_mbps", "rate_cap", "turns", "turn_gap_s")  # the attributes of /problem
MARGINS = {"noise_margin": "N", "rate_margin": ""}  # of /problem, with CSI error
OPTIONAL = {"common_split": "N I", **MARGINS}  # the first is of /solution, under noum
# Version 1 did not store these. They are read as NaN, and stay so when its slots are saved again.
LATER_METRICS = ("metrics/quality_mbps", "metrics/supply_mbps")
# The units of arrays that are not in the table of metrics, by the endings of their names.
_UNITS = {
    "beams": "sqrt(W)",
    "phases": "rad",
    "_seconds": "s",
    "_db": "dB",
    "_deg": "degree",
    "_m": "m",
    **dict.fromkeys((*CHANNELS, "_share", "_split", "_margin"), "ratio"),
}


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


def _refuse_other_formats(file: h5py.File) -> None:
    if text(file.attrs.get("format")) != FORMAT:
        raise InputError(f'not a Beamroom file: its root lacks the attribute format = "{FORMAT}"')
    version = text(file.attrs.get("version"))
    if version.removesuffix(".0") not in map(str, range(1, VERSION + 1)):
        words = f"it has format version {version}, and this Beamroom reads versions up to {VERSION}"
        if version.isdecimal() and int(version) > VERSION:
            words += ", so it needs a newer one"
        raise InputError(words)


@contextmanager
def opened(path: Path) -> Iterator[h5py.File]:
    """Open for reading. Any InputError from the block, and any damage that it meets, is given the file's name."""
    with naming(path):
        try:
            with h5py.File(path) as file:
                _refuse_other_formats(file)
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


def stored_rows(file: h5py.File, name: str, shape: tuple[int, ...], rows: slice = slice(None)) -> np.ndarray:
    """Some slots of a result's dataset, whose whole `shape` is known."""
    if name in LATER_METRICS and name not in file:
        return np.broadcast_to(np.nan, shape)[rows]
    return dataset(file, name, shape)[rows]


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

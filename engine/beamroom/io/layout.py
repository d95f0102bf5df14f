"""What is where in a Beamroom HDF5 file, and opening one safely."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from beamroom.common.errors import InputError, naming
from beamroom.common.files import reason
from beamroom.model.validation import ARRAYS

FORMAT, VERSION = "beamroom", 1
MAX_WHOLE_BYTES = 2_000_000_000  # of what has to be in memory all at once
_MOST_COMPRESSED = 1100  # deflate's best ratio, and a little more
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
    "metrics": {
        **dict.fromkeys(("utility", "sum_rate", "distinct_rate", "common_rate", "limiter", "saturated"), ""),
        **dict.fromkeys(("served", "common_sinr", "private_sinr", "bitrate_mbps", "common_mbps"), "N"),
    },
    "poses": {"head_m": "N xyz", "gaze_deg": "N lonlat"},
    "links": {
        **dict.fromkeys(("direct_db", "walls_db", "irs_db", "shadow_db", "head_db"), "N"),
        "panel_db": "N P",
        "panel_blocked_db": "N P",
        "feed_blocked_db": "P",
    },
}
MARGINS = {"noise_margin": "N", "rate_margin": ""}  # of /problem, with CSI error
OPTIONAL = {"common_split": "N I", **MARGINS}  # the first is of /solution, under noum
_UNITS = {
    "beams": "sqrt(W)",
    "phases": "rad",
    "utility": "Mbps",
    "_rate": "bit/s/Hz",
    "_sinr": "ratio",
    "_mbps": "Mbps",
    "_seconds": "s",
    "_db": "dB",
    "_deg": "degree",
    "_m": "m",
    **dict.fromkeys((*CHANNELS, "_share", "_split", "_margin"), "ratio"),
}


def unit_of(name: str) -> str | None:
    return next((unit for ending, unit in _UNITS.items() if name.endswith(ending)), None)


def label(node: h5py.Dataset, axes: str) -> None:
    """Indices, counts and flags have the unit 1."""
    node.attrs.update(axes=axes, unit=unit_of(node.name) or "1")


def is_hdf5(path: str | Path) -> bool:
    return Path(path).suffix.lower() in (".h5", ".hdf5") or (Path(path).is_file() and h5py.is_hdf5(path))


def text(value: Any) -> str:
    """An attribute as text, whichever string type wrote it."""
    value = np.asarray(value).item() if np.size(value) == 1 else value
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def refuse_unsafe(file: h5py.File) -> None:
    """Nothing outside the file is followed, and no array may be larger than the file could hold."""
    most = _MOST_COMPRESSED * file.id.get_filesize() + 1_000_000

    def fault(name: str, link: object) -> str | None:
        if not isinstance(link, h5py.HardLink):
            return f"/{name} is a link, and links are not followed"
        if not isinstance(node := file[name], h5py.Dataset):
            return None
        if node.is_virtual or node.external:
            return f"/{name} keeps its data in another file, which is not followed"
        declared = node.dtype.itemsize * max(math.prod(node.shape or ()), math.prod(node.chunks or ()))
        return (
            f"/{name} declares {declared / 1e6:,.0f} MB, which is more than the file holds" if declared > most else None
        )

    if found := file.visititems_links(fault):
        raise InputError(found)


@contextmanager
def opened(path: Path) -> Iterator[h5py.File]:
    """Open for reading. Any InputError from the block, and any damage that it meets, is given the file's name."""
    with naming(path):
        try:
            with h5py.File(path) as file:
                if text(file.attrs.get("format")) != FORMAT:
                    raise InputError(f'not a Beamroom file: its root lacks the attribute format = "{FORMAT}"')
                if (version := text(file.attrs.get("version"))) not in (f"{VERSION}", f"{VERSION}.0"):
                    newer = ", so it needs a newer one" * (version.isdecimal() and int(version) > VERSION)
                    raise InputError(
                        f"it has format version {version}, and this Beamroom reads version {VERSION}{newer}"
                    )
                refuse_unsafe(file)
                yield file
        except InputError:
            raise
        except (OSError, LookupError, RuntimeError, TypeError, ValueError, OverflowError) as error:
            if isinstance(error, OSError) and error.errno:
                raise InputError(f"cannot read: {reason(error)}") from None
            raise InputError("it is cut short or damaged" if h5py.is_hdf5(path) else "not an HDF5 file") from None


def dataset(file: h5py.File, name: str, shape: tuple[int | None, ...] | None = None) -> h5py.Dataset:
    """A numeric dataset, checked before anything is read. None in `shape` allows any length."""
    node = file.get(name)
    if not isinstance(node, h5py.Dataset) or node.shape is None:
        raise InputError(f"/{name} is missing")
    if node.dtype.kind not in "biufc":
        raise InputError(f"/{name} should hold numbers, not {node.dtype}")
    if shape is not None and not (
        len(shape) == node.ndim and all(size in (None, found) for size, found in zip(shape, node.shape, strict=True))
    ):
        raise InputError(f"/{name} has the shape {node.shape}, and should have {shape}".replace("None", "any"))
    return node


def short_dataset(file: h5py.File, name: str, most: int, *shape: int) -> np.ndarray:
    node = dataset(file, name, (None, *shape))
    if len(node) > most:
        raise InputError(f"/{name} has {len(node):,} rows, and the limit is {most:,}")
    return node[()]


def shaped(file: h5py.File, name: str, shape: tuple[int, ...]) -> h5py.Dataset | np.ndarray:
    """As `dataset`, but axes of length 1 may have been dropped or added, as MATLAB does."""
    node = dataset(file, name)
    long, wanted = ([size for size in each if size != 1] for each in (node.shape, shape))
    if node.shape != shape and (long == wanted or node.size == math.prod(shape) == 0):
        return np.reshape(node[()], shape)
    return dataset(file, name, shape)

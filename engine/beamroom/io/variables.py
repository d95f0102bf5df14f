"""The variables of an NPZ or MAT file that make up a problem or a solution. The rest are only listed."""

import math
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np

from beamroom.common.errors import InputError
from beamroom.common.files import reason
from beamroom.io import mat5
from beamroom.io.layout import (
    BY_TURN,
    CONSTANTS,
    FLAGS,
    GROUPS,
    MARGINS,
    MAX_WHOLE_BYTES,
    NETWORK_VARIABLES,
    UNDER_NOUM,
    refuse_unsafe,
    text,
)
from beamroom.model.validation import ARRAYS

_NAMES = {
    "problem": (
        *ARRAYS,
        *CONSTANTS,
        "phase_bits",
        *MARGINS,
        *NETWORK_VARIABLES,
        "subbands",
        "slots_last",
        "air_interface",
    ),
    "solution": (*GROUPS["solution"], *BY_TURN, *UNDER_NOUM, *FLAGS, "scheme", "slots_last"),
    "viewing": ("slot_s", "headset_target_mbps", "slot_number", "missed_view"),
}
_MOST_LISTED = 30  # names in a message


class MatlabObject(NamedTuple):
    """A value that MATLAB keeps in an undocumented form, such as a string, a table or a date."""

    matlab_class: str


class Variables(NamedTuple):
    values: dict[str, Any]  # those of one group, by Beamroom's names
    keys: list[str]  # of all that the file has, as it spells them

    @property
    def listing(self) -> str:
        """The file's own names, for a message."""
        shown = [key.replace("/", ".") for key in self.keys[:_MOST_LISTED]]
        if len(self.keys) > _MOST_LISTED:
            shown.append(f"and {len(self.keys) - _MOST_LISTED:,} more")
        return ", ".join(shown) or "no variables"

    def arrays(self) -> dict[str, np.ndarray]:
        """The values as arrays: text for `scheme` and `air_interface`, and numbers for all others."""
        return {name: _array(name, value) for name, value in self.values.items()}


def _object_error(name: str, value: MatlabObject) -> InputError:
    if name == "scheme":
        remedy = "save it as characters, in single quotes: scheme = 'rs'"
    elif name.lower() in _NAMES:
        remedy = "save it as a struct"
    else:
        remedy = "save it as a plain array of numbers"
    return InputError(f"{name}: has the MATLAB class {value.matlab_class}, which only MATLAB can read; {remedy}")


def _array(name: str, value: Any) -> np.ndarray:
    if isinstance(value, MatlabObject):
        raise _object_error(name, value)
    array = np.asarray(value)
    if name == "scheme":
        if array.dtype.kind not in "US":
            raise InputError("scheme: should be plain text, such as 'rs', and not a number, a cell or a struct")
    elif name == "air_interface":
        if array.dtype.kind not in "US":
            raise InputError("air_interface: should be JSON text, as `beamroom export` writes it")
    elif array.dtype.kind not in "biufc":
        raise InputError(f"{name}: should be a full array of numbers, and not text, sparse, a cell or a struct")
    return array


def _wanted(key: str, group: str) -> str | None:
    """Beamroom's name for a key, if it has one. A name may stand alone or within its group, in any letter case."""
    *outer, name = key.lower().replace(".", "/").split("/")
    return name if name in _NAMES[group] and outer in ([], [group]) else None


def refuse_huge(sizes: Mapping[str, int]) -> None:
    """Raise an InputError if arrays of these sizes in bytes are too much to hold at once."""
    if (total := sum(sizes.values())) > MAX_WHOLE_BYTES:
        largest = max(sizes, key=lambda name: sizes[name])
        raise InputError(
            f"it declares {total / 1e9:,.1f} GB, most of it in {largest}, and the limit for this kind of file is "
            f"{MAX_WHOLE_BYTES / 1e9:g} GB; HDF5 has none, since it is read a slot at a time"
        )


# Each of the three readers returns all the file's keys, with None for those that it has not read.


def _npz(path: Path, group: str) -> dict[str, Any]:
    with zipfile.ZipFile(path) as archive:
        listed = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
        members = {key: member for key, member in listed.items() if _wanted(key, group)}
        sizes = {}
        for key, member in members.items():
            with archive.open(member) as stream:
                version = np.lib.format.read_magic(stream)
                read_header = (
                    np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
                )
                shape, _, dtype = read_header(stream)
            if dtype.hasobject:
                raise InputError(f"{key}: holds Python objects, which are never loaded; save a plain array")
            sizes[key] = math.prod(shape) * dtype.itemsize
        refuse_huge(sizes)
        if short := [key for key, size in sizes.items() if size > members[key].file_size]:
            raise InputError(f"{short[0]}: declares more data than the file holds")
        read = {key: np.lib.format.read_array(archive.open(member)) for key, member in members.items()}
        return dict.fromkeys(listed) | read


def _struct_fields(name: str, value: np.ndarray) -> dict[str, Any]:
    from scipy.io.matlab import MatlabOpaque

    if value.dtype.names is None or value.size != 1:
        raise InputError(f"{name}: should be one struct")
    fields = {f"{name}/{field}": value[field].item() for field in value.dtype.names}
    for key, field in fields.items():
        if isinstance(field, MatlabOpaque):
            *_, matlab_class, _contents = field.item()
            fields[key] = MatlabObject(text(matlab_class))
    return fields


def _mat_5(path: Path, group: str) -> dict[str, Any]:
    import scipy.io

    major_version, _ = scipy.io.matlab.matfile_version(path)
    if major_version == 0:  # version 4, which has plain matrices only
        listed = [mat5.Header(name, shape, 0) for name, shape, _ in scipy.io.whosmat(path)]
    else:
        listed = list(mat5.headers(path))
    wanted = [header for header in listed if header.name.lower() == group or _wanted(header.name, group)]
    refuse_huge({header.name: max(8 * math.prod(header.shape), header.size) for header in wanted})
    readable = [header.name for header in wanted if not header.object_class]
    loaded = scipy.io.loadmat(path, variable_names=readable, spmatrix=False)
    found: dict[str, Any] = dict.fromkeys(header.name for header in listed)
    for name, _, _, object_class in wanted:
        if object_class:
            found[name] = MatlabObject(object_class)
        elif name.lower() == group:
            del found[name]
            found |= _struct_fields(name, loaded[name])
        else:
            found[name] = loaded[name]
    return found


def _value_7_3(node: h5py.Dataset) -> np.ndarray:
    """MATLAB reverses the axes, stores a complex number as a pair, and an empty array as its shape."""
    values: Any = np.zeros(0) if node.attrs.get("MATLAB_empty") else np.asarray(node[()]).T
    if values.dtype.names:
        return values["real"] + 1j * values["imag"]
    if text(node.attrs.get("MATLAB_class")) == "char":
        return np.array("".join(map(chr, values.ravel())))
    return values


def _mat_7_3(path: Path, group: str) -> dict[str, Any]:
    with h5py.File(path) as file:
        refuse_unsafe(file)
        keys = []
        for outer, node in file.items():
            if outer.lower() == group and isinstance(node, h5py.Group):
                keys += [f"{outer}/{inner}" for inner in node]
            elif not outer.startswith("#"):  # those hold the contents of cells and objects
                keys.append(outer)
        found: dict[str, Any] = dict.fromkeys(keys)
        arrays = {}
        for key in keys:
            node = file[key]
            if "MATLAB_object_decode" in node.attrs or text(node.attrs.get("MATLAB_class")) == "string":
                found[key] = MatlabObject(text(node.attrs.get("MATLAB_class")))
            elif _wanted(key, group):
                if not isinstance(node, h5py.Dataset) or node.dtype.hasobject:
                    raise InputError(f"{key}: should be a full array, and not sparse, a cell or a struct")
                arrays[key] = node
        refuse_huge({key: node.nbytes for key, node in arrays.items()})
        return found | {key: _value_7_3(node) for key, node in arrays.items()}


def _read(path: Path, group: str) -> dict[str, Any]:
    is_npz = path.suffix.lower() == ".npz"
    try:
        path.open("rb").close()
        if is_npz:
            return _npz(path, group)
        return _mat_7_3(path, group) if h5py.is_hdf5(path) else _mat_5(path, group)
    except InputError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"cannot read: {reason(error)}") from None
    except Exception:  # each library has its own ways of failing on a damaged file
        hint = "an NPZ file" if is_npz else "a MAT file of version 5 to 7.3 (in Octave, save with -v7)"
        raise InputError(f"it is cut short or damaged, or is not {hint}") from None


def read_variables(path: Path, group: str) -> Variables:
    """Read what a file has of `group`, which is "problem" or "solution"."""
    read = _read(path, group)
    values = {}
    for key, value in read.items():
        if key.lower() == group and isinstance(value, MatlabObject):
            raise _object_error(key, value)
        if name := _wanted(key, group):
            if name in values:
                raise InputError(
                    "two of its variables have the same name, apart from letter case or a struct round one"
                )
            values[name] = value
    return Variables(values, list(read))

"""Arrays on disk, as safetensors with a description in JSON. Nothing in such a file can run."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from beamroom.common.errors import InputError, naming
from beamroom.common.files import reason, write_bytes

VERSION = 1


def _checksum(arrays: Mapping[str, np.ndarray]) -> str:
    digest = hashlib.sha256()
    for name in sorted(arrays):
        digest.update(name.encode() + arrays[name].tobytes())
    return digest.hexdigest()[:16]


def save_arrays(path: Path, kind: str, arrays: Mapping[str, np.ndarray], about: Mapping[str, Any]) -> None:
    plain = {name: np.array(array, order="C") for name, array in arrays.items()}
    description = json.dumps({"kind": kind, "version": VERSION, "checksum": _checksum(plain), **about})
    write_bytes(path, safetensors.numpy.save(plain, {"beamroom": description}))


def _check_description(about: Any, kind: str) -> None:
    if not isinstance(about, dict) or "kind" not in about:
        raise InputError("these weights are not Beamroom's")
    if about["kind"] != kind:
        raise InputError(f"it is a {about['kind']}, and not a {kind}")
    if about.get("version") != VERSION:
        raise InputError(f"it has version {about.get('version')}, and this Beamroom reads version {VERSION}")


def load_arrays(path: Path, kind: str, max_bytes: int) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """The arrays and the description of a file of that `kind`."""
    with naming(path):
        try:
            if (size := path.stat().st_size) > max_bytes:
                raise InputError(f"it is {size / 1e6:,.0f} MB, and a {kind} has at most {max_bytes / 1e6:,.0f} MB")
            with safe_open(path, "np") as file:
                about = json.loads((file.metadata() or {}).get("beamroom", "{}"))
                _check_description(about, kind)
                arrays = {name: np.array(file.get_tensor(name)) for name in file.keys()}  # noqa: SIM118
        except OSError as error:
            raise InputError(f"cannot read: {reason(error)}") from None
        except SafetensorError, json.JSONDecodeError, TypeError, AttributeError:  # the last two: a type NumPy lacks
            raise InputError("it is cut short, damaged, or not a safetensors file") from None
        for name, array in arrays.items():
            if not np.isfinite(array).all():
                raise InputError(f"it is damaged: {name} holds NaN or infinity")
        if about.get("checksum") != _checksum(arrays):
            raise InputError("it is damaged: its weights do not match their checksum")
    return arrays, about

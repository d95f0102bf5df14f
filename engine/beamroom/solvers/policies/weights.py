"""Tensors on disk, as safetensors with a description in JSON. Nothing in such a file can run."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from beamroom.common.errors import InputError, naming
from beamroom.common.files import reason, replacing

VERSION = 1


def save_tensors(path: Path, kind: str, tensors: Mapping[str, Tensor], about: Mapping[str, Any]) -> None:
    plain = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    description = json.dumps({"kind": kind, "version": VERSION, "checksum": checksum(plain), **about})
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.torch.save(plain, {"beamroom": description}))


def load_tensors(path: Path, kind: str, max_bytes: int) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors and the description of a file of that `kind`."""
    with naming(path):
        try:
            if (size := path.stat().st_size) > max_bytes:
                raise InputError(f"it is {size / 1e6:,.0f} MB, and a {kind} has at most {max_bytes / 1e6:,.0f} MB")
            with safe_open(path, "pt") as file:
                about = json.loads((file.metadata() or {}).get("beamroom", "{}"))
                if not isinstance(about, dict) or "kind" not in about:
                    raise InputError("these weights are not Beamroom's")
                if about["kind"] != kind:
                    raise InputError(f"it is a {about['kind']}, and not a {kind}")
                if about.get("version") != VERSION:
                    raise InputError(
                        f"it has version {about.get('version')}, and this Beamroom reads version {VERSION}"
                    )
                tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        except OSError as error:
            raise InputError(f"cannot read: {reason(error)}") from None
        except SafetensorError, json.JSONDecodeError:
            raise InputError("it is cut short, damaged, or not a safetensors file") from None
        for name, tensor in tensors.items():
            if not torch.isfinite(tensor.double()).all():
                raise InputError(f"it is damaged: {name} holds NaN or infinity")
        if about.get("checksum") != checksum(tensors):
            raise InputError("it is damaged: its weights do not match their checksum")
    return tensors, about


def checksum(tensors: Mapping[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].flatten().view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()[:16]


def prefixed(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}/{name}": tensor for name, tensor in tensors.items()}


def under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(f"{prefix}/"): t for name, t in tensors.items() if name.startswith(f"{prefix}/")}


def restore(network: nn.Module, tensors: Mapping[str, Tensor]) -> None:
    wanted = {name: tuple(tensor.shape) for name, tensor in network.state_dict().items()}
    found = {name: tuple(tensor.shape) for name, tensor in tensors.items()}
    for name in sorted(wanted.keys() | found.keys()):
        if wanted.get(name) != found.get(name):
            shapes = (found.get(name, "missing"), wanted.get(name, "no such part"))
            raise InputError("it is for another network: its {} is {}, where this one has {}".format(name, *shapes))
    network.load_state_dict(tensors)


def optimiser_tensors(optimiser: torch.optim.Optimizer) -> dict[str, Tensor]:
    return {
        f"{index}/{name}": t for index, state in optimiser.state_dict()["state"].items() for name, t in state.items()
    }


def restore_optimiser(optimiser: torch.optim.Optimizer, tensors: Mapping[str, Tensor]) -> None:
    indices = {name.partition("/")[0] for name in tensors}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": {int(i): under(i, tensors) for i in indices}})

"""Torch's tensors on disk, and their way into networks and optimisers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from beamroom.common.errors import InputError
from beamroom.numeric.weight_files import load_arrays, save_arrays


def save_tensors(path: Path, kind: str, tensors: Mapping[str, Tensor], about: Mapping[str, Any]) -> None:
    save_arrays(path, kind, {name: tensor.numpy(force=True) for name, tensor in tensors.items()}, about)


def load_tensors(path: Path, kind: str, max_bytes: int) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors and the description of a file of that `kind`."""
    arrays, about = load_arrays(path, kind, max_bytes)
    return {name: torch.tensor(array) for name, array in arrays.items()}, about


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

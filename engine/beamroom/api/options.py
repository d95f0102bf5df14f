"""The keywords that several public functions share."""

from pathlib import Path
from typing import TypedDict, cast

from beamroom.model.schemes import Scheme
from beamroom.solvers.settings import Device, Effort, Phases, Settings


class SolverOptions(TypedDict, total=False):
    """How to solve, as the commands' options of the same names."""

    solver: str | Path  # a built-in one, FILE.py:FUNCTION, or a trained FILE.safetensors
    scheme: Scheme
    objective: str
    effort: Effort
    device: Device
    phases: Phases


def settings_from(options: SolverOptions) -> Settings:
    return Settings(**cast(dict, options))

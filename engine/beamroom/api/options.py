"""The keywords that several public functions share."""

from pathlib import Path
from typing import Any, TypedDict

from beamroom.model.schemes import Scheme, default_scheme
from beamroom.scenario.standards import AirInterface
from beamroom.solvers.settings import Device, Effort, Phases, Settings


class SolverOptions(TypedDict, total=False):
    """How to solve, as the commands' options of the same names."""

    solver: str | Path  # a built-in one, FILE.py:FUNCTION, or a trained FILE.safetensors
    scheme: Scheme | None  # by default rs, or unicast under a radio standard
    objective: str
    effort: Effort
    device: Device
    phases: Phases


def settings_from(options: SolverOptions, standard: AirInterface | None) -> Settings:
    chosen: dict[str, Any] = {**options, "scheme": options.get("scheme") or default_scheme(standard)}
    return Settings(**chosen)

"""Trained policies as solvers."""

from pathlib import Path

from beamroom.solvers.relaxation import FINISHING
from beamroom.solvers.scheduling import SHARING
from beamroom.solvers.solver import Solver

TRAINED_ON = {"users": range(2, 17), "antennas": range(2, 17), "elements": range(4097)}


def _policy(name: str, file: Path | None = None) -> Solver:
    return Solver(
        name,
        "beamroom.solvers.policies.policy:load",
        objectives=("utility", "sum-rate"),
        runs_on_cuda=True,
        trained_on=TRAINED_ON,
        compiled_parts=(FINISHING, SHARING, "beamroom.solvers.policies.exercise:transition"),
        step="Decision epoch",
        file=file,
    )


def trained_file(name: str) -> Solver | None:
    """The solver that FILE.safetensors names."""
    return _policy(name, Path(name).expanduser()) if name.lower().endswith(".safetensors") else None


GRAIL = _policy("grail")
SUPERVISED = _policy("supervised")

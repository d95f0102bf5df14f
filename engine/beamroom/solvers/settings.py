"""What a user can choose about solving. Importing this loads no solver."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal, get_args

from beamroom.common.errors import InputError
from beamroom.model.objectives import OBJECTIVES, UTILITY, Objective
from beamroom.model.schemes import Scheme
from beamroom.solvers.registry import BUILT_IN, DEFAULT, STORED, solver_named
from beamroom.solvers.solver import Solver

Effort = Literal["preview", "live", "thorough"]
Device = Literal["auto", "cpu", "cuda"]
Phases = Literal["optimised", "random", "off"]


def _require(setting: str, value: str, choices: Collection[str]) -> None:
    if value not in tuple(choices):
        raise InputError(f"{setting}: {value!r} is not one of {', '.join(choices)}")


@dataclass(frozen=True)
class Settings:
    """Names only, so that settings can be stored and sent. `solver_of` and `objective_of` give what they name."""

    solver: str = DEFAULT.name  # a built-in one, FILE.py:FUNCTION, or a trained FILE.safetensors
    scheme: Scheme = "rs"
    objective: str = UTILITY.name
    effort: Effort = "live"
    device: Device = "auto"
    phases: Phases = "optimised"

    def __post_init__(self) -> None:
        name = str(self.solver)
        object.__setattr__(self, "solver", name.lower() if name.lower() in BUILT_IN else name)
        solver = solver_of(self)
        _require("scheme", self.scheme, get_args(Scheme))
        _require("objective", self.objective, OBJECTIVES)
        _require("effort", self.effort, get_args(Effort))
        _require("device", self.device, get_args(Device))
        _require("phases", self.phases, get_args(Phases))
        _require(f"scheme, for {self.solver_label}", self.scheme, solver.schemes)
        _require(f"objective, for {self.solver_label}", self.objective, objectives_for(solver))

    @property
    def solver_label(self) -> str:
        """The solver without its folder."""
        return re.split(r"[/\\]", self.solver)[-1]

    @property
    def runs_on(self) -> str:
        """The device for plain problems. `auto` is the CPU, and so is a preview, which is over before a GPU begins."""
        if self.device == "cuda" and self.effort != "preview" and solver_of(self).runs_on_cuda:
            return "cuda"
        return "cpu"

    def with_quick_solver(self) -> Settings:
        """These settings, with the default solver in place of one that may be slow or is not at hand."""
        return self if solver_of(self).is_quick else replace(self, solver=DEFAULT.name)

    def for_preview(self) -> Settings:
        return replace(self.with_quick_solver(), effort="preview")

    def resolved(self) -> Settings:
        """These settings with the solver's file named in full, so that a process in another folder finds it."""
        solver = solver_of(self)
        if solver.file is None:
            return self
        if solver.is_own_code:
            return replace(self, solver=f"{solver.file.resolve()}:{self.solver.rpartition(':')[2]}")
        return replace(self, solver=str(solver.file.resolve()))

    def as_stored(self) -> Settings:
        """These settings as read from a file, which must never make Beamroom run or load another file."""
        return replace(self, solver=self.solver + STORED) if solver_of(self).file else self


def solver_of(settings: Settings) -> Solver:
    return solver_named(settings.solver)


def objectives_for(solver: Solver) -> list[str]:
    """The objectives that `solver` climbs. It declares each by its name or by its family."""
    declared = solver.objectives or OBJECTIVES
    return [name for name, objective in OBJECTIVES.items() if name in declared or objective.family in declared]


def objective_of(settings: Settings) -> Objective:
    return OBJECTIVES[settings.objective]

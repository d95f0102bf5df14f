"""What a user can choose about solving. Importing this loads no solver."""

import re
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Literal, get_args

from beamroom.common.errors import InputError

SOLVERS = ("fast", "ao", "ao-sdr", "grail", "supervised")
POLICIES = ("grail", "supervised")
Scheme = Literal["rs", "noum", "unicast"]
Objective = Literal["utility", "sum-rate"]
Effort = Literal["preview", "live", "thorough"]
Device = Literal["auto", "cpu", "cuda"]
Phases = Literal["optimised", "random", "off"]
_OWN_CODE = re.compile(r"(?P<file>.+\.py):(?P<function>\w+)", re.IGNORECASE)
_STORED = " (stored)"


@dataclass(frozen=True)
class Settings:
    solver: str = "fast"  # one of SOLVERS, FILE.py:FUNCTION, or a trained FILE.safetensors
    scheme: Scheme = "rs"
    objective: Objective = "utility"
    effort: Effort = "live"
    device: Device = "auto"
    phases: Phases = "optimised"

    @property
    def own_code(self) -> tuple[Path, str] | None:
        """The file and the function, where the solver is the user's."""
        found = _OWN_CODE.fullmatch(self.solver)
        return (Path(found["file"]).expanduser(), found["function"]) if found else None

    @property
    def is_policy(self) -> bool:
        return self.solver in POLICIES or self.solver.lower().endswith(".safetensors")

    @property
    def solver_file(self) -> Path | None:
        """The user's code or weights."""
        if self.own_code:
            return self.own_code[0]
        return Path(self.solver).expanduser() if self.is_policy and self.solver not in POLICIES else None

    @property
    def is_stored(self) -> bool:
        """Whether the solver is only the name of one that a file's results came from."""
        return self.solver.endswith(_STORED)

    @property
    def is_quick(self) -> bool:
        """Whether the solver is at hand, and sure to answer in a moment."""
        return not (self.solver == "ao-sdr" or self.own_code or self.is_stored)

    @property
    def solver_label(self) -> str:
        """The solver without its folder."""
        return re.split(r"[/\\]", self.solver)[-1]

    @property
    def runs_on(self) -> str:
        """`auto` means the CPU until a GPU is measured to win. A preview is over before a GPU would have begun."""
        capable = self.solver in ("fast", "ao") or self.is_policy
        return "cuda" if self.device == "cuda" and self.effort != "preview" and capable else "cpu"

    def for_preview(self) -> "Settings":
        """A solver with no quick mode of its own borrows that of `fast`."""
        return replace(self, effort="preview", solver=self.solver if self.is_quick else "fast")

    def resolved(self) -> "Settings":
        """With the solver's file named in full, so that a process in another folder finds it."""
        function = f":{self.own_code[1]}" if self.own_code else ""
        return replace(self, solver=f"{self.solver_file.resolve()}{function}") if self.solver_file else self

    def as_stored(self) -> "Settings":
        """For settings read from a file, which must never make Beamroom run or load another file."""
        return self if self.solver in SOLVERS or self.is_stored else replace(self, solver=self.solver + _STORED)

    def __post_init__(self) -> None:
        object.__setattr__(self, "solver", str(self.solver))
        if self.solver.lower() in SOLVERS:
            object.__setattr__(self, "solver", self.solver.lower())
        elif not (self.own_code or self.is_policy or self.is_stored):
            raise InputError(
                f"solver: {self.solver!r} is not one of {', '.join(SOLVERS)}, nor FILE.py:FUNCTION or FILE.safetensors"
            )
        for field in fields(self):
            value, choices = getattr(self, field.name), get_args(field.type)
            if choices and value not in choices:
                raise InputError(f"{field.name}: {value!r} is not one of {', '.join(choices)}")

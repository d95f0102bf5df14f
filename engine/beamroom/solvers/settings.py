"""What a user can choose about solving. Importing this loads no solver."""

from dataclasses import dataclass, fields
from typing import Literal, get_args

from beamroom.errors import InputError

Solver = Literal["fast"]
Scheme = Literal["rs", "unicast"]
Objective = Literal["utility", "sum-rate"]
Effort = Literal["preview", "live", "thorough"]
Device = Literal["auto", "cpu", "cuda"]


@dataclass(frozen=True)
class Settings:
    solver: Solver = "fast"
    scheme: Scheme = "rs"
    objective: Objective = "utility"
    effort: Effort = "live"
    device: Device = "auto"

    @property
    def runs_on(self) -> str:
        """`auto` means the CPU until a GPU is measured to win. A preview is over before a GPU would have begun."""
        return "cuda" if self.device == "cuda" and self.effort != "preview" else "cpu"

    def __post_init__(self) -> None:
        for field in fields(self):
            value, choices = getattr(self, field.name), get_args(field.type)
            if value not in choices:
                raise InputError(f"{field.name}: {value!r} is not one of {', '.join(choices)}")

"""What a study provides. Scoring, training, export, `reproduce` and the window work from this alone."""

import difflib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError
from torch import Tensor

from beamroom.common.errors import InputError
from beamroom.papers.studies.curves import Curves
from beamroom.papers.studies.scores import Scores
from beamroom.papers.studies.trained import Model
from beamroom.plotting.chart import Chart
from beamroom.scenario.mistakes import error_from
from beamroom.video.traces import Recording

TRAINING, VALIDATION, HELD_OUT = range(3)  # random streams, so that no score comes from a draw that was trained on


class Run(NamedTuple):
    """The training of one learner from one seed."""

    learner: str
    seed: int
    system: Any
    recipe: Any
    recording: Recording | None = None


class Claim(NamedTuple):
    where: str
    claim: str
    holds: bool
    found: str


class Findings(NamedTuple):
    charts: dict[str, Chart]  # by file name
    claims: list[Claim]


def settings_of[SectionType: BaseModel](section: type[SectionType], values: Mapping[str, Any]) -> SectionType:
    refuse_unknown(values, list(section.model_fields))
    try:
        return section.model_validate(dict(values))
    except ValidationError as error:
        raise error_from(error.errors()[0]) from None


def changed[SectionType: BaseModel](settings: SectionType, **changes: Any) -> SectionType:
    return settings_of(type(settings), settings.model_dump() | changes)


def refuse_unknown(values: Mapping[str, Any], known: list[str]) -> None:
    for key in values:
        if key not in known:
            near = difflib.get_close_matches(key, known, 1)
            hint = f"did you mean {near[0]}?" if near else f"the keys are {', '.join(known)}"
            raise InputError(f"{key}: unknown key; {hint}")


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    system: type[BaseModel]
    recipe: type[BaseModel]  # its keys differ from the system's
    presets: Mapping[str, Mapping[str, Any]]  # changes to either
    learners: tuple[str, ...]
    learn: Callable[[Run], tuple[dict[str, Tensor], Curves]]
    score: Callable[[Any, Model, Recording | None], Scores]
    training_chart: Callable[[Model], Chart]
    figures: Mapping[str, Callable[[Model], Findings]]
    with_traces: Mapping[str, Any] | None = None  # what giving head traces changes, if the study can use them

    def settings(self, preset: str, changes: Mapping[str, Any], traces: bool = False) -> tuple[Any, Any]:
        """Make the system and the recipe from a preset, with changes to either."""
        if preset not in self.presets:
            raise InputError(f"{self.name} has no preset {preset!r}; it has {', '.join(self.presets)}")
        if traces and self.with_traces is None:
            raise InputError(f"{self.name} does not use head traces")
        values = dict(self.presets[preset])
        if traces:
            values.update(self.with_traces or {})
        values.update(changes)
        refuse_unknown(values, [*self.system.model_fields, *self.recipe.model_fields])
        of_system = {key: value for key, value in values.items() if key in self.system.model_fields}
        of_recipe = {key: value for key, value in values.items() if key in self.recipe.model_fields}
        return settings_of(self.system, of_system), settings_of(self.recipe, of_recipe)

"""A study's trained learners, for every seed, with their settings and training curves, in one file."""

from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import torch
from pydantic import BaseModel, Field, ValidationError
from torch import Tensor

from beamroom.common.errors import InputError, naming
from beamroom.model.estimate import Estimate
from beamroom.papers.studies.curves import Curves
from beamroom.papers.studies.definition import Study, settings_of
from beamroom.papers.studies.scores import range_of
from beamroom.plotting.chart import Chart, Point
from beamroom.scenario.editing import error_from
from beamroom.solvers.policies.weights import load_tensors, save_tensors, under

_MAX_BYTES = 500_000_000


class _About(BaseModel, allow_inf_nan=False):
    system: dict[str, Any]
    recipe: dict[str, Any]
    seeds: list[int] = Field(min_length=1)
    audience: str
    curves: dict[str, dict[str, list[Annotated[float, Field(gt=-1e100, lt=1e100)]]]]
    seconds: float


@dataclass(eq=False)
class Model:
    study: str
    system: Any  # what it was trained on
    recipe: Any
    seeds: list[int]
    audience: str = ""  # the head traces that it was trained on, if any
    tensors: dict[str, Tensor] = field(default_factory=dict)  # under LEARNER/SEED
    curves: dict[str, Curves] = field(default_factory=dict)  # by LEARNER/SEED
    seconds: float = 0.0  # of CPU time in training

    def weights(self, learner: str) -> list[dict[str, Tensor]]:
        return [under(f"{learner}/{seed}", self.tensors) for seed in self.seeds]

    def curve(self, learner: str, figure: str) -> np.ndarray:
        """(seeds, checks)."""
        return np.array([self.curves[f"{learner}/{seed}"][figure] for seed in self.seeds])

    def chart(self, learners: tuple[str, ...], figure: str, x_label: str, y_label: str) -> Chart:
        series = {
            learner: [
                Point(round(x), Estimate.of(each, range_of(figure)))
                for x, each in zip(self.curve(learner, "x")[0], self.curve(learner, figure).T, strict=True)
            ]
            for learner in learners
        }
        return Chart(x_label, y_label, series, caption=f"95% intervals, {len(self.seeds)} training seeds")

    def save(self, path: Path, kind: str = "model") -> None:
        about = {"system": self.system.model_dump(), "recipe": self.recipe.model_dump(), "seeds": self.seeds}
        about |= {"audience": self.audience, "curves": self.curves, "seconds": self.seconds}
        save_tensors(path, f"{self.study} {kind}", self.tensors, about)


def load_model(study: Study, path: str | Path | None = None, kind: str = "model") -> Model:
    """The shipped one by default."""
    path = Path(path or str(resources.files("beamroom_models") / f"{study.name}.safetensors")).expanduser()
    torch.set_num_threads(1)  # the tensors are so small that threads only wait for each other
    tensors, about = load_tensors(path, f"{study.name} {kind}", _MAX_BYTES)
    with naming(path):
        try:
            stored = _About.model_validate(about)
        except ValidationError as error:
            raise InputError(f"it is damaged: {error_from(error.errors()[0])}") from None
        system = settings_of(study.system, stored.system)
        recipe = settings_of(study.recipe, stored.recipe)
        model = Model(study.name, system, recipe, stored.seeds, stored.audience, tensors, stored.curves, stored.seconds)
        if kind == "model":
            try:
                whole = all(all(model.weights(learner)) for learner in study.learners) and study.training_chart(model)
            except (LookupError, ValueError):
                whole = False
            if not whole:
                raise InputError("it is damaged: it lacks a learner's weights or training curves")
    return model

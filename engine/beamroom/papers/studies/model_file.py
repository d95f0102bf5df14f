"""A study's `Model` in one safetensors file."""

from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal

import torch
from pydantic import BaseModel, Field, ValidationError

from beamroom.common.errors import InputError, naming
from beamroom.papers.studies.definition import Study, settings_of
from beamroom.papers.studies.trained import Model
from beamroom.scenario.mistakes import error_from
from beamroom.solvers.policies.weights import load_tensors, save_tensors

_MAX_BYTES = 500_000_000
FileKind = Literal["model", "checkpoint"]  # a checkpoint may lack some learners


class _Description(BaseModel, allow_inf_nan=False):
    system: dict[str, Any]
    recipe: dict[str, Any]
    seeds: list[int] = Field(min_length=1)
    audience: str
    curves: dict[str, dict[str, list[Annotated[float, Field(gt=-1e100, lt=1e100)]]]]
    seconds: float


def save_model(model: Model, path: Path, kind: FileKind = "model") -> None:
    description = {
        "system": model.system.model_dump(),
        "recipe": model.recipe.model_dump(),
        "seeds": model.seeds,
        "audience": model.audience,
        "curves": model.curves,
        "seconds": model.seconds,
    }
    save_tensors(path, f"{model.study} {kind}", model.tensors, description)


def _is_whole(study: Study, model: Model) -> bool:
    """Whether every learner has its weights and its training curves, from every seed."""
    try:
        study.training_chart(model)
    except LookupError, ValueError:
        return False
    return all(all(model.weights(learner)) for learner in study.learners)


def load_model(study: Study, path: str | Path | None = None, kind: FileKind = "model") -> Model:
    """Read and check a file, which is the shipped model by default."""
    path = Path(path or str(resources.files("beamroom_models") / f"{study.name}.safetensors")).expanduser()
    torch.set_num_threads(1)  # the tensors are so small that threads only wait for each other
    tensors, description = load_tensors(path, f"{study.name} {kind}", _MAX_BYTES)
    with naming(path):
        try:
            stored = _Description.model_validate(description)
        except ValidationError as error:
            raise InputError(f"it is damaged: {error_from(error.errors()[0])}") from None
        system = settings_of(study.system, stored.system)
        recipe = settings_of(study.recipe, stored.recipe)
        model = Model(study.name, system, recipe, stored.seeds, stored.audience, tensors, stored.curves, stored.seconds)
        if kind == "model" and not _is_whole(study, model):
            raise InputError("it is damaged: it lacks a learner's weights or training curves")
    return model

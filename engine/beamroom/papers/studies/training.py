"""Training a study: each learner from each seed as a job of its own, gathered into one file with its card."""

import json
import platform
import shlex
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from beamroom.common import jobs, progress
from beamroom.common.errors import InputError
from beamroom.papers.studies.catalogue import study_named
from beamroom.papers.studies.curves import Curves
from beamroom.papers.studies.definition import Run, Study
from beamroom.papers.studies.model_file import load_model, save_model
from beamroom.papers.studies.scores import Scores
from beamroom.papers.studies.trained import Model, run_key
from beamroom.solvers.policies.recipe import checkpoint_path
from beamroom.solvers.policies.weights import prefixed
from beamroom.training.card import card_text
from beamroom.training.outputs import save_card
from beamroom.video.traces import Recording


class _Learned(NamedTuple):
    """What a worker sends back."""

    weights: dict[str, np.ndarray]
    curves: Curves
    cpu_seconds: float


def _learn(task: tuple[str, Run]) -> _Learned:
    torch.set_num_threads(1)
    started = time.process_time()
    name, run = task
    tensors, curves = study_named(name).learn(run)
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise InputError(f"{run.learner} diverged; try a lower learning rate")
    arrays = {key: tensor.numpy() for key, tensor in tensors.items()}
    return _Learned(arrays, curves, time.process_time() - started)


def _choices_of(model: Model) -> dict[str, object]:
    return dict(model.system) | dict(model.recipe) | {"the seeds": model.seeds, "the traces": model.audience or "none"}


def _resumed(study: Study, wanted: Model, path: Path) -> Model:
    """The checkpoint at `path`, which must be of the same training, or `wanted` if there is none."""
    if not path.exists():
        return wanted
    found = load_model(study, path, "checkpoint")
    asked = _choices_of(wanted)
    differences = [f"{key} = {value}" for key, value in _choices_of(found).items() if value != asked[key]]
    if differences:
        raise InputError(
            f"{path}: that training had {', '.join(differences)}; give the same to resume it, or choose another output"
        )
    return found


def train_learners(
    study: Study,
    system: Any,
    recipe: Any,
    first_seed: int,
    recording: Recording | None,
    out: Path,
    workers: int | None = None,
) -> Model:
    """Train the learners that the checkpoint beside `out` lacks, and save them all in `out`."""
    audience = f"{recording.format}, video {recording.video}" if recording else ""
    seeds = list(range(first_seed, first_seed + recipe.seeds))
    checkpoint = checkpoint_path(out)
    model = _resumed(study, Model(study.name, system, recipe, seeds, audience), checkpoint)
    save_model(model, checkpoint, "checkpoint")  # so that a folder that cannot be written is found at once
    runs = [Run(learner, seed, system, recipe, recording) for learner in study.learners for seed in seeds]
    tasks = [(study.name, run) for run in runs if run_key(run.learner, run.seed) not in model.curves]
    started = time.perf_counter()

    def report(done_now: int) -> None:
        doing = f"{len(model.curves)} of {len(runs)} learners trained"
        fraction = len(model.curves) / len(runs)
        progress.report(progress.Progress.since(started, done_now, len(tasks) - done_now, fraction, doing))

    report(0)
    for done, ((_, run), learned) in enumerate(jobs.run_job(_learn, tasks, workers=workers), 1):
        key = run_key(run.learner, run.seed)
        model.tensors |= prefixed(key, {name: torch.as_tensor(array) for name, array in learned.weights.items()})
        model.curves[key] = learned.curves
        model.seconds += learned.cpu_seconds
        save_model(model, checkpoint, "checkpoint")
        report(done)
    save_model(model, out)
    return model


def command_for(name: str, seed: int, preset: str, changes: Mapping[str, object], out: Path) -> str:
    """The command line that repeats a training."""
    words = ["beamroom", "train", name, "--seed", str(seed)]
    if preset != "default":
        words += ["--preset", preset]
    for key, value in changes.items():
        words += ["--set", f"{key}={json.dumps(value)}"]
    return shlex.join([*words, "--out", out.name])


def write_card(study: Study, model: Model, scores: Scores, command: str, out: Path) -> None:
    trained_on = "simulated draws"
    if model.audience:
        trained_on += f", with the head traces of {model.audience}"
    facts = {
        "Study": study.title,
        "Command": f"`{command}`",
        "Learners": f"{', '.join(study.learners)}; each from the seeds {', '.join(map(str, model.seeds))}",
        "Training time": f"{model.seconds / 60:.1f} min of CPU time in all, on {platform.machine()}",
        "Recipe": ", ".join(f"{key} = {value}" for key, value in model.recipe),
        "Trained on": trained_on,
        "System": ", ".join(f"{key} = {value}" for key, value in model.system),
    }
    about = [f"{scores.caption}. A learner's figures are means over its seeds.", *scores.notes]
    save_card(out, card_text(out.stem, facts, about, scores.table()))

"""`beamroom train STUDY`: each learner from each seed as a job of its own, gathered into one file with its card."""

import json
import platform
import shlex
import time
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch

from beamroom.common import jobs, progress
from beamroom.common.errors import InputError
from beamroom.common.files import replacing
from beamroom.papers.studies.catalogue import study_named
from beamroom.papers.studies.curves import Curves
from beamroom.papers.studies.definition import Run, Study
from beamroom.papers.studies.model_file import Model, load_model
from beamroom.papers.studies.running import recording_of
from beamroom.papers.studies.scores import Scores
from beamroom.solvers.policies.recipe import checkpoint_path
from beamroom.solvers.policies.weights import prefixed
from beamroom.training.policies import card_path, card_text, check_output


def _learn(task: tuple[str, Run]) -> tuple[dict[str, np.ndarray], Curves, float]:
    torch.set_num_threads(1)
    started = time.process_time()
    (name, run) = task
    tensors, curves = study_named(name).learn(run)
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise InputError(f"{run.learner} diverged; try a lower learning rate")
    return {key: tensor.numpy() for key, tensor in tensors.items()}, curves, time.process_time() - started


def _described(model: Model) -> dict[str, Any]:
    return dict(model.system) | dict(model.recipe) | {"the seeds": model.seeds, "the traces": model.audience or "none"}


def _resumed(study: Study, wanted: Model, path: Path) -> Model:
    if not path.exists():
        return wanted
    found = load_model(study, path, "checkpoint")
    asked = _described(wanted)
    if was := [f"{key} = {value}" for key, value in _described(found).items() if value != asked[key]]:
        raise InputError(
            f"{path}: that training had {', '.join(was)}; give the same to resume it, or choose another output"
        )
    return found


def _card(study: Study, model: Model, scores: Scores, command: str, name: str) -> str:
    facts = {
        "Study": study.title,
        "Command": f"`{command}`",
        "Learners": f"{', '.join(study.learners)}; each from the seeds {', '.join(map(str, model.seeds))}",
        "Training time": f"{model.seconds / 60:.1f} min of CPU time in all, on {platform.machine()}",
        "Recipe": ", ".join(f"{key} = {value}" for key, value in model.recipe),
        "Trained on": "simulated draws" + f", with the head traces of {model.audience}" * bool(model.audience),
        "System": ", ".join(f"{key} = {value}" for key, value in model.system),
        "Versions": ", ".join(f"{name} {version(name)}" for name in ("beamroom", "torch")),
    }
    about = [f"{scores.caption}. A learner's figures are means over its seeds.", *scores.notes]
    return card_text(name, facts, about, scores.table())


def train_study(
    name: str,
    out: str | Path,
    changes: Mapping[str, Any] | None = None,
    *,
    preset: str = "default",
    seed: int = 0,
    traces: str | Path | None = None,
    video: str | None = None,
    workers: int | None = None,
    force: bool = False,
) -> Scores:
    """Train a study's learners into `out`, or resume doing so, and score them."""
    study = study_named(name)
    out = Path(out)
    changes = changes or {}
    system, recipe = study.settings(preset, changes, bool(traces))
    if not 0 <= seed < 2**31:
        raise InputError(f"seed: must be from 0 to {2**31 - 1}")
    check_output(out, force)
    recording = recording_of(traces, video)
    audience = f"{recording.format}, video {recording.video}" if recording else ""
    wanted = Model(name, system, recipe, list(range(seed, seed + recipe.seeds)), audience)
    model = _resumed(study, wanted, checkpoint_path(out))
    model.save(checkpoint_path(out), "checkpoint")  # so that a folder that cannot be written is found at once
    runs = [Run(learner, each, system, recipe, recording) for learner in study.learners for each in model.seeds]
    left = [(name, run) for run in runs if f"{run.learner}/{run.seed}" not in model.curves]
    started = time.perf_counter()
    progress.report(
        progress.Progress(len(model.curves) / len(runs), f"{len(model.curves)} of {len(runs)} learners trained")
    )
    for done, ((_, run), (arrays, curves, seconds)) in enumerate(jobs.run_job(_learn, left, workers=workers), 1):
        key = f"{run.learner}/{run.seed}"
        model.tensors |= prefixed(key, {part: torch.as_tensor(array) for part, array in arrays.items()})
        model.curves[key], model.seconds = curves, model.seconds + seconds
        model.save(checkpoint_path(out), "checkpoint")
        doing = f"{len(model.curves)} of {len(runs)} learners trained"
        progress.report(progress.Progress.since(started, done, len(left) - done, len(model.curves) / len(runs), doing))
    model.save(out)
    scores = study.score(system, model, recording)
    words = ["beamroom", "train", name, "--seed", str(seed), *["--preset", preset] * (preset != "default")]
    words += [word for key, value in changes.items() for word in ("--set", f"{key}={json.dumps(value)}")]
    with replacing(card_path(out)) as scratch:
        scratch.write_text(_card(study, model, scores, shlex.join([*words, "--out", out.name]), out.stem), "utf-8")
    return scores

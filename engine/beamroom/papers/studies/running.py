"""`beamroom study`: every method of a study, on draws that no learner was trained on."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from beamroom.common.errors import InputError
from beamroom.common.outputs import claim_folder
from beamroom.io.sources import open_scene
from beamroom.papers.studies.catalogue import study_named
from beamroom.papers.studies.model_file import load_model
from beamroom.papers.studies.scores import Scores
from beamroom.video.traces import Recording


class Scoring(NamedTuple):
    name: str
    system: Any
    model: str | Path | None = None
    recording: Recording | None = None


def run_scoring(scoring: Scoring) -> Scores:
    definition = study_named(scoring.name)
    model = load_model(definition, scoring.model)
    scores = definition.score(scoring.system, model, scoring.recording)
    trained = [
        f"{key} = {value}"
        for key, value in model.system
        if value != getattr(scoring.system, key) and not key.startswith("held_out")
    ]
    if trained and all(learner in scores.samples for learner in definition.learners[:1]):
        scores.notes.append(f"The learners were trained with {', '.join(trained)}, and are used as they are.")
    return scores


def recording_of(traces: str | Path | None, video: str | None) -> Recording | None:
    if video and not traces:
        raise InputError("video: it names one of the head traces' videos, and no traces were given")
    return open_scene(traces=traces, video=video).recording if traces else None


def study(
    name: str,
    changes: Mapping[str, Any] | None = None,
    *,
    preset: str = "default",
    model: str | Path | None = None,
    traces: str | Path | None = None,
    video: str | None = None,
    out: str | Path | None = None,
    force: bool = False,
) -> Scores:
    """Score a study's methods, with the shipped weights or those in `model`, and export them into the folder `out`."""
    definition = study_named(name)
    folder = Path(out) if out else None
    if folder:
        claim_folder(folder, force)
    system, _ = definition.settings(preset, changes or {}, bool(traces))
    for key in definition.recipe.model_fields.keys() & (changes or {}):
        raise InputError(f"{key}: that is a setting of training; use it with beamroom train {name}")
    scores = run_scoring(Scoring(name, system, model, recording_of(traces, video)))
    if folder:
        scores.save(folder, force=force)
    return scores

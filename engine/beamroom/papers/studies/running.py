"""Scoring every method of a study, on draws that no learner was trained on."""

from pathlib import Path
from typing import Any, NamedTuple

from beamroom.papers.studies.catalogue import study_named
from beamroom.papers.studies.model_file import load_model
from beamroom.papers.studies.scores import Scores
from beamroom.video.traces import Recording


class Scoring(NamedTuple):
    """A scoring that is asked for. It can be sent to another process."""

    name: str
    system: Any
    model: str | Path | None = None  # the shipped one by default
    recording: Recording | None = None


def run_scoring(scoring: Scoring) -> Scores:
    """Score the methods, with a note if the learners were trained on another system."""
    study = study_named(scoring.name)
    model = load_model(study, scoring.model)
    scores = study.score(scoring.system, model, scoring.recording)
    differences = [
        f"{key} = {value}"
        for key, value in model.system
        if value != getattr(scoring.system, key) and not key.startswith("held_out")
    ]
    learners_were_scored = study.learners[0] in scores.samples
    if differences and learners_were_scored:
        scores.notes.append(f"The learners were trained with {', '.join(differences)}, and are used as they are.")
    return scores

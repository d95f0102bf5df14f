"""`beamroom.reproduce`, `beamroom.study` and `beamroom.train_study`.

Each imports its work when it is called, since the studies load torch and the figures load matplotlib.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from beamroom.common.errors import InputError
from beamroom.common.outputs import claim_folder
from beamroom.io.sources import open_scene
from beamroom.papers.reports import Reproduction
from beamroom.papers.studies.catalogue import study_named
from beamroom.papers.studies.scores import Scores
from beamroom.training.outputs import claim_outputs
from beamroom.video.traces import Recording

_MAX_SEED = 2**31 - 1


def reproduce(
    out: str | Path = "paper-figures",
    parts: Sequence[str | int] | None = None,
    *,
    traces: str | Path | None = None,
    video: str | None = None,
    replicates: int = 10,
    slots: int = 4,
    with_sdr: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
) -> Reproduction:
    """Write the papers' figures into `out`, resuming what is there. Return their claims beside what we find.

    `parts` are the main paper's figures, `rate-splitting` for all of those, and studies' names. `traces`, `video`,
    `replicates`, `slots` and `with_sdr` are for the main paper. The studies' figures come from the shipped weights.
    """
    from beamroom.papers.rate_splitting.figures import FigureOptions
    from beamroom.papers.reproduction import make_figures

    options = FigureOptions(traces=traces, video=video, replicates=replicates, slots=slots, with_sdr=with_sdr)
    return make_figures(Path(out), parts, options, workers=workers, scheduler=scheduler, force=force)


def _recording(traces: str | Path | None, video: str | None) -> Recording | None:
    if traces:
        return open_scene(traces=traces, video=video).recording
    if video:
        raise InputError("video: it names one of the head traces' videos, and no traces were given")
    return None


def study(
    name: str,
    changes: Mapping[str, object] | None = None,
    *,
    preset: str = "default",
    model: str | Path | None = None,
    traces: str | Path | None = None,
    video: str | None = None,
    out: str | Path | None = None,
    force: bool = False,
) -> Scores:
    """Score a study's methods, with the shipped weights or those in `model`, and export them into the folder `out`."""
    from beamroom.papers.studies.running import Scoring, run_scoring

    definition = study_named(name)
    changes = changes or {}
    if out:
        claim_folder(Path(out), force)
    system, _ = definition.settings(preset, changes, bool(traces))
    for key in changes:
        if key in definition.recipe.model_fields:
            raise InputError(f"{key}: that is a setting of training; use it with beamroom train {name}")
    scores = run_scoring(Scoring(name, system, model, _recording(traces, video)))
    if out:
        scores.save(Path(out), force=force)
    return scores


def train_study(
    name: str,
    out: str | Path,
    changes: Mapping[str, object] | None = None,
    *,
    preset: str = "default",
    seed: int = 0,
    traces: str | Path | None = None,
    video: str | None = None,
    workers: int | None = None,
    force: bool = False,
) -> Scores:
    """Train a study's learners into the file `out`, or resume doing so. Score them, and write their card."""
    from beamroom.papers.studies import training

    definition = study_named(name)
    out = Path(out)
    changes = changes or {}
    system, recipe = definition.settings(preset, changes, bool(traces))
    if not 0 <= seed <= _MAX_SEED:
        raise InputError(f"seed: must be from 0 to {_MAX_SEED}")
    claim_outputs(out, force)
    recording = _recording(traces, video)
    model = training.train_learners(definition, system, recipe, seed, recording, out, workers)
    scores = definition.score(system, model, recording)
    training.write_card(definition, model, scores, training.command_for(name, seed, preset, changes, out), out)
    return scores

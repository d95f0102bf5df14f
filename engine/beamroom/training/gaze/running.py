"""A predictor's training as a whole: fit it to a dataset, score it on what it never saw, and write its card."""

import math
import platform
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypedDict

import numpy as np

from beamroom.common import progress
from beamroom.common.errors import InputError, counted
from beamroom.common.outputs import Kind, claim, ends_of
from beamroom.numeric.weight_files import save_arrays
from beamroom.prediction.learned import KIND, Learned, load_learned
from beamroom.prediction.predictor import Predictor
from beamroom.prediction.registry import predictor_named
from beamroom.prediction.scoring import LEAD_IN_S, USUAL_LOOKAHEADS_MS, Score, score_table, scores
from beamroom.prediction.viewers import Viewers, synthetic_traces, unbroken
from beamroom.scenario import Audience, Video
from beamroom.scenario.predictors import HOLD, LEARNED, LINEAR
from beamroom.training.card import card_text
from beamroom.training.gaze.examples import Examples, examples_from, joined
from beamroom.training.gaze.recipe import GazeCheck, GazeRecipe
from beamroom.training.outputs import card_path, check_suffix, save_card
from beamroom.video.traces import Recording, Trace

_KEPT_BACK = 0.2  # of each trace, at its end
_CHECKED_EXAMPLES = 20_000
_SYNTHETIC_STREAM = 10**6  # added to the seed, so that no scenario's usual audience is trained on
_CARD_CAPTION = (
    "With the default tiles and view. The error is the mean great-circle angle, and the overlap is the tiles in both "
    "the predicted and the true view, over those in either.",
    "Each margin is the one that sends as many tiles as `hold` does with none.",
)


class GazeTraining(NamedTuple):
    """A training that is asked for."""

    recipe: GazeRecipe
    out: Path
    audience: Audience  # with no traces, it is synthetic
    held_out: tuple[Path, ...] = ()  # other datasets, for the card's figures only
    force: bool = False

    @property
    def command(self) -> str:
        """The command line that repeats it, with a placeholder for each dataset."""
        keys = {f"audience.{key}": value for key, value in self.audience.trace_keys.items() if value}
        words = ["beamroom train predictor", f"--seed {self.recipe.seed}"]
        if keys.pop("audience.traces", None):
            words.append("--traces DATASET")
        keys |= self.recipe.model_dump(exclude={"seed"}, exclude_defaults=True)
        words += [f"--set {key}={str(value).lower() if value is True else value}" for key, value in keys.items()]
        if self.held_out:
            words.append("--held-out OTHER ...")
        return " ".join([*words, f"--out {self.out.name}"])

    def claim_outputs(self) -> None:
        """Refuse to replace anything but an earlier predictor and its card."""
        check_suffix(self.out)
        claim(self.out, Kind("a trained predictor", lambda path: bool(load_learned(path))), force=self.force)
        card = Kind("a predictor's card", lambda path: _CARD_CAPTION[0].encode() in ends_of(path))
        claim(card_path(self.out), card, force=self.force)


class DatasetScores(TypedDict):
    audience: str
    scores: list[Score]


class GazeReport(TypedDict):
    """What `beamroom train predictor --json` prints."""

    model: str
    card: str
    seconds: float
    curve: list[dict[str, float]]  # the fields of each `GazeCheck`
    held_out: list[DatasetScores]  # first the ends of the training's own traces, and then any other datasets
    notes: list[str]


class _Material(NamedTuple):
    examples: Examples
    checked: Examples  # from the ends
    ends: Viewers  # the last part of each trace, which is never trained on
    about: str
    notes: list[str]


def _part(trace: Trace, kept: np.ndarray) -> Trace:
    roll_deg = None if trace.roll_deg is None else trace.roll_deg[kept]
    return Trace(trace.name, trace.time_s[kept], trace.direction[kept], roll_deg=roll_deg)


def _split(traces: Sequence[Trace]) -> tuple[list[Trace], list[Trace]]:
    """The start and the end of each trace that has samples for both."""
    starts, ends = [], []
    for trace in traces:
        is_late = np.arange(len(trace.time_s)) >= (1 - _KEPT_BACK) * len(trace.time_s)
        if is_late.any():
            starts.append(_part(trace, ~is_late))
            ends.append(_part(trace, is_late))
    return starts, ends


def _material(training: GazeTraining) -> _Material:
    recipe = training.recipe
    random = np.random.default_rng((recipe.seed, 1))
    viewers = Viewers.of(training.audience, recipe.seed + _SYNTHETIC_STREAM)
    synthetic_share = recipe.synthetic_share if viewers.dataset else 0
    for_a_video = int(recipe.examples * (1 - synthetic_share)) // len(viewers.videos)
    examples, checked, ends = [], [], []
    notes: list[str] = []
    traces, minutes = 0, 0.0
    for recording in viewers.recordings():
        notes += recording.notes
        early, late = _split(list(recording.traces.values()))
        if early:
            examples.append(examples_from(early, for_a_video, random))
            checked.append(examples_from(late, _CHECKED_EXAMPLES // len(viewers.videos), random, varies=False))
            ends.append(Recording.of(recording.format, recording.video, late))
            traces += len(early)
            minutes += sum(np.ptp(trace.time_s) for trace in early) / 60

    ahead_s = max(USUAL_LOOKAHEADS_MS) / 1e3
    late = [trace for recording in ends for trace in recording.traces.values()]
    if not any(unbroken(trace, trace.time_s - LEAD_IN_S, trace.time_s + ahead_s).any() for trace in late):
        needed_s = (LEAD_IN_S + ahead_s) / _KEPT_BACK
        raise InputError(f"the traces are too short to train on: one must last over {needed_s:g} s without a gap")
    about = f"{viewers.label}: {counted(traces, 'trace')}, {minutes:.3g} min"
    if synthetic_share:
        seed = recipe.seed + _SYNTHETIC_STREAM
        synthetic = [*synthetic_traces(seed, "stroll"), *synthetic_traces(seed, "game")]
        examples.append(examples_from(synthetic, int(recipe.examples * synthetic_share), random))
        about += f"; and synthetic gaze for {synthetic_share:.0%} of the examples"
    held_out = Viewers(f"the last {_KEPT_BACK:.0%} of each trace", tuple(ends))
    return _Material(joined(examples), joined(checked), held_out, about, list(dict.fromkeys(notes)))


def held_out_table(held_out: Sequence[DatasetScores]) -> list[list[str]]:
    tables = [(each["audience"], score_table(each["scores"])) for each in held_out]
    return [["traces", *tables[0][1][0]], *([label, *row] for label, table in tables for row in table[1:])]


def _facts(training: GazeTraining, about: str, curve: Sequence[GazeCheck], best: GazeCheck) -> dict[str, object]:
    start = "random weights" if training.recipe.from_scratch else "the shipped weights"
    return {
        "Command": f"`{training.command}`",
        "Method": f"quantiles of the coming turn, fitted by the pinball loss from {start}",
        "Seed": training.recipe.seed,
        "Training time": f"{curve[-1].seconds / 60:.1f} min on one {platform.machine()} core",
        "Kept": f"the best of {len(curve)} checks on the traces' ends, after {best.step:,} of {curve[-1].step:,} steps",
        "Range": "lookaheads of 20 ms to 5 s, with any tiles and field of view",
        "Trained on": about,
    }


def train_gaze(training: GazeTraining) -> GazeReport:
    """Train. It reports its progress, and the list of checks so far after each one, when the best so far is saved."""
    training.claim_outputs()
    others = [Viewers.of(Audience(traces=str(path))) for path in training.held_out]
    material = _material(training)
    from beamroom.training.gaze.fitting import fit

    curve: list[GazeCheck] = []
    best = GazeCheck(0, 0, math.inf)
    for check, weights in fit(training.recipe, material.examples, material.checked):
        curve.append(check)
        if check.loss < best.loss:
            best, trained = check, Learned(weights)
            if check.step:  # so that a stop at the very start leaves an earlier model as it was
                save_arrays(training.out, KIND, weights, {"command": training.command})
        if check.step:
            progress.report(list(curve))
    save_arrays(training.out, KIND, trained.weights, {"command": training.command})

    rivals = (HOLD, LINEAR) if training.recipe.from_scratch else (HOLD, LINEAR, LEARNED)
    predictors: dict[str, Predictor] = {name: predictor_named(name) for name in rivals} | {"this model": trained}
    held_out = [
        DatasetScores(audience=each.label, scores=scores(each, predictors, USUAL_LOOKAHEADS_MS, Video())[0])
        for each in (material.ends, *others)
    ]
    facts = _facts(training, material.about, curve, best)
    save_card(training.out, card_text(training.out.stem, facts, _CARD_CAPTION, held_out_table(held_out)))
    return GazeReport(
        model=str(training.out),
        card=str(card_path(training.out)),
        seconds=curve[-1].seconds,
        curve=[check._asdict() for check in curve],
        held_out=held_out,
        notes=material.notes + ([] if best.step else ["No step did better than the weights that it started from."]),
    )

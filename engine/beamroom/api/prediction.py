"""Scoring and training predictors of gaze. `beamroom` exports these functions."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from beamroom.common.errors import InputError
from beamroom.experiments.sharing import short_names
from beamroom.prediction.learned import SHIPPED_KNOWS
from beamroom.prediction.own import Function, Own
from beamroom.prediction.predictor import Predictor
from beamroom.prediction.registry import predictor_named
from beamroom.prediction.scoring import USUAL_LOOKAHEADS_MS, Score, scores
from beamroom.prediction.viewers import Viewers
from beamroom.scenario import Audience, Scenario, edited, load_scenario, with_traces
from beamroom.scenario.predictors import BUILT_IN_PREDICTORS, LEARNED
from beamroom.solvers.policies.recipe import validated_recipe
from beamroom.solvers.user import own_code
from beamroom.training.gaze.recipe import GazeRecipe
from beamroom.training.gaze.running import GazeReport, GazeTraining, train_gaze

type Chosen = str | Path | Function


class PredictionReport(TypedDict):
    """What `beamroom predict --json` prints."""

    audience: str
    videos: int
    scores: list[Score]
    notes: list[str]


def _with_dataset(
    scenario: Scenario, traces: str | Path | None, video: str | int | None, changes: Mapping[str, Any] | None
) -> Scenario:
    if traces is not None:
        scenario = with_traces(scenario, Audience(traces=str(traces)))
    return edited(scenario, dict(changes or {}) | ({} if video is None else {"audience.video": str(video)}))


def _named(chosen: Sequence[Chosen]) -> dict[str, Chosen]:
    names = [getattr(each, "__name__", type(each).__name__) if callable(each) else str(each) for each in chosen]
    named = dict(zip(short_names(names), chosen, strict=True))
    if len(named) < len(chosen):
        raise InputError("predictors: two have the same name; a dict gives each its own")
    return named


def _predictor(name: str, chosen: Chosen) -> Predictor:
    if callable(chosen):
        return Own(chosen, name)
    return predictor_named(edited(Scenario(), {"video.predictor": str(chosen)}).video.predictor)


def score_predictors(
    traces: str | Path | None = None,
    predictors: Chosen | Sequence[Chosen] | Mapping[str, Chosen] | None = None,
    lookahead_ms: float | Sequence[float] | None = None,
    *,
    video: str | int | None = None,
    scenario: Scenario | str | Path | None = None,
    changes: Mapping[str, Any] | None = None,
) -> PredictionReport:
    """Score predictors on all the videos of a dataset, or on one. Without traces, the audience is synthetic.

    predictors: names, as `video.predictor` takes them, or functions. By default the built-in ones, and the scenario's.
    lookahead_ms: by default the scenario's, or else 200 and 1000.
    scenario, changes: for the tiles, the view, the margin of `hold`, and how the traces are read.
    """
    if not isinstance(scenario, Scenario):
        scenario = Scenario() if scenario is None else load_scenario(scenario)
    scenario = _with_dataset(scenario, traces, video, changes)

    if lookahead_ms is None:
        lookahead_ms = scenario.video.lookahead_ms or USUAL_LOOKAHEADS_MS
    asked_ms = [lookahead_ms] if isinstance(lookahead_ms, int | float) else lookahead_ms
    lookaheads_ms = [edited(scenario, {"video.lookahead_ms": each}).video.lookahead_ms for each in asked_ms]
    if not (lookaheads_ms and all(lookaheads_ms)):
        raise InputError("lookahead_ms: give at least one, and each over 0")

    predictors = predictors or list(dict.fromkeys((*BUILT_IN_PREDICTORS, scenario.video.predictor)))
    if not isinstance(predictors, Mapping):
        predictors = _named([predictors] if isinstance(predictors, str | Path) or callable(predictors) else predictors)
    own_code.forget()
    loaded = {name: _predictor(name, chosen) for name, chosen in predictors.items()}

    viewers = Viewers.of(scenario.audience, scenario.seed)
    rows, notes = scores(viewers, loaded, list(dict.fromkeys(lookaheads_ms)), scenario.video)
    if viewers.dataset and viewers.dataset.format.name == SHIPPED_KNOWS and LEARNED in loaded:
        notes.append(f"{LEARNED} was trained on videos 18 and 26 of {SHIPPED_KNOWS}, so they are no test of it.")
    return PredictionReport(audience=viewers.label, videos=len(viewers.videos), scores=rows, notes=notes)


def train_predictor(
    out: str | Path,
    traces: str | Path | None = None,
    *,
    video: str | int | None = None,
    held_out: Sequence[str | Path] = (),
    changes: Mapping[str, Any] | None = None,
    force: bool = False,
    **recipe: Any,
) -> GazeReport:
    """Train `learned` again into the file `out`, on all of a dataset's videos or on one, and write its card.

    held_out: other datasets, on which the card scores it.
    changes: keys of the audience that say how to read the traces, such as {"audience.angle_unit": "rad"}.
    recipe: the fields of `GazeRecipe`, such as seed, steps and from_scratch.
    """
    audience = _with_dataset(Scenario(), traces, video, changes).audience
    others = tuple(map(Path, [held_out] if isinstance(held_out, str | Path) else held_out))
    return train_gaze(
        GazeTraining(validated_recipe(GazeRecipe, recipe), Path(out).expanduser(), audience, others, force)
    )

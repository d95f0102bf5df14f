"""`beamroom predict`, and the predictor's part of `beamroom train`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from beamroom.cli import options
from beamroom.cli.groups import with_option_groups
from beamroom.cli.output import print_json, print_notes, print_table, showing_progress
from beamroom.cli.solving import TraceReading
from beamroom.common.errors import counted, naming


@with_option_groups
def predict(
    traces: Annotated[
        Path | None, Argument(help="A file or folder of head traces. Without it, gaze is synthetic.")
    ] = None,
    predictors: Annotated[
        list[str] | None,
        Option(
            "--predictor",
            metavar="NAMES",
            help="hold, linear, learned, FILE.py:FUNCTION or FILE.safetensors. The first three by default.",
        ),
    ] = None,
    lookahead_ms: Annotated[str | None, Option(metavar="VALUES", help="200,1000 by default.")] = None,
    video: Annotated[str | None, Option(help="Only this video of the traces. All by default.")] = None,
    scenario: Annotated[str | None, Option(help="A TOML file or a built-in, for its tiles, view and traces.")] = None,
    overrides: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Such as video.tile_rows=8 or video.margin_deg=10.")
    ] = None,
    *,
    reading: TraceReading,
    as_json: options.AsJson = False,
) -> None:
    """Score predictors of gaze on a dataset: by great-circle error, tile overlap, and missed view at equal tiles."""
    from beamroom.api.prediction import score_predictors
    from beamroom.experiments.parsing import parse_values
    from beamroom.prediction.scoring import score_table

    changes = options.changes_from(overrides)
    changes |= {f"audience.{key}": value for key, value in asdict(reading).items() if value}
    with naming("--lookahead-ms"):
        lookaheads_ms = None if lookahead_ms is None else parse_values(lookahead_ms)
    with showing_progress():
        report = score_predictors(
            traces, options.listed(predictors), lookaheads_ms, video=video, scenario=scenario, changes=changes
        )
    if as_json:
        print_json(report)
        return
    videos = f", {counted(report['videos'], 'video')}" if report["videos"] > 1 else ""
    print(f"On {report['audience']}{videos}. Each margin is the one that sends as many tiles as hold does.")
    print_table(score_table(report["scores"]))
    print_notes(report["notes"])


def train_and_show(
    out: Path,
    traces: Path | None,
    video: str | None,
    held_out: Sequence[Path],
    keys: Mapping[str, Any],
    force: bool,
    as_json: bool,
) -> None:
    """`keys` are the recipe's, and those of the audience that say how to read the traces."""
    from beamroom.api.prediction import train_predictor
    from beamroom.solvers.policies.recipe import validated_recipe
    from beamroom.training.gaze.recipe import GazeRecipe
    from beamroom.training.gaze.running import held_out_table

    reading = {key: value for key, value in keys.items() if key.startswith("audience.")}
    recipe = validated_recipe(GazeRecipe, {key: value for key, value in keys.items() if key not in reading})
    with showing_progress():
        report = train_predictor(
            out, traces, video=video, held_out=held_out, changes=reading, force=force, **recipe.model_dump()
        )
    if as_json:
        print_json(report)
        return
    print_table(held_out_table(report["held_out"]))
    print(f"\nThe card is {report['card']}. Use the model with --set video.predictor={out}")
    print_notes(report["notes"])

"""`beamroom study`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from beamroom.cli import options
from beamroom.cli.options import Force
from beamroom.cli.output import print_json, print_notes, print_table, showing_progress
from beamroom.papers.studies.catalogue import Name

if TYPE_CHECKING:
    from beamroom.papers.studies.scores import Scores

Preset = Annotated[str, Option(help="A study's named settings, such as paper.")]


def show_scores(scores: Scores, as_json: bool, **more: str) -> None:
    print_notes(scores.notes)
    if as_json:
        print_json(scores.report() | more)
    else:
        print_table(scores.table())
        print(f"\n{scores.caption}.")


def study(
    name: Annotated[Name, Argument(case_sensitive=False)],
    preset: Preset = "default",
    overrides: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting, such as cache_chunks=20.")
    ] = None,
    model: Annotated[Path | None, Option(help="Weights from beamroom train. The shipped ones by default.")] = None,
    traces: Annotated[Path | None, Option(help="Head traces, for edge-caching's viewing probabilities.")] = None,
    video: options.VideoName = None,
    out: Annotated[Path | None, Option(help="A new folder for the report, every draw's figures and a chart.")] = None,
    force: Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Score every method of a companion study, on held-out draws."""
    from beamroom.api import papers as api

    with showing_progress():
        changes = options.changes_from(overrides)
        scores = api.study(name, changes, preset=preset, model=model, traces=traces, video=video, out=out, force=force)
    show_scores(scores, as_json)
    if out:
        print_notes([f"The results are in {out}."])

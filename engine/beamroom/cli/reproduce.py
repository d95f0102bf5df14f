"""`beamroom reproduce`."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from beamroom.cli import options
from beamroom.cli.experiments import Processes, Replicates, Scheduler, Slots, resumable
from beamroom.cli.output import print_json, print_table

_USUAL_FOLDER = Path("paper-figures")


def _claim_row(claim: Mapping[str, Any], replicates: int) -> list[object]:
    from beamroom.model.estimate import Estimate

    mean = claim["mean"]
    margin = claim["high"] - mean
    is_cut = not math.isclose(mean - claim["low"], margin)
    ours = Estimate(mean, margin, replicates, least=claim["low"] if is_cut else -math.inf)
    return [claim["where"], claim["claim"], f"{claim['published']:,.10g}", ours]


def _print_report(report: Mapping[str, Any], replicates: int, out: Path) -> None:
    if report["claims"]:
        rows = [_claim_row(claim, replicates) for claim in report["claims"]]
        print_table([["", "", "the paper", "Beamroom"], *rows])
    for claim in report["study_claims"]:
        outcome = "Holds" if claim["holds"] else "Not shown"
        print(f"{claim['study']}, {claim['where']}: {claim['claim']}\n  {outcome}: {claim['found']}")
    audience = f" ({report['audience']})" if report["audience"] else ""
    print(f"Figures and tables are in {out}{audience}.")


def reproduce(
    parts: Annotated[
        list[str] | None,
        Argument(help="Figures 4 to 12, table3, rate-splitting for all of those, or a study's name. All by default."),
    ] = None,
    traces: options.Traces = None,
    video: options.VideoName = None,
    out: Annotated[Path, Option(help="The folder for the figures. Run the command again to resume.")] = _USUAL_FOLDER,
    force: options.Force = False,
    replicates: Replicates = 10,
    slots: Slots = 4,
    with_sdr: Annotated[bool, Option("--with-sdr", help="Add ao-sdr to Table III, which takes hours.")] = False,
    workers: Processes = None,
    scheduler: Scheduler = None,
    as_json: options.AsJson = False,
) -> None:
    """Make the source papers' figures, and set their claims beside what we find."""
    from beamroom.api import papers

    with resumable(out):
        report = papers.reproduce(
            out,
            options.listed(parts),
            traces=traces,
            video=video,
            replicates=replicates,
            slots=slots,
            with_sdr=with_sdr,
            force=force,
            workers=workers,
            scheduler=scheduler,
        )
    if as_json:
        print_json(report)
    else:
        _print_report(report, replicates, out)

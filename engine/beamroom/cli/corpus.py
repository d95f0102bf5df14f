"""`beamroom corpus`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from beamroom.cli import options
from beamroom.cli.options import Force
from beamroom.cli.output import print_json, print_notes, print_rows, showing_progress


def corpus(
    solvers: Annotated[list[str] | None, Argument(help="Only these solvers' slots. All by default.")] = None,
    against: Annotated[Path | None, Option(help="A recorded run. The one that ships by default.")] = None,
    exact: Annotated[bool, Option("--exact", help="Fail on any difference, as after a mere reshaping.")] = False,
    out: Annotated[Path | None, Option(help="Record this run as a CSV file, in place of comparing it.")] = None,
    force: Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Solve a seeded set of small slots, and exit with 1 if a solver does worse than in a recorded run."""
    from beamroom.benchmarks import corpus

    if out:
        with showing_progress():
            corpus.record(out, solvers or (), force)
        print_notes([f"The run is recorded in {out}."])
        return
    with showing_progress():
        found = corpus.check(against or corpus.RECORDED, solvers or ())
    holds = all(each.same == each.cases if exact else each.holds for each in found)
    rows = [each._asdict() for each in found]
    if as_json:
        print_json({"holds": holds, "solvers": rows})
    else:
        print_rows(rows)
        print("The record holds." if holds else "The record does not hold.")
    raise Exit(0 if holds else 1)

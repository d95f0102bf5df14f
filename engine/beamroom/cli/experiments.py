"""`beamroom compare`, `sweep`, `plot` and `reproduce`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from beamroom.cli import options
from beamroom.cli.output import Force, print_json, print_notes, print_table, showing_progress
from beamroom.common.errors import InputError, naming
from beamroom.solvers.settings import objective_of

if TYPE_CHECKING:
    from beamroom.experiments.results import Results

Solvers = Annotated[list[str] | None, Option("--solver", "--solvers", help=f"One or more of {options.SOLVER_HELP}")]
Schemes = Annotated[list[str] | None, Option("--scheme", "--schemes", help="One or more of rs, noum, unicast.")]
Phases = Annotated[list[str] | None, Option(help="One or more of optimised, random, off.")]
Variants = Annotated[
    list[str] | None,
    Option("--variant", metavar="'NAME: KEY=VALUE; ...'", help="A change to set against the scenario, or a TOML file."),
]
Replicates = Annotated[int, Option(help="Each has its own seed, viewers and start time.")]
Slots = Annotated[int, Option(help="In each replicate.")]
Target = Annotated[float | None, Option(help="For the time at target. The middle of the ladder by default.")]
Metrics = Annotated[
    list[str] | None, Option("--metric", help="Which to print and draw, or all. The tables have every one.")
]
Folder = Annotated[Path | None, Option("--out", help="The folder for the results. Run the command again to resume.")]
Workers = Annotated[int | None, Option(min=1, max=1024, help="Processes. One for each core by default.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
_RESUME = "Interrupted. The finished runs are in {}; run the same command again to resume."


def _split(listed: Sequence[str] | None) -> list[str]:
    """An option may be repeated, or list its choices with commas."""
    return [word.strip() for each in listed or () for word in each.split(",") if word.strip()]


def _show(results: "Results", folder: Path, metrics: list[str], as_json: bool) -> None:
    from beamroom.experiments.charts import caption

    print_notes(results.description["notes"])
    if as_json:
        print_json(results.report() | {"folder": str(folder)})
    else:
        print_table(results.table(metrics))
        print(f"\n{caption(results)}.\nFigures and tables are in {folder}.")


def _run(key: str | None, values: list[Any], given: dict[str, Any]) -> None:
    """`given` holds the options that `compare` and `sweep` share."""
    from beamroom.experiments import running
    from beamroom.experiments.folder import begin, chosen_metrics, usual_folder, write_results
    from beamroom.experiments.parsing import parse_variant

    scene = options.scene_from(given["scenario"], given["overrides"], given["traces"], video=given["video"])
    with naming("--variant"):
        variants = [parse_variant(text) for text in given["variants"] or ()]
    everywhere = options.changes_from(given["overrides"])  # the first scenario has them already
    variants = [replace(v, changes={**everywhere, **v.changes}) if "scenario" in v.changes else v for v in variants]
    chosen = {name: given[name] for name in ("replicates", "slots", "target_mbps", "objective", "effort", "device")}
    listed: dict[str, Any] = {"solver": _split(given["solvers"])} | {
        name: [w.lower() for w in _split(given[name])] for name in ("scheme", "phases")
    }
    experiment = running.experiment_of(scene, variants, key, values, **chosen | listed)
    metrics = chosen_metrics(_split(given["metrics"]), objective_of(experiment.settings).metric)
    description, runs = experiment.plan()
    folder = given["out"] or usual_folder(description)
    journal = begin(folder, description, metrics, given["force"])
    coming = running.results_as_they_come(
        description, runs, journal, workers=given["workers"], scheduler=given["scheduler"]
    )
    try:
        with showing_progress():
            *_, results = coming
    except KeyboardInterrupt:
        print_notes([_RESUME.format(folder)])
        raise Exit(130) from None
    write_results(results, folder, metrics, force=given["force"])
    _show(results, folder, metrics, given["as_json"])


def compare(
    scenario: options.ScenarioName = "arena",
    solvers: Solvers = None,
    scheme: Schemes = None,
    phases: Phases = None,
    variants: Variants = None,
    overrides: options.Overrides = None,
    traces: options.Traces = None,
    video: options.VideoName = None,
    replicates: Replicates = 10,
    slots: Slots = 20,
    objective: options.Objective = "utility",
    effort: options.Effort = "live",
    device: options.Device = "auto",
    target_mbps: Target = None,
    metrics: Metrics = None,
    out: Folder = None,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: options.AsJson = False,
) -> None:
    """Compare solvers, schemes or variants of a scenario, on paired draws.

    With none listed, it compares the three schemes.
    """
    _run(None, [None], locals())


def sweep(
    scenario: options.ScenarioName,
    vary: Annotated[
        str, Argument(metavar="KEY=VALUES", help="Such as radio.power_dbm=20,25,30, users=2:10 or elements=0:160:20.")
    ],
    solvers: Solvers = None,
    scheme: Schemes = None,
    phases: Phases = None,
    variants: Variants = None,
    overrides: options.Overrides = None,
    traces: options.Traces = None,
    video: options.VideoName = None,
    replicates: Replicates = 10,
    slots: Slots = 20,
    objective: options.Objective = "utility",
    effort: options.Effort = "live",
    device: options.Device = "auto",
    target_mbps: Target = None,
    metrics: Metrics = None,
    out: Folder = None,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: options.AsJson = False,
) -> None:
    """Run a scenario, or a comparison, at each value of one key."""
    from beamroom.experiments.parsing import parse_values

    key, equals, values = vary.partition("=")
    if not (key.strip() and equals):
        raise InputError(f"{vary!r} should look like KEY=VALUES, such as radio.power_dbm=20,25,30")
    with naming(key):
        listed = parse_values(values)
    _run(key.strip(), listed, locals())


def plot(
    folder: Annotated[Path, Argument(help="The results of compare or sweep, finished or not.")],
    metrics: Metrics = None,
    width_mm: Annotated[float | None, Option(help="Of the figures. 88.9 by default, which is one column.")] = None,
    force: Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Draw an experiment's figures again, without solving."""
    from beamroom.experiments import running
    from beamroom.experiments.folder import chosen_metrics

    results = running.plot(folder, _split(metrics), width_mm, force=force)
    _show(results, folder, chosen_metrics(_split(metrics), results.objective), as_json)


def reproduce(
    parts: Annotated[
        list[str] | None,
        Argument(help="Figures 4 to 12, table3, rate-splitting for all of those, or a study's name. All by default."),
    ] = None,
    traces: options.Traces = None,
    video: options.VideoName = None,
    out: Annotated[Path, Option(help="The folder for the figures. Run the command again to resume.")] = Path(
        "paper-figures"
    ),
    force: Force = False,
    replicates: Replicates = 10,
    slots: Slots = 4,
    with_sdr: Annotated[bool, Option("--with-sdr", help="Add ao-sdr to Table III, which takes hours.")] = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: options.AsJson = False,
) -> None:
    """Make the source papers' figures, and set their claims beside what we find."""
    from beamroom.api import papers
    from beamroom.model.estimate import Estimate

    try:
        with showing_progress():
            report = papers.reproduce(
                out,
                _split(parts),
                traces=traces,
                video=video,
                replicates=replicates,
                slots=slots,
                with_sdr=with_sdr,
                force=force,
                workers=workers,
                scheduler=scheduler,
            )
    except KeyboardInterrupt:
        print_notes([_RESUME.format(out)])
        raise Exit(130) from None
    if as_json:
        print_json(report)
        return
    rows = []
    for claim in report["claims"]:
        mean, low, high = claim["mean"], claim["low"], claim["high"]
        ours = Estimate(
            mean, high - mean, replicates, least=-math.inf if math.isclose(mean - low, high - mean) else low
        )
        rows.append([claim["where"], claim["claim"], f"{claim['published']:,.10g}", ours])
    print_table([["", "", "the paper", "Beamroom"], *rows] if rows else [])
    for c in report["study_claims"]:
        print(f"{c['study']}, {c['where']}: {c['claim']}\n  {'Holds' if c['holds'] else 'Not shown'}: {c['found']}")
    print(f"Figures and tables are in {out}" + (f" ({report['audience']})." if report["audience"] else "."))

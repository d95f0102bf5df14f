"""`beamroom compare`, `sweep` and `plot`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from beamroom.cli import options
from beamroom.cli.groups import with_option_groups
from beamroom.cli.output import INTERRUPTED, print_json, print_notes, print_table, showing_progress
from beamroom.common.errors import InputError, naming
from beamroom.model.objectives import OBJECTIVES
from beamroom.model.schemes import SCHEMES
from beamroom.solvers.settings import objective_of

if TYPE_CHECKING:
    from beamroom.experiments.results import Results
    from beamroom.experiments.variants import Variant

Solvers = Annotated[list[str] | None, Option("--solver", "--solvers", help=f"One or more of {options.SOLVER_HELP}")]
Schemes = Annotated[list[str] | None, Option("--scheme", "--schemes", help=f"One or more of {', '.join(SCHEMES)}.")]
Objectives = Annotated[
    list[str] | None, Option("--objective", help=f"One or more of {', '.join(OBJECTIVES)}. utility by default.")
]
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
Processes = Annotated[int | None, Option(min=1, max=1024, help="Processes. One for each core by default.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]


@dataclass(frozen=True)
class SharedOptions:
    """The options of both `compare` and `sweep`."""

    solvers: Solvers = None
    scheme: Schemes = None
    phases: Phases = None
    variants: Variants = None
    overrides: options.Overrides = None
    traces: options.Traces = None
    video: options.VideoName = None
    replicates: Replicates = 10
    slots: Slots = 20
    objective: Objectives = None
    effort: options.Effort = "live"
    device: options.Device = "auto"
    target_mbps: Target = None
    metrics: Metrics = None
    out: Folder = None
    force: options.Force = False
    workers: Processes = None
    scheduler: Scheduler = None
    as_json: options.AsJson = False


@contextmanager
def resumable(folder: Path) -> Iterator[None]:
    """Show the progress of work that is kept in a folder, and after Ctrl-C say how to resume it."""
    try:
        with showing_progress():
            yield
    except KeyboardInterrupt:
        print_notes([f"Interrupted. The finished runs are in {folder}; run the same command again to resume."])
        raise Exit(INTERRUPTED) from None


def _show(results: Results, folder: Path, metrics: list[str], as_json: bool) -> None:
    from beamroom.experiments.charts import caption
    from beamroom.model.metrics import METRICS

    print_notes(results.description["notes"])
    print_notes(caveat.format(**results.description) for name in metrics if (caveat := METRICS[name].caveat))
    if as_json:
        print_json({**results.report(), "folder": str(folder)})
    else:
        print_table(results.table(metrics))
        print(f"\n{caption(results)}.\nFigures and tables are in {folder}.")


def _variants(given: SharedOptions) -> list[Variant]:
    from beamroom.experiments.parsing import parse_variant

    overrides = options.changes_from(given.overrides)
    variants = []
    for text in given.variants or ():
        with naming("--variant"):
            variant = parse_variant(text)
        if "scenario" in variant.changes:  # the first scenario has had --set already, and another needs it too
            variant = replace(variant, changes={**overrides, **variant.changes})
        variants.append(variant)
    return variants


def _run(scenario: str, given: SharedOptions, key: str | None, values: list[Any]) -> None:
    from beamroom.experiments.folder import begin, chosen_metrics, usual_folder, write_results
    from beamroom.experiments.running import experiment_of, results_as_they_come

    experiment = experiment_of(
        options.scene_from(scenario, given.overrides, given.traces, video=given.video),
        _variants(given),
        key,
        values,
        replicates=given.replicates,
        slots=given.slots,
        target_mbps=given.target_mbps,
        objective=[word.lower() for word in options.listed(given.objective)],
        effort=given.effort,
        device=given.device,
        solver=options.listed(given.solvers),
        scheme=[word.lower() for word in options.listed(given.scheme)],
        phases=[word.lower() for word in options.listed(given.phases)],
    )
    description, runs = experiment.plan()
    metrics = chosen_metrics(options.listed(given.metrics), objective_of(experiment.settings).metric, description)
    folder = given.out or usual_folder(description)
    journal = begin(folder, description, metrics, given.force)
    with resumable(folder):
        *_, results = results_as_they_come(description, runs, journal, given.workers, given.scheduler)
    write_results(results, folder, metrics, force=given.force)
    _show(results, folder, metrics, given.as_json)


@with_option_groups
def compare(scenario: options.ScenarioName = "arena", *, given: SharedOptions) -> None:
    """Compare solvers, schemes or variants of a scenario, on paired draws.

    With none listed, it compares the schemes rs, noum and unicast.
    """
    _run(scenario, given, key=None, values=[None])


@with_option_groups
def sweep(
    scenario: options.ScenarioName,
    vary: Annotated[
        str, Argument(metavar="KEY=VALUES", help="Such as radio.power_dbm=20,25,30, users=2:10 or elements=0:160:20.")
    ],
    given: SharedOptions,
) -> None:
    """Run a scenario, or a comparison, at each value of one key."""
    from beamroom.experiments.parsing import parse_values

    key, equals, typed_values = vary.partition("=")
    if not (key.strip() and equals):
        raise InputError(f"{vary!r} should look like KEY=VALUES, such as radio.power_dbm=20,25,30")
    with naming(key):
        values = parse_values(typed_values)
    _run(scenario, given, key.strip(), values)


def plot(
    folder: Annotated[Path, Argument(help="The results of compare or sweep, finished or not.")],
    metrics: Metrics = None,
    width_mm: Annotated[float | None, Option(help="Of the figures. 88.9 by default, which is one column.")] = None,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Draw an experiment's figures again, without solving."""
    from beamroom.api import experiments as api
    from beamroom.experiments.folder import chosen_metrics

    names = options.listed(metrics)
    results = api.plot(folder, names, width_mm, force=force)
    _show(results, folder, chosen_metrics(names, results.objective, results.description), as_json)

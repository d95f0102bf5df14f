"""Comparisons and sweeps."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

from beamroom.experiments.experiment import Experiment
from beamroom.experiments.folder import begin, read_results, write_results
from beamroom.experiments.journal import Journal
from beamroom.experiments.results import Results
from beamroom.experiments.running import NamedChanges, SolverChoices, experiment_of, results_as_they_come
from beamroom.io.sources import Source


class ExperimentOptions(SolverChoices, total=False):
    """What to run, as the commands' options of the same names."""

    replicates: int  # each has its own seed, viewers and start time
    slots: int  # of a replicate
    target_mbps: float | None  # for one tile; by default the middle of the ladder


def _finished(
    experiment: Experiment, out: str | Path | None, workers: int | None, scheduler: str | None, force: bool
) -> Results:
    description, runs = experiment.plan()
    journal = begin(Path(out), description, None, force) if out else Journal()
    *_, results = results_as_they_come(description, runs, journal, workers=workers, scheduler=scheduler)
    if out:
        write_results(results, Path(out), force=force)
    return results


def compare(
    source: Source = "arena",
    variants: NamedChanges | None = None,
    *,
    out: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    **options: Unpack[ExperimentOptions],
) -> Results:
    """Compare listed solvers, schemes or phases, or named changes to the scenario, on paired replicates.

    out: the folder for the runs, tables and figures. Runs that it already holds are not done again.
    workers: processes on this computer, by default one for each core.
    scheduler: the address of a Dask cluster to run on.
    force: take `out` even if it holds something else.
    """
    experiment = experiment_of(source, variants or (), **options)
    return _finished(experiment, out, workers, scheduler, force)


def sweep(
    source: Source,
    key: str,
    values: Sequence[Any],
    variants: NamedChanges | None = None,
    *,
    out: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    **options: Unpack[ExperimentOptions],
) -> Results:
    """Run a scenario, or a comparison, at each value of a scenario key. The other arguments are those of `compare`."""
    experiment = experiment_of(source, variants or (), key, values, **options)
    return _finished(experiment, out, workers, scheduler, force)


def load_results(folder: str | Path) -> Results:
    """Read the folder of a comparison or a sweep, finished or not. Nothing is solved, and no solver is loaded."""
    return read_results(Path(folder))


def plot(
    folder: str | Path, metrics: Sequence[str] | None = None, width_mm: float | None = None, *, force: bool = False
) -> Results:
    """Write an experiment's tables and figures again, from the runs that its folder holds."""
    results = load_results(folder)
    write_results(results, Path(folder), metrics, width_mm, force)
    return results

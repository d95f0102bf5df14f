"""Running experiments and drawing them. `beamroom` exports `compare`, `sweep` and `plot`."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from beamroom.common.errors import InputError
from beamroom.experiments.experiment import AS_IT_IS, Experiment, Run, Variant, crossed, measure
from beamroom.experiments.folder import begin, load_results, write_results
from beamroom.experiments.journal import Journal, Work
from beamroom.experiments.parsing import parse_values
from beamroom.experiments.results import Results
from beamroom.io.sources import Source, open_scene
from beamroom.numeric.warm_up import fill_cache
from beamroom.simulation.frames import compiled_parts
from beamroom.solvers.settings import Settings


def work_for(runs: Mapping[str, Run]) -> dict[str, Work]:
    """Compiles first, so that the workers do not each do so."""
    fill_cache(*compiled_parts(*{run.settings for run in runs.values()}))
    return {key: partial(measure, run) for key, run in runs.items()}


def results_as_they_come(
    description: Mapping[str, Any],
    runs: Mapping[str, Run],
    journal: Journal,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Results]:
    """What the journal already has, and then the same again after each run."""
    results = Results(description, journal.results)
    yield results
    for _ in journal.complete(work_for(runs), workers, scheduler):
        yield results


def plot(
    folder: str | Path, metrics: Sequence[str] | None = None, width_mm: float | None = None, *, force: bool = False
) -> Results:
    """Write an experiment's tables and figures again, from the runs that its folder holds."""
    results = load_results(folder)
    write_results(results, Path(folder), metrics, width_mm, force)
    return results


def experiment_of(
    source: Source,
    variants: Mapping[str, Mapping[str, Any]] | Sequence[Variant] = (),
    key: str | None = None,
    values: Sequence[Any] = (None,),
    *,
    replicates: int = 10,
    slots: int = 20,
    target_mbps: float | None = None,
    **settings: str | Sequence[str],
) -> Experiment:
    """A setting that lists several choices is compared. With nothing to compare or sweep, the schemes are."""
    if isinstance(variants, Mapping):
        variants = [Variant(name, changes) for name, changes in variants.items()]
    if not all(isinstance(variant, Variant) and isinstance(variant.changes, Mapping) for variant in variants):
        raise InputError('variants: should map names to changes, such as {"louder": {"radio.power_dbm": 36}}')
    if variants and all(variant.changes for variant in variants):
        variants = [Variant(AS_IT_IS), *variants]
    listed = {
        name: [str(choice)] if isinstance(choice, str | Path) else list(choice) for name, choice in settings.items()
    }
    several = {name: choices for name, choices in listed.items() if len(choices) > 1}
    if not (several or variants or key):
        if listed.get("scheme"):
            raise InputError("there is nothing to compare; list several solvers, schemes or phases, or add a variant")
        several = {"scheme": ["rs", "noum", "unicast"]}
    shared: dict[str, Any] = {name: choices[0] for name, choices in listed.items() if len(choices) == 1}
    values = [
        value.tolist() if hasattr(value, "tolist") else value
        for value in (parse_values(values) if isinstance(values, str) else values)
    ]
    return Experiment(
        open_scene(source),
        crossed(variants, **several),
        Settings(**shared),
        key,
        values,
        replicates,
        slots,
        target_mbps,
    )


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
    variants: Mapping[str, Mapping[str, Any]] | None = None,
    *,
    out: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    **options: Any,
) -> Results:
    """Compare listed solvers, schemes or phases, or named changes to the scenario, on paired replicates."""
    return _finished(experiment_of(source, variants or (), **options), out, workers, scheduler, force)


def sweep(
    source: Source,
    key: str,
    values: Sequence[Any],
    variants: Mapping[str, Mapping[str, Any]] | None = None,
    *,
    out: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    **options: Any,
) -> Results:
    """As `compare`, at each value of a scenario key."""
    return _finished(experiment_of(source, variants or (), key, values, **options), out, workers, scheduler, force)

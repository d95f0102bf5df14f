"""Setting up an experiment from what the user lists, and doing its runs."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypedDict, Unpack

from beamroom.common.errors import InputError
from beamroom.experiments.description import Description
from beamroom.experiments.experiment import DEFAULT_REPLICATES, DEFAULT_SLOTS, Experiment, Run, measure
from beamroom.experiments.journal import Journal, Work
from beamroom.experiments.parsing import parse_values
from beamroom.experiments.results import Results
from beamroom.experiments.variants import AS_IT_IS, Variant, crossed
from beamroom.io.sources import Source, open_scene
from beamroom.numeric.warm_up import fill_cache
from beamroom.simulation.frames import compiled_parts
from beamroom.simulation.radios import default_scheme_of
from beamroom.solvers.settings import Settings

NamedChanges = Mapping[str, Mapping[str, Any]]  # such as {"louder": {"radio.power_dbm": 36}}
_SCHEMES = ["rs", "noum", "unicast"]


class SolverChoices(TypedDict, total=False):
    """How to solve. A setting that lists several choices is compared."""

    solver: str | Path | Sequence[str | Path]
    scheme: str | Sequence[str]
    phases: str | Sequence[str]
    objective: str | Sequence[str]
    effort: str | Sequence[str]
    device: str | Sequence[str]


def _listed_variants(variants: NamedChanges | Sequence[Variant]) -> Sequence[Variant]:
    """The variants, after the scenario as it is unless one of them is that already."""
    if isinstance(variants, Mapping):
        variants = [Variant(name, changes) for name, changes in variants.items()]
    if not all(isinstance(variant, Variant) and isinstance(variant.changes, Mapping) for variant in variants):
        raise InputError('variants: should map names to changes, such as {"louder": {"radio.power_dbm": 36}}')
    if variants and all(variant.changes for variant in variants):
        return [Variant(AS_IT_IS), *variants]
    return variants


def _listed_choices(choice: Any) -> list[Any]:
    return [str(choice)] if isinstance(choice, str | Path) else list(choice)


def _listed_values(values: Sequence[Any]) -> list[Any]:
    """Plain Python values, from text or from NumPy's."""
    if isinstance(values, str):
        return parse_values(values)
    return [value.tolist() if hasattr(value, "tolist") else value for value in values]


def experiment_of(
    source: Source,
    variants: NamedChanges | Sequence[Variant] = (),
    key: str | None = None,
    values: Sequence[Any] = (None,),
    *,
    replicates: int = DEFAULT_REPLICATES,
    slots: int = DEFAULT_SLOTS,
    target_mbps: float | None = None,
    **choices: Unpack[SolverChoices],
) -> Experiment:
    """The experiment that crosses the variants with the choices. With nothing else to vary, it compares the schemes."""
    variants = _listed_variants(variants)
    listed = {setting: _listed_choices(choice) for setting, choice in choices.items()}
    shared = {setting: each[0] for setting, each in listed.items() if len(each) == 1}
    compared = {setting: each for setting, each in listed.items() if len(each) > 1}
    scene = open_scene(source)
    usual = default_scheme_of(scene)
    if not (compared or variants or key):
        if "scheme" in shared:
            raise InputError("there is nothing to compare; list several solvers, schemes or phases, or add a variant")
        compared = {"scheme": sorted(_SCHEMES, key=lambda scheme: scheme != usual)}  # differences are from the first
    others = {setting: choice for setting, choice in shared.items() if setting != "scheme"}
    return Experiment(
        scene=scene,
        variants=crossed(variants, compared),
        settings=Settings(scheme=shared.get("scheme", usual), **others),
        scheme_follows_radio="scheme" not in shared,
        key=key,
        values=_listed_values(values),
        replicates=replicates,
        slots=slots,
        target_mbps=target_mbps,
    )


def work_for(runs: Mapping[str, Run]) -> dict[str, Work]:
    """The runs as work for a journal. What they need is compiled first, so that the workers do not each do so."""
    fill_cache(*compiled_parts(*{run.settings for run in runs.values()}))
    return {key: partial(measure, run) for key, run in runs.items()}


def results_as_they_come(
    description: Description,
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

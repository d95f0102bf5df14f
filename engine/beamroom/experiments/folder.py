"""An experiment's folder: whose it is, what is written into it, and reading it back."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from beamroom.common.errors import InputError, counted, naming
from beamroom.common.files import read_text, write_bytes
from beamroom.common.outputs import CHART, CHART_TABLE, WouldReplace, claim, headed
from beamroom.experiments.charts import chart_of
from beamroom.experiments.journal import Journal, read_runs
from beamroom.experiments.results import Results
from beamroom.experiments.sharing import shown_values, without_folders
from beamroom.io.tables import write_csv
from beamroom.model.metrics import METRICS
from beamroom.scenario import validated

DESCRIPTION, _VERSION = "experiment.json", 1
USUAL_METRICS = ("mean_headset_mbps", "worst_headset_mbps", "utility", "served", "sum_rate", "worst_user_mbps")
_TABLES = {
    "replicates.csv": headed("a table of replicates", "(value,)?variant,replicate,metric,figure"),
    "summary.csv": headed("a summary", "(value,)?variant,metric,replicates,.*,flags"),
}


def usual_folder(description: Mapping[str, Any]) -> Path:
    """Named after the experiment, so that running it again resumes it, and another never overwrites it."""
    digest = hashlib.sha256(json.dumps(description["runs"] + description["variants"], default=str).encode())
    return Path(f"{'sweep' if description['key'] else 'compare'}-{digest.hexdigest()[:6]}")


def _cells(description: Mapping[str, Any]) -> set[str]:
    """What is run at each value and variant, whatever the variants are called and wherever they are computed."""
    cells = set()
    for value in shown_values(description["key"], description["values"]):
        for variant in description["variants"]:
            asked = without_folders({**description["settings"], **variant["changes"]}) | {"device": None}
            text = json.dumps([description["key"], value, asked], sort_keys=True, default=str)
            cells.add(json.dumps(json.loads(text, parse_int=float)))
    return cells


def _scene(description: Mapping[str, Any]) -> tuple[Any, ...]:
    scenario = description["scenario"]
    scenario = validated(scenario | {"audience": scenario["audience"] | {"traces": None}})
    return scenario, description["audience"], description["target_mbps"]


def _what_would_go(old: Mapping[str, Any], new: Mapping[str, Any]) -> str | None:
    """An experiment may grow, or be run again after an edit of its scenario file. Anything else loses the old one."""
    same_file = old.get("origin") is not None and old["origin"] == new.get("origin")
    (old_room, *old_rest), (new_room, *new_rest) = _scene(old), _scene(new)
    if (old_room != new_room and not same_file) or (old_room == new_room and old_rest != new_rest):
        return "another scenario, audience or target"
    if not _cells(old) <= _cells(new):
        return "values, variants or settings that this one lacks"
    if old["slots"] != new["slots"] or old["replicates"] > new["replicates"]:
        return f"{old['replicates']} replicates of {counted(old['slots'], 'slot')}"
    return None


def _claim_figures(folder: Path, metrics: Sequence[str], force: bool) -> list[str]:
    """Returns the metrics to draw: the chosen ones, and those drawn before, so that none is left out of date."""
    tables = {metric: folder / f"{metric}.csv" for metric in METRICS}
    drawn = [metric for metric, table in tables.items() if table.is_file() and CHART_TABLE.recognises(table)]
    metrics = list(dict.fromkeys([*metrics, *drawn]))
    for name, kind in _TABLES.items():
        claim(folder / name, kind, force=force)
    for metric in metrics:
        claim_chart(folder / metric, force)
    return metrics


def claim_chart(stem: Path, force: bool) -> None:
    for suffix, kind in ((".csv", CHART_TABLE), (".pdf", CHART), (".svg", CHART)):
        claim(stem.with_name(stem.name + suffix), kind, force=force)


def begin(folder: Path, description: Mapping[str, Any], metrics: Sequence[str] | None, force: bool = False) -> Journal:
    """Take the folder for this experiment, before anything is solved, and return the runs that it already holds."""
    journal = Journal(folder, force)
    if (folder / DESCRIPTION).exists() and not force:
        old = load_results(folder).description
        if lost := _what_would_go(old, description):
            kind = f"a sweep of {old['key']}" if old["key"] else "a comparison"
            raise WouldReplace(folder, f"it holds {kind} with {lost}")
    _claim_figures(folder, chosen_metrics(metrics, Results(description, {}).objective), force)
    journal.append({})
    write_bytes(folder / DESCRIPTION, json.dumps({"version": _VERSION, **description}, indent=1, default=str).encode())
    return journal


def chosen_metrics(names: Sequence[str] | None, objective: str) -> list[str]:
    """By default the objective, and then the usual ones."""
    names = [names] if isinstance(names, str) else names
    names = list(dict.fromkeys(name.lower().replace("-", "_") for name in names or (objective, *USUAL_METRICS)))
    if unknown := [name for name in names if name not in (*METRICS, "all")]:
        raise InputError(f"there is no metric {unknown[0]!r}; there are {', '.join(METRICS)}, and all")
    return list(METRICS) if "all" in names else names


def write_results(
    results: Results,
    folder: Path,
    metrics: Sequence[str] | None = None,
    width_mm: float | None = None,
    force: bool = False,
) -> None:
    """The tables of every metric, and the figures of the chosen ones."""
    from beamroom.plotting.figures import COLUMN_MM, save_chart

    if width_mm is not None and not 50 <= width_mm <= 400:
        raise InputError("width_mm: must be from 50 to 400")
    metrics = _claim_figures(folder, results.recorded(chosen_metrics(metrics, results.objective)), force)
    write_csv(folder / "replicates.csv", results.replicate_rows())
    write_csv(folder / "summary.csv", results.summary_rows())
    for metric in metrics:
        save_chart(chart_of(results, metric), folder / metric, width_mm or COLUMN_MM)


def save_results(results: Results, folder: Path, metrics: Sequence[str]) -> None:
    """A whole folder, as a command would have left it."""
    journal = begin(folder, results.description, metrics)
    journal.append({key: dict(run) for key, run in results.figures.items() if key not in journal.results})
    write_results(results, folder, metrics)


def load_results(folder: str | Path) -> Results:
    """Nothing is solved, and no solver is loaded."""
    path = Path(folder, DESCRIPTION)
    if not path.is_file():
        raise InputError(f"{folder}: no {DESCRIPTION} is there, so it is not the folder of a comparison or a sweep")
    text = read_text(path, 100_000_000)
    figures = read_runs(Path(folder))
    with naming(path):
        try:
            results = Results(json.loads(text), figures)
            if (version := results.description["version"]) != _VERSION:
                raise InputError(f"it has version {version}, and this Beamroom reads version {_VERSION}")
            with np.errstate(over="raise"):
                results.report()
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, ArithmeticError) as error:
            raise InputError(f"it is damaged, or does not match the runs beside it: {error!r}") from None
    return results

"""An experiment's folder: whose it is, what is written into it, and reading it back."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from beamroom.common.errors import InputError, counted, naming
from beamroom.common.files import read_text, write_bytes
from beamroom.common.outputs import CHART, CHART_TABLE, WouldReplace, claim, headed
from beamroom.experiments.charts import chart_of
from beamroom.experiments.description import Description
from beamroom.experiments.journal import Journal, read_runs
from beamroom.experiments.results import Results
from beamroom.experiments.sharing import shown_values, without_folders
from beamroom.io.tables import write_csv
from beamroom.model.metrics import METRICS
from beamroom.scenario import ONE_TURN_ONE_BAND, Scenario, edited, validated

DESCRIPTION = "experiment.json"
USUAL_METRICS = tuple(name for name, metric in METRICS.items() if metric.is_usual)
_OF_PREDICTION = ("missed_view", "tiles_sent")  # usual too, where there is a lookahead
_VERSION = 1
_MAX_DESCRIPTION_BYTES = 100_000_000
_NAME_DIGITS = 6  # of the digest in a folder's usual name
_NARROWEST_MM = 50
_WIDEST_MM = 400
_TABLES = {
    "replicates.csv": headed("a table of replicates", "(value,)?variant,replicate,metric,figure"),
    "summary.csv": headed("a summary", "(value,)?variant,metric,replicates,.*,flags"),
}


def usual_folder(description: Description) -> Path:
    """A folder named after the experiment, so that running it again resumes it, and another never overwrites it."""
    kind = "sweep" if description["key"] else "compare"
    asked = json.dumps([*description["runs"], *description["variants"]], default=str)
    return Path(f"{kind}-{hashlib.sha256(asked.encode()).hexdigest()[:_NAME_DIGITS]}")


def _cells(description: Description) -> set[str]:
    """What is run at each value and variant, whatever the variants are called and wherever they are computed."""
    cells = set()
    for value in shown_values(description["key"], description["values"]):
        for variant in description["variants"]:
            asked = without_folders({**description["settings"], **variant["changes"]}) | {"device": None}
            text = json.dumps([description["key"], value, asked], sort_keys=True, default=str)
            cells.add(json.dumps(json.loads(text, parse_int=float)))  # so that 20 and 20.0 are one value
    return cells


def _room(description: Description) -> Scenario:
    """The scenario, wherever its traces lie. One from before there were turns was run with one turn and one band."""
    scenario = description["scenario"]
    room = validated(scenario | {"audience": scenario["audience"] | {"traces": None}})
    return room if "turns" in scenario.get("radio", {}) else edited(room, ONE_TURN_ONE_BAND)


def _is_same_scene(old: Description, new: Description) -> bool:
    """Whether two experiments are on one scene. A scenario file that was edited in between still counts as one."""
    if _room(old) == _room(new):
        return old["audience"] == new["audience"] and old["target_mbps"] == new["target_mbps"]
    return old.get("origin") is not None and old.get("origin") == new.get("origin")


def _what_would_go(old: Description, new: Description) -> str | None:
    """What the old experiment has that the new one would lose, in words, or None if it only grows."""
    if not _is_same_scene(old, new):
        return "another scenario, audience or target"
    if not _cells(old) <= _cells(new):
        return "values, variants or settings that this one lacks"
    if old["slots"] != new["slots"] or old["replicates"] > new["replicates"]:
        return f"{old['replicates']} replicates of {counted(old['slots'], 'slot')}"
    return None


def _claim_figures(folder: Path, metrics: Sequence[str], force: bool) -> list[str]:
    """Claim the files to be written, and return the metrics to draw: these, and those drawn before, lest they age."""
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


def begin(folder: Path, description: Description, metrics: Sequence[str] | None, force: bool = False) -> Journal:
    """Take the folder for this experiment, before anything is solved, and return the runs that it already holds."""
    journal = Journal(folder, force)
    if (folder / DESCRIPTION).exists() and not force:
        old = read_results(folder).description
        if lost := _what_would_go(old, description):
            kind = f"a sweep of {old['key']}" if old["key"] else "a comparison"
            raise WouldReplace(folder, f"it holds {kind} with {lost}")
    _claim_figures(folder, chosen_metrics(metrics, Results(description, {}).objective, description), force)
    journal.append({})
    write_bytes(folder / DESCRIPTION, json.dumps({"version": _VERSION, **description}, indent=1, default=str).encode())
    return journal


def _looks_ahead(description: Description) -> bool:
    keys = {description["key"], *(key for variant in description["variants"] for key in variant["changes"])}
    return "video.lookahead_ms" in keys or bool(description["scenario"].get("video", {}).get("lookahead_ms"))


def chosen_metrics(names: Sequence[str] | None, objective: str, description: Description | None = None) -> list[str]:
    """The metrics that the user names: by default the objective, and then the usual ones."""
    if isinstance(names, str):
        names = [names]
    if not names:
        names = [objective, *USUAL_METRICS, *(_OF_PREDICTION if description and _looks_ahead(description) else ())]
    names = list(dict.fromkeys(name.lower().replace("-", "_") for name in names))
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
    """Write the tables of every metric, and the figures of the chosen ones."""
    from beamroom.plotting.figures import COLUMN_MM, save_chart

    if width_mm is not None and not _NARROWEST_MM <= width_mm <= _WIDEST_MM:
        raise InputError(f"width_mm: must be from {_NARROWEST_MM} to {_WIDEST_MM}")
    metrics = _claim_figures(
        folder, results.recorded(chosen_metrics(metrics, results.objective, results.description)), force
    )
    write_csv(folder / "replicates.csv", results.replicate_rows())
    write_csv(folder / "summary.csv", results.summary_rows())
    for metric in metrics:
        save_chart(chart_of(results, metric), folder / metric, width_mm or COLUMN_MM)


def save_results(results: Results, folder: Path, metrics: Sequence[str]) -> None:
    """Write a whole folder, as a command would have left it."""
    journal = begin(folder, results.description, metrics)
    journal.append({key: dict(run) for key, run in results.figures.items() if key not in journal.results})
    write_results(results, folder, metrics)


def read_results(folder: Path) -> Results:
    """Read a folder's description and runs, and check that a report can be made of them."""
    path = folder / DESCRIPTION
    if not path.is_file():
        raise InputError(f"{folder}: no {DESCRIPTION} is there, so it is not the folder of a comparison or a sweep")
    text = read_text(path, _MAX_DESCRIPTION_BYTES)
    figures = read_runs(folder)
    with naming(path):
        try:
            results = Results(json.loads(text), figures)
            if (version := results.description["version"]) != _VERSION:
                raise InputError(f"it has version {version}, and this Beamroom reads version {_VERSION}")
            if any("slots" not in run for run in figures.values()):  # a run may lack a metric, but never its length
                raise InputError("one of the runs beside it is damaged")
            with np.errstate(over="raise"):
                results.report()
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, ArithmeticError) as error:
            raise InputError(f"it is damaged, or does not match the runs beside it: {error!r}") from None
    return results

"""The main paper's figures in one folder, and each study's in a folder of its name inside it."""

import hashlib
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from beamroom.common import progress
from beamroom.common.errors import InputError
from beamroom.common.files import make_folder
from beamroom.common.outputs import CHART, CHART_TABLE, claim, headed
from beamroom.experiments.experiment import code_digest
from beamroom.experiments.folder import claim_chart
from beamroom.experiments.journal import Journal, Work
from beamroom.io.tables import write_csv
from beamroom.model.estimate import Estimate
from beamroom.papers.rate_splitting import figures as paper
from beamroom.papers.reports import Reproduction, StudyClaim
from beamroom.papers.studies.catalogue import NAMES, study_named
from beamroom.plotting.chart import Chart, Point
from beamroom.plotting.figures import save_chart

MAIN_PAPER = "rate-splitting"
_KNOWN_PARTS = (*paper.PARTS, MAIN_PAPER, *NAMES)
_TABLE = headed("a table of the papers' figures", "(study,)?where,claim,.*|size,system,.*|audience,time_s,tile,viewers")
_PAPER_FILE = re.compile(r"fig(?P<figure>\d+)(-10mw)?|(?P<table>table3)|claims")


def _claim_folder(out: Path, parts: Sequence[str], force: bool) -> None:
    """Take the folder, and the names of the main paper's files in it, before anything is solved."""
    journal = Journal(out, force)
    for path in out.glob("*"):
        match = _PAPER_FILE.fullmatch(path.stem)
        if not match:
            continue
        part = match["figure"] or match["table"]
        will_be_written = part in parts if part else bool(parts)  # any part may write the claims
        if not will_be_written:
            continue
        if path.suffix in (".pdf", ".svg"):
            claim(path, CHART, force=force)
        elif path.suffix == ".csv":
            is_chart = match["figure"] not in (None, paper.REQUESTS_FIGURE)
            claim(path, CHART_TABLE if is_chart else _TABLE, force=force)
    journal.append({})


def _findings(name: str, figure: str) -> dict[str, Any]:
    """Work out one of a study's figures, in a form that the journal can keep."""
    from beamroom.papers.studies.model_file import load_model

    study = study_named(name)
    with progress.listening(None):
        findings = study.figures[figure](load_model(study))
    claims = [
        StudyClaim(study=name, where=each.where, claim=each.claim, holds=each.holds, found=each.found)
        for each in findings.claims
    ]
    return {"charts": findings.charts, "claims": claims}


def _chart_from(stored: Sequence[Any]) -> Chart:
    """Rebuild a chart from the journal, which keeps named tuples as lists."""
    x_label, y_label, series, *rest = stored
    points = {name: [Point(x, Estimate(*estimate)) for x, estimate, *_ in each] for name, each in series.items()}
    return Chart(x_label, y_label, points, *rest)


def _write_study(folder: Path, findings: Sequence[dict[str, Any]], force: bool) -> list[StudyClaim]:
    make_folder(folder)
    claims: list[StudyClaim] = []
    for found in findings:
        claims += found["claims"]
        for stem, chart in found["charts"].items():
            claim_chart(folder / stem, force)
            save_chart(_chart_from(chart), folder / stem)
    claim(folder / "claims.csv", _TABLE, force=force)
    write_csv(folder / "claims.csv", claims)
    return claims


def _make_studies(
    names: Sequence[str], out: Path, workers: int | None, scheduler: str | None, force: bool
) -> list[StudyClaim]:
    journal = Journal(out, force)
    digest = hashlib.sha256(code_digest()).hexdigest()[:20]
    work: dict[str, Work] = {}
    keys_of: dict[str, list[str]] = {name: [] for name in names}
    for name in names:
        for figure in study_named(name).figures:
            key = f"{name}/{figure}/{digest}"
            work[key] = partial(_findings, name, figure)
            keys_of[name].append(key)
    for _ in journal.complete(work, workers, scheduler):
        pass
    claims = []
    for number, name in enumerate(names):
        progress.report(progress.Progress(number / len(names), f"Drawing {name}"))
        claims += _write_study(out / name, [journal.results[key] for key in keys_of[name]], force)
    return claims


def _parts_named(typed: Sequence[str | int] | None) -> list[str]:
    """Spell the parts in one way, each once. With none, it is all of them."""
    parts = [str(part).lower().removeprefix("fig").replace("iii", "3") for part in typed or (MAIN_PAPER, *NAMES)]
    for part in parts:
        if part not in _KNOWN_PARTS:
            raise InputError(f"there is no figure {part!r}; there are {', '.join(_KNOWN_PARTS)}")
    return list(dict.fromkeys(parts))


def make_figures(
    out: Path,
    parts: Sequence[str | int] | None,
    options: paper.FigureOptions,
    *,
    workers: int | None,
    scheduler: str | None,
    force: bool,
) -> Reproduction:
    """Write those parts into `out`, resuming what is there."""
    named = _parts_named(parts)
    studies = [part for part in named if part in NAMES]
    paper_parts = paper.PARTS if MAIN_PAPER in named else [part for part in named if part not in NAMES]
    _claim_folder(out, paper_parts, force)
    report = Reproduction(folder=str(out), parts=[*paper_parts, *studies], audience=None, claims=[], study_claims=[])
    if paper_parts:
        scene = options.open_scene()
        report["audience"] = scene.audience_label
        report["claims"] = paper.make_figures(out, paper_parts, scene, options, workers, scheduler)
    report["study_claims"] = _make_studies(studies, out, workers, scheduler, force)
    return report

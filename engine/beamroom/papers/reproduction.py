"""`beamroom reproduce`: the main paper's figures, and each study's in a folder of its name."""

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
from beamroom.experiments.journal import Journal
from beamroom.io.tables import write_csv
from beamroom.model.estimate import Estimate
from beamroom.papers.rate_splitting import figures as paper
from beamroom.papers.studies.catalogue import NAMES, study_named
from beamroom.plotting.chart import Chart, Point
from beamroom.plotting.figures import save_chart

MAIN_PAPER = "rate-splitting"
_TABLE = headed("a table of the papers' figures", "(study,)?where,claim,.*|size,system,.*|audience,time_s,tile,viewers")


def _claim_folder(out: Path, figures: Sequence[str], force: bool) -> None:
    """Take the folder, and the names of the main paper's files in it, before anything is solved."""
    journal = Journal(out, force)
    for path in out.glob("*"):
        named = re.fullmatch(r"fig(\d+)(-10mw)?|(table3)|claims", path.stem)
        if not named or (named[1] or named[3] or next(iter(figures), None)) not in figures:
            continue
        if path.suffix in (".pdf", ".svg"):
            claim(path, CHART, force=force)
        elif path.suffix == ".csv":
            claim(path, CHART_TABLE if named[1] not in (None, "4") else _TABLE, force=force)
    journal.append({})


def _find(name: str, figure: str) -> dict[str, Any]:
    from beamroom.papers.studies.model_file import load_model

    study = study_named(name)
    with progress.listening(None):
        charts, claims = study.figures[figure](load_model(study))
    return {"charts": charts, "claims": [{"study": name} | each._asdict() for each in claims]}


def _chart(stored: Sequence[Any]) -> Chart:
    """The journal keeps named tuples as lists."""
    x_label, y_label, series, *rest = stored
    points = {name: [Point(x, Estimate(*estimate)) for x, estimate, *_ in each] for name, each in series.items()}
    return Chart(x_label, y_label, points, *rest)


def _studies(names: list[str], out: Path, force: bool, *running: Any) -> list[dict[str, Any]]:
    journal = Journal(out, force)
    digest = hashlib.sha256(code_digest()).hexdigest()[:20]
    claims = []
    work = {
        name: {f"{name}/{figure}/{digest}": partial(_find, name, figure) for figure in study_named(name).figures}
        for name in names
    }
    for _ in journal.complete({key: each for figures in work.values() for key, each in figures.items()}, *running):
        pass
    for number, (name, keys) in enumerate(work.items()):
        progress.report(progress.Progress(number / len(work), f"Drawing {name}"))
        make_folder(out / name)
        found = [journal.results[key] for key in keys]
        for stem, chart in (entry for each in found for entry in each["charts"].items()):
            claim_chart(out / name / stem, force)
            save_chart(_chart(chart), out / name / stem)
        claim(out / name / "claims.csv", _TABLE, force=force)
        write_csv(out / name / "claims.csv", checked := [row for each in found for row in each["claims"]])
        claims += checked
    return claims


def reproduce(
    out: str | Path = "paper-figures",
    parts: Sequence[str | int] | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Write the figures into `out`, resuming what is there. Returns the papers' claims beside what we find.

    `parts` are the main paper's figures, `rate-splitting` for all of those, and studies' names. `options` are for the
    main paper: traces, video, replicates, slots and with_sdr. The studies' figures come from the shipped weights.
    """
    named = list(dict.fromkeys(map(paper.part_named, parts or (MAIN_PAPER, *NAMES))))
    if unknown := [part for part in named if part not in (known := (*paper.PARTS, MAIN_PAPER, *NAMES))]:
        raise InputError(f"there is no figure {unknown[0]!r}; there are {', '.join(known)}")
    studies = [part for part in named if part in NAMES]
    figures = paper.PARTS if MAIN_PAPER in named else [part for part in named if part not in NAMES]
    report: dict[str, Any] = {"folder": str(out), "parts": [], "audience": None, "claims": []}
    _claim_folder(Path(out), figures, force)
    if figures:
        report = paper.reproduce(out, figures, workers=workers, scheduler=scheduler, **options)
    claims = _studies(studies, Path(out), force, workers, scheduler)
    return report | {"parts": [*report["parts"], *studies], "study_claims": claims}

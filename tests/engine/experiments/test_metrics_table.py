"""The table of metrics, and all that comes from it."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from beamroom import play, run
from beamroom.experiments.results import Cell, Verdict
from beamroom.model.metrics import FIGURES
from beamroom.model.metrics.gathering import LongestStreak, Statistic
from beamroom.model.metrics.manual import with_current_table
from beamroom.model.metrics.percentiles import Quantile
from beamroom.simulation.summary import SummaryFigures, figures_of_frame

MANUAL = Path(__file__).parents[3] / "docs/commands.md"
TOY = """
from beamroom.model.metrics import FROM_ZERO, Metric

TILES_IN_VIEW = Metric(
    name="tiles_in_view",
    title="Tiles in view",
    meaning="the tiles that a user asks for",
    unit="tiles",
    range=FROM_ZERO,
    measure=lambda slot: slot.tiles_in_view.mean(),
)
"""
# Python runs sitecustomize in every process, so the workers' tables list the toy too.
LISTING = """
from beamroom.model.metrics import METRICS
from toy_metric import TILES_IN_VIEW

METRICS[TILES_IN_VIEW.name] = TILES_IN_VIEW
"""


@pytest.fixture
def python_with_toy(tmp_path):
    """Run a module in a Python whose table lists the toy, and return what it prints."""
    (tmp_path / "toy_metric.py").write_text(TOY)
    (tmp_path / "sitecustomize.py").write_text(LISTING)
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONUTF8": "1"}

    def run_module(line):
        command = [sys.executable, "-m", *line.split()]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, encoding="utf-8")

    return run_module


def metrics_in(table):
    with table.open() as file:
        return {row["metric"] for row in csv.DictReader(file)}


def gathered(gatherer, values):
    for value in values:
        gatherer.add(np.array(value))
    return gatherer.figure()


@pytest.mark.slow
def test_a_new_metric_is_in_a_run_and_in_the_manual(python_with_toy, tmp_path):
    expected = np.mean([frame.requests.sum(1) for frame in play("arena", 2)])
    figures = json.loads(python_with_toy("beamroom_gui run arena --slots 2 --json"))
    assert figures["tiles_in_view"] == pytest.approx(expected)
    printed = python_with_toy("beamroom_gui run arena --slots 2")
    assert f"Tiles in view {expected:.4g} tiles" in " ".join(printed.split())

    page = tmp_path / "commands.md"
    page.write_bytes(MANUAL.read_bytes())
    python_with_toy("beamroom.model.metrics commands.md")
    assert "| `tiles_in_view` | tiles | from 0 | the tiles that a user asks for |" in page.read_text("utf-8")


@pytest.mark.slow
def test_a_new_metric_is_in_an_experiment(python_with_toy, tmp_path):
    size = "--replicates 2 --slots 1 --workers 1"
    printed = python_with_toy(f"beamroom_gui compare same-gaze {size} --out out --metric tiles-in-view")
    assert "Tiles in view (tiles)" in printed
    assert "tiles_in_view" in metrics_in(tmp_path / "out/summary.csv")
    assert "tiles_in_view" in metrics_in(tmp_path / "out/replicates.csv")
    assert "Tiles in view (tiles)" in (tmp_path / "out/tiles_in_view.svg").read_text("utf-8")

    report = json.loads(python_with_toy("beamroom_gui plot out --metric tiles_in_view --json"))
    first, second, _ = report["results"]
    assert first["tiles_in_view"]["mean"] == next(play("same-gaze", 1)).requests.sum(1).mean()
    assert second["difference"]["tiles_in_view"]["mean"] == 0


def test_the_manuals_table_is_up_to_date():
    page = MANUAL.read_text("utf-8")
    assert page == with_current_table(page), "run: python -m beamroom.model.metrics docs/commands.md"


def test_every_name_that_is_referred_to_is_in_the_table():
    assert set(SummaryFigures.__annotations__) <= set(FIGURES)
    for metric in FIGURES.values():
        assert {metric.capped_by, metric.lowest_of} <= {None, *FIGURES}


def test_one_frame_has_the_figures_of_a_run_of_one_slot():
    names = [name for name, metric in FIGURES.items() if metric.unit != "ms"]
    figures = run("arena", 1)
    assert figures_of_frame(next(play("arena", 1)), names) == {name: figures[name] for name in names}


def test_an_outage_is_one_users_and_ends_when_they_are_served():
    in_turn = [[True, False], [False, True], [True, False]]
    with_a_break = [[True, False], [True, False], [False, False], [True, True]]
    assert gathered(LongestStreak(), in_turn) == 1
    assert gathered(LongestStreak(), with_a_break) == 2


def test_a_quantile_is_over_all_entries_and_an_unknown_time_gives_none():
    assert gathered(Quantile(0.5), [[9.0], [1.0, 2.0, 3.0], [8.0]]) == 3
    assert gathered(Quantile(0.5), [[]]) == 0
    assert gathered(Statistic(np.median), [1.0, 2.0, 9.0]) == 2
    assert gathered(Statistic(np.median), [1.0, np.nan]) is None


@pytest.mark.parametrize(
    ("served", "solve_ms", "verdict"),
    [
        (1.0, 9.0, Verdict.SERVES_MORE),
        (0.0, 1.0, Verdict.SERVES_FEWER),
        (0.5, 1.0, Verdict.BETTER),
        (0.5, 9.0, Verdict.WORSE),
        (0.5, 5.0, Verdict.NOT_DISTINGUISHABLE),
    ],
)
def test_a_verdict_puts_users_served_before_a_metric_of_which_less_is_better(served, solve_ms, verdict):
    def cell(**figures):
        return Cell("", None, {0: figures, 1: figures})

    assert cell(served=served, solve_ms=solve_ms).verdict(cell(served=0.5, solve_ms=5.0), "solve_ms") is verdict

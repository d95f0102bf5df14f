import csv
import os
from pathlib import Path

import psutil
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from beamroom import compare, run
from beamroom.solvers.policies.recipe import recipe_from

EXAMPLE = Path(__file__).parents[2] / "examples" / "zero_forcing.py"


def workers():
    return [
        p
        for p in psutil.process_iter(["ppid", "cmdline"])
        if p.info["ppid"] == os.getpid() and "LokyProcess" in str(p.info)
    ]


@pytest.mark.parametrize("solver", ["ao", "grail", "supervised"])
def test_each_solver_runs_live_and_shows_its_convergence(user, solver):
    window = user.window
    user.choose(window.transport.choices["solver"], solver)
    window.tabs.setCurrentWidget(window.convergence)
    frame = user.settle()
    assert frame.metrics.utility == run("arena", 1, solver=solver)["utility"]
    assert [point.estimate.mean for point in window.convergence.view.chart.series["utility"]] == list(
        frame.solution.progress
    )


def test_schemes_phases_and_range_are_chosen_and_said(user):
    window = user.window
    user.choose(window.transport.choices["scheme"], "noum")
    window.menus.actions["off"].trigger()
    assert user.settle().metrics.utility == run("arena", 1, scheme="noum", phases="off")["utility"]
    assert "The IRS is switched off" in window.status.words.text
    user.session.solving.change_settings(solver="grail")
    user.session.document.edit("", lambda scenario: scenario.model_copy(update={"users": scenario.users[:1]}))
    user.settle()
    assert "2 to 16 users, not 1" in window.status.words.text


def test_ao_sdr_shows_progress_and_cancels(user):
    window = user.window
    user.choose(window.transport.choices["solver"], "ao-sdr")
    user.qtbot.waitUntil(lambda: "at most 160 elements" in user.message)
    assert user.settle().settings.solver == "fast"
    window.files.open("paper")
    user.settle()
    user.choose(window.transport.choices["solver"], "ao-sdr")
    user.qtbot.waitUntil(lambda: "feasible start" in window.solving_bar.words.text(), timeout=60_000)
    QTest.mouseClick(window.solving_bar.button, Qt.LeftButton)
    assert user.settle().settings.solver == "fast"
    user.qtbot.waitUntil(lambda: not workers() and not window.solving_bar.isVisible())


def test_her_own_solver_follows_its_file_and_is_not_run_by_a_snapshot(user, tmp_path, monkeypatch):
    window = user.window
    mine = tmp_path / "mine.py"
    mine.write_text(EXAMPLE.read_text())
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(mine), ""))
    user.choose(window.transport.choices["solver"], "a file…")
    first = user.settle().metrics.utility
    mine.write_text(
        f"import beamroom\nopen({str(tmp_path / 'ran')!r}, 'w').close()\ndef solve(p): return beamroom.solve(p)"
    )
    user.qtbot.waitUntil(
        lambda: bool(user.session.playback.frame and user.session.playback.frame.metrics.utility > first),
        timeout=30_000,
    )
    window.snapshots.save(tmp_path / "hers.h5")
    user.settle()
    window.solvers.use("fast")
    mine.write_text(mine.read_text() + "\n")
    (tmp_path / "ran").unlink()
    assert user.drop(tmp_path / "hers.h5").settings.solver.endswith("mine.py:solve (stored)")
    user.session.playback.step(1)
    assert user.settle().settings.solver == "fast"
    assert "never runs by itself" in user.message
    assert not (tmp_path / "ran").exists()


@pytest.fixture
def comparing(user, tmp_path):
    user.window.menus.actions["compare"].trigger()
    tool = user.tool("compare")
    tool.store = tmp_path / "store"
    return tool


def test_a_sweep_fills_in_stops_resumes_and_saves(user, comparing, tmp_path):
    tool = comparing
    tool.key.setCurrentText("radio.power_dbm")
    tool.values.setText("28:34:3")
    tool.schemes.boxes["noum"].setChecked(False)
    tool.replicates.setValue(4)
    tool.slots.setValue(8)
    QTest.mouseClick(tool.start_button, Qt.LeftButton)
    user.qtbot.waitUntil(lambda: tool.results is not None and 0 < tool.results.missing < 24, timeout=60_000)
    QTest.mouseClick(tool.job.button, Qt.LeftButton)
    user.qtbot.waitUntil(lambda: not tool.job.running)
    assert "Stopped" in tool.job.words.text()
    assert workers() == []
    QTest.mouseClick(tool.start_button, Qt.LeftButton)
    user.qtbot.waitUntil(lambda: not tool.job.running, timeout=60_000)
    assert next(tool.store.rglob("runs.jsonl")).read_text().count('"key"') == 24
    expected = compare(
        user.window.session.document.scene, {"at 31": {"radio.power_dbm": 31}}, replicates=4, slots=8
    ).grid[0][1]
    assert tool.chart.chart.series["rs"][1].estimate == expected.estimate("utility")
    tool.save(tmp_path)
    user.qtbot.waitUntil(lambda: not tool.job.running, timeout=60_000)
    with next(tmp_path.glob("sweep-*/utility.csv")).open() as file:
        assert len(list(csv.DictReader(file))) == 6


def test_a_bad_sweep_gets_a_message(user, comparing):
    comparing.key.setCurrentText("radio.power")
    comparing.values.setText("1, 2")
    comparing.start()
    user.qtbot.waitUntil(lambda: "did you mean power_dbm" in comparing.job.words.text())


def test_training_draws_its_curve_stops_and_its_model_loads(user, tmp_path, monkeypatch):
    def small(**chosen):
        return recipe_from(**chosen, epochs=6, slots=2, held_out=1, demonstrations=1, checks=1000)

    user.window.menus.actions["train"].trigger()
    monkeypatch.setattr("beamroom_gui.tools.training.recipe_from", small)
    tool = user.tool("train")
    tool.file.setText(str(tmp_path / "mine"))
    QTest.mouseClick(tool.start_button, Qt.LeftButton)
    user.qtbot.waitUntil(lambda: len(tool.curve) >= 3, timeout=90_000)
    QTest.mouseClick(tool.job.button, Qt.LeftButton)
    user.qtbot.waitUntil(lambda: not tool.job.running)
    assert len(tool.chart.chart.series["reward"]) >= 3
    assert workers() == []
    QTest.mouseClick(tool.use_button, Qt.LeftButton)
    assert user.settle().settings.solver == str(tmp_path / "mine.safetensors")
    assert user.window.transport.choices["solver"].currentText() == "mine"

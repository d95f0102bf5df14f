from pathlib import Path
from statistics import geometric_mean

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from beamroom import run
from beamroom.solvers.settings import Settings
from processes import workers

EXAMPLE = Path(__file__).parents[3] / "examples" / "zero_forcing.py"


@pytest.mark.slow
@pytest.mark.parametrize("solver", ["ao", "grail", "supervised"])
def test_each_solver_runs_live_and_shows_its_convergence(user, solver):
    window = user.window
    scene = user.keep_to_one_turn_and_band().scene
    user.choose(window.transport.choices["solver"], solver)
    window.tabs.setCurrentWidget(window.convergence)
    frame = user.settle()
    assert frame.metrics.utility == run(scene, 1, solver=solver)["utility"]
    assert [point.estimate.mean for point in window.convergence.view.chart.series["utility"]] == list(
        frame.solution.progress
    )


@pytest.mark.slow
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


@pytest.mark.slow
def test_only_what_the_solver_supports_is_offered_and_a_lifted_one_says_so(user):
    window = user.window
    schemes = window.transport.choices["scheme"]
    fair = window.menus.actions["fair"]
    user.edit({"radio.subbands": 2, "irs.0.rows": 8})
    user.choose(schemes, "tdma")
    fair.trigger()
    frame = user.settle()
    assert frame.settings == Settings(scheme="tdma", objective="fair")
    quality = geometric_mean(frame.metrics.quality_mbps[frame.metrics.served].tolist())
    assert f"geometric mean of quality {quality:.1f} Mbps" in window.status.words.text
    assert "Lifted" not in window.status.words.text

    user.choose(window.transport.choices["solver"], "ao")
    assert user.settle().settings == Settings("ao")
    assert user.message == "ao does not support tdma or fair, so it uses rs and utility."
    assert [schemes.itemText(row) for row in range(schemes.count())] == ["rs", "noum", "unicast"]
    assert not fair.isEnabled()
    assert "Lifted: ao" in window.status.words.text
    user.session.solving.change_settings(scheme="tdma")
    assert user.settle().settings == Settings("ao")
    assert "scheme, for ao: 'tdma' is not one of" in user.message


@pytest.mark.slow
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


@pytest.mark.slow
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

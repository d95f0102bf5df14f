import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from beamroom import compare
from beamroom.solvers.policies.recipe import recipe_from
from processes import workers


@pytest.fixture
def comparing(user, tmp_path):
    user.window.menus.actions["compare"].trigger()
    tool = user.tool("compare")
    tool.store = tmp_path / "store"
    return tool


@pytest.mark.slow
def test_a_sweep_fills_in_stops_resumes_and_saves(user, comparing, tmp_path):
    tool = comparing
    user.keep_to_one_turn_and_band()
    tool.key.setCurrentText("radio.power_dbm")
    tool.values.setText("28:34:3")
    tool.schemes.boxes["noum"].setChecked(False)
    tool.replicates.setValue(4)
    tool.slots.setValue(4)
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
        user.window.session.document.scene, {"at 31": {"radio.power_dbm": 31}}, replicates=4, slots=4
    ).grid[0][1]
    assert tool.chart.chart.series["rs"][1].estimate == expected.estimate("utility")
    tool.save(tmp_path)
    user.qtbot.waitUntil(lambda: not tool.job.running, timeout=60_000)
    with next(tmp_path.glob("sweep-*/utility.csv")).open() as file:
        assert len(list(csv.DictReader(file))) == 6


def test_objectives_and_schemes_are_compared_where_every_ticked_solver_has_them(user, comparing):
    for ticks, name in ((comparing.schemes, "tdma"), (comparing.objectives, "max-min")):
        ticks.boxes[name].setChecked(True)
    assert comparing.schemes.ticked == ["rs", "noum", "unicast", "tdma"]
    assert comparing.objectives.ticked == ["utility", "max-min"]
    comparing.solvers.boxes["ao"].setChecked(True)
    assert comparing.schemes.ticked == ["rs", "noum", "unicast"]
    assert comparing.objectives.ticked == ["utility"]


def test_a_bad_sweep_gets_a_message(user, comparing):
    comparing.key.setCurrentText("radio.power")
    comparing.values.setText("1, 2")
    comparing.start()
    user.qtbot.waitUntil(lambda: "did you mean power_dbm" in comparing.job.words.text())


@pytest.mark.slow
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

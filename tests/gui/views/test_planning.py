from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from beamroom import edited, run
from beamroom.planning.floor import probe
from beamroom.planning.question import Question
from beamroom.scenario.items import Item
from beamroom_gui.views.planning.teaching import Gallery


def open_built_in(user, name):
    user.window.files.open(name)
    user.settle()


def wait_for(user, condition):
    user.qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)


@pytest.mark.slow
def test_the_floor_map_refines_is_drawn_where_it_belongs_and_follows_a_drag(user):
    window = user.window
    sizes = []
    open_built_in(user, "shadowed-user")
    window.maps.worker.yielded.connect(lambda found: sizes.append(found.decibels.size))
    user.choose(window.map_choice, "Gain from the IRS")
    user.key(Qt.Key_T)
    wait_for(user, lambda: len(sizes) == 3)
    assert sizes == sorted(sizes)
    user.settle()
    picture = window.room.stage.image()
    heat = window.room.heat
    for x, y in ((5.5, 4.4), (0.5, 4.4), (5.5, 0.6)):
        drawn = picture.pixelColor(*window.room.camera.project(np.array([x, y, 0]))[0].round().astype(int).tolist())
        expected = QColor(*heat.colours[int(y / 5 * len(heat.values)), int(x / 6 * heat.values.shape[1])].tolist())
        assert drawn.getRgb() == pytest.approx(expected.getRgb(), abs=25)
    user.drag_to(Item("obstacles", 0), (2.2, 2.2, 1.5))
    frame = user.settle()
    wait_for(user, lambda: not window.maps.worker.busy and sizes[-1] == max(sizes) and window.room.heat is not heat)
    shown = window.maps.shown.decibels
    assert shown[0, 0] == pytest.approx(
        probe(frame, "irs-gain", 0, 0, np.array([[3, 2.5]]) / shown.shape[::-1])[0], abs=1e-3
    )


@pytest.mark.slow
def test_from_an_empty_room_to_a_saved_report(user, tmp_path, brief_searches, monkeypatch):
    monkeypatch.setattr("beamroom_gui.tools.deciding.Question", partial(Question, draws=8))
    window, session = user.window, user.session
    user.key(Qt.Key_N, Qt.ControlModifier)
    user.settle()
    session.selection.select("room")
    user.settle()
    user.enter(window.inspector.form.editors["size_m"][2], "3")
    user.key(Qt.Key_U, Qt.ControlModifier)
    user.key(Qt.Key_B, Qt.ControlModifier)
    user.edit({"radio.power_dbm": 18, "base_station.antennas": 2})
    user.keep_to_one_turn_and_band()
    assert session.document.scenario.base_station.position_m[2] == 3
    assert len(session.document.scenario.users) == 2

    window.menus.actions["place_irs"].trigger()
    wait_for(user, lambda: window.room.heat)
    wait_for(user, window.placing.move_button.isVisible)
    QTest.mouseClick(window.placing.move_button, Qt.LeftButton)
    user.settle()
    assert session.document.scenario.irs[0].position_m == window.room.heat.best
    session.document.edit("", lambda scenario: edited(scenario, {"irs": []}))
    session.document.edit("", lambda scenario: edited(scenario, {"radio.power_dbm": 19}))
    user.settle()
    assert window.room.heat is None

    window.menus.actions["decide"].trigger()
    tool = user.tool("decide")
    tool.panels.setText("48")
    tool.prices["48x48 panel"].setText("750")
    QTest.mouseClick(tool.start_button, Qt.LeftButton)
    wait_for(user, lambda: tool.decision)
    assert tool.headline.text().startswith("Buy")
    tool.table.selectRow(3)
    QTest.mouseClick(tool.use_button, Qt.LeftButton)
    assert session.document.scenario.irs[0].rows == 48
    assert session.document.scenario.irs[0].phase_bits == 0
    tool.save(tmp_path / "report.html")
    wait_for(user, lambda: not tool.job.running)
    assert tool.headline.text() in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.slow
def test_a_pinned_scene_is_set_against_its_edit(user):
    window = user.window
    open_built_in(user, "same-gaze")
    before = user.keep_to_one_turn_and_band().scene
    user.key(Qt.Key_A)
    wait_for(user, lambda: "not distinguishable" in window.comparison.headline.text())
    user.session.document.edit("", lambda scenario: edited(scenario, {"radio.power_dbm": 15}))
    wait_for(user, lambda: "100 paired draws" in window.comparison.figures.text() and not window.overlay.worker.busy)
    user.settle()
    assert window.comparison.headline.text() == "B is worse than A"
    curves = window.comparison.view.chart.series
    for name, scene in (("A (pinned)", before), ("B (now)", user.session.document.scene)):
        drawn = np.mean([point.estimate.mean for point in curves[name][:9]])
        assert drawn == pytest.approx(run(scene, 9)["mean_headset_mbps"])
    headset, fifth, worst, *_ = window.comparison.figures.text().splitlines()
    assert headset.startswith("Headset bitrate −")
    assert fifth.startswith("Its 5th percentile")
    assert worst.startswith("Worst headset −")


@pytest.mark.slow
def test_a_lesson_opens_from_the_gallery_presents_and_resets(user):
    window, session = user.window, user.session
    user.key(Qt.Key_G, Qt.ControlModifier)
    QTest.mouseClick(window.findChild(Gallery).buttons["opposite-gaze"], Qt.LeftButton)
    window.activateWindow()
    opened = user.settle().scene
    assert "Drag user 2" in user.message
    user.qtbot.waitUntil(window.isActiveWindow)
    user.key(Qt.Key_F5)
    user.settle()
    assert not window.inspector.isVisible()
    assert window.presentation.isVisible()
    wait_for(user, lambda: window.overlay.now)
    apart = window.overlay.now.shown["utility"] / window.overlay.now.reference["utility"]
    user.drag(window.tiles, *window.tiles.pixels(np.array([[-90, 10], [0, 10], [90, 10]])))
    user.settle()
    wait_for(
        user,
        lambda: (
            window.overlay.now
            and window.overlay.now.shown["utility"] / window.overlay.now.reference["utility"] > apart + 0.2
        ),
    )
    user.key(Qt.Key_R, Qt.ControlModifier)
    assert user.settle().scene == opened
    user.key(Qt.Key_F5)
    assert window.inspector.isVisible()
    session.document.undo()
    assert session.document.scene != opened

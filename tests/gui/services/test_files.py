import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from beamroom import load_scenario, load_snapshot, read_problems, violations
from beamroom.scenario.items import Item


def answer(monkeypatch, dialog, path):
    monkeypatch.setattr(QFileDialog, dialog, lambda *_: str(path) if "Directory" in dialog else (str(path), ""))


@pytest.mark.slow
def test_saving_and_opening_a_scenario(user, tmp_path, monkeypatch):
    user.drag_to(Item("users", 2), (8, 5, 1.7))
    moved = user.settle()
    assert user.window.windowTitle() == "arena* – Beamroom"
    answer(monkeypatch, "getSaveFileName", tmp_path / "mine")
    user.key(Qt.Key_S, Qt.ControlModifier)
    assert load_scenario(tmp_path / "mine.toml") == user.session.document.scenario
    user.window.files.open("paper")
    user.settle()
    assert user.window.status.figures["model"].text == "paper model"
    answer(monkeypatch, "getOpenFileName", user.window.recent.paths[0])
    user.key(Qt.Key_O, Qt.ControlModifier)
    assert user.settle().metrics.utility == moved.metrics.utility
    assert user.window.windowTitle() == "mine.toml – Beamroom"


def test_unsaved_work_is_not_lost_without_asking(user, monkeypatch):
    user.key(Qt.Key_U, Qt.ControlModifier)
    monkeypatch.setattr(QMessageBox, "exec", lambda _: QMessageBox.Cancel)
    user.window.files.open("paper")
    assert len(user.settle().requests) == 7
    assert not user.window.close()
    monkeypatch.setattr(QMessageBox, "exec", lambda _: QMessageBox.Save)
    answer(monkeypatch, "getSaveFileName", "")
    assert not user.window.close()
    monkeypatch.setattr(QMessageBox, "exec", lambda _: QMessageBox.Discard)
    assert user.window.close()


@pytest.mark.slow
def test_opening_a_dataset_and_choosing_its_video(user, dataset, monkeypatch):
    transport = user.window.transport
    assert transport.traces.text() == "Synthetic audience"
    answer(monkeypatch, "getExistingDirectory", dataset)
    user.window.menus.actions["open_dataset"].trigger()
    assert user.settle().poses.gaze_deg[0, 1] == pytest.approx(5)
    user.settle()
    user.choose(transport.video, "10")
    assert user.settle().poses.gaze_deg[0, 1] == pytest.approx(-30)
    assert transport.traces.text() == "nasrabadi2019"
    assert user.session.playback.slots == 81
    assert "Viewers are reused" in user.window.status.words.text
    user.session.document.undo()
    user.settle()
    assert transport.video.currentText() == "2"


@pytest.mark.slow
def test_a_snapshot_opens_again_without_its_dataset(user, dataset, tmp_path, monkeypatch):
    session = user.session
    user.drop(dataset)
    for step in range(4):
        if step == 2:
            user.drag_to(Item("irs", 0), (7, 0, 2))
            user.settle()
        session.playback.step(1)
        last = user.settle()
    user.window.room.camera.orbit(10, 5)
    curves = dict(session.playback.history.curves)
    camera = user.window.room.camera.state
    answer(monkeypatch, "getSaveFileName", tmp_path / "shot.h5")
    user.key(Qt.Key_E, Qt.ControlModifier)
    user.settle()
    assert user.message.startswith("Exported")
    for problem, frame in zip(
        read_problems(tmp_path / "shot.h5"), load_snapshot(tmp_path / "shot.h5").frames, strict=True
    ):
        assert not violations(problem, frame.solution)
    session.playback.step(1)
    following = user.settle()

    shutil.rmtree(dataset)
    monkeypatch.setattr(QMessageBox, "exec", lambda _: QMessageBox.Discard)
    user.window.files.open("paper")
    user.settle()
    again = user.drop(tmp_path / "shot.h5")
    assert again.slot == 4
    assert again.solution.solve_seconds == last.solution.solve_seconds  # stored, not solved again
    np.testing.assert_array_equal(session.playback.history.curves["bitrate_mbps"][:5], curves["bitrate_mbps"][:5])
    np.testing.assert_array_equal(user.window.room.camera.state, camera)
    assert session.playback.history.edits == {2}
    assert session.playback.history.fresh[:6].tolist() == [False, False, True, True, True, False]
    session.playback.step(1)
    assert user.settle().metrics.utility == following.metrics.utility


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("bad.toml", "[radio]\npowr_dbm = 3", "radio.powr_dbm: unknown key; did you mean power_dbm?"),
        ("bad.toml", "audience.traces = 'gone'", "gone: no such file or folder"),
        (
            "bad.csv",
            "viewer,time,yaw,pitch\n0,0,<b>left</b>,0\n",
            "bad.csv: line 2: yaw should be a number, not '<b>left",
        ),
        ("bad.h5", "hello", "bad.h5: not an HDF5 file"),
    ],
)
def test_a_bad_file_is_explained_and_the_scene_is_untouched(user, tmp_path, name, text, words):
    user.key(Qt.Key_U, Qt.ControlModifier)
    before = user.settle()
    (tmp_path / name).write_text(text)
    assert user.drop(tmp_path / name) is before
    assert words in user.message
    assert user.window.banner.message.textFormat() == Qt.PlainText
    assert len(user.session.document.past) == 1


def test_a_snapshot_taken_before_the_answer_arrives_holds_that_answer(user, tmp_path):
    user.session.solving.change_settings(scheme="unicast")
    user.window.snapshots.save(tmp_path / "early.h5")
    shown = user.settle()
    assert [frame.metrics.utility for frame in load_snapshot(tmp_path / "early.h5").frames] == [shown.metrics.utility]


def test_reopening_the_file_that_has_just_been_saved_shows_what_was_saved(user, tmp_path, monkeypatch):
    user.window.files.save_as(tmp_path / "mine.toml")
    user.key(Qt.Key_U, Qt.ControlModifier)
    monkeypatch.setattr(QMessageBox, "exec", lambda _: QMessageBox.Save)
    assert len(user.drop(tmp_path / "mine.toml").requests) == len(load_scenario(tmp_path / "mine.toml").users) == 7


def test_a_value_that_is_still_being_typed_is_saved(user, tmp_path):
    user.window.files.save_as(tmp_path / "mine.toml")
    (zone,) = user.window.inspector.form.editors["zone_m"]
    zone.setFocus()
    zone.selectAll()
    user.key(Qt.Key_1)
    user.key(Qt.Key_S, Qt.ControlModifier)
    assert load_scenario(tmp_path / "mine.toml").users[0].zone_m == 1


def click(monkeypatch, text):
    """Answer the next questions with the button that has this text, and return the questions."""
    asked = []

    def run(box):
        asked.append(box.text())
        next(button for button in box.buttons() if button.text().replace("&", "") == text).click()

    monkeypatch.setattr(QMessageBox, "exec", run)
    return asked


@pytest.mark.slow
def test_saving_never_loses_an_edit_made_outside(user, tmp_path, monkeypatch):
    path = tmp_path / "mine.toml"
    session = user.session
    user.window.files.save_as(path)
    path.write_text("# mine\n" + path.read_text())
    asked = click(monkeypatch, "Cancel")
    user.key(Qt.Key_U, Qt.ControlModifier)
    user.key(Qt.Key_S, Qt.ControlModifier)
    assert not asked
    assert path.read_text().startswith("# mine")

    path.write_text(outside := path.read_text().replace("power_dbm = 30.0", "power_dbm = 17.0"))
    user.key(Qt.Key_U, Qt.ControlModifier)
    user.key(Qt.Key_S, Qt.ControlModifier)
    assert "changed outside" in asked[0]
    click(monkeypatch, "Reload")
    user.key(Qt.Key_S, Qt.ControlModifier)
    user.settle()
    assert path.read_text() == outside
    assert session.document.scenario.radio.power_dbm == 17
    assert len(session.document.scenario.users) == 7
    assert not session.document.modified

    session.document.undo()
    path.write_text("half an edit [")
    click(monkeypatch, "Overwrite")
    user.key(Qt.Key_S, Qt.ControlModifier)
    assert len(load_scenario(path).users) == 8


@pytest.mark.slow
def test_backspace_deletes_and_reset_goes_to_the_last_save(user, tmp_path):
    user.key(Qt.Key_U, Qt.ControlModifier)
    user.window.files.save_as(tmp_path / "mine.toml")
    user.settle()
    user.key(Qt.Key_Backspace)
    assert len(user.settle().requests) == 6
    user.key(Qt.Key_R, Qt.ControlModifier)
    assert len(user.settle().requests) == 7
    assert user.message == "This is mine.toml as it was last saved. Undo brings your changes back."


@pytest.mark.slow
def test_the_window_solves_again_when_a_solvers_weights_change(user, tmp_path, qtbot):
    (weights := tmp_path / "w.txt").write_text("1")
    (tmp_path / "mine.py").write_text(
        f"import beamroom, pathlib\nSCALE = float(pathlib.Path({str(weights)!r}).read_text())\n"
        "def solve(problem):\n"
        "    found = beamroom.solve(problem)\n"
        "    return beamroom.complete(problem, SCALE * found.beams, found.phases, found.common_share)"
    )
    user.window.solvers.use(f"{tmp_path / 'mine.py'}:solve")
    assert user.settle().metrics.served.all()
    weights.write_text("0")
    qtbot.waitUntil(
        lambda: user.session.solving.settled and not user.session.playback.frame.metrics.served.any(), timeout=30_000
    )

"""Snapshots on the shelf, exports, own channels, and unsaved edits after a crash."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from beamroom import edited, export, load_snapshot, run
from beamroom.scenario.moving import Item
from beamroom_gui.views.shelf import covers_in


def quieter(user):
    user.session.document.edit("Quieter", lambda scenario: edited(scenario, {"radio.power_dbm": 24}))
    return user.settle()


def test_a_snapshot_on_the_shelf_is_compared_with_gone_back_to_and_kept(user, tmp_path):
    window = user.window
    shelf = user.window.shelf
    user.session.playback.seek(3)
    first = user.settle()
    user.key(Qt.Key_S)
    user.settle()
    assert f"Utility {first.metrics.utility:.0f}" in shelf.list.item(0).text()
    assert not shelf.list.item(0).icon().isNull()
    second = quieter(user)
    QTest.mouseClick(shelf.compare_button, Qt.LeftButton)
    user.qtbot.waitUntil(lambda: bool(window.overlay.now), timeout=30_000)
    assert [side["utility"] for side in window.overlay.now] == [first.metrics.utility, second.metrics.utility]
    user.session.playback.seek(9)
    shelf.go_back()
    assert user.settle().slot == 3
    assert user.session.playback.frame.metrics.utility == first.metrics.utility
    user.session.document.undo()
    assert user.session.document.scene == second.scene
    assert len(covers_in(shelf.folder)) == 1
    shelf.remove()
    assert not list(shelf.folder.iterdir())


@pytest.mark.parametrize(
    ("name", "suffix"),
    [
        ("data", ".mat"),
        ("window", ".png"),
        ("room", ".png"),
        ("plots", ".pdf"),
        ("tiles", ".svg"),
        ("replay", ".gif"),
        ("page", ".html"),
    ],
)
def test_the_file_menu_exports(user, tmp_path, name, suffix):
    window = user.window
    size = user.window.room.canvas.size()
    window.exports.export(name, path := tmp_path / f"out{suffix}")
    user.qtbot.waitUntil(lambda: "Exported" in user.message, timeout=60_000)
    assert path.stat().st_size > 5000
    if suffix == ".png":
        with Image.open(path) as picture:
            assert picture.width >= 3600 if name == "room" else picture.width == window.width()
            assert len(np.unique(np.asarray(picture)[-300:, -1200:, 2])) > 20
    assert window.room.canvas.size() == size


def test_an_export_that_fails_says_why(user, tmp_path):
    user.window.exports.export("data", tmp_path / "missing" / "out.npz")
    user.qtbot.waitUntil(lambda: "cannot write: no such file" in user.message, timeout=30_000)


def test_the_picture_behind_the_tiles_goes_with_a_snapshot(user, tmp_path):
    Image.new("RGB", (64, 32), "red").save(tmp_path / "red.png")
    user.drop(tmp_path / "red.png")
    user.window.snapshots.save(tmp_path / "a.h5")
    user.settle()
    user.window.pictures.clear()
    user.drop(tmp_path / "a.h5")
    assert user.session.tile_look.backdrop.pixelColor(9, 9).red() > 240
    assert load_snapshot(tmp_path / "a.h5").picture.startswith(b"\x89PNG")


def test_own_channels_replay_and_cannot_be_dragged(user, tmp_path):
    window, session = user.window, user.session
    run("paper", 3, scheme="noum", out=tmp_path / "run.h5")
    export(tmp_path / "run.h5", tmp_path / "run.mat")
    user.drop(tmp_path / "run.mat")
    session.playback.seek(99)
    stored = load_snapshot(tmp_path / "run.h5").frames[2]
    assert user.settle().slot == 2
    assert session.playback.frame.metrics.sum_rate == stored.metrics.sum_rate
    assert "only a sketch" in window.status.words.text
    session.solving.change_settings(solver="fast", scheme="unicast")
    assert user.settle().metrics.common_rate == 0
    user.drag_to(Item("users", 0), (5, 5, 1.7))
    assert "only channels" in user.message
    assert not session.document.modified
    window.snapshots.save(tmp_path / "again.h5")
    user.settle()
    assert user.drop(tmp_path / "again.h5").settings.scheme == "unicast"


CRASH = """
import beamroom
from beamroom_gui.app.application import open_window
from PySide6.QtWidgets import QApplication
window = open_window(beamroom.open_scene("arcade"), "arcade", False, True, True)
window.session.document.edit("", lambda scenario: beamroom.edited(scenario, {"radio.power_dbm": 13}))
while not window.recovery.path.exists():
    QApplication.processEvents()
print(flush=True)
input()
"""


def test_after_a_crash_the_unsaved_scene_is_offered_back(user, tmp_path):
    recovery = user.window.recovery
    asked = []

    def press(text):
        if box := QApplication.activeModalWidget():
            asked.append(box.text())
            next(button for button in box.buttons() if button.text() == text).click()

    def offer(text):
        QTimer.singleShot(0, lambda: press(text))
        recovery.offer()
        user.qtbot.wait(10)

    environment = os.environ | {"BEAMROOM_DATA": str(recovery.folder.parent), "XDG_CONFIG_HOME": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-c", CRASH], env=environment, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        offer("Restore them")
        assert not asked  # that window is still open
        other.kill()
    offer("Ask next time")
    offer("Restore them")
    assert asked == ["Beamroom ended with unsaved changes to arcade."] * 2
    assert user.settle().scene.scenario.radio.power_dbm == 13
    assert user.session.document.modified
    user.window.files.save_as(tmp_path / "kept.toml")
    user.qtbot.waitUntil(lambda: not list(recovery.folder.glob("*.h5")))

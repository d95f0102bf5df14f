import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from beamroom import edited, export, load_snapshot, run
from beamroom.scenario.items import Item
from beamroom_gui.views.shelf import covers_in


def quieter(user):
    user.session.document.edit("Quieter", lambda scenario: edited(scenario, {"radio.power_dbm": 24}))
    return user.settle()


@pytest.mark.slow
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


def test_the_picture_behind_the_tiles_goes_with_a_snapshot(user, tmp_path):
    Image.new("RGB", (64, 32), "red").save(tmp_path / "red.png")
    user.drop(tmp_path / "red.png")
    user.window.snapshots.save(tmp_path / "a.h5")
    user.settle()
    user.window.pictures.clear()
    user.drop(tmp_path / "a.h5")
    assert user.session.tile_look.backdrop.pixelColor(9, 9).red() > 240
    assert load_snapshot(tmp_path / "a.h5").picture.startswith(b"\x89PNG")


@pytest.mark.slow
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

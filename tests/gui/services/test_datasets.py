import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from beamroom import open_scene, save_scenario
from beamroom_gui.services.import_dialog import ImportDialog
from trace_files import FILES, write_all


@pytest.fixture
def panel(user, dataset):
    user.drop(dataset)
    user.window.tabs.setCurrentWidget(user.window.audience)
    user.qtbot.waitUntil(
        lambda: len(user.window.datasets.glances) == 2 and user.window.audience.attention.counts is not None
    )
    user.settle()
    return user.window.audience


@pytest.mark.slow
def test_each_format_replays(user, tmp_path):
    write_all(tmp_path)
    for name in FILES:
        user.drop(tmp_path / name)
        user.session.playback.step(2)
        assert user.settle().poses.gaze_deg[0] == pytest.approx((60, 30), abs=0.01), name
        assert user.session.document.scene.recording.format == name


def test_the_panel_lists_videos_and_a_click_loads_one(user, panel):
    items = [panel.videos.topLevelItem(i) for i in range(2)]
    assert [[item.text(column) for column in range(3)] for item in items] == [["2", "3", "8 s"], ["10", "3", "8 s"]]
    user.click(panel.videos.viewport(), panel.videos.visualItemRect(items[1]).center().toTuple())
    assert user.settle().scene.recording.video == "10"


@pytest.mark.slow
def test_assigning_viewers_a_start_and_a_heading(user, panel):
    def states():
        return [panel.users.topLevelItem(n).text(2) for n in range(6)]

    assert states() == ["", "", "", "reused", "reused", "reused"]
    user.choose(panel.users.itemWidget(panel.users.topLevelItem(0), 1), "2 (CCC), 8 s")
    user.enter(panel.timing.editors["start_s"][0], "2")
    frame = user.settle()
    assert frame.poses.gaze_deg[:, 0] == pytest.approx([90, -40, 90, 20, -40, 90], abs=0.01)
    user.enter(panel.timing.editors["heading_deg"][0], "180")
    assert not np.allclose(user.settle().links.head_db, frame.links.head_db)
    user.enter(panel.timing.editors["start_s"][0], "20")
    user.settle()
    assert states() == ["ended"] * 6


def test_the_attention_map_counts_viewers_and_seeks(user, panel):
    counts = panel.attention.counts
    assert (np.flatnonzero(counts[:, 0]) + 1).tolist() == [3, 4, 9, 10, 15, 16]
    assert counts[:, 0].max() == 3
    user.click(panel.attention, panel.attention.area.center().toTuple())
    assert user.settle().slot == pytest.approx(40, abs=1)


def test_an_ambiguous_table_is_asked_about_and_the_answer_is_saved(user, tmp_path):
    (tmp_path / "mine.csv").write_text("time;yaw;pitch\n0;1,0;0,5\n1;2,0;0,5\n")
    before = user.drop(tmp_path / "mine.csv")
    dialog = user.window.findChild(ImportDialog)
    user.qtbot.waitUntil(lambda: "radians" in dialog.verdict.text())
    assert user.session.playback.frame == before
    assert not dialog.open_button.isEnabled()
    user.choose(dialog.choices["angle_unit"], "radians")
    dialog.flips["flip_yaw"].click()
    user.qtbot.waitUntil(dialog.open_button.isEnabled)
    assert dialog.path.getData()[0] == pytest.approx(np.degrees([-1, -2]))
    QTest.mouseClick(dialog.open_button, Qt.LeftButton)
    assert user.settle().poses.gaze_deg[0] == pytest.approx(np.degrees([-1, 0.5]))
    save_scenario(user.session.document.scenario, tmp_path / "room.toml")
    assert open_scene(tmp_path / "room.toml").poses(0).gaze_deg[0] == pytest.approx(np.degrees([-1, 0.5]))


def test_a_picture_goes_behind_the_tiles(user, tmp_path):
    picture = QImage(64, 32, QImage.Format_RGB32)
    tiles = user.window.tiles
    picture.fill(Qt.red)
    picture.save(str(tmp_path / "frame.png"))
    user.drop(tmp_path / "frame.png")
    seen = tiles.grab().toImage().pixelColor(*tiles.pixels(np.array([-160, -80])).astype(int).tolist())
    assert seen.red() > seen.blue() + 30
    (tmp_path / "bad.jpg").write_text("no")
    user.drop(tmp_path / "bad.jpg")
    assert "bad.jpg: this is not a JPEG" in user.message


def test_columns_and_a_frame_rate_are_asked_for_and_the_notes_are_shown(user, tmp_path):
    (tmp_path / "mine.csv").write_text("".join(f"{n},1,2,3,{40 + n},95\n" for n in (0, 1, 2, 30)))
    user.drop(tmp_path / "mine.csv")
    dialog = user.window.findChild(ImportDialog)
    user.qtbot.waitUntil(lambda: "6 columns need names" in dialog.verdict.text())
    QTest.keyClicks(dialog.typed["columns"], "frame,x,y,z,yaw,pitch")
    user.qtbot.waitUntil(lambda: "needs a frame rate" in dialog.verdict.text())
    QTest.keyClicks(dialog.typed["frame_rate"], "0")
    user.qtbot.waitUntil(lambda: "audience.frame_rate" in dialog.verdict.text())
    QTest.keyClicks(dialog.typed["frame_rate"], "10")
    user.qtbot.waitUntil(lambda: "level at 90" in dialog.verdict.text())
    user.choose(dialog.choices["pitch_from"], "the top: level is 90°")
    user.qtbot.waitUntil(dialog.open_button.isEnabled)
    assert "positions are not replayed" in dialog.verdict.text()
    QTest.mouseClick(dialog.open_button, Qt.LeftButton)
    user.settle()
    user.window.tabs.setCurrentWidget(user.window.audience)
    user.session.playback.seek(20)
    assert user.settle().poses.gaze_deg[0] == pytest.approx((42, -5))
    assert "gap, of up to 2.8 s" in user.window.audience.caveat.text()

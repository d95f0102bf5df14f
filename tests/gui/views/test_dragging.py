import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from beamroom import play
from beamroom.scenario.items import Item


@pytest.mark.slow
def test_dragging_a_user_changes_the_numbers_and_is_one_undo_step(user):
    before = user.session.playback.frame
    status = user.window.status
    shown = status.figures["utility"].text
    user.drag_to(Item("users", 2), (8.5, 9, 1.7))
    after = user.settle()
    np.testing.assert_allclose(after.poses.head_m[2], (8.5, 9, 1.7), atol=0.1)
    assert after.links.direct_db[2] != pytest.approx(before.links.direct_db[2], abs=1)
    assert status.figures["utility"].text == f"Utility {after.metrics.utility:.1f}" != shown
    assert after.metrics.utility == next(play(user.session.document.scene, 1)).metrics.utility

    user.key(Qt.Key_Z, Qt.ControlModifier)
    assert user.settle().metrics.utility == before.metrics.utility
    assert not user.session.document.modified
    user.key(Qt.Key_Y, Qt.ControlModifier)
    assert user.settle().metrics.utility == after.metrics.utility


@pytest.mark.slow
def test_dragging_a_panel_round_a_corner_changes_the_numbers(user):
    before = user.session.playback.frame
    user.drag_to(Item("irs", 0), (0.5, 0, 2.5), (0, 7, 2))
    after = user.settle()
    assert user.session.document.scenario.irs[0].position_m == pytest.approx((0, 7, 2), abs=0.1)
    assert np.abs(after.links.irs_db - before.links.irs_db).max() > 3
    assert after.metrics.utility != before.metrics.utility
    np.testing.assert_array_equal(after.links.direct_db, before.links.direct_db)


@pytest.mark.slow
def test_dragging_from_above(user):
    user.key(Qt.Key_T)
    user.settle()
    user.drag_to(Item("base_station"), (6, 6, 3.5))
    user.drag_to(Item("irs", 0), (9.6, 5, 2.8))
    user.drag_to(Item("obstacles", 0), (3, 9, 1.75))
    scenario = user.session.document.scenario
    assert scenario.base_station.position_m == pytest.approx((6, 6, 3.5), abs=0.1)
    assert scenario.irs[0].position_m == pytest.approx((10, 5, 2.8), abs=0.1)
    assert scenario.obstacles[0].centre_m == pytest.approx((3, 9, 1.75), abs=0.2)


def test_a_drag_is_previewed_and_escape_cancels_it(user, monkeypatch):
    monkeypatch.setattr("beamroom_gui.state.solving._REST_S", 1e6)
    before = user.session.playback.frame
    user.drag_to(Item("users", 3), (4, 9, 1.7), release=False)
    user.qtbot.waitUntil(lambda: user.window.status.words.text.startswith("Preview"))
    assert user.session.playback.frame.metrics.sum_rate != before.metrics.sum_rate
    user.key(Qt.Key_Escape)
    user.move(user.window.room.canvas, (50, 50))
    user.release()
    assert user.settle() is before
    assert user.session.document.past == []


@pytest.mark.slow
def test_a_held_user_stays_under_the_pointer_while_the_replay_goes_on(user):
    user.session.playback.set_playing(True)
    user.qtbot.waitUntil(lambda: user.session.playback.slot > 0)
    user.drag_to(Item("users", 2), (8, 5, 1.7), release=False)
    held = user.session.playback.poses.head_m[2]
    slot = user.session.playback.slot
    user.qtbot.waitUntil(lambda: user.session.playback.slot > slot + 4)
    np.testing.assert_array_equal(user.session.playback.poses.head_m[2], held)
    user.release()
    assert len(user.session.document.past) == 1


def test_a_click_selects_and_arrows_nudge(user):
    room = user.window.room
    user.click(room.canvas, room.pixel_of(Item("users", 3)))
    assert user.session.selection.subject == room.hovered == Item("users", 3)
    assert not user.session.document.modified
    user.key(Qt.Key_T)
    for key in (Qt.Key_Right, Qt.Key_Right, Qt.Key_Up):
        user.key(key)
    assert user.settle().poses.head_m[3] == pytest.approx((2.2, 7.1, 1.7))


def test_dragging_the_floor_turns_the_room(user):
    room = user.window.room
    azimuth = room.camera.azimuth
    user.drag(room.canvas, (30, 300), (130, 300))
    assert room.camera.azimuth == pytest.approx(azimuth - 35)
    assert not user.session.document.modified


def test_dragging_a_viewport_turns_that_head(user):
    tiles = user.window.tiles
    user.drag(tiles, tiles.pixels(user.session.playback.poses.gaze_deg[1]), tiles.pixels(np.array([-150.0, -60])))
    frame = user.settle()
    assert frame.poses.gaze_deg[1] == pytest.approx((-150, -60), abs=2)
    assert frame.requests[1, 18]


@pytest.mark.slow
def test_an_answer_that_arrives_before_the_release_is_recorded(user):
    user.drag_to(Item("users", 2), (8, 5, 1.7), release=False)
    resting = user.settle()
    user.release()
    assert user.session.playback.history.frames == {0: resting}


def test_a_dialog_in_the_middle_of_a_drag_ends_it(user):
    user.drag_to(Item("users", 0), (6, 7, 1.7), release=False)
    dialog = QDialog(user.window)
    dialog.open()
    user.release()
    dialog.reject()
    left_at = user.session.document.scenario
    user.move(user.window.room.canvas, (200, 200))
    assert not user.session.document.in_gesture
    assert user.session.document.scenario == left_at
    assert user.settle().scene == user.session.playback.history.scene


def test_what_is_deleted_under_the_pressed_button_is_not_dragged(user):
    room = user.window.room
    user.press(room.canvas, pixel := room.pixel_of(Item("users", 5)))
    user.key(Qt.Key_Delete)
    left = user.session.document.scenario
    user.move(room.canvas, pixel + 30)
    user.release()
    assert len(left.users) == 5
    assert user.session.document.scenario == left

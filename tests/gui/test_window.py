import os
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QMenu

from beamroom import play
from beamroom.scenario.moving import Item
from beamroom_gui.views.tile_view import describe_tile


def test_playback_shows_what_a_run_gives(user):
    session = user.session
    user.key(Qt.Key_Space)
    user.qtbot.waitUntil(lambda: session.playback.slot >= 6, timeout=30_000)
    user.key(Qt.Key_Space)
    user.settle()
    shown = session.playback.history.frames
    expected = [frame.metrics.utility for frame in play("arena", max(shown) + 1)]
    assert len(shown) > 1
    assert all(frame.metrics.utility == expected[slot] for slot, frame in shown.items())
    times, utilities = user.window.plots.curves["utility"][0].getData()
    assert utilities.tolist() == [expected[round(10 * time_s)] for time_s in times]
    assert len(times) == len(shown)


def test_the_plots_and_the_room_lead_with_each_headsets_total(user):
    totals = user.settle().solution.bitrate_mbps.sum(1)
    name, curves = next(iter(user.window.plots.curves.items()))
    assert name == "headset_mbps"
    assert [curve.getData()[1][0] for curve in curves] == pytest.approx(totals)
    tags = [tag.text for _, tag in user.window.room.labels.placed]
    assert f"#{totals.argmax() + 1}: {totals.max():.0f} Mbps" in tags


def test_stepping_seeking_and_looping(user):
    session = user.session
    plots = user.window.plots
    user.key(Qt.Key_Period)
    assert user.settle().slot == 1
    middle = plots.sheet.box_of("utility").center()
    user.click(plots.sheet, (middle.x(), middle.y()))
    assert user.settle().slot == pytest.approx(75, abs=1)
    session.playback.seek(session.playback.slots - 2)
    session.playback.set_playing(True)
    user.qtbot.waitUntil(lambda: session.playback.slot < 50, timeout=30_000)
    user.key(Qt.Key_L)
    session.playback.seek(session.playback.slots - 2)
    user.qtbot.waitUntil(lambda: not session.playback.playing, timeout=30_000)
    assert user.settle().slot == session.playback.slots - 1


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_the_room_is_drawn_in_each_users_colour_and_the_window_fits(user, theme):
    window = user.window
    window.menus.actions[theme].trigger()
    user.settle()
    picture = window.room.stage.image()
    for n in (1, 2, 3):
        chest = window.room.camera.project(user.session.playback.poses.head_m[n] * (1, 1, 0.45))[0]
        drawn = picture.pixelColor(*chest.round().astype(int).tolist())
        assert drawn.hue() == pytest.approx(QColor(window.theme.user(n)).hue(), abs=12)
    assert window.minimumSizeHint().boundedTo(window.size()) == window.minimumSizeHint()
    assert window.transport.sizeHint().width() <= window.width() == 1366


def test_numbers_are_marked_stale_until_the_answer_arrives(user):
    user.session.solving.change_settings(scheme="unicast")
    user.window.redraw()
    assert user.window.status.words.text.startswith("Out of date")
    assert user.settle().metrics.common_rate == 0
    assert not user.window.status.words.text.startswith("Out of date")


def test_the_inspector_edits_and_says_outage_and_saturation(user):
    inspector, status = user.window.inspector, user.window.status
    user.click(inspector.list.viewport(), inspector.list.visualItemRect(inspector.list.item(1)).center().toTuple())
    user.settle()
    (power,) = inspector.form.editors["power_dbm"]
    user.enter(power, "60,5")
    assert user.settle().scene.scenario.radio.power_dbm == 60.5
    assert "Saturated" in status.words.text
    user.enter(power, "-40")
    user.settle()
    assert "Outage: users 1, 2, 3, 4, 5, 6" in status.words.text
    assert status.figures["served"].text == "0 of 6 served"


def test_a_refused_value_is_explained_and_put_back(user):
    before = user.session.document.scene
    editors = user.window.inspector.form.editors["position_m"]
    user.enter(editors[0], "25")
    user.settle()
    assert user.message == "User 1, position_m: [25, 3, 1.7] is outside the 10 x 10 x 3.5 m room"
    assert user.session.document.scene == before
    assert editors[0].text() == "2"
    user.enter(editors[0], "4.25")
    assert user.settle().poses.head_m[0].tolist() == [4.25, 3, 1.7]
    assert user.message == ""


@pytest.mark.parametrize("typed", ["1, 2.5, 4", "1 2,5 4", "1;2,5;4", "[1,2.5,4]"])
def test_the_ladder_is_typed_in_any_usual_way(user, typed):
    user.session.selection.select("video")
    user.settle()
    user.enter(user.window.inspector.form.editors["bitrates_mbps"][0], typed)
    assert user.session.document.scenario.video.bitrates_mbps == (1, 2.5, 4)


def test_adding_duplicating_and_deleting(user):
    for key in (Qt.Key_U, Qt.Key_B, Qt.Key_I, Qt.Key_D):
        user.key(key, Qt.ControlModifier)
        user.settle()
    frame = user.settle()
    assert len(frame.metrics.served) == 7
    assert len(frame.solution.phases) == 12288
    assert len(frame.scene.scenario.obstacles) == 2
    for item in (Item("irs", 0), Item("irs", 0), Item("irs", 0), Item("users", 6)):
        user.session.selection.select(item)
        user.settle()
        user.key(Qt.Key_Delete)
    assert user.settle().solution.beams.shape == (8, 7)
    assert user.session.document.scenario.irs == ()


def test_the_toolbar_chooses_the_scheme_and_the_tiles_give_their_figures(user):
    user.choose(user.window.transport.choices["scheme"], "unicast")
    frame = user.settle()
    tile = int(frame.requests[0].argmax())
    assert f"Tile {tile + 1}: 0% of the common stream\nUser 1: {frame.solution.bitrate_mbps[0, tile]:g} Mbps" in (
        describe_tile(frame, tile)
    )
    pictures = []
    for mode in ("Viewers", "Bitrate", "Common share"):
        user.choose(user.window.tile_mode, mode)
        pictures.append(user.window.tiles.grab().toImage())
    assert pictures[0] != pictures[1] != pictures[2]


def test_the_shortcut_list(user):
    user.key(Qt.Key_F1)
    texts = [label.text() for label in user.window.findChild(QDialog).findChildren(QLabel)]
    assert texts[texts.index("Undo") + 1] == "Ctrl+Z"


@pytest.mark.skipif(sys.platform != "linux", reason="X11")
def test_without_a_display_there_is_a_sentence_and_no_abort():
    command = [sys.executable, "-m", "beamroom_gui"]
    done = subprocess.run(command, env=os.environ | {"DISPLAY": ""}, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert done.stderr.count("\n") == 1
    assert "there is no display" in done.stderr


def test_tab_reaches_every_panel_in_reading_order_and_shows_where_it_is(user):
    window = user.window
    visited = []
    window.transport.seek_bar.setFocus()
    while (widget := QApplication.focusWidget()) not in visited:
        visited.append(widget)
        focused = widget.grab().toImage()
        user.key(Qt.Key_Tab)
        assert widget.grab().toImage() != focused, widget
    landmarks = [
        window.inspector.list,
        window.inspector.form.editors["zone_m"][0],
        window.room.canvas,
        window.tile_mode,
    ]
    assert [widget for widget in visited if widget in landmarks] == landmarks
    assert visited[-1] is window.tabs.tabBar()


@pytest.mark.parametrize("other", [Item("users", 1), "radio"])
def test_a_half_typed_value_goes_to_what_it_was_typed_for(user, other):
    editor = user.window.inspector.form.editors["zone_m"][0]
    editor.setFocus()
    editor.selectAll()
    user.qtbot.keyClicks(editor, "1.5")
    user.session.selection.select(other)
    user.window.redraw()
    assert [each.zone_m for each in user.session.document.scenario.users[:2]] == [1.5, 2.7]


def test_no_two_entries_of_a_menu_share_a_letter(user):
    for menu in [user.window.menuBar(), *user.window.menuBar().findChildren(QMenu)]:
        letters = [action.text().partition("&")[2][:1].lower() for action in menu.actions() if action.text()]
        assert len(set(letters) - {""}) == len(letters), letters


def test_the_device_menu_uses_torch_for_each_slot_or_says_why_not(user, monkeypatch):
    device = user.window.transport.choices["device"]
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    user.choose(device, "cuda")
    user.qtbot.waitUntil(lambda: "CUDA is not available" in user.message, timeout=60_000)
    on_cpu = user.settle()
    assert device.currentText() == "auto"
    monkeypatch.setattr("beamroom.solvers.relaxation.batched.cuda_device", lambda: "cpu")
    user.choose(device, "cuda")
    assert user.settle().metrics.utility == pytest.approx(on_cpu.metrics.utility, rel=0.05)
    assert user.window.status.figures["time"].text.endswith("on CUDA")


def test_enter_gives_the_keyboard_back_and_words_are_refused_aloud(user):
    (zone,) = user.window.inspector.form.editors["zone_m"]
    user.enter(zone, "1.5")
    user.settle()
    user.key(Qt.Key_Z, Qt.ControlModifier)
    assert user.settle().scene.scenario.users[0].zone_m == 2.7
    user.enter(zone, "2 m")
    user.settle()
    assert user.message == "User 1, zone_m: must be a valid number, not '2 m'"
    assert zone.text() == "2.7"

"""The strip of turns, and what follows the chosen one."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from beamroom.io.snapshot import load_snapshot, save_snapshot
from beamroom.link_budget.band import band_gain
from beamroom.planning.floor import probe
from beamroom.plotting.shapes import Line, of_form
from beamroom.scenario.items import Item
from beamroom_gui.views.turn_lanes import turn_edges
from made_turns import played

FIXTURES = Path(__file__).parents[2] / "fixtures"


def show(user, snapshot):
    user.session.open(snapshot, "made")
    return user.settle()


def click_turn(user, turn):
    user.click(user.window.turns, user.window.turns.boxes()[turn].center().toTuple())
    user.settle()


def linked_users(user):
    return {line.user for line in of_form(user.window.room.stage.shapes, Line)} - {None}


def users_drawn_in(user, box):
    """Whose colours a part of the strip has."""
    picture = user.window.turns.grab(box.toRect()).toImage()
    drawn = {picture.pixel(x, y) for x in range(picture.width()) for y in range(picture.height())}
    return [number for number, colour in enumerate(user.window.theme.users) if QColor(colour).rgb() in drawn]


@pytest.mark.parametrize("turns", [1, 5, 64])
def test_turns_fill_the_strip_by_their_shares_and_the_shortest_can_be_clicked(turns):
    share = np.random.default_rng(turns).dirichlet(np.full(turns, 0.2))
    widths = np.diff(turn_edges(share, 670))
    assert widths.sum() == 670
    assert widths.min() >= 6
    assert widths - 7 == pytest.approx((670 - 7 * turns) * share, abs=1)


@pytest.mark.slow
def test_a_stored_schedule_is_drawn_with_who_is_served_in_each_turn(user, tmp_path):
    save_snapshot(played(lifted=True), tmp_path / "turns.h5")
    user.drop(tmp_path / "turns.h5")
    strip = user.window.turns
    half = strip.boxes()[0].height() / 2
    assert [users_drawn_in(user, box.adjusted(0, 0, 0, -half)) for box in strip.boxes()] == [[2], [0], [1, 2], [0], [1]]
    assert [users_drawn_in(user, box.adjusted(0, half, 0, 0)) for box in strip.boxes()] == [[2], [], [], [], []]
    assert strip.caption == "5 turns in the window. User 1 is served in 2 of them, for 40% of the time."
    assert "Lifted" in user.window.status.words.text
    assert user.window.turns_note.isVisible()


@pytest.mark.slow
def test_the_room_the_floor_and_the_band_follow_the_turn_that_is_clicked(user):
    window = user.window
    frame = show(user, played())
    assert linked_users(user) == {0, 1, 2}
    assert user.findings().turn == 1  # the first of the two that serve user 1

    user.choose(window.map_choice, "Private beam")
    click_turn(user, 3)
    assert window.turns.caption == "Turn 4 of 5, 20% of the window. Private beams: 1. Common stream: none."
    assert linked_users(user) == {0}
    np.testing.assert_array_equal(user.findings().band.total_db, band_gain(frame, 0, 3).total_db)
    user.qtbot.waitUntil(lambda: window.maps.shown is not None and window.maps.shown.turn == 3, timeout=60_000)
    decibels = window.maps.shown.decibels
    first_cell = np.array([[5, 5]]) / decibels.shape[::-1]
    assert decibels[0, 0] == pytest.approx(probe(frame, "beam", 0, 1, first_cell, turn=3)[0], abs=1e-2)

    click_turn(user, 3)
    assert linked_users(user) == {0, 1, 2}


@pytest.mark.slow
def test_keys_go_round_the_turns_and_a_choice_ends_with_its_frame(user):
    choice = user.session.turn_choice
    show(user, played())
    chosen = []
    for key in (Qt.Key_BracketRight, Qt.Key_BracketLeft, Qt.Key_BracketLeft):
        user.key(key)
        chosen.append(choice.turn)
    user.window.turns.setFocus()
    for key in (Qt.Key_Left, Qt.Key_Escape, Qt.Key_Right, Qt.Key_Right, Qt.Key_Comma):
        user.key(key)
        chosen.append(choice.turn)
    assert chosen == [0, None, 4, 3, None, 0, 1, None]


def test_choosing_a_turn_pauses_on_the_slot_that_is_on_show(user):
    playback = user.session.playback
    playback.set_playing(True)
    user.qtbot.waitUntil(lambda: playback.slot > 0, timeout=60_000)
    shown = playback.frame
    user.session.turn_choice.choose(0)
    assert not playback.playing
    assert user.settle() is shown
    assert user.session.turn_choice.turn == 0


def test_where_nobody_is_served_there_is_no_turn_to_choose(user):
    user.edit({"radio.power_dbm": -60})
    QTest.mouseClick(user.window.turns, Qt.LeftButton)
    user.key(Qt.Key_BracketRight)
    assert user.findings().words.startswith("In outage")
    assert user.window.turns.caption == "Nobody is served."
    assert user.session.turn_choice.turn is None


@pytest.mark.slow
@pytest.mark.parametrize("user", ["software", "flat"], indirect=True)
def test_a_crowd_in_64_turns_has_tags_and_links_only_for_those_who_are_singled_out(user):
    window = user.window
    places = [{"position_m": [0.5 + 0.6 * x, 0.5 + 0.6 * y, 1.7], "zone_m": 0} for x in range(16) for y in range(16)]
    groups = np.arange(256).reshape(64, 4).tolist()
    show(user, played(subbands=1, slots=[groups], users=places, obstacles=[]))
    user.session.selection.select(Item("users", 200))
    user.settle()
    assert linked_users(user) == {200}
    assert window.users.visibleRegion().contains(window.users.row_of(200).center().toPoint())
    lowest, highest, own = (curve.getData()[1][0] for curve in window.plots.curves["headset_mbps"])
    totals = user.session.playback.frame.metrics.headset_mbps
    assert (lowest, highest, own) == (totals.min(), totals.max(), totals[200])

    assert users_drawn_in(user, window.turns.boxes()[63]) == [4, 5, 6, 7]
    click_turn(user, 63)
    assert linked_users(user) == {252, 253, 254, 255}
    assert {tag.text for _, tag in window.room.labels.placed} >= {"201", "253", "256"}
    assert len(window.room.labels.placed) < 15


@pytest.mark.slow
@pytest.mark.parametrize("name", ["result-1.h5", "result-1-without-channels.h5", "snapshot-1.h5"])
def test_a_file_of_version_1_opens_as_one_turn_of_one_band(user, name):
    frame = user.drop(FIXTURES / name)
    assert frame.solution.cap_per_stream  # stored, and not solved again
    assert user.window.turns.caption.startswith("1 turn in the window.")
    assert user.findings().words
    assert user.findings().band is None
    assert not user.window.turns_note.isVisible()
    assert not user.session.notices.current or not user.session.notices.current.is_problem


def test_what_needs_channels_that_no_longer_come_out_as_they_were_says_so(user):
    stored = load_snapshot(FIXTURES / "result-1-without-channels.h5")
    frame = stored.frames[0]
    of_another_model = replace(frame.metrics, private_sinr=2 * frame.metrics.private_sinr + 1)
    show(user, replace(stored, frames=[replace(frame, metrics=of_another_model)]))
    assert user.findings().words.startswith("The channel model has changed")
    user.choose(user.window.map_choice, "Common beam")
    user.qtbot.waitUntil(lambda: "beams cannot be mapped" in user.message, timeout=60_000)
    assert user.window.maps.shown is None

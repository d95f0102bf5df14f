import pytest
from PySide6.QtCore import Qt

from beamroom.scenario.items import Item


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


@pytest.mark.slow
@pytest.mark.parametrize("typed", ["1, 2.5, 4", "1 2,5 4", "1;2,5;4", "[1,2.5,4]"])
def test_the_ladder_is_typed_in_any_usual_way(user, typed):
    user.session.selection.select("video")
    user.settle()
    user.enter(user.window.inspector.form.editors["bitrates_mbps"][0], typed)
    assert user.session.document.scenario.video.bitrates_mbps == (1, 2.5, 4)


@pytest.mark.slow
@pytest.mark.parametrize("other", [Item("users", 1), "radio"])
def test_a_half_typed_value_goes_to_what_it_was_typed_for(user, other):
    editor = user.window.inspector.form.editors["zone_m"][0]
    editor.setFocus()
    editor.selectAll()
    user.qtbot.keyClicks(editor, "1.5")
    user.session.selection.select(other)
    user.window.redraw()
    assert [each.zone_m for each in user.session.document.scenario.users[:2]] == [1.5, 2.7]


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

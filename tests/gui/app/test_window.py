import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QMenu

from beamroom.scenario.items import Item


@pytest.mark.slow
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


@pytest.mark.slow
def test_adding_duplicating_and_deleting(user):
    for key in (Qt.Key_U, Qt.Key_B, Qt.Key_I, Qt.Key_D):
        user.key(key, Qt.ControlModifier)
        user.settle()
    frame = user.settle()
    assert len(frame.metrics.served) == 7
    assert frame.schedule.phases.shape[1] == 12288
    assert len(frame.scene.scenario.obstacles) == 2
    for item in (Item("irs", 0), Item("irs", 0), Item("irs", 0), Item("users", 6)):
        user.session.selection.select(item)
        user.settle()
        user.key(Qt.Key_Delete)
    assert user.settle().schedule.listens.shape[1] == 6
    assert user.session.document.scenario.irs == ()


def test_the_shortcut_list(user):
    user.key(Qt.Key_F1)
    texts = [label.text() for label in user.window.findChild(QDialog).findChildren(QLabel)]
    assert texts[texts.index("Undo") + 1] == "Ctrl+Z"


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
        window.turns,
        window.tile_mode,
    ]
    assert [widget for widget in visited if widget in landmarks] == landmarks
    assert visited[-1] is window.tabs.tabBar()


def test_no_two_entries_of_a_menu_share_a_letter(user):
    for menu in [user.window.menuBar(), *user.window.menuBar().findChildren(QMenu)]:
        letters = [action.text().partition("&")[2][:1].lower() for action in menu.actions() if action.text()]
        assert len(set(letters) - {""}) == len(letters), letters

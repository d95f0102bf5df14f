import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage

from beamroom.scenario.items import Item
from beamroom_gui.views.room.picture import LargePicture

flat = pytest.mark.parametrize("user", ["flat"], indirect=True)


@pytest.mark.slow
@flat
@pytest.mark.parametrize(
    ("item", "place", "key"),
    [
        (Item("users", 1), (6, 7, 0), "position_m"),
        (Item("base_station"), (3, 8, 0), "position_m"),
        (Item("irs"), (10, 6, 0), "position_m"),
        (Item("obstacles"), (8, 8, 0), "centre_m"),
    ],
)
def test_the_plan_drags_as_the_room_does(user, item, place, key):
    before = user.session.playback.frame
    user.drag_to(item, place)
    after = user.settle()
    section = getattr(user.session.document.scenario, item.kind)
    moved = getattr(section if item.kind == "base_station" else section[item.number], key)
    np.testing.assert_allclose(moved[:2], place[:2], atol=0.06)
    assert after.metrics.sum_rate != before.metrics.sum_rate
    user.session.document.undo()
    assert user.settle().metrics.utility == before.metrics.utility


@pytest.mark.slow
@flat
def test_the_plan_paints_people_and_maps_where_they_are(user):
    window = user.window
    room = user.window.room

    def colour_at(pixel):
        return QColor(room.stage.image().pixel(*np.round(pixel).astype(int).tolist()))

    assert colour_at(room.pixel_of(Item("users", 2))).name() == window.theme.user(2)
    user.choose(window.map_choice, "SNR")
    user.qtbot.waitUntil(lambda: window.maps.shown is not None and not window.maps.worker.busy, timeout=60_000)
    user.qtbot.wait(50)
    rows, columns = room.heat.values.shape
    for row, column in ((rows - 3, 2), (2, columns - 3)):
        spot = np.array([(column + 0.5) / columns, (row + 0.5) / rows, 0]) * room.camera.room
        painted = colour_at(room.camera.project(spot)[0]).getRgb()
        np.testing.assert_allclose(painted, room.heat.colours[row, column], atol=12)


@pytest.mark.slow
@pytest.mark.parametrize("user", ["flat", "software"], indirect=True)
def test_a_large_picture_is_the_view_enlarged(user):
    def pixels(image):
        small = image.scaled(120, 70, mode=Qt.SmoothTransformation).convertToFormat(QImage.Format_RGB32)
        return np.array(small.constBits(), float)

    view = user.window.room.picture()
    large = []
    LargePicture(user.window.room, 2400, large.append)
    user.window.menus.actions["light"].trigger()  # too late to be in it
    user.qtbot.waitUntil(lambda: bool(large), timeout=60_000)
    assert large[0].width() >= 2400
    assert np.abs(pixels(large[0]) - pixels(view)).mean() < 0.6

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage

from beamroom.scenario.moving import Item
from beamroom_gui.services.display_check import DisplayCheck
from beamroom_gui.views.room.picture import LargePicture

flat = pytest.mark.parametrize("user", ["flat"], indirect=True)
linux = pytest.mark.skipif(sys.platform != "linux", reason="X11 and Mesa")
OPEN_AND_LOOK = """
import sys
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from beamroom_gui.launcher import main

def look():
    [window] = [each for each in QApplication.topLevelWidgets() if hasattr(each, "transport")]
    while not window.drawn_frame:
        QTest.qWait(20)
    print(window.banner.message.text(), "vtkmodules" in sys.modules)
    return 0

QApplication.exec = look
main([])
"""


@linux
@pytest.mark.parametrize(
    ("environment", "graphics"),
    [
        ({"LIBGL_ALWAYS_SOFTWARE": "1"}, "software"),
        ({"MESA_GL_VERSION_OVERRIDE": "2.1"}, "flat"),
        ({"QT_XCB_GL_INTEGRATION": "none"}, "flat"),
        ({"QT_QPA_PLATFORM": "offscreen"}, "flat"),
    ],
)
def test_the_display_says_what_it_can_draw(monkeypatch, environment, graphics):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    with DisplayCheck() as check:
        assert check.require().graphics == graphics


@linux
def test_the_command_falls_back_by_itself_and_says_so():
    environment = os.environ | {"QT_XCB_GL_INTEGRATION": "none"}
    done = subprocess.run([sys.executable, "-c", OPEN_AND_LOOK], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "flat plan" in done.stdout
    assert done.stdout.endswith(" False\n")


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


def test_the_doctor_reports_and_warms(command, monkeypatch, tmp_path):
    report = json.loads(command("doctor", "--json", "--warm")[1])
    assert report["opengl"]["renderer"]
    assert report["cuda"]["available"] == pytest.importorskip("torch").cuda.is_available()
    assert report["cache"]["ready"] == {"fast": True, "ao": True, "grail": True}
    monkeypatch.setattr("beamroom.numeric.compiling.cache_folder", lambda: tmp_path)
    assert "lacks fast, ao, grail" in command("doctor")[1]

import numpy as np
import pytest
from PySide6.QtCore import Qt

from beamroom.scenario.items import Item
from beamroom_gui.services.import_dialog import ImportDialog


@pytest.mark.slow
@pytest.mark.parametrize("user", ["flat"], indirect=True)
def test_a_path_is_drawn_and_a_recording_is_opened_and_turned(user, tmp_path):
    window, session = user.window, user.session
    document, canvas = session.document, window.room.canvas

    def press(key):
        user.key(key)
        window.redraw()
        user.qtbot.wait(20)
        window.redraw()

    user.keep_to_one_turn_and_band()
    steps = len(document.past)
    press(Qt.Key_P)
    for place in ((2, 5), (6, 5), (2, 6)):  # the second is behind the pillar
        user.click(canvas, user.floor_pixel(*place))
    press(Qt.Key_Escape)
    np.testing.assert_allclose(document.scenario.users[0].path_m, [(2, 3), (2, 5), (2, 6)], atol=0.1)
    user.drag(canvas, user.floor_pixel(2, 6), user.floor_pixel(1, 6))
    np.testing.assert_allclose(document.scenario.users[0].path_m[2], (1, 6), atol=0.1)
    assert [step.label for step in document.past[steps:]] == ["Draw the path of User 1", "Change the path of User 1"]

    (tmp_path / "walk.csv").write_text("time,x,y,z,yaw,pitch\n0,0,1.6,0,0,0\n1,0,1.6,0.5,30,10\n2,0,1.6,1,0,0\n")
    user.drop(tmp_path / "walk.csv")
    user.qtbot.waitUntil(lambda: bool(dialog := window.findChild(ImportDialog)) and dialog.open_button.isEnabled())
    dialog = window.findChild(ImportDialog)
    assert "Choose under “Axes”" in dialog.verdict.text()
    user.choose(dialog.choices["axes"], "Unity: z ahead, y up, x right")
    dialog.accept()
    user.qtbot.waitUntil(lambda: bool(document.scene.movement.replays))
    session.selection.select(Item("users", 5))
    session.playback.seek(10)
    user.settle()
    user.drag(canvas, user.floor_pixel(9.5, 7), user.floor_pixel(8.5, 8))
    np.testing.assert_allclose(document.scene.poses(20).head_m[5], (8.5, 7.5, 1.6), atol=0.05)
    window.activateWindow()
    user.qtbot.waitUntil(window.isActiveWindow)
    press(Qt.Key_E)
    assert document.scenario.users[5].turn_deg == 75

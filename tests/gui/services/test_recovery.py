import os
import subprocess
import sys

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

CRASH = """
import beamroom
from beamroom_gui.app.application import open_window
from PySide6.QtWidgets import QApplication
window = open_window(beamroom.open_scene("arcade"), "arcade", False, True, True)
window.session.document.edit("", lambda scenario: beamroom.edited(scenario, {"radio.power_dbm": 13}))
while not window.recovery.path.exists():
    QApplication.processEvents()
print(flush=True)
input()
"""


@pytest.mark.slow
def test_after_a_crash_the_unsaved_scene_is_offered_back(user, tmp_path):
    recovery = user.window.recovery
    asked = []

    def press(text):
        if box := QApplication.activeModalWidget():
            asked.append(box.text())
            next(button for button in box.buttons() if button.text() == text).click()

    def offer(text):
        QTimer.singleShot(0, lambda: press(text))
        recovery.offer()
        user.qtbot.wait(10)

    environment = os.environ | {"BEAMROOM_DATA": str(recovery.folder.parent), "XDG_CONFIG_HOME": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-c", CRASH], env=environment, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        offer("Restore them")
        assert not asked  # that window is still open
        other.kill()
    offer("Ask next time")
    offer("Restore them")
    assert asked == ["Beamroom ended with unsaved changes to arcade."] * 2
    assert user.settle().scene.scenario.radio.power_dbm == 13
    assert user.session.document.modified
    user.window.files.save_as(tmp_path / "kept.toml")
    user.qtbot.waitUntil(lambda: not list(recovery.folder.glob("*.h5")))

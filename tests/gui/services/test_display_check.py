import json
import os
import subprocess
import sys

import pytest

from beamroom.solvers.registry import BUILT_IN
from beamroom_gui.services.display_check import DisplayCheck


@pytest.mark.skipif(sys.platform != "linux", reason="X11")
def test_without_a_display_there_is_a_sentence_and_no_abort():
    command = [sys.executable, "-m", "beamroom_gui"]
    done = subprocess.run(command, env=os.environ | {"DISPLAY": ""}, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert done.stderr.count("\n") == 1
    assert "there is no display" in done.stderr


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


@pytest.mark.slow
@linux
def test_the_command_falls_back_by_itself_and_says_so():
    environment = os.environ | {"QT_XCB_GL_INTEGRATION": "none"}
    done = subprocess.run([sys.executable, "-c", OPEN_AND_LOOK], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "flat plan" in done.stdout
    assert done.stdout.endswith(" False\n")


def test_the_doctor_reports_and_warms(command, monkeypatch, tmp_path):
    report = json.loads(command("doctor", "--json", "--warm")[1])
    assert report["opengl"]["renderer"]
    assert report["cuda"]["available"] == pytest.importorskip("torch").cuda.is_available()
    assert report["cache"]["ready"] == dict.fromkeys(BUILT_IN, True)
    monkeypatch.setattr("beamroom.numeric.compiling.cache_folder", lambda: tmp_path)
    assert "lacks fast, ao, ao-sdr, grail" in command("doctor")[1]

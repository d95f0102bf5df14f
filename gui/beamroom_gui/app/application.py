"""Starting Qt and showing the window."""

import os
import signal
import sys
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from beamroom.playback.snapshot import Snapshot
from beamroom.simulation.scene import Scene
from beamroom_gui.app.window import MainWindow
from beamroom_gui.services.display_check import Graphics
from beamroom_gui.widgets.theme import asset_icon

# The solver needs the GIL for moments between kernels, and by default would wait 5 ms for it each time.
_SWITCH_INTERVAL_S = 0.0001
_EXIT_BY_SIGNAL = 128  # plus the signal's number, as in a shell


def _start_qt() -> None:
    application = QApplication.instance() or QApplication(["beamroom"])
    assert isinstance(application, QApplication)
    application.setStyle("Fusion")
    application.setApplicationName("Beamroom")
    application.setDesktopFileName("beamroom")
    application.setWindowIcon(asset_icon("beamroom"))


def _data_and_preferences() -> tuple[Path, QSettings]:
    if chosen := os.environ.get("BEAMROOM_DATA"):
        return Path(chosen), QSettings(str(Path(chosen, "preferences.ini")), QSettings.Format.IniFormat)
    return Path(platformdirs.user_data_dir("beamroom")), QSettings("beamroom", "beamroom")


def open_window(opening: Scene | Snapshot, source: str, edited: bool, paused: bool, graphics: Graphics) -> MainWindow:
    """Show the main window. `edited` says that options have changed the scene from what `source` holds."""
    _start_qt()
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    data, preferences = _data_and_preferences()
    window = MainWindow(opening, source, preferences, data, graphics)
    if edited:  # saving must not write options from the command line into the file
        window.session.document.path = None
    if Path(source).is_file():
        window.recent.remember(Path(source))
    window.show()
    window.session.playback.set_playing(not paused and isinstance(opening, Scene))
    return window


def show(opening: Scene | Snapshot, source: str, edited: bool, paused: bool, graphics: Graphics, greeting: str) -> int:
    """Run the window until it closes, and return the exit status."""
    window = open_window(opening, source, edited, paused, graphics)
    if greeting:
        window.session.notices.inform(greeting)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, _: QApplication.exit(_EXIT_BY_SIGNAL + number))
    QTimer.singleShot(0, window.recovery.offer)
    status = QApplication.exec()
    window.shut_down()
    return status

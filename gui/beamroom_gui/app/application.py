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


def open_window(opening: Scene | Snapshot, source: str, edited: bool, paused: bool, graphics: Graphics) -> MainWindow:
    application = QApplication.instance() or QApplication(["beamroom"])
    assert isinstance(application, QApplication)
    application.setStyle("Fusion")
    application.setApplicationName("Beamroom")
    application.setDesktopFileName("beamroom")
    application.setWindowIcon(asset_icon("beamroom"))
    # The engine needs the GIL for moments between kernels, and would wait 5 ms for it each time.
    sys.setswitchinterval(0.0005)
    chosen = os.environ.get("BEAMROOM_DATA")
    data = Path(chosen or platformdirs.user_data_dir("beamroom"))
    preferences = (
        QSettings(str(data / "preferences.ini"), QSettings.Format.IniFormat)
        if chosen
        else QSettings("beamroom", "beamroom")
    )
    window = MainWindow(opening, source, preferences, data, graphics)
    if edited:  # saving must not write options from the command line into the file
        window.session.document.path = None
    if Path(source).is_file():
        window.recent.remember(Path(source))
    window.show()
    window.session.playback.set_playing(not paused and isinstance(opening, Scene))
    return window


def show(opening: Scene | Snapshot, source: str, edited: bool, paused: bool, graphics: Graphics, greeting: str) -> int:
    window = open_window(opening, source, edited, paused, graphics)
    if greeting:
        window.session.notices.inform(greeting)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, _: QApplication.exit(128 + number))
    QTimer.singleShot(0, window.recovery.offer)
    status = QApplication.exec()
    window.shut_down()
    return status

from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, QSettings, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from beamroom import edited, open_scene
from beamroom_gui.app.window import MainWindow


class Driver:
    """Works the real window as a person would. Events go in at the top-level window, as the system's do."""

    def __init__(self, qtbot, window):
        self.qtbot = qtbot
        self.window = window
        self.session = window.session

    def settle(self):
        """Wait for the full answer to be on screen, and return it."""
        window, session = self.window, self.session
        self.qtbot.waitUntil(
            lambda: (
                not window.file_work.busy and session.solving.settled and window.drawn_frame is session.playback.frame
            ),
            timeout=60_000,
        )
        window.redraw()
        return session.playback.frame

    def findings(self):
        """Wait for the link budget's words and plot, and return them."""
        study = self.window.link_study
        self.settle()
        self.qtbot.waitUntil(lambda: not study.worker.busy, timeout=60_000)
        self.window.redraw()
        return study.findings

    def edit(self, changes):
        self.session.document.edit("", lambda scenario: edited(scenario, changes))
        return self.settle()

    def keep_to_one_turn_and_band(self):
        """For a test that is about something else, and solves many slots."""
        return self.edit({"radio.turns": 1, "radio.subbands": 1})

    def _at(self, widget, pixel):
        return widget.mapTo(self.window, QPoint(*np.round(pixel).astype(int).tolist()))

    def move(self, widget, pixel):
        self._pointer = self._at(widget, pixel)
        QTest.mouseMove(self.window.windowHandle(), self._pointer)

    def press(self, widget, pixel):
        self.move(widget, pixel)
        QTest.mousePress(self.window.windowHandle(), Qt.LeftButton, pos=self._at(widget, pixel))

    def release(self):
        QTest.mouseRelease(self.window.windowHandle(), Qt.LeftButton, pos=self._pointer)

    def click(self, widget, pixel):
        self.press(widget, pixel)
        self.release()

    def double_click(self, widget, pixel):
        self.move(widget, pixel)
        QTest.mouseDClick(self.window.windowHandle(), Qt.LeftButton, pos=self._pointer)

    def drag(self, widget, *path, release=True):
        self.press(widget, path[0])
        for start, end in pairwise(path):
            for pixel in np.linspace(start, end, 8)[1:]:
                self.move(widget, pixel)
                self.qtbot.wait(5)
        if release:
            self.release()

    def drag_to(self, item, *places, release=True):
        room = self.window.room
        path = [room.pixel_of(item), *(room.camera.project(np.array(place, float))[0] for place in places)]
        self.drag(room.canvas, *path, release=release)

    def drop(self, path, wait=True):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        for event in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(
                self.window, event(QPointF(600, 300), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier)
            )
        return wait and self.settle()

    def tool(self, name):
        """The tool window, once it has loaded."""
        self.qtbot.waitUntil(lambda: self.window.tools.is_open(name), timeout=60_000)
        return self.window.tools.windows[name]

    def key(self, key, modifiers=Qt.NoModifier):
        QTest.keyClick(self.window.windowHandle(), key, modifiers)

    def type(self, text):
        for letter in text:
            self.key(letter)

    def floor_pixel(self, x, y):
        return self.window.room.camera.project(np.array([x, y, 0.0]))[0]

    def enter(self, editor, text):
        editor.setFocus()
        editor.selectAll()
        QTest.keyClicks(editor, text)
        QTest.keyClick(editor, Qt.Key_Return)

    def choose(self, box, text):
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
        QTest.keyClick(box.view(), Qt.Key_Return)
        self.window.activateWindow()

    @property
    def message(self):
        return self.window.banner.message.text() if self.window.banner.isVisible() else ""


@pytest.fixture
def user(request, qtbot, tmp_path, tmp_path_factory):
    preferences = QSettings(str(tmp_path / "preferences.ini"), QSettings.IniFormat)
    graphics = getattr(request, "param", "software")
    window = MainWindow(open_scene("arena"), "arena", preferences, tmp_path_factory.mktemp("data"), graphics)
    try:  # a window that never settles must not leave its threads to the later tests
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        driver = Driver(qtbot, window)
        driver.settle()
        yield driver
    finally:
        window.shut_down()
        window.close()
        window.deleteLater()

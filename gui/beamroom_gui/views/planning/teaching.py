"""The gallery of built-in scenarios, and the presentation mode."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QPushButton, QVBoxLayout, QWidget

from beamroom.scenario import load_scenario
from beamroom_gui.views.planning.board import Board
from beamroom_gui.views.planning.overlay import Mode
from beamroom_gui.widgets.controls import label, scrolling, shrinkable, smaller
from beamroom_gui.widgets.theme import Theme

if TYPE_CHECKING:
    from beamroom_gui.app.window import MainWindow

LESSONS: dict[str, Mode] = {"same-gaze": "unicast", "opposite-gaze": "unicast", "shadowed-user": "no-irs"}
_SHELVES = {"Lessons": list(LESSONS), "Rooms": ["arena", "arcade", "empty", "paper"]}
_LARGE = 1.7


class Gallery(QDialog):
    def __init__(self, main: "MainWindow") -> None:
        super().__init__(main)
        self.main = main
        self.buttons = dict[str, QPushButton]()
        self.setWindowTitle("Gallery")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        grid = QGridLayout(self)
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(8)
        grid.setColumnMinimumWidth(1, self.fontMetrics().horizontalAdvance("0") * 66)
        for shelf, names in _SHELVES.items():
            grid.addWidget(label(shelf, "heading"), grid.rowCount(), 0)
            for name in names:
                line = grid.rowCount()
                self.buttons[name] = QPushButton(name.replace("-", " ").capitalize())
                self.buttons[name].clicked.connect(partial(self._open, name))
                grid.addWidget(self.buttons[name], line, 0)
                grid.addWidget(label(load_scenario(name).notes or "", wrap=True), line, 1)
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        close.rejected.connect(self.close)
        grid.addWidget(close, grid.rowCount(), 1)

    def _open(self, name: str) -> None:
        self.close()
        self.main.files.open(name)


class Presentation(QWidget):
    """It takes the place of the small figures beside the room, and everything else makes way."""

    def __init__(self, main: "MainWindow") -> None:
        super().__init__()
        self.main = main
        self.board = Board(main.overlay, _LARGE)
        self.notes = shrinkable(label(wrap=True))
        self.notes.setFont(smaller(self.font(), 1.35))
        keys = shrinkable(
            label(
                "Ctrl+R resets, Space plays, and F5 leaves.\nU sets it against unicast, and I against no IRS.",
                "muted",
                wrap=True,
            )
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 0, 14, 8)
        layout.setSpacing(10)
        layout.addWidget(scrolling(self.board), 1)
        layout.addWidget(self.notes)
        layout.addWidget(keys)
        self.hide()

    def toggle(self) -> None:
        main = self.main
        on = self.isHidden()
        if on:
            self._before = main.windowState(), main.top.sizes()
        for part in (main.menuBar(), main.transport, main.inspector, main.tabs, main.user_list):
            part.setVisible(not on)
        self.setVisible(on)
        main.banner.hide()
        main.room.set_type_size(_LARGE if on else 0.9)
        main.setWindowState(Qt.WindowState.WindowFullScreen if on else self._before[0])
        side = round(0.36 * QGuiApplication.primaryScreen().size().width())
        # Once the other panels have made way; the room takes whatever is left.
        QTimer.singleShot(
            0, self, lambda: main.top.setSizes([max(main.top.width() - side, 1), side] if on else self._before[1])
        )
        main.room.setFocus()

    def restyle(self, theme: Theme) -> None:
        self.board.theme = theme

    def redraw(self) -> None:
        self.notes.setText(self.main.session.scenario.notes or "")
        self.board.redraw()

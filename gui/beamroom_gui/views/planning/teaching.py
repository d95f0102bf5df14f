"""The gallery of built-in scenarios, and the figures of the presentation mode."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QPushButton, QVBoxLayout, QWidget

from beamroom.scenario import load_scenario
from beamroom_gui.state.overlay import Mode, Overlay
from beamroom_gui.state.session import Session
from beamroom_gui.views.planning.board import Board
from beamroom_gui.widgets.controls import button, label, scrolling, shrinkable, smaller
from beamroom_gui.widgets.theme import Theme

LESSONS: dict[str, Mode] = {"same-gaze": "unicast", "opposite-gaze": "unicast", "shadowed-user": "no-irs"}
LARGE_TYPE = 1.7
_SHELVES = {"Lessons": list(LESSONS), "Rooms": ["arena", "arcade", "two-stations", "venue", "empty", "paper"]}
_KEYS = "Ctrl+R resets, Space plays, and F5 leaves.\nU sets it against unicast, and I against no IRS."


class Gallery(QDialog):
    def __init__(self, parent: QWidget, open_built_in: Callable[[str], None]) -> None:
        super().__init__(parent)
        self._open_built_in = open_built_in
        self.buttons: dict[str, QPushButton] = {}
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
                self.buttons[name] = button(name.replace("-", " ").capitalize(), partial(self._open, name))
                grid.addWidget(self.buttons[name], line, 0)
                grid.addWidget(label(load_scenario(name).notes or "", wrap=True), line, 1)
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        close.rejected.connect(self.close)
        grid.addWidget(close, grid.rowCount(), 1)

    def _open(self, name: str) -> None:
        self.close()
        self._open_built_in(name)


class Presentation(QWidget):
    """The bitrates and the scenario's notes in large type, in place of the small figures beside the room."""

    def __init__(self, session: Session, overlay: Overlay) -> None:
        super().__init__()
        self._document = session.document
        self.board = Board(session, overlay, LARGE_TYPE)
        self.notes = shrinkable(label(wrap=True))
        self.notes.setFont(smaller(self.font(), 1.35))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 0, 14, 8)
        layout.setSpacing(10)
        layout.addWidget(scrolling(self.board), 1)
        layout.addWidget(self.notes)
        layout.addWidget(shrinkable(label(_KEYS, "muted", wrap=True)))
        self.hide()

    def restyle(self, theme: Theme) -> None:
        self.board.theme = theme

    def redraw(self) -> None:
        self.notes.setText(self._document.scenario.notes or "")
        self.board.redraw()

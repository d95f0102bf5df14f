"""The presentation mode: the whole screen for the room, the tiles and the figures in large type."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QSplitter, QWidget

_SIDE_SHARE = 0.36  # of the screen's width, for the tiles and figures


class Presenting(QObject):
    toggled = Signal(bool)

    def __init__(self, splitter: QSplitter, panel: QWidget, making_way: Sequence[QWidget]) -> None:
        """`panel` appears, in the right half of `splitter`, and the widgets of `making_way` go."""
        super().__init__(splitter)
        self._splitter = splitter
        self._panel = panel
        self._making_way = making_way
        self._usual_state = Qt.WindowState.WindowNoState
        self._usual_sizes: list[int] = []

    def toggle(self) -> None:
        window = self._splitter.window()
        is_on = self._panel.isHidden()
        if is_on:
            self._usual_state = window.windowState()
            self._usual_sizes = self._splitter.sizes()
        for part in self._making_way:
            part.setVisible(not is_on)
        self._panel.setVisible(is_on)
        window.setWindowState(Qt.WindowState.WindowFullScreen if is_on else self._usual_state)
        QTimer.singleShot(0, self, self._share_width)  # once the other panels have made way
        self.toggled.emit(is_on)

    def _share_width(self) -> None:
        if self._panel.isHidden():
            self._splitter.setSizes(self._usual_sizes)
        else:
            side = round(_SIDE_SHARE * QGuiApplication.primaryScreen().size().width())
            self._splitter.setSizes([max(self._splitter.width() - side, 1), side])

"""The present notice, as a message that does not stop the work, as a dialog would."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QToolButton

from beamroom_gui.state.notices import Notices
from beamroom_gui.widgets.controls import label, row, shrinkable
from beamroom_gui.widgets.theme import Theme, asset_icon


class Banner(QFrame):
    def __init__(self, notices: Notices) -> None:
        super().__init__()
        self._notices = notices
        self.setObjectName("banner")
        self.message = shrinkable(label(wrap=True))
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._close = QToolButton()
        self._close.setToolTip("Dismiss")
        self._close.clicked.connect(notices.clear)
        layout = row(self.message, self._close, margins=(10, 4, 4, 4))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()
        notices.changed.connect(self.redraw)

    def restyle(self, theme: Theme) -> None:
        self._close.setIcon(asset_icon("close", theme.text))

    def redraw(self) -> None:
        notice = self._notices.current
        if notice and (notice.text, notice.is_problem) != (self.message.text(), self.property("problem")):
            self.message.setText(notice.text)
            self.setProperty("problem", notice.is_problem)
            self.style().polish(self)
        self.setVisible(notice is not None)

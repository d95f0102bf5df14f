"""Small widgets that several panels use."""

import html
from collections.abc import Callable, Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QFont, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from beamroom_gui.widgets.theme import Theme, asset_icon

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    """Plain text always, since names of files and videos are the user's."""
    widget = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setText(text)
    widget.setObjectName(style)
    return widget


def shrinkable(words: QLabel) -> QLabel:
    """A label whose text never widens its window."""
    policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    policy.setHeightForWidth(words.wordWrap())
    words.setSizePolicy(policy)
    return words


def finish_typing() -> None:
    """A field takes its value when it loses the focus, and a command must see that value."""
    if isinstance(editor := QApplication.focusWidget(), QAbstractSpinBox | QLineEdit):
        editor.clearFocus()


def plain_tip(text: str) -> str:
    """A tooltip would read the user's text as HTML."""
    return f"<p style='white-space: pre'>{html.escape(text)}</p>"


def smaller(font: QFont, factor: float = 0.88, bold: bool = False) -> QFont:
    result = QFont(font)
    result.setPointSizeF(font.pointSizeF() * factor)
    result.setBold(bold)
    return result


def signed(value: float, decimals: int = 1) -> str:
    return f"{round(value, decimals) + 0.0:.{decimals}f}".replace("-", "−")


def tool_button(action: QAction, framed: bool = False) -> QToolButton:
    button = QToolButton()
    button.setObjectName("framed" if framed else "")
    button.setDefaultAction(action)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return button


def row(*parts: QWidget | None, margins: tuple[int, int, int, int] = (0, 0, 0, 0), spacing: int = 4) -> QHBoxLayout:
    """None is a stretch."""
    layout = QHBoxLayout()
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for part in parts:
        layout.addWidget(part) if part else layout.addStretch()
    return layout


def menu_button(text: str, actions: list[QAction]) -> QToolButton:
    button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.setText(text)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    button.addActions(actions)
    return button


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


class Changes:
    """Remembers what each layer of a view was last drawn from, so that it is drawn only when that changes."""

    def __init__(self) -> None:
        self._drawn: dict[str, tuple] = {}

    def __call__(self, layer: str, *inputs: object) -> bool:
        new = self._drawn.get(layer) != inputs
        self._drawn[layer] = inputs
        return new


class Choice(QComboBox):
    """Reports only what a person picks, and ignores a wheel that is passing by."""

    def __init__(self, choices: Iterable[str], picked: Callable[[str], object], tip: str = "") -> None:
        super().__init__()
        self.setToolTip(tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.addItems(list(choices))
        self.textActivated.connect(picked)

    def offer(self, choices: list[str], current: str) -> None:
        if choices != [self.itemText(i) for i in range(self.count())]:
            self.clear()
            self.addItems(choices)
            self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 8)
        self.setCurrentText(current)

    def wheelEvent(self, event: QWheelEvent) -> None:
        super().wheelEvent(event) if self.hasFocus() else event.ignore()


class Line(QWidget):
    """One line of text that shortens itself to fit. Unlike a QLabel's, its changes never lay the window out again."""

    def __init__(self, alignment: Qt.AlignmentFlag = LEFT, widest: str = "") -> None:
        super().__init__()
        self.text = ""
        self._colour = ""
        self._alignment = alignment
        self._widest = widest
        policy = QSizePolicy.Policy
        self.setSizePolicy(policy.Fixed if widest else policy.Expanding, policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self._widest) + 4, self.fontMetrics().height() + 4)

    def show_text(self, text: str, colour: str) -> None:
        if (text, colour) != (self.text, self._colour):
            self.text = text
            self._colour = colour
            self.setAccessibleName(text)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        fitted = self.fontMetrics().elidedText(self.text, Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.setPen(self._colour)
            painter.drawText(self.rect(), self._alignment, fitted)


class Banner(QFrame):
    """A message that does not stop the work, as a dialog would."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.message = shrinkable(label(wrap=True))
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._close = QToolButton()
        self._close.setToolTip("Dismiss")
        self._close.clicked.connect(self.hide)
        layout = row(self.message, self._close, margins=(10, 4, 4, 4))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def say(self, message: str, problem: bool = True) -> None:
        self.message.setText(message)
        self.setProperty("problem", problem)
        self.style().polish(self)
        self.show()

    def withdraw(self, message: str | None = None) -> None:
        """Hide `message` if it is showing. With None, hide any problem."""
        if self.property("problem") if message is None else self.message.text() == message:
            self.hide()

    def restyle(self, theme: Theme) -> None:
        self._close.setIcon(asset_icon("close", theme.text))

"""Small widgets that several panels use."""

import html
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QFont, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from beamroom_gui.widgets.theme import Theme, ink_on

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
Choices = Mapping[str, Any] | Iterable[str]
_WHEEL_NOTCH = 120  # in Qt's eighths of a degree


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    """A label of plain text, since names of files and videos are the user's."""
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
    """Make a field that is being typed in give up its value, so that a command sees it."""
    if isinstance(editor := QApplication.focusWidget(), QAbstractSpinBox | QLineEdit):
        editor.clearFocus()


def plain_text(menu_text: str) -> str:
    """A menu's text without its mnemonic and its ellipsis."""
    return menu_text.replace("&", "").rstrip("…")


def literal_text(text: str) -> str:
    """The user's text for a menu or a button, where & would mark a mnemonic."""
    return text.replace("&", "&&")


def plain_tip(text: str) -> str:
    """The user's text for a tooltip, which would read it as HTML."""
    return f"<p style='white-space: pre'>{html.escape(text)}</p>"


def smaller(font: QFont, factor: float = 0.88, bold: bool = False) -> QFont:
    result = QFont(font)
    result.setPointSizeF(font.pointSizeF() * factor)
    result.setBold(bold)
    return result


def signed(value: float, decimals: int = 1) -> str:
    return f"{round(value, decimals) + 0.0:.{decimals}f}".replace("-", "−")


def button(text: str, pressed: Callable[[], object], main: bool = False) -> QPushButton:
    widget = QPushButton(text)
    widget.setObjectName("main" if main else "")
    widget.clicked.connect(lambda: pressed())
    return widget


def tool_button(action: QAction, framed: bool = False) -> QToolButton:
    widget = QToolButton()
    widget.setObjectName("framed" if framed else "")
    widget.setDefaultAction(action)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget


def row(*parts: QWidget | None, margins: tuple[int, int, int, int] = (0, 0, 0, 0), spacing: int = 4) -> QHBoxLayout:
    """The parts side by side. None is a stretch."""
    layout = QHBoxLayout()
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch()
        else:
            layout.addWidget(part)
    return layout


def menu_button(text: str, actions: list[QAction]) -> QToolButton:
    widget = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    widget.setText(text)
    widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    widget.addActions(actions)
    return widget


def paint_user_chip(painter: QPainter, box: QRectF, user: int, theme: Theme) -> None:
    """Paint a disc in the user's colour, with their number. A long number draws it out sideways."""
    spare = max(painter.fontMetrics().horizontalAdvance(str(user + 1)) + 2 - box.width(), 0) / 2
    box = box.adjusted(-spare, 0, spare, 0)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme.user(user)))
    painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
    painter.setPen(ink_on(theme.user(user)))
    painter.drawText(box, CENTRE, str(user + 1))


def wheel_notches(event: QWheelEvent) -> float:
    return event.angleDelta().y() / _WHEEL_NOTCH


def _by_label(choices: Choices) -> dict[str, Any]:
    return dict(choices) if isinstance(choices, Mapping) else {text: text for text in choices}


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


class Choice(QComboBox):
    """A choice among values, each under a label. Labels that are given alone are their own values.

    It reports only what a person picks, and ignores a wheel that is passing by.
    """

    def __init__(self, choices: Choices, picked: Callable[[Any], object] | None = None, tip: str = "") -> None:
        super().__init__()
        self._choices = _by_label(choices)
        self.setToolTip(tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.addItems(list(self._choices))
        if picked:
            self.activated.connect(lambda _: picked(self.value))

    @property
    def value(self) -> Any:
        """The value on show, or None if there is nothing to choose. Setting one that is not on offer does nothing."""
        return list(self._choices.values())[self.currentIndex()] if self._choices else None

    @value.setter
    def value(self, value: Any) -> None:
        values = list(self._choices.values())
        if value in values:
            self.setCurrentIndex(values.index(value))

    def offer(self, choices: Choices, value: Any) -> None:
        offered = _by_label(choices)
        if list(offered) != list(self._choices):
            self.clear()
            self.addItems(list(offered))
            self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 8)
        self._choices = offered
        self.value = value

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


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

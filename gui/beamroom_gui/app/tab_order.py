"""Tab goes through the panels in reading order. Qt's own order is that of creation, and forms are made on first use."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget

# Widgets whose heights on screen are within these count as being on one line.
_LINE_PX = 24
_SCROLLED_LINE_PX = 8


def _stops(panel: QWidget) -> list[QWidget]:
    def place(widget: QWidget) -> tuple[int, ...]:
        """The key to sort by. What scrolls is taken as one piece, at the place of its frame."""
        frame = next((area for area in panel.findChildren(QScrollArea) if area.isAncestorOf(widget)), widget)
        outer = frame.mapTo(panel, QPoint())
        inner = widget.mapTo(panel, widget.rect().center())
        return (outer.y() + _LINE_PX // 3) // _LINE_PX, outer.x(), inner.y() // _SCROLLED_LINE_PX, inner.x()

    stops = [
        widget
        for widget in panel.findChildren(QWidget)
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        and widget.isVisible()
        and widget.isEnabled()
        and not widget.focusProxy()
    ]
    return sorted(stops, key=place)


def move_focus(panels: Sequence[QWidget], forwards: bool) -> bool:
    stops = [stop for panel in panels for stop in _stops(panel)]
    now = QApplication.focusWidget()
    step = 1 if forwards else -1
    entry = 0 if forwards else -1
    index = stops.index(now) + step if now in stops else entry
    reason = Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason
    stops[index % len(stops)].setFocus(reason)
    return True

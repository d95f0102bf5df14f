"""Tab goes through the panels in reading order. Qt's own order is that of creation, and forms are made on first use."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget


def _stops(panel: QWidget) -> list[QWidget]:
    def place(widget: QWidget) -> tuple[int, ...]:
        """What scrolls is taken as one piece, at the place of its frame."""
        frame = next((area for area in panel.findChildren(QScrollArea) if area.isAncestorOf(widget)), widget)
        outer = frame.mapTo(panel, QPoint())
        inner = widget.mapTo(panel, widget.rect().center())
        return (outer.y() + 8) // 24, outer.x(), inner.y() // 8, inner.x()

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
    at = stops.index(now) if now in stops else -forwards
    reason = Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason
    stops[(at + (1 if forwards else -1)) % len(stops)].setFocus(reason)
    return True

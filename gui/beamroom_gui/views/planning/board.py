"""Each headset's bitrate in large or small type, with the overlay's beside it."""

from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from beamroom_gui.state.overlay import Figures, Overlay
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import LEFT, RIGHT, paint_user_chip, smaller
from beamroom_gui.widgets.theme import DARK, blend

# Lengths are in lines of text, so that the board scales with its type.
_CAPTION_TOP = 2.4
_ROWS_TOP = 3.5
_TALLEST_ROW = 2.4
_INDENT = 1.5
_BARS_SHARE = 0.72  # of a row's height
_WHOLE_FROM_MBPS = 100  # from here on, figures have no decimal


class _Side(NamedTuple):
    title: str
    utility: float
    headset_mbps: list[float]
    is_reference: bool = False


def _side_of(label: str, figures: Figures, is_reference: bool) -> _Side:
    return _Side(f"Utility, {label}", figures["utility"], figures["headset_mbps"].tolist(), is_reference)


class Board(QWidget):
    def __init__(self, session: Session, overlay: Overlay, scale: float = 0.92) -> None:
        super().__init__()
        self.session = session
        self._overlay = overlay
        self.theme = DARK
        self.setFont(smaller(self.font(), scale))
        self.setAccessibleName("Bitrate of each headset")

    def minimumSizeHint(self) -> QSize:
        line = self.fontMetrics().height()
        return QSize(14 * line, int(line * (3.6 + 1.25 * len(self.session.document.scenario.users))))

    def redraw(self) -> None:
        if self.isVisible():
            self.setMinimumSize(self.minimumSizeHint())
            self.update()

    def _sides(self) -> list[_Side]:
        """The design on show, and then any reference."""
        overlay = self._overlay
        frame = self.session.playback.fitting_frame
        if overlay.mode == "none" and frame:
            return [_Side("Utility", frame.metrics.utility, frame.metrics.headset_mbps.tolist())]
        if now := overlay.now:
            labels = overlay.labels
            return [
                _side_of(labels.shown, now.shown, is_reference=False),
                _side_of(labels.reference, now.reference, is_reference=True),
            ]
        return []

    def _full_mbps(self) -> float:
        """What the user with the most tiles would get at the top of the ladder."""
        frame = self.session.playback.fitting_frame
        tiles = int(frame.requests.sum(1).max()) if frame else 1
        return self.session.document.scenario.video.bitrates_mbps[-1] * max(tiles, 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        sides = self._sides()
        line = self.fontMetrics().height()
        users = max((len(side.headset_mbps) for side in sides), default=0)
        top_mbps = max([self._full_mbps(), *(max(side.headset_mbps) for side in sides)])
        pitch = min((self.height() - _ROWS_TOP * line) / max(users, 1), _TALLEST_ROW * line)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(0.4 if self.session.solving.stale else 1)
            self._paint_utilities(painter, sides)
            painter.setPen(self.theme.muted)
            caption = "Headset bitrate (Mbps)" if sides else "Solving…"
            painter.drawText(QRectF(0, _CAPTION_TOP * line, self.width(), line), LEFT, caption)
            for user in range(users):
                row = QRectF(0, _ROWS_TOP * line + user * pitch, self.width(), pitch)
                paint_user_chip(painter, QRectF(0, row.center().y() - line / 2, line, line), user, self.theme)
                self._paint_bitrates(painter, row, user, sides, top_mbps)

    def _paint_utilities(self, painter: QPainter, sides: list[_Side]) -> None:
        line = self.fontMetrics().height()
        for number, side in enumerate(sides):
            row = QRectF(_INDENT * line, number * line, self.width() - _INDENT * line, line)
            self._paint_bar(painter, QRectF(0, row.top() + line / 4, line, line / 2), self.theme.text, side)
            painter.setPen(self._ink(side))
            painter.drawText(row, LEFT, side.title)
            painter.drawText(row, RIGHT, f"{side.utility:.0f}")

    def _paint_bitrates(self, painter: QPainter, row: QRectF, user: int, sides: list[_Side], top_mbps: float) -> None:
        line = self.fontMetrics().height()
        figure_px = self.fontMetrics().horizontalAdvance("000.0")
        thickness = _BARS_SHARE * row.height() / len(sides)
        longest = self.width() - (_INDENT + 0.2) * line - len(sides) * figure_px
        decimals = 1 if top_mbps < _WHOLE_FROM_MBPS else 0
        for number, side in enumerate(sides):
            if user >= len(side.headset_mbps):
                continue
            mbps = side.headset_mbps[user]
            top = row.top() + (1 - _BARS_SHARE) / 2 * row.height() + number * thickness
            bar = QRectF(_INDENT * line, top, longest * mbps / top_mbps, thickness - 2)
            self._paint_bar(painter, bar, self.theme.user(user), side)
            painter.setPen(self._ink(side) if mbps else self.theme.danger)
            cell = row.adjusted(0, 0, -figure_px * (len(sides) - 1 - number), 0)
            painter.drawText(cell, RIGHT, f"{mbps:.{decimals}f}" if mbps else "out")

    def _ink(self, side: _Side) -> str:
        return self.theme.muted if side.is_reference else self.theme.text

    def _paint_bar(self, painter: QPainter, bar: QRectF, colour: str, side: _Side) -> None:
        """The reference's bars are hollow."""
        painter.setPen(QPen(blend(colour, self.theme.panel, 0.3 if side.is_reference else 0), 1))
        painter.setBrush(blend(colour, self.theme.panel, 0.85 if side.is_reference else 0))
        painter.drawRect(bar)

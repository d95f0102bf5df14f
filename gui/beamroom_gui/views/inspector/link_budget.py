"""How the selected user is reached."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from beamroom.link_budget.explanation import what_limits, what_the_irs_does
from beamroom.numeric.warm_up import is_compiled
from beamroom.planning.floor import LOWEST_DB
from beamroom.simulation.frames import Frame, compiled_parts
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import LEFT, RIGHT, signed, smaller
from beamroom_gui.widgets.theme import DARK, STALE_OPACITY, Theme

_BAR_RANGE_DB = 50.0
_LOWEST_GAIN_DB = -300  # the bars' scale when there is no path at all
_ROWS = 5  # of figures
_USUAL_LINES = 6  # of words under them


class LinkBudget(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.theme = DARK
        self._is_new = Changes()
        self.setFont(smaller(self.font(), 0.92))
        self._pitch = self.fontMetrics().height() + 3
        self.words = ""
        self.setFixedHeight(_ROWS * self._pitch + _USUAL_LINES * self.fontMetrics().height() + 4)
        self.setToolTip(
            "Power gain from one antenna, after blockage. The IRS figure has every panel aimed at this user."
        )

    def restyle(self, theme: Theme) -> None:
        self.theme = theme

    def redraw(self) -> None:
        session = self.session
        self.setVisible(session.selection.user is not None)
        if self._is_new(
            "all", session.playback.frame, session.solving.stale, session.selection.subject, self.theme, self.width()
        ):
            self.words = self._explanation()
            self._grow_for_words()
            self.update()

    def _explanation(self) -> str:
        frame = self.session.playback.fitting_frame
        user = self.session.selection.user
        if frame is None or user is None:
            return ""
        can_solve_at_once = self.session.solving.has_answered or is_compiled(*compiled_parts())
        if not can_solve_at_once:  # a stored result is on show, and compiling would freeze it
            return what_the_irs_does(frame, user)
        return f"{what_limits(frame, user)} {what_the_irs_does(frame, user)}"

    def _grow_for_words(self) -> None:
        """Make room for the words. It never shrinks, or the form below would jump about during play."""
        text = self.fontMetrics().boundingRect(self.rect(), Qt.TextFlag.TextWordWrap, self.words)
        self.setFixedHeight(max(self.height(), _ROWS * self._pitch + text.height() + 4))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self.theme
        frame = self.session.playback.fitting_frame
        user = self.session.selection.user
        with QPainter(self) as painter:
            painter.setPen(theme.muted)
            painter.drawText(self._row(0), LEFT, "Link budget")
            painter.drawText(self._row(0), RIGHT, "path gain (dB)")
            if frame is None or user is None:
                return
            painter.setOpacity(STALE_OPACITY if self.session.solving.stale else 1)
            self._paint_paths(painter, frame, user)
            last_row = self._row(_ROWS - 1)
            painter.setPen(theme.text)
            painter.drawText(last_row, LEFT, "SNR with all the power")
            painter.drawText(last_row, RIGHT, signed(max(frame.snr_db[user], LOWEST_DB)))
            painter.setPen(theme.muted)
            below = QRectF(self.rect()).adjusted(0, last_row.bottom() + 3, 0, 0)
            painter.drawText(below, Qt.TextFlag.TextWordWrap, self.words)

    def _row(self, number: int) -> QRectF:
        return QRectF(0, number * self._pitch, self.width(), self._pitch)

    def _paint_paths(self, painter: QPainter, frame: Frame, user: int) -> None:
        """Paint a row for each kind of path. All users share one scale."""
        theme = self.theme
        links = frame.links
        margin = self.fontMetrics().horizontalAdvance("−000.00") + 4
        top_db = 10 * np.ceil(max(links.direct_db.max(), links.irs_db.max(), _LOWEST_GAIN_DB) / 10)
        paths = (
            ("Direct", links.direct_db[user], theme.user(user)),
            ("Walls", links.walls_db[user], theme.obstacle),
            ("IRS", links.irs_db[user], theme.irs),
        )
        painter.setPen(theme.text)
        for number, (name, gain_db, colour) in enumerate(paths, 1):
            row = self._row(number)
            painter.drawText(row, LEFT, name)
            painter.drawText(row, RIGHT, signed(gain_db) if np.isfinite(gain_db) else "none")
            bar = row.adjusted(margin, 5, -margin, -5)
            painter.fillRect(bar, theme.field)
            share = min(max(1 + (gain_db - top_db) / _BAR_RANGE_DB, 0), 1)
            bar.setWidth(share * bar.width())
            painter.fillRect(bar, colour)

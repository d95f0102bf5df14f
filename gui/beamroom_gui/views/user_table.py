"""The present slot's figures for each user. It is the plots' legend too."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from beamroom.playback.history import curve_values
from beamroom.scenario.moving import Item
from beamroom.simulation.frames import Frame
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import CENTRE, LEFT, RIGHT, Changes, signed, smaller
from beamroom_gui.widgets.theme import DARK, ON_USER, Theme, blend


class UserTable(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.theme = DARK
        self._is_new = Changes()
        self.setFont(smaller(self.font(), 0.92))
        self._pitch = self.fontMetrics().height() + 5
        self._head = 2 * self.fontMetrics().height() + 2
        self.setToolTip(
            "A headset's bitrate is that of all its tiles together, and a tile's is their mean. The pale part of a\n"
            "bar comes by the common stream, and the solid part by the private one. Its track ends where every\n"
            "tile has the top bitrate. ▸ marks the user who limits the common rate."
        )

    def restyle(self, theme: Theme) -> None:
        self.theme = theme

    def redraw(self) -> None:
        session = self.session
        if self._is_new(
            "all", session.frame, session.stale, session.selected_user, len(session.scenario.users), self.theme
        ):
            self.setMinimumHeight(self._head + self._pitch * len(session.scenario.users))
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        user = int((event.position().y() - self._head) // self._pitch)
        if 0 <= user < len(self.session.scenario.users):
            self.session.select(Item("users", user))

    def _paint_bar(self, painter: QPainter, bar: QRectF, frame: Frame, user: int) -> None:
        """All the users' bars share one scale."""
        theme = self.theme
        tiles = frame.requests.sum(1)
        top_mbps = frame.scene.video.bitrates_mbps[-1]
        for tile_mbps, colour in (
            (top_mbps, theme.border),
            (frame.metrics.bitrate_mbps[user], theme.user(user)),
            (frame.metrics.common_mbps[user], blend(theme.user(user), theme.panel, 0.55)),
        ):
            share = tile_mbps * tiles[user] / (top_mbps * max(tiles.max(), 1))
            painter.fillRect(QRectF(bar.left(), bar.top(), share * bar.width(), bar.height()), colour)

    def paintEvent(self, event: QPaintEvent) -> None:
        session = self.session
        theme = self.theme
        frame = self.session.fitting_frame
        column = self.fontMetrics().horizontalAdvance("common") + 6
        private_x = self.width() - column - 6
        common_x = self.width() - 2 * column - 6
        tile_x = common_x - column
        headset_x = tile_x - column + 10
        bar = QRectF(28, 0, max(headset_x - 24, 0), self._pitch - 9)
        values = curve_values(frame.metrics) if frame else {}
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            line = self._head / 2 - 1
            painter.setPen(theme.muted)
            painter.drawText(QRectF(0, 0, common_x, line), RIGHT, "Bitrate (Mbps)")
            painter.drawText(QRectF(headset_x, line, column, line), RIGHT, "headset")
            painter.drawText(QRectF(tile_x, line, column, line), RIGHT, "a tile")
            painter.drawText(QRectF(common_x, 0, 2 * column, line), RIGHT, "SINR (dB)")
            painter.drawText(QRectF(common_x, line, column, line), RIGHT, "common")
            painter.drawText(QRectF(private_x, line, column, line), RIGHT, "private")
            for y, text, paleness in ((0, "common", 0.55), (line, "private", 0.0)):
                painter.fillRect(QRectF(28, y + line / 2 - 4, 9, 9), blend(theme.muted, theme.panel, paleness))
                painter.drawText(QRectF(41, y, column, line), LEFT, text)
            for n in range(len(session.scenario.users)):
                box = QRectF(0, self._head + n * self._pitch, self.width(), self._pitch)
                painter.setOpacity(1)
                painter.setPen(Qt.PenStyle.NoPen)
                if n == session.selected_user:
                    painter.setBrush(QColor(theme.field))
                    painter.drawRoundedRect(box, 4, 4)
                chip = QRectF(4, box.center().y() - 8, 16, 16)
                painter.setBrush(QColor(theme.user(n)))
                painter.drawEllipse(chip)
                painter.setPen(ON_USER)
                painter.drawText(chip.adjusted(-4, 0, 4, 0), CENTRE, str(n + 1))
                if frame is None:
                    continue
                painter.setOpacity(0.35 if session.stale else 1)
                if not frame.metrics.served[n]:
                    painter.setPen(theme.danger)
                    painter.drawText(box.adjusted(28, 0, 0, 0), LEFT, "In outage")
                    continue
                bar.moveTop(box.top() + 4.5)
                self._paint_bar(painter, bar, frame, n)
                for x, mbps, ink in (
                    (tile_x, frame.metrics.bitrate_mbps[n], theme.muted),
                    (headset_x, frame.metrics.headset_mbps[n], theme.text),
                ):
                    painter.setPen(ink)
                    painter.drawText(QRectF(x, box.top(), column, box.height()), RIGHT, f"{mbps:.1f}")
                for x, name in ((common_x, "common_sinr_db"), (private_x, "private_sinr_db")):
                    sinr = np.asarray(values[name])[n]
                    mark = "▸ " * (name == "common_sinr_db" and frame.metrics.limiter == n)
                    painter.drawText(
                        QRectF(x, box.top(), column, box.height()),
                        RIGHT,
                        "–" if np.isnan(sinr) else mark + signed(sinr),
                    )

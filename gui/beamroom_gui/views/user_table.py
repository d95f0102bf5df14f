"""The present slot's figures for each user. It is the plots' legend too."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QMoveEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from beamroom.common.errors import counted
from beamroom.common.wording import mcs_text
from beamroom.model.network import Network
from beamroom.playback.history import curve_values
from beamroom.scenario.items import Item
from beamroom.simulation.frames import Frame
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import LEFT, RIGHT, paint_user_chip, signed, smaller
from beamroom_gui.widgets.theme import DARK, STALE_OPACITY, Theme, blend

_BAR_LEFT_PX = 31
_CHIP_PX = 16
_STATION_PX = 24  # for the column that names each user's, where there are several
_COMMON_PALENESS = 0.55


class _Columns(NamedTuple):
    """The left edge of each column of figures, and their one width, in pixels."""

    headset: int
    tile: int
    common: int
    private: int
    width: int


def _sinr_text(decibels: float, is_limiter: bool = False) -> str:
    if np.isnan(decibels):
        return "–"
    return f"▸ {signed(decibels)}" if is_limiter else signed(decibels)


class UserTable(QWidget):
    """It paints itself, because it changes with every frame, and a QTableView would call Python for each cell."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.theme = DARK
        self._is_new = Changes()
        self.setFont(smaller(self.font(), 0.92))
        self._row_px = self.fontMetrics().height() + 5
        self._header_px = 2 * self.fontMetrics().height() + 2
        self.setToolTip(
            "A headset's bitrate is that of all its tiles together, and a tile's is their mean. The pale part of a\n"
            "bar comes by the common stream, and the solid part by the private one. Its track ends where every\n"
            "tile has the top bitrate. ▸ marks the user who limits the common rate in the turn that carries\n"
            "most of it.\n\n"
            "With several turns or sub-bands, an SINR is the steady one that would carry the same rate, over the\n"
            "turns in which that stream serves the user. It says how good the link is then, and not for how long.\n\n"
            "Under a radio standard, the MCS and the PHY rate are those of the stream that brings most of a user's\n"
            "bits. Their throughput (thru) is the payload that their turns carry, before it is rounded to the ladder."
        )

    @property
    def _users(self) -> int:
        return len(self.session.document.scenario.users)

    @property
    def _station_rows(self) -> int:
        """They follow the users', where there are several."""
        stations = len(self.session.document.scenario.stations)
        return stations if stations > 1 else 0

    @property
    def _bar_left_px(self) -> int:
        return _BAR_LEFT_PX + (_STATION_PX if self._station_rows else 0)

    def restyle(self, theme: Theme) -> None:
        self.theme = theme

    def redraw(self) -> None:
        session = self.session
        shown = session.playback.frame, session.solving.stale, session.selection.user
        if self._is_new("all", shown, self._users, self._station_rows, self.theme):
            self.setMinimumHeight(self._header_px + self._row_px * (self._users + self._station_rows))
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        user = int((event.position().y() - self._header_px) // self._row_px)
        if user < self._users + self._station_rows and event.position().y() >= self._header.bottom():
            station = user - self._users
            self.session.selection.select(Item("users", user) if station < 0 else Item("base_station", station))

    def moveEvent(self, event: QMoveEvent) -> None:
        self.update()  # it has been scrolled, and the header stays

    @property
    def _header(self) -> QRectF:
        return QRectF(0, -self.y(), self.width(), self._header_px)

    def paintEvent(self, event: QPaintEvent) -> None:
        frame = self.session.playback.fitting_frame
        columns = self._columns()
        first, last = ((y - self._header_px) // self._row_px for y in (event.rect().top(), event.rect().bottom()))
        in_view = range(max(first, 0), min(last + 1, self._users))
        rows = {user: self.row_of(user) for user in in_view}
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for user, row in rows.items():
                self._paint_user(painter, row, user)
            if frame:
                painter.setOpacity(STALE_OPACITY if self.session.solving.stale else 1)
                self._paint_figures(painter, rows, columns, frame)
                if frame.links.network:
                    self._paint_stations(painter, rows, frame.links.network)
                painter.setOpacity(1)
            painter.fillRect(self._header, self.theme.panel)
            painter.translate(self._header.topLeft())
            self._paint_header(painter, columns)

    def row_of(self, user: int) -> QRectF:
        return QRectF(0, self._header_px + user * self._row_px, self.width(), self._row_px)

    def _columns(self) -> _Columns:
        width = self.fontMetrics().horizontalAdvance("common") + 6
        private = self.width() - width - 6
        common = private - width
        tile = common - width
        return _Columns(headset=tile - width + 10, tile=tile, common=common, private=private, width=width)

    def _paint_header(self, painter: QPainter, columns: _Columns) -> None:
        theme = self.theme
        line = self._header_px / 2 - 1
        painter.setPen(theme.muted)
        frame = self.session.playback.fitting_frame
        if frame and frame.metrics.mcs is not None:
            painter.drawText(QRectF(0, 0, columns.private, line), RIGHT, "Rates (Mbps)")
            titles = "headset", "thru", "PHY", "MCS"
        else:
            painter.drawText(QRectF(0, 0, columns.common, line), RIGHT, "Bitrate (Mbps)")
            painter.drawText(QRectF(columns.common, 0, 2 * columns.width, line), RIGHT, "SINR (dB)")
            titles = "headset", "a tile", "common", "private"
        for title, x in zip(titles, (columns.headset, columns.tile, columns.common, columns.private), strict=True):
            painter.drawText(QRectF(x, line, columns.width, line), RIGHT, title)
        for y, stream, paleness in ((0, "common", _COMMON_PALENESS), (line, "private", 0.0)):
            swatch = QRectF(self._bar_left_px, y + line / 2 - 4, 9, 9)
            painter.fillRect(swatch, blend(theme.muted, theme.panel, paleness))
            painter.drawText(QRectF(swatch.right() + 4, y, columns.width, line), LEFT, stream)

    def _paint_user(self, painter: QPainter, row: QRectF, user: int) -> None:
        if user == self.session.selection.user:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(self.theme.field))
            painter.drawRoundedRect(row, 4, 4)
        paint_user_chip(painter, QRectF(6, row.center().y() - _CHIP_PX / 2, _CHIP_PX, _CHIP_PX), user, self.theme)

    def _paint_stations(self, painter: QPainter, rows: dict[int, QRectF], network: Network) -> None:
        """Name each user's station, and under the users, say what each station has."""
        theme = self.theme
        for user, row in rows.items():
            painter.setPen(theme.station(network.user_station[user]))
            painter.drawText(row.adjusted(_BAR_LEFT_PX - 3, 0, 0, 0), LEFT, f"S{network.user_station[user] + 1}")
        for station, load in enumerate(network.loads.tolist()):
            row = self.row_of(self._users + station).adjusted(6, 0, -6, 0)
            painter.setPen(theme.station(station))
            painter.drawText(row, LEFT, f"Station {station + 1}")
            painter.setPen(theme.muted)
            words = (
                f"channel {network.channel[station]}, {counted(load, 'user')}, airtime {network.airtime[station]:.0%}"
            )
            painter.drawText(row, RIGHT, words)

    def _paint_figures(self, painter: QPainter, rows: dict[int, QRectF], columns: _Columns, frame: Frame) -> None:
        theme = self.theme
        metrics = frame.metrics
        values = curve_values(metrics)
        common_db = np.asarray(values["common_sinr_db"])
        private_db = np.asarray(values["private_sinr_db"])
        for user, row in rows.items():
            if frame.links.network and frame.links.network.in_handover[user]:
                painter.setPen(theme.warning)
                painter.drawText(row.adjusted(self._bar_left_px, 0, 0, 0), LEFT, "In a handover")
                continue
            if not metrics.served[user]:
                painter.setPen(theme.danger)
                painter.drawText(row.adjusted(self._bar_left_px, 0, 0, 0), LEFT, "In outage")
                continue
            left = self._bar_left_px
            track = QRectF(left, row.top() + 4.5, max(columns.headset - left + 4, 0), row.height() - 9)
            self._paint_bar(painter, track, frame, user)
            if metrics.mcs is not None and metrics.phy_mbps is not None:
                texts = f"{metrics.supply_mbps[user]:.1f}", f"{metrics.phy_mbps[user]:.0f}", mcs_text(metrics.mcs[user])
            else:
                common_text = _sinr_text(common_db[user], is_limiter=metrics.limiter == user)
                texts = f"{metrics.bitrate_mbps[user]:.1f}", common_text, _sinr_text(private_db[user])
            for x, text, colour in (
                (columns.tile, texts[0], theme.muted),
                (columns.headset, f"{metrics.headset_mbps[user]:.1f}", theme.text),
                (columns.common, texts[1], theme.text),
                (columns.private, texts[2], theme.text),
            ):
                painter.setPen(colour)
                painter.drawText(QRectF(x, row.top(), columns.width, row.height()), RIGHT, text)

    def _paint_bar(self, painter: QPainter, track: QRectF, frame: Frame, user: int) -> None:
        """Paint the user's most, whole and common bitrates. All the users' bars share one scale."""
        theme = self.theme
        tiles = frame.requests.sum(1)
        top_mbps = frame.scene.video.bitrates_mbps[-1]
        for tile_mbps, colour in (
            (top_mbps, theme.border),
            (frame.metrics.bitrate_mbps[user], theme.user(user)),
            (frame.metrics.common_mbps[user], blend(theme.user(user), theme.panel, _COMMON_PALENESS)),
        ):
            share = tile_mbps * tiles[user] / (top_mbps * max(tiles.max(), 1))
            painter.fillRect(QRectF(track.left(), track.top(), share * track.width(), track.height()), colour)

"""How the selected user is reached."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from beamroom.common.wording import mcs_text
from beamroom.planning.floor import LOWEST_DB
from beamroom.plotting.sketch import as_drawn
from beamroom.simulation.frames import Frame
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.link_study import Findings, LinkStudy
from beamroom_gui.state.session import Session
from beamroom_gui.views.inspector.band_plot import paint_band
from beamroom_gui.widgets.controls import LEFT, RIGHT, signed, smaller
from beamroom_gui.widgets.theme import DARK, STALE_OPACITY, Theme

_BAR_RANGE_DB = 50.0
_LOWEST_GAIN_DB = -300  # a weaker path is cut off, and reads as none
_SPACE_PX = 4
_ROWS = 5  # of figures
_RATE_ROWS = 2  # more, under a radio standard
_BAND_ROWS = 6  # that the plot takes
_USUAL_LINES = 5  # of words under them


class LinkBudget(QWidget):
    def __init__(self, session: Session, study: LinkStudy) -> None:
        super().__init__()
        self.session = session
        self.theme = DARK
        self._study = study
        self._is_new = Changes()
        self.setFont(smaller(self.font(), 0.92))
        self._pitch = self.fontMetrics().height() + 3
        self._rows = _ROWS
        self._band_px = 0
        self._words_px = _USUAL_LINES * self.fontMetrics().height()
        self.setToolTip(
            "Power gain from one antenna, after blockage. The bars are at the carrier, with every panel aimed at this\n"
            "user. The plot has the phases of the chosen turn, or else of the longest that serves them. It leaves out\n"
            "a path that is far under the total."
        )

    @property
    def words(self) -> str:
        findings = self._study.findings
        return findings.words if findings else ""

    def restyle(self, theme: Theme) -> None:
        self.theme = theme

    def redraw(self) -> None:
        session = self.session
        self.setVisible(session.selection.user is not None)
        shown = session.playback.frame, session.solving.stale, session.selection.subject, self._study.findings
        if self._is_new("all", shown, self.theme, self.width()):
            self._make_room()
            self.update()

    def _make_room(self) -> None:
        """The room for the words never shrinks, or the form below would jump about during play."""
        if frame := self.session.playback.frame:
            self._rows = _ROWS + _RATE_ROWS * (frame.metrics.mcs is not None)
        if findings := self._study.findings:
            self._band_px = _BAND_ROWS * self._pitch if findings.band else 0
        text = self.fontMetrics().boundingRect(self.rect(), Qt.TextFlag.TextWordWrap, self.words)
        self._words_px = max(self._words_px, text.height())
        self.setFixedHeight(self._rows * self._pitch + self._band_px + self._words_px + _SPACE_PX)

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
            network = frame.links.network
            is_jammed = network is not None and network.interference[user] > 0
            last_row = self._row(_ROWS - 1)
            painter.setPen(theme.text)
            painter.drawText(last_row, LEFT, f"{'SINR' if is_jammed else 'SNR'} with all the power")
            painter.drawText(last_row, RIGHT, signed(max(frame.snr_db[user], LOWEST_DB)))
            self._paint_rates(painter, frame, user)
            if findings := self._study.findings:
                self._paint_findings(painter, findings)

    def _paint_rates(self, painter: QPainter, frame: Frame, user: int) -> None:
        metrics = frame.metrics
        if metrics.mcs is None or metrics.phy_mbps is None:
            return
        rates_mbps = {
            f"PHY rate, at MCS {mcs_text(metrics.mcs[user])}": metrics.phy_mbps[user],
            "Throughput": metrics.supply_mbps[user],
        }
        for number, (name, mbps) in enumerate(rates_mbps.items(), _ROWS):
            painter.drawText(self._row(number), LEFT, name)
            painter.drawText(self._row(number), RIGHT, f"{mbps:,.1f} Mbps")

    def _paint_findings(self, painter: QPainter, findings: Findings) -> None:
        title = self._row(self._rows).translated(0, _SPACE_PX)
        painter.setPen(self.theme.muted)
        below = QRectF(self.rect()).adjusted(0, title.top() + self._band_px, 0, 0)
        painter.drawText(below, Qt.TextFlag.TextWordWrap, findings.words)
        if findings.band:
            painter.drawText(title, LEFT, "Gain across the band")
            painter.drawText(title, RIGHT, "" if findings.turn is None else f"turn {findings.turn + 1}")
            painter.setFont(smaller(self.font(), 0.9))
            box = QRectF(0, title.bottom(), self.width(), self._band_px - self._pitch - _SPACE_PX)
            bandwidth_mhz = as_drawn(findings.frame.scene).scenario.radio.bandwidth_mhz
            paint_band(painter, box, findings.band, bandwidth_mhz, findings.user, self.theme)

    def _row(self, number: int) -> QRectF:
        return QRectF(0, number * self._pitch, self.width(), self._pitch)

    def _paint_paths(self, painter: QPainter, frame: Frame, user: int) -> None:
        """Paint a row for each kind of path. All users share one scale."""
        theme = self.theme
        links = frame.links
        margin = self.fontMetrics().horizontalAdvance("−000.00") + 4
        top_db = 10 * np.ceil(max(links.direct_db.max(), links.irs_db.max(), _LOWEST_GAIN_DB) / 10)
        direct_colour = theme.station(links.network.user_station[user]) if links.network else theme.user(user)
        paths = (
            ("Direct", links.direct_db[user], direct_colour),
            ("Walls", links.walls_db[user], theme.obstacle),
            ("IRS", links.irs_db[user], theme.irs),
        )
        painter.setPen(theme.text)
        for number, (name, gain_db, colour) in enumerate(paths, 1):
            row = self._row(number)
            painter.drawText(row, LEFT, name)
            painter.drawText(row, RIGHT, signed(gain_db) if gain_db > _LOWEST_GAIN_DB else "none")
            bar = row.adjusted(margin, 5, -margin, -5)
            painter.fillRect(bar, theme.field)
            share = min(max(1 + (gain_db - top_db) / _BAR_RANGE_DB, 0), 1)
            bar.setWidth(share * bar.width())
            painter.fillRect(bar, colour)

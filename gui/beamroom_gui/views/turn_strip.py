"""The slot's turns from left to right, with who is served in each."""

import math

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QToolTip, QWidget

from beamroom.common.errors import counted
from beamroom.model.network import Network
from beamroom.plotting.turns import Turns, listed_users, turns_of
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.session import Session
from beamroom_gui.views.turn_lanes import GAP_PX, lanes_in, turn_boxes
from beamroom_gui.widgets.controls import CENTRE, LEFT, RIGHT, paint_user_chip, smaller
from beamroom_gui.widgets.theme import DARK, STALE_OPACITY, Theme, blend

_MARGIN_PX = 10
_FOOT_PX = 7  # under the turns, with the marks of the selected user
_MARK_PX = 3
_MOST_FULL_LANES = 4  # more stations share the height of so many
_SMALLEST_DOT_PX = 3  # with its gap
_LARGEST_DOT_PX = 9
_NARROWEST_NUMBERED_PX = 36
_GROUND_SHADE = 0.16  # of a turn, from the colour of a field
_CROWD_SHADE = 0.5  # towards the muted colour
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
_ABOUT = (
    "The window is shared among turns, each with its own beams and IRS phases.\n"
    "A turn is as wide as it is long. Its upper row has the users with a private beam,\n"
    "and its lower row those who listen to its common stream.\n"
    "The turns that serve the selected user are underlined.\n\n"
    "Several stations have a lane each, which is filled as far as their airtime goes. A turn then\n"
    "has a line along its top if it has a common stream, whose listeners show only if it has no beam."
)


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.1 else f"{share:.1%}"


def turn_in_words(turns: Turns, turn: int) -> list[str]:
    whose = f", from station {turns.station[turn] + 1}" if turns.station.any() else ""
    return [
        f"Turn {turn + 1} of {len(turns.share)}{whose}, {_percent(turns.share[turn])} of the window.",
        f"Private beams: {listed_users(turns.has_beam[turn])}.",
        f"Common stream: {listed_users(turns.has_common[turn])}.",
    ]


def _summary(turns: Turns, user: int | None, network: Network | None) -> str:
    if not turns.serves.any():
        return "Nobody is served."
    words = f"{counted(len(turns.share), 'turn')} in the window."
    if user is None:
        return words
    serves = turns.serves[:, user]
    if network and network.in_handover[user]:
        return f"{words} User {user + 1} is changing to station {network.user_station[user] + 1}."
    if not serves.any():
        return f"{words} User {user + 1} is not served."
    if serves.all() and not network:
        return f"{words} User {user + 1} is served throughout."
    airtime = _percent(turns.share @ serves)
    return f"{words} User {user + 1} is served in {serves.sum()} of them, for {airtime} of the time."


class TurnStrip(QWidget):
    """A click chooses a turn, and a second click all of them again."""

    def __init__(self, session: Session) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.StrongFocus)
        self.session = session
        self.theme = DARK
        self.caption = ""
        self._is_new = Changes()
        self._chips: dict[tuple[int, int, float], QPixmap] = {}
        self.setFont(smaller(self.font(), 0.82))
        self._caption_font = smaller(self.font(), 1.1)
        self._chip_px = self.fontMetrics().height() + 2
        self._row_px = self._chip_px + 4
        self._top_px = self.fontMetrics().height() + 9
        self._fit_height()
        self.setAccessibleName("Turns")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    @property
    def _turns(self) -> Turns | None:
        frame = self.session.playback.fitting_frame
        return turns_of(frame) if frame else None

    @property
    def _network(self) -> Network | None:
        frame = self.session.playback.fitting_frame
        return frame.links.network if frame else None

    @property
    def _stations(self) -> int:
        return len(self.session.document.scenario.stations)

    @property
    def _rows_px(self) -> int:
        return min(max(self._stations, 2), _MOST_FULL_LANES) * (self._row_px + 1) - 1

    def _fit_height(self) -> None:
        self.setFixedHeight(self._top_px + self._rows_px + _FOOT_PX)

    @property
    def _area(self) -> QRectF:
        left = _MARGIN_PX + self.fontMetrics().horizontalAdvance("common" if self._stations == 1 else "Station 0") + 8
        return QRectF(left, self._top_px, self.width() - left - _MARGIN_PX + GAP_PX, self._rows_px)

    def boxes(self) -> list[QRectF]:
        """Where each turn is drawn."""
        turns = self._turns
        if turns is None or not len(turns.share):
            return []
        return turn_boxes(turns, self._area, self._network.airtime if self._network else np.ones(1))

    def _turn_at(self, point: QPointF) -> int | None:
        """The last that holds the point, with the gap after it and the foot under it."""
        reaches = [box.adjusted(0, 0, GAP_PX, _FOOT_PX) for box in self.boxes()]
        return max((turn for turn, reach in enumerate(reaches) if reach.contains(point)), default=None)

    def restyle(self, theme: Theme) -> None:
        self.theme = theme
        self._chips.clear()

    def redraw(self) -> None:
        session = self.session
        chosen = session.turn_choice.turn
        user = session.selection.user
        if self._is_new("height", self._stations):
            self._fit_height()
        if not self._is_new("all", session.playback.fitting_frame, session.solving.stale, chosen, user, self.theme):
            return
        turns = self._turns
        if turns is None:
            self.caption = ""
        else:
            self.caption = (
                _summary(turns, user, self._network) if chosen is None else " ".join(turn_in_words(turns, chosen))
            )
        self.setAccessibleDescription(self.caption)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        choice = self.session.turn_choice
        turn = self._turn_at(event.position())
        choice.choose(None if turn == choice.turn else turn)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _STEPS:
            self.session.turn_choice.step(_STEPS[key])
        elif key == Qt.Key.Key_Escape:
            self.session.turn_choice.choose(None)
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        turns = self._turns
        turn = self._turn_at(QPointF(event.pos()))
        if turns is None or turn is None:
            QToolTip.showText(event.globalPos(), _ABOUT, self)
        else:  # as rich text, which wraps a crowd's numbers
            words = f"<p>{'<br>'.join(turn_in_words(turns, turn))}</p>"
            QToolTip.showText(event.globalPos(), words, self, self.boxes()[turn].toRect())
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.theme.panel)
            self._paint_row_names(painter)
            self._paint_words(painter)
            if turns := self._turns:
                painter.setOpacity(STALE_OPACITY if self.session.solving.stale else 1)
                for turn, box in enumerate(self.boxes()):
                    self._paint_turn(painter, turns, turn, box)

    def _paint_row_names(self, painter: QPainter) -> None:
        theme = self.theme
        area = self._area
        if self._stations == 1:
            painter.setPen(theme.muted)
            for row, name in enumerate(("private", "common")):
                line = QRectF(_MARGIN_PX, area.top() + row * self._row_px, area.left(), self._row_px)
                painter.drawText(line, LEFT, name)
            return
        for station, lane in enumerate(lanes_in(area, self._stations)):
            line = QRectF(_MARGIN_PX, lane.top(), area.left() - _MARGIN_PX - GAP_PX, lane.height())
            if lane.height() < self.fontMetrics().ascent():
                painter.fillRect(line, theme.station(station))
            else:
                painter.setPen(theme.station(station))
                painter.drawText(line, LEFT, f"Station {station + 1}")
            painter.fillRect(QRectF(lane.left(), lane.center().y(), lane.width() - GAP_PX, 1), theme.border)

    def _paint_words(self, painter: QPainter) -> None:
        theme = self.theme
        area = self._area
        is_chosen = self.session.turn_choice.turn is not None
        painter.save()
        painter.setFont(smaller(self._caption_font, 1, bold=True))
        painter.setPen(theme.accent if self.hasFocus() else theme.text)
        painter.drawText(QRectF(_MARGIN_PX, 0, area.left(), self._top_px), LEFT, "Turns")
        painter.setFont(self._caption_font)
        metrics = painter.fontMetrics()
        line = QRectF(area.left(), 0, area.width() - GAP_PX, self._top_px)
        hint = "Click it again for all." if is_chosen else "Click one to see it in the room."
        if self.session.turn_choice.count > 1 and metrics.horizontalAdvance(f"{self.caption}  {hint}") < line.width():
            painter.setPen(theme.muted)
            painter.drawText(line, RIGHT, hint)
        painter.setPen(theme.text)
        painter.drawText(line, LEFT, metrics.elidedText(self.caption, Qt.TextElideMode.ElideRight, int(line.width())))
        painter.restore()

    def _paint_turn(self, painter: QPainter, turns: Turns, turn: int, box: QRectF) -> None:
        theme = self.theme
        is_chosen = turn == self.session.turn_choice.turn
        is_in_lane = self._stations > 1
        shade = theme.station(turns.station[turn]) if is_in_lane else theme.muted
        ground = blend(theme.field, theme.accent if is_chosen else shade, _GROUND_SHADE)
        painter.fillRect(box, ground)
        number_px = self.fontMetrics().horizontalAdvance(str(turn + 1)) + 5
        if box.width() >= _NARROWEST_NUMBERED_PX and box.height() >= self._row_px:
            painter.setPen(theme.muted)
            painter.drawText(box.adjusted(3, 0, 0, 0), LEFT, str(turn + 1))
        else:
            number_px = 0
        rows = [turns.has_beam[turn], turns.has_common[turn]]
        if is_in_lane:
            painter.fillRect(QRectF(box.left(), box.top(), box.width(), int(rows[1].any())), shade)
            rows = [rows[0] if rows[0].any() else rows[1]]
        for row, is_served in enumerate(rows):
            cell = QRectF(
                box.left(), box.top() + row * (self._row_px + 1), box.width(), min(self._row_px, box.height())
            )
            self._paint_users(painter, cell.adjusted(number_px, 0, 0, 0), is_served)
        selected = self.session.selection.user
        if selected is not None and (turns.has_beam[turn, selected] or turns.has_common[turn, selected]):
            top, height = (box.bottom() - 1, GAP_PX) if is_in_lane else (box.bottom() + GAP_PX, _MARK_PX)
            painter.fillRect(QRectF(box.left(), top, box.width(), height), theme.user(selected))
        if is_chosen:
            painter.setPen(QPen(QColor(theme.accent), 2, j=Qt.PenJoinStyle.MiterJoin))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(box.adjusted(-1, -1, 1, 1))

    def _paint_users(self, painter: QPainter, cell: QRectF, is_served: np.ndarray) -> None:
        """Paint their numbers if those fit, or else a dot for each, or else a block with their count."""
        users = np.flatnonzero(is_served).tolist()
        if not users:
            return
        chip_px = max(self._chip_px, self.fontMetrics().horizontalAdvance(str(users[-1] + 1)) + 4)
        if len(users) * (chip_px + 1) < cell.width() and cell.height() >= self._chip_px:
            self._paint_chips(painter, cell, users, chip_px)
            return
        for pitch in range(_LARGEST_DOT_PX, _SMALLEST_DOT_PX - 1, -1):
            if (cell.width() // pitch) * (cell.height() // pitch) >= len(users):
                self._paint_dots(painter, cell, users, pitch)
                return
        painter.fillRect(cell.adjusted(1, 1, -1, -1), blend(self.theme.field, self.theme.muted, _CROWD_SHADE))
        words = f"×{len(users)}"
        if self.fontMetrics().horizontalAdvance(words) < cell.width() and cell.height() >= self._chip_px:
            painter.setPen(self.theme.text)
            painter.drawText(cell, CENTRE, words)

    def _paint_chips(self, painter: QPainter, cell: QRectF, users: list[int], chip_px: int) -> None:
        left = round(cell.center().x() - (len(users) * (chip_px + 1) - 1) / 2)
        top = round(cell.center().y() - self._chip_px / 2)
        for place, user in enumerate(users):
            painter.drawPixmap(left + place * (chip_px + 1), top, self._chip(user, chip_px))

    def _chip(self, user: int, width_px: int) -> QPixmap:
        """The user's number on their colour. It is kept, since every frame of a drag has dozens."""
        ratio = self.devicePixelRatioF()
        if (key := (user, width_px, ratio)) not in self._chips:
            chip = self._chips[key] = QPixmap(QSize(width_px, self._chip_px) * ratio)
            chip.setDevicePixelRatio(ratio)
            chip.fill(Qt.GlobalColor.transparent)
            with QPainter(chip) as painter:
                painter.setFont(self.font())
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                paint_user_chip(painter, QRectF(0, 0, width_px, self._chip_px), user, self.theme)
        return self._chips[key]

    def _paint_dots(self, painter: QPainter, cell: QRectF, users: list[int], pitch: int) -> None:
        rows = math.ceil(len(users) / (cell.width() // pitch))
        columns = math.ceil(len(users) / rows)
        left = round(cell.center().x() - (columns * pitch - 1) / 2)
        top = round(cell.center().y() - (rows * pitch - 1) / 2)
        colours = [QColor(colour) for colour in self.theme.users]
        for place, user in enumerate(users):
            row, column = divmod(place, columns)
            painter.fillRect(
                left + column * pitch, top + row * pitch, pitch - 1, pitch - 1, colours[user % len(colours)]
            )

"""The slot's turns from left to right, with who is served in each."""

import math
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QToolTip, QWidget

from beamroom.common.errors import counted
from beamroom.plotting.turns import Turns, listed_users, turns_of
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import CENTRE, LEFT, RIGHT, paint_user_chip, smaller
from beamroom_gui.widgets.theme import DARK, STALE_OPACITY, Theme, blend

_MARGIN_PX = 10
_FOOT_PX = 7  # under the turns, with the marks of the selected user
_MARK_PX = 3
_GAP_PX = 2
_NARROWEST_PX = 7  # of a turn with its gap, so that the shortest can be clicked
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
    "The turns that serve the selected user are underlined."
)


def turn_edges(share: np.ndarray, width_px: float) -> np.ndarray:
    """(K + 1,) where each turn starts, and the last ends. Each has the least width, and the rest goes by its share."""
    least_px = min(_NARROWEST_PX, width_px / len(share))
    widths = least_px + (width_px - least_px * len(share)) * share / share.sum()
    return np.append(0, widths.cumsum()).round()


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.1 else f"{share:.1%}"


def turn_in_words(turns: Turns, turn: int) -> list[str]:
    return [
        f"Turn {turn + 1} of {len(turns.share)}, {_percent(turns.share[turn])} of the window.",
        f"Private beams: {listed_users(turns.has_beam[turn])}.",
        f"Common stream: {listed_users(turns.has_common[turn])}.",
    ]


def _summary(turns: Turns, user: int | None) -> str:
    if not turns.serves.any():
        return "Nobody is served."
    words = f"{counted(len(turns.share), 'turn')} in the window."
    if user is None:
        return words
    serves = turns.serves[:, user]
    if not serves.any():
        return f"{words} User {user + 1} is not served."
    if serves.all():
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
        self.setFixedHeight(self._top_px + 2 * self._row_px + 1 + _FOOT_PX)
        self.setAccessibleName("Turns")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    @property
    def _turns(self) -> Turns | None:
        frame = self.session.playback.fitting_frame
        return turns_of(frame) if frame else None

    @property
    def _area(self) -> QRectF:
        left = _MARGIN_PX + self.fontMetrics().horizontalAdvance("common") + 8
        return QRectF(left, self._top_px, self.width() - left - _MARGIN_PX + _GAP_PX, 2 * self._row_px + 1)

    def boxes(self) -> list[QRectF]:
        """Where each turn is drawn."""
        turns = self._turns
        if turns is None or not len(turns.share):
            return []
        area = self._area
        edges = (area.left() + turn_edges(turns.share, area.width())).tolist()
        return [QRectF(left, area.top(), right - left - _GAP_PX, area.height()) for left, right in pairwise(edges)]

    def _turn_at(self, x: float) -> int | None:
        return next(
            (turn for turn, box in enumerate(self.boxes()) if 0 <= x - box.left() < box.width() + _GAP_PX), None
        )

    def restyle(self, theme: Theme) -> None:
        self.theme = theme
        self._chips.clear()

    def redraw(self) -> None:
        session = self.session
        chosen = session.turn_choice.turn
        user = session.selection.user
        if not self._is_new("all", session.playback.fitting_frame, session.solving.stale, chosen, user, self.theme):
            return
        turns = self._turns
        if turns is None:
            self.caption = ""
        else:
            self.caption = _summary(turns, user) if chosen is None else " ".join(turn_in_words(turns, chosen))
        self.setAccessibleDescription(self.caption)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        choice = self.session.turn_choice
        turn = self._turn_at(event.position().x()) if event.position().y() >= self._top_px else None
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
        turn = self._turn_at(event.x()) if event.y() >= self._top_px else None
        if turns is None or turn is None:
            QToolTip.showText(event.globalPos(), _ABOUT, self)
        else:  # as rich text, which wraps a crowd's numbers
            words = f"<p>{'<br>'.join(turn_in_words(turns, turn))}</p>"
            QToolTip.showText(event.globalPos(), words, self, self.boxes()[turn].toRect())
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.theme.panel)
            self._paint_words(painter)
            if turns := self._turns:
                painter.setOpacity(STALE_OPACITY if self.session.solving.stale else 1)
                for turn, box in enumerate(self.boxes()):
                    self._paint_turn(painter, turns, turn, box)

    def _paint_words(self, painter: QPainter) -> None:
        theme = self.theme
        area = self._area
        is_chosen = self.session.turn_choice.turn is not None
        painter.setPen(theme.muted)
        for row, name in enumerate(("private", "common")):
            painter.drawText(QRectF(_MARGIN_PX, area.top() + row * self._row_px, area.left(), self._row_px), LEFT, name)

        painter.save()
        painter.setFont(smaller(self._caption_font, 1, bold=True))
        painter.setPen(theme.accent if self.hasFocus() else theme.text)
        painter.drawText(QRectF(_MARGIN_PX, 0, area.left(), self._top_px), LEFT, "Turns")
        painter.setFont(self._caption_font)
        metrics = painter.fontMetrics()
        line = QRectF(area.left(), 0, area.width() - _GAP_PX, self._top_px)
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
        ground = blend(theme.field, theme.accent if is_chosen else theme.muted, _GROUND_SHADE)
        painter.fillRect(box, ground)
        number_px = self.fontMetrics().horizontalAdvance(str(turn + 1)) + 5
        if box.width() >= _NARROWEST_NUMBERED_PX:
            painter.setPen(theme.muted)
            painter.drawText(box.adjusted(3, 0, 0, 0), LEFT, str(turn + 1))
        else:
            number_px = 0
        for row, is_served in enumerate((turns.has_beam[turn], turns.has_common[turn])):
            cell = QRectF(box.left(), box.top() + row * (self._row_px + 1), box.width(), self._row_px)
            self._paint_users(painter, cell.adjusted(number_px, 0, 0, 0), is_served)
        selected = self.session.selection.user
        if selected is not None and (turns.has_beam[turn, selected] or turns.has_common[turn, selected]):
            painter.fillRect(QRectF(box.left(), box.bottom() + _GAP_PX, box.width(), _MARK_PX), theme.user(selected))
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
        if len(users) * (chip_px + 1) < cell.width():
            self._paint_chips(painter, cell, users, chip_px)
            return
        for pitch in range(_LARGEST_DOT_PX, _SMALLEST_DOT_PX - 1, -1):
            if (cell.width() // pitch) * (cell.height() // pitch) >= len(users):
                self._paint_dots(painter, cell, users, pitch)
                return
        painter.fillRect(cell.adjusted(1, 1, -1, -1), blend(self.theme.field, self.theme.muted, _CROWD_SHADE))
        words = f"×{len(users)}"
        if self.fontMetrics().horizontalAdvance(words) < cell.width():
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

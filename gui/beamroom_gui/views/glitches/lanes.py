"""A lane of time for each user, with their glitches marked. Only the lanes in sight are drawn."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from beamroom.model.glitches import Glitch, Symptom, seconds
from beamroom.model.metrics.percentiles import fifth_of
from beamroom.playback.glitch_log import GlitchLog
from beamroom_gui.state.glitch_scan import GlitchScan
from beamroom_gui.state.glitch_study import GlitchStudy
from beamroom_gui.state.session import Session
from beamroom_gui.views.glitches.span import Span
from beamroom_gui.widgets.controls import CENTRE, LEFT, RIGHT, paint_user_chip, smaller, wheel_notches
from beamroom_gui.widgets.theme import DARK, Theme, blend
from beamroom_gui.widgets.ticks import round_values

_REACH_PX = 5  # of a click, to a glitch
_TICK_PX = 90
_ZOOM_PER_NOTCH = 1.5
_PAN_PER_NOTCH = 0.15  # of the span
_TALLEST_LANE = 1.6  # in lines of text
_UNSEEN, _SEEN = 0, 1  # a lane's colours; those of the symptoms follow
_HINT = "Click a glitch for its cause. Ctrl and the wheel zooms, and Shift and the wheel moves along."


def symptom_colours(theme: Theme) -> dict[Symptom, QColor]:
    return {
        Symptom.UNDER_TARGET: QColor(theme.warning),
        Symptom.MISSED_VIEW: QColor(theme.accent),
        Symptom.LOST_TILES: QColor(theme.irs),
        Symptom.UNSERVED: QColor(theme.danger),
    }


class Lanes(QAbstractScrollArea):
    """From the top: the ruler, everybody's glitches in one lane if theirs do not all fit, and then the users."""

    def __init__(self, session: Session, scan: GlitchScan, study: GlitchStudy) -> None:
        super().__init__()
        self._session = session
        self._scan = scan
        self._study = study
        self.theme = DARK
        self.span = Span()
        self._shown: GlitchLog | None = None
        self._figures: dict[int, tuple[str, str]] = {}  # by user, as they are needed
        self._anybody = np.zeros(0, np.uint8)
        self.setFont(smaller(self.font()))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName("Each user's glitches")
        self.setToolTip(_HINT)
        self.viewport().setMouseTracking(True)

    def show_log(self, log: GlitchLog | None) -> None:
        """Take the log as it is now. The marks are drawn from it directly, and the figures from this moment."""
        self._shown = log
        self._figures = {}
        self._anybody = log.symptoms.max(0) if log else np.zeros(0, np.uint8)
        self._fit_scroll_bar()
        self.viewport().update()

    def scroll_to(self, user: int) -> None:
        bar = self.verticalScrollBar()
        bar.setValue(min(max(bar.value(), user - bar.pageStep() + 1), user))

    def zoom(self, factor: float) -> None:
        """About the slot on show."""
        slot = self._session.playback.slot
        self.span.follow(slot)
        self.span.zoom(factor, self.span.fraction_of(slot))
        self.viewport().update()

    @property
    def _log(self) -> GlitchLog | None:
        """Qt may paint between an edit and the next redraw."""
        return self._shown if self._shown is self._scan.log else None

    @property
    def _users(self) -> int:
        return self._session.document.scene.size.users

    @property
    def _line_px(self) -> int:
        return self.fontMetrics().height() + 2

    @property
    def _has_overview(self) -> bool:
        return (self._users + 1) * self._line_px > self.viewport().height()

    def _fit_scroll_bar(self) -> None:
        rows = max(self.viewport().height() // self._line_px - 1 - self._has_overview, 1)
        self.verticalScrollBar().setPageStep(rows)
        self.verticalScrollBar().setRange(0, max(self._users - rows, 0))

    def _rows(self) -> list[int | None]:
        """The user of each lane in sight. None is everybody."""
        bar = self.verticalScrollBar()
        users = range(bar.value(), min(bar.value() + bar.pageStep(), self._users))
        return [None, *users] if self._has_overview else [*users]

    def _lane(self, row: int) -> QRectF:
        line, digit = self._line_px, self.fontMetrics().horizontalAdvance("0")
        room = self.viewport().height() - line
        height = line if self._has_overview else min(room // self._users, round(_TALLEST_LANE * line))
        left = 2 * line
        return QRectF(left, line + row * height, max(self.viewport().width() - left - 25 * digit, 1), height)

    def point_of(self, user: int, slot: int) -> QPointF:
        """Where a slot is in the lane of a user who is in sight."""
        return QPointF(self._x_of(slot + 0.5), self._lane(self._rows().index(user)).center().y())

    def _x_of(self, slot: float) -> float:
        lane = self._lane(0)
        return lane.left() + lane.width() * self.span.fraction_of(slot)

    def _fraction_at(self, x: float) -> float:
        lane = self._lane(0)
        return min(max((x - lane.left()) / lane.width(), 0), 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        rows = self._rows()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), QColor(self.theme.panel))
            self._paint_ruler(painter)
            for row, user in enumerate(rows):
                self._paint_lane(painter, self._lane(row), user)
            if self.span.first <= (slot := self._session.playback.slot) < self.span.stop:
                top, bottom = self._lane(0).top() - 2, self._lane(len(rows)).top()
                painter.fillRect(QRectF(round(self._x_of(slot + 0.5)), top, 1, bottom - top), QColor(self.theme.text))

    def _paint_ruler(self, painter: QPainter) -> None:
        lane, slot_s = self._lane(0), self._session.document.scene.video.slot_s
        ticks = max(int(lane.width() // _TICK_PX), 2)
        painter.setPen(self.theme.muted)
        for time_s in round_values(self.span.first * slot_s, (self.span.stop - 1) * slot_s, ticks):
            x = min(self._x_of(time_s / slot_s + 0.5), lane.right() - self._line_px)
            painter.drawText(QRectF(x - _TICK_PX / 2, 0, _TICK_PX, lane.top()), CENTRE, f"{time_s:g} s")
        self._paint_figures(painter, QRectF(0, 0, lane.right(), lane.top()), ("a minute", "Mbps (5th pct.)"))

    def _paint_figures(self, painter: QPainter, beside: QRectF, figures: tuple[str, str]) -> None:
        digit = self.fontMetrics().horizontalAdvance("0")
        for words, digits in zip(figures, (10, 24), strict=True):
            painter.drawText(QRectF(beside.right(), beside.top(), digits * digit, beside.height()), RIGHT, words)

    def _paint_lane(self, painter: QPainter, lane: QRectF, user: int | None) -> None:
        theme = self.theme
        if user == self._study.user:
            painter.fillRect(QRectF(0, lane.top(), self.viewport().width(), lane.height()), QColor(theme.field))
        painter.drawImage(lane.adjusted(0, 2, 0, -2), self._strip(user, int(lane.width())))
        painter.setPen(theme.text)
        if user is None:
            painter.drawText(QRectF(4, lane.top(), lane.left(), lane.height()), LEFT, "All")
            return
        self._paint_figures(painter, lane, self._figures_of(user))
        side = self._line_px - 2
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_user_chip(
            painter, QRectF((lane.left() - side) / 2, lane.center().y() - side / 2, side, side), user, theme
        )
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def _strip(self, user: int | None, width: int) -> QImage:
        """One row of pixels. Each shows the gravest of its slots, and a glitch has at least two."""
        theme = self.theme
        codes = np.full(width, _UNSEEN, np.uint8)
        if log := self._log:
            symptoms = self.span.pooled(self._anybody if user is None else log.symptoms[user], width)
            symptoms[1:] = np.where(symptoms[1:], symptoms[1:], symptoms[:-1])
            codes = np.where(symptoms, symptoms + _SEEN, self.span.pooled(log.seen, width))
        colours = [QColor(theme.window), blend(theme.border, theme.muted, 0.15), *symptom_colours(theme).values()]
        pixels = np.array([colour.rgb() for colour in colours], np.uint32)[codes]
        return QImage(pixels.tobytes(), width, 1, QImage.Format.Format_RGB32).copy()

    def _figures_of(self, user: int) -> tuple[str, str]:
        log, history = self._log, self._session.playback.history
        if user not in self._figures and log and log.count:
            rate = log.figures(log.stretch, history.scene.video.slot_s, slice(user, user + 1)).glitches_per_minute
            mbps = history.curves["headset_mbps"][log.seen, user]
            is_timed = self._session.document.has_room
            self._figures[user] = f"{rate:.1f}" if is_timed else "", f"{mbps.mean():.0f} ({fifth_of(mbps):.0f})"
        return self._figures.get(user, ("", ""))

    def _aimed_at(self, point: QPointF) -> tuple[int | None, int, Glitch | None]:
        """The user, the slot and the glitch at a point. The ruler and the lane of everybody have no user."""
        lane, rows = self._lane(0), self._rows()
        row = math.floor((point.y() - lane.top()) / lane.height())
        slot = self.span.slot_at(self._fraction_at(point.x()))
        if not 0 <= row < len(rows):
            return None, slot, None
        if not lane.left() - _REACH_PX <= point.x() <= lane.right() + _REACH_PX:
            return rows[row], self._session.playback.slot, None
        if (log := self._log) is None:
            return rows[row], slot, None
        reach = int(_REACH_PX * self.span.slots / lane.width())
        if (user := rows[row]) is None:
            user = int(log.symptoms[:, max(slot - reach, 0) : slot + reach + 1].max(1).argmax())
        return rows[row], slot, log.glitch_near(user, slot, reach)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        user, slot, glitch = self._aimed_at(event.position())
        if glitch:
            self._study.go_to_glitch(glitch)
        else:
            self._study.go_to(self._study.user if user is None else user, slot)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        *_, glitch = self._aimed_at(event.position())
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if glitch else Qt.CursorShape.ArrowCursor)
        self.setToolTip(f"User {glitch.user + 1}, {extent_words(glitch, self._session)}" if glitch else _HINT)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.span.zoom(_ZOOM_PER_NOTCH ** -wheel_notches(event), self._fraction_at(event.position().x()))
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.span.pan(-_PAN_PER_NOTCH * wheel_notches(event))
        else:
            super().wheelEvent(event)
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bar()


def extent_words(glitch: Glitch, session: Session) -> str:
    slot_s = session.document.scene.video.slot_s
    start_s, length_s = seconds(glitch.slots.start, slot_s), seconds(len(glitch.slots), slot_s)
    return f"from {start_s:g}\N{NO-BREAK SPACE}s, for {length_s:g}\N{NO-BREAK SPACE}s"

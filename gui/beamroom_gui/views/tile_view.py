"""The 360-degree frame: its tiles, and each user's viewport."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QMargins, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QLinearGradient, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from beamroom.plotting.looks import Shading, is_crowd, shading
from beamroom.plotting.sketch import as_drawn
from beamroom.plotting.turns import common_share_in
from beamroom.scenario import edited
from beamroom.scenario.items import Item
from beamroom.simulation.frames import Frame
from beamroom.video.tiles import viewport_outlines
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.session import Session
from beamroom_gui.views.tile_outlines import paint_forecast_key, paint_missed, paint_outline, predicted_pen
from beamroom_gui.widgets.controls import CENTRE, LEFT, RIGHT, paint_user_chip, signed, smaller
from beamroom_gui.widgets.theme import DARK, Theme, blend, see_through

_MARGINS = QMargins(32, 6, 8, 40)
_HANDLE_PX = 8.0  # the radius of a user's number
_DOT_PX = 3.0
_GRIP_PX = 13.0
_SMALLEST_NUMBERED = QSizeF(26, 18)
_OUTLINE_POINTS = 12  # along each side of a viewport
_MOST_VIEWERS_LISTED = 12


class _HeadTurn(NamedTuple):
    user: int
    offset_deg: np.ndarray  # of their gaze from the pointer


def _describe_viewer(frame: Frame, tile: int, user: int) -> str:
    bitrate = frame.on_grid(frame.solution.bitrate_mbps)[user, tile]
    if not bitrate:
        return f"User {user + 1}: in outage"
    pictures = as_drawn(frame.scene).scenario.pictures
    has_own_picture = len(pictures) > 1 and pictures.count(pictures[user]) == 1
    whose = ", of their own picture" if has_own_picture else ""
    return f"User {user + 1}: {bitrate:g} Mbps{whose}"


def describe_tile(frame: Frame, tile: int, turn: int | None = None) -> str:
    viewers = np.flatnonzero(frame.on_grid(frame.requests)[:, tile])
    missing = [str(user + 1) for user in np.flatnonzero(frame.missing_tiles[:, tile])]
    lacking = [f"Looked at, but not sent: user {', '.join(missing[:_MOST_VIEWERS_LISTED])}"] if missing else []
    if not len(viewers):
        why = "it is sent to nobody" if frame.poses.forecast else "nobody is looking at it"
        return "\n".join([f"Tile {tile + 1}: {why}", *lacking])
    when = "" if turn is None else f" in turn {turn + 1}"
    lines = [f"Tile {tile + 1}: {frame.on_grid(common_share_in(frame, turn))[tile]:.0%} of the common stream{when}"]
    lines += [_describe_viewer(frame, tile, user) for user in viewers[:_MOST_VIEWERS_LISTED]]
    if len(viewers) > _MOST_VIEWERS_LISTED:
        lines.append(f"and {len(viewers) - _MOST_VIEWERS_LISTED} more")
    return "\n".join(lines + lacking)


class TileView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.ClickFocus)
        self.session = session
        self.theme = DARK
        self._look = session.tile_look
        self._look.changed.connect(self.update)
        self._head_turn: _HeadTurn | None = None
        self._is_new = Changes()
        self.setFont(smaller(self.font(), 0.82))
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.setMinimumSize(260, 150)

    def heightForWidth(self, width: int) -> int:
        return (width - _MARGINS.left() - _MARGINS.right()) // 2 + _MARGINS.top() + _MARGINS.bottom()

    def restyle(self, theme: Theme) -> None:
        self.theme = theme

    def redraw(self) -> None:
        session = self.session
        shades = self._shading()
        shown = session.playback.poses.gaze_deg.tolist(), shades and shades.values.tolist(), session.solving.stale
        if self._is_new(
            "all", shown, self._forecast_frame, session.selection.user, session.document.scenario.video, self.theme
        ):
            self.update()

    def _shading(self) -> Shading | None:
        frame = self.session.playback.fitting_frame
        return shading(frame, self._look.mode, self.session.turn_choice.turn) if frame else None

    @property
    def _forecast_frame(self) -> Frame | None:
        """The frame on show, if its tiles were chosen ahead of time."""
        frame = self.session.playback.fitting_frame
        return frame if frame and frame.scene.video.lookahead_ms else None

    @property
    def area(self) -> QRectF:
        """Where the frame is drawn, twice as wide as it is high."""
        inner = self.rect().marginsRemoved(_MARGINS)
        width = min(inner.width(), 2 * inner.height())
        return QRectF(inner.left() + (inner.width() - width) / 2, inner.top(), width, width / 2)

    def pixels(self, degrees: np.ndarray) -> np.ndarray:
        centre = self.area.center()
        return degrees * (1, -1) * self.area.width() / 360 + (centre.x(), centre.y())

    def _degrees(self, point: QPointF) -> np.ndarray:
        offset = point - self.area.center()
        return np.array([offset.x(), -offset.y()]) * 360 / self.area.width()

    def paintEvent(self, event: QPaintEvent) -> None:
        shades = self._shading()
        with QPainter(self) as painter:
            self._paint_tiles(painter, shades)
            self._paint_scales(painter, shades)
            if (frame := self._forecast_frame) and frame.poses.forecast:
                self._paint_forecast(painter, frame, frame.poses.forecast.gaze_deg)
            self._paint_viewports(painter)

    def _ink(self, fraction: float) -> QColor:
        """A tile's shade. It is neutral, so that colour always means a user."""
        if self._look.backdrop is not None:
            return see_through(self.theme.panel, 0.75 * (1 - fraction))
        strength = 0.72 if self.theme is DARK else 0.4
        if self.session.solving.stale:
            strength *= 0.4
        return blend(self.theme.field, self.theme.muted, strength * fraction)

    def _paint_tiles(self, painter: QPainter, shades: Shading | None) -> None:
        area = self.area
        video = self.session.document.scenario.video
        width = area.width() / video.tile_columns
        height = area.height() / video.tile_rows
        if self._look.backdrop is not None:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area, self._look.backdrop)
        painter.setPen(see_through(self.theme.text, 0.55))
        for tile in range(video.tiles):
            row, column = divmod(tile, video.tile_columns)
            box = QRectF(area.left() + column * width, area.top() + row * height, width, height)
            painter.fillRect(box.adjusted(0, 0, -1, -1), self._ink(shades.values[tile] / shades.top if shades else 0))
            if width > _SMALLEST_NUMBERED.width() and height > _SMALLEST_NUMBERED.height():
                painter.drawText(box.adjusted(3, 1, 0, 0), Qt.AlignmentFlag.AlignTop, str(tile + 1))

    def _paint_scales(self, painter: QPainter, shades: Shading | None) -> None:
        area = self.area
        line = self.fontMetrics().height()
        painter.setPen(self.theme.muted)
        for latitude in (90, 0, -90):
            y = min(max(self.pixels(np.array([0, latitude]))[1], line / 2), area.bottom() - line / 3)
            painter.drawText(QRectF(area.left() - 34, y - line / 2, 31, line), RIGHT, f"{signed(latitude, 0)}°")
        below = QRectF(area.left(), area.bottom() + 1, area.width(), line)
        for alignment, text in ((LEFT, "−180°"), (CENTRE, "0° longitude"), (RIGHT, "180°")):
            painter.drawText(below, alignment, text)
        if shades:
            left = area.left() + 12 if self._forecast_frame else area.center().x() - 70  # to leave room for its key
            bar = QRectF(left, below.bottom() + 7, 110, 8)
            ramp = QLinearGradient(bar.topLeft(), bar.topRight())
            ramp.setStops([(0.0, self._ink(0)), (1.0, self._ink(1))])
            painter.fillRect(bar, self.theme.muted)
            painter.fillRect(bar, ramp)
            painter.drawText(QRectF(bar.left() - 35, bar.top() - 6, 30, 20), RIGHT, "0")
            painter.drawText(QRectF(bar.right() + 5, bar.top() - 6, 110, 20), LEFT, f"{shades.top:g} {shades.unit}")

    def _paint_forecast(self, painter: QPainter, frame: Frame, predicted_deg: np.ndarray) -> None:
        """Paint the predicted view, and what was missed of the true one: the selected user's, or else everyone's."""
        area = self.area
        video = frame.scene.video
        paint_forecast_key(painter, area.bottomRight() + QPointF(0, self.fontMetrics().height() + 12), self.theme)
        selected = self.session.selection.user
        users = list(range(len(frame.requests))) if selected is None else [selected]
        if is_crowd(len(users)):
            return
        true, predicted = (
            self.pixels(viewport_outlines(gaze_deg[users], video, _OUTLINE_POINTS, frame.poses.roll_deg[users]))
            for gaze_deg in (frame.poses.gaze_deg, predicted_deg)
        )
        for user, outline in zip(users, true, strict=True):
            paint_missed(painter, outline, frame.missing_tiles[user].reshape(video.tile_rows, -1), area, self.theme)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(area)
        for user, outline in zip(users, predicted, strict=True):
            painter.setPen(predicted_pen(self.theme.user(user), 2 if user == selected else 1))
            paint_outline(painter, outline, area)
        painter.setClipping(False)

    def _paint_viewports(self, painter: QPainter) -> None:
        gaze = self.session.playback.poses.gaze_deg
        selected = self.session.selection.user
        centres = self.pixels(gaze).tolist()
        selected_last = sorted(range(len(gaze)), key=lambda user: user == selected)
        if is_crowd(len(gaze)):  # a dot for each, and a viewport for the selected one only
            selected_last = [] if selected is None else [selected]
            for user, (x, y) in enumerate(centres):
                painter.fillRect(QRectF(x - _DOT_PX / 2, y - _DOT_PX / 2, _DOT_PX, _DOT_PX), self.theme.user(user))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if selected_last and self.session.document.has_room:  # a file says which tiles, and not where the view ends
            video = self.session.document.scenario.video
            roll_deg = self.session.playback.poses.roll_deg[selected_last]
            outlines = self.pixels(viewport_outlines(gaze[selected_last], video, _OUTLINE_POINTS, roll_deg))
            painter.setClipRect(self.area)
            for user, outline in zip(selected_last, outlines, strict=True):
                painter.setPen(QPen(QColor(self.theme.user(user)), 2 if user == selected else 1))
                paint_outline(painter, outline, self.area)
            painter.setClipping(False)
        for user in selected_last:
            x, y = centres[user]
            box = QRectF(x - _HANDLE_PX, y - _HANDLE_PX, 2 * _HANDLE_PX, 2 * _HANDLE_PX)
            paint_user_chip(painter, box, user, self.theme)

    def _user_at(self, point: QPointF) -> int | None:
        distance = np.linalg.norm(self.pixels(self.session.playback.poses.gaze_deg) - (point.x(), point.y()), axis=1)
        return int(distance.argmin()) if distance.min() <= _GRIP_PX else None

    def tile_at(self, point: QPointF) -> int | None:
        area = self.area
        video = self.session.document.scenario.video
        row = int((point.y() - area.top()) // (area.height() / video.tile_rows))
        column = int((point.x() - area.left()) // (area.width() / video.tile_columns))
        if 0 <= row < video.tile_rows and 0 <= column < video.tile_columns:
            return row * video.tile_columns + column
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        playback = self.session.playback
        user = self._user_at(event.position())
        if user is None or event.button() != Qt.MouseButton.LeftButton:
            return
        self.session.selection.select(Item("users", user))
        if not playback.playing:
            self._head_turn = _HeadTurn(user, playback.poses.gaze_deg[user] - self._degrees(event.position()))
            self.session.document.begin_gesture(f"Turn User {user + 1}")

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():  # a dialog may have swallowed the release
            self._end_head_turn(keep=True)
        if self._head_turn:
            self._turn_towards(self._head_turn, event.position())
        else:
            self._hover(event)

    def _turn_towards(self, turn: _HeadTurn, point: QPointF) -> None:
        longitude, latitude = (self._degrees(point) + turn.offset_deg).round(1).tolist()
        gaze = round((longitude + 180) % 360 - 180, 1), min(max(latitude, -90), 90)
        self.session.document.continue_gesture(partial(edited, changes={f"users.{turn.user}.gaze_deg": gaze}))

    def _hover(self, event: QMouseEvent) -> None:
        playback = self.session.playback
        frame = playback.fitting_frame
        tile = self.tile_at(event.position())
        cursor = Qt.CursorShape.ArrowCursor
        if self._user_at(event.position()) is None:
            tip = describe_tile(frame, tile, self.session.turn_choice.turn) if frame and tile is not None else ""
        elif playback.playing:
            tip = "Pause, then drag to turn this head"
        else:
            tip = "Drag to turn this head"
            cursor = Qt.CursorShape.OpenHandCursor
        self.setCursor(cursor)
        QToolTip.showText(event.globalPosition().toPoint(), tip, self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._end_head_turn(keep=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._end_head_turn(keep=False)

    def _end_head_turn(self, keep: bool) -> None:
        if self._head_turn:
            self._head_turn = None
            self.session.document.end_gesture(keep)

"""The 360-degree frame: its tiles, and each user's viewport."""

from functools import partial

import numpy as np
from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QKeyEvent, QLinearGradient, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from beamroom.plotting.looks import TILE_MODES, Shading, shading
from beamroom.plotting.sketch import as_drawn
from beamroom.scenario import edited
from beamroom.scenario.moving import Item
from beamroom.simulation.frames import Frame
from beamroom.video.tiles import viewport_outlines
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import CENTRE, LEFT, RIGHT, Changes, signed, smaller
from beamroom_gui.widgets.theme import DARK, ON_USER, Theme, blend, see_through

_MARGINS = (32, 6, 8, 40)  # left, top, right, bottom
_HANDLE_PX = 8.0


def describe_tile(frame: Frame, tile: int) -> str:
    viewers = np.flatnonzero(frame.on_grid(frame.requests)[:, tile])
    if not len(viewers):
        return f"Tile {tile + 1}: nobody is looking at it"
    lines = [f"Tile {tile + 1}: {frame.on_grid(frame.solution.common_share)[tile]:.0%} of the common stream"]
    scenario = as_drawn(frame.scene).scenario
    for n in viewers[:12]:
        bitrate = frame.on_grid(frame.solution.bitrate_mbps)[n, tile]
        own = ", of their own picture" * (scenario.pictures.count(scenario.pictures[n]) == 1 < len(scenario.users))
        lines.append(f"User {n + 1}: {f'{bitrate:g} Mbps{own}' if bitrate else 'in outage'}")
    return "\n".join(lines + [f"and {len(viewers) - 12} more"] * (len(viewers) > 12))


class TileView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.ClickFocus)
        self.session = session
        self.theme = DARK
        self.mode = TILE_MODES[0]
        self.picture: QImage | None = None
        self._turning: tuple[int, np.ndarray] | None = None  # the user, and their gaze's offset from the pointer
        self._is_new = Changes()
        self.setFont(smaller(self.font(), 0.82))
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.setMinimumSize(260, 150)

    def heightForWidth(self, width: int) -> int:
        return (width - _MARGINS[0] - _MARGINS[2]) // 2 + _MARGINS[1] + _MARGINS[3]

    def restyle(self, theme: Theme) -> None:
        self.theme = theme

    def set_mode(self, mode: str) -> None:
        self.mode = mode
        self.update()

    def redraw(self) -> None:
        session = self.session
        frame = self.session.fitting_frame
        shown = session.poses.gaze_deg.tolist(), frame and shading(frame, self.mode).values.tolist(), session.stale
        if self._is_new("all", shown, session.selected_user, session.scenario.video, self.theme):
            self.update()

    @property
    def area(self) -> QRectF:
        left, top, right, bottom = _MARGINS
        width = min(self.width() - left - right, 2 * (self.height() - top - bottom))
        return QRectF((self.width() + left - right - width) / 2, top, width, width / 2)

    def pixels(self, degrees: np.ndarray) -> np.ndarray:
        centre = self.area.center()
        return degrees * (1, -1) * self.area.width() / 360 + (centre.x(), centre.y())

    def _degrees(self, point: QPointF) -> np.ndarray:
        offset = point - self.area.center()
        return np.array([offset.x(), -offset.y()]) * 360 / self.area.width()

    def paintEvent(self, event: QPaintEvent) -> None:
        frame = self.session.fitting_frame
        shades = shading(frame, self.mode) if frame else None
        with QPainter(self) as painter:
            self._paint_tiles(painter, shades)
            self._paint_scales(painter, shades)
            self._paint_viewports(painter)

    def _ink(self, fraction: float) -> QColor:
        """Neutral, so that colour always means a user."""
        if self.picture is not None:
            return see_through(self.theme.panel, 0.75 * (1 - fraction))
        return blend(
            self.theme.field,
            self.theme.muted,
            (0.72 if self.theme is DARK else 0.4) * fraction * (0.4 if self.session.stale else 1),
        )

    def _paint_tiles(self, painter: QPainter, shades: Shading | None) -> None:
        area = self.area
        video = self.session.scenario.video
        width = area.width() / video.tile_columns
        height = area.height() / video.tile_rows
        if self.picture is not None:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area, self.picture)
        painter.setPen(see_through(self.theme.text, 0.55))
        for tile in range(video.tiles):
            row, column = divmod(tile, video.tile_columns)
            box = QRectF(area.left() + column * width, area.top() + row * height, width, height)
            painter.fillRect(box.adjusted(0, 0, -1, -1), self._ink(shades.values[tile] / shades.top if shades else 0))
            if width > 26 and height > 18:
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
            bar = QRectF(area.center().x() - 70, below.bottom() + 7, 110, 8)
            ramp = QLinearGradient(bar.topLeft(), bar.topRight())
            ramp.setStops([(0.0, self._ink(0)), (1.0, self._ink(1))])
            painter.fillRect(bar, self.theme.muted)
            painter.fillRect(bar, ramp)
            painter.drawText(QRectF(bar.left() - 35, bar.top() - 6, 30, 20), RIGHT, "0")
            painter.drawText(QRectF(bar.right() + 5, bar.top() - 6, 110, 20), LEFT, f"{shades.top:g} {shades.unit}")

    def _paint_viewports(self, painter: QPainter) -> None:
        session, area = self.session, self.area
        gaze = session.poses.gaze_deg
        selected = session.selected_user
        outlines = self.pixels(viewport_outlines(gaze, session.scenario.video, 12))
        order = sorted(range(len(gaze)), key=lambda n: n == selected)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(area)
        for n in order if session.has_room else ():  # a file says which tiles, and not where the view ends
            painter.setPen(QPen(QColor(self.theme.user(n)), 2 if n == selected else 1))
            for shift in (-area.width(), 0, area.width()):
                x = outlines[n, :, 0] + shift
                if x.max() > area.left() and x.min() < area.right():
                    painter.drawPolyline(arrayToQPolygonF(x, outlines[n, :, 1]))
        painter.setClipping(False)
        for n, (x, y) in zip(order, self.pixels(gaze[order]).tolist(), strict=True):
            box = QRectF(x - _HANDLE_PX, y - _HANDLE_PX, 2 * _HANDLE_PX, 2 * _HANDLE_PX)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(self.theme.user(n)))
            painter.drawEllipse(box)
            painter.setPen(ON_USER)
            painter.drawText(box, CENTRE, str(n + 1))

    def _user_at(self, point: QPointF) -> int | None:
        distance = np.linalg.norm(self.pixels(self.session.poses.gaze_deg) - (point.x(), point.y()), axis=1)
        return int(distance.argmin()) if distance.min() <= _HANDLE_PX + 5 else None

    def tile_at(self, point: QPointF) -> int | None:
        area = self.area
        video = self.session.scenario.video
        row = int((point.y() - area.top()) // (area.height() / video.tile_rows))
        column = int((point.x() - area.left()) // (area.width() / video.tile_columns))
        return (
            row * video.tile_columns + column
            if 0 <= row < video.tile_rows and 0 <= column < video.tile_columns
            else None
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        user = self._user_at(event.position())
        if user is not None and event.button() == Qt.MouseButton.LeftButton:
            self.session.select(Item("users", user))
            if not self.session.clock.playing:
                self._turning = user, self.session.poses.gaze_deg[user] - self._degrees(event.position())
                self.session.begin_gesture(f"Turn User {user + 1}")

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        session = self.session
        if not event.buttons():  # a dialog may have swallowed the release
            self._end_turn(keep=True)
        if self._turning:
            user, offset = self._turning
            longitude, latitude = (self._degrees(event.position()) + offset).round(1).tolist()
            gaze = round((longitude + 180) % 360 - 180, 1), min(max(latitude, -90), 90)
            session.continue_gesture(partial(edited, changes={f"users.{user}.gaze_deg": gaze}))
            return
        on_handle = self._user_at(event.position()) is not None
        tile = self.tile_at(event.position())
        frame = session.fitting_frame
        self.setCursor(
            Qt.CursorShape.OpenHandCursor if on_handle and not session.clock.playing else Qt.CursorShape.ArrowCursor
        )
        tip = describe_tile(frame, tile) if frame and tile is not None else ""
        if on_handle:
            tip = "Pause, then drag to turn this head" if session.clock.playing else "Drag to turn this head"
        QToolTip.showText(event.globalPosition().toPoint(), tip, self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._end_turn(keep=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._end_turn(keep=False)

    def _end_turn(self, keep: bool) -> None:
        if self._turning:
            self._turning = None
            self.session.end_gesture(keep)

"""The room's widget: drawing the session, and turning the mouse and keys into edits."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from beamroom.plotting.camera import Camera, hit_plane
from beamroom.scenario import Scenario
from beamroom.scenario.moving import Item, items, moved
from beamroom_gui.app.display_check import Graphics
from beamroom_gui.state.session import Session
from beamroom_gui.views.room.flat import FlatStage
from beamroom_gui.views.room.handles import Drag, pick, position_of
from beamroom_gui.views.room.heat import Heat
from beamroom_gui.views.room.labels import Labels, Tag, tags_for
from beamroom_gui.views.room.stage import Sight, Stage
from beamroom_gui.widgets.controls import Changes, signed, smaller
from beamroom_gui.widgets.theme import DARK, ON_USER, Theme

_NUDGES = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
_ZOOMS = {Qt.Key.Key_Plus: 1.15, Qt.Key.Key_Equal: 1.15, Qt.Key.Key_Minus: 1 / 1.15}
_TABBING = (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
_CLICK_PX = 3


def _pixel(event: QMouseEvent) -> np.ndarray:
    return np.array([event.position().x(), event.position().y()])


def _stage(parent: QWidget, graphics: Graphics) -> Stage:
    if graphics == "flat":
        return FlatStage(parent)
    from beamroom_gui.views.room.solid import SolidStage

    return SolidStage(parent, graphics == "software")


class RoomView(QWidget):
    view_changed = Signal()
    sight: Sight  # what was drawn last

    def __init__(self, session: Session, graphics: Graphics) -> None:
        super().__init__()
        self.session = session
        self.camera = Camera(graphics == "flat")
        self.theme = DARK
        self.hovered: Item | None = None
        self._drag: Drag | None = None
        self._dragging = False  # the press has moved far enough to be more than a click
        self._turning_from: np.ndarray | None = None
        self._is_new = Changes()
        self._heats: dict[str, Heat | None] = {"placement": None, "floor": None}  # the first that is set shows
        self.closed = False
        self._pointed_at = ""  # the floor map's value under the pointer

        self.stage = _stage(self, graphics)
        self.canvas = self.stage.canvas
        self.canvas.setAccessibleName("Room")
        self.canvas.installEventFilter(self)
        self.labels = Labels(self.canvas)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.canvas)
        self.setFocusProxy(self.canvas)
        self.setMinimumSize(320, 200)

    def shut_down(self) -> None:
        self.closed = True
        self.canvas.removeEventFilter(self)
        self.canvas.close()

    def reset_view(self, from_above: bool = False) -> None:
        self.camera.reset(from_above)
        self.view_changed.emit()

    def restyle(self, theme: Theme) -> None:
        self.theme = theme

    @property
    def heat(self) -> Heat | None:
        return next(filter(None, self._heats.values()), None)

    def show_heat(self, layer: str, heat: Heat | None) -> None:
        if self._heats[layer] is not heat:
            self._heats[layer] = heat
            self._pointed_at = ""
            self.view_changed.emit()

    def set_type_size(self, factor: float) -> None:
        self.labels.setFont(smaller(self.font(), factor))
        self._is_new("all")

    def picture(self) -> QImage:
        """The view with its labels, but no messages."""
        self.redraw()
        (image := self.stage.image()).setDevicePixelRatio(self.devicePixelRatioF())
        with QPainter(image) as painter:
            self.labels.paint(painter)
        return image

    def pixel_of(self, item: Item) -> np.ndarray:
        return self.camera.project(position_of(self.session.scenario, self.session.poses.head_m, item))[0]

    def redraw(self) -> None:
        session, theme, camera = self.session, self.theme, self.camera
        scene, scenario, poses, frame = session.drawn_scene, session.scenario, session.poses, session.fitting_frame
        camera.fit(scenario.geometry, self.canvas.width(), self.canvas.height())
        if self.hovered and self.hovered not in items(scenario):
            self.hovered = None
        active = {item for item in (self.hovered, session.selection) if isinstance(item, Item)}
        still = not (session.clock.playing or self._drag or self._turning_from is not None) and session.settled
        heat = self.heat
        view = (camera.state.tolist(), self.canvas.size(), self._pointed_at)
        if not self._is_new("all", still, scene, poses, frame, theme, active, heat, view):
            return
        sight = self.sight = Sight(scene, poses, frame, theme, active, session.selected_user, heat, still)
        self.stage.draw(sight, camera)
        tags = tags_for(self.stage.shapes, sight, camera)
        if heat and heat.best:
            tags.insert(0, Tag("Best", heat.best, ON_USER, QColor(theme.warning), 0))
        readout = ""
        self.labels.heat = (heat, theme) if heat else None
        if shown := self.hovered or (session.selection if isinstance(session.selection, Item) else None):
            x, y, z = position_of(scenario, poses.head_m, shown)
            readout = f"{shown.name}\nx {x:.2f} m\ny {y:.2f} m\nz {z:.2f} m"
            if frame and shown.kind == "users" and not session.stale:
                readout += f"\nheadset {frame.metrics.headset_mbps[shown.number]:.1f} Mbps"
        readout = readout if self.hovered else self._pointed_at or readout
        self.labels.resize(self.canvas.size())
        self.labels.arrange(tags, camera, (readout, theme.text if self.hovered or self._pointed_at else theme.muted))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """No input reaches VTK, whose own keys would turn on wireframes and stereo."""
        kind = event.type()
        if isinstance(event, QMouseEvent):
            if kind == QEvent.Type.MouseMove:
                if not event.buttons() and (self._drag or self._turning_from is not None):
                    self._release()  # a dialog that opened meanwhile has swallowed the release
                self._move(event)
            elif kind == QEvent.Type.MouseButtonRelease:
                self._release()
            else:
                self._press(event)
        elif isinstance(event, QWheelEvent):
            self.camera.magnify(1.15 ** (event.angleDelta().y() / 120))
            self.view_changed.emit()
        elif isinstance(event, QKeyEvent) and kind != QEvent.Type.ShortcutOverride:
            if event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
                return False
            if kind == QEvent.Type.KeyPress:
                self._key(event)
        else:
            if kind == QEvent.Type.Leave and not self._drag:
                self._hover(None)
            elif isinstance(event, QFocusEvent):
                by_key = event.gotFocus() and event.reason() in _TABBING
                self.labels.show_focus(self.theme.accent if by_key else None)
            elif kind == QEvent.Type.Resize:
                self.view_changed.emit()
            return False
        return True

    def _hover(self, item: Item | None) -> None:
        if item != self.hovered:
            self.hovered = item
            self.canvas.setCursor(Qt.CursorShape.OpenHandCursor if item else Qt.CursorShape.ArrowCursor)
            self.view_changed.emit()

    def _press(self, event: QMouseEvent) -> None:
        if self._drag:
            return
        session = self.session
        pixel = _pixel(event)
        self.canvas.setFocus()
        hit = pick(self.camera, session.scenario, session.poses.head_m, pixel)
        if hit and event.button() == Qt.MouseButton.LeftButton:
            self._drag = Drag(hit[0], position_of(session.scenario, session.poses.head_m, hit[0]), hit[1], pixel)
            self._hover(hit[0])
            session.select(hit[0])
        else:
            self._turning_from = pixel

    def _move(self, event: QMouseEvent) -> None:
        session = self.session
        pixel = _pixel(event)
        drag = self._drag
        if drag and drag.item not in items(session.scenario):  # it went between the press and the first move
            self._release()
        elif drag:
            if not self._dragging and np.abs(pixel - drag.pixel).max() >= _CLICK_PX:
                self._dragging = True
                self.canvas.setCursor(Qt.CursorShape.ClosedHandCursor)
                session.begin_gesture(f"Move {drag.item.name}")
            if session.in_gesture and (target := drag.target(self.camera, session.scenario, pixel)) is not None:
                session.continue_gesture(partial(self._moved, drag.item, target))
        elif self._turning_from is not None:
            travel = pixel - self._turning_from
            self._turning_from = pixel
            if event.buttons() == Qt.MouseButton.LeftButton and not (event.modifiers() or self.camera.flat):
                self.camera.orbit(-0.35 * travel[0], 0.3 * travel[1])
            else:
                self.camera.pan(travel)
            self.view_changed.emit()
        else:
            hit = pick(self.camera, session.scenario, session.poses.head_m, pixel)
            self._hover(hit[0] if hit else None)
            self._read_floor(pixel)

    def _read_floor(self, pixel: np.ndarray) -> None:
        heat = self.heat
        spot = hit_plane(self.camera.ray(pixel), 2, 0)
        words = ""
        if heat and heat.cells is None and spot is not None and ((spot > 0) & (spot < self.camera.room))[:2].all():
            row, column = (spot[1::-1] / self.camera.room[1::-1] * heat.values.shape).astype(int)
            words = f"{signed(heat.values[row, column])} dB\nx {spot[0]:.2f} m\ny {spot[1]:.2f} m"
        if words != self._pointed_at:
            self._pointed_at = words
            self.view_changed.emit()

    def _moved(self, item: Item, target: np.ndarray, scenario: Scenario) -> Scenario:
        return moved(scenario, item, tuple(target.tolist()), self.session.time_s)

    def _release(self, keep: bool = True) -> None:
        dragged = self._dragging
        self._drag = None
        self._dragging = False
        self._turning_from = None
        if dragged:
            self.session.end_gesture(keep)
            self.canvas.setCursor(Qt.CursorShape.OpenHandCursor)
        self.view_changed.emit()

    def _key(self, event: QKeyEvent) -> None:
        session = self.session
        item = self.session.selection
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Escape:
            self._release(keep=False)
        elif key in _ZOOMS:
            self.camera.magnify(_ZOOMS[key])
            self.view_changed.emit()
        elif key in _NUDGES and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            travel = np.array(_NUDGES[key]) * (1, -1)
            self.camera.pan(-30 * travel) if self.camera.flat else self.camera.orbit(*(10 * travel * (1, -1)))
            self.view_changed.emit()
        elif key in _NUDGES and isinstance(item, Item) and not self._drag:
            step_m = 0.01 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 0.1
            target = position_of(session.scenario, session.poses.head_m, item) + step_m * self._heading(
                item, *_NUDGES[key]
            )
            session.edit(f"Move {item.name}", partial(self._moved, item, target), repeats=True)

    def _heading(self, item: Item, rightwards: int, upwards: int) -> np.ndarray:
        """The room's axis that looks most like that arrow, among those along which the item can move."""
        right, up, _ = self.camera.frame()[1]
        seen = rightwards * right + upwards * up
        if item.kind == "irs":
            scenario = self.session.scenario
            seen[scenario.geometry.nearest_wall(scenario.irs[item.number].position_m).axis] = 0
        else:
            seen[2] = 0
        return np.sign(seen.round(6)) * (np.arange(3) == np.abs(seen).argmax())

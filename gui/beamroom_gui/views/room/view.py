"""The room's widget: drawing the session, and turning the mouse and keys into edits."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from beamroom.plotting.camera import Camera, hit_plane
from beamroom.scenario import Scenario
from beamroom.scenario.items import Item, items
from beamroom.scenario.moving import moved
from beamroom_gui.services.display_check import Graphics
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.session import Session
from beamroom_gui.views.drafting.board import Drafting
from beamroom_gui.views.drafting.sheet import Sheet
from beamroom_gui.views.room.flat import FlatStage
from beamroom_gui.views.room.handles import Drag, Pick, pick, position_of
from beamroom_gui.views.room.heat import Heat
from beamroom_gui.views.room.labels import Labels, Tag, tags_for
from beamroom_gui.views.room.nudging import heading
from beamroom_gui.views.room.stage import Sight, Stage
from beamroom_gui.widgets.controls import smaller, wheel_notches
from beamroom_gui.widgets.theme import DARK, Theme, ink_on

_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
_ZOOM_STEP = 1.15
_ZOOMS = {Qt.Key.Key_Plus: _ZOOM_STEP, Qt.Key.Key_Equal: _ZOOM_STEP, Qt.Key.Key_Minus: 1 / _ZOOM_STEP}
_TABBING = (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
_CLICK_PX = 3  # a press that moves less is a click
_AZIMUTH_DEG_PER_PX = -0.35
_ELEVATION_DEG_PER_PX = 0.3
_KEY_ORBIT_DEG = 10
_KEY_PAN_PX = 30
_NUDGE_M = 0.1
_FINE_NUDGE_M = 0.01


def _pixel(event: QMouseEvent | QWheelEvent) -> np.ndarray:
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
        self._pans = False  # and does not turn
        self._is_new = Changes()
        self._placement_heat: Heat | None = None
        self._floor_heat: Heat | None = None
        self.closed = False
        self._pointed_at = ""  # the floor map's value under the pointer

        self.stage = _stage(self, graphics)
        self.canvas = self.stage.canvas
        self.canvas.setAccessibleName("Room")
        self.canvas.installEventFilter(self)
        self.drafting = Drafting(session, self.camera)
        self.drafting.chosen.connect(self.canvas.setFocus)
        self.sheet = Sheet(self.canvas, self.drafting)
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
        return self._placement_heat or self._floor_heat

    def show_placement_heat(self, heat: Heat | None) -> None:
        if heat is not self._placement_heat:
            self._placement_heat = heat
            self._follow_heat()

    def show_floor_heat(self, heat: Heat | None) -> None:
        if heat is not self._floor_heat:
            self._floor_heat = heat
            self._follow_heat()

    def _follow_heat(self) -> None:
        self._pointed_at = ""
        self.view_changed.emit()

    def set_type_size(self, factor: float) -> None:
        self.labels.setFont(smaller(self.font(), factor))
        self._is_new.forget("all")

    def picture(self) -> QImage:
        """The view with its labels, but no messages."""
        self.redraw()
        image = self.stage.image()
        image.setDevicePixelRatio(self.devicePixelRatioF())
        with QPainter(image) as painter:
            self.labels.paint(painter)
        return image

    def pixel_of(self, item: Item) -> np.ndarray:
        return self.camera.project(self._position_of(item))[0]

    def _position_of(self, item: Item) -> np.ndarray:
        return position_of(self.session.document.scenario, self.session.playback.poses.head_m, item)

    def redraw(self) -> None:
        session = self.session
        scene = session.document.drawn_scene
        self.camera.fit(self.drafting.framed(scene.scenario.geometry), self.canvas.width(), self.canvas.height())
        if self.hovered and self.hovered not in items(scene.scenario):
            self.hovered = None
        is_moving = session.playback.playing or self._is_pressed
        sight = Sight(
            scene=scene,
            poses=session.playback.poses,
            frame=session.playback.fitting_frame,
            turn=session.turn_choice.turn,
            theme=self.theme,
            active={item for item in (self.hovered, session.selection.item) if item},
            selected_user=session.selection.user,
            heat=self.heat,
            still=not is_moving and session.solving.settled,
        )
        if self._is_new("all", sight, self.camera.state.tolist(), self.canvas.size(), self._pointed_at):
            self.sight = sight
            self.stage.draw(sight, self.camera)
            self._arrange_labels(sight)
        self.sheet.redraw(self.theme)
        self.labels.setVisible(not self.drafting.is_drawing)  # they would hide what is to be clicked
        self._show_cursor()

    def _show_cursor(self) -> None:
        shape = self.drafting.tool.cursor
        if self.hovered:
            shape = Qt.CursorShape.ClosedHandCursor if self._dragging else Qt.CursorShape.OpenHandCursor
        if self._is_new("cursor", shape):
            self.canvas.setCursor(shape)

    @property
    def _is_pressed(self) -> bool:
        return self._drag is not None or self._turning_from is not None or self.drafting.is_pressed

    def _arrange_labels(self, sight: Sight) -> None:
        theme = sight.theme
        heat = sight.heat
        tags = tags_for(self.stage.shapes, sight, self.camera)
        if heat and heat.best:
            tags.insert(0, Tag("Best", heat.best, ink_on(theme.warning), QColor(theme.warning), 0))
        self.labels.heat = (heat, theme) if heat else None
        self.labels.resize(self.canvas.size())
        self.labels.arrange(tags, self.camera, self._readout(sight))

    def _readout(self, sight: Sight) -> tuple[str, str]:
        """The words in the corner, and their colour: of what is under the pointer, or else of the selection."""
        if self.hovered:
            return self._describe(self.hovered, sight), sight.theme.text
        if self._pointed_at:
            return self._pointed_at, sight.theme.text
        selected = self.session.selection.item
        return self._describe(selected, sight) if selected else "", sight.theme.muted

    def _describe(self, item: Item, sight: Sight) -> str:
        x, y, z = self._position_of(item)
        words = f"{item.name_in(self.session.document.scenario)}\nx {x:.2f} m\ny {y:.2f} m\nz {z:.2f} m"
        if sight.frame and item.kind == "users" and not self.session.solving.stale:
            words += f"\nheadset {sight.frame.metrics.headset_mbps[item.number]:.1f} Mbps"
        return words

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Take all input, so that none reaches VTK, whose own keys would turn on wireframes and stereo."""
        kind = event.type()
        if isinstance(event, QMouseEvent):
            if kind == QEvent.Type.MouseMove:
                if not event.buttons() and self._is_pressed:
                    self._release()  # a dialog that opened meanwhile has swallowed the release
                self._move(event)
            elif kind == QEvent.Type.MouseButtonRelease:
                self._release()
            else:
                self._press(event)
        elif isinstance(event, QWheelEvent):
            self._zoom_at(_pixel(event), _ZOOM_STEP ** wheel_notches(event))
        elif isinstance(event, QKeyEvent) and self.drafting.wants(event):
            event.accept()  # in place of any shortcut
            if kind == QEvent.Type.KeyPress:
                self.drafting.key(event)
        elif isinstance(event, QKeyEvent) and kind != QEvent.Type.ShortcutOverride:
            if event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
                return False
            if kind == QEvent.Type.KeyPress:
                self._key(event)
        else:
            if kind == QEvent.Type.Leave and not self._drag:
                self._hover(None)
                self.drafting.leave()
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
            self.view_changed.emit()

    def _zoom_at(self, pixel: np.ndarray, factor: float) -> None:
        """In the top view, what is under the pointer stays there."""
        camera = self.camera
        spot = hit_plane(camera.ray(pixel), 2, 0) if camera.is_plan else None
        camera.magnify(factor)
        if spot is not None and (now := hit_plane(camera.ray(pixel), 2, 0)) is not None:
            camera.shift = camera.shift + spot - now
        self.view_changed.emit()

    def _pick(self, pixel: np.ndarray) -> Pick | None:
        if self.drafting.is_drawing:
            return None
        return pick(self.camera, self.session.document.scenario, self.session.playback.poses.head_m, pixel)

    def _press(self, event: QMouseEvent) -> None:
        if self._drag or self.drafting.is_pressed:
            return
        pixel = _pixel(event)
        self.canvas.setFocus()
        hit = self._pick(pixel)
        is_left = event.button() == Qt.MouseButton.LeftButton
        if hit and is_left:
            self._drag = Drag(hit.item, self._position_of(hit.item), hit.held_at, pixel)
            self._hover(hit.item)
            self.session.selection.select(hit.item)
        elif not (is_left and self.drafting.is_on and self.drafting.press(event)):
            self._turning_from = pixel
            self._pans = self.camera.is_plan

    def _move(self, event: QMouseEvent) -> None:
        pixel = _pixel(event)
        if self._drag:
            self._drag_to(self._drag, pixel)
        elif self._turning_from is not None:
            self._turn_view(pixel - self._turning_from, event)
            self._turning_from = pixel
        elif self.drafting.is_pressed:
            self.drafting.move(event)
        else:
            hit = self._pick(pixel)
            self._hover(hit.item if hit else None)
            if hit:
                self.drafting.leave()
            elif self.drafting.is_on:
                self.drafting.move(event)
            self._read_floor(pixel)

    def _drag_to(self, drag: Drag, pixel: np.ndarray) -> None:
        document = self.session.document
        if drag.item not in items(document.scenario):  # it went between the press and the first move
            self._release()
            return
        if not self._dragging and np.abs(pixel - drag.pixel).max() >= _CLICK_PX:
            self._dragging = True
            document.begin_gesture(f"Move {drag.item.name_in(document.scenario)}")
        if document.in_gesture and (target := drag.target(self.camera, document.scenario, pixel)) is not None:
            document.continue_gesture(partial(self._moved, drag.item, target))

    def _turn_view(self, travel_px: np.ndarray, event: QMouseEvent) -> None:
        if event.buttons() == Qt.MouseButton.LeftButton and not (event.modifiers() or self._pans):
            self.camera.orbit(_AZIMUTH_DEG_PER_PX * travel_px[0], _ELEVATION_DEG_PER_PX * travel_px[1])
        else:
            self.camera.pan(travel_px)
        self.view_changed.emit()

    def _read_floor(self, pixel: np.ndarray) -> None:
        words = self._floor_value_at(pixel)
        if words != self._pointed_at:
            self._pointed_at = words
            self.view_changed.emit()

    def _floor_value_at(self, pixel: np.ndarray) -> str:
        heat = self.heat
        spot = hit_plane(self.camera.ray(pixel), 2, 0)
        if heat is None or heat.cells is not None or spot is None:
            return ""
        geometry = self.session.document.scenario.geometry
        across, along, _ = (spot - geometry.bounds.low_m) / geometry.size_m
        if not (0 < across < 1 and 0 < along < 1):
            return ""
        rows, columns = heat.values.shape
        value = heat.values[int(along * rows), int(across * columns)]
        if np.isnan(value) or not geometry.covers(spot):
            return ""
        return f"{heat.reading(value)}\nx {spot[0]:.2f} m\ny {spot[1]:.2f} m"

    def _moved(self, item: Item, target: np.ndarray, scenario: Scenario) -> Scenario:
        x, y, z = target.tolist()
        if item.kind == "users":  # who may be ducking, or at a recording's height
            z = scenario.users[item.number].position_m[2]
        return moved(scenario, item, (x, y, z), self.session.playback.time_s)

    def _release(self, keep: bool = True) -> None:
        dragged = self._dragging
        self._drag = None
        self._dragging = False
        self._turning_from = None
        self.drafting.release()
        if dragged:
            self.session.document.end_gesture(keep)
        self.view_changed.emit()

    def _key(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        item = self.session.selection.item
        if key == Qt.Key.Key_Escape:
            self._release(keep=False)
        elif key in _ZOOMS:
            self.camera.magnify(_ZOOMS[key])
            self.view_changed.emit()
        elif key in _ARROWS and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._step_view(*_ARROWS[key])
        elif key in _ARROWS and not (self._drag or self.drafting.is_pressed):
            step_m = _FINE_NUDGE_M if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else _NUDGE_M
            self._nudge(step_m * heading(self.camera, self.session.document.scenario, item, *_ARROWS[key]))

    def _nudge(self, step: np.ndarray) -> None:
        selection = self.session.selection
        if selection.part:
            self.drafting.selecting.nudge(selection.part, step[:2])
        elif item := selection.item:
            target = self._position_of(item) + step
            document = self.session.document
            document.edit(f"Move {item.name_in(document.scenario)}", partial(self._moved, item, target), repeats=True)

    def _step_view(self, rightwards: int, upwards: int) -> None:
        if self.camera.flat:
            self.camera.pan(_KEY_PAN_PX * np.array([-rightwards, upwards]))
        else:
            self.camera.orbit(_KEY_ORBIT_DEG * rightwards, _KEY_ORBIT_DEG * upwards)
        self.view_changed.emit()

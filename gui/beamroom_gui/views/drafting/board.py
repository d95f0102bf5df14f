"""Editing the building in the top view: the tool in hand, and the pointer and keys that go to it."""

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent

from beamroom.geometry import Geometry
from beamroom.plotting.camera import Camera, hit_plane
from beamroom_gui.state.session import Session
from beamroom_gui.views.drafting.chains import OutlineChain, PartitionChain
from beamroom_gui.views.drafting.fitting_picture import Scaling, Sliding
from beamroom_gui.views.drafting.framing import Framing
from beamroom_gui.views.drafting.grips import SelectingWithGrips
from beamroom_gui.views.drafting.lengths import typed_length_m
from beamroom_gui.views.drafting.on_walls import AddingCorner, AddingOpenings
from beamroom_gui.views.drafting.paths import PathChain
from beamroom_gui.views.drafting.plan_picture import PlanPicture
from beamroom_gui.views.drafting.snapping import Pointer
from beamroom_gui.views.drafting.tool import CLICK_PX, Tool, ToolName

_STARTS_A_LENGTH = set("0123456789.,")
_LONGEST_TYPED = 14
_COMMANDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier


class Drafting(QObject):
    changed = Signal()
    chosen = Signal()  # a tool, which wants the keyboard

    def __init__(self, session: Session, camera: Camera) -> None:
        super().__init__()
        self.session = session
        self.camera = camera
        self.selecting = SelectingWithGrips(session, self.choose)
        self.partitions = PartitionChain(session, self.choose)
        self._tools: dict[ToolName, Tool] = {
            "select": self.selecting,
            "partitions": self.partitions,
            "outline": OutlineChain(session, self.choose),
            "corner": AddingCorner(session, self.choose),
            "door": AddingOpenings(session, self.choose, "door"),
            "window": AddingOpenings(session, self.choose, "window"),
            "path": PathChain(session, self.choose),
            "scale": Scaling(session, self.choose),
            "slide": Sliding(session, self.choose),
        }
        self.tool_name: ToolName = "select"
        self.changes = 0  # so far, by which the sheet knows to paint again
        self.snaps = True
        self.typed = ""  # a length, so far
        self.picture: PlanPicture | None = None
        self._framing = Framing(camera)
        self._also_framed: list[np.ndarray] = []
        self._pressed_at: np.ndarray | None = None
        self._is_dragged = False
        self._is_second_click = False
        session.document.opened.connect(self._start_afresh)

    @property
    def tool(self) -> Tool:
        return self._tools[self.tool_name]

    @property
    def is_on(self) -> bool:
        return self.camera.is_plan and self.session.document.has_room

    @property
    def is_drawing(self) -> bool:
        """Whether the pointer is the tool's alone, and passes over people and things."""
        return self.is_on and self.tool_name != "select"

    @property
    def is_pressed(self) -> bool:
        return self._pressed_at is not None

    @property
    def hint(self) -> str:
        return f"Length: {self.typed}   Press Enter, or Esc to forget it." if self.typed else self.tool.hint

    @property
    def picture_corners(self) -> np.ndarray | None:
        backdrop = self.session.document.scenario.backdrop
        return self.picture.corners(backdrop) if self.picture and backdrop else None

    def take_up(self, name: ToolName) -> None:
        """Go to the top view, with a tool in hand."""
        if not self.camera.is_plan:
            self.show_all()
        self.session.notices.clear()  # which would cover the foot of the plan
        self.choose(name)

    def choose(self, name: ToolName) -> None:
        if self.tool_name == "scale":  # the picture may now have quite another size
            self.show_all()
        self._put_down()
        self.tool_name = name
        self.chosen.emit()
        self._note_change()

    def _note_change(self) -> None:
        self.changes += 1
        self.changed.emit()

    def _put_down(self) -> None:
        self.tool.finish()
        self.tool.pointer = None
        self.tool_name = "select"
        self.typed = ""
        self._also_framed = []

    def _start_afresh(self) -> None:
        self._put_down()
        self._framing.forget()

    def show_all(self) -> None:
        self.camera.reset(from_above=True)
        self._framing.forget()

    def toggle_snapping(self) -> None:
        self.snaps = not self.snaps

    def show_picture(self, picture: PlanPicture | None) -> None:
        self.picture = picture
        self._note_change()

    def start_tracing(self) -> None:
        self.choose("scale")
        self.show_all()

    def keep_up(self) -> None:
        if not self.is_on:
            self._put_down()
        self.tool.keep_up()
        if not self.tool.takes_length:
            self.typed = ""

    def framed(self, geometry: Geometry) -> Geometry:
        corners = self.picture_corners
        others = [*self._also_framed, *([] if corners is None else corners)]
        return self._framing.framed(geometry, others, self.is_pressed)

    def _follow(self, event: QMouseEvent) -> Pointer | None:
        spot = hit_plane(self.camera.ray(np.array(event.position().toTuple())), 2, 0) if self.is_on else None
        snaps = self.snaps and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        self.tool.pointer = None if spot is None else Pointer(spot[:2], 1 / self.camera.pixels_per_metre, snaps)
        self._note_change()
        return self.tool.pointer

    def press(self, event: QMouseEvent) -> bool:
        """Return whether the tool takes this press of the left button."""
        self.tool.keep_up()
        pointer = self._follow(event)
        if pointer is None:
            return False
        if self.typed and not self.tool.points:  # the width of a door needs no Enter
            self._enter()
        self.typed = ""
        if self.is_drawing:
            self.session.notices.clear()
        self._is_second_click = event.type() == QMouseEvent.Type.MouseButtonDblClick
        # A second press on a wall may yet be a drag, but it never draws a second point.
        if is_taken := (self._is_second_click and self.is_drawing) or self.tool.press(pointer):
            self._pressed_at = np.array(event.position().toTuple())
            self._is_dragged = False
        return is_taken

    def move(self, event: QMouseEvent) -> None:
        pointer = self._follow(event)
        if self._pressed_at is not None and pointer:
            self._is_dragged |= bool(np.abs(event.position().toTuple() - self._pressed_at).max() >= CLICK_PX)
            if self._is_dragged:
                self.tool.drag(pointer)

    def leave(self) -> None:
        """The pointer has left the view, or is over something else. A chain keeps its aim, for a typed length."""
        if self.tool.pointer and not (self.is_pressed or self.tool.points):
            self.tool.pointer = None
            self._note_change()

    def release(self) -> None:
        if self.is_pressed:
            self._pressed_at = None
            self.tool.release(self._is_dragged)
            if self._is_second_click and not self._is_dragged and self.tool.pointer:
                self.tool.double_click(self.tool.pointer)
            self._note_change()

    def wants(self, event: QKeyEvent) -> bool:
        """Whether a key is the tool's, even if it is also a shortcut."""
        if not self.is_on:
            return False
        if event.key() == Qt.Key.Key_Backspace:  # one too many must not delete the selection
            return self.is_drawing
        if event.matches(QKeySequence.StandardKey.Undo):
            return bool(self.typed or self.tool.points)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            return self.is_drawing or self.is_pressed
        text = "" if event.modifiers() & _COMMANDING else event.text()
        return (
            self.tool.takes_length and bool(text) and (text.isprintable() if self.typed else text in _STARTS_A_LENGTH)
        )

    def key(self, event: QKeyEvent) -> None:
        """Take a key that it `wants`."""
        self.tool.keep_up()
        if event.key() == Qt.Key.Key_Escape:
            if not self.typed:
                self.tool.escape()
            self.typed = ""
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._enter()
        elif event.key() == Qt.Key.Key_Backspace or event.matches(QKeySequence.StandardKey.Undo):
            if not self.typed:
                self.tool.take_back()
            self.typed = self.typed[:-1]
        else:
            self.typed = (self.typed + event.text())[:_LONGEST_TYPED]
        self._note_change()

    def _enter(self) -> None:
        typed, self.typed = self.typed, ""
        length_m = typed_length_m(typed)
        if typed and length_m is None:
            self.session.notices.complain(
                f"{typed} is not a length from 2 cm to 1,000 m. Type one as 3.5, 350cm or 11'6."
            )
            return
        self.session.notices.withdraw_problem()
        self.tool.enter(length_m)
        if length_m and self.tool.points:
            pixel, _ = self.camera.project(np.append(self.tool.points[-1], 0))
            if ((pixel < 0) | (pixel > self.camera.viewport)).any():
                self._also_framed = list(self.tool.points)
                self.show_all()

"""The tools that draw from point to point: partitions, and a new outline."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from beamroom.scenario.drawing import with_outline, with_partitions
from beamroom.scenario.parts import JOINED_M, Part, ends_of, unit
from beamroom_gui.state.editing import say_what_went
from beamroom_gui.state.session import Session
from beamroom_gui.views.drafting.marks import Marks
from beamroom_gui.views.drafting.snapping import Pointer, Snap, right_angles, snapped
from beamroom_gui.views.drafting.tool import Tool, ToolName


class Chain(Tool):
    @property
    def takes_length(self) -> bool:
        return bool(self.points)

    @property
    def walls(self) -> np.ndarray:
        """The walls (n, 2, 2) to snap to."""
        return ends_of(self.geometry)

    def _snap(self, pointer: Pointer) -> Snap:
        points = self.points
        guides = []
        if points:
            guides = right_angles(points[-1], points[-2] if len(points) > 1 else None)
        if len(points) > 1:
            guides += right_angles(points[0], points[1])
        return snapped(pointer, self.walls, guides, points[:1] + points[-1:])

    def _next(self, length_m: float | None) -> Snap | None:
        """The point under the pointer, or one at a typed length towards it."""
        snap = self._snap(self.pointer) if self.pointer else None
        if length_m is None or not self.points:
            return snap
        last = self.points[-1]
        way = snap.point - last if snap and math.dist(snap.point, last) > JOINED_M else np.array((1.0, 0.0))
        return Snap(last + length_m * unit(way))

    def press(self, pointer: Pointer) -> bool:
        self._go_to(self._snap(pointer).point)
        return True

    def release(self, was_dragged: bool) -> None:
        """A drag draws a wall too."""
        snap = self._next(None)
        if was_dragged and snap and self.points and math.dist(snap.point, self.points[-1]) > JOINED_M:
            self._go_to(snap.point)

    def double_click(self, pointer: Pointer) -> None:
        if len(self.points) > 1:
            self.complete()

    def enter(self, length_m: float | None) -> None:
        if length_m is None:
            self.complete()
        elif snap := self._next(length_m):
            self._go_to(snap.point)

    def _go_to(self, point: np.ndarray) -> None:
        if self.points and math.dist(point, self.points[-1]) <= JOINED_M:
            if len(self.points) > 1:
                self.complete()
        elif len(self.points) > 2 and math.dist(point, self.points[0]) <= JOINED_M:
            self.add(self.points[0])
            self.complete()
        else:
            self.add(point)

    def add(self, point: np.ndarray) -> None:
        self.points.append(point)

    def complete(self) -> None:
        """The last point has been given."""
        self.finish()

    def paint(self, marks: Marks, typed: str, typed_m: float | None) -> None:
        accent = marks.theme.accent
        if self.points:
            marks.line(np.array(self.points), accent)
            marks.handles(np.array(self.points), accent)
        if snap := self._next(typed_m):
            if self.points:
                band = np.array((self.points[-1], snap.point))
                marks.line(band, accent, 1.5)
                marks.dimension(band, is_active=True, text=typed)
            marks.snap(snap)


class PartitionChain(Chain):
    """Each partition is in the room as soon as it is drawn, and the whole chain is one gesture."""

    def __init__(self, session: Session, hand_over: Callable[[ToolName], None]) -> None:
        super().__init__(session, hand_over)
        self.material = "plasterboard"
        self._before = self.document.scenario
        self._is_drawing = False  # the document's gesture is this tool's

    @property
    def hint(self) -> str:
        if not self.points:
            return "Click where a wall starts. Hold Shift not to snap."
        return "Click its end, or type a length. Esc or a double click finishes."

    def add(self, point: np.ndarray) -> None:
        if self.points and not self._is_drawing:
            self._before = self.document.scenario
            self.document.begin_gesture("Draw walls")
            self._is_drawing = True
        if not self.points or self._draw([*self.points, point]):
            self.points.append(point)

    def _draw(self, points: list[np.ndarray]) -> bool:
        """Return whether the scenario takes these points."""
        shown, before, make = self.document.scene, self._before, {"material": self.material}
        self.document.continue_gesture(lambda _: with_partitions(before, points, make))
        return self.document.scene is not shown

    def take_back(self) -> None:
        super().take_back()
        if self._is_drawing:
            self._draw(list(self.points))
        if not self.points:
            self.finish()

    def finish(self) -> None:
        has_drawn = self._is_drawing and self.document.in_gesture and len(self.points) > 1
        super().finish()
        if self._is_drawing:
            self._is_drawing = False
            self.document.end_gesture()
        if has_drawn:
            self.session.selection.select(Part("partitions", len(self.geometry.partitions) - 1))

    def keep_up(self) -> None:
        if self._is_drawing and not self.document.in_gesture:  # another edit has ended it
            self.finish()


class OutlineChain(Chain):
    @property
    def hint(self) -> str:
        if not self.points:
            return "Click each corner of the new outline in turn. Hold Shift not to snap."
        if len(self.points) < 3:
            return "Click the next corner, or type a length. Backspace takes one back."
        return "Click the next corner, or the first to finish. Backspace takes one back."

    @property
    def walls(self) -> np.ndarray:
        """Over a picture, the old outline would only pull the new one astray."""
        return super().walls[len(self.geometry.walls) if self.document.scenario.backdrop else 0 :]

    def complete(self) -> None:
        before = self.document.scenario
        if self.document.edit("Draw the outline", partial(with_outline, points=self.points)):
            say_what_went(self.session.notices, before, self.document.scenario)
            self.session.selection.select("room")
            self.hand_over("partitions" if before.backdrop else "select")
        elif len(self.points) > 1 and self.points[-1] is self.points[0]:
            self.take_back()

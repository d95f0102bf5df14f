"""The tools that fit the backdrop to the room: scaling it by a known length, and sliding it."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from beamroom.scenario import edited
from beamroom.scenario.drawing import is_still_to_trace
from beamroom.scenario.parts import tidy
from beamroom_gui.state.session import Session
from beamroom_gui.views.drafting.marks import Marks
from beamroom_gui.views.drafting.snapping import Pointer
from beamroom_gui.views.drafting.tool import CLICK_PX, Tool, ToolName

_SCALING_HINTS = (
    "Set the scale: click one end of a length that you know. Scroll to zoom.",
    "Click its other end.",
    "Type that length, such as 8.5 or 28ft, and press Enter.",
)


class _PictureTool(Tool):
    def keep_up(self) -> None:
        if self.document.scenario.backdrop is None:
            self.hand_over("select")


class Scaling(_PictureTool):
    @property
    def hint(self) -> str:
        return _SCALING_HINTS[len(self.points)]

    @property
    def takes_length(self) -> bool:
        return len(self.points) == 2

    def press(self, pointer: Pointer) -> bool:
        if len(self.points) == 2:
            self.points = []
        if not self.points or math.dist(self.points[0], pointer.point) > CLICK_PX * pointer.pixel_m:
            self.points.append(pointer.point)
        return True

    def release(self, was_dragged: bool) -> None:
        if was_dragged and self.pointer and len(self.points) == 1:
            self.press(self.pointer)

    def enter(self, length_m: float | None) -> None:
        scenario = self.document.scenario
        if length_m is None or scenario.backdrop is None or not self.takes_length:
            return
        width_m = round(scenario.backdrop.width_m * length_m / math.dist(*self.points), 4)
        if self.document.edit("Scale the picture", partial(edited, changes={"backdrop.width_m": width_m})):
            self.hand_over("outline" if is_still_to_trace(scenario) else "select")

    def paint(self, marks: Marks, typed: str, typed_m: float | None) -> None:
        ends = np.array([*self.points, *([self.pointer.point] if self.pointer else [])][:2])
        if self.points:
            marks.line(ends, marks.theme.accent, 2)
            marks.handles(np.array(self.points), marks.theme.accent)
        if self.takes_length:
            marks.dimension(ends, is_active=True, text=typed or "How long?")


class Sliding(_PictureTool):
    def __init__(self, session: Session, hand_over: Callable[[ToolName], None]) -> None:
        super().__init__(session, hand_over)
        self._offset: np.ndarray | None = None  # of the picture's corner from the pointer

    @property
    def hint(self) -> str:
        return "Drag the picture to where it belongs. Esc finishes."

    @property
    def cursor(self) -> Qt.CursorShape:
        return Qt.CursorShape.SizeAllCursor

    def press(self, pointer: Pointer) -> bool:
        if backdrop := self.document.scenario.backdrop:
            self._offset = backdrop.corner_m - pointer.point
            self.document.begin_gesture("Move the picture")
        return True

    def drag(self, pointer: Pointer) -> None:
        if self._offset is not None:
            corner = tidy((pointer.point + self._offset).round(3))
            self.document.continue_gesture(partial(edited, changes={"backdrop.corner_m": corner}))

    def release(self, was_dragged: bool) -> None:
        self.finish()

    def escape(self) -> None:
        self.document.end_gesture(keep=self._offset is None)
        super().escape()

    def finish(self) -> None:
        if self._offset is not None:
            self._offset = None
            self.document.end_gesture()

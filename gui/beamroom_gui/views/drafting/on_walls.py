"""The tools that put something on a wall with one click: a door, a window or a corner."""

from collections.abc import Callable
from functools import partial

import numpy as np

from beamroom.scenario.drawing import USUAL_WIDTH_M, opening_ends, with_opening
from beamroom.scenario.parts import Part, ends_of, wall_part
from beamroom_gui.state import editing
from beamroom_gui.state.session import Session
from beamroom_gui.views.drafting.lengths import in_metres
from beamroom_gui.views.drafting.marks import Marks
from beamroom_gui.views.drafting.picking import opening_at, wall_at
from beamroom_gui.views.drafting.selecting import Selecting
from beamroom_gui.views.drafting.snapping import Pointer, Snap, snapped
from beamroom_gui.views.drafting.tool import Tool, ToolName

_REACHES = 2  # there is nothing but walls to click on


class AddingOpenings(Selecting):
    """An opening that is there, or has just been added, can be dragged."""

    def __init__(self, session: Session, hand_over: Callable[[ToolName], None], kind: str) -> None:
        super().__init__(session, hand_over)
        self._kind = kind
        self._width_m = USUAL_WIDTH_M[kind]

    @property
    def hint(self) -> str:
        return f"Click a wall to add a {self._kind} {in_metres(self._width_m)} wide, or first type another width."

    @property
    def takes_length(self) -> bool:
        return True

    def part_under(self, pointer: Pointer) -> Part | None:
        return opening_at(self.geometry, pointer)

    def _ends(self, pointer: Pointer, width_m: float) -> np.ndarray | None:
        wall = wall_at(self.geometry, pointer, _REACHES)
        if wall is None or self.part_under(pointer):
            return None
        return opening_ends(self.geometry, wall, pointer.on_grid(pointer.point), width_m)

    def press(self, pointer: Pointer) -> bool:
        ends = self._ends(pointer, self._width_m)
        if ends is None:
            return super().press(pointer)
        if self.document.edit(f"Add a {self._kind}", partial(with_opening, kind=self._kind, ends=ends)):
            self.session.selection.select(Part("openings", len(self.geometry.openings) - 1))
        return True

    def double_click(self, pointer: Pointer) -> None:
        """Its first click may have added the opening, which is not then to be opened."""

    def enter(self, length_m: float | None) -> None:
        self._width_m = length_m or self._width_m

    def escape(self) -> None:
        super().escape()
        self.hand_over("select")

    def paint(self, marks: Marks, typed: str, typed_m: float | None) -> None:
        super().paint(marks, typed, typed_m)
        if self.pointer and (ends := self._ends(self.pointer, typed_m or self._width_m)) is not None:
            marks.line(ends, marks.theme.accent, 6)
            marks.dimension(ends, is_active=True, text=typed)


class AddingCorner(Tool):
    @property
    def hint(self) -> str:
        return "Click a wall to give it a corner there."

    def _place(self, pointer: Pointer) -> tuple[Part, Snap] | None:
        wall = wall_at(self.geometry, pointer)
        if wall is None:
            return None
        return wall_part(self.geometry, wall), snapped(pointer, ends_of(self.geometry))

    def press(self, pointer: Pointer) -> bool:
        place = self._place(pointer)
        if place and editing.add_corner(self.document, self.session.selection, place[0], place[1].point):
            self.hand_over("select")
        return place is not None

    def paint(self, marks: Marks, typed: str, typed_m: float | None) -> None:
        if self.pointer and (place := self._place(self.pointer)):
            marks.snap(place[1])

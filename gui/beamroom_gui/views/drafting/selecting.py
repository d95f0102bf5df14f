"""The tool that selects walls, corners and openings, and drags them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt, QTimer

from beamroom.scenario import Scenario
from beamroom.scenario.parts import (
    Part,
    corner_point,
    corners_at,
    ends_of,
    segment_of,
    wall_part,
)
from beamroom_gui.state import editing
from beamroom_gui.state.session import Session
from beamroom_gui.views.drafting.marks import Marks
from beamroom_gui.views.drafting.moves import Move, move_of
from beamroom_gui.views.drafting.picking import part_at
from beamroom_gui.views.drafting.snapping import Pointer
from beamroom_gui.views.drafting.tool import Tool, ToolName

_HINTS = {
    None: "Drag a wall, a corner or a door. Scroll to zoom, and R goes back to 3D.",
    "corners": "Drag the corner, with Shift not to snap. Delete removes it.",
    "openings": "Drag it along the wall. A double click opens or shuts it.",
}
_WALL_HINT = "Drag the wall, with Shift not to snap. A double click adds a corner."
# All that follows from the walls is made again when one moves. In a large plan that is done only now and then,
# and meanwhile a sketch keeps up with the pointer.
_FEW_WALLS = 100
_PAUSE_MS_PER_WALL = 0.2


class _Hold(NamedTuple):
    part: Part
    scenario: Scenario
    point: np.ndarray


def _sketch(marks: Marks, hold: _Hold, move: Move) -> None:
    """The part at its new place, with bands to the far ends of the walls that are joined to it."""
    geometry = hold.scenario.geometry
    start = segment_of(geometry, hold.part)
    for old, new in zip(start, move.segment, strict=True):
        for end in corners_at(geometry, old):
            far_end = corner_point(geometry, end ^ 1)
            if not (far_end == start).all(1).any():
                marks.line(np.array((far_end, new)), marks.theme.accent, 1.5)
    marks.selected(move.segment)


class Selecting(Tool):
    def __init__(self, session: Session, hand_over: Callable[[ToolName], None]) -> None:
        super().__init__(session, hand_over)
        self._hold: _Hold | None = None
        self._move: Move | None = None  # the latest of a drag
        self._made: Move | None = None  # the latest that the document has
        self._pause = QTimer(singleShot=True)
        self._pause.timeout.connect(self._catch_up)

    def part_under(self, pointer: Pointer) -> Part | None:
        return part_at(self.geometry, pointer)

    @property
    def _pointed_at(self) -> Part | None:
        if self._hold:
            return self._hold.part
        return self.part_under(self.pointer) if self.pointer else None

    @property
    def hint(self) -> str:
        part = self._pointed_at
        return _HINTS.get(part.kind if part else None, _WALL_HINT)

    @property
    def cursor(self) -> Qt.CursorShape:
        return Qt.CursorShape.SizeAllCursor if self._pointed_at else Qt.CursorShape.ArrowCursor

    def press(self, pointer: Pointer) -> bool:
        if part := self.part_under(pointer):
            self._hold = _Hold(part, self.document.scenario, pointer.point)
            self.session.selection.select(part)
        return part is not None

    @property
    def is_ahead(self) -> bool:
        """Whether the drag has gone further than the document."""
        return self._move is not None and self._move is not self._made

    def drag(self, pointer: Pointer) -> None:
        hold = self._hold
        if hold is None:
            return
        if self._move is None and self.document.scenario is hold.scenario:
            self.document.begin_gesture(f"Move {hold.part.name}")
        if not self.document.in_gesture:  # another edit has ended it
            self._hold = self._move = None
            return
        move = move_of(hold.scenario, hold.part, pointer, pointer.point - hold.point)
        if self._move is None or (move.segment != self._move.segment).any():
            self._move = move
        if not self._pause.isActive():
            self._catch_up()

    def _catch_up(self) -> None:
        hold, move = self._hold, self._move
        if not (hold and move and self.is_ahead and self.document.in_gesture):
            return
        shown = self.document.scene
        self._made = move
        self.document.continue_gesture(lambda _: move.make())
        if self.document.scene is not shown:
            self._select_again(hold.part, move.place)
        if (walls := len(self.geometry.all_walls)) > _FEW_WALLS:
            self._pause.start(round(_PAUSE_MS_PER_WALL * walls))

    def _select_again(self, part: Part, place: np.ndarray) -> None:
        """Walls come and go during a drag, and so the one that is held may have another number."""
        geometry = self.geometry
        if part.kind == "corners":
            part = Part("corners", int(np.linalg.norm(ends_of(geometry) - place, axis=2).argmin()))
        elif part.kind != "openings":
            part = wall_part(geometry, int(np.linalg.norm(ends_of(geometry).mean(1) - place, axis=1).argmin()))
        if part != self.session.selection.subject:
            self.session.selection.select(part)

    def nudge(self, part: Part, step: np.ndarray) -> None:
        scenario = self.document.scenario
        place = segment_of(scenario.geometry, part).mean(0)
        move = move_of(scenario, part, Pointer(place + step, pixel_m=0, snaps=False), step)
        if self.document.edit(f"Move {part.name}", lambda _: move.make(), repeats=True):
            self._select_again(part, move.place)
            editing.say_what_went(self.session.notices, scenario, self.document.scenario)

    def release(self, was_dragged: bool) -> None:
        self._let_go(keep=True)

    def escape(self) -> None:
        self._let_go(keep=False)

    def finish(self) -> None:
        self._let_go(keep=True)

    def _let_go(self, keep: bool) -> None:
        if keep:
            self._catch_up()
        self._pause.stop()
        hold, move = self._hold, self._move
        self._hold = self._move = self._made = None
        if hold and move and self.document.in_gesture:
            self.document.end_gesture(keep)
            editing.say_what_went(self.session.notices, hold.scenario, self.document.scenario)
            if not keep:
                self.session.selection.select(hold.part)

    def double_click(self, pointer: Pointer) -> None:
        part = self.part_under(pointer)
        if part and part.kind == "openings":
            editing.open_or_shut(self.document, part)
        elif part and part.kind != "corners":
            editing.add_corner(self.document, self.session.selection, part, pointer.on_grid(pointer.point))

    def paint(self, marks: Marks, typed: str, typed_m: float | None) -> None:
        if self._hold and self._move and self.is_ahead:
            _sketch(marks, self._hold, self._move)
        if self._move and self._move.snap:
            marks.snap(self._move.snap)
        elif not self._hold and (part := self._pointed_at) and part != self.session.selection.subject:
            segment = segment_of(self.geometry, part)
            if part.kind == "corners":
                marks.handles(segment, marks.theme.accent, grown_px=2)
            else:
                marks.line(segment, marks.theme.accent, 2)

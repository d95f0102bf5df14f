"""The tool that selects walls, corners and openings, and drags them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt

from beamroom.scenario import Scenario
from beamroom.scenario.drawing import moved_opening, opening_ends
from beamroom.scenario.parts import (
    Part,
    corner_point,
    corners_at,
    ends_of,
    opening_ends_of,
    segment_of,
    unit,
    wall_number,
    wall_part,
)
from beamroom.scenario.wall_edits import moved_corner, moved_wall, slides_only
from beamroom_gui.state import editing
from beamroom_gui.state.session import Session
from beamroom_gui.views.drafting.marks import Marks
from beamroom_gui.views.drafting.picking import part_at, wall_at
from beamroom_gui.views.drafting.snapping import Pointer, Snap, right_angles, sideways_shift, snapped
from beamroom_gui.views.drafting.tool import Tool, ToolName

_HINTS = {
    None: "Drag a wall, a corner or a door. Scroll to zoom, and R goes back to 3D.",
    "corners": "Drag the corner, with Shift not to snap. Delete removes it.",
    "openings": "Drag it along the wall. A double click opens or shuts it.",
}
_WALL_HINT = "Drag the wall, with Shift not to snap. A double click adds a corner."


class Move(NamedTuple):
    """An edit of the scenario as it was at the press, so that whatever a drag pushes aside comes back."""

    make: Callable[[], Scenario]
    place: np.ndarray  # where the part's middle then is
    snap: Snap | None = None


def _corner_move(scenario: Scenario, part: Part, pointer: Pointer, travel: np.ndarray) -> Move:
    geometry = scenario.geometry
    start = corner_point(geometry, part.number)
    joined = corners_at(geometry, start)
    guides = [guide for end in joined for guide in right_angles(corner_point(geometry, end ^ 1), start)]
    snap = snapped(pointer._replace(point=start + travel), np.delete(ends_of(geometry), joined // 2, 0), guides)
    return Move(partial(moved_corner, scenario, part.number, snap.point), snap.point, snap)


def _wall_move(scenario: Scenario, part: Part, pointer: Pointer, travel: np.ndarray) -> Move:
    geometry = scenario.geometry
    wall = segment_of(geometry, part)
    others = np.delete(ends_of(geometry), wall_number(geometry, part), 0)
    snap = None
    if slides_only(geometry, part):
        shift = sideways_shift(pointer, wall, travel, others)
    else:
        held_end = wall[np.linalg.norm(wall + travel - pointer.point, axis=1).argmin()]
        snap = snapped(pointer._replace(point=held_end + travel), others)
        shift = snap.point - held_end
    return Move(partial(moved_wall, scenario, part, shift), wall.mean(0) + shift, snap)


def _opening_move(scenario: Scenario, part: Part, pointer: Pointer, travel: np.ndarray) -> Move:
    """It slides along its wall, or goes to another that the pointer is on."""
    geometry = scenario.geometry
    ends = opening_ends_of(geometry)[part.number]
    pointed_at = wall_at(geometry, pointer)
    wall = geometry.hosts[part.number][0] if pointed_at is None else pointed_at
    width_m = geometry.openings[part.number].length_m
    along = unit(np.diff(ends_of(geometry)[wall], axis=0)[0])
    new_ends = opening_ends(geometry, wall, ends.mean(0) + pointer.on_grid(travel @ along) * along, width_m)
    return Move(partial(moved_opening, scenario, part.number, new_ends), new_ends.mean(0))


def move_of(scenario: Scenario, part: Part, pointer: Pointer, travel: np.ndarray) -> Move:
    mover = {"corners": _corner_move, "openings": _opening_move}.get(part.kind, _wall_move)
    return mover(scenario, part, pointer, travel)


class _Hold(NamedTuple):
    part: Part
    scenario: Scenario
    point: np.ndarray


class Selecting(Tool):
    def __init__(self, session: Session, hand_over: Callable[[ToolName], None]) -> None:
        super().__init__(session, hand_over)
        self._hold: _Hold | None = None
        self._move: Move | None = None  # the latest of a drag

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
        if self._move is None or (move.place != self._move.place).any():
            shown = self.document.scene
            self.document.continue_gesture(lambda _: move.make())
            if self.document.scene is not shown:
                self._select_again(hold.part, move.place)
        self._move = move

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
        hold, move = self._hold, self._move
        self._hold = self._move = None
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
        if self._move and self._move.snap:
            marks.snap(self._move.snap)
        elif not self._hold and (part := self._pointed_at) and part != self.session.selection.subject:
            segment = segment_of(self.geometry, part)
            if part.kind == "corners":
                marks.handles(segment, marks.theme.accent, grown_px=2)
            else:
                marks.line(segment, marks.theme.accent, 2)

"""Selecting, with grips on the selected user's walk: the points of a path, and a handle that turns a recording."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import shapely
from PySide6.QtCore import Qt

from beamroom.scenario import Scenario
from beamroom.scenario.items import Item
from beamroom.scenario.paths import is_loop, with_path
from beamroom_gui.state import walks
from beamroom_gui.state.session import Session
from beamroom_gui.views.drafting.marks import Marks
from beamroom_gui.views.drafting.selecting import Selecting
from beamroom_gui.views.drafting.snapping import Pointer
from beamroom_gui.views.drafting.tool import ToolName

_REACH_PX = 8
_ARM_M = 1.0  # of the handle that turns
_SNAP_DEG = 5.0
_POINT_HINT = "Drag the point. A double click removes it, and one on the path adds another."
_TURN_HINT = "Drag to turn the recording, with Shift not to snap. Q and E turn it too."


class _Grip(NamedTuple):
    user: int
    point: int | None  # of the path, or None for the handle that turns
    scenario: Scenario  # before the drag


class SelectingWithGrips(Selecting):
    def __init__(self, session: Session, hand_over: Callable[[ToolName], None]) -> None:
        super().__init__(session, hand_over)
        self._grip: _Grip | None = None
        self._has_moved = False

    def _path(self, user: int) -> np.ndarray:
        return np.reshape(self.document.scenario.users[user].path_m or (), (-1, 2))

    def _arm(self, user: int) -> np.ndarray:
        """From a replayed user, along their recording's forward."""
        scenario = self.document.scenario
        heading = math.radians(scenario.audience.heading_deg + scenario.users[user].turn_deg)
        head = self.session.playback.poses.head_m[user, :2]
        return head + np.outer((0, _ARM_M), (math.cos(heading), math.sin(heading)))

    def _grip_under(self, pointer: Pointer | None) -> _Grip | None:
        user = self.session.selection.user
        if user is None or pointer is None:
            return None
        turns = walks.is_replayed(self.session, user)
        distances_m = np.linalg.norm((self._arm(user)[1:] if turns else self._path(user)) - pointer.point, axis=1)
        if distances_m.min(initial=np.inf) > _REACH_PX * pointer.pixel_m:
            return None
        return _Grip(user, None if turns else int(distances_m.argmin()), self.document.scenario)

    def _leg_under(self, pointer: Pointer) -> int | None:
        user = self.session.selection.user
        if user is None or not len(path := self._path(user)):
            return None
        legs = shapely.linestrings(np.stack((path[:-1], path[1:]), 1))
        distances_m = shapely.distance(legs, shapely.Point(pointer.point))
        return int(distances_m.argmin()) if distances_m.min() <= _REACH_PX * pointer.pixel_m else None

    @property
    def hint(self) -> str:
        if grip := self._grip or self._grip_under(self.pointer):
            return _TURN_HINT if grip.point is None else _POINT_HINT
        return super().hint

    @property
    def cursor(self) -> Qt.CursorShape:
        return Qt.CursorShape.SizeAllCursor if self._grip or self._grip_under(self.pointer) else super().cursor

    def press(self, pointer: Pointer) -> bool:
        self._grip, self._has_moved = self._grip_under(pointer), False
        if self._grip and self._grip.point is None:
            self._grip = self._grip._replace(scenario=walks.pinned(self.session, self._grip.user, self._grip.scenario))
        return self._grip is not None or self._leg_under(pointer) is not None or super().press(pointer)

    def drag(self, pointer: Pointer) -> None:
        grip = self._grip
        if grip is None:
            return super().drag(pointer)
        if not self._has_moved:
            self._has_moved = True
            name = Item("users", grip.user).name
            self.document.begin_gesture(f"Turn {name}" if grip.point is None else f"Change the path of {name}")
        return self.document.continue_gesture(lambda _: _dragged(grip, pointer))

    def _let_go(self, keep: bool) -> None:
        if self._grip and self._has_moved:
            self.document.end_gesture(keep)
        self._grip = None
        super()._let_go(keep)

    def double_click(self, pointer: Pointer) -> None:
        user, grip, leg = self.session.selection.user, self._grip_under(pointer), self._leg_under(pointer)
        if user is None or leg is None:
            return super().double_click(pointer)
        path = self._path(user)
        if grip is None or grip.point is None:
            path = np.insert(path, leg + 1, pointer.on_grid(pointer.point), 0)
        elif len(path) > 2:
            path = np.delete(path, grip.point, 0)
        else:
            return walks.remove_path(self.session)
        self.document.edit(f"Change the path of {Item('users', user).name}", lambda now: with_path(now, user, path))
        return None

    def paint(self, marks: Marks, typed: str, typed_m: float | None) -> None:
        super().paint(marks, typed, typed_m)
        user = self.session.selection.user
        if user is None:
            return
        colour = marks.theme.user(user)
        if walks.is_replayed(self.session, user):
            marks.line(self._arm(user), colour, 1.2, dashed=True)
            marks.handles(self._arm(user)[1], colour, grown_px=4)
        elif len(path := self._path(user)):
            marks.handles(path, colour, grown_px=2)


def _dragged(grip: _Grip, pointer: Pointer) -> Scenario:
    scenario = grip.scenario
    user = scenario.users[grip.user]
    if grip.point is None:
        x, y = pointer.point - user.position_m[:2]
        turn_deg = math.degrees(math.atan2(y, x)) - scenario.audience.heading_deg
        return walks.turned_to(
            scenario, grip.user, _SNAP_DEG * round(turn_deg / _SNAP_DEG) if pointer.snaps else turn_deg
        )
    path = np.array(user.path_m)
    is_joint = is_loop(path) and grip.point in (0, len(path) - 1)
    path[[0, -1] if is_joint else grip.point] = pointer.on_grid(pointer.point)
    return with_path(scenario, grip.user, path)

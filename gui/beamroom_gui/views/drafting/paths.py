"""The tool that draws a user's path, from where they stand."""

import math
from collections.abc import Callable

import numpy as np

from beamroom.scenario import Scenario, edited
from beamroom.scenario.items import Item
from beamroom.scenario.paths import with_path
from beamroom_gui.state.session import Session
from beamroom_gui.views.drafting.chains import Chain
from beamroom_gui.views.drafting.marks import Marks
from beamroom_gui.views.drafting.snapping import Pointer
from beamroom_gui.views.drafting.tool import ToolName

_ON_A_USER_M = 0.35
_NO_WALLS = np.zeros((0, 2, 2))


class PathChain(Chain):
    """The path is in the room as it is drawn, and the whole of it is one gesture."""

    def __init__(self, session: Session, hand_over: Callable[[ToolName], None]) -> None:
        super().__init__(session, hand_over)
        self._user = 0
        self._before = self.document.scenario  # with the user free of any path, and starting now
        self._is_drawing = False  # the document's gesture is this tool's

    @property
    def hint(self) -> str:
        if len(self.points) > 1:
            return "Click the next point, or the first for a loop. Esc or a double click finishes."
        if (item := self.session.selection.item) and item.kind == "users":
            return f"Click where {item.name} walks to, or click another user first."
        return "Click the user who is to walk."

    @property
    def walls(self) -> np.ndarray:
        return _NO_WALLS

    @property
    def _spots(self) -> np.ndarray:
        return self.session.playback.poses.head_m[:, :2]

    def press(self, pointer: Pointer) -> bool:
        if len(self.points) > 1:
            return super().press(pointer)
        distances_m = np.linalg.norm(self._spots - pointer.point, axis=1)
        if is_on_a_user := distances_m.min() < _ON_A_USER_M:
            self.session.selection.select(Item("users", int(distances_m.argmin())))
        if (user := self.session.selection.user) is None:
            return True
        self._user = user
        self.points = [self._spots[user].copy()]
        return True if is_on_a_user else super().press(pointer)

    def add(self, point: np.ndarray) -> None:
        if not self._is_drawing:
            key = f"users.{self._user}"
            start_s = round(self.session.playback.time_s, 6)
            self._before = edited(self.document.scenario, {f"{key}.path_m": None, f"{key}.at_s": start_s})
            self.document.begin_gesture(f"Draw the path of {Item('users', self._user).name}")
            self._is_drawing = True
        points = [*self.points, point]
        shown = self.document.scene
        self.document.continue_gesture(lambda _: self._with(points))
        if self.document.scene is not shown:
            self.session.notices.withdraw_problem()
            self.points = points

    def _with(self, points: list[np.ndarray]) -> Scenario:
        return with_path(self._before, self._user, np.array(points))

    def take_back(self) -> None:
        super().take_back()
        points = list(self.points)
        if len(points) < 2:
            self.finish()
        elif self._is_drawing:
            self.document.continue_gesture(lambda _: self._with(points))

    def complete(self) -> None:
        self.hand_over("select")

    def escape(self) -> None:
        self.complete()

    def finish(self) -> None:
        has_drawn = len(self.points) > 1
        super().finish()
        if self._is_drawing:
            self._is_drawing = False
            self.document.end_gesture(keep=has_drawn)

    def keep_up(self) -> None:
        is_ended = self._is_drawing and not self.document.in_gesture  # by another edit
        if is_ended or self._user >= len(self.document.scenario.users):
            self.finish()

    def paint(self, marks: Marks, typed: str, typed_m: float | None) -> None:
        user = self.session.selection.user
        if not self.points and user is not None and self.pointer:
            start = self._spots[user]
            if math.dist(start, self.pointer.point) > _ON_A_USER_M:
                marks.line(np.array((start, self.pointer.point)), marks.theme.accent, 1.5)
        super().paint(marks, typed, typed_m)

"""What a tool of the top view does with the pointer and the keys."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from PySide6.QtCore import Qt

from beamroom.geometry import Geometry
from beamroom_gui.state.session import Session
from beamroom_gui.views.drafting.marks import Marks
from beamroom_gui.views.drafting.snapping import Pointer

ToolName = Literal["select", "partitions", "outline", "corner", "door", "window", "path", "scale", "slide"]
CLICK_PX = 3  # a press that moves less is a click


class Tool:
    """Each method does nothing, unless a tool says otherwise. `hand_over` changes to another tool."""

    def __init__(self, session: Session, hand_over: Callable[[ToolName], None]) -> None:
        self.session = session
        self.document = session.document
        self.hand_over = hand_over
        self.pointer: Pointer | None = None  # while it is over the plan
        self.points: list[np.ndarray] = []  # those that have been clicked so far

    @property
    def geometry(self) -> Geometry:
        return self.document.scenario.geometry

    @property
    def hint(self) -> str:
        """What to do next."""
        return ""

    @property
    def cursor(self) -> Qt.CursorShape:
        return Qt.CursorShape.CrossCursor

    @property
    def takes_length(self) -> bool:
        return False

    def press(self, pointer: Pointer) -> bool:
        """Return whether the tool takes the press."""
        return True

    def drag(self, pointer: Pointer) -> None:
        """The pointer has moved, with the button down, further than in a click."""

    def release(self, was_dragged: bool) -> None:
        pass

    def double_click(self, pointer: Pointer) -> None:
        pass

    def enter(self, length_m: float | None) -> None:
        """Enter was pressed, after a length or on its own."""

    def take_back(self) -> None:
        """Forget the last of `points`."""
        del self.points[-1:]

    def escape(self) -> None:
        """Stop what is under way, or with nothing under way, put the tool down."""
        if self.points:
            self.finish()
        else:
            self.hand_over("select")

    def finish(self) -> None:
        """The tool is being put down."""
        self.points = []

    def keep_up(self) -> None:
        """Notice what has happened to the document."""

    def paint(self, marks: Marks, typed: str, typed_m: float | None) -> None:
        """Paint what is under way, with any length that is being typed."""

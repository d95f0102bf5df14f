"""The open scene, its file, and the edits and gestures that change it."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, cast, get_args

from PySide6.QtCore import QObject, Signal

from beamroom.common.errors import BadKey, InputError
from beamroom.common.files import read_text
from beamroom.plotting.sketch import as_drawn
from beamroom.scenario import Scenario, edited, from_toml
from beamroom.scenario.items import Item, Kind
from beamroom.scenario.toml_file import MAX_BYTES
from beamroom.simulation.scene import AnyScene, Scene, with_room

Edit = Callable[[Scenario], Scenario]
_UNDO_DEPTH = 500
_SAME_STEP_S = 1.0  # an edit that repeats within this time joins the last undo step


class Step(NamedTuple):
    label: str
    scene: AnyScene


class _Gesture(NamedTuple):
    label: str
    before: AnyScene
    latest_edit: Edit | None = None


def _as_named_on_screen(error: InputError) -> str:
    """The error's message. Files count from users.0, and the window from User 1."""
    if not isinstance(error, BadKey):
        return str(error)
    kind, *inner = error.key.split(".")
    if kind in get_args(Kind) and inner and inner[0].isdecimal():
        name = Item(cast(Kind, kind), int(inner.pop(0))).name
    elif kind == "base_station":
        name = "Base station"
    else:
        return str(error)
    if inner:
        return f"{name}, {'.'.join(inner)}: {error.cause}"
    return f"{name}: {error.cause}"


class Document(QObject):
    """Scenes are frozen, so undo is a stack of them. A gesture, such as a drag, is many edits and one step."""

    opened = Signal()
    scene_replaced = Signal()  # by another scene, whatever the cause
    edited = Signal()  # after an edit, a move or the end of a gesture, undo or redo
    gesture_starting = Signal()
    saved = Signal()
    refused = Signal(str)  # why an edit changed nothing

    def __init__(self, scene: AnyScene, source: str) -> None:
        super().__init__()
        self.scene = scene
        self.openings = 0  # so that slow work can tell whether another file has been opened meanwhile
        self.open(scene, source)

    def open(self, scene: AnyScene, source: str) -> None:
        """Start afresh. `source` is a file or a built-in name. Only a scenario file is saved to without asking."""
        self.openings += 1
        self.name = Path(source).name
        self.path = Path(source).resolve() if Path(source).suffix.lower() == ".toml" else None
        self.past: list[Step] = []
        self.future: list[Step] = []
        self.last_saved = scene  # or as it was opened
        self._on_disk: Scenario | None = as_drawn(scene).scenario
        self._found_alike: tuple[str, Scenario] | None = None  # the file's text, when it last said this
        self._gesture: _Gesture | None = None
        self._edited_at = -math.inf
        self._set_scene(scene)
        self.opened.emit()

    @property
    def drawn_scene(self) -> Scene:
        """The scene, or for stored channels a sketch that is only to be shown."""
        return as_drawn(self.scene)

    @property
    def scenario(self) -> Scenario:
        return self.drawn_scene.scenario

    @property
    def has_room(self) -> bool:
        return isinstance(self.scene, Scene)

    @property
    def in_gesture(self) -> bool:
        return self._gesture is not None

    @property
    def seconds_since_edit(self) -> float:
        return time.perf_counter() - self._edited_at

    @property
    def stem(self) -> str:
        """The name without its suffix."""
        return Path(self.name).stem

    @property
    def modified(self) -> bool:
        return self.scenario != self._on_disk

    @property
    def changed_outside(self) -> bool:
        """Whether the file no longer says what it did when it was last opened or saved. A save keeps its comments."""
        if self.path is None or self._on_disk is None or not self.path.exists():
            return False
        try:
            text = read_text(self.path, MAX_BYTES)
            if (text, self._on_disk) == self._found_alike:  # a large plan takes too long to parse at each look
                return False
            found = from_toml(text, self.path.parent)
        except InputError:
            return True
        if found.audience.video is None:  # opening it chose the first
            found = edited(found, {"audience.video": self._on_disk.audience.video})
        if found == self._on_disk:
            self._found_alike = text, self._on_disk
        return found != self._on_disk

    def mark_unsaved(self) -> None:
        self.path = None
        self._on_disk = None

    def saved_as(self, path: Path) -> None:
        self.path = path
        self.name = path.name
        self.last_saved = self.scene
        self._on_disk = self.scenario
        self.saved.emit()

    def edit(self, label: str, edit: Edit, repeats: bool = False) -> bool:
        """Make one undo step, or part of the last one if it `repeats` quickly. Returns False if it is refused."""
        scene = self._attempt(edit)
        if scene is None:
            return False
        self.replace_scene(label, scene, repeats)
        return True

    def replace_scene(self, label: str, scene: AnyScene, repeats: bool = False) -> None:
        self.end_gesture()
        before = self.scene
        continuing = repeats and self.seconds_since_edit < _SAME_STEP_S and not self.future
        if continuing and self.past and self.past[-1].label == label:
            before = self.past.pop().scene
        self._set_scene(scene)
        self._commit(label, before)
        self._edited_at = time.perf_counter()
        self.edited.emit()

    def begin_gesture(self, label: str) -> None:
        self.end_gesture()
        self.gesture_starting.emit()
        self._gesture = _Gesture(label, self.scene)

    def continue_gesture(self, edit: Edit) -> None:
        if self._gesture and (scene := self._attempt(edit)):
            self._gesture = self._gesture._replace(latest_edit=edit)
            self._set_scene(scene)
            self._edited_at = time.perf_counter()
            self.edited.emit()

    def repeat_gesture(self) -> None:
        """Make the gesture's latest edit again at a new slot, so that a walking user stays under a resting pointer."""
        if self._gesture and self._gesture.latest_edit and (scene := self._attempt(self._gesture.latest_edit)):
            self._set_scene(scene)

    def end_gesture(self, keep: bool = True) -> None:
        gesture = self._gesture
        if gesture is None:
            return
        self._gesture = None
        if not keep:
            self._set_scene(gesture.before)
        self._commit(gesture.label, gesture.before)
        self.edited.emit()

    def undo(self) -> None:
        self.end_gesture()
        self._step(self.past, self.future)

    def redo(self) -> None:
        self.end_gesture()
        self._step(self.future, self.past)

    def _attempt(self, edit: Edit) -> Scene | None:
        try:
            return Scene(edit(with_room(self.scene).scenario), self.scene.recording)
        except InputError as error:
            self.refused.emit(_as_named_on_screen(error))
            return None

    def _set_scene(self, scene: AnyScene) -> None:
        if scene is not self.scene:
            self.scene = scene
            self.scene_replaced.emit()

    def _commit(self, label: str, before: AnyScene) -> None:
        """Record the way from `before` to the present scene as one step."""
        if before != self.scene:
            self.past = [*self.past, Step(label, before)][-_UNDO_DEPTH:]
            self.future = []

    def _step(self, source: list[Step], target: list[Step]) -> None:
        if source:
            step = source.pop()
            target.append(Step(step.label, self.scene))
            self._set_scene(step.scene)
            self.edited.emit()

"""The window's state. Views read it and call it; it alone talks to the engine."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, cast, get_args

from PySide6.QtCore import QObject, Signal

from beamroom.common.errors import BadKey, InputError
from beamroom.common.progress import Progress
from beamroom.playback.engine import Engine, Request
from beamroom.playback.snapshot import Snapshot
from beamroom.plotting.sketch import as_drawn, poses_as_drawn
from beamroom.scenario import Scenario
from beamroom.scenario.moving import Item, Kind, items
from beamroom.scenario.poses import Poses
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import AnyScene, Scene, with_room
from beamroom.solvers.registry import DEFAULT
from beamroom.solvers.settings import Settings, solver_of
from beamroom.solvers.solver import Solver
from beamroom.solvers.user import own_code
from beamroom_gui.state.clock import Clock
from beamroom_gui.state.document import Document

Edit = Callable[[Scenario], Scenario]
_MOVING_S = 0.04
_REST_S = 0.2  # a drag that rests this long gets the full answer
_SAME_GESTURE_S = 1.0


def _as_named_on_screen(error: InputError) -> str:
    """The error's message. Files count from users.0, and the window from User 1."""
    if not isinstance(error, BadKey):
        return str(error)
    kind, *inner = error.key.split(".")
    if kind == "base_station":
        item = Item("base_station")
    elif kind in get_args(Kind) and inner:
        item = Item(cast(Kind, kind), int(inner.pop(0)))
    else:
        return str(error)
    return f"{item.name}, {'.'.join(inner)}: {error.cause}" if inner else f"{item.name}: {error.cause}"


class _Gesture(NamedTuple):
    label: str
    before: AnyScene
    edit: Edit | None = None  # the latest


class Session(QObject):
    changed = Signal(bool)  # True when a redraw need not wait, because no answer is about to arrive
    failed = Signal(str)
    noticed = Signal(str)
    _answered = Signal(object, object)

    def __init__(self, opening: AnyScene | Snapshot, source: str) -> None:
        super().__init__()
        self.clock = Clock()
        self.settings = Settings()
        self.progress: Progress | None = None  # of a long solve
        self._last_solver = DEFAULT.name  # that gave an answer
        self._solver_file: tuple[str, int] | None = None
        self.started = False  # the engine has answered once, so it has compiled
        self._asked: Request | None = None  # the last request, until it is answered
        self._refused: Request | None = None
        self._answered.connect(self._receive)
        self._engine = Engine(self._answered.emit)
        self.open(opening, source)

    def open(self, opening: AnyScene | Snapshot, source: str) -> None:
        stored = opening if isinstance(opening, Snapshot) else Snapshot(opening, self.settings, [])
        self.document, self.settings, self.history = Document(stored.scene, source), stored.settings, stored.history()
        self._opened_with = self.settings
        self.backdrop = stored.backdrop
        self.frame: Frame | None = None
        self.selection: Item | str = Item("users", 0)  # a thing in the room, or a section of the scenario
        self._gesture: _Gesture | None = None
        self._edited_at = -_SAME_GESTURE_S
        self._poses: tuple[AnyScene, int, Poses] | None = None
        self._strides: deque[int] = deque(maxlen=10)
        self.seek(stored.slot)

    def close(self) -> None:
        self._engine.close()

    @property
    def scene(self) -> AnyScene:
        return self.document.scene

    @property
    def drawn_scene(self) -> Scene:
        """The scene, or for stored channels a sketch that is only to be shown."""
        return as_drawn(self.scene)

    @property
    def has_room(self) -> bool:
        return isinstance(self.scene, Scene)

    @property
    def scenario(self) -> Scenario:
        return self.drawn_scene.scenario

    @property
    def solver(self) -> Solver:
        return solver_of(self.settings)

    @property
    def slots(self) -> int:
        return self.history.slots

    @property
    def slot(self) -> int:
        """The slot on show. In playback that is the last one solved, so that people and numbers agree."""
        following = self.frame and self.clock.playing and not self._gesture
        return self.frame.slot if self.frame and following else self.clock.slot

    @property
    def time_s(self) -> float:
        return self.scene.time_s(self.slot)

    @property
    def poses(self) -> Poses:
        """Of the present scene, which during a drag is ahead of the frame."""
        if self.frame and (self.frame.scene, self.frame.slot) == (self.scene, self.slot):
            return poses_as_drawn(self.scene, self.frame.poses)
        if self._poses is None or self._poses[:2] != (self.scene, self.slot):
            self._poses = self.scene, self.slot, poses_as_drawn(self.scene, self.scene.poses(self.slot))
        return self._poses[2]

    @property
    def fitting_frame(self) -> Frame | None:
        """The latest frame, if it has the present scene's users, panels and tiles. It may be stale."""

        def shape(scenario: Scenario) -> tuple:
            panels = [(panel.rows, panel.columns) for panel in scenario.irs]
            return len(scenario.users), panels, scenario.video.tile_rows, scenario.video.tile_columns

        return self.frame if self.frame and shape(as_drawn(self.frame.scene).scenario) == shape(self.scenario) else None

    @property
    def settled(self) -> bool:
        """Whether the frame is the full answer for what is on show."""
        return Request(self.scene, self.slot, self.settings).is_answered_by(self.frame)

    @property
    def solving(self) -> bool:
        return self._asked is not None

    @property
    def refused(self) -> bool:
        """Whether the solver has given up on what is on show."""
        return self._refused == Request(self.scene, self.slot, self.settings)

    @property
    def stale(self) -> bool:
        """A preview trails a drag by a moment, and is marked as a preview instead."""
        return not self.settled and not (self.frame and self.frame.preview and self._gesture)

    @property
    def skipped(self) -> float:
        """The fraction of recent slots that playback passed over."""
        return 1 - len(self._strides) / sum(self._strides) if self.clock.playing and self._strides else 0.0

    @property
    def in_gesture(self) -> bool:
        return self._gesture is not None

    @property
    def selected_user(self) -> int | None:
        return self.selection.number if isinstance(self.selection, Item) and self.selection.kind == "users" else None

    def select(self, selection: Item | str) -> None:
        self.selection = selection
        self.changed.emit(True)

    def set_playing(self, playing: bool) -> None:
        restart = playing and self.clock.slot >= self.slots - 1
        slot = 0 if restart else self.slot
        self.clock.playing = playing
        self.seek(slot)

    def seek(self, slot: int) -> None:
        self.clock.seek(min(max(slot, 0), self.slots - 1))
        self._strides.clear()
        self._sought, self._steady = True, False
        self._update()

    def step(self, slots: int) -> None:
        slot = self.slot + slots
        self.clock.playing = False
        self.seek(slot)

    def change_settings(self, **changes: str) -> None:
        self.settings = replace(self.settings, **changes)  # type: ignore[arg-type]
        self._refused = None
        self._update()

    def cancel_solving(self) -> None:
        """Go back to the solver that was in use before."""
        self.change_settings(solver=self._last_solver if self._last_solver != self.settings.solver else DEFAULT.name)

    def _follow_solver_file(self) -> None:
        """Numbers from an earlier version of the user's code or weights are out of date."""
        file = self.solver.file
        before = self._solver_file
        self._solver_file = (self.settings.solver, file.stat().st_mtime_ns) if file and file.is_file() else None
        edited = before and self._solver_file and before[0] == self._solver_file[0] and before != self._solver_file
        if edited or (self.solver.is_own_code and own_code.inputs_changed()):
            self.reload_solver()

    def reload_solver(self) -> None:
        own_code.forget()
        if self.solver.file:
            self.history.outdate(self.slot)
            self.frame = self._refused = self._asked = None
            self.changed.emit(True)

    def return_to(self, snapshot: Snapshot) -> None:
        self.end_gesture()
        self.settings, self.history, self.clock.playing = snapshot.settings, snapshot.history(), False
        self.clock.seek(snapshot.slot)
        self.replace_scene("Go back to a snapshot", snapshot.scene)

    def reset(self) -> None:
        """Back to the scene as it was last saved or opened, and the settings as they were opened."""
        document = self.document
        loses_edits = document.scene != document.last_saved
        self.settings = self._opened_with
        self._refused = None
        self.replace_scene("Reset", document.last_saved)
        self.seek(0)
        if loses_edits:
            since = "last saved" if document.path else "opened"
            self.noticed.emit(f"This is {document.name} as it was {since}. Undo brings your changes back.")

    def reload(self, scene: AnyScene, path: Path) -> None:
        """Take in what the open file now holds, as one step."""
        self.replace_scene("Reload", scene)
        self.document.saved_as(path)
        self.noticed.emit(f"This is {path.name} as it is on disk. Undo brings back what was here.")

    def edit(self, label: str, edit: Edit, repeats: bool = False) -> bool:
        """One undo step, or part of the last one if it `repeats` quickly. A refused edit changes nothing."""
        scene = self._attempt(edit)
        if scene:
            self.replace_scene(label, scene, repeats)
        return scene is not None

    def replace_scene(self, label: str, scene: AnyScene, repeats: bool = False) -> None:
        self.end_gesture()
        document = self.document
        now = time.perf_counter()
        before = document.scene
        document.scene = scene
        continuing = repeats and now - self._edited_at < _SAME_GESTURE_S and not document.future
        if continuing and document.past and document.past[-1].label == label:
            before = document.past.pop().scene
        document.commit(label, before)
        self._edited_at = now
        self._update()

    def _attempt(self, edit: Edit) -> AnyScene | None:
        try:
            return Scene(edit(with_room(self.scene).scenario), self.scene.recording)
        except InputError as error:
            self.failed.emit(_as_named_on_screen(error))
            self.changed.emit(True)
            return None

    def begin_gesture(self, label: str) -> None:
        self.end_gesture()
        self.clock.seek(self.slot)
        self._gesture = _Gesture(label, self.scene)

    def continue_gesture(self, edit: Edit) -> None:
        """`edit` is applied again at each new slot, so that a walking user stays under a resting pointer."""
        if self._gesture and (scene := self._attempt(edit)):
            self._gesture = self._gesture._replace(edit=edit)
            self.document.scene, self._edited_at = scene, time.perf_counter()
            self._update()

    def end_gesture(self, keep: bool = True) -> None:
        if self._gesture:
            (label, before, _) = self._gesture
            self._gesture = None
            if not keep:
                self.document.scene = before
            self.document.commit(label, before)
            self._update()

    def undo(self) -> None:
        self.end_gesture()
        self.document.undo()
        self._update()

    def redo(self) -> None:
        self.end_gesture()
        self.document.redo()
        self._update()

    def tick(self) -> None:
        """Move the clock on, and ask for whatever is due. The clock waits while the engine starts."""
        self._follow_solver_file()
        before = self.clock.slot, self.clock.playing
        if not (self.started or self.frame):
            self.clock.seek(self.clock.slot)
        self.clock.advance(self.scenario.video.slot_s, self.slots)
        if self.clock.slot != before[0] and self._gesture and self._gesture.edit:
            self.document.scene = self._attempt(self._gesture.edit) or self.scene
        # While the pointer moves, its events ask for previews. One asked for here would only slow the next picture.
        moving = self._gesture and time.perf_counter() - self._edited_at < _MOVING_S
        if (not moving and self._request()) or self.clock.playing != before[1]:
            self.changed.emit(True)

    def _update(self) -> None:
        if not self.has_room and self.clock.slot >= self.scene.slots:
            self.clock.seek(self.scene.slots - 1)
        if isinstance(self.selection, Item) and self.selection not in items(self.scenario):
            self.selection = Item("base_station")
        if not self._gesture:
            self.history.rebase(self.scene, self.settings, self.slot)
            if self.frame and self.frame.slot not in self.history.frames:  # it may have been solved during a drag
                self.history.record(self.frame)
        self._request()
        self.changed.emit(self._asked is None)

    def _request(self) -> bool:
        """Returns whether a stored frame went on show."""
        wanted = Request(self.scene, self.clock.slot, self.settings)
        frame = self.frame
        asked = self._asked
        if wanted.is_answered_by(frame):
            self._withdraw()
            return False
        stored = self.history.frames.get(wanted.slot)
        if stored and wanted.is_answered_by(stored):
            self._withdraw()
            self._show(stored)
            return True
        if self.solver.is_stored:
            name = self.solver.name
            self.change_settings(solver=DEFAULT.name)
            self.failed.emit(
                f"The stored numbers are from {name}, which a file never runs by itself. "
                f"New ones are from {DEFAULT.name}."
            )
            return False
        if self._gesture and (self.clock.playing or time.perf_counter() - self._edited_at < _REST_S):
            wanted = replace(wanted, settings=self.settings.for_preview())
            previewing = asked and asked.settings == wanted.settings
            if previewing or wanted.is_answered_by(frame):
                return False
        # The clock alone never interrupts a solve: a slow one would never finish.
        only_later = asked and not self._sought and (asked.scene, asked.settings) == (wanted.scene, wanted.settings)
        if not only_later and wanted not in (asked, self._refused):
            self._asked = wanted
            self.progress = None
            self._engine.submit(wanted)
        self._sought = False
        return False

    def _withdraw(self) -> None:
        if self._asked:
            self._asked = self.progress = None
            self._engine.submit(None)

    def _show(self, frame: Frame) -> None:
        if self.frame and self.clock.playing and self._steady and frame.slot > self.frame.slot:
            self._strides.append(frame.slot - self.frame.slot)
        self.frame = frame
        self._steady = True

    def _receive(self, request: Request, answer: Frame | str | Progress) -> None:
        if isinstance(answer, Progress):
            self.progress = answer if request == self._asked else self.progress
            self.changed.emit(True)
            return
        self.started, latest = True, request == self._asked
        if latest:
            self._asked = self.progress = None
        if isinstance(answer, str):
            self._refused = request
            self.clock.playing = False
            self.failed.emit(answer)
            if request.settings.device == self.settings.device == "cuda":
                self.change_settings(device="auto")
            elif request.settings.solver == self.settings.solver != self._last_solver and not self.solver.is_own_code:
                self.cancel_solving()
        else:
            self._last_solver = self._last_solver if answer.preview else answer.settings.solver
            self.history.record(answer)
            if latest:
                self._show(answer)
        self.changed.emit(True)

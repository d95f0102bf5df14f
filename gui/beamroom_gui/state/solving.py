"""Keeping the frame on show up with the scene, the slot and the settings."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from beamroom.common.errors import InputError
from beamroom.common.progress import Progress
from beamroom.numeric.warm_up import warm_up
from beamroom.playback.request import Request
from beamroom.scenario.predictors import file_of
from beamroom.simulation.frames import Frame, compiled_parts
from beamroom.simulation.radios import default_scheme_of
from beamroom.simulation.scene import AnyScene
from beamroom.solvers.registry import DEFAULT, solver_named
from beamroom.solvers.settings import Settings, objectives_for, solver_of
from beamroom.solvers.solver import Solver
from beamroom.solvers.user import own_code
from beamroom_gui.state.document import Document
from beamroom_gui.state.notices import Notices
from beamroom_gui.state.playback import Playback
from beamroom_gui.worker import Policy, Worker

_MOVING_S = 0.04  # the pointer counts as moving for this long after its last event
_REST_S = 0.2  # a drag that rests this long gets the full answer
_PATIENCE_S = 10.0  # a solver of the user's own has no checkpoints, and may never return


def _compile_for_previews() -> None:
    """Every preview needs these parts, so no newer request may interrupt their compiling."""
    warm_up(*compiled_parts(Settings()))


class Solving(QObject):
    """The solver's settings, and the one request that is under way."""

    settings_changed = Signal()
    progressed = Signal()

    def __init__(self, document: Document, playback: Playback, notices: Notices) -> None:
        super().__init__()
        self._document = document
        self._playback = playback
        self._notices = notices
        self._usual_scheme = default_scheme_of(document.scene)  # of the scene that the settings are for
        self.settings = Settings(scheme=self._usual_scheme)
        self.progress: Progress | None = None  # of a long solve
        self.has_answered = False  # and so has compiled
        self._asked: Request | None = None  # until it is answered
        self._refused: Request | None = None
        self._was_sought = False
        self._last_good_solver = DEFAULT.name
        self._modified_ns: dict[Path, int] = {}  # of the user's files that are in use
        self._worker = Worker("solver", Policy.NEWEST_WINS, prepare=_compile_for_previews)
        self._worker.progressed.connect(self._receive_progress)
        self._worker.returned.connect(self._receive_frame)
        self._worker.failed.connect(self._receive_failure)
        document.edited.connect(self._follow_edit)
        playback.sought.connect(self._follow_seek)

    @property
    def solver(self) -> Solver:
        return solver_of(self.settings)

    @property
    def busy(self) -> bool:
        return self._asked is not None

    @property
    def settled(self) -> bool:
        """Whether the frame is the full answer for what is on show."""
        return self._on_show.is_answered_by(self._playback.frame)

    @property
    def refused(self) -> bool:
        """Whether the solver has given up on what is on show."""
        return self._refused == self._on_show

    @property
    def stale(self) -> bool:
        """Whether the frame is out of date. A preview trails a drag by a moment, and is marked as a preview instead."""
        frame = self._playback.frame
        is_previewing = frame is not None and frame.preview and self._document.in_gesture
        return not (is_previewing or self.settled)

    @property
    def _on_show(self) -> Request:
        return Request(self._document.scene, self._playback.slot, self.settings)

    def change_settings(self, **changes: str) -> None:
        """Change them, or say why the solver does not take the change."""
        try:
            self.restore(replace(self.settings, **changes))  # type: ignore[arg-type]
        except InputError as error:
            self._notices.complain(error)
        else:
            self._follow_change()
        self.settings_changed.emit()  # even if they did not, since the controls must then go back

    def use_solver(self, name: str) -> None:
        """Change the solver. A scheme or an objective that it lacks goes back to the default, with a word."""
        solver = solver_named(name)
        usual = Settings(scheme=self._usual_scheme)
        supported = {"scheme": solver.schemes, "objective": objectives_for(solver)}
        lacked = {key: value for key in supported if (value := getattr(self.settings, key)) not in supported[key]}
        instead = {key: getattr(usual, key) for key in lacked}
        self.change_settings(solver=name, **instead)
        if lacked and self.settings.solver == name:
            missing = " or ".join(lacked.values())
            used = " and ".join(instead.values())
            self._notices.inform(f"{self.settings.solver_label} does not support {missing}, so it uses {used}.")

    def settings_for(self, scene: AnyScene) -> Settings:
        """The settings for another scene. A scheme that is the default for this radio becomes the default for that."""
        if self.settings.scheme != self._usual_scheme:
            return self.settings
        return replace(self.settings, scheme=default_scheme_of(scene))

    def restore(self, settings: Settings, scene: AnyScene | None = None) -> None:
        """Take up stored settings, without solving or a signal. Their scene, if it is another, must follow."""
        self._usual_scheme = default_scheme_of(scene or self._document.scene)
        self.settings = settings
        self._refused = None

    def cancel(self) -> None:
        """Go back to the solver that was in use before."""
        self.use_solver(DEFAULT.name if self._last_good_solver == self.settings.solver else self._last_good_solver)

    def reload_own_files(self) -> None:
        """Forget the user's code or weights, and the numbers that came from them."""
        own_code.forget()
        if self._own_files():
            self._withdraw()
            self._refused = None
            self._playback.history.outdate(self._playback.slot)
            self._playback.show(None)

    def keep_up(self) -> None:
        """Ask for whatever the passing of time has made due."""
        runs_own_code = self.solver.is_own_code or self._document.scene.video.runs_own_predictor
        if self._own_file_has_changed() or (runs_own_code and own_code.inputs_changed()):
            self.reload_own_files()
        # While the pointer moves, its events ask for previews. One asked for here would only slow the next picture.
        is_moving = self._document.in_gesture and self._document.seconds_since_edit < _MOVING_S
        if not is_moving:
            self._show_or_ask()

    def shut_down(self) -> None:
        self._worker.shut_down(_PATIENCE_S)

    def _own_files(self) -> list[Path]:
        """The user's code or weights that the solver and the predictor come from."""
        video = self._document.scene.video
        predictor = file_of(video.predictor) if video.lookahead_ms else None
        return [file for file in (self.solver.file, predictor and predictor.path) if file]

    def _own_file_has_changed(self) -> bool:
        before = self._modified_ns
        self._modified_ns = {file: file.stat().st_mtime_ns for file in self._own_files() if file.is_file()}
        return any(before.get(file, now) != now for file, now in self._modified_ns.items())

    def _follow_seek(self) -> None:
        self._was_sought = True
        self._follow_change()

    def _follow_radio(self) -> None:
        scene = self._document.scene
        if default_scheme_of(scene) != self._usual_scheme:
            self.restore(self.settings_for(scene))
            self.settings_changed.emit()

    def _follow_edit(self) -> None:
        self._follow_radio()
        self._follow_change()

    def _follow_change(self) -> None:
        if not self._document.in_gesture:
            history = self._playback.history
            frame = self._playback.frame
            history.rebase(self._document.scene, self.settings, self._playback.slot)
            if frame and frame.slot not in history.frames:  # it may have been solved during a drag
                history.record(frame)
        self._show_or_ask()

    def _show_or_ask(self) -> None:
        playback = self._playback
        wanted = Request(self._document.scene, playback.clock.slot, self.settings)
        stored = playback.history.frames.get(wanted.slot)
        if wanted.is_answered_by(playback.frame):
            self._withdraw()
        elif wanted.is_answered_by(stored):
            self._withdraw()
            playback.show(stored)
        elif self.solver.is_stored:
            self._leave_stored_solver()
        elif self._document.in_gesture and (playback.playing or self._document.seconds_since_edit < _REST_S):
            self._ask_for_preview(replace(wanted, settings=self.settings.for_preview()))
        else:
            self._ask(wanted)

    def _leave_stored_solver(self) -> None:
        name = self.solver.name
        self.change_settings(solver=DEFAULT.name)
        self._notices.complain(
            f"The stored numbers are from {name}, which a file never runs by itself. New ones are from {DEFAULT.name}."
        )

    def _ask_for_preview(self, wanted: Request) -> None:
        """A preview that is under way is let finish, or a drag would never get one."""
        is_previewing = self._asked is not None and self._asked.settings == wanted.settings
        if not (is_previewing or wanted.is_answered_by(self._playback.frame)):
            self._ask(wanted)

    def _ask(self, wanted: Request) -> None:
        """The clock alone never interrupts a solve, or a slow one would never finish."""
        asked = self._asked
        only_slot_differs = asked is not None and (asked.scene, asked.settings) == (wanted.scene, wanted.settings)
        may_interrupt = self._was_sought or not only_slot_differs
        self._was_sought = False
        if may_interrupt and wanted not in (asked, self._refused):
            self._asked = wanted
            self.progress = None
            self._worker.submit(wanted.answer)

    def _withdraw(self) -> None:
        self._asked = None
        self.progress = None
        self._worker.abandon()

    def _receive_progress(self, progress: Progress) -> None:
        self.progress = progress
        self.progressed.emit()

    def _receive_frame(self, frame: Frame) -> None:
        self.has_answered = True
        self._withdraw()
        if not frame.preview:
            self._last_good_solver = frame.settings.solver
        self._playback.history.record(frame)
        self._playback.show(frame)

    def _receive_failure(self, error: InputError) -> None:
        """Say why, and leave the device or the built-in solver that is the likely cause."""
        assert self._asked
        tried = self._asked.settings
        self.has_answered = True
        self._refused = self._asked
        self._withdraw()
        self._playback.stop()
        self._notices.complain(error)
        is_new_solver = tried.solver == self.settings.solver != self._last_good_solver
        if tried.device == self.settings.device == "cuda":
            self.change_settings(device="auto")
        elif is_new_solver and not self.solver.is_own_code:
            self.cancel()

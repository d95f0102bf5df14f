"""The toolbar: playback, the traces, and the solver."""

from functools import partial
from typing import get_args

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtWidgets import QSlider, QStyle, QToolBar

from beamroom.model.schemes import Scheme
from beamroom.solvers.settings import Device
from beamroom_gui.services.datasets import Datasets
from beamroom_gui.services.solver_choice import Solvers
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import CENTRE, Choice, Line, label, menu_button
from beamroom_gui.widgets.theme import DARK, Theme, asset_icon

_SPEEDS = {f"{speed:g}×": speed for speed in (0.25, 0.5, 1.0, 2.0, 4.0)}
_HANDLE_PX = 12  # as in the style sheet
_ANOTHER_SOLVER = "a file…"
_SCHEMES_TIP = """What a turn holds
rs: private beams, and a common stream of any tiles
noum: the same, but it shares only tiles that all request
unicast: private beams only
tdma: one private beam
multicast: the common stream only"""


class SeekBar(QSlider):
    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Jump to a click, where a plain slider would only step towards it."""
        position = int(event.position().x()) - _HANDLE_PX // 2
        self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), position, self.width() - _HANDLE_PX))
        super().mousePressEvent(event)


class Transport(QToolBar):
    solver_picked = Signal()  # even if nothing came of it, since the box must then go back

    def __init__(self, session: Session, actions: dict[str, QAction], datasets: Datasets, solvers: Solvers) -> None:
        super().__init__("Transport", movable=False, iconSize=QSize(18, 18))
        self.session = session
        self.theme = DARK
        self._is_new = Changes()
        self._datasets = datasets
        self._solvers = solvers
        self.toggleViewAction().setVisible(False)
        self.addActions([actions["undo"], actions["redo"]])
        self.addSeparator()
        self._add_playback(actions)
        self.addSeparator()
        self._add_traces(actions)
        self.addSeparator()
        self._add_solver()

    def _add_playback(self, actions: dict[str, QAction]) -> None:
        playback = self.session.playback
        self.addActions([actions[name] for name in ("start", "back", "play", "forward", "loop")])
        self.seek_bar = SeekBar(Qt.Orientation.Horizontal)
        self.seek_bar.setMinimumWidth(80)
        self.seek_bar.setAccessibleName("Time")
        self.seek_bar.valueChanged.connect(playback.seek)
        self._time = Line(CENTRE, "000.0 / 000.0 s")
        self.speed = Choice(_SPEEDS, playback.set_speed, "Playback speed")
        self.speed.value = playback.clock.speed
        for widget in (self.seek_bar, self._time, self.speed):
            self.addWidget(widget)

    def _add_traces(self, actions: dict[str, QAction]) -> None:
        names = "open_dataset", "open_trace_file", "reading", "synthetic"
        self.traces = menu_button("", [actions[name] for name in names])
        self.traces.setToolTip("Choose the head traces")
        self.addWidget(self.traces)
        self.video = Choice((), self._datasets.choose_video, "Video")
        self.video.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.video.setMaximumWidth(190)
        self._video_parts = [self.addWidget(label("Video", "muted")), self.addWidget(self.video)]

    def _add_solver(self) -> None:
        self.choices = {
            "solver": Choice((), self._pick_solver, "The Solver menu has its objective and effort"),
            "scheme": Choice(get_args(Scheme), partial(self._change_setting, "scheme"), _SCHEMES_TIP),
            "device": Choice(get_args(Device), partial(self._change_setting, "device"), "Where slots are solved"),
        }
        self.choices["solver"].setFixedWidth(self.fontMetrics().horizontalAdvance("supervised") + 32)
        for name, choice in self.choices.items():
            self.addWidget(label(f" {name.capitalize()}", "muted"))
            self.addWidget(choice)

    def _change_setting(self, name: str, value: str) -> None:
        self.session.solving.change_settings(**{name: value})

    def _pick_solver(self, solver: str | None) -> None:
        if solver is None:
            self._solvers.choose_file()
        elif solver in self._solvers.named.values():  # and not that of stored numbers
            self._solvers.use(solver)
        self.solver_picked.emit()

    def restyle(self, theme: Theme) -> None:
        self.theme = theme
        self.traces.setIcon(asset_icon("folder", theme.text))

    def redraw(self) -> None:
        self._redraw_time()
        self._redraw_traces()
        settings = self.session.solving.settings
        in_use = {self._solvers.label(settings.solver): settings.solver}
        self.choices["solver"].offer({**self._solvers.named, **in_use, _ANOTHER_SOLVER: None}, settings.solver)
        self.choices["scheme"].offer(self.session.solving.solver.schemes, settings.scheme)
        self.choices["device"].value = settings.device

    def _redraw_time(self) -> None:
        playback = self.session.playback
        last_slot = playback.slots - 1
        with QSignalBlocker(self.seek_bar):
            self.seek_bar.setMaximum(last_slot)
            if not self.seek_bar.isSliderDown():
                self.seek_bar.setValue(playback.slot)
        length_s = self.session.document.scene.time_s(last_slot)
        self._time.show_text(f"{playback.time_s:.1f} / {length_s:.1f} s", self.theme.text)

    def _redraw_traces(self) -> None:
        document = self.session.document
        recording = document.scene.recording
        if self._is_new("traces", recording, document.has_room):
            if recording:
                self.traces.setText(recording.format.partition("_")[0])  # the dataset's name, without its variant
            else:
                self.traces.setText("Synthetic audience" if document.has_room else "The file's requests")
            self.traces.setEnabled(document.has_room)
            for part in self._video_parts:
                part.setVisible(recording is not None)
        if recording:
            self.video.offer(self._datasets.videos, recording.video)

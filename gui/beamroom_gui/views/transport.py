"""The toolbar: playback, the traces, and the solver."""

from functools import partial
from typing import get_args

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtWidgets import QSlider, QStyle, QToolBar

from beamroom.solvers import settings
from beamroom_gui.services.datasets import Datasets
from beamroom_gui.services.solver_choice import ANOTHER, Solvers
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import CENTRE, Changes, Choice, Line, label, menu_button
from beamroom_gui.widgets.theme import DARK, Theme, asset_icon

_SPEEDS = {f"{speed:g}×": speed for speed in (0.25, 0.5, 1.0, 2.0, 4.0)}


class SeekBar(QSlider):
    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Jump to a click, where a plain slider would only step towards it."""
        self.setValue(
            QStyle.sliderValueFromPosition(0, self.maximum(), int(event.position().x()) - 6, self.width() - 12)
        )
        super().mousePressEvent(event)


class Transport(QToolBar):
    def __init__(self, session: Session, actions: dict[str, QAction], datasets: Datasets, solvers: Solvers) -> None:
        super().__init__("Transport", movable=False, iconSize=QSize(18, 18))
        self.session = session
        self.theme = DARK
        self._is_new = Changes()
        self.datasets = datasets
        self.solvers = solvers
        self.toggleViewAction().setVisible(False)
        self.addActions([actions["undo"], actions["redo"]])
        self.addSeparator()
        self.addActions([actions[name] for name in ("start", "back", "play", "forward", "loop")])
        self.seek_bar = SeekBar(Qt.Orientation.Horizontal)
        self.seek_bar.setMinimumWidth(80)
        self.seek_bar.setAccessibleName("Time")
        self.seek_bar.valueChanged.connect(session.seek)
        self._time = Line(CENTRE, "000.0 / 000.0 s")
        self.speed = Choice(_SPEEDS, lambda text: setattr(session.clock, "speed", _SPEEDS[text]), "Playback speed")
        self.speed.setCurrentText("1×")
        for widget in (self.seek_bar, self._time, self.speed):
            self.addWidget(widget)

        self.addSeparator()
        self.traces = menu_button(
            "", [actions[name] for name in ("open_dataset", "open_trace_file", "reading", "synthetic")]
        )
        self.traces.setToolTip("Choose the head traces")
        self.addWidget(self.traces)
        self.video = Choice((), datasets.choose_video, "Video")
        self.video.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.video.setMaximumWidth(190)
        self._video_slots = [self.addWidget(label("Video", "muted")), self.addWidget(self.video)]

        self.addSeparator()
        schemes = "The common stream carries\nrs: any tile\nnoum: tiles that all request\nunicast: nothing"
        self.choices = {
            "solver": Choice((), solvers.pick, "The Solver menu has its objective and effort"),
            "scheme": Choice(get_args(settings.Scheme), partial(self._set, "scheme"), schemes),
            "device": Choice(get_args(settings.Device), partial(self._set, "device"), "Where slots are solved"),
        }
        self.choices["solver"].setFixedWidth(self.fontMetrics().horizontalAdvance("supervised") + 32)
        for name, choice in self.choices.items():
            self.addWidget(label(f" {name.capitalize()}", "muted"))
            self.addWidget(choice)

    def _set(self, name: str, value: str) -> None:
        self.session.change_settings(**{name: value})

    def restyle(self, theme: Theme) -> None:
        self.theme = theme
        self.traces.setIcon(asset_icon("folder", theme.text))

    def redraw(self) -> None:
        session = self.session
        scene = self.session.scene
        with QSignalBlocker(self.seek_bar):
            self.seek_bar.setMaximum(session.slots - 1)
            if not self.seek_bar.isSliderDown():
                self.seek_bar.setValue(session.slot)
        self._time.show_text(f"{session.time_s:.1f} / {scene.time_s(session.slots - 1):.1f} s", self.theme.text)
        recording = scene.recording
        if self._is_new("traces", recording, session.has_room):
            without = "Synthetic audience" if session.has_room else "The file's requests"
            self.traces.setText(recording.format.partition("_")[0] if recording else without)
            self.traces.setEnabled(session.has_room)
            for slot in self._video_slots:
                slot.setVisible(recording is not None)
        if recording:
            self.video.offer(self.datasets.videos, recording.video)
        solver = self.solvers.label(session.settings.solver)
        self.choices["solver"].offer([*dict.fromkeys([*self.solvers.named, solver]), ANOTHER], solver)
        for name in ("scheme", "device"):
            self.choices[name].setCurrentText(getattr(session.settings, name))

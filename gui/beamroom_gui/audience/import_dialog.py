"""Asking how to read traces whose format, units or axes are ambiguous, with a preview of each answer."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFormLayout, QGridLayout, QWidget

from beamroom.errors import InputError
from beamroom.scenario import Audience
from beamroom.video.dataset import open_dataset
from beamroom.video.formats import FORMATS
from beamroom.video.formats.format import AmbiguousTraces
from beamroom.video.traces import Recording
from beamroom_gui.tasks import Tasks
from beamroom_gui.widgets import Choice, label

_UNSET = "as the file says"
_CHOICES = {
    "format": {name: name for name in FORMATS},
    "angle_unit": {"degrees": "deg", "radians": "rad"},
    "time_unit": {"seconds": "s", "milliseconds": "ms", "microseconds": "us", "nanoseconds": "ns"},
    "axes": {
        "Unity: z ahead, y up, x right": "unity",
        "OpenGL: −z ahead, y up, x right": "opengl",
        "z up: x ahead, y left": "z-up",
    },
}
_PREVIEW_POINTS = 3000


class ImportDialog(QDialog):
    def __init__(self, parent: QWidget, audience: Audience, tasks: Tasks) -> None:
        super().__init__(parent)
        self.audience, self._tasks, self._showing = audience, tasks, True
        self.setWindowTitle(f"How to read {Path(audience.traces or '').name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.finished.connect(lambda _: setattr(self, "_showing", False))

        form = QFormLayout()
        self.choices: dict[str, Choice] = {}
        for key, options in _CHOICES.items():
            self.choices[key] = Choice([_UNSET, *options], partial(self._pick, key))
            self.choices[key].setCurrentIndex(
                [None, *options.values(), getattr(audience, key)].index(getattr(audience, key))
            )
            form.addRow(str(Audience.model_fields[key].title), self.choices[key])
        self.flips = {key: QCheckBox(str(Audience.model_fields[key].title)) for key in ("flip_yaw", "flip_pitch")}
        for key, box in self.flips.items():
            box.setChecked(getattr(audience, key))
            box.toggled.connect(partial(self._set, key))
            form.addRow("", box)

        colours = self.palette()
        plot = pg.PlotWidget(background=colours.base().color(), enableMenu=False)
        plot.setMinimumSize(440, 250)
        plot.setRange(xRange=(-180, 180), yRange=(-90, 90), padding=0.04)
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        for side, title, top in (("bottom", "longitude (°)", 180), ("left", "latitude (°)", 90)):
            plot.getAxis(side).setTextPen(colours.text().color())
            plot.getAxis(side).setTicks([[(value, str(value)) for value in range(-top, top + 1, top // 2)]])
            plot.setLabel(side, title)
        self.path = plot.plot(pen=colours.highlight().color(), antialias=True)
        self._start = plot.plot(symbol="o", symbolSize=8, symbolBrush=colours.text().color())
        self.verdict = label(wrap=True)
        self.verdict.setMinimumHeight(3 * self.fontMetrics().height())
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.open_button = buttons.button(QDialogButtonBox.StandardButton.Open)

        grid = QGridLayout(self)
        grid.addWidget(self.verdict, 0, 0, 1, 2)
        grid.addLayout(form, 1, 0)
        grid.addWidget(plot, 1, 1)
        grid.addWidget(buttons, 2, 0, 1, 2)
        self._try()

    def _pick(self, key: str, text: str) -> None:
        self._set(key, _CHOICES[key].get(text))

    def _set(self, key: str, value: Any) -> None:
        self.audience = self.audience.model_copy(update={key: value} | ({"video": None} if key == "format" else {}))
        self._try()

    def _try(self) -> None:
        audience = self.audience
        self.open_button.setEnabled(False)
        report = partial(self._report, audience)
        self._tasks.start(lambda: open_dataset(audience.traces or "", audience).load(audience.video), report, report)

    def _report(self, audience: Audience, outcome: Recording | InputError) -> None:
        if not self._showing or audience is not self.audience:
            return
        if isinstance(outcome, InputError):
            self.path.setData([], [])
            self._start.setData([], [])
            if isinstance(outcome, AmbiguousTraces):
                among = f" ({', '.join(outcome.choices)})" * (outcome.key == "format")
                title = Audience.model_fields[outcome.key].title
                self.verdict.setText(f"This needs your word: {outcome.question}. Choose under “{title}”{among}.")
                self.choices[outcome.key].setFocus()
            else:
                self.verdict.setText(str(outcome))
            return
        trace = outcome.traces[0]
        longitude, latitude = trace.degrees[:: len(trace.time_s) // _PREVIEW_POINTS + 1].T
        self.path.setData(longitude, latitude, connect=np.abs(np.diff(longitude, append=longitude[-1])) < 180)
        self._start.setData(longitude[:1], latitude[:1])
        self.verdict.setText(
            f"Viewer {trace.name}, the first of {outcome.viewers}, starts at the dot and lasts "
            f"{np.ptp(trace.time_s):,.1f} s. Check that length, and the path: most people keep near the horizon."
        )
        for widget in list(self.choices.values())[1:]:
            widget.setEnabled(outcome.format == "table")
        self.open_button.setEnabled(True)

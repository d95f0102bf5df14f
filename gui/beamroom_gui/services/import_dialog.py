"""Asking how to read traces whose format, columns, units or axes are ambiguous, with a preview of each answer."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFormLayout, QGridLayout, QLineEdit, QWidget

from beamroom.common.errors import InputError
from beamroom.common.files import printable
from beamroom.scenario import Audience, Scenario, edited
from beamroom.video.dataset import open_dataset
from beamroom.video.formats import FORMATS
from beamroom.video.formats.format import AmbiguousTraces, UnreadPositions
from beamroom.video.text_table import number_in
from beamroom.video.traces import Recording
from beamroom_gui.widgets.controls import Choice, label
from beamroom_gui.worker import Worker

_UNSET = "as the file says"
_CHOICES = {
    "format": {name: name for name in FORMATS},
    "angle_unit": {"degrees": "deg", "radians": "rad"},
    "time_unit": {"seconds": "s", "milliseconds": "ms", "microseconds": "us", "nanoseconds": "ns"},
    "position_unit": {"metres": "m", "centimetres": "cm", "millimetres": "mm", "inches": "in", "feet": "ft"},
    "axes": {
        "Unity: z ahead, y up, x right": "unity",
        "OpenGL: −z ahead, y up, x right": "opengl",
        "z up: x ahead, y left": "z-up",
        "Unreal: x ahead, y right, z up": "unreal",
        "OpenCV: z ahead, y down, x right": "opencv",
        "TUM, EuRoC: camera along z, world z up": "z-up-camera",
    },
    "orientation": {"the angles": "angles", "the quaternion": "quaternion", "the direction": "direction"},
    "quaternion_order": {"x, y, z, w": "xyzw", "w, x, y, z": "wxyz"},
    "pitch_from": {"the horizon": "horizon", "the top: level is 90°": "top", "the bottom: level is 90°": "bottom"},
}
_TYPED = ("columns", "frame_rate")
_PREVIEW_POINTS = 3000


def _read(audience: Audience) -> Recording:
    edited(Scenario(), {f"audience.{key}": getattr(audience, key) for key in _TYPED})  # refuses a bad value
    return open_dataset(audience.traces or "", audience).load(audience.video)


class ImportDialog(QDialog):
    def __init__(self, parent: QWidget, audience: Audience, file_work: Worker) -> None:
        super().__init__(parent)
        self.audience = audience
        self._file_work = file_work
        self._showing = True
        self.setWindowTitle(f"How to read {printable(Path(audience.traces or '').name)}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.finished.connect(self._stop_showing)
        self.verdict = label(wrap=True)
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.verdict.setMinimumHeight(6 * self.fontMetrics().height())
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.open_button = buttons.button(QDialogButtonBox.StandardButton.Open)
        grid = QGridLayout(self)
        grid.addWidget(self.verdict, 0, 0, 1, 2)
        grid.addLayout(self._make_form(), 1, 0)
        grid.addWidget(self._make_preview(), 1, 1)
        grid.addWidget(buttons, 2, 0, 1, 2)
        self._try()

    def _make_form(self) -> QFormLayout:
        audience = self.audience
        form = QFormLayout()
        self.choices: dict[str, Choice] = {}
        for key, options in _CHOICES.items():
            self.choices[key] = Choice({_UNSET: None, **options}, partial(self._set, key))
            self.choices[key].value = getattr(audience, key)
            form.addRow(str(Audience.model_fields[key].title), self.choices[key])
        self.typed = {key: QLineEdit(str(getattr(audience, key) or "")) for key in _TYPED}
        for key, line in self.typed.items():
            line.setPlaceholderText(_UNSET)
            line.setToolTip(str(Audience.model_fields[key].description))
            line.textEdited.connect(partial(self._type, key))
            form.addRow(str(Audience.model_fields[key].title), line)
        self.flips = {key: QCheckBox(str(Audience.model_fields[key].title)) for key in ("flip_yaw", "flip_pitch")}
        for key, box in self.flips.items():
            box.setChecked(getattr(audience, key))
            box.toggled.connect(partial(self._set, key))
            form.addRow("", box)
        return form

    def _make_preview(self) -> pg.PlotWidget:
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
        return plot

    def _stop_showing(self) -> None:
        self._showing = False

    def _type(self, key: str, text: str) -> None:
        if not text.strip():
            self._set(key, None)
        else:
            self._set(key, number_in(text) if key == "frame_rate" else text)

    def _set(self, key: str, value: Any) -> None:
        changes = {key: value}
        if key in ("format", "columns"):  # these decide what the videos are called
            changes["video"] = None
        self.audience = self.audience.model_copy(update=changes)
        self._try()

    def _try(self) -> None:
        audience = self.audience
        self.open_button.setEnabled(False)
        report = partial(self._report, audience)
        self._file_work.submit(partial(_read, audience), report, report)

    def _offer_table_choices(self, offered: bool) -> None:
        """Enable or disable what only a table needs. Naming the columns stays open, since it makes any file a table."""
        for key, widget in {**self.choices, **self.typed}.items():
            widget.setEnabled(offered or key in ("format", "columns"))

    def _ask(self, doubt: AmbiguousTraces | UnreadPositions) -> None:
        title = Audience.model_fields[doubt.key].title
        if doubt.key in self.typed:
            how = f"Type it under “{title}”, as in {doubt.example}"
        elif isinstance(doubt, AmbiguousTraces) and doubt.key == "format":
            how = f"Choose under “{title}” ({', '.join(doubt.choices)})"
        else:
            how = f"Choose under “{title}”"
        self.verdict.setText(f"This needs your word: {doubt.question}. {how}.")
        is_typing = any(line.hasFocus() for line in self.typed.values())
        if not is_typing:
            {**self.choices, **self.typed}[doubt.key].setFocus()

    def _report(self, audience: Audience, outcome: Recording | InputError) -> None:
        if not self._showing or audience is not self.audience:
            return
        if isinstance(outcome, InputError):
            self.path.setData([], [])
            self._start.setData([], [])
            self._offer_table_choices(True)
            if isinstance(outcome, AmbiguousTraces):
                self._ask(outcome)
            else:
                self.verdict.setText(str(outcome))
            return
        trace = outcome.traces[0]
        longitude, latitude = trace.degrees[:: len(trace.time_s) // _PREVIEW_POINTS + 1].T
        self.path.setData(longitude, latitude, connect=np.abs(np.diff(longitude, append=longitude[-1])) < 180)
        self._start.setData(longitude[:1], latitude[:1])
        summary = (
            f"Viewer {trace.name}, the first of {outcome.viewers}, starts at the dot and lasts "
            f"{np.ptp(trace.time_s):,.1f} s. Check that length, and the path: most people keep near the horizon."
        )
        self.verdict.setText("\n".join((summary, *outcome.notes)))
        self._offer_table_choices(outcome.format == "table")
        self.typed["frame_rate"].setEnabled(outcome.format in ("table", "cwi"))
        self.open_button.setEnabled(True)
        if doubt := next((note for note in outcome.notes if isinstance(note, UnreadPositions)), None):
            self._ask(doubt)
            self.verdict.setText(f"{self.verdict.text()} Until then the positions are not replayed, only the gaze.")

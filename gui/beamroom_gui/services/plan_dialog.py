"""Importing a floor plan: what to take and in which unit, with a preview of each answer."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QDoubleSpinBox, QFormLayout, QGridLayout, QLineEdit, QWidget

from beamroom.common.errors import InputError
from beamroom.common.files import printable
from beamroom.common.progress import cancelled_when
from beamroom.plans.choosing import Chosen, choose
from beamroom.plans.conversion import HEIGHT_RANGE_M, USUAL_HEIGHT_M, ImportedPlan, Options, convert, count_floors
from beamroom.plans.drawing import Drawing
from beamroom.plans.units import POSSIBLE_SIZE_M, UNIT_NAMES, UnitInDoubt, unit_name
from beamroom_gui.services.plan_parts import PlanParts
from beamroom_gui.services.plan_preview import PlanPreview, Sketch, sketch_of
from beamroom_gui.widgets.controls import Choice, label, shrinkable
from beamroom_gui.worker import Worker

BY_WIDTH = "width"
_PAUSE_MS = 150  # ticking a layer ticks all its blocks, and those are one change
_SIZE = (1080, 640)


class _Outcome(NamedTuple):
    result: ImportedPlan | InputError
    sketch: Sketch
    floors: int


def _read(path: Path) -> tuple[Drawing, Chosen]:
    from beamroom.plans.dxf_file import read_dxf

    drawing = read_dxf(path)
    return drawing, choose(drawing)


def _attempt(drawing: Drawing, chosen: Chosen, options: Options) -> _Outcome:
    try:
        imported = convert(drawing, chosen, options)
    except InputError as error:
        return _Outcome(error.with_traceback(None), sketch_of(drawing, chosen, None), count_floors(drawing, chosen))
    return _Outcome(imported, sketch_of(drawing, chosen, imported), imported.floors)


def _unless[Result](stop: threading.Event, work: Callable[[], Result]) -> Result:
    with cancelled_when(stop.is_set):
        return work()


def _typed_metres(text: str) -> float | None:
    try:
        return float(text.strip().removesuffix("m").replace(",", "."))
    except ValueError:
        return None


class PlanDialog(QDialog):
    chosen = Signal(object)  # the scenario that the preview showed

    def __init__(self, parent: QWidget, path: Path, file_work: Worker, may_replace: Callable[[], bool]) -> None:
        """`may_replace` asks about unsaved edits, while the choices made here can still be kept."""
        super().__init__(parent)
        self._may_replace = may_replace
        self.imported: ImportedPlan | None = None
        self._drawing: Drawing | None = None
        self._file_work = file_work
        self._stop = threading.Event()  # of the latest work
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._try)
        self.setWindowTitle(f"Import {printable(path.name)}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.finished.connect(self._drop_work)
        self.parts = PlanParts()
        self.parts.changed.connect(self._changed)
        self.preview = PlanPreview(self.palette())
        self.verdict = shrinkable(label("Reading the drawing…", "heading", wrap=True))
        self.notes = shrinkable(label(style="muted", wrap=True))
        self.notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.notes.setMinimumHeight(3 * self.fontMetrics().height())
        self._lay_out()
        self._submit(partial(_read, path), self._list_parts)

    def _lay_out(self) -> None:
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.import_button = buttons.addButton("Import", QDialogButtonBox.ButtonRole.AcceptRole)
        self.import_button.setDefault(True)
        self.import_button.setEnabled(False)
        buttons.accepted.connect(self._import)
        buttons.rejected.connect(self.reject)
        self.parts.setMinimumWidth(370)
        grid = QGridLayout(self)
        grid.addWidget(self.parts, 0, 0)
        grid.addLayout(self._make_form(), 1, 0, 2, 1)
        grid.addWidget(self.preview, 0, 1)
        grid.addWidget(self.verdict, 1, 1)
        grid.addWidget(self.notes, 2, 1)
        grid.addWidget(buttons, 3, 0, 1, 2)
        grid.setHorizontalSpacing(14)
        grid.setColumnStretch(1, 1)
        grid.setRowStretch(0, 1)
        self.resize(*_SIZE)

    def _make_form(self) -> QFormLayout:
        self.unit = Choice({}, self._choose_unit)
        self.width_m = QLineEdit(placeholderText="type it to set the scale")
        self.width_m.setToolTip("Of what is ticked, from left to right.")
        self.width_m.textEdited.connect(self._type_width)
        self.height_m = QDoubleSpinBox()
        self.height_m.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.height_m.setRange(*HEIGHT_RANGE_M)
        self.height_m.setValue(USUAL_HEIGHT_M)
        self.height_m.valueChanged.connect(self._changed)
        self.floor = Choice({}, self._changed, "Separate plans count from the top left.")
        self._form = form = QFormLayout()
        form.setSpacing(6)
        form.addRow("&Unit", self.unit)
        form.addRow("&Width (m)", self.width_m)
        form.addRow("&Height (m)", self.height_m)
        form.addRow("&Floor", self.floor)
        form.setRowVisible(self.floor, False)
        return form

    def _import(self) -> None:
        if (imported := self.imported) and self._may_replace():
            self.accept()
            self.chosen.emit(imported.scenario)

    def _drop_work(self) -> None:
        self._pause.stop()
        self._stop.set()

    def _submit[Result](self, work: Callable[[], Result], use: Callable[[Result], object]) -> None:
        self._stop = stop = threading.Event()

        def deliver(outcome: Result | InputError) -> None:
            if stop.is_set():
                return
            if isinstance(outcome, InputError):
                self.verdict.setText(str(outcome))
            else:
                use(outcome)

        self._file_work.submit(partial(_unless, stop, work), deliver, deliver)

    def _list_parts(self, found: tuple[Drawing, Chosen]) -> None:
        self._drawing = drawing = found[0]
        self.parts.fill(*found)
        stated = f"as the file says: {unit_name(drawing.metres_per_unit)}" if drawing.metres_per_unit else "choose…"
        units = {name: unit for unit, name in UNIT_NAMES.items()}
        self.unit.offer({stated: None, **units, "from the width below": BY_WIDTH}, None)
        if self.width_m.text():
            self.unit.value = BY_WIDTH
        self._changed()

    def _choose_unit(self, unit: str | None) -> None:
        if unit == BY_WIDTH:
            self.width_m.setFocus()
            self.width_m.selectAll()
        self._changed()

    def _type_width(self) -> None:
        self.unit.value = BY_WIDTH
        self._changed()

    def _changed(self, _: object = None) -> None:
        if self._drawing:
            self._drop_work()
            self.imported = None
            self.import_button.setEnabled(False)
            self.verdict.setText("Finding the walls…")
            self._pause.start()

    def _try(self) -> None:
        assert self._drawing
        by_width = self.unit.value == BY_WIDTH
        width_m = _typed_metres(self.width_m.text()) if by_width else None
        if by_width and not 0 < (width_m or 0) <= POSSIBLE_SIZE_M[1]:
            self.verdict.setText(f"Type the plan's width in metres, up to {POSSIBLE_SIZE_M[1]:.0f}.")
            self.notes.clear()
            return
        options = Options(
            unit=None if by_width else self.unit.value,
            width_m=width_m,
            height_m=self.height_m.value(),
            floor=self.floor.value,
        )
        self._submit(partial(_attempt, self._drawing, self.parts.chosen, options), self._show)

    def _offer_floors(self, count: int) -> None:
        floors = {f"plan {number} of {count}": number for number in range(1, count + 1)} if count > 1 else {}
        wanted = self.floor.value
        self.floor.offer({"all, side by side": None, **floors}, wanted)
        self._form.setRowVisible(self.floor, count > 1)
        if self.floor.value != wanted:  # other layers have fewer plans
            self._changed()

    def _show_width(self, width_m: float) -> None:
        if self.unit.value != BY_WIDTH:
            self.width_m.setText(f"{width_m:.2f}" if width_m else "")

    def _show(self, outcome: _Outcome) -> None:
        result = outcome.result
        self.preview.show_sketch(outcome.sketch)
        if isinstance(result, ImportedPlan):
            self.imported = result
            self.import_button.setEnabled(True)
            self._show_width(result.extent_m[0])
            self.verdict.setText(result.summary)
            self.notes.setText(" ".join(result.notes))
        elif isinstance(result, UnitInDoubt):
            self._show_width(0)
            self.verdict.setText("Choose the unit, or type the plan's width.")
            self.notes.setText(_sentence(result.doubt))
            if not self.width_m.hasFocus():
                self.unit.setFocus()
        else:
            self.verdict.setText(_sentence(str(result)))
            self.notes.clear()
        self._offer_floors(outcome.floors)


def _sentence(message: str) -> str:
    return f"{message[0].upper()}{message[1:]}."

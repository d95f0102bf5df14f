"""A form generated from the fields of one section of the scenario."""

import math
import re
from collections.abc import Callable
from functools import partial
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from PySide6.QtCore import QLocale, QSignalBlocker, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QValidator, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QGridLayout, QLineEdit, QSizePolicy, QWidget

from beamroom.scenario.fields import OneOf
from beamroom.scenario.keys import unit_of
from beamroom.video.text_table import number_in
from beamroom_gui.widgets.controls import Choice, label, row

Change = Callable[[str, Any], object]  # a dotted key within the section, and its new value
# What one press of an arrow key adds, by unit.
_STEPS = {"m": 0.1, "MHz": 100, "°": 5, "s": 0.1, "m/s": 0.1}
_OWN_STEPS = {"csi_error": 0.01, "thickness_m": 0.01, "opacity": 0.1}  # by the end of the key
_MIXED = "mixed"
_CHOSEN_BY_NAME = ("station",)  # numbers that count from 0, whose choices are given by `offer`


def _bare(annotation: Any) -> Any:
    """The type without its constraints, and without None."""
    while get_origin(annotation) in (Annotated, Union, UnionType):
        annotation = get_args(annotation)[0]
    return annotation


def _number(text: str) -> float | None:
    return value if math.isfinite(value := number_in(text)) else None


def title_width(widget: QWidget) -> int:
    """Of a form's first column, in pixels."""
    return widget.fontMetrics().horizontalAdvance("Walking speed (m/s) ")


class NumberBox(QDoubleSpinBox):
    """Takes any number: the scenario does the refusing, and says why. A decimal comma is a decimal point."""

    def __init__(self, step: float = 1, whole: bool = False, entered: Callable[[Any], object] = lambda _: None) -> None:
        super().__init__(decimals=9, singleStep=step, minimum=-1e15, maximum=1e15)
        self._entered = entered
        self.setKeyboardTracking(False)
        self.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.setLocale(QLocale.c())
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.valueChanged.connect(lambda value: entered(int(value) if whole and value.is_integer() else value))

    def textFromValue(self, value: float) -> str:
        return "" if value == self.minimum() else f"{value + 0.0:.15g}"

    def valueFromText(self, text: str) -> float:
        return self.value() if (value := _number(text)) is None else value

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return QValidator.State.Intermediate if _number(text) is None else QValidator.State.Acceptable, text, position

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter and Esc give the keyboard back to the window, so that Space plays and Ctrl+Z undoes."""
        text = self.text()
        entering = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (entering or event.key() == Qt.Key.Key_Escape):
            super().keyPressEvent(event)
            return
        if not entering or _number(text) is None:
            self.lineEdit().setText(self.textFromValue(self.value()))
        self.clearFocus()
        if entering and text.strip() and _number(text) is None:
            self._entered(text)  # for the scenario to refuse, with its reason

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if _number(self.text()) is None:
            self.lineEdit().setText(self.textFromValue(self.value()))
        super().focusOutEvent(event)

    def fixup(self, text: str) -> str:
        return text

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()

    def show_value(self, value: float | None) -> None:
        """None stands for several values that differ, or in a box that is switched off, for no value."""
        self.lineEdit().setPlaceholderText(_MIXED if value is None and self.isEnabled() else "")
        value = self.minimum() if value is None else value
        if value != self.value() and not (self.hasFocus() and self.lineEdit().isModified()):
            with QSignalBlocker(self):
                self.setValue(value)


class Tick(QCheckBox):
    def __init__(self, entered: Callable[[bool], object]) -> None:
        super().__init__()
        self.clicked.connect(lambda is_on: entered(is_on))


class Form(QWidget):
    def __init__(self, section: type[BaseModel], keys: list[str], change: Change) -> None:
        super().__init__()
        self.editors: dict[str, list[Any]] = {}
        self.switches: dict[str, QCheckBox] = {}
        self._titles: dict[str, QWidget] = {}
        self._change = change
        self._values: dict[str, Any] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(1, 1)
        grid.setColumnMinimumWidth(0, title_width(self))
        for key in keys:
            self._add(grid, key, section.model_fields[key])

    def _add(self, grid: QGridLayout, key: str, field: FieldInfo) -> None:
        kind = _bare(field.annotation)
        unit = unit_of(key)
        for listed in field.metadata:
            if isinstance(listed, OneOf):
                kind = Literal[tuple(listed.names)]
        step = next((step for end, step in _OWN_STEPS.items() if key.endswith(end)), _STEPS.get(unit, 1))
        text = f"{field.title} ({unit})" if unit else str(field.title)
        title: QWidget = label(text, "muted")
        if field.default is None:
            title = self.switches[key] = QCheckBox(text)
            self.switches[key].clicked.connect(lambda on: self._change(key, self._values[key] if on else None))
        self._titles[key] = title
        editors = self.editors[key] = self._editors(key, kind, step)
        for widget in (title, *editors):
            widget.setToolTip((field.description or "").replace("`", ""))
            widget.setAccessibleName(text)
        line = grid.rowCount()
        if len(editors) > 2 or any(isinstance(editor, QLineEdit) for editor in editors):
            grid.addWidget(title, line, 0, 1, 2)
            grid.addLayout(row(*editors), line + 1, 0, 1, 2)
        else:
            grid.addWidget(title, line, 0)
            grid.addLayout(row(*editors), line, 1)

    def _editors(self, key: str, kind: Any, step: float) -> list[Any]:
        parts = get_args(kind)
        if key in _CHOSEN_BY_NAME:
            return [Choice((), partial(self._change, key))]
        if get_origin(kind) is Literal:
            return [Choice(parts, partial(self._change, key))]
        if kind is bool:
            return [Tick(partial(self._change, key))]
        if get_origin(kind) is not tuple:
            return [NumberBox(step, whole=kind is int, entered=partial(self._change, key))]
        if parts[-1] is Ellipsis:
            line = QLineEdit()
            line.editingFinished.connect(lambda: self._enter_list(key, line))
            line.returnPressed.connect(line.clearFocus)
            return [line]

        def enter(index: int, value: float) -> None:
            self._change(key, [*self._values[key][:index], value, *self._values[key][index + 1 :]])

        return [NumberBox(step, entered=partial(enter, index)) for index in range(len(parts))]

    def _enter_list(self, key: str, line: QLineEdit) -> None:
        """Enter a list of numbers. Commas separate, unless spaces or semicolons do and the comma is between digits."""
        text = line.text().strip(" []")
        edited = line.isModified()
        line.setModified(False)
        words = re.split(r",?[\s;]+" if re.search(r"\d[\s;]", text) else r"[\s,]+", text)
        if edited:
            self._change(key, [word if _number(word) is None else _number(word) for word in words if word])

    def offer(self, key: str, names: list[str]) -> None:
        for choice in self.editors.get(key, ()):
            choice.offer({name: number for number, name in enumerate(names)}, None)

    def show_row(self, key: str, is_shown: bool) -> None:
        if key in self.editors:
            for widget in (self._titles[key], *self.editors[key]):
                widget.setVisible(is_shown)

    def show_values(self, section: BaseModel, effective: dict[str, Any]) -> None:
        """Show the section's values. `effective` overrides them, and stands in for those that are unset."""
        for key, editors in self.editors.items():
            stored = getattr(section, key)
            value = self._values[key] = effective.get(key, stored)
            if key in self.switches:
                self.switches[key].setChecked(stored is not None)
            for index, editor in enumerate(editors):
                editor.setEnabled(stored is not None or key not in self.switches)
                if isinstance(editor, Choice):
                    editor.value = value
                    if value is None:
                        editor.setPlaceholderText(_MIXED if editor.isEnabled() else "")
                        editor.setCurrentIndex(-1)
                elif isinstance(editor, Tick):
                    editor.setChecked(value)
                elif isinstance(editor, NumberBox):
                    editor.show_value(value[index] if len(editors) > 1 else value)
                elif not editor.isModified() and editor.text() != (text := " ".join(f"{v:g}" for v in value)):
                    editor.setText(text)

"""Going from one wall, partition or opening to another, of which there may be too many to list."""

from functools import partial

from PySide6.QtWidgets import QToolButton, QWidget

from beamroom.scenario.parts import count_of
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import label, row
from beamroom_gui.widgets.form import NumberBox
from beamroom_gui.widgets.theme import Theme, asset_icon


class Stepper(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.number = NumberBox(whole=True, entered=self._go_to)
        self.number.setAccessibleName("Number")
        self._count = label(style="muted")
        self.buttons = {"back": QToolButton(), "forward": QToolButton()}
        for button, step, words in zip(self.buttons.values(), (-1, 1), ("Previous", "Next"), strict=True):
            button.setToolTip(words)
            button.setAccessibleName(words)
            button.clicked.connect(partial(self._step, step))
        layout = row(label("Number", "muted"), self.number, self._count, *self.buttons.values())
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def _step(self, step: int, _checked: bool = False) -> None:
        if part := self._session.selection.part:
            count = count_of(self._session.document.scenario.geometry, part.kind)
            self._go_to((part.number + step) % count + 1)

    def _go_to(self, number: object) -> None:
        part = self._session.selection.part
        if part and isinstance(number, int):
            count = count_of(self._session.document.scenario.geometry, part.kind)
            self._session.selection.select(part._replace(number=min(max(number, 1), count) - 1))

    def restyle(self, theme: Theme) -> None:
        for name, button in self.buttons.items():
            button.setIcon(asset_icon(name, theme.text))

    def redraw(self) -> None:
        part = self._session.selection.part
        self.setVisible(part is not None and part.kind != "corners")
        if part:
            self.number.show_value(part.number + 1)
            self._count.setText(f"of {count_of(self._session.document.scenario.geometry, part.kind):,}")

"""What the tool windows share: a form on the left, a result on the right, and a job underneath."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFormLayout,
    QFrame,
    QGridLayout,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import button, label, row, scrolling
from beamroom_gui.widgets.job_bar import JobBar
from beamroom_gui.widgets.theme import Theme


def count_box(value: int, least: int, most: int, tip: str = "") -> QSpinBox:
    box = QSpinBox(minimum=least, maximum=most, value=value)
    box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
    box.setToolTip(tip)
    return box


class Table(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)

    def show_rows(self, rows: Iterable[Iterable[str]]) -> None:
        """Fill the table. The first row is the header."""
        header, *body = map(list, rows)
        self.setColumnCount(len(header))
        self.setRowCount(len(body))
        self.setHorizontalHeaderLabels(header)
        for line, cells in enumerate(body):
            for column, text in enumerate(cells):
                self.setItem(line, column, QTableWidgetItem(text))
        self.resizeColumnsToContents()


class ToolWindow(QWidget):
    """A window above the one that `dialogs` has. Closing it stops its job."""

    def __init__(
        self, session: Session, dialogs: Dialogs, title: str, about: str, when_stopped: str = "Stopped."
    ) -> None:
        super().__init__(dialogs.parent, Qt.WindowType.Window)
        self.session = session
        self.dialogs = dialogs.over(self)
        self.job = JobBar(style="panel", when_stopped=when_stopped)
        self.setWindowTitle(f"{title} – Beamroom")
        self.fields = QFrame()
        self.right = QVBoxLayout()
        side = QFrame()
        result = QFrame()
        for frame in (self.fields, side, result):
            frame.setObjectName("panel")
        self.form = QFormLayout(self.fields)
        self.form.setContentsMargins(12, 10, 12, 4)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.form.addRow(label(about, "muted", wrap=True))
        self.start_button = button("&Start", self.start, main=True)
        self.buttons = row(self.start_button, margins=(12, 4, 12, 10), spacing=8)
        column = QVBoxLayout(side)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(scrolling(self.fields), 1)
        column.addLayout(self.buttons)
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 46)
        result.setLayout(self.right)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(1)
        grid.addWidget(side, 0, 0)
        grid.addWidget(result, 0, 1)
        grid.addWidget(self.job, 1, 0, 1, 2)
        grid.setRowStretch(0, 1)
        self.job.worker.busy_changed.connect(self._lock)
        self.resize(1160, 660)

    def _lock(self, running: bool) -> None:
        self.fields.setEnabled(not running)
        self.start_button.setEnabled(not running)

    def _go_to_main_window(self) -> None:
        if parent := self.parentWidget():
            parent.activateWindow()

    def start(self) -> None:
        raise NotImplementedError

    def restyle(self, theme: Theme) -> None:
        raise NotImplementedError

    def closeEvent(self, event: QCloseEvent) -> None:
        self.job.worker.cancel()

    def shut_down(self) -> None:
        self.job.worker.shut_down()
        self.close()

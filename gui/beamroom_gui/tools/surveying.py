"""The window that checks the open room against a site survey."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent

from beamroom.common.files import printable
from beamroom.io.points import read_points
from beamroom.planning.survey import Survey, survey
from beamroom.planning.survey_files import PLOT_KINDS, save_plot, save_table
from beamroom.simulation.scene import with_room
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.state.session import Session
from beamroom_gui.tools.tool_window import Table, ToolWindow
from beamroom_gui.widgets.chart_view import ChartView
from beamroom_gui.widgets.controls import Choice, button, label, row, shrinkable, signed, smaller
from beamroom_gui.widgets.theme import Theme

_ABOUT = (
    "Compares the signal that you measured with what the open room predicts. The survey is a CSV file with the columns "
    "x_m, y_m, z_m and, say, rssi_dbm. The result follows your edits of the room."
)
_BY_ITS_TITLE = {"By its title": None}
_UNITS = _BY_ITS_TITLE | {"Received power (dBm)": "dBm", "Path gain (dB)": "dB"}
_TITLES = {
    "x_m": "x (m)",
    "y_m": "y (m)",
    "z_m": "z (m)",
    "gain_db": "Path gain (dB)",
    "predicted_dbm": "Predicted (dBm)",
    "measured_dbm": "Measured (dBm)",
    "measured_db": "Measured (dB)",
    "difference_db": "Difference (dB)",
}
_SETTLE_MS = 150  # after an edit
_MOST_ROWS = 300
_MOST_DOTS = 2000


class _AgreementPlot(ChartView):
    """Measured against predicted."""

    survey: Survey | None = None

    def restyle(self, theme: Theme) -> None:
        super().restyle(theme)
        self.show_survey(self.survey)

    def show_survey(self, found: Survey | None, empty: str | None = None) -> None:
        self.survey = found
        self.show_chart(None, empty)
        if not (found and found.agreement and found.points.signal):
            return
        theme, ends = self.theme, found.span
        every = -(-found.agreement.points // _MOST_DOTS)
        predicted, measured = (values[::every] for values in found.pairs)
        self.plot.clear()
        self.plot.showGrid(x=True, y=True, alpha=1)
        self.plot.plot(ends, ends, pen=self._pen(theme.text), antialias=True)
        dashes = self._pen(theme.muted)
        dashes.setStyle(Qt.PenStyle.DashLine)
        self.plot.plot(ends, ends + found.agreement.bias_db, pen=dashes, antialias=True)
        self.plot.addItem(pg.ScatterPlotItem(predicted, measured, size=6, pen=None, brush=theme.accent))
        self.plot.setRange(xRange=ends, yRange=ends, padding=0)
        self._label("bottom", f"Predicted ({found.points.signal.unit})")
        self._label("left", f"Measured ({found.points.signal.unit})")
        thinned = f" One point in {every} is drawn." if every > 1 else ""
        self.legend.setText(f"On the solid line the two are equal. The dashed one adds the bias.{thinned}")
        self.note.hide()
        self.legend.show()
        self.plot.show()


def _table_rows(found: Survey) -> list[list[str]]:
    """The header and the first rows, with the greatest differences first."""
    order = np.argsort(-np.abs(found.difference_db), kind="stable")[:_MOST_ROWS]
    columns = found.columns
    body = [
        [str(found.points.numbers[n])]
        + [signed(column[n], 2) if np.isfinite(column[n]) else "none" for column in columns.values()]
        for n in order
    ]
    return [["Line", *(_TITLES[name] for name in columns)], *body]


class Surveying(ToolWindow):
    def __init__(self, session: Session, dialogs: Dialogs) -> None:
        super().__init__(session, dialogs, "Check against a site survey", _ABOUT)
        self.path: Path | None = None
        self.survey: Survey | None = None
        self.start_button.setText("&Open a survey…")
        self.file_name = shrinkable(label("None yet"))
        self.column = Choice(_BY_ITS_TITLE, lambda _: self.check())
        self.column.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.unit = Choice(_UNITS, lambda _: self.check())
        self.notes = shrinkable(label(wrap=True))
        self.form.addRow("File", self.file_name)
        self.form.addRow("Measured column", self.column)
        self.form.addRow("It holds", self.unit)
        self.form.addRow(self.notes)

        self.headline = shrinkable(label(wrap=True))
        self.headline.setFont(smaller(self.font(), 1.3, bold=True))
        self.method = shrinkable(label(style="muted", wrap=True))
        self.chart = _AgreementPlot()
        self.table = Table()
        self.table_button = button("Save &table…", self.save_table)
        self.plot_button = button("Save &plot…", self.save_plot)
        top = row(self.headline, self.table_button, self.plot_button, spacing=8)
        top.setStretch(0, 1)
        self.right.addLayout(top)
        self.right.addWidget(self.method)
        self.right.addWidget(self.chart, 2)
        self.right.addWidget(self.table, 1)
        self._clear("Open a survey to begin.")

        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settling.timeout.connect(self.check)
        self._is_stale = False
        session.document.scene_replaced.connect(self._follow)

    def restyle(self, theme: Theme) -> None:
        self.chart.restyle(theme)

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self.check()

    def start(self) -> None:
        if path := self.dialogs.choose_file("Open a site survey", "Tables (*.csv *.tsv *.txt);;All files (*)"):
            self.open(path)

    def open(self, path: Path) -> None:
        self.path = path
        self.file_name.setText(printable(path.name))
        self.column.offer(_BY_ITS_TITLE, None)
        self.unit.value = None
        self._clear("")
        self.check()

    def _follow(self) -> None:
        if self.path:
            self._mark_stale()
            if self.isVisible():
                self._settling.start()

    def _mark_stale(self) -> None:
        self._is_stale = True
        if self.survey:
            self.headline.setText("Out of date")
        for each in (self.table_button, self.plot_button):
            each.setEnabled(False)

    def check(self) -> None:
        """Read the file, and trace the room as it now is."""
        if self.path is None:
            return
        scene, path, column, unit = self.session.document.scene, self.path, self.column.value, self.unit.value

        def work() -> Survey:
            return survey(with_room(scene).scenario, read_points(path, column, unit))

        self._mark_stale()
        self.job.worker.submit(work, self._show, lambda _: self._clear("There is no result; the reason is below."))

    def _clear(self, words: str) -> None:
        self.survey = None
        self.notes.clear()
        self.chart.show_survey(None, words)
        for part in (self.headline, self.method, self.table, self.table_button, self.plot_button):
            part.hide()

    def _show(self, found: Survey) -> None:
        if self._settling.isActive():  # the room has changed again
            return
        self.survey = found
        self._is_stale = False
        self.column.offer(_BY_ITS_TITLE | {title: title for title in found.points.other_columns}, self.column.value)
        self.headline.setText(str(found.agreement or "No point is compared"))
        self.method.setText(found.method)
        notes = found.notes.copy()
        if len(found.gain_db) > _MOST_ROWS:
            notes.append(f"The table shows {_MOST_ROWS} of {len(found.gain_db):,} points. Save it to have them all.")
        self.notes.setText("\n\n".join(notes))
        self.chart.show_survey(found, "A plot needs a measured signal, at points that a path reaches.")
        self.table.show_rows(_table_rows(found))
        self.table_button.setEnabled(True)
        self.plot_button.setEnabled(found.agreement is not None)
        for part in (self.headline, self.method, self.table, self.table_button, self.plot_button):
            part.show()

    def save_table(self) -> None:
        self._save("Save the table", {".csv": "Table"}, save_table)

    def save_plot(self) -> None:
        self._save("Save the plot", PLOT_KINDS, save_plot)

    def _save(self, title: str, kinds: dict[str, str], write: Callable[[Survey, Path], None]) -> None:
        found = self.survey
        if not (found and self.path):
            return
        target = self.dialogs.choose_target(title, kinds, f"{self.path.stem}-checked")  # it asks before replacing
        if target:
            self.job.start("Saving", partial(write, found, target), lambda _: self.job.say(f"Saved {target}."))

    def shut_down(self) -> None:
        self._settling.stop()
        super().shut_down()

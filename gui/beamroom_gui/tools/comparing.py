"""Comparisons and sweeps of the open scene, with a plot that fills in as runs finish."""

import time
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, get_args

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QSizePolicy,
    QWidget,
)

from beamroom.api.experiments import load_results
from beamroom.common import progress
from beamroom.common.errors import InputError
from beamroom.experiments import running
from beamroom.experiments.charts import caption, chart_of
from beamroom.experiments.experiment import MAX_SLOTS, Experiment
from beamroom.experiments.folder import USUAL_METRICS, begin, save_results, usual_folder
from beamroom.experiments.parsing import parse_values, parse_variant
from beamroom.experiments.results import Results
from beamroom.model.metrics import METRICS
from beamroom.model.objectives import OBJECTIVES
from beamroom.model.schemes import Scheme
from beamroom.numeric.compiling import cache_folder
from beamroom.scenario.keys import number_keys
from beamroom.solvers.registry import DEFAULT, solver_named
from beamroom.solvers.settings import Phases, objectives_for
from beamroom.solvers.solver import Solver
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.services.solver_choice import Solvers
from beamroom_gui.state.session import Session
from beamroom_gui.tools.tool_window import Table, ToolWindow, count_box
from beamroom_gui.widgets.chart_view import ChartView
from beamroom_gui.widgets.controls import Choice, button, label, literal_text, row, shrinkable, smaller
from beamroom_gui.widgets.theme import Theme

_NOTHING = "nothing"
_REDRAW_S = 0.3
_TABLE_ROWS = 200


def _run(experiment: Experiment, store: Path) -> Results:
    """Run the experiment, or go on with it, and report its results as they grow."""
    description, runs = experiment.plan()
    journal = begin(store / usual_folder(description), description, None, force=True)
    reported_at = 0.0
    try:
        for _ in running.results_as_they_come(description, runs, journal):
            if time.perf_counter() - reported_at > _REDRAW_S:
                progress.report(Results(description, dict(journal.results)))
                reported_at = time.perf_counter()
    finally:  # a run that is stopped shows what it has finished
        results = Results(description, dict(journal.results))
        progress.report(results)
    return results


class Ticks(QWidget):
    """Choices of which any number may be ticked."""

    changed = Signal()

    def __init__(self, choices: Iterable[str], ticked: Iterable[str], across: int = 3) -> None:
        super().__init__()
        self.boxes: dict[str, QCheckBox] = {}
        self._across = across
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 2, 0, 2)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.offer(choices)
        for name in ticked:
            self.boxes[name].setChecked(True)

    def offer(self, choices: Iterable[str]) -> None:
        for name in choices:
            if name not in self.boxes:
                line, column = divmod(len(self.boxes), self._across)
                self.boxes[name] = QCheckBox(literal_text(name))
                self.boxes[name].toggled.connect(self.changed)
                self._grid.addWidget(self.boxes[name], line, column)

    def allow(self, choices: Collection[str]) -> None:
        """Grey out the others, which then do not count as ticked."""
        for name, box in self.boxes.items():
            box.setEnabled(name in choices)

    @property
    def ticked(self) -> list[str]:
        return [name for name, box in self.boxes.items() if box.isChecked() and box.isEnabled()]


class Comparing(ToolWindow):
    def __init__(self, session: Session, dialogs: Dialogs, solvers: Solvers) -> None:
        about = "Runs the open scene with everything that is ticked, all on the same draws."
        when_stopped = "Stopped. Start goes on from the runs that are finished."
        super().__init__(session, dialogs, "Compare and sweep", about, when_stopped)
        self._on_offer = solvers
        self.store = cache_folder().parent / "experiments"  # so that a run resumes even after a crash
        self.results: Results | None = None
        self.solvers = Ticks(solvers.named, [DEFAULT.name], across=2)
        self.schemes = Ticks(get_args(Scheme), Solver.schemes)
        self.objectives = Ticks(OBJECTIVES, [session.solving.settings.objective], across=2)
        self.phases = Ticks(get_args(Phases), ["optimised"])
        self.solvers.changed.connect(self._offer_what_is_supported)
        self.variants = QPlainTextEdit(tabChangesFocus=True)
        self.variants.setPlaceholderText("One to a line, such as\nlouder: radio.power_dbm=36")
        self.variants.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.variants.setFixedHeight(4 * self.fontMetrics().height() + 12)
        self.key = QComboBox(editable=True)
        self.values = QLineEdit(placeholderText="20, 25, 30  or  20:30:5")
        self.key.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.key.setMaxVisibleItems(20)
        self.key.currentTextChanged.connect(lambda _: self.values.setEnabled(self._swept_key is not None))
        self.replicates = count_box(10, 2, 10_000, "Each has its own seed, viewers and start time")
        self.slots = count_box(20, 1, MAX_SLOTS, "In each replicate")
        for title, field in {
            "Solvers": self.solvers,
            "Schemes": self.schemes,
            "Objectives": self.objectives,
            "IRS": self.phases,
            "Variants": self.variants,
            "Sweep": self.key,
            "Values": self.values,
            "Replicates": self.replicates,
            "Slots": self.slots,
        }.items():
            self.form.addRow(title, field)

        self.metrics = Choice(
            {metric.title: name for name, metric in METRICS.items()}, lambda _: self._draw(), "What to plot"
        )
        self.save_button = button("Save &figures…", self.save)
        self.save_button.setEnabled(False)
        self.right.addLayout(row(self.metrics, None, button("&Open results…", self.open), self.save_button, spacing=8))
        self.chart = ChartView("Tick what to compare, choose a key to sweep if you like, and press Start.")
        self.table = Table()
        self.caption = shrinkable(label(style="muted", wrap=True))
        self.caption.setFont(smaller(self.font()))
        self.caption.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.right.addWidget(self.chart, 5)
        self.right.addWidget(self.caption)
        self.right.addWidget(self.table, 2)
        self.job.worker.yielded.connect(self._show)
        self.job.worker.busy_changed.connect(
            lambda on: self.save_button.setEnabled(not on and self.results is not None)
        )

    def showEvent(self, event: QShowEvent) -> None:
        self.solvers.offer(self._on_offer.named)
        key = self.key.currentText() or _NOTHING
        self.key.clear()
        self.key.addItems([_NOTHING, "users", "stations", "elements", *number_keys(self.session.document.scenario)])
        self.key.setCurrentText(key)

    def restyle(self, theme: Theme) -> None:
        self.chart.restyle(theme)

    def _offer_what_is_supported(self) -> None:
        """Only what every ticked solver supports."""
        solvers = [solver_named(self._on_offer.named[name]) for name in self.solvers.ticked]
        self.schemes.allow(set(self.schemes.boxes).intersection(*(solver.schemes for solver in solvers)))
        self.objectives.allow(set(OBJECTIVES).intersection(*map(objectives_for, solvers)))

    @property
    def _swept_key(self) -> str | None:
        typed = self.key.currentText().strip()
        return None if typed in ("", _NOTHING) else typed

    def start(self) -> None:
        key = self._swept_key
        store = self.store
        scene = self.session.document.scene
        settings = self.session.solving.settings
        lines = self.variants.toPlainText()
        values = self.values.text()
        options: dict[str, Any] = {name: getattr(settings, name) for name in ("effort", "device")}
        options |= {"replicates": self.replicates.value(), "slots": self.slots.value()}
        ticked: dict[str, Any] = {
            "solver": [self._on_offer.named[name] for name in self.solvers.ticked],
            "scheme": self.schemes.ticked,
            "objective": self.objectives.ticked,
            "phases": self.phases.ticked,
        }

        def work() -> Results:
            if not all(ticked.values()):
                raise InputError("Tick at least one solver, one scheme, one objective, and one setting of the IRS.")
            variants = [parse_variant(line) for line in lines.splitlines() if line.strip()]
            experiment = running.experiment_of(
                scene, variants, key, parse_values(values) if key else [None], **options | ticked
            )
            return _run(experiment, store)

        self.session.playback.set_playing(False)  # it would only take a core from the workers
        if ticked["objective"]:
            self.metrics.value = OBJECTIVES[ticked["objective"][0]].metric
        self.job.start("Preparing the runs", work, self._say_done)

    def _say_done(self, results: Results) -> None:
        self.job.say(" ".join(["Done.", *results.description["notes"]]))

    def _show(self, results: Results) -> None:
        self.results = results
        self._draw()

    def _draw(self) -> None:
        if results := self.results:
            chart = chart_of(results, self.metrics.value)
            self.chart.show_chart(chart)
            flag_keys = chart.flag_keys if results.key else []
            self.caption.setText("; ".join([caption(results), *flag_keys]))
            self.table.show_rows(results.table(list(dict.fromkeys([self.metrics.value, "served"])))[:_TABLE_ROWS])

    def save(self, folder: Path | None = None) -> None:
        results = self.results
        title = "A folder to make the results' folder in"
        if results and (chosen := folder or self.dialogs.choose_folder(title)):
            target = Path(chosen, usual_folder(results.description))
            metrics = [self.metrics.value, *USUAL_METRICS]
            self.job.start(
                "Drawing the figures",
                lambda: save_results(results, target, metrics),
                lambda _: self.job.say(f"The figures and tables are in {target}."),
            )

    def open(self, folder: Path | None = None) -> None:
        if chosen := folder or self.dialogs.choose_folder("Open results"):
            self.job.start("Reading", lambda: progress.report(load_results(chosen)))

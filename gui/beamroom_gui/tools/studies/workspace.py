"""What the studies' windows share: the settings, a live view that follows them, the scores, and export."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QShowEvent
from PySide6.QtWidgets import QFileDialog, QLayout, QTabWidget, QVBoxLayout, QWidget

from beamroom.common import jobs
from beamroom.common.errors import InputError
from beamroom.papers.studies.definition import Study, changed
from beamroom.papers.studies.model_file import load_model
from beamroom.papers.studies.running import Scoring, run_scoring
from beamroom.papers.studies.scores import Scores
from beamroom.papers.studies.trained import Model
from beamroom.plotting.chart import Chart
from beamroom_gui.services.tasks import Tasks
from beamroom_gui.tools.studies.plan import Drawing
from beamroom_gui.tools.tool_window import Table, ToolWindow, button
from beamroom_gui.views.inspector.form import Form
from beamroom_gui.widgets.chart_view import ChartView
from beamroom_gui.widgets.controls import Choice, finish_typing, label, shrinkable
from beamroom_gui.widgets.theme import DARK, Theme

if TYPE_CHECKING:
    from beamroom_gui.app.window import MainWindow

_EDITED = "edited"


def mark(view: ChartView, x: float) -> None:
    """A dashed upright line, until the chart is next drawn."""
    pen = pg.mkPen(view.theme.muted, style=Qt.PenStyle.DashLine)
    view.plot.addItem(pg.InfiniteLine(x, pen=pen), ignoreBounds=True)


class Workspace(ToolWindow):
    """A subclass fills `live`, and says how its content is worked out and shown."""

    def __init__(self, main: "MainWindow", study: Study, about: str) -> None:
        super().__init__(main, study.title, about, "Stopped.")
        self.study = study
        self.theme = DARK
        self.tasks = Tasks()
        self._outdated = False
        self.system: Any = study.system()
        self.model: Model = load_model(study)
        self.model_path: Path | None = None
        self.scores: Scores | None = None
        self._scored: Scoring | None = None
        self.presets = Choice(study.presets, self.use_preset, "Named settings")
        self.settings = Form(
            study.system, list(study.system.model_fields), lambda key, value: self.edit(**{key: value})
        )
        self.form.addRow(label("Preset", "muted"), self.presets)
        self.form.addRow(self.settings)
        self.start_button.setText("&Score all")
        self.start_button.setToolTip("Every method, on held-out draws")
        self._actions = [button("&Export…", self.export), button("&Weights…", self.open_model)]
        for each, tip in zip(self._actions, ("Scores, charts and their numbers", "From beamroom train"), strict=True):
            each.setToolTip(tip)
            self.buttons.addWidget(each)
            self.job.running_changed.connect(each.setDisabled)

        self.tabs = QTabWidget()
        self.table = Table()
        self.note = shrinkable(label(style="muted", wrap=True))
        self.score_chart = ChartView("Press Score all to set every method beside the others.")
        self.training = ChartView()
        self.live, scored = self._page("Live"), self._page("All methods")
        for part, stretch in ((self.score_chart, 1), (self.table, 1), (self.note, 0)):
            scored.addWidget(part, stretch)
        self.table.hide()
        self._page("Training").addWidget(self.training)
        self.training.show_chart(study.training_chart(self.model))
        self.right.addWidget(self.tabs)
        self.resize(1280, 690)
        self._show_settings()

    def _page(self, title: str) -> QVBoxLayout:
        self.tabs.addTab(page := QWidget(), title)
        layout = QVBoxLayout(page)
        layout.setContentsMargins(0, 8, 0, 0)
        return layout

    def add_live(self, *parts: tuple[QWidget | QLayout, int]) -> None:
        for part, stretch in parts:
            self.live.addLayout(part, stretch) if isinstance(part, QLayout) else self.live.addWidget(part, stretch)

    def live_work(self) -> Callable[[], Any]:
        """What to work out, off the GUI thread, for the present settings."""
        raise NotImplementedError

    def show_live(self, outcome: Any) -> None:
        raise NotImplementedError

    def live_charts(self) -> dict[str, Chart]:
        raise NotImplementedError

    def show_waiting(self, waiting: bool) -> None:
        """Whether the live figures belong to older settings."""

    @property
    def settled(self) -> bool:
        return not self.tasks.pending

    def refresh(self) -> None:
        """One piece of work runs at a time, and the newest settings follow it."""
        self._outdated = not self.settled
        if self.settled and self.isVisible():
            self.tasks.start(
                self.live_work(), partial(self._arrived, self.show_live), partial(self._arrived, self._refuse)
            )
        self.show_waiting(True)
        self._show_note()

    def _arrived(self, show: Callable[[Any], None], outcome: Any) -> None:
        show(outcome)
        if self._outdated:
            self.refresh()
        self.show_waiting(not self.settled)

    def _refuse(self, error: InputError) -> None:
        self.job.say(str(error), problem=True)

    def edit(self, **changes: Any) -> None:
        try:
            self._use(changed(self.system, **changes))
        except InputError as error:
            self._refuse(error)
            self._show_settings()

    def use_preset(self, name: str) -> None:
        if name != _EDITED:
            self._use(self.study.settings(name, {})[0])

    def _use(self, system: Any) -> None:
        self.system = system
        if not self.job.running:
            self.job.say("")
        self._show_settings()
        self.refresh()

    def _show_settings(self) -> None:
        names = [name for name in self.study.presets if self.study.settings(name, {})[0] == self.system]
        current = self.presets.currentText() if self.presets.currentText() in names else [*names, _EDITED][0]
        self.presets.offer([*self.study.presets, *[_EDITED] * (not names)], current)
        self.settings.show_values(self.system, {})

    def scoring(self) -> Scoring:
        return Scoring(self.study.name, self.system, self.model_path)

    def start(self, then: Callable[[], object] = lambda: None) -> None:
        finish_typing()
        scoring = self.scoring()

        def show(scores: Scores) -> None:
            self.scores = scores
            self._scored = scoring
            self.score_chart.show_chart(scores.chart())
            self.table.show_rows(scores.table())
            self.table.show()
            self._show_note()
            then()

        self.session.set_playing(False)  # it would only take a core from the worker
        self.tabs.setCurrentIndex(1)
        self.job.start("Starting", partial(jobs.run_apart, run_scoring, scoring), show)

    def _show_note(self) -> None:
        if self.scores:
            stale = self._scored != self.scoring()
            self.tabs.setTabText(1, "All methods" + " (older settings)" * stale)
            self.note.setText(" ".join([f"{self.scores.caption}.", *self.scores.notes]))

    def export(self, parent: Path | None = None) -> None:
        """Into a new folder, after scoring if the scores are not those of the present settings."""
        finish_typing()
        title = "A folder to make the results' folder in"
        name = self.study.name
        if not (chosen := parent or QFileDialog.getExistingDirectory(self, title, str(self.main.files.folder))):
            return

        def save() -> None:
            folder = next(p for n in count(1) if not (p := Path(chosen, name + f"-{n}" * (n > 1))).exists())
            scores = self.scores
            charts = self.live_charts() | {"training": self.study.training_chart(self.model)}
            assert scores
            self.job.start(
                "Drawing the figures",
                lambda: scores.save(folder, charts),
                lambda _: self.job.say(f"The results are in {folder}."),
            )

        save() if self._scored == self.scoring() else self.start(save)

    def open_model(self, path: Path | None = None) -> None:
        folder = str(self.main.files.folder)
        if chosen := path or QFileDialog.getOpenFileName(self, "Open weights", folder, "Model (*.safetensors)")[0]:
            try:
                self.model, self.model_path, self._scored = load_model(self.study, chosen), Path(chosen), None
            except InputError as error:
                self._refuse(error)
                return
            self.training.show_chart(self.study.training_chart(self.model))
            self.setWindowTitle(f"{self.study.title}, {Path(chosen).name} – Beamroom")
            self._use(self.model.system)

    def restyle(self, theme: Theme) -> None:
        self.theme = theme
        views: list[ChartView | Drawing] = [*self.findChildren(ChartView), *self.findChildren(Drawing)]
        for view in views:
            view.restyle(theme)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.tasks = Tasks()
            self.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        super().closeEvent(event)
        self.tasks.close()

"""What the studies' windows share: the settings, a live view that follows them, the scores, and export."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QShowEvent
from PySide6.QtWidgets import QLayout, QTabWidget, QVBoxLayout, QWidget

from beamroom.common import jobs
from beamroom.common.errors import InputError
from beamroom.papers.studies.definition import Study, changed
from beamroom.papers.studies.model_file import load_model
from beamroom.papers.studies.running import Scoring, run_scoring
from beamroom.papers.studies.scores import Scores
from beamroom.papers.studies.trained import Model
from beamroom.plotting.chart import Chart
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.state.session import Session
from beamroom_gui.tools.studies.plan import Drawing
from beamroom_gui.tools.tool_window import Table, ToolWindow
from beamroom_gui.widgets.chart_view import ChartView
from beamroom_gui.widgets.controls import Choice, button, finish_typing, label, shrinkable
from beamroom_gui.widgets.form import Form
from beamroom_gui.widgets.theme import DARK, Theme
from beamroom_gui.worker import Policy, Worker

_SCORES_TAB = 1


def mark(view: ChartView, x: float) -> None:
    """Draw a dashed upright line, until the chart is next drawn."""
    pen = pg.mkPen(view.theme.muted, style=Qt.PenStyle.DashLine)
    view.plot.addItem(pg.InfiniteLine(x, pen=pen), ignoreBounds=True)


def _unused_folder(parent: Path, name: str) -> Path:
    folder = parent / name
    numbers = count(2)
    while folder.exists():
        folder = parent / f"{name}-{next(numbers)}"
    return folder


class Workspace(ToolWindow):
    """A subclass fills `live`, and says how its content is worked out and shown."""

    def __init__(self, session: Session, dialogs: Dialogs, study: Study, about: str) -> None:
        super().__init__(session, dialogs, study.title, about)
        self.study = study
        self.theme = DARK
        self._live_worker = Worker("study", Policy.NEWEST_WINS)
        self._live_worker.returned.connect(self._receive_live)
        self._live_worker.failed.connect(self._receive_failure)
        self._is_outdated = False  # the settings have changed since the live work began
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
            self.job.worker.busy_changed.connect(each.setDisabled)

        self.tabs = QTabWidget()
        self.table = Table()
        self.note = shrinkable(label(style="muted", wrap=True))
        self.score_chart = ChartView("Press Score all to set every method beside the others.")
        self.training = ChartView()
        self.live = self._page("Live")
        scored = self._page("All methods")
        for part, stretch in ((self.score_chart, 1), (self.table, 1), (self.note, 0)):
            scored.addWidget(part, stretch)
        self.table.hide()
        self._page("Training").addWidget(self.training)
        self.training.show_chart(study.training_chart(self.model))
        self.right.addWidget(self.tabs)
        self.resize(1280, 690)
        self._show_settings()

    def _page(self, title: str) -> QVBoxLayout:
        page = QWidget()
        self.tabs.addTab(page, title)
        layout = QVBoxLayout(page)
        layout.setContentsMargins(0, 8, 0, 0)
        return layout

    def add_live(self, *parts: tuple[QWidget | QLayout, int]) -> None:
        for part, stretch in parts:
            if isinstance(part, QLayout):
                self.live.addLayout(part, stretch)
            else:
                self.live.addWidget(part, stretch)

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
        return not self._live_worker.busy

    def refresh(self) -> None:
        """Work out the live view again. Work that is under way is let finish, or a drag would show nothing."""
        self._is_outdated = not self.settled
        if self.settled and self.isVisible():
            self._live_worker.submit(self.live_work())
        self.show_waiting(True)
        self._show_note()

    def _receive_live(self, outcome: Any) -> None:
        self.show_live(outcome)
        self._catch_up()

    def _receive_failure(self, error: InputError) -> None:
        self.job.complain(error)
        self._catch_up()

    def _catch_up(self) -> None:
        if self._is_outdated:
            self.refresh()
        self.show_waiting(not self.settled)

    def edit(self, **changes: Any) -> None:
        try:
            self._use(changed(self.system, **changes))
        except InputError as error:
            self.job.complain(error)
            self._show_settings()

    def use_preset(self, name: str | None) -> None:
        if name is not None:
            self._use(self.study.settings(name, {})[0])

    def _use(self, system: Any) -> None:
        self.system = system
        if not self.job.running:
            self.job.clear()
        self._show_settings()
        self.refresh()

    def _show_settings(self) -> None:
        """Show the settings, and the name of a preset that they match."""
        presets: dict[str, str | None] = {name: name for name in self.study.presets}
        matching = [name for name in presets if self.study.settings(name, {})[0] == self.system]
        if not matching:
            self.presets.offer({**presets, "edited": None}, None)
        else:
            self.presets.offer(presets, self.presets.value if self.presets.value in matching else matching[0])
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

        self.session.playback.set_playing(False)  # it would only take a core from the worker
        self.tabs.setCurrentIndex(_SCORES_TAB)
        self.job.start("Starting", partial(jobs.run_apart, run_scoring, scoring), show)

    def _show_note(self) -> None:
        if self.scores:
            is_current = self._scored == self.scoring()
            self.tabs.setTabText(_SCORES_TAB, "All methods" if is_current else "All methods (older settings)")
            self.note.setText(" ".join([f"{self.scores.caption}.", *self.scores.notes]))

    def export(self, parent: Path | None = None) -> None:
        """Save the results in a new folder, after scoring if the scores are not those of the present settings."""
        finish_typing()
        chosen = parent or self.dialogs.choose_folder("A folder to make the results' folder in")
        if chosen is None:
            return

        def save() -> None:
            folder = _unused_folder(chosen, self.study.name)
            scores = self.scores
            charts = self.live_charts() | {"training": self.study.training_chart(self.model)}
            assert scores
            self.job.start(
                "Drawing the figures",
                lambda: scores.save(folder, charts),
                lambda _: self.job.say(f"The results are in {folder}."),
            )

        if self._scored == self.scoring():
            save()
        else:
            self.start(then=save)

    def open_model(self, path: Path | None = None) -> None:
        chosen = path or self.dialogs.choose_file("Open weights", "Model (*.safetensors)")
        if chosen is None:
            return
        try:
            self.model = load_model(self.study, chosen)
        except InputError as error:
            self.job.complain(error)
            return
        self.model_path = chosen
        self._scored = None
        self.training.show_chart(self.study.training_chart(self.model))
        self.setWindowTitle(f"{self.study.title}, {chosen.name} – Beamroom")
        self._use(self.model.system)

    def restyle(self, theme: Theme) -> None:
        self.theme = theme
        views: list[ChartView | Drawing] = [*self.findChildren(ChartView), *self.findChildren(Drawing)]
        for view in views:
            view.restyle(theme)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        super().closeEvent(event)
        self._live_worker.abandon()

    def shut_down(self) -> None:
        self._live_worker.shut_down()
        super().shut_down()

"""Scoring predictors of gaze on the open dataset, and training `learned` again on it. Both run in another process."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit

from beamroom.api.prediction import PredictionReport, score_predictors
from beamroom.common import jobs
from beamroom.common.errors import InputError, naming
from beamroom.common.outputs import WouldReplace
from beamroom.experiments.parsing import parse_values
from beamroom.plotting.chart import curve_chart
from beamroom.prediction.scoring import score_table
from beamroom.scenario import Scenario, edited
from beamroom.scenario.predictors import BUILT_IN_PREDICTORS, file_of
from beamroom.simulation.scene import with_room
from beamroom.training.gaze.recipe import GazeCheck, GazeRecipe
from beamroom.training.gaze.running import GazeReport, GazeTraining, train_gaze
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.services.predictor_choice import use_predictor
from beamroom_gui.state.session import Session
from beamroom_gui.tools.tool_window import Table, ToolWindow, count_box
from beamroom_gui.widgets.chart_view import ChartView
from beamroom_gui.widgets.controls import button, label, row, shrinkable
from beamroom_gui.widgets.theme import Theme

_LOOKAHEADS_MS = "100, 200, 500, 1000"


class PredictingWindow(ToolWindow):
    def __init__(self, session: Session, dialogs: Dialogs) -> None:
        about = (
            "Scores predictors of gaze on the main window's head traces, with its tiles and field of view. "
            "Each is given the margin at which it sends as many tiles as hold."
        )
        super().__init__(session, dialogs, "Score and train predictors", about)
        self.trained: Path | None = None
        self.audience = shrinkable(label(wrap=True))
        self.all_videos = QCheckBox("All the dataset's videos")
        self.all_videos.setChecked(True)
        self.lookaheads = QLineEdit(_LOOKAHEADS_MS)
        self.steps = count_box(GazeRecipe().steps, 1, 10**7, "Each is a batch of examples")
        self.file = QLineEdit(str(self.dialogs.folder / "my-predictor.safetensors"))
        self.form.addRow("Traces", self.audience)
        self.form.addRow("", self.all_videos)
        self.form.addRow("Lookaheads (ms)", self.lookaheads)
        self.form.addRow(label("Training", "heading"))
        self.form.addRow(
            label("Goes on from learned, and holds back the last fifth of each trace.", "muted", wrap=True)
        )
        self.form.addRow("Steps", self.steps)
        self.form.addRow("Save as", row(self.file, button("…", self._choose_file)))

        self.start_button.setText("&Score")
        self.train_button = button("&Train", self.train)
        self.use_button = button("&Use this model", self.use)
        self.use_button.setEnabled(False)
        self.buttons.addWidget(self.train_button)
        self.buttons.addWidget(self.use_button)
        self.chart = ChartView("Press Score to compare the predictors, or Train to fit one to these traces.")
        self.table = Table()
        self.right.addWidget(self.chart, 1)
        self.right.addWidget(self.table, 1)
        self.table.hide()
        self.job.button.setText("Stop")
        self.job.worker.yielded.connect(self._show_curve)
        self.job.worker.busy_changed.connect(self.train_button.setDisabled)
        session.document.edited.connect(self._show_audience)

    def restyle(self, theme: Theme) -> None:
        self.chart.restyle(theme)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_audience()

    def _show_audience(self) -> None:
        scene = self.session.document.scene
        self.audience.setText(scene.audience_label)
        self.all_videos.setEnabled(scene.recording is not None)

    def _choose_file(self) -> None:
        stem = Path(self.file.text()).stem
        if chosen := self.dialogs.choose_target("Save the model as", {".safetensors": "Model"}, stem):
            self.file.setText(str(chosen))

    def _scenario(self) -> Scenario:
        scenario = with_room(self.session.document.scene).scenario
        return edited(scenario, {"audience.video": None}) if self.all_videos.isChecked() else scenario

    def start(self) -> None:
        try:
            scenario = self._scenario()
            with naming("Lookaheads"):
                lookaheads_ms = parse_values(self.lookaheads.text())
        except InputError as error:
            self.job.complain(error)
            return
        own = [name for name in (scenario.video.predictor, str(self.trained)) if file_of(name)]
        predictors = list(dict.fromkeys([*BUILT_IN_PREDICTORS, *own]))
        scoring = partial(score_predictors, None, predictors, scenario=scenario)
        self.job.start("Starting", partial(jobs.run_apart, scoring, lookaheads_ms), self._show_scores)

    def _show_scores(self, report: PredictionReport) -> None:
        series: dict[str, dict[float, float]] = {}
        for score in report["scores"]:
            series.setdefault(score["predictor"], {})[score["lookahead_ms"]] = 100 * score["missed_view"]
        self.chart.show_chart(curve_chart("Lookahead (ms)", "Missed view at equal tiles (%)", series))
        self.table.show_rows(score_table(report["scores"]))
        self.table.show()
        self.job.say(" ".join([f"Scored on {report['audience']}.", *report["notes"]]))

    def _asked_training(self) -> GazeTraining | None:
        out = Path(self.file.text().strip().removesuffix(".safetensors") + ".safetensors").expanduser().resolve()
        training = GazeTraining(GazeRecipe(steps=self.steps.value()), out, self._scenario().audience)
        try:
            training.claim_outputs()
        except WouldReplace as refusal:
            return training._replace(force=True) if self.dialogs.may_replace(refusal) else None
        return training

    def train(self) -> None:
        try:
            training = self._asked_training()
        except InputError as error:
            self.job.complain(error)
            return
        if training:
            self.table.hide()
            self.job.start("Starting", partial(jobs.run_apart, train_gaze, training), self._finish_training)

    def _show_curve(self, curve: list[GazeCheck]) -> None:
        series = {"held-out loss": {check.step: check.loss for check in curve}}
        self.chart.show_chart(curve_chart("Step", "Loss on the traces' ends", series))

    def _finish_training(self, report: GazeReport) -> None:
        self.trained = Path(report["model"])
        self.use_button.setEnabled(True)
        [ends] = report["held_out"]
        self.table.show_rows(score_table(ends["scores"]))
        self.table.show()
        done = f"Done. The table is for {ends['audience']}, and the card is {report['card']}."
        self.job.say(" ".join([done, *report["notes"]]))

    def use(self) -> None:
        use_predictor(self.session, str(self.trained))
        self._go_to_main_window()

"""Training a policy in another process, with its curves drawn as it goes."""

from functools import partial
from pathlib import Path
from typing import get_args

from PySide6.QtWidgets import QFileDialog, QLineEdit

from beamroom.common import jobs
from beamroom.common.outputs import WouldReplace
from beamroom.plotting.chart import curve_chart
from beamroom.solvers.policies.recipe import Check, Method, recipe_from
from beamroom.training.policies import Training, TrainingReport, run_training
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.services.solver_choice import Solvers
from beamroom_gui.state.session import Session
from beamroom_gui.tools.tool_window import Table, ToolWindow, count_box
from beamroom_gui.widgets.chart_view import ChartView
from beamroom_gui.widgets.controls import Choice, button, row
from beamroom_gui.widgets.theme import Theme


def _cell(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)


class TrainingWindow(ToolWindow):
    def __init__(self, session: Session, dialogs: Dialogs, solvers: Solvers) -> None:
        about = "Trains on random rooms, and keeps the network that scores best on slots that it never trains on."
        when_stopped = "Stopped. The best so far is saved, and Start goes on from the last checkpoint."
        super().__init__(session, dialogs, "Train a policy", about, when_stopped)
        self._solvers = solvers
        self.curve: list[Check] = []
        self.trained: Path | None = None
        self.method = Choice(get_args(Method), self._choose_method)
        self.seed = count_box(0, 0, 2**31 - 1)
        self.episodes = count_box(1, 1, 10**7, "Each is a batch of slots")
        self.file = QLineEdit()
        self.form.addRow("Method", self.method)
        self.form.addRow("Seed", self.seed)
        self.form.addRow("Episodes", self.episodes)
        self.form.addRow("Save as", row(self.file, button("…", self._choose_file)))
        self._choose_method("grail")
        self.use_button = button("&Use this model", self.use)
        self.use_button.setEnabled(False)
        self.buttons.addWidget(self.use_button)
        self.chart = ChartView("Press Start, and the held-out scores appear here.")
        self.table = Table()
        self.right.addWidget(self.chart, 3)
        self.right.addWidget(self.table, 2)
        self.table.hide()
        self.job.button.setText("Stop")
        self.job.worker.yielded.connect(self._show)

    def restyle(self, theme: Theme) -> None:
        self.chart.restyle(theme)

    def _choose_method(self, method: str) -> None:
        self.episodes.setValue(recipe_from(method=method).episodes)
        if not self.file.isModified():
            self.file.setText(str(self.dialogs.folder / f"my-{method}.safetensors"))

    def _choose_file(self) -> None:
        keep = QFileDialog.Option.DontConfirmOverwrite  # an unfinished training there is resumed
        filters = "Model (*.safetensors)"
        chosen, _ = QFileDialog.getSaveFileName(self, "Save the model as", self.file.text(), filters, options=keep)
        if chosen:
            self.file.setText(chosen)
            self.file.setModified(True)

    def start(self) -> None:
        recipe = recipe_from(method=self.method.value, seed=self.seed.value(), episodes=self.episodes.value())
        self._out = Path(self.file.text().strip().removesuffix(".safetensors") + ".safetensors").expanduser().resolve()
        training = Training(recipe, self._out, self.session.solving.settings.device)
        try:
            training.checked()
        except WouldReplace as refusal:
            if not self.dialogs.may_replace(refusal):
                return
            training = training._replace(force=True)
        self.table.hide()
        self.job.start("Starting", partial(jobs.run_apart, run_training, training), self._finish)

    def _show(self, curve: list[Check]) -> None:
        self.curve = curve
        self.trained = self._out
        scores = {"utility, rounded down": "utility", "reward": "reward"}
        series = {name: {check.episode: getattr(check, field) for check in curve} for name, field in scores.items()}
        self.chart.show_chart(curve_chart("Episode", "Held-out score (1 is every tile at the top)", series))
        self.use_button.setEnabled(True)

    def _finish(self, report: TrainingReport) -> None:
        rows = report["held_out"]
        header = list(rows[0])
        self.table.show_rows([header, *(map(_cell, each.values()) for each in rows)])
        self.table.show()
        self.job.say(f"Done. The table gives utility as a share of fast's, and the card is {report['card']}.")

    def use(self) -> None:
        self._solvers.use(str(self.trained))
        self._go_to_main_window()

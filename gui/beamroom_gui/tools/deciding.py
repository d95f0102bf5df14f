"""The decision report's window."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QLineEdit, QVBoxLayout, QWidget

from beamroom.common.errors import InputError
from beamroom.planning.decision import Decision, decide
from beamroom.planning.draws import Design
from beamroom.planning.options import HARDWARE
from beamroom.planning.parsing import parse_counts, parse_price
from beamroom.planning.question import Question
from beamroom.plotting.chart import Chart, Point
from beamroom.scenario import Panel, edited
from beamroom_gui.tools.tool_window import Table, ToolWindow, button, count_box
from beamroom_gui.views.inspector.form import NumberBox
from beamroom_gui.widgets.chart_view import ChartView
from beamroom_gui.widgets.controls import finish_typing, label, row, shrinkable, smaller
from beamroom_gui.widgets.theme import Theme

if TYPE_CHECKING:
    from beamroom_gui.app.window import MainWindow

_HARDWARE = {
    "phase_bits": "Phase bits",
    "loss_db": "Reflection loss (dB)",
    "pilot_us": "Pilot length (µs)",
    "rate_cap": "Rate cap (bit/s/Hz)",
}


class Deciding(ToolWindow):
    def __init__(self, main: "MainWindow") -> None:
        about = "Tries each option at its own best place in the open room, and says what to buy, if anything."
        super().__init__(main, "What to buy", about, "Stopped.")
        self.decision: Decision | None = None
        scenario = self.session.scenario
        usual = Question()
        ladder = scenario.video.bitrates_mbps
        self.numbers = {key: NumberBox(1, False, lambda _: None) for key in ("target_mbps", *_HARDWARE)}
        for key, box in self.numbers.items():
            box.show_value(getattr(usual, key) or ladder[len(ladder) // 2])
        self.goal = count_box(round(100 * usual.goal), 1, 100)
        self.panels = QLineEdit(", ".join(map(str, usual.panels)), placeholderText="none")
        self.antennas = QLineEdit(", ".join(map(str, usual.antenna_counts(scenario))), placeholderText="no more")
        self.panels.setToolTip("Elements along a side")
        self.prices: dict[str, QLineEdit] = {}
        self.form.addRow(label("Goal", "heading"))
        self.form.addRow("Bitrate of one tile (Mbps)", self.numbers["target_mbps"])
        self.form.addRow("Part of the time (%)", self.goal)
        self.form.addRow(label("Options", "heading"))
        self.form.addRow("Panel sides", self.panels)
        self.form.addRow("Antennas", self.antennas)
        self.form.addRow(label("Realistic hardware", "heading"))
        for key, title in _HARDWARE.items():
            self.form.addRow(title, self.numbers[key])
        self.form.addRow(label("Prices, if you have them", "heading"))
        for line in (self.panels, self.antennas):
            line.textChanged.connect(self._offer_prices)
        self._offer_prices()

        self.headline = label()
        self.reason = shrinkable(label(wrap=True))
        self.headline.setFont(smaller(self.font(), 1.6, bold=True))
        self.chart = ChartView("Press Start. It takes about half a minute.")
        self.table = Table()
        self.save_button, self.use_button = (
            button("Save &report…", self.save),
            button("&Use the selected option", self.use),
        )
        self._answer = QWidget()
        words = QVBoxLayout(self._answer)
        words.setContentsMargins(0, 0, 0, 0)
        words.addLayout(row(self.headline, None, self.use_button, self.save_button, spacing=8))
        words.addWidget(self.reason)
        words.addWidget(self.table)
        self.right.addWidget(self._answer)
        self.right.addWidget(self.chart, 1)
        self._answer.hide()

    def restyle(self, theme: Theme) -> None:
        self.chart.restyle(theme)

    def _question(self, **more: Any) -> Question:
        return Question(parse_counts(self.panels.text()), parse_counts(self.antennas.text()), **more)

    def _offer_prices(self) -> None:
        try:
            names = self._question().names(self.session.scenario)[1:12]
        except InputError:  # still being typed
            return
        typed = {name: line.text() for name, line in self.prices.items()}
        for line in self.prices.values():
            self.form.removeRow(line)
        self.prices = {name: QLineEdit(typed.get(name, "")) for name in names}
        for name, line in self.prices.items():
            self.form.addRow(name.capitalize(), line)

    def start(self) -> None:
        finish_typing()
        design = Design(self.session.scene, self.session.settings)
        self._name = Path(self.session.document.name).stem
        try:
            prices = {name: parse_price(line.text()) for name, line in self.prices.items() if line.text().strip()}
            question = self._question(
                prices=prices, goal=self.goal.value() / 100, **{key: box.value() for key, box in self.numbers.items()}
            )
        except InputError as error:
            self.job.say(str(error), problem=True)
            return

        def work() -> tuple[Decision, list[list[str]]]:
            from beamroom.planning.report import words_of

            decision = decide(design, question)
            return decision, words_of(decision, self._name).table

        self.session.set_playing(False)
        self._answer.hide()
        self.chart.show_chart(None, "Placing and scoring each option…")
        self.job.start("Starting", work, lambda outcome: self._show(*outcome))

    def _show(self, decision: Decision, table: list[list[str]]) -> None:
        self.decision = decision
        for words, text in zip((self.headline, self.reason), decision.conclusion, strict=True):
            words.setText(text)
        self.table.show_rows([[textwrap.fill(title, 14) for title in table[0]], *table[1:]])
        self.table.setFixedHeight(
            self.table.horizontalHeader().sizeHint().height() + self.table.verticalHeader().length() + 12
        )
        self.table.selectRow([option is decision.choice() for option in decision.options].index(True))
        series = {
            hardware: [Point(option.name, option.figure(hardware, "time_at_target")) for option in decision.options]
            for hardware in HARDWARE[::-1]
        }
        self.chart.show_chart(
            Chart(" ", f"Time at {decision.target_mbps:g} Mbps a tile or more (fraction)", series, bars=True)
        )
        self._answer.show()
        self.job.say("* meets the goal on realistic hardware. The saved report states its assumptions and its limits.")

    def use(self) -> None:
        """Only what is bought and where it goes: the room keeps its own hardware settings."""
        if self.decision and self.table.currentRow() >= 0:
            option = self.decision.options[self.table.currentRow()]
            asked = self.decision.design.scenario
            flaws = (asked.irs[0] if asked.irs else Panel()).model_dump(include={"phase_bits", "loss_db"})
            panels = (
                [panel.model_dump() | flaws for panel in option.scenario.irs]
                if option.placed and option.placed.kind == "irs"
                else asked.irs
            )
            changes = {"base_station": option.scenario.base_station, "irs": panels}
            self.session.edit(f"Use “{option.name}”", lambda scenario: edited(scenario, changes))
            self.main.activateWindow()

    def save(self, path: Path | None = None) -> None:
        from beamroom.planning.report import save_report

        kinds = {".pdf": "PDF", ".html": "Web page"}
        if (decision := self.decision) and (
            target := path or self.main.files.ask_where("Save the report", kinds, "-report", self)
        ):
            asked = path is None  # `ask_where` has had the user's word on replacing that file
            self.job.start(
                "Saving",
                lambda: save_report(decision, self._name, target, force=asked),
                lambda _: self.job.say(f"Saved {target}."),
            )

"""The decision report's window."""

import textwrap
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QLineEdit, QVBoxLayout, QWidget

from beamroom.common.errors import InputError
from beamroom.planning.decision import Decision, decide
from beamroom.planning.draws import Design
from beamroom.planning.options import ANTENNAS, HARDWARE
from beamroom.planning.parsing import parse_counts, parse_price
from beamroom.planning.question import Question
from beamroom.plotting.chart import Chart, Point
from beamroom.scenario import Panel, edited
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.state.session import Session
from beamroom_gui.tools.tool_window import Table, ToolWindow, count_box
from beamroom_gui.widgets.chart_view import ChartView
from beamroom_gui.widgets.controls import button, finish_typing, label, row, shrinkable, smaller
from beamroom_gui.widgets.form import NumberBox
from beamroom_gui.widgets.theme import Theme

_MOST_PRICES = 11
_HEADER_LETTERS = 14  # on a line
_HARDWARE = {
    "phase_bits": "Phase bits",
    "loss_db": "Reflection loss (dB)",
    "pilot_us": "Pilot length (µs)",
    "rate_cap": "Rate cap (bit/s/Hz)",
}


class Deciding(ToolWindow):
    def __init__(self, session: Session, dialogs: Dialogs) -> None:
        about = "Tries each option at its own best place in the open room, and says what to buy, if anything."
        super().__init__(session, dialogs, "What to buy", about)
        self.decision: Decision | None = None
        scenario = self.session.document.scenario
        usual = Question()
        self.numbers = {key: NumberBox() for key in ("target_mbps", *_HARDWARE)}
        self.numbers["target_mbps"].show_value(usual.target_for(scenario.video.bitrates_mbps))
        for key in _HARDWARE:
            self.numbers[key].show_value(getattr(usual, key))
        self.goal = count_box(round(100 * usual.goal), 1, 100)
        self.panels = QLineEdit(", ".join(map(str, usual.panel_sides(scenario))), placeholderText="none")
        antennas = [offer.size for offer in usual.offers(scenario) if offer.kind is ANTENNAS]
        self.antennas = QLineEdit(", ".join(map(str, antennas)), placeholderText="no more")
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
        self.chart = ChartView("Press Start. It takes a minute or two.")
        self.table = Table()
        self.save_button = button("Save &report…", self.save)
        self.use_button = button("&Use the selected option", self.use)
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
            _as_it_is, *names = self._question().names(self.session.document.scenario)
        except InputError:  # still being typed
            return
        typed = {name: line.text() for name, line in self.prices.items()}
        for line in self.prices.values():
            self.form.removeRow(line)
        self.prices = {name: QLineEdit(typed.get(name, "")) for name in names[:_MOST_PRICES]}
        for name, line in self.prices.items():
            self.form.addRow(name.capitalize(), line)

    def start(self) -> None:
        finish_typing()
        design = Design(self.session.document.scene, self.session.solving.settings)
        self._name = self.session.document.stem
        try:
            prices = {name: parse_price(line.text()) for name, line in self.prices.items() if line.text().strip()}
            question = self._question(
                prices=prices, goal=self.goal.value() / 100, **{key: box.value() for key, box in self.numbers.items()}
            )
        except InputError as error:
            self.job.complain(error)
            return

        def work() -> tuple[Decision, list[list[str]]]:
            from beamroom.planning.report import words_of

            decision = decide(design, question)
            return decision, words_of(decision, self._name).table

        self.session.playback.set_playing(False)
        self._answer.hide()
        self.chart.show_chart(None, "Placing and scoring each option…")
        self.job.start("Starting", work, lambda outcome: self._show(*outcome))

    def _show(self, decision: Decision, table: list[list[str]]) -> None:
        self.decision = decision
        for words, text in zip((self.headline, self.reason), decision.conclusion, strict=True):
            words.setText(text)
        self.table.show_rows([[textwrap.fill(title, _HEADER_LETTERS) for title in table[0]], *table[1:]])
        self.table.setFixedHeight(
            self.table.horizontalHeader().sizeHint().height() + self.table.verticalHeader().length() + 12
        )
        self.table.selectRow([option is decision.choice() for option in decision.options].index(True))
        series: dict[str, list[Point]] = {
            hardware: [Point(option.name, option.figure(hardware, "time_at_target")) for option in decision.options]
            for hardware in HARDWARE[::-1]
        }
        self.chart.show_chart(
            Chart(" ", f"Time at {decision.target_mbps:g} Mbps a tile or more (fraction)", series, bars=True)
        )
        self._answer.show()
        self.job.say("* meets the goal on realistic hardware. The saved report states its assumptions and its limits.")

    def use(self) -> None:
        """Put the selected option in the room. That is what is bought and where, and no hardware settings."""
        if self.decision and self.table.currentRow() >= 0:
            option = self.decision.options[self.table.currentRow()]
            asked = self.decision.design.scenario
            flaws = (asked.irs[0] if asked.irs else Panel()).model_dump(include={"phase_bits", "loss_db"})
            panels: Sequence[object] = asked.irs
            if option.placed and option.placed.kind == "irs":
                panels = [panel.model_dump() | flaws for panel in option.scenario.irs]
            changes = {"base_station": option.scenario.base_station, "irs": panels}
            self.session.document.edit(f"Use “{option.name}”", lambda scenario: edited(scenario, changes))
            self._go_to_main_window()

    def save(self, path: Path | None = None) -> None:
        from beamroom.planning.report import save_report

        kinds = {".pdf": "PDF", ".html": "Web page"}
        decision = self.decision
        if decision is None:
            return
        target = path or self.dialogs.choose_target("Save the report", kinds, f"{self.session.document.stem}-report")
        if target:
            has_asked = path is None  # the dialog has had the user's word on replacing that file
            work = partial(save_report, decision, self._name, target, force=has_asked)
            self.job.start("Saving", work, lambda _: self.job.say(f"Saved {target}."))

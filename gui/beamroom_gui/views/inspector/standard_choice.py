"""The choice of a radio standard, over the radio's form, with what that standard allows."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from beamroom.common.errors import counted
from beamroom.scenario import Scenario, edited
from beamroom.scenario.standard_files import BUILT_IN_STANDARDS, without_folder
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.session import Session
from beamroom_gui.widgets.controls import Choice, label, shrinkable, smaller
from beamroom_gui.widgets.form import title_width

_ANOTHER = "a file…"
_TIP = """ideal has Shannon's rates. The others have a real radio's rates, limits and overheads.
Values that are still at their defaults follow the standard."""


def _facts(scenario: Scenario) -> str:
    radio = scenario.radio
    standard, air = radio.standard_data, radio.air_interface
    if standard is None or air is None:
        return ""
    widths = ", ".join(f"{mhz:g}" for mhz in standard.channel_counts(radio.region))
    streams = "two streams, as two polarisations" if air.streams > 1 else "one stream"
    return (
        f"{air.name}: up to {air.rates[-1].phy_mbps:,.0f} Mbps (PHY) in {streams}, for "
        f"{counted(air.users_at_once, 'user')} at once. EIRP up to {air.eirp_dbm:.0f} dBm, on "
        f"{counted(scenario.channel_count or 0, 'channel')}. Widths: {widths} MHz."
    )


class StandardChoice(QWidget):
    def __init__(self, session: Session, dialogs: Dialogs) -> None:
        super().__init__()
        self._session = session
        self._dialogs = dialogs
        self._is_new = Changes()
        self.choice = Choice((), self._pick, _TIP)
        self.choice.setAccessibleName("Standard")
        self.choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.facts = shrinkable(label(style="muted", wrap=True))
        self.facts.setFont(smaller(self.font(), 0.92))
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnMinimumWidth(0, title_width(self))
        grid.setColumnStretch(1, 1)
        grid.addWidget(label("Standard", "muted"), 0, 0)
        grid.addWidget(self.choice, 0, 1)
        grid.addWidget(self.facts, 1, 0, 1, 2)

    def _pick(self, name: str | None) -> None:
        if name is None and (path := self._dialogs.choose_file("Your own radio", "Radio files (*.toml)")):
            name = str(path)
        if name is not None:
            self._session.document.edit(
                "Change the radio's standard", partial(edited, changes={"radio.standard": name})
            )
        self._is_new.forget("radio")  # one that was refused must go back
        self.redraw()

    def redraw(self) -> None:
        self.setVisible(self._session.selection.subject == "radio")
        scenario = self._session.document.scenario
        if self._is_new("radio", scenario.radio):
            name = scenario.radio.standard
            choices = {each: each for each in BUILT_IN_STANDARDS} | {without_folder(name): name, _ANOTHER: None}
            self.choice.offer(choices, name)
            self.facts.setText(_facts(scenario))
            self.facts.setVisible(bool(self.facts.text()))

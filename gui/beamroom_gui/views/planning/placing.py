"""Placement in the room: the search's map on the walls or the ceiling, and one click to move there."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Signal

from beamroom.plotting.sketch import as_drawn
from beamroom.scenario import Scenario
from beamroom.scenario.items import Item, all_of
from beamroom.simulation.scene import AnyScene
from beamroom.solvers.settings import Settings
from beamroom_gui.state.session import Session
from beamroom_gui.views.planning.placement_heat import placement_heat
from beamroom_gui.views.room.heat import Heat
from beamroom_gui.widgets.controls import button
from beamroom_gui.widgets.job_bar import JobBar
from beamroom_gui.worker import report_each

if TYPE_CHECKING:
    from beamroom.planning.placement import Placement


class _Search(NamedTuple):
    item: Item
    scene: AnyScene
    settings: Settings


def _run(search: _Search) -> None:
    from beamroom.planning import draws, placement  # here, to keep them out of the window's start

    report_each(placement.search(draws.Design(search.scene, search.settings), search.item))


def _without_position(scenario: Scenario, item: Item) -> dict[str, object] | None:
    """The scenario's values apart from what moving the item changes, or None if it has no such item."""
    values = dict(scenario) | {item.kind: [*map(dict, all_of(scenario, item.kind))]}
    if item.number >= len(values[item.kind]):
        return None
    del values[item.kind][item.number]["position_m"]
    if item.kind == "irs":
        del values["irs"][item.number]["facing_deg"]
    return values


class Placing(JobBar):
    heat_changed = Signal(object)  # a Heat, or None

    def __init__(self, session: Session) -> None:
        super().__init__(style="banner")
        self.session = session
        self.found: Placement | None = None
        self._heat: Heat | None = None
        self._search: _Search | None = None
        self.move_button = button("Move there", self.move_there, main=True)
        self.close_button = button("Close", self.dismiss)
        self.row.addWidget(self.move_button)
        self.row.addWidget(self.close_button)
        self.cancel_clicked.connect(self.dismiss)
        self.worker.yielded.connect(self._show)
        self.worker.returned.connect(self._offer_to_move)
        self.worker.busy_changed.connect(self.close_button.setHidden)
        self.hide()

    def search(self, item: Item) -> None:
        session = self.session
        session.playback.set_playing(False)  # it would only take a core from the search
        self.dismiss()
        self._search = _Search(item, session.document.scene, session.solving.settings)
        self.start("Mapping every spot", partial(_run, self._search))
        self.show()

    def move_there(self) -> None:
        if self.found and (best := self.found.best):
            item = self.found.item
            self.session.document.edit(f"Place {item.name_in(best)}", lambda _: best)
            self.session.selection.select(item)
            self.move_button.hide()

    def dismiss(self) -> None:
        self.worker.abandon()
        self.found = None
        self._heat = None
        self._search = None
        self.heat_changed.emit(None)
        self.move_button.hide()
        self.hide()

    def keep_up(self) -> None:
        """Show the map while it holds. The bar stays until a drag is over."""
        if self._search is None:
            return
        holds = self._map_holds(self._search)
        self.heat_changed.emit(self._heat if holds else None)
        if not (holds or self.session.document.in_gesture):
            self.dismiss()

    def _show(self, found: Placement) -> None:
        self.found = found
        self._heat = placement_heat(found, self.session.document.scenario.geometry)
        self.keep_up()

    def _offer_to_move(self) -> None:
        if self.found:
            self.say(self.found.verdict)
            self.move_button.setVisible(self.found.best != self.session.document.scenario)

    def _map_holds(self, search: _Search) -> bool:
        """The map holds wherever the item goes, and for no other change."""
        document = self.session.document
        if (search.scene.recording, search.settings) != (document.scene.recording, self.session.solving.settings):
            return False
        searched = as_drawn(search.scene).scenario
        if document.scenario == searched:
            return True
        if self.found and self.found.best:  # which has the panel, if the search added one
            searched = self.found.best
        rest = _without_position(searched, search.item)
        return rest is not None and rest == _without_position(document.scenario, search.item)

"""Placement in the room: the search's map on the walls or the ceiling, and one click to move there."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QPushButton

from beamroom.common import progress
from beamroom.plotting.sketch import as_drawn
from beamroom.scenario import Scenario
from beamroom.scenario.moving import Item
from beamroom.simulation.scene import AnyScene
from beamroom_gui.services.background import Job
from beamroom_gui.state.session import Session
from beamroom_gui.views.room.heat import Heat
from beamroom_gui.views.room.view import RoomView
from beamroom_gui.widgets.theme import Theme

if TYPE_CHECKING:
    from beamroom.planning.placement import Placement


def _heat(placement: "Placement", size_m: tuple[float, ...]) -> Heat:
    """Only the far walls can be seen, so each column's best cell is repeated on the floor at its foot."""
    (values, title) = placement.shading
    cells = np.array([spot.corners for spot in placement.spots])
    best = placement.position_m if placement.best else None
    on_ceiling = placement.item.kind == "base_station"
    if not on_ceiling:
        inward = np.cross(cells[:, 1] - cells[:, 0], cells[:, 3] - cells[:, 0])
        inward *= max(size_m) / np.linalg.norm(inward, axis=1, keepdims=True)
        feet, first, column = np.unique(cells[:, :2, :2].reshape(-1, 4), axis=0, return_index=True, return_inverse=True)
        ends = cells[first, :2] * (1, 1, 0)
        out = -0.028 * inward[first, None]
        cells = np.concatenate((cells + 0.002 * inward[:, None], np.concatenate((ends, ends[:, ::-1] + out), 1)))
        values = np.append(values, [np.fmax.reduce(values[column.ravel() == each]) for each in range(len(feet))])
    what = "the base station" if on_ceiling else "the panel"
    title = f"{title} with {what} here" + "; grey serves fewer" * bool(np.isnan(values).any())
    return Heat(title, values, np.nanmin(values), np.nanmax(values), cells, best, on_ceiling)


class Placing(Job):
    def __init__(self, session: Session, room: RoomView) -> None:
        super().__init__()
        self.session = session
        self.room = room
        self.found: Placement | None = None
        self._heat: Heat | None = None
        self._searched: tuple[Item, AnyScene, object] | None = None
        self.setObjectName("banner")
        self.move_button = QPushButton("Move there")
        self.close_button = QPushButton("Close")
        self.move_button.setObjectName("main")
        for button, pressed in ((self.move_button, self.move_there), (self.close_button, self.dismiss)):
            button.clicked.connect(pressed)
            self.row.addWidget(button)
        self.button.clicked.connect(self.dismiss)
        self.news.connect(self._show)
        self.running_changed.connect(lambda running: self.close_button.setVisible(not running))
        self.hide()

    def search(self, item: Item) -> None:
        session = self.session
        session.set_playing(False)  # it would only take a core from the search
        self.dismiss()
        self._searched = item, (scene := session.scene), (settings := session.settings)

        def work() -> None:
            from beamroom.planning import draws, placement

            for found in placement.search(draws.Design(scene, settings), item):
                progress.report(found)

        self.start("Mapping every spot", work, lambda _: self._offer())
        self.show()

    def search_for_panel(self) -> None:
        selection = self.session.selection
        self.search(selection if isinstance(selection, Item) and selection.kind == "irs" else Item("irs"))

    def _show(self, found: "Placement") -> None:
        self.found, self._heat = found, _heat(found, self.session.scenario.room.size_m)
        self.redraw()

    def _offer(self) -> None:
        if self.found:
            self.say(self.found.verdict)
            self.move_button.setVisible(self.found.best != self.session.scenario)

    def move_there(self) -> None:
        if self.found and (best := self.found.best):
            item = self.found.item
            self.session.edit(f"Place {item.name}", lambda _: best)
            self.session.select(item)
            self.move_button.hide()

    def dismiss(self) -> None:
        self.abandon()
        self.found = self._heat = self._searched = None
        self.room.show_heat("placement", None)
        self.move_button.hide()
        self.hide()

    def restyle(self, theme: Theme) -> None:
        pass

    def redraw(self) -> None:
        """The map holds wherever the item goes, and for no other change. The bar stays until a drag is over."""
        if self._searched:
            holds = self._holds_for(self.session.scenario)
            self.room.show_heat("placement", self._heat if holds else None)
            if not (holds or self.session.in_gesture):
                self.dismiss()

    def _holds_for(self, scenario: Scenario) -> bool:
        assert self._searched
        item, scene, settings = self._searched
        if (scene.recording, settings) != (self.session.scene.recording, self.session.settings):
            return False
        searched = self.found.best if self.found and self.found.best else as_drawn(scene).scenario
        if scenario == as_drawn(scene).scenario or (
            item.kind == "irs" and item.number >= min(len(scenario.irs), len(searched.irs))
        ):
            return scenario == as_drawn(scene).scenario
        before, now = (each.model_dump() for each in (searched, scenario))
        for each in (before, now):
            del (each["irs"][item.number] if item.kind == "irs" else each["base_station"])["position_m"]
        return before == now

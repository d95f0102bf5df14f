"""Placement in the room: the search's map on the walls or the ceiling, and one click to move there."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import Signal

from beamroom.geometry import Geometry
from beamroom.plotting.sketch import as_drawn
from beamroom.scenario import Scenario
from beamroom.scenario.items import Item
from beamroom.simulation.scene import AnyScene
from beamroom.solvers.settings import Settings
from beamroom_gui.state.session import Session
from beamroom_gui.views.room.heat import Heat
from beamroom_gui.widgets.controls import button
from beamroom_gui.widgets.job_bar import JobBar
from beamroom_gui.worker import report_each

if TYPE_CHECKING:
    from beamroom.planning.placement import Placement

# As shares of the room's longest side.
_OFF_THE_WALL = 0.002
_STRIP_WIDTH = 0.028


class _Search(NamedTuple):
    item: Item
    scene: AnyScene
    settings: Settings


def _run(search: _Search) -> None:
    from beamroom.planning import draws, placement  # here, to keep them out of the window's start

    report_each(placement.search(draws.Design(search.scene, search.settings), search.item))


def _with_floor_strip(cells: np.ndarray, values: np.ndarray, geometry: Geometry) -> tuple[np.ndarray, np.ndarray]:
    """Wall cells (n, 4, 3) and their values, with each column's best repeated on the floor at its foot.

    Only the far walls can be seen, so the near ones would otherwise say nothing.
    """
    inward = np.cross(cells[:, 1] - cells[:, 0], cells[:, 3] - cells[:, 0])
    inward *= max(geometry.size_m) / np.linalg.norm(inward, axis=1, keepdims=True)
    feet = cells[:, :2, :2].reshape(-1, 4)
    _, first, column = np.unique(feet, axis=0, return_index=True, return_inverse=True)
    at_wall = cells[first, :2] * (1, 1, 0)
    outside = at_wall[:, ::-1] - _STRIP_WIDTH * inward[first, None]
    strip = np.concatenate((at_wall, outside), axis=1)
    best = [np.fmax.reduce(values[column.ravel() == each]) for each in range(len(first))]
    return np.concatenate((cells + _OFF_THE_WALL * inward[:, None], strip)), np.append(values, best)


def _heat_of(placement: Placement, geometry: Geometry) -> Heat:
    values, title = placement.shading
    cells = np.array([spot.corners for spot in placement.spots])
    on_ceiling = placement.item.kind == "base_station"
    if on_ceiling:
        title += " with the base station here"
    else:
        title += " with the panel here"
        cells, values = _with_floor_strip(cells, values, geometry)
    if np.isnan(values).any():
        title += "; grey serves fewer"
    best = placement.position_m if placement.best else None
    return Heat(title, values, np.nanmin(values), np.nanmax(values), cells, best, see_through=on_ceiling)


def _without_position(scenario: Scenario, item: Item) -> dict[str, object] | None:
    """The scenario's values apart from the item's position, or None if it has no such item."""
    values = scenario.model_dump()
    if item.kind == "base_station":
        del values["base_station"]["position_m"]
    elif item.number < len(scenario.irs):
        del values["irs"][item.number]["position_m"]
    else:
        return None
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
            self.session.document.edit(f"Place {item.name}", lambda _: best)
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
        self._heat = _heat_of(found, self.session.document.scenario.geometry)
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

"""The floor map that the View menu chooses, kept up with the frame on show."""

import time
from itertools import islice

import numpy as np

from beamroom.planning.floor import FloorMap, Kind, floor_maps
from beamroom.plotting.sketch import as_drawn
from beamroom_gui.services.refiner import Refiner
from beamroom_gui.state.session import Session
from beamroom_gui.views.room.heat import Heat
from beamroom_gui.views.room.view import RoomView
from beamroom_gui.widgets.controls import Changes
from beamroom_gui.widgets.theme import Theme

CHOICES: dict[str, tuple[Kind, bool] | None] = {  # the kind, and whether its beam is the user's own
    "No floor map": None,
    "SNR": ("snr", False),
    "Gain from the IRS": ("irs-gain", False),
    "Common beam": ("beam", False),
    "Private beam": ("beam", True),
}
_WHILE_MOVING_S = 0.15  # between coarse maps, during a drag or playback
_SPAN_DB = 40


class FloorMaps:
    """The probe is the user who was selected last."""

    def __init__(self, session: Session, room: RoomView) -> None:
        self.session = session
        self.room = room
        self.refiner = Refiner()
        self.choice = next(iter(CHOICES))
        self.user = 0
        self.shown: FloorMap | None = None
        self._is_new = Changes()
        self._asked_at = 0.0
        self._coarse = False
        self.refiner.found.connect(self._show)
        self.refiner.failed.connect(session.failed)

    def choose(self, choice: str) -> None:
        self.choice, self._is_new = choice, Changes()
        self.refiner.submit(None)
        self._show(None)
        self.session.changed.emit(True)

    def restyle(self, theme: Theme) -> None:
        pass

    def redraw(self) -> None:
        session = self.session
        chosen = CHOICES[self.choice]
        frame = self.session.fitting_frame
        selected = session.selected_user
        self.user = min(self.user if selected is None else selected, len(session.scenario.users) - 1)
        moving = session.clock.playing or bool(frame and frame.preview)
        waiting = (self.refiner.busy and self._coarse) or time.perf_counter() - self._asked_at < _WHILE_MOVING_S
        if chosen is None or frame is None or as_drawn(frame.scene).scenario.room != session.scenario.room:
            if self._is_new("map", None):
                self.refiner.submit(None)
                self._show(None)
        elif not (moving and waiting) and self._is_new("map", frame, chosen, self.user, moving):
            maps = floor_maps(frame, chosen[0], self.user, (self.user + 1) * chosen[1])
            self.refiner.submit(islice(filter(None, maps), 1) if moving else maps)
            self._asked_at = time.perf_counter()
            self._coarse = moving

    def _show(self, found: FloorMap | None) -> None:
        self.shown = found
        heat = None
        if found:
            high = max(10 * np.ceil(np.percentile(found.decibels, 98) / 10), 10)
            heat = Heat(found.title, found.decibels, 0 if found.kind == "irs-gain" else high - _SPAN_DB, high)
        self.room.show_heat("floor", heat)

"""The chosen floor map, kept up with the frame on show."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from beamroom.common.errors import naming
from beamroom.io.rebuilding import rebuilt
from beamroom.planning.floor import LOWEST_DB, FloorMap, Kind, floor_maps
from beamroom.plotting.sketch import as_drawn
from beamroom.scenario import Scenario
from beamroom.simulation.frames import Frame
from beamroom_gui.state.changes import Changes
from beamroom_gui.state.session import Session
from beamroom_gui.views.room.heat import Heat
from beamroom_gui.worker import Policy, Worker, report_each


class MapChoice(NamedTuple):
    kind: Kind
    is_private: bool = False  # the beam is the user's own


CHOICES = {
    "No floor map": None,
    "SNR": MapChoice("snr"),
    "Own station's SNR": MapChoice("own-snr"),
    "Best station": MapChoice("station"),
    "Gain from the IRS": MapChoice("irs-gain"),
    "Common beam": MapChoice("beam"),
    "Private beam": MapChoice("beam", is_private=True),
}
_OF_SEVERAL_STATIONS = (MapChoice("own-snr"), MapChoice("station"))
_WHILE_MOVING_S = 0.15  # between coarse maps, during a drag or playback
_SPAN_DB = 40
_TOP_PERCENTILE = 98  # so that a few hot cells do not set the scale


def choices_for(has_several_stations: bool) -> dict[str, MapChoice | None]:
    return {name: each for name, each in CHOICES.items() if has_several_stations or each not in _OF_SEVERAL_STATIONS}


def _heat_of(found: FloorMap) -> Heat:
    if found.kind == "station" and found.stations is not None:
        return Heat(found.title, found.stations, 0, np.nanmax(found.stations, initial=0), is_by_station=True)
    mapped = np.append(found.decibels[~np.isnan(found.decibels)], LOWEST_DB)  # solids may cover every cell
    high = max(10 * np.ceil(np.percentile(mapped, _TOP_PERCENTILE) / 10), 10)
    low = 0 if found.kind == "irs-gain" else high - _SPAN_DB
    is_silent = found.kind == "beam" and mapped.max() <= LOWEST_DB  # as in a turn that does not send it
    return Heat(f"{found.title}: none" if is_silent else found.title, found.decibels, low, high)


def _building(scenario: Scenario) -> object:
    """A map of other walls is dropped at once. After any other change, it stays until the next frame's is ready."""
    return scenario.room, scenario.partitions, scenario.openings


def _report_maps(frame: Frame, kind: Kind, maps: Iterator[FloorMap | None]) -> None:
    is_from_version_1 = frame.solution.cap_per_stream
    if kind == "beam" and is_from_version_1:
        with naming("This result's beams cannot be mapped"):
            rebuilt(frame)
    report_each(maps)


class FloorMaps(QObject):
    """The map is of what the user who was selected last would get."""

    chosen = Signal()
    heat_changed = Signal(object)  # a Heat, or None

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.choice: MapChoice | None = None
        self._user = 0
        self.shown: FloorMap | None = None
        self._is_new = Changes()
        self._asked_at = 0.0
        self._is_coarse = False
        self.worker = Worker("floor-maps", Policy.NEWEST_WINS)
        self.worker.yielded.connect(self._show)
        self.worker.failed.connect(session.notices.complain)

    def choose(self, choice: MapChoice | None) -> None:
        self.choice = choice
        self._clear()
        self.chosen.emit()

    def keep_up(self) -> None:
        session = self._session
        scenario = session.document.scenario
        if session.selection.user is not None:
            self._user = session.selection.user
        self._user = min(self._user, len(scenario.users) - 1)
        if self.choice in _OF_SEVERAL_STATIONS and len(scenario.stations) == 1:
            self.choose(None)
        if self.choice is None:
            return
        frame = session.playback.fitting_frame
        if frame is None or _building(as_drawn(frame.scene).scenario) != _building(scenario):
            self._clear()
            return
        turn = session.turn_choice.turn if self.choice.kind == "beam" else None
        is_moving = session.playback.playing or frame.preview
        is_too_soon = (self.worker.busy and self._is_coarse) or time.perf_counter() - self._asked_at < _WHILE_MOVING_S
        if not (is_moving and is_too_soon) and self._is_new("map", frame, self._user, turn, is_moving):
            self._ask(frame, self.choice, turn, is_coarse=is_moving)

    def _ask(self, frame: Frame, choice: MapChoice, turn: int | None, is_coarse: bool) -> None:
        beam = self._user + 1 if choice.is_private else 0
        maps = floor_maps(frame, choice.kind, self._user, beam, turn)
        if is_coarse:
            maps = islice(filter(None, maps), 1)
        self._asked_at = time.perf_counter()
        self._is_coarse = is_coarse
        self.worker.submit(partial(_report_maps, frame, choice.kind, maps))

    def _clear(self) -> None:
        self._is_new.forget("map")
        self.worker.abandon()
        self._show(None)

    def _show(self, found: FloorMap | None) -> None:
        self.shown = found
        self.heat_changed.emit(_heat_of(found) if found else None)

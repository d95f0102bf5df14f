"""Which station serves each user, as a pure function of time.

Stations are chosen anew at each review, from the signal of the last few. A user leans to the station that they would
have at their given position, which stands in for the memory that a headset's hysteresis has.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from beamroom.channels.cells import cell_scenario
from beamroom.channels.links import Probing
from beamroom.channels.room_model import RoomModel
from beamroom.model.network import Network
from beamroom.scenario import Radio
from beamroom.scenario.poses import Poses
from beamroom.simulation.contention import channel_plan, sending_together
from beamroom.simulation.signals import Signals, all_signals, signals_to_choose_by, some_signals, with_radio

REVIEW_S = 0.3  # three of Wi-Fi's beacons
AVERAGED_REVIEWS = 4
HYSTERESIS_DB = 6.0
_USUAL_PLACES = 3  # at a station, over the mean load, which are tried before a place for everyone is
_BEFORE_PANEL_M = 0.3  # where a panel's feeds are compared
_ON_THE_REVIEW = 1e-6  # of a review's interval
_MOST_KEPT = 256  # reviews


class Plan(NamedTuple):
    """What does not change as people move."""

    channel: np.ndarray  # (S,)
    contends: np.ndarray  # (S, S) bool
    panel_station: np.ndarray  # (P,)


def memory_s(radio: Radio) -> float:
    """How far back the poses go on which a slot's stations depend."""
    return AVERAGED_REVIEWS * REVIEW_S + radio.handover_ms / 1e3


def balanced(value: np.ndarray) -> np.ndarray:
    """Each user's station, such that the sum of log(rate / the station's number of users) is greatest.

    value: (S, N), the log of the rate that a user would have alone at a station, or -inf where that is not allowed.
    The k-th user of a station costs k log k - (k - 1) log(k - 1), so this is an assignment of users to places.
    """
    from scipy.optimize import linear_sum_assignment  # a third of a second, which one station need not pay

    def with_places(count: int) -> np.ndarray:
        load = np.arange(1, count + 1)
        crowding = np.diff(load * np.log(load), prepend=0)
        _, places = linear_sum_assignment((crowding - value.T[:, :, None]).reshape(users, -1))
        return places // count

    stations, users = value.shape
    # Each place costs more than the last, so more places change nothing unless a station has filled all its own.
    few = _USUAL_PLACES * math.ceil(users / stations) + int(np.isinf(value).any(0).sum())
    if few < users and np.bincount(choice := with_places(few)).max() < few:
        return choice
    return with_places(users)


def _kept[Key, Value](kept: dict[Key, Value], key: Key, find: Callable[[], Value]) -> Value:
    if (value := kept.get(key)) is None:
        if len(kept) >= _MOST_KEPT:
            kept.clear()
        value = kept[key] = find()
    return value


class Association:
    """The stations of one scene. `poses_at` gives its poses at a time."""

    def __init__(self, model: RoomModel) -> None:
        self._model = model
        self._scenario = model.scenario
        self._signals: dict[int, Signals] = {}  # by review
        self._choices: dict[tuple[int, bool], np.ndarray] = {}  # by review, and whether the panels count

    def _cell(self, station: int, panels: Iterable[int]) -> RoomModel:
        return replace(self._model, scenario=cell_scenario(self._scenario, station, panels))

    @cached_property
    def plan(self) -> Plan:
        scenario = self._scenario
        stations, panels = len(scenario.stations), len(scenario.irs)
        mounts = map(scenario.panel_mount, scenario.irs)
        points = [station.position_m for station in scenario.stations]
        points += [mount.centre + _BEFORE_PANEL_M * mount.normal for mount in mounts]
        probes = Poses(np.array(points), np.zeros((len(points), 2)))
        heard_w, fed_db = np.zeros((stations, stations)), np.zeros((stations, panels))
        for station in range(stations):
            cell = with_radio(self._cell(station, range(panels)), head_loss_db=0)
            links = cell.links(probes, Probing(0, np.zeros((0, 3))))
            heard_w[station] = cell.scenario.lone_beam_power_w * 10 ** (links.room_db[:stations] / 10)
            fed_db[station] = links.panel_db[stations:].diagonal() + cell.scenario.budget_db
        np.fill_diagonal(heard_w, 0)
        loudness = np.maximum(heard_w, heard_w.T) / scenario.carrier_sense_w
        given = [station.channel for station in scenario.stations]
        channel = channel_plan(given, scenario.channel_count, np.minimum(loudness, 1))
        best = zip(scenario.irs, fed_db.argmax(0), strict=True)
        panel_station = np.array([fed if panel.station is None else panel.station for panel, fed in best], int)
        return Plan(channel, (loudness >= 1) & np.equal.outer(channel, channel), panel_station)

    @cached_property
    def cells(self) -> list[RoomModel]:
        """The model of each station with its own panels, and all the users."""
        panel_station = self.plan.panel_station
        return [self._cell(n, np.flatnonzero(panel_station == n)) for n in range(len(self._scenario.stations))]

    def _signals_at(self, poses_at: Callable[[float], Poses], review: int) -> Signals:
        time_s = round(review * REVIEW_S, 9)
        return _kept(self._signals, review, lambda: signals_to_choose_by(self.cells, poses_at(time_s)))

    def _overlap(self, together: np.ndarray) -> np.ndarray:
        """(S, S) the part of a station's airtime in which another sends on its channel."""
        is_rival = np.equal.outer(self.plan.channel, self.plan.channel) & ~np.eye(len(together), dtype=bool)
        return is_rival * together / np.maximum(together.diagonal(), 1e-300)[:, None]

    def _interference(self, signals: Signals, together: np.ndarray) -> np.ndarray:
        """(S, N) the mean power over the noise from the others on a station's channel, while that station sends."""
        return np.einsum("ij,jn->in", self._overlap(together), 10 ** (signals.stray_db / 10))

    def probed_db(self, poses: Poses, probing: Probing, network: Network) -> tuple[np.ndarray, np.ndarray]:
        """(S, M) each station's signal over noise and interference at M places: with its panels, and without."""
        signals = all_signals(self.cells, poses, probing)
        # A station with no users would have the one who is probed.
        rows = []
        for station in range(network.stations):
            is_active = (network.loads > 0) | (np.arange(network.stations) == station)
            rows.append(self._interference(signals, sending_together(self.plan.contends, is_active))[station])
        rise_db = 10 * np.log10(1 + np.array(rows))
        return signals.served_db - rise_db, signals.direct_db - rise_db

    def _choice(self, signals: Signals, has_irs: bool, home: np.ndarray | None = None) -> np.ndarray:
        stations = np.arange(len(self.cells))[:, None]
        together = sending_together(self.plan.contends, np.ones(len(stations), bool))
        signal_db = (signals.served_db if has_irs else signals.direct_db) + HYSTERESIS_DB * (stations == home)
        sinr = 10 ** (signal_db / 10) / (1 + self._interference(signals, together))
        value = np.log(together.diagonal()[:, None] * np.log1p(sinr))
        for n, user in enumerate(self._scenario.users):
            if user.station is not None:
                value[stations[:, 0] != user.station, n] = -np.inf
        return balanced(value)

    @cached_property
    def _homes(self) -> dict[bool, np.ndarray]:
        """Each user's station at their given position, whichever way they face: with the panels, and without."""
        placed = np.array([user.position_m for user in self._scenario.users])
        cells = [with_radio(cell, head_loss_db=0) for cell in self.cells]
        signals = signals_to_choose_by(cells, Poses(placed, np.zeros((len(placed), 2))))
        return {has_irs: self._choice(signals, has_irs) for has_irs in (False, True)}

    def _choice_at(self, poses_at: Callable[[float], Poses], review: int, has_irs: bool) -> np.ndarray:
        if all(user.station is not None for user in self._scenario.users):
            return np.array([user.station for user in self._scenario.users])

        def choose() -> np.ndarray:
            recent = [self._signals_at(poses_at, max(review - back, 0)) for back in range(AVERAGED_REVIEWS)]
            return self._choice(Signals(*np.mean(recent, 0)), has_irs, self._homes[has_irs])

        return _kept(self._choices, (review, has_irs), choose)

    def network(self, poses_at: Callable[[float], Poses], time_s: float, has_irs: bool = True) -> Network:
        """A user is in a handover from the review at which their station changes until `handover_ms` after it."""
        scenario, plan = self._scenario, self.plan
        review = math.floor(time_s / REVIEW_S + _ON_THE_REVIEW)
        settled = math.floor((time_s - scenario.radio.handover_ms / 1e3) / REVIEW_S + _ON_THE_REVIEW)
        choices = np.array([self._choice_at(poses_at, each, has_irs) for each in range(max(settled, 0), review + 1)])
        user_station, in_handover = choices[-1], (choices != choices[-1]).any(0)

        load = np.bincount(user_station[~in_handover], minlength=len(plan.channel))
        together = sending_together(plan.contends, load > 0)
        interference = np.zeros(len(user_station))
        if (disturbs := self._overlap(together)[user_station].T > 0).any():
            by_station = self._interference(some_signals(self.cells, poses_at(time_s), disturbs), together)
            interference = by_station[user_station, np.arange(len(user_station))]
        pilot_ms = load * [cell.scenario.pilot_ms / len(user_station) for cell in self.cells]
        return Network(
            user_station=user_station,
            in_handover=in_handover,
            interference=interference,
            channel=plan.channel,
            airtime=np.maximum(together.diagonal() - pilot_ms / scenario.video.window_ms, 0),
            antennas=np.array([station.antennas for station in scenario.stations]),
            power_w=np.array([scenario.power_of(station) for station in scenario.stations]),
            panel_station=plan.panel_station,
            panel_elements=np.array([panel.elements for panel in scenario.irs], int),
        )

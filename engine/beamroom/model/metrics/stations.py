"""Who is served by which station, and each station's part of the window."""

import numpy as np

from beamroom.model.metrics.gathering import Figure, Mean, MeanOverUsers
from beamroom.model.metrics.metric import FRACTION, FROM_ZERO, Metric
from beamroom.model.metrics.solved_slot import SolvedSlot


def _membership(slot: SolvedSlot) -> np.ndarray:
    """(N, S) bool: whether a station is a user's."""
    if network := slot.network:
        return np.equal.outer(network.user_station, range(network.stations))
    return np.ones((len(slot.requests), 1), bool)


class _UsualStation(Mean):
    def figure(self) -> Figure:
        return self.mean().argmax(1).tolist()


class _Changes:
    """How often any user's station differs from the one in the slot before."""

    def __init__(self) -> None:
        self._before: np.ndarray | None = None
        self._count = 0

    def add(self, user_station: np.ndarray | None) -> None:
        if self._before is not None:
            self._count += int(np.count_nonzero(user_station != self._before))
        self._before = user_station

    def figure(self) -> int:
        return self._count


HANDOVERS = Metric(
    name="handovers",
    title="Handovers",
    meaning="the changes of [station](stations.md) from one slot to the next, of all users (not a mean)",
    range=FROM_ZERO,
    higher_is_better=False,
    measure=lambda slot: slot.network.user_station if slot.network else None,
    gather=_Changes,
    is_usual=False,
    caveat="Handovers are counted within a replicate's {slots} slots; --slots lengthens them.",
)
TIME_IN_HANDOVER = Metric(
    name="time_in_handover",
    title="Time in a handover",
    meaning="the users who are changing station",
    unit="fraction",
    range=FRACTION,
    higher_is_better=False,
    measure=lambda slot: slot.network.in_handover if slot.network else 0.0,
    gather=MeanOverUsers,
    is_usual=False,
)
USER_STATION = Metric(
    name="user_station",
    title="Station",
    meaning="for each user, the station that they have longest, from 0 (not a mean)",
    range=FROM_ZERO,
    measure=_membership,
    gather=_UsualStation,
)
LOAD = Metric(
    name="station_users",
    title="Users",
    meaning="for each station, how many users it has",
    range=FROM_ZERO,
    measure=lambda slot: _membership(slot).sum(0),
)
AIRTIME = Metric(
    name="station_airtime",
    title="Airtime",
    meaning="for each station, the part of the window that it has for its turns",
    unit="fraction",
    range=FRACTION,
    measure=lambda slot: slot.network.airtime if slot.network else np.ones(1),
)

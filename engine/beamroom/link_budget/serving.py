"""The station that serves a user, and what the other stations do to it."""

from typing import NamedTuple

import numpy as np

from beamroom.common.errors import counted
from beamroom.common.wording import listed
from beamroom.model.problem import Problem
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import Scene


class Serving(NamedTuple):
    """A user's own station. A lone one has all the users and all the time."""

    users: int
    antennas: int
    power_w: float
    airtime: float = 1.0
    interference: float = 0.0  # over the noise
    waits_for: tuple[int, ...] = ()  # the stations that it shares the window with
    jammed_by: tuple[int, ...] = ()  # those that send on its channel while it does


def station_of(frame: Frame, user: int) -> int:
    network = frame.links.network
    return int(network.user_station[user]) if network else 0


def serving(frame: Frame, problem: Problem, user: int) -> Serving:
    network = frame.links.network
    if network is None:
        return Serving(problem.users, problem.antennas, problem.power_w)
    station = station_of(frame, user)
    is_rival = (network.channel == network.channel[station]) & (network.loads > 0)
    is_rival[station] = False
    # A file of channels does not say who hears whom.
    is_heard = frame.scene.association.plan.contends[station] if isinstance(frame.scene, Scene) else None
    return Serving(
        users=max(int(network.loads[station]), 1),
        antennas=int(network.antennas[station]),
        power_w=float(network.power_w[station]),
        airtime=float(network.airtime[station]),
        interference=float(network.interference[user]),
        waits_for=tuple(np.flatnonzero(is_rival if is_heard is None else is_rival & is_heard).tolist()),
        jammed_by=tuple(np.flatnonzero(is_rival if is_heard is None else is_rival & ~is_heard).tolist()),
    )


def named_stations(stations: tuple[int, ...]) -> str:
    """As in "stations 2 and 3"."""
    return f"station{'s' * (len(stations) > 1)} {listed([str(station + 1) for station in stations])}"


def station_in_words(frame: Frame, user: int) -> str:
    """A sentence on the user's station, or nothing where there is only one, or they are between two."""
    network = frame.links.network
    if network is None or network.in_handover[user]:
        return ""
    station = station_of(frame, user)
    return (
        f"Station {station + 1}, on channel {network.channel[station]}, has {network.airtime[station]:.0%} of the "
        f"window for {counted(int(network.loads[station]), 'user')}."
    )

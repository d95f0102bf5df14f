"""A frame's turns as pictures and pages show them."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beamroom.simulation.frames import Frame


class Turns(NamedTuple):
    """Who is served in each turn of `Frame.schedule`. There are none where nobody is served."""

    share: np.ndarray  # (K,), of the window
    has_beam: np.ndarray  # (K, N) bool: who is sent a private stream
    has_common: np.ndarray  # (K, N) bool: who listens to a common stream
    phases: np.ndarray  # (K, L)
    common_share: np.ndarray  # (K, I)
    station: np.ndarray  # (K,) whose each is. Those of different stations may be sent at the same time.

    @property
    def serves(self) -> np.ndarray:
        """(K, N) bool: who is sent anything."""
        return self.has_beam | self.has_common


@lru_cache(maxsize=1)
def turns_of(frame: Frame) -> Turns:
    """Each part of a picture asks about the same frame, so the last are kept."""
    schedule = frame.schedule
    network = frame.links.network
    station = network.turn_stations(schedule.takes_part) if network else np.zeros(len(schedule.share), int)
    return Turns(
        schedule.share, schedule.has_beam, schedule.has_common, schedule.phases, schedule.common_share, station
    )


def phases_in(frame: Frame, turn: int | None) -> np.ndarray | None:
    """(L,) a turn's phases, by default those of the longest. None if there is no turn.

    The panels of other stations than the turn's have the phases of their own station's longest.
    """
    turns = turns_of(frame)
    if not len(turns.share):
        return None
    turn = int(turns.share.argmax()) if turn is None else turn
    if (network := frame.links.network) is None:
        return turns.phases[turn]
    phases = turns.phases[turn].copy()
    for station in set(turns.station.tolist()) - {turns.station[turn]}:
        elements = network.elements_of(station)
        phases[elements] = turns.phases[(turns.share * (turns.station == station)).argmax(), elements]
    return phases


def common_share_in(frame: Frame, turn: int | None = None) -> np.ndarray:
    """(I,) each tile's part of a turn's common stream. By default, a mean by time over the turns that have one."""
    turns = turns_of(frame)
    time = turns.share * turns.has_common.any(1)
    if turn is not None:
        time = time * (np.arange(len(time)) == turn)
    return time @ turns.common_share / (time.sum() or 1)


def listed_users(are_listed: np.ndarray) -> str:
    """Their numbers from 1, with three or more in a row as a range."""
    numbers = np.flatnonzero(are_listed) + 1
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs) or "none"

"""Stretching the turns' times until every floor is met exactly. A climb meets them only nearly."""

import numpy as np

from beamroom.numeric.compiling import numba_entry_point
from beamroom.solvers.scheduling.batch import Seats, Window
from beamroom.solvers.scheduling.parts import Aim, Demand, Turns

MOST_STRETCH = 1e6


@numba_entry_point
def stretches(demand: Demand, aim: Aim) -> np.ndarray:
    """(W + N,) by how much each account must grow for its user to have their floors. A pool's is its user's highest.

    That is the greatest, over sets of wants, of what they need over what they and the pool have (Dinkelbach's method).
    """
    wants = len(demand.tiles)
    stretch = np.zeros(len(aim.supply))
    for n in range(len(aim.free)):
        highest = 0.0
        while True:
            need = 0.0
            have = aim.supply[wants + n] + 1e-100
            for want in range(demand.edges[n], demand.edges[n + 1]):
                if aim.least[want] > highest * aim.supply[want]:
                    need += demand.tiles[want] * aim.least[want]
                    have += demand.tiles[want] * aim.supply[want]
            if not need / have > highest:
                break
            highest = need / have
        stretch[wants + n] = min(highest, MOST_STRETCH)
        for want in range(demand.edges[n], demand.edges[n + 1]):
            stretch[want] = min(aim.least[want] / (aim.supply[want] + 1e-100), stretch[wants + n])
    return stretch


@numba_entry_point
def stretch_turns(turns: Turns, seats: Seats, window: Window, pools: np.ndarray, stretch: np.ndarray) -> None:
    """Give each part the time that the neediest account it feeds asks for. pools: the end of `stretch`."""
    for k in range(len(seats.order)):
        private = 0.0
        for seat in range(seats.edges[k], seats.edges[k] + seats.beams[k]):
            private = max(private, pools[seats.user[seat]])
        for part in range(window.edges[k], window.edges[k + 1]):
            factor = private
            for feed in range(window.feed_edges[part], window.feed_edges[part + 1]):
                factor = max(factor, stretch[window.account[feed]])
            turns.values[seats.order[k], window.destination[part]] = np.sqrt(factor * window.time[part])

"""Several stations in one problem.

Each user's channel is the one from their own station, and a turn is sent by one station to its own users. So the
equations of a slot hold as they are, and each station's turns must fit its own airtime.
"""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Network:
    """S stations, N users and P panels, in one slot. Stations, users and panels count from 0."""

    user_station: np.ndarray  # (N,)
    in_handover: np.ndarray  # (N,) bool: who is changing to that station, and so cannot be served
    interference: np.ndarray  # (N,) the mean power from other stations, over the noise
    channel: np.ndarray  # (S,), from 1
    airtime: np.ndarray  # (S,) the share of the window that each has for its turns
    antennas: np.ndarray  # (S,) how many of the channels' columns, from the first, are real
    power_w: np.ndarray  # (S,)
    panel_station: np.ndarray  # (P,)
    panel_elements: np.ndarray  # (P,)

    @property
    def stations(self) -> int:
        return len(self.airtime)

    @property
    def loads(self) -> np.ndarray:
        """(S,) how many users each can serve now."""
        return np.bincount(self.user_station[~self.in_handover], minlength=self.stations)

    def users_of(self, station: int) -> np.ndarray:
        """The users whom a station can serve now."""
        return np.flatnonzero((self.user_station == station) & ~self.in_handover)

    def elements_of(self, station: int) -> np.ndarray:
        return np.flatnonzero(np.repeat(self.panel_station == station, self.panel_elements))

    def turn_stations(self, takes_part: np.ndarray) -> np.ndarray:
        """(K,) whose each turn is, from who takes part in it (K, N)."""
        return self.user_station[takes_part.argmax(1)]

    def budget_offset_db(self, eirp_w: float = np.inf) -> np.ndarray:
        """(N,) each user's own station's power times antennas, against the greatest of each, less the interference."""
        budget = np.minimum(self.power_w * self.antennas, eirp_w)
        budget /= min(self.power_w.max() * self.antennas.max(), eirp_w)
        return 10 * np.log10(budget[self.user_station] / (1 + self.interference))

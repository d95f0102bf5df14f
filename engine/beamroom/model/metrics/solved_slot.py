"""What a metric is measured on."""

from functools import cached_property

import numpy as np

from beamroom.model.evaluate import Metrics
from beamroom.model.glitches import Viewing, symptoms_of
from beamroom.model.network import Network
from beamroom.model.problem import Solution


class SolvedSlot:
    """One slot of N users and I tiles: what was asked for, what was planned, and what arrived."""

    def __init__(
        self,
        requests: np.ndarray,
        solution: Solution,
        delivered: Metrics,
        top_tile_mbps: float,
        target_mbps: float,
        viewing: Viewing,
        network: Network | None = None,
    ) -> None:
        self.requests = requests  # (N, I) bool
        self.solution = solution
        self.delivered = delivered
        self.top_tile_mbps = top_tile_mbps
        self.target_mbps = target_mbps  # for one tile
        self.viewing = viewing
        self.network = network  # where there are several stations

        # Several metrics need each of these.
        self.tiles_in_view = requests.sum(1)  # (N,)
        self.is_asking = self.tiles_in_view > 0  # (N,)
        self.planned_mbps = solution.bitrate_mbps * requests  # (N, I)
        self.best_first = (-delivered.bitrate_mbps).argsort(kind="stable")  # (N,) the users, by a tile's bitrate

    @cached_property
    def in_glitch(self) -> np.ndarray:
        """(N,) bool."""
        delivered = self.delivered
        return symptoms_of(self.requests, self.planned_mbps, delivered.served, delivered.headset_mbps, self.viewing) > 0

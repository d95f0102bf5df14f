"""Synthetic walks, as a pure function of time."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from beamroom.geometry.walkable import Zone, walkable
from beamroom.scenario import Scenario
from beamroom.scenario.solids import solids_of
from beamroom.simulation.game import GAME_REACH, game_of

_WALK_STREAM = 4
_SLOWEST_SWAYS = np.array([0.05, 0.2, 0.5])  # rad/s; each user's are up to twice as fast
_TURNS_BACK = 3  # from the slanted sides of a floor; who is still outside it then walks along its edge
_STILL_M = 1e-9  # who has walked less is exactly where they were placed
_NO_WIDTH_M = 1e-300  # stands for 0 in a division


class Sways(NamedTuple):
    """Three sines along x and three along y for each user: (N, 2, 3)."""

    frequency: np.ndarray
    phase: np.ndarray


@lru_cache(maxsize=16)
def _sways(seed: int, users: tuple[int, ...]) -> Sways:
    """Draw the sways, for each user apart."""
    draws = np.array([np.random.default_rng((seed, n, _WALK_STREAM)).random((2, 2, 3)) for n in users])
    return Sways(frequency=_SLOWEST_SWAYS * (1 + draws[:, 0]), phase=2 * np.pi * draws[:, 1])


def zones_and_floors(scenario: Scenario) -> tuple[list[Zone], list[shapely.Geometry | None]]:
    """Each user's zone, and the convex part of it that walls and obstacles leave, or None where that is all of it."""
    zones = [scenario.zone_of(user) for user in scenario.users]
    solids = solids_of(scenario)
    return zones, [walkable(solids, user.position_m, zone) for user, zone in zip(scenario.users, zones, strict=True)]


def _nearest(spots: np.ndarray, floors: np.ndarray) -> np.ndarray:
    return shapely.get_coordinates(shapely.shortest_line(floors, shapely.points(spots)))[::2]


def _turned_back(spots: np.ndarray, floors: np.ndarray) -> np.ndarray:
    """Spots (M, 2), each mirrored into its convex floor. That never lengthens a step, so nobody jumps."""
    for _ in range(_TURNS_BACK + 1):
        nearest = _nearest(spots, floors)
        if (nearest == spots).all():
            break
        spots = 2 * nearest - spots
    return nearest


class Walkers:
    """Each sways smoothly through their given position, and turns at their floor's edge."""

    def __init__(self, scenario: Scenario, wanders: np.ndarray) -> None:
        """Those for whom `wanders` is false stay where they are placed."""
        users, audience = scenario.users, scenario.audience
        self.placed_m = np.array([user.position_m for user in users])
        zones, self._floors = map(np.array, zones_and_floors(scenario))
        self._low, self._high = zones.transpose(2, 0, 1)
        self._is_cut = shapely.is_geometry(self._floors)
        self._low[self._is_cut], self._high[self._is_cut] = np.hsplit(shapely.bounds(self._floors[self._is_cut]), 2)
        self.is_walking = wanders & (self._high > self._low).any(1) & (audience.walk_mps > 0)
        self._sways = _sways(scenario.seed, tuple(scenario.draws))
        self._game = game_of(scenario.seed, tuple(scenario.draws)) if audience.motion == "game" else None
        self._speed_mps = audience.walk_mps / np.sqrt(len(_SLOWEST_SWAYS)) * (GAME_REACH if self._game else 1)
        self._when_placed = self._sines(np.array([user.at_s for user in users]))

    def _sines(self, time_s: np.ndarray | float) -> np.ndarray:
        clock_s = self._game.clock_s(time_s) if self._game else time_s
        return np.sin(self._sways.frequency * np.reshape(clock_s, (-1, 1, 1)) + self._sways.phase)

    def heads_at(self, time_s: float) -> np.ndarray:
        """The headsets (N, 3), if nobody gave way to anyone."""
        heads = self.placed_m.copy()
        if not self.is_walking.any():
            return heads
        low, high = self._low, self._high
        walked = self._speed_mps * ((self._sines(time_s) - self._when_placed) / self._sways.frequency).sum(2)
        width = np.maximum(high - low, _NO_WIDTH_M)
        folded = high - np.abs((heads[:, :2] - low + walked) % (2 * width) - width)
        has_moved = (np.abs(walked) > _STILL_M) & (high > low) & self.is_walking[:, None]
        heads[:, :2] = np.where(has_moved, folded, heads[:, :2])
        if (may_stray := self._is_cut & has_moved.any(1)).any():
            heads[may_stray, :2] = _turned_back(heads[may_stray, :2], self._floors[may_stray])
        if self._game:
            heads[:, 2] *= 1 - self._game.ducking(time_s) * self.is_walking
        return heads

    def kept_in(self, spots: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """The spots (N, 2), with the chosen ones at the nearest point of their floors."""
        kept = np.where(chosen[:, None], np.minimum(np.maximum(spots, self._low), self._high), spots)
        if (may_stray := chosen & self._is_cut).any():
            kept[may_stray] = _nearest(kept[may_stray], self._floors[may_stray])
        return kept

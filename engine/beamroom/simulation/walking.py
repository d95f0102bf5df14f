"""Where the users have walked to, as a pure function of time."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from beamroom.geometry.walkable import Zone, walkable
from beamroom.scenario import Scenario
from beamroom.scenario.solids import solids_of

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


def _walked_m(scenario: Scenario, time_s: float) -> np.ndarray:
    """How far (N, 2) each user would be from their given position, if their zone had no edge."""
    at_s = np.array([user.at_s for user in scenario.users])
    frequency, phase = _sways(scenario.seed, tuple(scenario.draws))
    sway = (np.sin(frequency * time_s + phase) - np.sin(frequency * at_s[:, None, None] + phase)) / frequency
    return scenario.audience.walk_mps / np.sqrt(len(_SLOWEST_SWAYS)) * sway.sum(2)


def zones_and_floors(scenario: Scenario) -> tuple[list[Zone], list[shapely.Geometry | None]]:
    """Each user's zone, and the convex part of it that walls and obstacles leave, or None where that is all of it."""
    zones = [scenario.zone_of(user) for user in scenario.users]
    solids = solids_of(scenario)
    return zones, [walkable(solids, user.position_m, zone) for user, zone in zip(scenario.users, zones, strict=True)]


def _turned_back(spots: np.ndarray, floors: np.ndarray) -> np.ndarray:
    """Spots (M, 2), each mirrored into its convex floor. That never lengthens a step, so nobody jumps."""
    for _ in range(_TURNS_BACK + 1):
        nearest = shapely.get_coordinates(shapely.shortest_line(floors, shapely.points(spots)))[::2]
        if (nearest == spots).all():
            break
        spots = 2 * nearest - spots
    return nearest


def heads_at(scenario: Scenario, time_s: float) -> np.ndarray:
    """The headsets (N, 3). Each user sways smoothly through their given position, and turns at their floor's edge."""
    placed = np.array([user.position_m for user in scenario.users])
    zones, floors = map(np.array, zones_and_floors(scenario))
    low, high = zones.transpose(2, 0, 1)
    is_cut = shapely.is_geometry(floors)
    low[is_cut], high[is_cut] = np.hsplit(shapely.bounds(floors[is_cut]), 2)
    walked = _walked_m(scenario, time_s)
    width = np.maximum(high - low, _NO_WIDTH_M)
    folded = high - np.abs((placed[:, :2] - low + walked) % (2 * width) - width)
    has_moved = (np.abs(walked) > _STILL_M) & (high > low)
    heads = placed.copy()
    heads[:, :2] = np.where(has_moved, folded, placed[:, :2])
    if (may_stray := is_cut & has_moved.any(1)).any():
        heads[may_stray, :2] = _turned_back(heads[may_stray, :2], floors[may_stray])
    return heads

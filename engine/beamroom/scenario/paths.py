"""Paths that are drawn on the floor: how far each can be walked, and where its user is at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import shapely

from beamroom.common.errors import InputError
from beamroom.geometry.clearing import Clearing, clearing
from beamroom.geometry.solids import Solids
from beamroom.geometry.wall import PlanPoint
from beamroom.scenario.editing import edited
from beamroom.scenario.schema import Scenario
from beamroom.scenario.sections import User
from beamroom.scenario.solids import barrier_name, solids_of

_MARGIN_M = 0.05  # a path may come this near to anything
_TURNS_SHORT_M = 0.2  # before what cuts it
_SAME_POINT_M = 0.01
_DECIMALS = 3


@dataclass(frozen=True, eq=False)
class Route:
    """The part of a path that can be walked."""

    points: np.ndarray  # (n, 2)
    clearing: Clearing | None = None  # None if the path cannot even be started on
    barrier: str | None = None  # the name of what cuts it short

    @cached_property
    def _along_m(self) -> np.ndarray:
        return np.append(0, np.linalg.norm(np.diff(self.points, axis=0), axis=1).cumsum())

    @property
    def is_loop(self) -> bool:
        return self.barrier is None and is_loop(self.points)

    def at(self, walked_m: np.ndarray | float) -> np.ndarray:
        """(..., 2) where someone is after walking so far: round and round a loop, or else there and back."""
        length_m = max(self._along_m[-1], _SAME_POINT_M)
        along_m = walked_m % length_m if self.is_loop else length_m - abs(walked_m % (2 * length_m) - length_m)
        return np.array([np.interp(along_m, self._along_m, axis) for axis in self.points.T]).T


def is_loop(points: np.ndarray) -> bool:
    return len(points) > 2 and bool(np.abs(points[0] - points[-1]).max() <= _SAME_POINT_M)


@lru_cache(maxsize=1024)
def _route(solids: Solids, path: tuple[PlanPoint, ...], head_m: float) -> Route | None:
    points = np.array(path)
    if is_loop(points):
        points[-1] = points[0]
    floor = clearing(solids, (*path[0], head_m), points, _MARGIN_M)
    if floor is None:
        return None
    is_blocked = floor.blocks(points)
    if not is_blocked.any():
        return Route(points, floor)
    leg = int(is_blocked.argmax())
    start, end = points[leg : leg + 2]
    beyond = shapely.get_coordinates(shapely.LineString((start, end)).difference(floor.floor))
    clear_m = np.linalg.norm(beyond - start, axis=1).min() if len(beyond) else 0.0
    way = (end - start) / max(float(np.linalg.norm(end - start)), _SAME_POINT_M)
    last = start + way * max(clear_m - _TURNS_SHORT_M, 0)
    barrier = barrier_name(solids, floor.nearest_solid(start + way * clear_m))
    return Route(np.vstack((points[: leg + 1], last)), floor, barrier)


def route_of(scenario: Scenario, user: User) -> Route | None:
    """None for a user without a path. One whose path starts outside the room or in a solid stays in their place."""
    if user.path_m is None:
        return None
    return _route(solids_of(scenario), user.path_m, user.position_m[2]) or Route(np.array([user.position_m[:2]]))


def _fault(route: Route | None) -> str | None:
    if route and route.clearing is None:
        return "starts outside the room, or inside something"
    return f"runs into {route.barrier}" if route and route.barrier else None


def path_notes(scenario: Scenario) -> list[str]:
    notes = []
    for n, user in enumerate(scenario.users):
        if (route := route_of(scenario, user)) and (fault := _fault(route)):
            x, y = route.points[-1]
            outcome = "turn back" if route.clearing else "stay"
            notes.append(f"User {n + 1}'s path {fault}, so they {outcome} at x {x:.1f} m, y {y:.1f} m.")
    return notes


def with_path(scenario: Scenario, number: int, points: Sequence[Sequence[float]] | np.ndarray) -> Scenario:
    """The scenario with a new path for that user. It is refused if it is cut, unless the old one was."""
    before = scenario.users[number]
    path = np.round(points, _DECIMALS).tolist()
    changes: dict[str, Any] = {"path_m": path, "zone_centre_m": None}
    if scenario.geometry.covers(np.array(path[0])):
        changes["position_m"] = [*path[0], before.position_m[2]]
    after = edited(scenario, {f"users.{number}.{key}": value for key, value in changes.items()})
    if (fault := _fault(route_of(after, after.users[number]))) and not _fault(route_of(scenario, before)):
        raise InputError(f"That path {fault}. Go round, or through an open door.")
    return after


def with_path_moved(scenario: Scenario, number: int, point: Sequence[float], time_s: float) -> Scenario:
    """Carry a user's whole path, so that they are at `point` at that time."""
    user = scenario.users[number]
    route = route_of(scenario, user)
    if route is None or user.path_m is None:
        return scenario
    present = route.at(user.walked_m(time_s)) if route.clearing else user.path_m[0]
    return with_path(scenario, number, np.add(user.path_m, np.subtract(point[:2], present)))

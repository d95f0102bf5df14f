"""Moving the ends of walls, with everything that is joined to them or carried by them."""

import math
from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from beamroom.geometry import Geometry
from beamroom.geometry.wall import Vector
from beamroom.scenario.building import SHORTEST_WALL_M, Opening, Partition, Room
from beamroom.scenario.mounting import HANGING_M
from beamroom.scenario.parts import JOINED_M, across, ends_of, nearest_points, tidy, unit
from beamroom.scenario.refitting import Edge, edges_of, refitted, room_with
from beamroom.scenario.schema import Scenario
from beamroom.scenario.sections import BaseStation, Panel

_LEAST_SINE = math.sin(math.radians(10))  # lines that meet at a finer angle count as parallel
_ROUNDS = 3  # a partition follows a wall, and another follows that one


def meeting(point: np.ndarray, direction: np.ndarray, segment: np.ndarray) -> np.ndarray | None:
    """Where the line through `point` meets the line of a segment (2, 2), unless the two are nearly parallel."""
    normal = across(unit(segment[1] - segment[0]))
    sine = unit(direction) @ normal
    return None if abs(sine) < _LEAST_SINE else point + unit(direction) * ((segment[0] - point) @ normal) / sine


def resting_reach_m(geometry: Geometry, wall: int) -> float:
    """How far from a wall's line an end may be, and still rest on it."""
    return JOINED_M + geometry.all_walls[wall].thickness_m / 2


def carried(point: np.ndarray, old: np.ndarray, new: np.ndarray, margin_m: float) -> np.ndarray:
    """Where a point by the wall `old` (2, 2) goes when that becomes `new`.

    It keeps its distance from the end that moves less, and stays `margin_m` from both ends where there is room.
    """
    travels_m = np.linalg.norm(new - old, axis=1)
    if travels_m[1] < travels_m[0]:
        old, new = old[::-1], new[::-1]
    was, now = unit(old[1] - old[0]), unit(new[1] - new[0])
    length_m = math.dist(*new)
    margin_m = min(margin_m, length_m / 2)
    along_m = min(max((point - old[0]) @ was, margin_m), length_m - margin_m)
    return new[0] + along_m * now + ((point - old[0]) @ across(was)) * across(now)


def _followed(end: np.ndarray, far_end: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Where a partition's end goes when the wall on which it rests moves. It keeps its direction if it can."""
    offset_m, normal = (end - old[0]) @ across(unit(old[1] - old[0])), across(unit(new[1] - new[0]))
    line = new + offset_m * normal
    if abs((end - line[0]) @ normal) < SHORTEST_WALL_M:  # the wall has only changed its length
        return end
    met = meeting(far_end, end - far_end, line)
    if met is None or nearest_points(line[None], met)[1][0] > JOINED_M:
        return carried(end, old, new, 0)
    is_overrun = (met - far_end) @ (end - far_end) < 0
    return far_end if is_overrun else met


def _has_length(segment: np.ndarray) -> bool:
    return math.dist(*segment) >= SHORTEST_WALL_M


def _with_followers(geometry: Geometry, moves: Mapping[int, np.ndarray]) -> np.ndarray:
    """The new ends (walls, 2, 2): those of `moves`, and those of the partitions that rest on a wall that moves."""
    old = ends_of(geometry)
    new = old.copy()
    old_corners, new_corners = old.reshape(-1, 2), new.reshape(-1, 2)
    is_free = np.arange(len(old_corners)) >= 2 * len(geometry.walls)
    for _ in range(_ROUNDS):
        for corner, point in moves.items():
            new_corners[corner] = point
            is_free[corner] = False
        following = {}
        for wall in sorted({corner // 2 for corner in moves}):
            if not _has_length(new[wall]):
                continue
            _, gaps_m = nearest_points(old[wall][None], old_corners)
            is_resting = is_free & (gaps_m <= resting_reach_m(geometry, wall))
            is_resting[2 * wall : 2 * wall + 2] = False
            for corner in np.flatnonzero(is_resting).tolist():
                point = _followed(old_corners[corner], old_corners[corner ^ 1], old[wall], new[wall])
                if tidy(point) != tidy(old_corners[corner]):
                    following[corner] = point
        moves = following
    return new


def _carried_opening(opening: Opening, old: np.ndarray, new: np.ndarray, is_shared: bool) -> Opening:
    """One that spans several walls may stick out of this one."""
    ends = np.array((opening.from_m, opening.to_m))
    width_m = math.dist(*ends) if is_shared else min(math.dist(*ends), math.dist(*new))
    middle = carried(ends.mean(0), old, new, 0 if is_shared else width_m / 2)
    half = unit(new[1] - new[0]) * math.copysign(width_m / 2, (ends[1] - ends[0]) @ (old[1] - old[0]))
    return opening.model_copy(update={"from_m": tidy(middle - half), "to_m": tidy(middle + half)})


def _openings(scenario: Scenario, changed: set[int], new: np.ndarray) -> tuple[Opening, ...]:
    geometry = scenario.geometry
    openings = []
    for opening, hosts in zip(scenario.openings, geometry.hosts, strict=True):
        host = next((host for host in hosts if host in changed), None)
        if host is None:
            openings.append(opening)
        elif _has_length(new[host]):
            openings.append(_carried_opening(opening, ends_of(geometry)[host], new[host], len(hosts) > 1))
    return tuple(openings)


def _remounted[Thing: Panel | BaseStation](thing: Thing, width_m: float, geometry: Geometry, new: np.ndarray) -> Thing:
    """A panel or a station, which goes with its wall if it is on one."""
    point = np.array(thing.position_m[:2])
    old = ends_of(geometry)
    wall, gap_m = geometry.nearest(thing.position_m)
    if gap_m > HANGING_M or (old[wall] == new[wall]).all() or not _has_length(new[wall]):
        return thing
    position: Vector = (*tidy(carried(point, old[wall], new[wall], width_m / 2)), thing.position_m[2])
    changes: dict[str, Any] = {"position_m": position}
    if thing.facing_deg:
        was, now = (complex(*(ends[1] - ends[0])) for ends in (old[wall], new[wall]))
        azimuth = thing.facing_deg[0] + float(np.angle(now / was, deg=True))
        changes["facing_deg"] = round(math.remainder(azimuth, 360), 6), thing.facing_deg[1]
    return cast(Thing, thing.model_copy(update=changes))


def _edges(room: Room, changed: set[int], new: np.ndarray) -> list[Edge]:
    """The new outline. Where a wall has parted from the next, a step joins the two."""
    edges = edges_of(room)
    joined = []
    for wall, (corner, surface) in enumerate(edges):
        joined.append((tidy(new[wall, 0]) if wall in changed else corner, surface))
        following = (wall + 1) % len(edges)
        if changed & {wall, following} and _has_length(np.array((new[wall, 1], new[following, 0]))):
            joined.append((tidy(new[wall, 1]), surface if wall in changed else edges[following][1]))
    return joined


def with_corners_at(scenario: Scenario, moves: Mapping[int, np.ndarray]) -> Scenario:
    """The scenario with these ends of walls at new places. A wall that is left with no length goes."""
    geometry = scenario.geometry
    old = ends_of(geometry)
    new = _with_followers(geometry, moves)
    changed = set(np.flatnonzero((new != old).any((1, 2))).tolist())
    outer = len(geometry.walls)
    room = scenario.room
    if min(changed, default=outer) < outer:
        room = room_with(room, _edges(room, changed, new))
    partitions: list[Partition | None] = list(scenario.partitions)
    for wall in changed - set(range(outer)):
        ends = {"from_m": tidy(new[wall, 0]), "to_m": tidy(new[wall, 1])}
        moved = scenario.partitions[wall - outer].model_copy(update=ends)
        partitions[wall - outer] = moved if _has_length(new[wall]) else None
    return refitted(
        scenario,
        room=room,
        partitions=tuple(partition for partition in partitions if partition is not None),
        openings=_openings(scenario, changed, new),
        irs=tuple(_remounted(panel, scenario.panel_size_m(panel)[0], geometry, new) for panel in scenario.irs),
        base_station=tuple(_remounted(station, 0, geometry, new) for station in scenario.stations),
    )

"""Edits that a person makes to the walls: moving, lengthening, splitting and deleting them."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from beamroom.common.errors import InputError
from beamroom.geometry import Geometry
from beamroom.scenario.joints import meeting, resting_reach_m, with_corners_at
from beamroom.scenario.parts import (
    JOINED_M,
    Part,
    across,
    corner_point,
    corners_at,
    ends_of,
    nearest_points,
    tidy,
    unit,
    wall_number,
)
from beamroom.scenario.refitting import edges_of, refitted, room_with
from beamroom.scenario.schema import Scenario

_IN_LINE_SINE = 0.02
_NEAR_M = 1.0  # a wall that is further from a point cannot be thick enough to touch it


def moved_corner(scenario: Scenario, corner: int, point: np.ndarray) -> Scenario:
    """Move a corner, with the ends of all the walls that meet there."""
    geometry = scenario.geometry
    joined = corners_at(geometry, corner_point(geometry, corner))
    return with_corners_at(scenario, dict.fromkeys(joined.tolist(), point))


def _host(geometry: Geometry, corner: int) -> int | None:
    """The wall on which a partition's end rests, if that is an outer wall or runs on past the end."""
    ends = ends_of(geometry)
    point = corner_point(geometry, corner)
    _, gaps_m = nearest_points(ends, point)
    for wall in np.flatnonzero(gaps_m <= _NEAR_M).tolist():
        reach_m = resting_reach_m(geometry, wall)
        runs_on = wall < len(geometry.walls) or np.linalg.norm(ends[wall] - point, axis=1).min() > reach_m
        if gaps_m[wall] <= reach_m and runs_on and not _are_in_line(ends[wall], ends[corner // 2]):
            return wall
    return None


def _are_in_line(first: np.ndarray, second: np.ndarray) -> bool:
    return abs(unit(first[1] - first[0]) @ across(unit(second[1] - second[0]))) < _IN_LINE_SINE


def _is_attached(geometry: Geometry, corner: int) -> bool:
    return len(corners_at(geometry, corner_point(geometry, corner))) > 1 or _host(geometry, corner) is not None


def slides_only(geometry: Geometry, part: Part) -> bool:
    """Whether a wall is joined to others, and so moves only at right angles to itself."""
    wall = wall_number(geometry, part)
    return _is_attached(geometry, 2 * wall) or _is_attached(geometry, 2 * wall + 1)


def _partition_moves(geometry: Geometry, corner: int, point: np.ndarray) -> dict[int, np.ndarray]:
    """The moves that take a partition's end to a point, with those of other partitions, but never the outline."""
    joined = corners_at(geometry, corner_point(geometry, corner))
    return dict.fromkeys(joined[joined >= 2 * len(geometry.walls)].tolist(), point)


def _moved_partition(scenario: Scenario, wall: int, shift: np.ndarray) -> Scenario:
    geometry = scenario.geometry
    ends = ends_of(geometry)
    moves: dict[int, np.ndarray] = {}
    for corner in (2 * wall, 2 * wall + 1):
        point = corner_point(geometry, corner) + shift
        if (host := _host(geometry, corner)) is None:
            moves |= _partition_moves(geometry, corner, point)
            continue
        along_host = np.array([point - shift, point - shift + ends[host, 1] - ends[host, 0]])
        met = meeting(point, ends[wall, 1] - ends[wall, 0], along_host)
        moves[corner] = point if met is None else met
    return with_corners_at(scenario, moves)


def _moved_outer_wall(scenario: Scenario, wall: int, shift: np.ndarray) -> Scenario:
    """A neighbour that is in line with it stays, so that half a wall can be pushed in to make an L."""
    geometry = scenario.geometry
    ends = ends_of(geometry)
    moves: dict[int, np.ndarray] = {}
    for corner, neighbour in ((2 * wall, wall - 1), (2 * wall + 1, wall + 1)):
        point = corner_point(geometry, corner)
        is_stepped = _are_in_line(ends[wall], ends[neighbour % len(geometry.walls)])
        moves |= dict.fromkeys([corner] if is_stepped else corners_at(geometry, point).tolist(), point + shift)
    return with_corners_at(scenario, moves)


def moved_wall(scenario: Scenario, part: Part, shift: np.ndarray) -> Scenario:
    """Move a whole wall. Those that are joined to it stretch, and an end that rests on a wall slides along that."""
    wall = wall_number(scenario.geometry, part)
    if not shift.any():
        return scenario
    return (_moved_outer_wall if part.kind == "walls" else _moved_partition)(scenario, wall, shift)


def with_length(scenario: Scenario, part: Part, length_m: float) -> Scenario:
    """Lengthen a wall from its start, or a partition at its free end. A right angle in the outline stays one."""
    if not isinstance(length_m, int | float) or length_m < JOINED_M:
        raise InputError(f"{part.name}: the length must be a number, and at least {JOINED_M:g} m")
    geometry = scenario.geometry
    ends = ends_of(geometry)
    wall = wall_number(geometry, part)
    corner = 2 * wall + 1
    if _is_attached(geometry, corner) and not _is_attached(geometry, 2 * wall):
        corner = 2 * wall
    fixed, moving = corner_point(geometry, corner ^ 1), corner_point(geometry, corner)
    point = fixed + length_m * unit(moving - fixed)
    if part.kind == "partitions":
        return with_corners_at(scenario, _partition_moves(geometry, corner, point))
    following = (wall + 1) % len(geometry.walls)
    if _are_in_line(ends[wall], ends[following]) or len(geometry.walls) == 3:
        return moved_corner(scenario, corner, point)
    return _moved_outer_wall(scenario, following, point - moving)


def split(scenario: Scenario, part: Part, point: np.ndarray) -> Scenario:
    """Make a corner in a wall, at the place nearest to `point`."""
    ends = ends_of(scenario.geometry)[wall_number(scenario.geometry, part)]
    place = tidy(nearest_points(ends[None], point)[0][0])
    if min(math.dist(place, end) for end in ends) <= JOINED_M:
        raise InputError("There is a corner there already.")
    n = part.number
    if part.kind == "walls":
        edges = edges_of(scenario.room)
        edges.insert(n + 1, (place, edges[n][1]))
        return refitted(scenario, room=room_with(scenario.room, edges))
    whole = scenario.partitions[n]
    halves = whole.model_copy(update={"to_m": place}), whole.model_copy(update={"from_m": place})
    return refitted(scenario, partitions=(*scenario.partitions[:n], *halves, *scenario.partitions[n + 1 :]))


def _without[Entry](entries: Sequence[Entry], numbers: Collection[int]) -> tuple[Entry, ...]:
    return tuple(entry for number, entry in enumerate(entries) if number not in numbers)


def _without_outer_wall(scenario: Scenario, wall: int) -> Scenario:
    """Its neighbours run on until they meet, if that is near. Otherwise the next wall starts where it did."""
    ends = ends_of(scenario.geometry)[: len(scenario.geometry.walls)]
    before, after = ends[wall - 1], ends[(wall + 1) % len(ends)]
    met = meeting(before[1], before[1] - before[0], after)
    is_near = met is not None and math.dist(met, ends[wall].mean(0)) <= math.dist(*ends[wall])
    edges = edges_of(scenario.room)
    following = (wall + 1) % len(edges)
    edges[following] = tidy(met if met is not None and is_near else before[1]), edges[following][1]
    own = [n for n, hosts in enumerate(scenario.geometry.hosts) if hosts == (wall,)]
    room = room_with(scenario.room, _without(edges, [wall]))
    return refitted(scenario, room=room, openings=_without(scenario.openings, own))


def _without_corner(scenario: Scenario, corner: int) -> Scenario:
    """Two walls that meet there become one. Otherwise the partitions that end there go."""
    geometry = scenario.geometry
    outer = len(geometry.walls)
    joined = corners_at(geometry, corner_point(geometry, corner)).tolist()
    if starting := [end // 2 for end in joined if end < 2 * outer and end % 2 == 0]:
        return refitted(scenario, room=room_with(scenario.room, _without(edges_of(scenario.room), starting)))
    partitions = list(scenario.partitions)
    gone = [end // 2 - outer for end in joined]
    start, *others = (tidy(corner_point(geometry, end ^ 1)) for end in joined)
    if len(others) == 1 and gone[0] != gone[1] and math.dist(start, others[0]) > JOINED_M:
        kept = gone.pop(0)
        partitions[kept] = partitions[kept].model_copy(update={"from_m": start, "to_m": others[0]})
    return refitted(scenario, partitions=_without(partitions, gone))


def without_part(scenario: Scenario, part: Part) -> Scenario:
    """Delete a corner, an opening, or a wall with its openings."""
    if part.kind == "corners":
        return _without_corner(scenario, part.number)
    if part.kind == "walls":
        return _without_outer_wall(scenario, part.number)
    return refitted(scenario, **{part.kind: _without(getattr(scenario, part.kind), [part.number])})

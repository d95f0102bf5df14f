"""Giving a scenario another building, and bringing along whatever that leaves outside."""

import math
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
import shapely
from pydantic import ValidationError

from beamroom.common.errors import InputError
from beamroom.geometry import Geometry
from beamroom.geometry.wall import PlanPoint, Vector
from beamroom.scenario.building import SHORTEST_WALL_M, Room, meets_the_room, unchecked_geometry
from beamroom.scenario.editing import edited
from beamroom.scenario.materials import Surface
from beamroom.scenario.mistakes import error_from
from beamroom.scenario.parts import tidy
from beamroom.scenario.schema import Scenario
from beamroom.scenario.seating import dragged
from beamroom.scenario.sections import Panel

Edge = tuple[PlanPoint, str | Surface]  # where an outer wall starts, and what it is made of

_TOUCHING_M = 0.04  # a head this near the outline is in the wall
_WELL_INSIDE_M = 0.3  # from the outline, for what has to be moved in


def edges_of(room: Room) -> list[Edge]:
    corners = room.corners_m
    return list(zip(corners, room.walls if isinstance(room.walls, tuple) else [room.walls] * len(corners), strict=True))


def room_with(room: Room, edges: Sequence[Edge]) -> Room:
    """The room with another outline, less any edges of no length. A box at the origin is given by its size."""
    following = [*edges[1:], *edges[:1]]
    edges = [
        edge for edge, after in zip(edges, following, strict=True) if math.dist(edge[0], after[0]) >= SHORTEST_WALL_M
    ]
    if len(edges) < 3:
        raise InputError("A room needs at least three walls.")
    corners, surfaces = zip(*edges, strict=True)
    width, depth = corners[2]
    shape: dict[str, Any] = {"outline_m": corners, "height_m": room.ceiling_m}
    if corners == ((0, 0), (width, 0), (width, depth), (0, depth)) and min(width, depth) > 0:
        shape = {"size_m": (width, depth, room.ceiling_m)}
    walls = surfaces[0] if len(set(surfaces)) == 1 else surfaces
    try:
        return Room(**shape, walls=walls, floor=room.floor, ceiling=room.ceiling)
    except ValidationError as error:
        cause = str(error_from(error.errors()[0])).partition(": ")[2].partition("; list")[0]
        raise InputError(f"That would give an outline which {cause.replace('must be', 'is not')}.") from None


def _well_inside(point: Vector, geometry: Geometry) -> Vector:
    x, y, z = geometry.clamped(point, (_WELL_INSIDE_M, _WELL_INSIDE_M, 0))
    return *tidy((x, y)), z


def _moved_in(point: Vector, geometry: Geometry) -> Vector:
    return point if geometry.contains(point) else _well_inside(point, geometry)


def _places_inside(draft: Scenario) -> dict[str, Any]:
    """The changes that bring the people, the stations, the panels and the obstacles into the room."""
    geometry = draft.geometry
    places = {f"base_station.{n}.position_m": station.position_m for n, station in enumerate(draft.stations)}
    places |= {f"obstacles.{n}.centre_m": box.centre_m for n, box in enumerate(draft.obstacles)}
    changes: dict[str, Any] = {key: new for key, old in places.items() if (new := _moved_in(old, geometry)) != old}
    heads = np.array([user.position_m for user in draft.users])
    is_on_outline = shapely.dwithin(geometry.polygon.exterior, shapely.points(heads[:, :2]), _TOUCHING_M)
    for n in np.flatnonzero(is_on_outline | ~geometry.covers(heads)).tolist():
        changes[f"users.{n}.position_m"] = _well_inside(draft.users[n].position_m, geometry)
    for n, panel in enumerate(draft.irs):
        if not geometry.contains(panel.position_m) or (draft.radio.listing.is_to_scale and draft.sticks_out(panel)):
            changes[f"irs.{n}"] = dragged(draft, panel, _moved_in(panel.position_m, geometry))
    return changes


def refitted(scenario: Scenario, **tables: Any) -> Scenario:
    """The scenario with other tables, which are given as models.

    Partitions that are then outside go, as do openings on no wall. Everything else is moved in.
    """
    draft = scenario.model_copy(update=tables)
    room, partitions, openings = draft.room, draft.partitions, draft.openings
    is_kept = meets_the_room(unchecked_geometry(room, partitions, openings))
    partitions = tuple(compress(partitions, is_kept.tolist()))
    openings = tuple(compress(openings, unchecked_geometry(room, partitions, openings).hosts))
    draft = draft.model_copy(update={"partitions": partitions, "openings": openings})
    return edited(draft, _places_inside(draft))


def with_panel_facing(scenario: Scenario, number: int, facing_deg: Any) -> Scenario:
    """Aim a panel, or with None lay it flat. One on a wall stands off as far as it must to turn."""
    try:
        panel = Panel.model_validate(dict(scenario.irs[number]) | {"facing_deg": facing_deg})
    except ValidationError as error:
        first = error.errors()[0]
        raise error_from({**first, "loc": ("irs", number, *first["loc"])}) from None
    return edited(scenario, {f"irs.{number}": dragged(scenario, panel, panel.position_m)})

"""First places for the base station and the users: the most spacious room, clear of its walls and columns."""

import math

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from beamroom.common.errors import InputError
from beamroom.plans.columns import Column
from beamroom.plans.lines import shapes
from beamroom.plans.tables import WIDEST_DOOR_M, Table, rounded
from beamroom.scenario import User, validated
from beamroom.scenario.sections import HEADSET_HEIGHT_M

_USERS = 6
_CLEARANCES_M = (0.6, 0.25, 0.05)  # the first closes doorways, and the rest are for cramped plans
_ROOMS_TRIED = 12
_WORTH_OF_A_YARD = 0.4  # beside a closed room of the same size, since a space with an open side may be outdoors
_WIDEST_RING_M = 3.0
_SHOULDER_M = 0.3


def _lines(segments: list[Table]) -> np.ndarray:
    return shapes(np.reshape([(each["from_m"], each["to_m"]) for each in segments], (-1, 2, 2)))


def _free_floor(tables: Table, columns: list[Column]) -> BaseGeometry:
    """The floor, less all that stands on it."""
    room = validated({"room": tables["room"]}).room
    halves_m = [partition["thickness_m"] / 2 for partition in tables["partitions"]]
    solids = [*shapely.buffer(_lines(tables["partitions"]), halves_m, cap_style="square")]
    solids += [column.footprint for column in columns]
    outer_half_m = max(slab.thickness_m for slab in room.wall_slabs) / 2
    return shapely.Polygon(room.corners_m).buffer(-outer_half_m).difference(shapely.union_all(solids))


def _best_circle(free: shapely.Geometry, open_sides: shapely.Geometry) -> shapely.LineString:
    """A radius of the largest circle of free floor, under a roof if possible."""
    for clearance_m in _CLEARANCES_M:
        rooms = shapely.get_parts(shapely.buffer(shapely.get_parts(free), -clearance_m, quad_segs=2))
        rooms = rooms[~shapely.is_empty(rooms)]
        if len(rooms):
            rooms = rooms[np.argsort(-shapely.area(rooms), kind="stable")[:_ROOMS_TRIED]]
            radii = shapely.maximum_inscribed_circle(rooms, 0.02)
            worth = np.where(shapely.dwithin(rooms, open_sides, 2 * clearance_m), _WORTH_OF_A_YARD, 1)
            return radii[np.argmax(worth * (shapely.length(radii) + clearance_m))]
    raise InputError("the lines that were taken leave no free floor; check the unit, or take other layers or blocks")


def people_tables(tables: Table, columns: list[Column]) -> Table:
    """The station on the ceiling, and the users in a ring round it, each with a zone that touches nothing."""
    free = _free_floor(tables, columns)
    gaps = _lines([opening for opening in tables["openings"] if opening.get("open")])
    open_sides = shapely.union_all(gaps[shapely.length(gaps) > WIDEST_DOOR_M])
    centre = shapely.get_coordinates(_best_circle(free, open_sides))[0]
    edge = free.boundary
    ring_m = min(_WIDEST_RING_M, 0.55 * edge.distance(shapely.Point(centre)))
    height_m = tables["room"]["height_m"]
    users = []
    for angle in np.linspace(0, 2 * math.pi, _USERS, endpoint=False):
        place = centre + ring_m * np.array([math.cos(angle), math.sin(angle)])
        spare_m = max(edge.distance(shapely.Point(place)) - _SHOULDER_M, 0)
        zone_m = min(User().zone_m, math.floor(10 * math.sqrt(2) * spare_m) / 10)
        users.append({"position_m": [*rounded(place), HEADSET_HEIGHT_M], "zone_m": zone_m})
    return {"base_station": {"position_m": [*rounded(centre), height_m]}, "users": users}

"""The spots that a search tries: cells of the walls for a panel, and of the ceiling for the base station."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from beamroom.common.errors import InputError
from beamroom.geometry import UP
from beamroom.geometry.cells import ceiling_cells, wall_cells, wall_columns
from beamroom.scenario import Scenario, edited
from beamroom.scenario.items import Item
from beamroom.scenario.mounting import HANGING_M, MOUNTED_M
from beamroom.scenario.moving import moved
from beamroom.scenario.overlap import overlapping_panels
from beamroom.scenario.seating import in_the_open, on_a_wall
from beamroom.scenario.solids import enclosures, solids_of

_CEILING_CELLS = 64
_PANEL_CEILING_CELLS = 16
_WALL_COLUMNS = 32  # round the whole room
_MOST_COLUMNS = 64  # with the partitions' faces
_SHORTLIST = 512  # of columns, for which the walls in the way are counted
_WALL_ROWS = 3
_LOWEST = 0.25  # of the room's height; a lower panel is in everyone's shadow
_UNDER_STATION_M = 0.4
_SAME_FACE_M = 0.001
_FEEDS_CEILING_M = 2 * HANGING_M  # a station that is nearer to the ceiling would only graze a panel there


class Spot(NamedTuple):
    corners: np.ndarray  # (4, 3): its cell, anticlockwise as seen from inside the room

    @property
    def centre(self) -> tuple[float, ...]:
        return tuple(self.corners.mean(0).tolist())

    @property
    def is_on_ceiling(self) -> bool:
        return not np.ptp(self.corners[:, 2])


def position_of(scenario: Scenario, item: Item) -> tuple[float, float, float]:
    if item.kind == "irs":
        return scenario.irs[item.number].position_m
    return scenario.stations[item.number].position_m


def _feeders(scenario: Scenario, item: Item) -> np.ndarray:
    """The places (n, 3) of the stations that a panel may serve."""
    fixed = scenario.irs[item.number].station
    return np.array([each.position_m for n, each in enumerate(scenario.stations) if fixed in (None, n)])


def is_enclosed(scenario: Scenario, item: Item) -> bool:
    return bool(enclosures(scenario, [position_of(scenario, item)], are_panels=item.kind == "irs"))


def _promising(scenario: Scenario, columns: np.ndarray, feeders: np.ndarray) -> np.ndarray:
    """A bounded number of wall columns, in their order.

    Those that face the nearest feeder come first, then those with the fewest solids in the way to it, and then those
    with the least product of the distances to it and to a user, by which a panel's path falls.
    """
    if len(columns) <= _MOST_COLUMNS:
        return columns
    heads = np.array([user.position_m for user in scenario.users])
    middles = columns.mean(1)
    stations = feeders[KDTree(feeders).query(middles)[1]]
    faces_away = (np.cross(columns[:, 1] - columns[:, 0], UP) * (stations - middles)).sum(1) <= 0
    products = np.linalg.norm(middles - stations, axis=1) * KDTree(heads).query(middles)[0]
    shortlist = np.lexsort((products, faces_away))[:_SHORTLIST]
    solids = solids_of(scenario)
    in_the_way = [len(solids.crossed(stations[column], middles[column])) for column in shortlist]
    best = np.lexsort((products[shortlist], in_the_way, faces_away[shortlist]))[:_MOST_COLUMNS]
    return columns[np.sort(shortlist[best])]


def _open_ceiling(scenario: Scenario, count: int) -> np.ndarray:
    cells = ceiling_cells(scenario.geometry, count)
    return cells[solids_of(scenario).enclosing(cells.mean(1)) < 0]


def spots_for(scenario: Scenario, item: Item) -> list[Spot]:
    """The cells to try. A panel has the ceiling's too, where the station is well under it."""
    if item.kind == "base_station":
        return [*map(Spot, _open_ceiling(scenario, _CEILING_CELLS))]
    geometry = scenario.geometry
    narrowest_m = scenario.panel_size_m(scenario.irs[item.number])[0] if scenario.radio.listing.is_to_scale else 0
    if narrowest_m > max(wall.length_m for wall in geometry.all_walls):  # a round room of short facets
        narrowest_m = 0
    feeders = _feeders(scenario, item)
    columns = _promising(scenario, wall_columns(geometry, _WALL_COLUMNS, narrowest_m), feeders)
    cells = [*wall_cells(columns, _WALL_ROWS, _LOWEST * geometry.height_m)]
    if geometry.height_m - feeders[:, 2].min() >= _FEEDS_CEILING_M:
        cells += [*_open_ceiling(scenario, _PANEL_CEILING_CELLS)]
    return [*map(Spot, cells)]


def at_spot(scenario: Scenario, item: Item, spot: Spot) -> Scenario:
    """The scenario with the item as near to a spot as it fits. A panel lies flat there, however it was aimed."""
    if item.kind != "irs":
        return moved(scenario, item, spot.centre, 0)
    flat = scenario.irs[item.number].model_copy(update={"facing_deg": None})
    seat = in_the_open if spot.is_on_ceiling else on_a_wall
    return edited(scenario, {item.key: dict(seat(scenario, flat, spot.centre))})


def _is_at(scenario: Scenario, item: Item, spot: Spot) -> bool:
    """Whether the item reaches the spot's cell. A door, a window or a solid may have kept a panel from it."""
    origin, along, _, above = spot.corners
    sides = np.array((along - origin, above - origin))
    lengths_m = np.linalg.norm(sides, axis=1)
    offset = np.subtract(position_of(scenario, item), spot.centre)
    within = sides / lengths_m[:, None] @ offset
    panel_m = np.array(scenario.panel_size_m(scenario.irs[item.number]) if item.kind == "irs" else 0.0)
    before_face_m = np.cross(*sides) @ offset / lengths_m.prod()
    is_on_surface = spot.is_on_ceiling or -_SAME_FACE_M < before_face_m < MOUNTED_M
    return bool(is_on_surface and (np.abs(within) <= np.maximum(lengths_m, panel_m) / 2).all())


def free_spots(scenario: Scenario, item: Item) -> tuple[list[Spot], list[Scenario]]:
    """The spots where the item fits and leaves no panel over another, and the scenario with it at each."""
    tried = [(spot, at_spot(scenario, item, spot)) for spot in spots_for(scenario, item)]
    fitting = [(spot, room) for spot, room in tried if _is_at(room, item, spot)]
    if not fitting:
        raise InputError(f"{item.name_in(scenario)} fits on none of the spots that the search tries")
    free = [(spot, room) for spot, room in fitting if not overlapping_panels(room)]
    if not free:
        raise InputError(f"{item.name} would overlap another panel on every spot that the search tries")
    return [spot for spot, _ in free], [room for _, room in free]


def points_beside(scenario: Scenario, item: Item, spots: list[Spot]) -> list[tuple[float, ...]]:
    """The points half a cell to each side of the item, and for a panel those by the stations, which feed it best."""
    here = np.array(position_of(scenario, item))
    nearest = min(spots, key=lambda spot: np.linalg.norm(spot.centre - here))
    origin, along, _, above = nearest.corners
    points = [here + sign * (corner - origin) / 2 for corner in (along, above) for sign in (-1, 1)]
    if item.kind == "irs":
        points += [*(_feeders(scenario, item) - _UNDER_STATION_M * UP)]
    return [tuple(point.tolist()) for point in points]

"""The spots that a search tries: cells of the walls for a panel, and of the ceiling for the base station."""

from typing import NamedTuple

import numpy as np

from beamroom.common.errors import InputError
from beamroom.geometry import UP
from beamroom.geometry.cells import ceiling_cells, wall_cells
from beamroom.scenario import Scenario
from beamroom.scenario.items import Item
from beamroom.scenario.moving import moved
from beamroom.scenario.overlap import overlapping_panels

_CEILING_CELLS = 64
_WALL_COLUMNS = 32  # round the whole room
_WALL_ROWS = 3
_LOWEST = 0.25  # of the room's height; a lower panel is in everyone's shadow
_UNDER_STATION_M = 0.4


class Spot(NamedTuple):
    corners: np.ndarray  # (4, 3): its cell, anticlockwise as seen from inside the room

    @property
    def centre(self) -> tuple[float, ...]:
        return tuple(self.corners.mean(0).tolist())


def position_of(scenario: Scenario, item: Item) -> tuple[float, float, float]:
    if item.kind == "irs":
        return scenario.irs[item.number].position_m
    return scenario.base_station.position_m


def spots_for(scenario: Scenario, item: Item) -> list[Spot]:
    if item.kind == "base_station":
        cells = ceiling_cells(scenario.geometry, _CEILING_CELLS)
    else:
        cells = wall_cells(scenario.geometry, _WALL_COLUMNS, _WALL_ROWS, _LOWEST)
    return [Spot(corners) for corners in cells]


def free_spots(scenario: Scenario, item: Item) -> list[Spot]:
    """The spots where the item leaves no panel over another."""
    free = [spot for spot in spots_for(scenario, item) if not overlapping_panels(moved(scenario, item, spot.centre, 0))]
    if not free:
        raise InputError(f"{item.name} would overlap another panel on every spot that the search tries")
    return free


def points_beside(scenario: Scenario, item: Item, spots: list[Spot]) -> list[tuple[float, ...]]:
    """The points half a cell to each side of the item, and for a panel one by the base station, which feeds it best."""
    here = np.array(position_of(scenario, item))
    nearest = min(spots, key=lambda spot: np.linalg.norm(spot.centre - here))
    origin, along, _, above = nearest.corners
    points = [here + sign * (corner - origin) / 2 for corner in (along, above) for sign in (-1, 1)]
    if item.kind == "irs":
        points.append(scenario.base_station.position_m - _UNDER_STATION_M * UP)
    return [tuple(point.tolist()) for point in points]

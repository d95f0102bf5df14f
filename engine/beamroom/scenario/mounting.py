"""Which way the panels and the station's array face, where the scenario does not say."""

from functools import lru_cache

from beamroom.geometry import Geometry, Mount, mount_facing
from beamroom.geometry.wall import Vector
from beamroom.scenario.sections import BaseStation, Panel

MOUNTED_M = 0.05  # a base station this near a surface is mounted on it
HANGING_M = 0.25  # a panel this near the ceiling hangs from it, unless a wall is as near
DOWN = (-90.0, -90.0)  # with the rows along x
_UP = (-90.0, 90.0)
ON_THE_LINE_M = 1e-3  # of a partition, and so on neither side


@lru_cache(maxsize=256)
def _usual_panel_facing(geometry: Geometry, centre: Vector, station: Vector) -> tuple[float, float]:
    number, gap_m = geometry.nearest(centre)
    if geometry.height_m - centre[2] < min(HANGING_M, gap_m):
        return DOWN
    wall = geometry.facing(number, centre)
    is_on_both_sides = number >= len(geometry.walls) and wall.distance_m(centre) < ON_THE_LINE_M
    if is_on_both_sides and wall.distance_m(station) < 0:
        wall = wall.reversed()
    return wall.azimuth_deg, 0.0


def panel_facing(geometry: Geometry, panel: Panel, station: BaseStation) -> tuple[float, float]:
    """As given; or else down from the ceiling, or away from the nearest wall.

    A panel on the very line of a partition faces the station's side.
    """
    return panel.facing_deg or _usual_panel_facing(geometry, panel.position_m, station.position_m)


@lru_cache(maxsize=64)
def _usual_array_facing(geometry: Geometry, centre: Vector) -> tuple[float, float]:
    if centre[2] < MOUNTED_M:
        return _UP
    number, gap_m = geometry.nearest(centre)
    if gap_m < MOUNTED_M <= geometry.height_m - centre[2]:
        return geometry.facing(number, centre).azimuth_deg, 0.0
    return DOWN


def array_facing(geometry: Geometry, station: BaseStation) -> tuple[float, float]:
    """As given; or else flat on a wall that carries the station, and otherwise level."""
    return station.facing_deg or _usual_array_facing(geometry, station.position_m)


def array_mount(geometry: Geometry, station: BaseStation) -> Mount:
    return mount_facing(station.position_m, array_facing(geometry, station))

"""A scenario's solids, and who or what is inside one."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from beamroom.geometry import Geometry
from beamroom.geometry.solids import Solids
from beamroom.geometry.wall import Vector
from beamroom.scenario.building import Obstacle
from beamroom.scenario.mounting import ON_THE_LINE_M
from beamroom.scenario.schema import Scenario

_MOST_NAMED = 4  # in a note


@lru_cache(maxsize=8)
def _solids(geometry: Geometry, obstacles: tuple[Obstacle, ...]) -> Solids:
    return Solids(geometry, [obstacle.cuboid for obstacle in obstacles])


def solids_of(scenario: Scenario) -> Solids:
    """Scenarios with one building and the same obstacles share these."""
    return _solids(scenario.geometry, scenario.obstacles)


def solid_name(solids: Solids, solid: int) -> str:
    """As in "obstacle 2", numbered from 1 as the window lists them."""
    piece = solids.piece(solid)
    return f"obstacle {solid + 1}" if piece is None else f"partition {piece.wall - len(solids.geometry.walls) + 1}"


def barrier_name(solids: Solids, solid: int | None) -> str:
    """What someone has walked into. None is the outline."""
    return "an outer wall" if solid is None else solid_name(solids, solid)


@lru_cache(maxsize=16)
def _enclosures(solids: Solids, places: tuple[Vector, ...], are_panels: bool) -> dict[int, str]:
    names = {}
    for n, solid in enumerate(solids.enclosing(np.reshape(places, (-1, 3))).tolist()):
        if solid < 0:
            continue
        piece = solids.piece(solid)
        # A panel that is typed on a partition's line hangs on it, facing the station.
        if not (are_panels and piece and abs(piece.face.distance_m(places[n])) < ON_THE_LINE_M):
            names[n] = solid_name(solids, solid)
    return names


def enclosures(scenario: Scenario, places: Sequence[Vector], are_panels: bool = False) -> dict[int, str]:
    """For the places that are inside a solid, by their number, its name. Do not change it: it is cached."""
    if not (scenario.obstacles or scenario.partitions):
        return {}
    return _enclosures(solids_of(scenario), tuple(places), are_panels)


def enclosure_notes(scenario: Scenario) -> list[str]:
    """A note that names each station, panel and user that is inside a solid, if there are any."""
    stations = enclosures(scenario, [station.position_m for station in scenario.stations])
    panels = enclosures(scenario, [panel.position_m for panel in scenario.irs], are_panels=True)
    users = enclosures(scenario, [user.position_m for user in scenario.users])
    clauses = [f"{scenario.station_name(n)} is inside {solid}" for n, solid in stations.items()]
    clauses += [f"IRS {n + 1} is inside {solid}" for n, solid in panels.items()]
    clauses += [f"user {n + 1} is inside {solid}" for n, solid in users.items()]
    if not clauses:
        return []
    whom = "them" if users or len(clauses) > 1 else "it"
    if len(clauses) > _MOST_NAMED:
        clauses[_MOST_NAMED:] = [f"and {len(clauses) - _MOST_NAMED} more"]
    named = "; ".join(clauses)
    return [f"{named[0].upper()}{named[1:]}. Move {whom} into the open."]

"""Free places for something new: on the floor, and on the walls."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product

import numpy as np
import shapely

from beamroom.common.errors import InputError
from beamroom.geometry import Geometry
from beamroom.geometry.fitting import face_offset_m
from beamroom.geometry.solids import Solids
from beamroom.geometry.walkable import in_the_way
from beamroom.geometry.wall import PlanPoint, Vector
from beamroom.scenario.overlap import panels_overlap
from beamroom.scenario.schema import Scenario
from beamroom.scenario.seating import hangs, in_the_open, on_a_wall
from beamroom.scenario.sections import Panel
from beamroom.scenario.solids import solids_of

_USUAL_WALL_SPOTS = (0.5, 0.25, 0.75)  # as fractions of a wall's length
_WALL_STEPS = 32  # along and up each wall, in the search for a free place
_LONGEST_WALLS = 16  # that are searched
# As fractions of the floor's sides. Each grid is used once the one before is full.
_FLOOR_GRIDS = (
    tuple(tenths / 10 for tenths in range(2, 9)),
    tuple(fortieths / 40 for fortieths in range(2, 39)),
    tuple(step / 120 for step in range(1, 120)),
)
_TAKEN_M = 0.2  # a spot is taken by anyone this near
_HALF_A_BODY_M = 0.175
_STATIONS_APART_M = 1.0  # so that a new one is not drawn over another


@lru_cache(maxsize=8)
def _open_spots(solids: Solids, fractions: tuple[float, ...], head_m: float) -> np.ndarray:
    """The spots (M, 2) of a grid on which a person can stand, or if there are none, where their head is in the open."""
    geometry = solids.geometry
    diagonal = [[round(value, 3) for value in geometry.at(fraction, fraction, 0)[:2]] for fraction in fractions]
    spots = np.array(list(product(*zip(*diagonal, strict=True))))
    spots = spots[geometry.covers(spots)]
    points = shapely.points(spots)
    is_clear = np.ones(len(spots), bool)
    spot, solid = solids.tree.query(points, "dwithin", _HALF_A_BODY_M)
    is_clear[spot[in_the_way(solids, head_m)[solid]]] = False
    if not geometry.is_box:
        is_clear &= ~shapely.dwithin(geometry.polygon.exterior, points, _HALF_A_BODY_M)
    if not is_clear.any():  # as on a stage that fills the room
        is_clear = solids.touching(np.column_stack((spots, np.full(len(spots), head_m)))) < 0
    return spots[is_clear]


def emptiest_spot(scenario: Scenario, head_m: float) -> PlanPoint:
    """The spot on the open floor that is furthest from any user or obstacle."""
    taken = np.array([user.position_m for user in scenario.users] + [box.centre_m for box in scenario.obstacles])
    best = scenario.users[0].position_m[:2]  # where solids fill the room
    for fractions in _FLOOR_GRIDS:
        spots = _open_spots(solids_of(scenario), fractions, head_m)
        if not len(spots):
            continue
        room = ((spots[:, :1] - taken[:, 0]) ** 2 + (spots[:, 1:] - taken[:, 1]) ** 2).min(1)
        best = tuple(spots[room.argmax()].tolist())
        if room.max() > _TAKEN_M**2:
            break
    return best


def spot_for_station(scenario: Scenario, level_m: float) -> PlanPoint:
    """The open spot at which another station brings the users nearest to one, and among equals, the emptiest."""
    spots = _open_spots(solids_of(scenario), _FLOOR_GRIDS[0], level_m)
    if not len(spots):
        spots = np.array([user.position_m[:2] for user in scenario.users])
    stations = np.array([station.position_m[:2] for station in scenario.stations])
    users = np.array([user.position_m[:2] for user in scenario.users])

    def squared_distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
        return ((points[:, None] - others) ** 2).sum(2)

    room = squared_distances(spots, stations).min(1)
    reach = np.minimum(squared_distances(spots, users), squared_distances(users, stations).min(1)).sum(1)
    x, y = spots[np.lexsort((-room, reach, room < _STATIONS_APART_M**2))[0]].tolist()
    return x, y


def _room_around(spot: PlanPoint, taken: Sequence[Vector]) -> float:
    """The squared distance, on the plan, to the nearest of `taken`."""
    return min(((spot[0] - other[0]) ** 2 + (spot[1] - other[1]) ** 2 for other in taken), default=0)


def _wall_spots(geometry: Geometry, station: Vector, fractions: Sequence[float]) -> list[PlanPoint]:
    """The points at these fractions of each long wall's length, on the station's side of a partition."""
    numbers = sorted(range(len(geometry.all_walls)), key=lambda n: -geometry.all_walls[n].length_m)[:_LONGEST_WALLS]
    walls = [(geometry.facing(number, station), face_offset_m(geometry, number)) for number in numbers]
    if geometry.is_box:
        sides = [((along, 0), (0, along), (1, along), (along, 1)) for along in fractions]
        spots = [geometry.at(x, y, 0)[:2] for four in sides for x, y in four]
        walls = [(wall, offset_m) for wall, offset_m in walls if offset_m]
    else:
        spots = []
    return spots + [wall.point_at(along * wall.length_m, offset_m) for along in fractions for wall, offset_m in walls]


def _places_to_try(scenario: Scenario, station: Vector, level: float, half_height_m: float) -> Iterator[Vector]:
    """The usual spots at the height `level`, then all round the walls, and then at other heights. Emptiest first."""
    geometry = scenario.geometry
    taken = [panel.position_m for panel in scenario.irs]
    fine = [step / _WALL_STEPS for step in range(1, _WALL_STEPS)]
    fitting = np.clip(np.multiply(fine, geometry.height_m), half_height_m, geometry.height_m - half_height_m)
    heights = sorted(np.unique(fitting).tolist(), key=lambda z: abs(z - level))
    for fractions, levels in ((_USUAL_WALL_SPOTS, [level]), (fine, [level, *heights])):
        spots = _wall_spots(geometry, station, fractions)
        spots.sort(key=lambda spot: _room_around(spot, taken), reverse=True)
        yield from ((x, y, z) for z in levels for x, y in spots)


def _seats(scenario: Scenario, panel: Panel) -> Iterator[Panel]:
    """The panel at one place after another: on the ceiling if it hangs there, and then on the walls."""
    level = panel.position_m[2]
    if hangs(scenario, panel):
        taken = [other.position_m for other in scenario.irs]
        spots = _open_spots(solids_of(scenario), _FLOOR_GRIDS[0], level).tolist()
        for x, y in sorted(spots, key=lambda spot: _room_around(spot, taken), reverse=True):
            yield in_the_open(scenario, panel, (x, y, level))
    station = scenario.station_by(panel).position_m
    for point in _places_to_try(scenario, station, level, scenario.panel_size_m(panel)[1] / 2):
        yield on_a_wall(scenario, panel, point)


def in_a_free_place(scenario: Scenario, panel: Panel) -> Panel:
    """The panel at about its height, where it overlaps none of the scenario's."""
    for seated in _seats(scenario, panel):
        if not any(panels_overlap(scenario, seated, other) for other in scenario.irs):
            return seated
    raise InputError("There is no free place on the walls for another panel of that size.")

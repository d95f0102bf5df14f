"""The physical channel model in rooms with walls: its speed, its growth, and Sionna RT beside it."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from beamroom.benchmarks.plans import office_plan
from beamroom.benchmarks.solver import Rows
from beamroom.channels.physical.model import RAY_SUMS, PhysicalModel, path_gain_db
from beamroom.channels.physical.surfaces import surfaces_and_images
from beamroom.common import progress
from beamroom.numeric.warm_up import warm_up
from beamroom.scenario import Scenario, edited, validated
from beamroom.scenario.poses import Poses
from beamroom.scenario.sections import HEADSET_HEIGHT_M
from beamroom.scenario.solids import solids_of

_USERS = 6
_BOUNCES = 2
_CLEAR_M = 0.3  # between a user and any wall or solid
_WALLS = (50, 125, 500, 1000, 2000)
_WALK_M = 0.5  # from a user's place in an office
_TIMED_RAYS = 10_000
_THOROUGH_DEPTH, _THOROUGH_RAYS = 6, 100_000  # enough to find the paths that pass partitions as well
_SIONNA_WARM_UPS = 3
_SIONNA_FIGURES = ("sionna_ms", "times_quicker", "timed_worst_db", "thorough_worst_db")

_ROOMS: dict[str, dict[str, Any]] = {
    "box": {"room": {"size_m": (9, 7, 3)}},
    "L shape": {"room": {"outline_m": ((0, 0), (11, 0), (11, 5), (5, 5), (5, 10), (0, 10)), "walls": "concrete"}},
    "two rooms": {
        "room": {"size_m": (12, 7, 3), "walls": "concrete"},
        "partitions": [{"from_m": (6, 0), "to_m": (6, 4)}, {"from_m": (6, 5), "to_m": (6, 7)}],
    },
    "slanted glass": {
        "room": {"outline_m": ((0, 0), (10, 0), (12, 7), (1, 8)), "walls": "concrete"},
        "partitions": [{"from_m": (5, 1), "to_m": (7, 6), "top_m": 2.2, "material": "glass"}],
    },
    "pillars": {
        "room": {"size_m": (12, 9, 3.5)},
        "obstacles": [
            {"centre_m": (4.5, 4, 1.75), "material": "concrete"},
            {"centre_m": (8, 5, 1.75), "material": "concrete", "angle_deg": 30},
            {"centre_m": (6, 7.5, 1), "size_m": (2, 0.6, 2), "material": "metal"},
        ],
    },
}


def _median_ms(calls: list[Callable[[], object]]) -> float:
    times = []
    for call in calls:
        progress.checkpoint()
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return 1e3 * statistics.median(times)


def open_places(scenario: Scenario, count: int, random: np.random.Generator) -> np.ndarray:
    """Headsets (count, 3) anywhere on the floor, clear of walls and solids."""
    geometry = scenario.geometry
    low, high = geometry.bounds
    places: list[np.ndarray] = []
    while len(places) < count:
        place = np.append(random.uniform(low[:2], high[:2]), HEADSET_HEIGHT_M)
        is_clear = geometry.contains(place.tolist()) and geometry.gaps_m(place[:2].tolist()).min() > _CLEAR_M
        if is_clear and not (scenario.obstacles and solids_of(scenario).crossed(place, place, _CLEAR_M)):
            places.append(place)
    return np.array(places)


def _channels_ms(scenario: Scenario, heads: list[np.ndarray]) -> float:
    """For a slot, once the room and the station's images are ready."""
    model = PhysicalModel(scenario)
    gaze_deg = np.zeros((_USERS, 2))
    slots: list[Callable[[], object]] = [
        partial(model.channels, Poses(places, gaze_deg), slot) for slot, places in enumerate(heads)
    ]
    slots[0]()
    return _median_ms(slots)


def _beside_sionna(scenario: Scenario, points: np.ndarray, repeats: int, own_ms: float) -> dict[str, Any]:
    try:
        from beamroom.benchmarks.sionna_room import SionnaRoom
    except ImportError:
        return dict.fromkeys(_SIONNA_FIGURES)
    room = SionnaRoom(scenario, points)
    trace = partial(room.trace, _BOUNCES, _TIMED_RAYS)
    _median_ms([trace] * _SIONNA_WARM_UPS)
    sionna_ms = _median_ms([trace] * repeats)
    own_db = path_gain_db(edited(scenario, {"radio.diffraction": False}), points)

    def worst_db(depth: int, rays: int) -> float | None:
        """None where only one of the two finds a path to some point."""
        theirs_db = room.gain_db(_BOUNCES, depth, rays)
        differ = own_db != theirs_db
        worst = float(np.abs(own_db[differ] - theirs_db[differ]).max(initial=0))
        return worst if np.isfinite(worst) else None

    agreement = worst_db(_BOUNCES, _TIMED_RAYS), worst_db(_THOROUGH_DEPTH, _THOROUGH_RAYS)
    return dict(zip(_SIONNA_FIGURES, (sionna_ms, sionna_ms / own_ms, *agreement), strict=True))


def _rooms(random: np.random.Generator, slots: int) -> Iterator[tuple[str, Scenario, list[np.ndarray]]]:
    for number, (name, tables) in enumerate(_ROOMS.items()):
        progress.report(progress.Progress(number / len(_ROOMS), name))
        people = {"base_station": {"position_m": (2.2, 2.4, 2.6)}, "irs": [], "users": [{"position_m": (2, 2, 1.7)}]}
        scenario = validated(tables | people)
        heads = [open_places(scenario, _USERS, random) for _ in range(slots)]
        yield name, edited(scenario, {"users": [{"position_m": place} for place in heads[0].tolist()]}), heads


def small_rooms(seed: int, slots: int) -> Rows:
    """Channels for 6 users at 2 bounces, on one core: 6 antennas, 8 sub-bands, bodies and soft shadows.

    Sionna, where it is installed, has every core, one antenna and nobody in the room. The agreement is the worst of its
    6 points, with sharp shadows: for the run that is timed, and for one with enough depth and rays to find every path.
    """
    warm_up(RAY_SUMS)
    rows = []
    for name, scenario, heads in _rooms(np.random.default_rng(seed), slots):
        own_ms = _channels_ms(scenario, heads)
        with_panel = edited(scenario, {"irs": [{"position_m": (3, 0, 2)}]})
        row = {"room": name, "channels_ms": own_ms, "with_irs_ms": _channels_ms(with_panel, heads)}
        rows.append(row | _beside_sionna(scenario, heads[0], slots, own_ms))
    return rows


def growth(seed: int, slots: int) -> Rows:
    """On one core, in offices with a panel: preparing the room, the station's images, and channels for 6 users."""
    warm_up(RAY_SUMS)
    random = np.random.default_rng(seed)
    rows = []
    for number, walls in enumerate(_WALLS):
        progress.report(progress.Progress(number / len(_WALLS), f"{walls:,} walls"))
        plan = office_plan(walls, seed)
        station = plan.stations[0].position_m
        room_ms = _median_ms([partial(surfaces_and_images, edited(plan, {"radio.bounces": 0}), station)])
        places = np.array([user.position_m for user in plan.users])
        heads = [places + random.uniform(-_WALK_M, _WALK_M, places.shape) * (1, 1, 0) for _ in range(slots)]
        for bounces in (2, 3):
            scenario = edited(plan, {"radio.bounces": bounces})
            rows.append(
                {
                    "walls": walls,
                    "bounces": bounces,
                    "room_ms": room_ms,
                    "images_ms": _median_ms([partial(surfaces_and_images, scenario, station)]),
                    "images": len(surfaces_and_images(scenario, station)[1]),
                    "channels_ms": _channels_ms(scenario, heads),
                }
            )
    return rows


def rooms(seed: int, slots: int) -> Rows:
    """Both tables, one after the other."""
    return small_rooms(seed, slots) + growth(seed, slots)

"""Rooms drawn at random, with synthetic audiences, over the range that the trained policies serve.

A seed's weights depend on the order of the draws here, so some values are drawn even where they are not used.
"""

from typing import Any

import numpy as np

from beamroom.model.objectives import SUM_RATE, UTILITY
from beamroom.model.problem import Problem
from beamroom.scenario import validated
from beamroom.simulation.scene import Scene
from beamroom.solvers.settings import Settings
from beamroom.solvers.variants import with_own_copies

SEED_LIMIT = 2**62
_SLOTS_A_ROOM = 4
_SLOT_LIMIT = 10_000
_SIDES = {  # of a square panel; large ones are rarer, since they cost more and teach little that is new
    "paper": (0, 0, 0, 4, 6, 8, 10, 10, 10, 10, 10, 12, 13, 16, 16, 32),
    "physical": (0, 0, 8, 16, 24, 32, 32, 32, 48, 64),
}
_USUAL_COUNTS = (4, 6, 6, 6, 8, 8, 10)  # of users or antennas
_LARGEST_COUNT = 16
_ANTENNAS_PER_USER = {"paper": 0.45, "physical": 0.7}  # with fewer, most users are in outage
_SMALLEST_ROOM_M = (7, 7, 2.8)
_LARGEST_ROOM_M = (13, 13, 4)
_HEAD_M = 1.7
_PILLAR_M = 0.6
# How often each is drawn.
_PAPER_MODEL_CHANCE = 0.55
_ANY_COUNT_CHANCE = 0.35
_ANTENNA_EACH_CHANCE = 0.35
_PILLAR_CHANCE = 0.3
_SUM_RATE_CHANCE = 0.1
_SCHEME_CHANCES = {"rs": 0.8, "noum": 0.1, "unicast": 0.1}


def _count(random: np.random.Generator) -> int:
    """Draw a number of users or of antennas."""
    if random.random() < _ANY_COUNT_CHANCE:
        return int(random.integers(2, _LARGEST_COUNT + 1))
    return int(random.choice(_USUAL_COUNTS))


def _power_dbm(random: np.random.Generator, model: str, users: int, antennas: int, side: int) -> float:
    """Draw a power at which the room is neither in outage nor saturated."""
    physical_dbm = random.uniform(24, 40)
    if model == "physical":
        return physical_dbm
    paper_dbm = random.uniform(4, 24)
    if users > antennas or side < 6:  # without spare antennas and a fair panel, far more is needed
        paper_dbm += 14
    if side > 13:  # a large panel saturates sooner
        paper_dbm -= 6
    return paper_dbm


def _room(random: np.random.Generator, model: str, users: int, antennas: int, side: int) -> dict[str, Any]:
    """Draw a scenario, but for its video."""
    width, depth, height = random.uniform(_SMALLEST_ROOM_M, _LARGEST_ROOM_M).tolist()
    spots = random.uniform(0.1, 0.9, (users, 2)) * (width, depth)
    station_y = float(random.choice([depth / 2, random.uniform(0.5, depth / 2)]))
    power_dbm = _power_dbm(random, model, users, antennas, side)
    pillar_x, pillar_y = (random.uniform(0.2, 0.8, 2) * (width, depth)).tolist()
    seed = int(random.integers(SEED_LIMIT))
    panel_z = random.uniform(1.5, height - 0.3)
    has_pillar = random.random() < _PILLAR_CHANCE
    panel = {"position_m": (width / 2, 0, panel_z), "rows": side, "columns": side}
    pillar = {"centre_m": (pillar_x, pillar_y, height / 2), "size_m": (_PILLAR_M, _PILLAR_M, height)}
    return {
        "seed": seed,
        "room": {"size_m": (width, depth, height)},
        "base_station": {"position_m": (width / 2, station_y, height), "antennas": antennas},
        "radio": {"model": model, "power_dbm": power_dbm, "turns": 1, "subbands": 1},
        "irs": [panel] if side else [],
        "users": [{"position_m": (x, y, _HEAD_M)} for x, y in spots.tolist()],
        "obstacles": [pillar] if has_pillar else [],
    }


def random_slots(random: np.random.Generator, scene: Scene, count: int) -> list[Problem]:
    """The problems of a scene at random moments, with the true channels."""
    slots = random.integers(_SLOT_LIMIT, size=count).tolist()
    return [scene.model.problem(slot, scene.poses(slot))[0] for slot in slots]


def random_problems(random: np.random.Generator, count: int) -> tuple[list[Problem], Settings]:
    """Draw slots that share their numbers of users, antennas and elements, and their video, and what to solve for."""
    model = "paper" if random.random() < _PAPER_MODEL_CHANCE else "physical"
    users = _count(random)
    antennas = _count(random)
    side = int(random.choice(_SIDES[model]))
    if random.random() < _ANTENNA_EACH_CHANCE:
        antennas = users
    antennas = max(antennas, int(users * _ANTENNAS_PER_USER[model]))
    video = {
        "window_ms": float(random.choice([10, 10, random.uniform(6, 16)])),
        "viewport": str(random.choice(["frustum", "rectangle"])),
    }
    problems: list[Problem] = []
    while len(problems) < count:
        scene = Scene(validated(_room(random, model, users, antennas, side) | {"video": video}))
        problems += random_slots(random, scene, min(_SLOTS_A_ROOM, count - len(problems)))

    scheme = "rs"
    if users <= antennas + 2:  # the other schemes serve few of a larger crowd
        scheme = str(random.choice(list(_SCHEME_CHANCES), p=list(_SCHEME_CHANCES.values())))
    if scheme == "noum":  # which is rate splitting, with no tile shared
        problems = [with_own_copies(problem)[0] for problem in problems]
    is_unicast = scheme == "unicast" and users <= antennas
    objective = SUM_RATE if random.random() < _SUM_RATE_CHANCE else UTILITY
    return problems, Settings(scheme="unicast" if is_unicast else "rs", objective=objective.name)

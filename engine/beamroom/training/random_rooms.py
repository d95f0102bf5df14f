"""Rooms drawn at random, with synthetic audiences, over the range that the trained policies serve."""

from typing import Any

import numpy as np

from beamroom.model.problem import Problem
from beamroom.scenario import validated
from beamroom.simulation.scene import Scene
from beamroom.solvers.settings import Settings
from beamroom.solvers.variants import with_own_copies

_SLOTS_A_ROOM = 4
_SIDES = {  # of a square panel; large ones are rarer, since they cost more and teach little that is new
    "paper": (0, 0, 0, 4, 6, 8, 10, 10, 10, 10, 10, 12, 13, 16, 16, 32),
    "physical": (0, 0, 8, 16, 24, 32, 32, 32, 48, 64),
}


def _size(random: np.random.Generator) -> int:
    return int(random.integers(2, 17) if random.random() < 0.35 else random.choice([4, 6, 6, 6, 8, 8, 10]))


def _room(random: np.random.Generator, model: str, users: int, antennas: int, side: int) -> dict[str, Any]:
    width, depth, height = random.uniform((7, 7, 2.8), (13, 13, 4)).tolist()
    spots = random.uniform(0.1, 0.9, (users, 2)) * (width, depth)
    station_y = random.choice([depth / 2, random.uniform(0.5, depth / 2)])
    power_dbm = random.uniform(24, 40)
    if model == "paper":  # a larger panel, and spare antennas, saturate sooner
        power_dbm = random.uniform(4, 24) + 14 * (users > antennas or side < 6) - 6 * (side > 13)
    pillar = {
        "centre_m": (*(random.uniform(0.2, 0.8, 2) * (width, depth)).tolist(), height / 2),
        "size_m": (0.6, 0.6, height),
    }
    return {
        "seed": int(random.integers(2**62)),
        "room": {"size_m": (width, depth, height)},
        "base_station": {"position_m": (width / 2, float(station_y), height), "antennas": antennas},
        "radio": {"model": model, "power_dbm": float(power_dbm)},
        "irs": [{"position_m": (width / 2, 0, random.uniform(1.5, height - 0.3)), "rows": side, "columns": side}]
        * (side > 0),
        "users": [{"position_m": (x, y, 1.7)} for x, y in spots.tolist()],
        "obstacles": [pillar] * int(random.random() < 0.3),
    }


def random_problems(random: np.random.Generator, count: int) -> tuple[list[Problem], Settings]:
    """Slots that share their numbers of users, antennas and elements, and their video, and what to solve for."""
    model = "paper" if random.random() < 0.55 else "physical"
    users = _size(random)
    antennas = _size(random)
    side = int(random.choice(_SIDES[model]))
    if random.random() < 0.35:
        antennas = users
    antennas = max(antennas, min(int(users * (0.45 if model == "paper" else 0.7)), 16))  # else most are in outage
    video = {
        "window_ms": float(random.choice([10, 10, random.uniform(6, 16)])),
        "viewport": str(random.choice(["frustum", "rectangle"])),
    }
    problems: list[Problem] = []
    while len(problems) < count:
        scene = Scene(validated(_room(random, model, users, antennas, side) | {"video": video}))
        for slot in random.integers(10_000, size=min(_SLOTS_A_ROOM, count - len(problems))).tolist():
            problems.append(scene.model.problem(slot, scene.poses(slot))[0])
    scheme = random.choice(["rs", "noum", "unicast"], p=[0.8, 0.1, 0.1]) if users <= antennas + 2 else "rs"
    if scheme == "noum":
        problems = [with_own_copies(problem)[0] for problem in problems]
    private = scheme == "unicast" and users <= antennas
    return problems, Settings(
        scheme="unicast" if private else "rs", objective="sum-rate" if random.random() < 0.1 else "utility"
    )

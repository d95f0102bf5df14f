"""How the time of a slot grows with the number of stations."""

import math
import time
from itertools import product
from statistics import median

from beamroom.benchmarks.solver import Rows
from beamroom.common import progress
from beamroom.scenario import Scenario, validated
from beamroom.simulation.frames import conclude, set_up
from beamroom.simulation.scene import Scene
from beamroom.solvers.settings import Settings
from beamroom.solvers.solving import solve_problem

_COUNTS = (1, 2, 4, 8, 16)
_BAY_M = 10
_HEIGHT_M = 3.5
_USERS_IN_A_BAY = [(x, y) for y in (3, 7) for x in (1.5, 3.25, 5, 6.75, 8.5)]
_COLD_STARTS = 5


def hall(stations: int, seed: int) -> Scenario:
    """One open hall of square bays, each with a station over its middle and ten users who walk."""
    rows = 2 ** int(math.log2(stations) / 2)
    columns = stations // rows
    bays = [(_BAY_M * column, _BAY_M * row) for row, column in product(range(rows), range(columns))]
    return validated(
        {
            "seed": seed,
            "room": {"size_m": (_BAY_M * columns, _BAY_M * rows, _HEIGHT_M)},
            "base_station": [
                {"position_m": (x + _BAY_M / 2, y + _BAY_M / 2, _HEIGHT_M), "antennas": 8} for x, y in bays
            ],
            "users": [{"position_m": (x + dx, y + dy, 1.7)} for x, y in bays for dx, dy in _USERS_IN_A_BAY],
        }
    )


def _slot_ms(scene: Scene, slot: int) -> tuple[float, float]:
    """The processor's time to set a slot up, and to solve and evaluate it."""
    settings = Settings()
    started = time.thread_time()
    problem, setup = set_up(scene, settings, slot)
    ready = time.thread_time()
    conclude(problem, setup, solve_problem(problem, settings))
    return 1e3 * (ready - started), 1e3 * (time.thread_time() - ready)


def stations(seed: int, slots: int) -> Rows:
    """On one core. Playing is a mean over slots in a row. After an edit, everything is found afresh."""
    rows = []
    for number, count in enumerate(_COUNTS):
        progress.report(progress.Progress(number / len(_COUNTS), f"{count} stations"))
        scenario = hall(count, seed)
        scene = Scene(scenario)
        _slot_ms(scene, 0)
        set_up_ms, solve_ms = (
            sum(each) / slots for each in zip(*(_slot_ms(scene, 1 + n) for n in range(slots)), strict=True)
        )
        edited_ms = median(_slot_ms(Scene(scenario), 100 + n)[0] for n in range(_COLD_STARTS))
        rows.append(
            {
                "stations": count,
                "users": len(scenario.users),
                "set_up_ms": set_up_ms,
                "solve_ms": solve_ms,
                "ms_for_each_station": (set_up_ms + solve_ms) / count,
                "set_up_after_edit_ms": edited_ms,
            }
        )
    return rows

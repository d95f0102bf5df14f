"""Climbing the relaxed problem with L-BFGS inside the method of multipliers.

When pricing, each turn is a problem of its own. They then climb in step, each with its own memory and step length.
"""

from typing import NamedTuple

import numpy as np

from beamroom.numeric.compiling import numba_entry_point, numba_inner_loop
from beamroom.numeric.trigonometry import f32
from beamroom.solvers.scheduling.batch import Seats, Window
from beamroom.solvers.scheduling.beams import Blocks
from beamroom.solvers.scheduling.delivery import update_multipliers
from beamroom.solvers.scheduling.objective import Variables, evaluate, measure
from beamroom.solvers.scheduling.parts import Aim, Demand, Effort, Link, Turns
from beamroom.solvers.scheduling.window import update_balance, update_overheads

_MEMORY = 6
_FIRST_GAIN = 0.01  # of the value, which the first step sets out to earn
_LONGEST_MOVE = 2.0  # of any variable in one step
_BACK_OFF = 0.25


class _Memory(NamedTuple):
    moves: np.ndarray  # (_MEMORY, size)
    changes: np.ndarray  # of the slope, negated
    inverse: np.ndarray  # (problems, _MEMORY): 1 / (move . change)
    scale: np.ndarray  # (problems,) of `reach`, as the first guess at the inverse Hessian
    stored: np.ndarray  # (problems,) how many pairs there have been
    weights: np.ndarray  # (_MEMORY,)


@numba_inner_loop
def _dot(left: np.ndarray, right: np.ndarray, row: int, first: int, end: int) -> float:
    total = f32(0)
    for i in range(np.uint64(first), np.uint64(end)):
        total += left[i] * right[row, i]
    return float(total)


@numba_inner_loop
def _add(total: np.ndarray, factor: float, vectors: np.ndarray, row: int, first: int, end: int) -> None:
    for i in range(np.uint64(first), np.uint64(end)):
        total[i] += f32(factor) * vectors[row, i]


@numba_inner_loop
def _aim_step(
    memory: _Memory, problem: int, first: int, end: int, reach: np.ndarray, slope: np.ndarray, heading: np.ndarray
) -> float:
    """The two-loop recursion, into `heading`. Returns the length of step to try."""
    stored = memory.stored[problem]
    oldest = max(stored - _MEMORY, 0)
    for i in range(np.uint64(first), np.uint64(end)):
        heading[i] = slope[i]
    for pair in range(stored - 1, oldest - 1, -1):
        row = pair % _MEMORY
        memory.weights[row] = memory.inverse[problem, row] * _dot(heading, memory.moves, row, first, end)
        _add(heading, -memory.weights[row], memory.changes, row, first, end)
    scale = f32(memory.scale[problem])
    for i in range(np.uint64(first), np.uint64(end)):
        heading[i] *= scale * reach[i]
    for pair in range(oldest, stored):
        row = pair % _MEMORY
        correction = memory.inverse[problem, row] * _dot(heading, memory.changes, row, first, end)
        _add(heading, memory.weights[row] - correction, memory.moves, row, first, end)
    # A high norm stands in for the largest entry, since sums vectorise and maxima do not.
    norm = f32(1e-30)
    for i in range(np.uint64(first), np.uint64(end)):
        square = heading[i] * heading[i]
        norm += square * square
    return min(1.0, _LONGEST_MOVE * max(1.0, ((end - first) / 16) ** 0.25) / np.sqrt(np.sqrt(norm)))


@numba_inner_loop
def _remember(
    memory: _Memory,
    problem: int,
    first: int,
    end: int,
    reach: np.ndarray,
    step: float,
    heading: np.ndarray,
    slope: np.ndarray,
    new_slope: np.ndarray,
) -> None:
    curvature = 0.0
    size = 0.0
    for i in range(np.uint64(first), np.uint64(end)):
        change = slope[i] - new_slope[i]
        curvature += change * heading[i]
        size += change * change * reach[i]
    if not (curvature > 1e-20 and size > 1e-20):
        return
    row = memory.stored[problem] % _MEMORY
    for i in range(np.uint64(first), np.uint64(end)):
        memory.moves[row, i] = f32(step) * heading[i]
        memory.changes[row, i] = slope[i] - new_slope[i]
    memory.inverse[problem, row] = 1 / (step * curvature)
    memory.scale[problem] = step * curvature / size
    memory.stored[problem] += 1


@numba_inner_loop
def _keep(turns: Turns, seats: Seats, window: Window, variables: Variables, x: np.ndarray, destinations: int) -> None:
    """Write what was found back into the turns."""
    values = turns.values.flat
    for i in range(len(x)):
        values[variables.source[i]] = x[i]
    for k in range(len(seats.order)):
        turn = seats.order[k]
        for d in range(destinations):
            turns.values[turn, d] = 0.0
        for part in range(window.edges[k], window.edges[k + 1]):
            turns.values[turn, window.destination[part]] = np.sqrt(window.time[part])
        for seat in range(seats.edges[k], seats.edges[k + 1]):
            turns.balance[turn, seats.user[seat]] = seats.balance[seat]


@numba_entry_point
def climb(
    link: Link,
    demand: Demand,
    aim: Aim,
    turns: Turns,
    seats: Seats,
    window: Window,
    blocks: Blocks,
    variables: Variables,
    effort: Effort,
) -> tuple[float, float]:
    """Move the turns uphill, in place. Returns the value and the price of time."""
    problems = len(seats.order) if effort.is_pricing else 1
    size = len(variables.start)
    edges = np.zeros(problems + 1, np.int64)
    for problem in range(problems):
        edges[problem] = variables.edges[problem, 0]
    edges[problems] = size
    pairs = np.zeros((2, _MEMORY, size), np.float32)
    numbers = np.zeros((4, problems))
    value, new_value, step = numbers[0], numbers[1], numbers[2]
    memory = _Memory(
        pairs[0], pairs[1], np.zeros((problems, _MEMORY)), numbers[3], np.zeros(problems, np.int64), np.zeros(_MEMORY)
    )
    vectors = np.zeros((3, size), np.float32)
    slope, new_slope, heading = vectors[0], vectors[1], vectors[2]
    x = variables.start
    trial = np.zeros(size)
    reach = variables.reach

    if effort.moves_beams:
        measure(link, seats, blocks, variables, x)
    update_balance(seats, window, False)
    update_overheads(window, link.gap)
    for rounds_left in range(effort.rounds - 1, -1, -1):
        evaluate(link, demand, aim, seats, window, blocks, variables, effort, x, value, slope)
        for problem in range(problems):
            first, end = edges[problem], edges[problem + 1]
            if memory.stored[problem] == 0:
                steepness = 1e-30
                for i in range(first, end):
                    steepness += slope[i] ** 2 * reach[i]
                memory.scale[problem] = min(_FIRST_GAIN * abs(value[problem]) / steepness, 1e6)
            step[problem] = _aim_step(memory, problem, first, end, reach, slope, heading)
        is_current = True
        for number in range(effort.steps):
            for problem in range(problems):
                for i in range(np.uint64(edges[problem]), np.uint64(edges[problem + 1])):
                    trial[i] = x[i] + step[problem] * heading[i]
            evaluate(link, demand, aim, seats, window, blocks, variables, effort, trial, new_value, new_slope)
            is_current = True
            for problem in range(problems):
                first, end = edges[problem], edges[problem + 1]
                if not new_value[problem] >= value[problem]:
                    step[problem] *= _BACK_OFF
                    is_current = False
                    continue
                _remember(memory, problem, first, end, reach, step[problem], heading, slope, new_slope)
                value[problem] = new_value[problem]
                for i in range(np.uint64(first), np.uint64(end)):
                    x[i] = trial[i]
                    slope[i] = new_slope[i]
                if number + 1 < effort.steps:
                    step[problem] = _aim_step(memory, problem, first, end, reach, slope, heading)
        if not rounds_left:
            break
        if not is_current:
            evaluate(link, demand, aim, seats, window, blocks, variables, effort, x, value, slope)
        _update(link, demand, aim, seats, window, effort)
    time_price = evaluate(link, demand, aim, seats, window, blocks, variables, effort, x, value, slope)
    if effort.rounds:
        _update(link, demand, aim, seats, window, effort)
    _keep(turns, seats, window, variables, x, len(demand.destination_tiles))
    return value[0], time_price


@numba_inner_loop
def _update(link: Link, demand: Demand, aim: Aim, seats: Seats, window: Window, effort: Effort) -> None:
    if effort.moves_beams:
        update_balance(seats, window, True)
    if not effort.is_pricing:
        time = 0.0
        for k in range(len(window.share)):
            time += window.share[k]
        update_multipliers(demand, aim, effort.firmness, time)
        update_overheads(window, link.gap)

"""L-BFGS, with one evaluation a step and no branch on the data, so that a batch can run it too."""

from typing import Any

import numpy as np

from beamroom.numeric.arrays import Array, Module, add_scaled, dot, select
from beamroom.numeric.compiling import numba_callable, numba_entry_point
from beamroom.solvers.relaxation.kernel import Goal, Model, State, objective

MEMORY = 8
LONGEST_STEP = 2.0


@numba_callable
def ascend(xp: Module, function: Any, given: tuple, point: Array, steps: int, first_step: float) -> Array:
    """Take `steps` steps uphill from `point`, and return the best point.

    function: (xp, given, point) -> the value and its gradient.
    A step that does not gain is rejected and shortens the next, but its curvature is still remembered.
    """
    value, gradient = function(xp, given, point)
    moves, changes, weights, shares = [point] * MEMORY, [point] * MEMORY, [value] * MEMORY, [value] * MEMORY
    trust = 0 * value + 1
    reach = first_step * trust / xp.sqrt(dot(gradient, gradient) + 1e-20)
    for step in range(steps):
        oldest = max(step - MEMORY, 0)
        direction = add_scaled(xp.zeros_like(point), 1.0, gradient)
        for past in range(step - 1, oldest - 1, -1):
            i = past % MEMORY
            shares[i] = weights[i] * dot(moves[i], direction)
            direction = add_scaled(direction, -shares[i], changes[i])
        direction = add_scaled(xp.zeros_like(point), reach, direction)
        for past in range(oldest, step):
            i = past % MEMORY
            direction = add_scaled(direction, shares[i] - weights[i] * dot(changes[i], direction), moves[i])
        allowed = LONGEST_STEP / xp.sqrt(dot(direction, direction) + 1e-20)
        move = add_scaled(xp.zeros_like(point), xp.minimum(trust, allowed), direction)

        trial = point + move
        trial_value, trial_gradient = function(xp, given, trial)
        change = gradient - trial_gradient
        curvature, gained = dot(move, change), trial_value > value
        concave = curvature > 1e-12
        i = step % MEMORY
        moves[i], changes[i] = move, select(xp, concave, change, move)
        weights[i] = select(xp, concave, 1 / (curvature + 0 * value), 0 * value)
        reach = select(xp, concave, curvature / (dot(change, change) + 0 * value), reach * (1 + gained))
        trust = select(xp, gained, trust + xp.minimum(trust, 1 - trust), 0.4 * trust)
        point = select(xp, gained, trial, point)
        gradient = select(xp, gained, trial_gradient, gradient)
        value = select(xp, gained, trial_value, value)
    return point


@numba_callable
def _everything(xp: Module, given: tuple[Model, Goal], point: Array) -> tuple[Array, Array]:
    return objective(xp, given[0], given[1], point)[:2]


@numba_callable
def climb(
    xp: Module, model: Model, goal: Goal, point: Array, steps: int, first_step: float
) -> tuple[Array, Array, State]:
    """Ascend on all the kernel's variables at once. Returns the best point, its value and its state."""
    point = ascend(xp, _everything, (model, goal), point, steps, first_step)
    value, _, state = objective(xp, model, goal, point)
    return point, value, state


@numba_entry_point
def climb_on_cpu(
    model: tuple, goal: tuple, point: np.ndarray, steps: int, first_step: float
) -> tuple[np.ndarray, float, State]:
    """Takes plain tuples, which numba dispatches far more quickly than named ones."""
    return climb(np, Model(*model), Goal(*goal), point, steps, first_step)

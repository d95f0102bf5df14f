"""Policies set beside the other solvers, on kinds of slot that no training draws."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from beamroom.common import progress
from beamroom.model.problem import Problem, Solution
from beamroom.solvers.paper import AO
from beamroom.solvers.policies.recipe import Recipe
from beamroom.solvers.registry import DEFAULT
from beamroom.solvers.settings import Settings
from beamroom.solvers.solving import solve_problem
from beamroom.training.problem_sets import SETS, draws, scene_of
from beamroom.training.random_rooms import random_problems

Solve = Callable[[Problem], Solution]
HeldOutRow = dict[str, Any]  # "set", a share of the default solver's utility for each rival, "served" and "ms"


def solving_with(solver: str) -> Solve:
    return lambda problem: solve_problem(problem, Settings(solver))


def untrained(recipe: Recipe) -> Solve:
    """Solve with the network as it is when that recipe's training begins."""
    from beamroom.solvers.policies.policy import Policy
    from beamroom.training.trainer import Trainer

    policy = Policy(Trainer(recipe, random_problems).actor, recipe.epochs)
    return lambda problem: policy.solve(problem, Settings())


def _total_utility(solutions: Sequence[Solution]) -> float:
    return sum(solution.utility for solution in solutions)


def held_out_figures(
    policies: Mapping[str, Solve], seed: int, slots: int, traces: Path | None = None
) -> list[HeldOutRow]:
    """Score the policies and their teacher, in a row for each kind of slot. `served` and `ms` are the first's."""
    rivals = {**policies, AO.name: solving_with(AO.name)}
    solve_reference = solving_with(DEFAULT.name)
    rows = []
    for number, name in enumerate(SETS):
        progress.report(progress.Progress(number / len(SETS), f"Scoring on {name}"))
        problems = draws(scene_of(name, seed, traces, least_slots=slots), slots)
        solutions = {label: [solve(problem) for problem in problems] for label, solve in rivals.items()}
        reference_utility = _total_utility([solve_reference(problem) for problem in problems])
        row: HeldOutRow = {"set": name}
        for label, found in solutions.items():
            row[label] = _total_utility(found) / reference_utility
        first = next(iter(solutions.values()))
        row["served"] = float(np.mean([solution.served for solution in first]))
        row["ms"] = 1e3 * float(np.median([solution.solve_seconds for solution in first]))
        rows.append(row)
    return rows

"""A solver that the user wrote, named as FILE.py:FUNCTION. Its answers are checked, and its time is taken here."""

import copy
import inspect
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from beamroom.common.errors import InputError, naming
from beamroom.model.constraints import solution_array, solution_shapes, violations, well_formed
from beamroom.model.evaluate import evaluate
from beamroom.model.problem import Problem, Solution
from beamroom.numeric.warm_up import warm_up
from beamroom.solvers.relaxation import FINISHING
from beamroom.solvers.relaxation.finish import finish
from beamroom.solvers.relaxation.slot import Plan
from beamroom.solvers.settings import Settings, solver_of
from beamroom.solvers.user.own_code import function_in, running


def complete(problem: Problem, beams: Any, phases: Any = None, common_share: Any = None) -> Solution:
    """A whole solution from beams (Nt, N+1) in sqrt(W), phases (L,) and common shares (I,), which default to 0.

    Private shares and bitrates are the best that the rates carry. Whoever misses the lowest bitrate is in outage.
    """
    warm_up(FINISHING)
    started = time.perf_counter()
    given = {"beams": beams, "phases": phases, "common_share": common_share}
    beams, phases, common_share = (
        solution_array(problem, name, np.zeros(solution_shapes(problem)[name]) if value is None else value)
        for name, value in given.items()
    )
    users = np.flatnonzero(problem.requests.any(1))
    while True:
        plan = Plan(users, 0.0, beams[:, np.append(0, users + 1)] / np.sqrt(problem.power_w), phases, common_share)
        solution = finish(problem, plan, "rs", started)
        if not len(failing := users[~solution.served[users]]):
            # Wrong shares stay wrong, so that the check names them.
            return (
                solution
                if common_share.sum() <= 1 + 1e-6 and common_share.min() >= 0
                else replace(solution, common_share=common_share)
            )
        # One at a time, since the weakest may be all that holds the common rate down.
        users = users[users != failing[evaluate(problem, solution).common_sinr[failing].argmin()]]


def load(settings: Settings) -> Callable[[Problem, Settings], Solution]:
    file = solver_of(settings).file
    name = settings.solver.rpartition(":")[2]
    assert file
    path = file.resolve()
    function = function_in(file, name)
    wants_settings = "settings" in inspect.signature(function).parameters

    def solve(problem: Problem, settings: Settings) -> Solution:
        with naming(f"{file}:{name}"):
            with running(path):  # on a copy, so that it is scored on the channels that it was given
                solution = function(copy.deepcopy(problem), **{"settings": settings} if wants_settings else {})
            if not isinstance(solution, Solution):
                raise InputError(
                    f"it should return a Solution, as beamroom.complete does, not {type(solution).__name__}"
                )
            solution = well_formed(
                problem, replace(solution, scheme=settings.scheme, common_split=None, irs_off=False, utility=np.nan)
            )
            if found := violations(problem, solution):
                raise InputError(f"its solution breaks {'; '.join(map(str, found))}")
        return replace(
            solution, served=solution.served | ~problem.requests.any(1), utility=evaluate(problem, solution).utility
        )

    return solve

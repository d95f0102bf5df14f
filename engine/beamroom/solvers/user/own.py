"""A solver that the user wrote, named as FILE.py:FUNCTION. Its answers are checked, and its time is taken here."""

import copy
import inspect
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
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
    if problem.subbands > 1:
        raise InputError("complete takes a problem of one sub-band; a function named as the solver is given only those")
    if problem.standard:
        raise InputError(
            "complete takes a problem with no standard; a function named as the solver is given only those"
        )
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


def _named(settings: Settings) -> tuple[Path, str]:
    file = solver_of(settings).file
    assert file
    return file, settings.solver.rpartition(":")[2]


def takes_turns(settings: Settings) -> bool:
    """Whether the function asks for each problem whole, with its turns and sub-bands, and so is never lifted."""
    return bool(getattr(function_in(*_named(settings)), "takes_turns", False))


def load(settings: Settings) -> Callable[[Problem, Settings], Solution]:
    file, name = _named(settings)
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
            claims: dict[str, Any] = {"irs_off": False, "lifted": False, "cap_per_stream": False, "utility": np.nan}
            if settings.scheme != "noum":
                claims |= {"common_split": None, "common_parts": None}
            solution = well_formed(problem, replace(solution, scheme=settings.scheme, **claims))
            if found := violations(problem, solution):
                raise InputError(f"its solution breaks {'; '.join(map(str, found))}")
        return replace(
            solution, served=solution.served | ~problem.requests.any(1), utility=evaluate(problem, solution).utility
        )

    return solve

"""Reading someone's own solutions, to be checked against their problems."""

from collections.abc import Generator, Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, get_args

import h5py
import numpy as np

from beamroom.common.errors import InputError, naming
from beamroom.io.foreign import opened_solution
from beamroom.io.layout import UNDER_NOUM, dataset, shaped, solution_flags, text
from beamroom.io.turns import turn_counts, unpadded
from beamroom.model.constraints import solution_shapes, well_formed
from beamroom.model.problem import Problem, Solution
from beamroom.model.schemes import Scheme


def _shapes(file: h5py.File, problem: Problem, slots: int) -> dict[str, tuple[int, ...]]:
    """Of one slot, with as many turns and beams as the file has room for."""
    shapes = solution_shapes(problem)
    if "solution/turn_share" in file:
        sizes = (dataset(file, f"solution/{name}").size // slots for name in ("turn_share", "beam_user"))
        shapes = solution_shapes(problem, *turn_counts(*sizes))
    return shapes | {"utility": (), "solve_seconds": ()}


def read_solutions(path: str | Path, problems: Iterable[Problem], slots: int) -> Generator[tuple[Problem, Solution]]:
    """Each problem with its solution.

    Without `served` everyone is, and without `utility` or `solve_seconds` those are NaN.
    """
    problems = iter(problems)
    first = next(problems)
    with opened_solution(Path(path), slots, first) as file:
        if "solution" not in file:
            raise InputError("it has no /solution")
        scheme = text(file["solution"].attrs.get("scheme", "rs")).lower()
        if scheme not in get_args(Scheme):
            raise InputError(f"/solution has the scheme {scheme!r}, which is not one of {', '.join(get_args(Scheme))}")
        shapes = _shapes(file, first, slots)
        defaults: dict[str, Any] = {"served": np.ones(shapes["served"]), "utility": np.nan, "solve_seconds": np.nan}
        defaults |= dict.fromkeys(UNDER_NOUM)
        if not first.elements:
            defaults["phases"] = np.zeros(shapes["phases"])
        nodes = {
            name: shaped(file, f"solution/{name}", (slots, *shape))
            for name, shape in shapes.items()
            if name in file["solution"] or name not in defaults
        }
        flags = solution_flags(file)
        flags["cap_per_stream"] &= first.is_plain  # version 1 knew no other problems
        for slot, problem in enumerate(chain([first], problems)):
            stored = defaults | {name: node[slot] for name, node in nodes.items()}
            stored |= {name: float(np.real(stored[name])) for name in ("utility", "solve_seconds")}
            if scheme != "noum":
                stored |= dict.fromkeys(UNDER_NOUM)
            with naming(f"/solution, slot {slot}"):
                solution = well_formed(problem, Solution(**stored, **flags, scheme=scheme))
            yield problem, replace(solution, **unpadded(vars(solution)))

"""Reading someone's own solutions, to be checked against their problems."""

from collections.abc import Generator, Iterable
from itertools import chain
from pathlib import Path
from typing import Any, get_args

import numpy as np

from beamroom.common.errors import InputError, naming
from beamroom.io.foreign import opened_solution
from beamroom.io.layout import shaped, text
from beamroom.model.constraints import solution_shapes, well_formed
from beamroom.model.problem import Problem, Solution
from beamroom.model.schemes import Scheme


def read_solutions(
    path: str | Path, problems: Iterable[Problem], slots: int
) -> Generator[tuple[Problem, Solution], None, None]:
    """Each problem with its solution.

    Without `served` everyone is, and without `utility` or `solve_seconds` those are NaN.
    """
    problems = iter(problems)
    first = next(problems)
    shapes = solution_shapes(first) | {"utility": (), "solve_seconds": ()}
    defaults = {"served": np.ones(shapes["served"]), "utility": np.nan, "solve_seconds": np.nan, "common_split": None}
    if not first.elements:
        defaults["phases"] = np.zeros(0)
    with opened_solution(Path(path), slots, shapes) as file:
        if "solution" not in file:
            raise InputError("it has no /solution")
        scheme = text(file["solution"].attrs.get("scheme", "rs")).lower()
        if scheme not in get_args(Scheme):
            raise InputError(f"/solution has the scheme {scheme!r}, which is not one of {', '.join(get_args(Scheme))}")
        nodes = {
            name: shaped(file, f"solution/{name}", (slots, *shape))
            for name, shape in shapes.items()
            if name in file["solution"] or name not in defaults
        }
        for slot, problem in enumerate(chain([first], problems)):
            stored: dict[str, Any] = defaults | {name: node[slot] for name, node in nodes.items()}
            stored |= {name: float(np.real(stored[name])) for name in ("utility", "solve_seconds")}
            if scheme != "noum":
                stored["common_split"] = None
            with naming(f"/solution, slot {slot}"):
                solution = well_formed(problem, Solution(**stored, scheme=scheme))
            yield problem, solution

"""Solvers that the user wrote."""

import re
from pathlib import Path

from beamroom.solvers.solver import Solver

_NAME = re.compile(r"(?P<file>.+\.py):\w+", re.IGNORECASE)


def own_function(name: str) -> Solver | None:
    """The solver that FILE.py:FUNCTION names."""
    if (found := _NAME.fullmatch(name)) is None:
        return None
    file = Path(found["file"]).expanduser()
    return Solver(
        name, "beamroom.solvers.user.own:load", knows_phase_bits=True, is_quick=False, file=file, is_own_code=True
    )

"""The solvers, by name. To add one, declare a `Solver` in a file of its own, and list it in BUILT_IN."""

from beamroom.common.errors import InputError
from beamroom.common.wording import STORED
from beamroom.solvers.fast import FAST
from beamroom.solvers.paper import AO, AO_SDR
from beamroom.solvers.policies import GRAIL, SUPERVISED, trained_file
from beamroom.solvers.solver import Solver
from beamroom.solvers.user import own_function

BUILT_IN = {solver.name: solver for solver in (FAST, AO, AO_SDR, GRAIL, SUPERVISED)}
DEFAULT = FAST


def _stored(name: str) -> Solver | None:
    if not name.endswith(STORED):
        return None
    return Solver(name.removesuffix(STORED), load="", is_quick=False, is_stored=True)


def solver_named(name: str) -> Solver:
    solver = BUILT_IN.get(name.lower()) or own_function(name) or trained_file(name) or _stored(name)
    if solver is None:
        raise InputError(
            f"solver: {name!r} is not one of {', '.join(BUILT_IN)}, nor FILE.py:FUNCTION or FILE.safetensors"
        )
    return solver

"""The `fast` solver."""

from beamroom.solvers.relaxation import CLIMBING, FINISHING
from beamroom.solvers.scheduling import PROPOSING, SHARING
from beamroom.solvers.solver import Solver

FAST = Solver(
    "fast",
    "beamroom.solvers.fast.race:load",
    schedule="beamroom.solvers.fast.scheduler:solve",
    schemes=("rs", "noum", "unicast", "tdma", "multicast"),
    runs_on_cuda=True,
    knows_phase_bits=True,
    compiled_parts=(CLIMBING, FINISHING, SHARING, PROPOSING),
    yields_rounds=True,
    clear_lead={"rs": 0.05, "noum": 0.05},
)

"""The source paper's optimisers."""

import math

from beamroom.model.objectives import BLEND
from beamroom.solvers.relaxation import ALTERNATING, CLIMBING, FINISHING
from beamroom.solvers.scheduling import SHARING
from beamroom.solvers.solver import Solver

AO = Solver(
    "ao",
    "beamroom.solvers.paper.ao:load",
    objectives=(BLEND,),
    runs_on_cuda=True,
    compiled_parts=(CLIMBING, FINISHING, ALTERNATING, SHARING),
    yields_rounds=True,
    step="Iteration",
    clear_lead={"rs": 0.25, "noum": math.inf},
)
AO_SDR = Solver(
    "ao-sdr",
    "beamroom.solvers.paper.sdr:load",
    objectives=("utility", "sum-rate"),
    most_elements=160,  # the paper's largest panel, at which a slot takes minutes
    is_quick=False,
    runs_apart=True,
    step="Iteration",
)

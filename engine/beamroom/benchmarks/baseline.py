"""The plain way to do what `fast` does: torch's autograd and SciPy's L-BFGS-B, on the same objective."""

import time
from typing import Any

import numpy as np
import torch
from scipy.optimize import minimize

from beamroom.model.problem import Problem, Solution
from beamroom.solvers.fast import race as fast
from beamroom.solvers.relaxation.descent import Descent, Stage
from beamroom.solvers.relaxation.finish import finish
from beamroom.solvers.relaxation.kernel import objective
from beamroom.solvers.relaxation.rounding import round_bitrates
from beamroom.solvers.relaxation.slot import Scaled, Slot
from beamroom.solvers.relaxation.starts import begin
from beamroom.solvers.settings import Settings


def _tensors(record: Any) -> Any:
    return type(record)(*(torch.from_numpy(f) if isinstance(f, np.ndarray) else f for f in record))


def _climb(descent: Descent, stage: Stage) -> None:
    goal = descent.goal(stage)
    model = _tensors(descent.model)
    tensor_goal = _tensors(goal)

    def downhill(x: np.ndarray) -> tuple[float, np.ndarray]:
        point = torch.tensor(x, dtype=torch.float32, requires_grad=True)
        value = objective(torch, model, tensor_goal, point, differentiate=False)[0]
        return -value.item(), -torch.autograd.grad(value, point)[0].numpy().astype(float)

    found = minimize(downhill, descent.point, jac=True, method="L-BFGS-B", options={"maxiter": stage.steps})
    point = found.x.astype(np.float32)
    descent.arrive(goal, point, -found.fun, objective(np, descent.model, goal, point)[2])


def solve_plainly(problem: Problem) -> Solution:
    """One start, for as many iterations as `fast` gives its winner. It borrows the compiled integer stage."""
    torch.set_num_threads(1)
    started = time.perf_counter()
    scaled = Scaled(problem)
    search = fast.Search(scaled, True, Settings())
    descent = begin(Slot(scaled, scaled.hopeful), True)
    for stage in (search.explore, *search.refine):
        _climb(descent, stage)
    return finish(
        problem, round_bitrates(descent, search.budget.rounding_steps, search.budget.absorbers), "rs", started
    )

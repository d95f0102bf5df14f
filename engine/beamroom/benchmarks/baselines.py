"""The paper's algorithms beside `fast`."""

from typing import Any

from beamroom.api import slots as api
from beamroom.numeric.warm_up import warm_up
from beamroom.solvers.policies.recipe import recipe_from
from beamroom.training.policies import TRAINING_PARTS
from beamroom.training.problem_sets import draws, scene_of
from beamroom.training.scoring import held_out_figures, solving_with, untrained


def policies(seed: int, slots: int) -> list[dict[str, Any]]:
    warm_up(*TRAINING_PARTS)
    shipped = {name: solving_with(name) for name in ("grail", "supervised")}
    return held_out_figures(shipped | {"untrained": untrained(recipe_from())}, seed, slots)


def sdr(seed: int, slots: int) -> list[dict[str, Any]]:
    """A row for each slot, since one takes minutes."""
    rows = []
    for name in ("no-irs", "paper-10mw", "paper"):
        for problem in draws(scene_of(name, seed), slots):
            quick = api.solve(problem)
            slow = api.solve(problem, solver="ao-sdr")
            rows.append(
                {"set": name, "elements": len(problem.bs_irs), "sdr_s": slow.solve_seconds}
                | {"over_fast_time": slow.solve_seconds / quick.solve_seconds}
                | {"sdr_utility": slow.utility, "fast_utility": quick.utility}
                | {"sdr_served": int(slow.served.sum()), "fast_served": int(quick.served.sum())}
            )
    return rows

"""Slots with turns and sub-bands: `fast` under each scheme, and the lifted solvers beside it."""

from collections.abc import Iterator

import numpy as np

from beamroom.api import slots as api
from beamroom.benchmarks.solver import Rows, median_ms, utility_share
from beamroom.common import progress
from beamroom.model.problem import Problem
from beamroom.scenario import edited, load_scenario
from beamroom.scenario.moving import with_users
from beamroom.training.problem_sets import draws

_SLOT_S = 7.3  # long enough for heads to turn away
_ROOMS = (("arena", 6), ("arena", 16), ("arena", 60), ("arcade", 4), ("arcade", 12))  # and their users


def _sets(seed: int, slots: int) -> Iterator[tuple[str, list[Problem]]]:
    for number, (room, users) in enumerate(_ROOMS):
        name = f"{room}-{users}"
        progress.report(progress.Progress(number / len(_ROOMS), name))
        scenario = edited(with_users(load_scenario(room), users), {"seed": seed, "video.slot_s": _SLOT_S})
        yield name, draws(api.open_scene(scenario), slots)


def scheduling(seed: int, slots: int) -> Rows:
    """On one core. Shares are of the utility of `rs` at `live`."""
    rows = []
    for name, problems in _sets(seed, slots):
        live = [api.solve(problem) for problem in problems]
        previews = [api.solve(problem, effort="preview") for problem in problems]
        row = {
            "set": name,
            "served": float(np.mean([solution.served for solution in live])),
            "turns": float(np.mean([solution.turns for solution in live])),
            "live_ms": median_ms(live),
            "preview_ms": median_ms(previews),
            "preview_share": utility_share(previews, live),
        }
        for scheme in ("unicast", "tdma", "multicast"):
            row[f"{scheme}_share"] = utility_share([api.solve(problem, scheme=scheme) for problem in problems], live)
        rows.append(row)
    return rows


def lifting(seed: int, slots: int) -> Rows:
    """On one core. Shares are of the utility of `fast`."""
    rows = []
    for name, problems in _sets(seed, slots):
        reference = [api.solve(problem) for problem in problems]
        for solver in ("ao", "grail"):
            found = [api.solve(problem, solver=solver) for problem in problems]
            rows.append(
                {
                    "set": name,
                    "solver": solver,
                    "served": float(np.mean([solution.served for solution in found])),
                    "share": utility_share(found, reference),
                    "ms": median_ms(found),
                }
            )
    return rows

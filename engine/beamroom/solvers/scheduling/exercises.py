"""Calls of each compiled entry point on a tiny slot, from which `numeric.warm_up` compiles them."""

import numpy as np

from beamroom.model.objectives import UTILITY
from beamroom.model.schemes import SCHEMES
from beamroom.solvers.relaxation.exercises import tiny_problem
from beamroom.solvers.scheduling.batch import in_lanes, seated
from beamroom.solvers.scheduling.demand import Wants, first_aim
from beamroom.solvers.scheduling.knapsack import best_items
from beamroom.solvers.scheduling.panel import Panel
from beamroom.solvers.scheduling.parts import Turns, columns
from beamroom.solvers.scheduling.pool import EXACT, Pool
from beamroom.solvers.scheduling.proposals import LUCK, chances_under, proposed
from beamroom.solvers.scheduling.readout import beams_of, spread_phases
from beamroom.solvers.scheduling.starting import separable, started


def _tiny_pool() -> Pool:
    problem = tiny_problem()
    users = np.arange(problem.users)
    link = Panel(problem, users).sampled
    demand = Wants(problem, users, SCHEMES["rs"], UTILITY).demand
    everyone = np.ones((1, len(users)), bool)
    values = np.ones((1, columns(link, demand)[1] + problem.elements))
    return Pool(link, demand, first_aim(demand, UTILITY), Turns(everyone, everyone, values, np.ones(everyone.shape)))


def sharing() -> None:
    pool = _tiny_pool().climb(EXACT)
    pool.fit(pool.aim.least)
    pool.overrun()
    best_items(np.ones((1, 1)), np.ones((1, 1)), 1.0)


def proposing() -> None:
    pool = _tiny_pool()
    turns = started(pool.link, pool.demand, pool.turns.private, pool.turns.listens, 0.5)
    seats = seated(turns)
    blocks = in_lanes(pool.link, seats)
    proposed(
        pool.link, pool.demand, pool.aim, turns, seats, blocks, chances_under(SCHEMES["rs"]), np.zeros((0, LUCK)), 1
    )
    separable(pool.link, np.ones((1, 2)), np.ones(1, int))
    beams_of(seats, blocks, 1)
    spread_phases(pool.link, seats, blocks)

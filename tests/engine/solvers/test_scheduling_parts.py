"""The compiled parts of the scheduler, each against a plain statement of what it computes."""

import itertools

import numpy as np
import pytest
from scipy.optimize import linprog

from beamroom.model.channel import turn_channels
from beamroom.model.objectives import OBJECTIVES
from beamroom.model.schedule import Schedule
from beamroom.model.schemes import SCHEMES
from beamroom.model.streams import streams_on
from beamroom.solvers.scheduling.demand import Wants, first_aim
from beamroom.solvers.scheduling.knapsack import best_items
from beamroom.solvers.scheduling.panel import Panel
from beamroom.solvers.scheduling.parts import Effort, columns
from beamroom.solvers.scheduling.pool import EXACT, MEASURE, Pool
from beamroom.solvers.scheduling.readout import beams_of
from beamroom.solvers.scheduling.starting import started
from support import random_problem, with_subbands

USERS = 5


def some_turns(seed, objective="utility", scheme="rs", **changes):
    problem = with_subbands(random_problem(seed, USERS, antennas=2, elements=12, turns=64, **changes), 3, seed)
    users = np.arange(USERS)
    link = Panel(problem, users).sampled
    demand = Wants(problem, users, SCHEMES[scheme], OBJECTIVES[objective]).demand
    private, listens = np.random.default_rng(seed).random((2, 6, USERS)) < 0.4
    private[:USERS] |= np.eye(USERS, dtype=bool)
    listens[-1] = True
    turns = started(link, demand, private, listens, 0.3)
    return problem, Pool(link, demand, first_aim(demand, OBJECTIVES[objective]), turns)


@pytest.mark.parametrize("seed", range(3))
def test_the_rates_in_lanes_are_the_evaluators(seed):
    problem, pool = some_turns(seed)
    pool.climb(Effort(rounds=1, steps=5))
    beams, beam_user = beams_of(pool.seats, pool.blocks, problem.subbands)
    phases = pool.turns.values[:, columns(pool.link, pool.demand)[1] :]
    schedule = Schedule(pool.share, beams, beam_user, pool.turns.listens, phases, np.zeros(0))
    streams = streams_on(turn_channels(problem, phases), schedule, problem.highest_rate)
    np.testing.assert_allclose(schedule.beam_power_w.sum(1), 1, rtol=1e-5)
    np.testing.assert_allclose(pool.by_user(pool.seats.capacity), streams.private_capacity, atol=1e-4)
    listens = pool.turns.listens
    np.testing.assert_allclose(pool.by_user(pool.seats.decodable)[listens], streams.decodable[listens], atol=1e-4)


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("cap", [0.0, 3.0])
def test_a_climb_ends_where_no_small_move_gains(objective, cap):
    """So its gradient is that of its value."""
    _, pool = some_turns(1, objective, rate_cap=cap)
    pool.aim.least[:] = 1e-3  # no floor binds, and so no multiplier moves
    before = pool.fork().climb(MEASURE).value
    pool.climb(Effort(rounds=12, steps=40))
    top = pool.fork().climb(MEASURE).value
    assert top > before
    for step in np.random.default_rng(0).normal(0, 0.01, (6, *pool.turns.values.shape)):
        for sign in (1, -1):
            moved = pool.fork()
            moved.turns.values[...] += sign * step * (moved.turns.values != 0)
            assert moved.climb(MEASURE).value < top + 1e-3 * max(abs(top), pool.time_price)


@pytest.mark.parametrize("scheme", ["rs", "noum"])
@pytest.mark.parametrize("seed", range(4))
def test_the_least_times_are_those_of_a_general_solver(seed, scheme):
    _, pool = some_turns(seed, scheme=scheme)
    pool.climb(EXACT)
    demand, seats, window = pool.demand, pool.seats, pool.window
    wants = len(demand.tiles)
    brings = np.zeros((wants + USERS, len(window.root)))
    for k in range(len(pool)):
        with_beams = slice(seats.edges[k], seats.edges[k] + seats.beams[k])
        for part in range(window.edges[k], window.edges[k + 1]):
            brings[wants + seats.user[with_beams], part] += seats.private_rate[with_beams]
            fed = window.account[window.feed_edges[part] : window.feed_edges[part + 1]]
            brings[fed, part] += window.common_rate[k] / demand.destination_tiles[window.destination[part]]
    brings *= demand.per_bit
    least = np.random.default_rng(seed).uniform(1, 4, wants)
    spends = (np.repeat(np.arange(USERS), np.diff(demand.edges)) == np.arange(USERS)[:, None]) * demand.tiles
    rows = np.block([[-brings[:wants], -np.eye(wants)], [-brings[wants:], spends]])
    best = linprog(np.r_[np.ones(len(window.root)), np.zeros(wants)], rows, np.r_[-least, np.zeros(USERS)])

    fit = pool.fit(least)
    assert fit.overrun == pytest.approx(best.fun, rel=1e-5)
    assert fit.price @ least == pytest.approx(best.fun, rel=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_the_knapsack_fits_and_is_near_the_best(seed):
    random = np.random.default_rng(seed)
    gain, cost = random.random((2, 4, 5)).cumsum(2)
    budget = cost.mean(1).sum()
    users = np.arange(4)
    choices = [each for each in itertools.product(range(5), repeat=4) if cost[users, each].sum() <= budget]
    item = best_items(gain, cost, budget)
    assert cost[users, item].sum() <= budget
    assert gain[users, item].sum() >= 0.95 * max(gain[users, each].sum() for each in choices)

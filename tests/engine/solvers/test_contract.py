"""What every solver must do, as far as it declares. A solver joins this suite by being in the registry."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import toys
from beamroom import InputError, evaluate, solve, violations
from beamroom.common import jobs, progress
from beamroom.solvers.registry import BUILT_IN
from beamroom.solvers.settings import objectives_for
from support import assert_feasible, random_problem, with_subbands

SOLVERS = [*BUILT_IN.values(), toys.SOLVER]
WAYS = [
    pytest.param(solver, scheme, objective, id=f"{solver.name}-{scheme}-{objective}")
    for solver in SOLVERS
    for scheme, objective in product(solver.schemes, objectives_for(solver))
]
each_solver = pytest.mark.parametrize("solver", SOLVERS, ids=lambda solver: solver.name)


@pytest.fixture(autouse=True)
def registered_and_in_this_process(monkeypatch):
    monkeypatch.setitem(BUILT_IN, toys.SOLVER.name, toys.SOLVER)
    monkeypatch.setattr(jobs, "in_a_job", lambda: True)


@pytest.fixture(autouse=True)
def few_convex_solves(monkeypatch):
    """The contract holds wherever `ao-sdr` stops, and it takes seconds to converge."""
    for limit in ("_ITERATIONS", "_BEAM_ITERATIONS", "_PHASE_ITERATIONS"):
        monkeypatch.setattr(f"beamroom.solvers.paper.sdr.{limit}", 2)


def small(**changes):
    return random_problem(**{"seed": 2, "users": 2, "antennas": 2, "elements": 2, "tiles": 3} | changes)


def solved(solver, problem, **settings):
    solution = solve(problem, solver=solver.name, **{"scheme": solver.schemes[0]} | settings)
    assert not violations(problem, solution)
    return solution


@pytest.mark.slow
@pytest.mark.parametrize(("solver", "scheme", "objective"), WAYS)
def test_each_declared_way_serves_an_easy_slot(solver, scheme, objective):
    problem = small(elements=0)
    solution = solved(solver, problem, scheme=scheme, objective=objective)
    assert_feasible(problem, solution)
    assert solution.scheme == scheme
    assert solution.served.sum() == (1 if scheme == "tdma" else problem.users)  # there is only one turn
    assert evaluate(problem, solution).utility == pytest.approx(solution.utility)
    assert bool(solution.progress) == bool(solver.step)


@each_solver
def test_an_answer_repeats_and_leaves_the_problem_as_it_was(solver):
    problem = small(elements=0)
    first = solved(solver, problem)
    np.testing.assert_array_equal(problem.direct, small(elements=0).direct)
    np.testing.assert_array_equal(solved(solver, problem).beams, first.beams)


@pytest.mark.slow
@each_solver
def test_phases_lie_on_the_panels_steps(solver):
    solution = solved(solver, small(phase_bits=np.array([1])))
    assert set(solution.phases) <= {0, np.pi}


@each_solver
def test_a_margin_is_held_back(solver):
    problem = small(elements=0, noise_margin=np.array([4.0]), rate_margin=0.2)
    assert solved(solver, problem).served.all()


@each_solver
def test_a_user_with_no_channel_is_dropped_and_one_with_no_requests_is_not(solver):
    problem = small(users=3, elements=0)
    problem = replace(problem, direct=problem.direct * [[1], [0], [1]], requests=problem.requests & [[1], [1], [0]])
    assert solved(solver, problem).served.tolist() == [True, False, True]


@each_solver
def test_no_power_serves_nobody(solver):
    assert not solved(solver, small(power_w=1e-20)).served.any()


@pytest.mark.parametrize("solver", BUILT_IN.values(), ids=lambda solver: solver.name)
def test_a_solve_can_be_cancelled(solver):
    with progress.cancelled_when(lambda: True), pytest.raises(progress.Cancelled):
        solved(solver, small())


def test_what_a_solver_does_not_declare_is_refused():
    with pytest.raises(InputError, match="scheme, for zero-forcing: 'rs' is not one of unicast"):
        solve(small(), solver="zero-forcing", scheme="rs")
    with pytest.raises(InputError, match="zero-forcing takes at most 8 elements"):
        solve(small(elements=9), solver="zero-forcing", scheme="unicast")


@pytest.mark.parametrize("solver", ["ao", "ao-sdr", "grail", "supervised"])
@pytest.mark.parametrize("objective", ["fair", "max-min"])
def test_a_solver_that_knows_no_fairness_refuses_it(solver, objective):
    with pytest.raises(InputError, match=f"objective, for {solver}: '{objective}' is not one of utility, sum-rate"):
        solve(small(), solver=solver, objective=objective)


@pytest.mark.slow
@each_solver
@pytest.mark.parametrize(("turns", "subbands"), [(1, 2), (2, 2)])
def test_turns_and_sub_bands_are_served_and_a_lifted_answer_says_so(solver, turns, subbands):
    problem = with_subbands(small(elements=turns - 1, turns=turns, turn_gap_s=1e-5, phase_bits=np.array([1])), subbands)
    solution = solved(solver, problem)
    assert solution.served.all()
    assert solution.lifted == (solver.schedule is None)
    assert evaluate(problem, solution).utility == pytest.approx(solution.utility)
    assert bool(solution.progress) == bool(solver.step)


@pytest.mark.slow
@pytest.mark.parametrize(("solver", "scheme", "objective"), WAYS)
def test_each_declared_way_takes_turns_within_a_cap_and_a_margin(solver, scheme, objective):
    problem = small(elements=0, turns=3, rate_cap=4.0, noise_margin=np.array([2.0, 1.5]), rate_margin=0.1)
    solution = solved(solver, problem, scheme=scheme, objective=objective)
    assert solution.scheme == scheme
    assert solution.served.all()


@each_solver
def test_turns_drop_a_user_with_no_channel_and_not_one_with_no_requests(solver):
    problem = small(users=3, elements=0, turns=4)
    problem = replace(problem, direct=problem.direct * [[1], [0], [1]], requests=problem.requests & [[1], [1], [0]])
    assert solved(solver, problem).served.tolist() == [True, False, True]
    assert not solved(solver, with_subbands(small(power_w=1e-20, turns=4), 2)).served.any()

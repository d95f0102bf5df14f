"""Outage and the allocation, against exact convex and mixed-integer solves."""

import itertools
from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest

from beamroom import evaluate, solve
from support import assert_feasible, plain_rates, random_problem

pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")


def least_private_power(problem, users):
    """The second-order cone programme for unicast at the lowest bitrate, without an IRS."""
    channel = problem.direct[list(users)].conj()
    sinr = 2 ** (problem.requests[list(users)].sum(1) * problem.bitrates_mbps[0] / problem.mbps_per_bit) - 1
    beams = cp.Variable(channel.T.shape, complex=True)
    heard = channel @ beams
    cones = [
        np.sqrt(1 + 1 / sinr[n]) * cp.real(heard[n, n]) >= cp.norm(cp.hstack([heard[n], np.ones(1)]))
        for n in range(len(users))
    ]
    amplitude = cp.Problem(cp.Minimize(cp.norm(beams, "fro")), cones).solve(cp.CLARABEL)
    return amplitude**2


@pytest.mark.parametrize("seed", range(12))
def test_no_false_outage_at_the_edge_of_feasibility(seed):
    problem = random_problem(seed, users=4, antennas=4 + seed % 2, elements=0, snr_db=10)
    needed = least_private_power(problem, range(4))
    for scheme in ("unicast", "rs"):
        just_enough = replace(problem, power_w=needed * 1.002)
        solution = solve(just_enough, scheme=scheme)
        assert_feasible(just_enough, solution)
        assert solution.served.all()
    assert solve(replace(problem, power_w=needed * 0.99), scheme="unicast").served.sum() == 3


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_unicast_serves_as_many_users_as_any_subset_allows(seed):
    problem = random_problem(seed, users=6, antennas=3, elements=0, snr_db=8)
    problem = replace(problem, direct=problem.direct * np.random.default_rng(seed).lognormal(0, 0.6, (6, 1)))
    served = solve(problem, scheme="unicast").served.sum()
    assert 0 < served < 6
    assert min(least_private_power(problem, users) for users in itertools.combinations(range(6), served + 1)) > 0.999


@pytest.mark.parametrize("strength", [0, 1e-4, 0.03, 0.08])
def test_one_hopeless_user_does_not_sink_the_common_stream(strength):
    problem = random_problem(1, users=5, antennas=2, elements=0, wanted=0.9, snr_db=25, window_s=0.01)
    weakened = replace(problem, direct=problem.direct * [[1], [1], [1], [1], [strength]])
    without = solve(
        replace(problem, direct=problem.direct[:4], irs_user=problem.irs_user[:4], requests=problem.requests[:4])
    )
    solution = solve(weakened)
    assert solution.served.tolist() == [True] * 4 + [False]
    assert solution.utility == pytest.approx(without.utility, rel=0.01)
    assert evaluate(weakened, solution).common_rate > 2


def best_allocation(problem, common_rate, private_rate):
    """The exact optimum for given rates: each user takes one of all their possible vectors of bitrates."""
    common = cp.Variable(problem.requests.shape[1], nonneg=True)
    constraints = [cp.sum(common) <= common_rate * problem.mbps_per_bit]
    utility = 0
    for wanted, rate in zip(problem.requests, private_rate, strict=True):
        vectors = np.array(list(itertools.product(problem.bitrates_mbps, repeat=wanted.sum())))
        choice = cp.Variable(len(vectors), boolean=True)
        need = cp.sum(cp.pos(choice @ vectors - common[np.flatnonzero(wanted)]))
        constraints += [cp.sum(choice) == 1, need <= rate * problem.mbps_per_bit + 1e-6]
        utility += choice @ (vectors.sum(1) - problem.kappa * vectors.var(1))
    return cp.Problem(cp.Maximize(utility), constraints).solve(cp.SCIPY)


def test_the_allocation_is_as_good_as_a_mixed_integer_solve_for_the_same_beams():
    found = []
    exact = []
    for seed in range(20):
        changes = {"kappa": (0.0, 2.0, 10.0)[seed % 3], "bitrates_mbps": np.arange(1.0, 7.0), "window_s": 0.002}
        problem = random_problem(seed, users=3, antennas=2, elements=4, tiles=3, wanted=0.6, snr_db=12, **changes)
        solution = solve(problem)
        assert solution.served.all()
        found.append(solution.utility)
        exact.append(best_allocation(problem, *plain_rates(problem, solution)))
    assert (np.array(found) <= np.array(exact) + 1e-4).all()
    assert sum(found) >= 0.995 * sum(exact)


@pytest.mark.parametrize("bits", [1, 2, 3, 4])
def test_b_bit_phases_are_on_their_steps_and_near_the_exhaustive_best(bits):
    ratios = []
    for seed in range(10):
        elements = 12 // bits
        problem = random_problem(seed, users=1, antennas=1, elements=elements, phase_bits=np.array([bits]))
        solution = solve(problem, objective="sum-rate")
        steps = solution.phases / (2 * np.pi) * 2**bits
        np.testing.assert_allclose(steps, steps.round(), atol=1e-9)
        turns = np.exp(2j * np.pi * np.array(list(itertools.product(range(2**bits), repeat=elements))) / 2**bits)
        best = np.abs(problem.direct[0, 0].conj() + turns @ (problem.irs_user[0].conj() * problem.bs_irs[:, 0])).max()
        ratios.append(evaluate(problem, solution).distinct_rate / np.log2(1 + best**2))
    assert np.mean(ratios) > 0.995

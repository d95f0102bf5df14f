"""One suite for every solver."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from beamroom import InputError, ao_iterations, evaluate, problem_at, solve, violations
from beamroom.common import progress
from beamroom.solvers.paper import sdr
from beamroom.solvers.settings import Settings
from support import any_problem, assert_feasible, random_problem

QUICK = ("fast", "ao", "grail", "supervised")
SCHEMES = ("rs", "noum", "unicast")
WAYS = [
    *product(["fast"], SCHEMES, ["utility", "sum-rate"]),
    *product(["ao", "grail"], SCHEMES, ["utility"]),
    *product(["ao", "grail", "supervised"], ["rs"], ["sum-rate"]),
]


def twins(problem):
    return replace(problem, direct=problem.direct[[0, 0, 2, 3]], irs_user=problem.irs_user[[0, 0, 2, 3]])


def with_idle_user(problem):
    return replace(problem, requests=problem.requests & (np.arange(4) != 2)[:, None])


HARD_CASES = {
    "two users on one spot": twins(random_problem(snr_db=30)),
    "one user": random_problem(users=1),
    "no IRS": random_problem(elements=0),
    "an all-zero IRS": random_problem(irs_user=np.zeros((4, 16))),
    "no direct path": random_problem(direct=np.zeros((4, 4)), snr_db=35),
    "a user who requests nothing": with_idle_user(random_problem()),
    "nobody requests anything": random_problem(requests=np.zeros((4, 8), bool)),
    "100 dB": random_problem(snr_db=100),
    "100 dB, unsaturated": random_problem(snr_db=100, window_s=0.001),
    "200 dB": random_problem(snr_db=200, window_s=0.0005),
    "a 200 x 200 panel": random_problem(elements=40_000),
    "an uneven ladder": random_problem(bitrates_mbps=np.array([0.3, 0.5, 2.5, 3.0, 9.0, 40.0])),
    "one bitrate": random_problem(bitrates_mbps=np.array([2.0])),
    "a ladder in kbps": random_problem(bitrates_mbps=np.arange(2, 12) / 1e3, bandwidth_hz=1e6),
    "kappa 0": random_problem(kappa=0.0),
    "kappa 10,000": random_problem(kappa=1e4),
    "1,024 tiles": random_problem(tiles=1024, window_s=0.7),
    "64 antennas": random_problem(antennas=64),
}


@pytest.mark.slow
@pytest.mark.parametrize(("solver", "scheme", "objective"), WAYS)
@pytest.mark.parametrize("name", HARD_CASES)
def test_hard_cases_are_feasible(name, solver, objective, scheme):
    problem = HARD_CASES[name]
    solution = solve(problem, solver=solver, scheme=scheme, objective=objective)
    assert_feasible(problem, solution)
    assert not violations(problem, solution)
    assert solution.served.all() or (name, scheme) == ("two users on one spot", "unicast") or solver == "supervised"
    assert evaluate(problem, solution).utility == pytest.approx(solution.utility)


@pytest.mark.parametrize("changes", [{"power_w": 1e-20}, {"direct": np.zeros((4, 4)), "bs_irs": np.zeros((16, 4))}])
@pytest.mark.parametrize("solver", QUICK)
def test_no_usable_power_is_an_outage_for_all(changes, solver):
    problem = random_problem(**changes)
    solution = solve(problem, solver=solver)
    assert_feasible(problem, solution)
    assert solution.status == "outage"
    assert solution.utility == 0
    assert not solution.served.any()
    assert evaluate(problem, solution).sum_rate == 0


@pytest.mark.slow
@pytest.mark.parametrize(("solver", "seed"), [*product(["fast"], range(120)), *product(["ao"], range(25))])
def test_random_problems_are_feasible_and_no_scheme_ranks_below_a_narrower_one(solver, seed):
    problem = any_problem(seed)
    ranks = []
    for scheme in SCHEMES:
        assert_feasible(problem, solution := solve(problem, solver=solver, scheme=scheme))
        assert not violations(problem, solution)
        ranks.append((solution.served.sum(), round(solution.utility, 6)))
    assert ranks == sorted(ranks, reverse=True)


@pytest.mark.slow
@pytest.mark.parametrize("solver", ["grail", "supervised"])
@pytest.mark.parametrize("seed", range(15))
def test_policies_are_feasible_far_outside_their_training(solver, seed):
    problem = any_problem(seed)
    assert_feasible(problem, solution := solve(problem, solver=solver, scheme=SCHEMES[seed % 3]))
    assert not violations(problem, solution)


@pytest.mark.slow
@pytest.mark.parametrize("solver", ["ao", "grail", "ao-sdr"])
def test_one_user_with_one_antenna_comes_near_the_aligned_rate(solver):
    problem = random_problem(3, users=1, antennas=1, elements=6)
    aligned = abs(problem.direct[0, 0]) + np.abs(problem.irs_user[0] * problem.bs_irs[:, 0]).sum()
    metrics = evaluate(problem, solve(problem, solver=solver, objective="sum-rate", scheme="unicast"))
    assert metrics.sum_rate == pytest.approx(np.log2(1 + aligned**2), abs=0.02)


def test_noum_shares_only_what_everyone_requests():
    """Three users on one channel, whose 6 bit/s/Hz carry 30 Mbps. Two of them see tile 1, and all see tile 0."""
    requests = np.array([[1, 1, 0], [1, 1, 0], [1, 0, 1]], bool)
    problem = random_problem(users=3, antennas=1, elements=0, tiles=3, requests=requests, kappa=0.0)
    problem = replace(problem, direct=np.full((3, 1), np.sqrt(2**6.001 - 1)))
    # Tile 0 takes 11 for three. Then rs has 11 for two and 8 for one, where noum has 19 for one each.
    assert [solve(problem, scheme=scheme).utility for scheme in ("rs", "noum")] == [33 + 22 + 8, 33 + 19]
    sum_rate = evaluate(problem, solution := solve(problem, scheme="noum")).sum_rate
    assert sum_rate == pytest.approx(52 / 5, abs=0.05)
    assert not solution.common_split[:, 0].any()


@pytest.mark.parametrize("solver", QUICK)
def test_random_phases_are_the_same_for_every_solver_and_worse(solver):
    problem = random_problem(elements=64)
    held = solve(problem, solver=solver, phases="random")
    expected = solve(problem, phases="random", scheme="unicast")
    assert_feasible(problem, held)
    np.testing.assert_array_equal(held.phases, expected.phases)
    assert abs(np.exp(1j * held.phases).mean()) < 0.3
    assert held.utility < solve(problem).utility


def test_ao_is_near_fast_rounds_down_and_shows_its_iterations():
    problems = [random_problem(seed, elements=32) for seed in range(6)]
    found = [solve(problem, solver="ao") for problem in problems]
    assert 0.9 < sum(s.utility for s in found) / sum(solve(problem).utility for problem in problems) < 1
    iterates = list(ao_iterations(problems[0]))
    for iterate in iterates:
        assert_feasible(problems[0], iterate)
    assert iterates[0].utility < iterates[-1].utility <= found[0].utility * 1.02
    assert max(found[0].progress) == found[0].utility


@pytest.mark.slow
@pytest.mark.parametrize(("scheme", "elements"), [("rs", 4), ("rs", 0), ("unicast", 4)])
def test_ao_sdr_is_feasible_and_near_fast(scheme, elements):
    problem = random_problem(1, users=3, antennas=3, elements=elements, tiles=6)
    solution = sdr.solve(problem, Settings(scheme=scheme))
    assert_feasible(problem, solution)
    assert 0.75 < solution.utility / solve(problem, scheme=scheme).utility <= 1


@pytest.mark.slow
def test_ao_sdr_drops_whom_it_cannot_serve():
    problem = random_problem(users=3, antennas=1, elements=0, wanted=0.6, snr_db=15)
    assert_feasible(problem, solution := sdr.solve(problem, Settings(scheme="unicast")))
    assert solution.served.sum() == solve(problem, scheme="unicast").served.sum() == 1


@pytest.mark.slow
def test_ao_sdr_reports_an_estimate_and_refuses_large_panels():
    heard = []
    with progress.listening(heard.append):
        solve(random_problem(users=2, antennas=2, elements=3), solver="ao-sdr")
    assert any(news.seconds_left and 0 < news.fraction < 1 for news in heard)
    with pytest.raises(InputError, match="at most 160 elements, and this has 4,096"):
        solve(problem_at("arena"), solver="ao-sdr")

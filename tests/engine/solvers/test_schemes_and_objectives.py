"""What must not depend on the luck of a search: the order of the schemes, and sum-rate against the ladder."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from beamroom import evaluate, open_scene, problem_at, solve, violations
from support import assert_feasible, random_problem

SCHEMES = ("rs", "noum", "unicast")


def near_outage(seed):
    random = np.random.default_rng((1, seed))
    return random_problem(
        seed,
        users=random.integers(2, 7),
        antennas=random.integers(1, 4),
        elements=random.choice([0, 0, 8]),
        tiles=random.integers(4, 16),
        snr_db=random.uniform(4, 20),
        wanted=random.uniform(0.2, 0.8),
    )


def assert_in_order(problem, **settings):
    ranks = []
    for scheme in SCHEMES:
        solution = solve(problem, scheme=scheme, **settings)
        assert_feasible(problem, solution)
        assert solution.scheme == scheme
        assert not violations(problem, solution)
        metrics = evaluate(problem, solution)
        score = metrics.sum_rate if settings.get("objective") == "sum-rate" else metrics.utility
        ranks.append((solution.served.sum(), round(score, 6)))
    assert ranks == sorted(ranks, reverse=True)


@pytest.mark.slow
@pytest.mark.parametrize("objective", ["utility", "sum-rate"])
@pytest.mark.parametrize(
    ("solver", "effort", "seed"),
    [
        *product(["fast"], ["live"], range(20)),
        *product(["fast"], ["thorough"], range(3)),
        *product(["ao"], ["live"], range(4)),
    ],
)
def test_near_outage_no_scheme_ranks_below_a_narrower_one(solver, effort, seed, objective):
    assert_in_order(near_outage(seed), solver=solver, effort=effort, objective=objective)


def test_six_viewers_on_two_weak_antennas_keep_the_schemes_in_order():
    scene = open_scene("paper", {"radio.power_dbm": 15, "base_station.antennas": 2, "irs": []})
    assert_in_order(problem_at(scene, 3))


@pytest.mark.slow
@pytest.mark.parametrize(("solver", "scheme"), [*product(["fast", "ao", "grail"], SCHEMES), ("supervised", "rs")])
@pytest.mark.parametrize(("seed", "lowest"), [(0, 0.01), (1, 0.7), (2, 2.0)])
def test_sum_rate_depends_on_the_lowest_rung_alone(seed, lowest, solver, scheme):
    problem = random_problem(seed, users=3 + seed, antennas=4, elements=8 * (seed % 2), snr_db=15)
    outcomes = []
    for rungs, kappa in [([1], 10.0), ([1, 5000], 0.0), (np.arange(2, 12) / 2, 10.0)]:
        varied = replace(problem, bitrates_mbps=lowest * np.array(rungs), kappa=kappa)
        solution = solve(varied, solver=solver, scheme=scheme, objective="sum-rate")
        assert_feasible(varied, solution)
        assert not violations(varied, solution)
        outcomes.append([*solution.served, evaluate(varied, solution).sum_rate])
    assert outcomes[0][-1] > 0
    np.testing.assert_allclose(outcomes[1:], [outcomes[0]] * 2, rtol=1e-9)


@pytest.mark.parametrize("top", [0.02, 50.0, 5000.0])
def test_sum_rate_is_water_filling_whatever_the_top_rung(top):
    gains = np.array([40.0, 10.0, 3.0, 1e-2])
    problem = random_problem(users=4, antennas=4, elements=0, tiles=1, bitrates_mbps=np.array([0.005, top]))
    problem = replace(problem, direct=np.diag(np.sqrt(gains)))
    floor_bits = 0.005 / problem.mbps_per_bit  # all that the fourth user is worth
    level = (1 - (2**floor_bits - 1) / gains[3] + (1 / gains[:3]).sum()) / 3
    metrics = evaluate(problem, solve(problem, scheme="unicast", objective="sum-rate"))
    assert metrics.served.all()
    assert metrics.sum_rate == pytest.approx(np.log2(level * gains[:3]).sum() + floor_bits, rel=5e-3)


@pytest.mark.parametrize(("solver", "scheme"), [*product(["fast"], SCHEMES), ("ao", "rs"), ("grail", "rs")])
def test_phases_off_solves_and_scores_the_direct_channels_alone(solver, scheme):
    problem = random_problem(4)
    bare = replace(problem, irs_user=problem.irs_user[:, :0], bs_irs=problem.bs_irs[:0])
    solution = solve(problem, solver=solver, scheme=scheme, phases="off")
    expected = solve(bare, solver=solver, scheme=scheme)
    assert solution.irs_off
    assert solution.utility == expected.utility > 0
    assert not violations(problem, solution)
    for truth in (None, problem):
        metrics = evaluate(problem, solution, truth)
        assert metrics.utility == pytest.approx(expected.utility)
        assert metrics.sum_rate == pytest.approx(evaluate(bare, expected).sum_rate)
    assert violations(problem, replace(solution, irs_off=False))

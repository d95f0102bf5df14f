import itertools
from dataclasses import replace

import numpy as np
import pytest

from beamroom import InputError, evaluate, solve
from beamroom.solvers.relaxation.ladder import fill_all
from support import assert_feasible, plain_rates, random_problem


@pytest.mark.parametrize("scheme", ["rs", "unicast"])
@pytest.mark.parametrize("elements", [0, 16, 400])
def test_one_user_with_one_antenna_reaches_the_aligned_rate(elements, scheme):
    problem = random_problem(3, users=1, antennas=1, elements=elements)
    aligned = abs(problem.direct[0, 0]) + np.abs(problem.irs_user[0] * problem.bs_irs[:, 0]).sum()
    for objective in ("utility", "sum-rate"):
        metrics = evaluate(problem, solve(problem, scheme=scheme, objective=objective))
        assert metrics.distinct_rate == pytest.approx(np.log2(1 + aligned**2), abs=2e-3)


def test_orthogonal_users_get_water_filling():
    gains = np.array([40.0, 10.0, 3.0])
    problem = random_problem(users=3, antennas=3, elements=0, bitrates_mbps=np.array([0.01, 0.02]))
    problem = replace(problem, direct=np.diag(np.sqrt(gains)))
    level = (1 + (1 / gains).sum()) / 3
    metrics = evaluate(problem, solve(problem, scheme="unicast", objective="sum-rate"))
    assert metrics.sum_rate == pytest.approx(np.log2(level * gains).sum(), abs=2e-3)


def test_users_with_one_channel_and_one_view_share_the_common_stream():
    problem = random_problem(users=4, antennas=2, elements=0, tiles=4, wanted=1)
    problem = replace(problem, direct=np.full((4, 2), np.sqrt((2**5.7 - 1) / 2)))
    solution = solve(problem)  # 5.7 bit/s/Hz carry 28.5 Mbps, so 7 for each of the four tiles
    assert_feasible(problem, solution)
    assert solution.utility >= 4 * 4 * 7
    assert not solve(problem, scheme="unicast").served.all()


def test_32_users_on_6_antennas():
    problem = random_problem(users=32, antennas=6, elements=64, tiles=24, wanted=0.3, window_s=0.01)
    both = [solve(problem, scheme=scheme) for scheme in ("rs", "unicast")]
    for solution in both:
        assert_feasible(problem, solution)
    assert both[0].served.sum() > both[1].served.sum() >= 6


def test_results_repeat():
    first, second = (solve(random_problem(5, users=6, elements=100)) for _ in range(2))
    assert first.utility == second.utility
    np.testing.assert_array_equal(first.beams, second.beams)


def test_a_saturated_slot_spends_the_rest_on_sum_rate():
    problem = random_problem(snr_db=50)
    metrics = evaluate(problem, solve(problem))
    assert metrics.saturated
    assert metrics.sum_rate > 0.97 * evaluate(problem, solve(problem, objective="sum-rate")).sum_rate


def test_the_evaluator_agrees_with_plain_rates_and_loses_late_tiles():
    problem = random_problem(2)
    solution = solve(problem)
    common, private = plain_rates(problem, solution)
    metrics = evaluate(problem, solution)
    assert metrics.common_rate == pytest.approx(common)
    assert metrics.sum_rate == pytest.approx(private.sum() + common * (problem.requests @ solution.common_share).sum())
    assert evaluate(replace(problem, noise_w=1e6), solution).utility == 0


@pytest.mark.parametrize("seed", range(40))
def test_filling_one_user_matches_brute_force(seed):
    random = np.random.default_rng(seed)
    ladder = np.arange(2.0, 8.0)
    kappa = float(random.choice([0, 1, 10]))
    common = random.uniform(0, 7, 4) * (random.random(4) < 0.6)
    private = random.uniform(8, 20)
    options = np.array(list(itertools.product(ladder, repeat=4)))
    options = options[np.maximum(options - common, 0).sum(1) <= private]
    found = fill_all(np.ones((1, 4), bool), common[None], np.array([private]), ladder, kappa)[1][0]
    assert found == pytest.approx((options.sum(1) - kappa * options.var(1)).max())


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"direct": np.full((4, 4), np.nan)}, r"direct: NaN or infinity at \[0, 0\]"),
        ({"bs_irs": np.ones((15, 4))}, "bs_irs: .* 15 elements, where others have 16"),
        ({"noise_w": 0}, "noise_w: should be one number over 0"),
        ({"noise_w": 1e-40}, "check the units"),
        ({"requests": np.full((4, 8), 2)}, "only 0 and 1"),
        ({"bitrates_mbps": np.array([])}, "bitrates_mbps"),
    ],
)
def test_bad_problems_are_refused_by_name(changes, words):
    with pytest.raises(InputError, match=words):
        solve(random_problem(**changes))


def test_overloaded_unicast_still_finds_room_for_some_users_at_the_top():
    """Eight lowest bitrates take 8 x 0.565 = 4.5 of six antennas, which leaves room for three users to rise."""
    at_top = []
    for seed in range(4):
        problem = random_problem(seed, users=8, antennas=6, elements=100, tiles=6, wanted=1, snr_db=40, window_s=0.01)
        solution = solve(problem, scheme="unicast")
        assert solution.served.all()
        at_top.append((solution.bitrate_mbps.mean(1) > 10).sum())
    assert np.mean(at_top) >= 2.5

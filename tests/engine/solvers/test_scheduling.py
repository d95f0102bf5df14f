"""`fast` on problems with turns, against closed forms and an independent schedule."""

import itertools
from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest

from beamroom import evaluate, open_scene, problem_at, solve, violations
from beamroom.model.objectives import OBJECTIVES
from beamroom.model.schemes import SCHEMES
from support import random_problem, with_subbands

FINE_LADDER = np.arange(1.0, 33.0, 0.5)


def solved(problem, **settings):
    solution = solve(problem, **settings)
    assert violations(problem, solution) == []
    return solution


def value(problem, objective="utility", **settings):
    """The users served, and then the objective."""
    solution = solved(problem, objective=objective, **settings)
    metrics = evaluate(problem, solution)
    quality = metrics.quality_mbps[solution.served]
    if not len(quality):
        return 0, 0.0
    values = {
        "utility": metrics.utility,
        "sum-rate": metrics.sum_rate,
        "fair": np.exp(np.log(quality).mean()),
        "max-min": quality.min(),
    }
    return len(quality), values[objective]


def not_below(first, second, tolerance=1e-6):
    return first >= (second[0], second[1] * (1 - tolerance))


def own_pictures(seed, users, antennas, **changes):
    """Each user wants one tile of their own."""
    problem = random_problem(seed, users, antennas, elements=0, tiles=users, turns=64, bitrates_mbps=FINE_LADDER)
    return replace(problem, requests=np.eye(users, dtype=bool), **changes)


def lone_mbps(problem):
    """What each user would get with the window to themselves."""
    return problem.mbps_per_bit * np.log2(1 + (np.abs(problem.direct) ** 2).sum(1))


@pytest.mark.parametrize(
    ("antennas", "scheme", "gap_s"), [(1, "unicast", 0), (1, "multicast", 0), (1, "unicast", 1e-4), (3, "tdma", 1e-4)]
)
def test_one_beam_at_a_time_shares_the_window_as_tdma_does(antennas, scheme, gap_s):
    problem = own_pictures(1, 3, antennas, turn_gap_s=gap_s)
    bitrates = np.stack(np.meshgrid(*[FINE_LADDER] * 3), -1).reshape(-1, 3)
    bitrates = bitrates[(bitrates / lone_mbps(problem)).sum(1) <= 1 - 2 * problem.gap_share]
    best = {"utility": bitrates.sum(1), "fair": bitrates.prod(1) ** (1 / 3), "max-min": bitrates.min(1)}
    for objective, values in best.items():
        one_rung = 0.5 if objective == "utility" else 0.0  # rounding is a search, and may miss a tight fit
        assert value(problem, objective, scheme=scheme) == (3, pytest.approx(values.max(), rel=0.005, abs=one_rung))


def test_a_lone_user_fills_the_sub_bands_with_water():
    gains = np.array([40.0, 4.0, 0.5, 0.01])
    problem = own_pictures(0, 1, 1)
    problem = replace(with_subbands(problem, 4), direct=np.sqrt(gains).reshape(4, 1, 1) + 0j)
    level = (4 + (1 / gains[:3]).sum()) / 3
    rate = np.log2(level * gains[:3]).sum() / 4
    assert evaluate(problem, solved(problem, objective="sum-rate")).sum_rate == pytest.approx(rate, rel=0.005)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("turns", [1, 64])
def test_a_lone_headset_gets_its_cap_and_no_more(scheme, turns):
    problem = own_pictures(0, 1, 2, rate_cap=2.0, turns=turns, bitrates_mbps=np.arange(1.0, 30.0))
    assert solved(problem, scheme=scheme).utility == 2.0 * problem.mbps_per_bit


def schedule_of_simple_turns(problem):
    """The best lowest bitrate off the ladder, from zero forcing to any users, and a common beam at any one of them."""
    channel = problem.direct.conj()
    users, antennas = channel.shape
    tiles = problem.requests.shape[1]
    groups = [list(each) for size in range(1, users + 1) for each in itertools.combinations(range(users), size)]
    separable = [group for group in groups if len(group) <= antennas]
    private = np.zeros((len(separable), users))
    for row, group in zip(private, separable, strict=True):
        row[group] = np.log2(1 + 1 / len(group) / (np.abs(np.linalg.pinv(channel[group])) ** 2).sum(0))
    heard = np.log2(1 + np.abs(channel @ channel.conj().T) ** 2 / (np.abs(channel) ** 2).sum(1))
    common = np.array([np.isin(np.arange(users), group) * heard[group].min(0).max() for group in groups])

    private_time = cp.Variable(len(private), nonneg=True)
    common_time = cp.Variable((len(common), tiles), nonneg=True)
    lowest = cp.Variable()
    missing = cp.multiply(problem.requests, cp.pos(lowest - problem.mbps_per_bit * common.T @ common_time))
    fits = cp.sum(private_time) + cp.sum(common_time) <= 1
    arrives = cp.sum(missing, axis=1) <= problem.mbps_per_bit * private.T @ private_time
    return cp.Problem(cp.Maximize(lowest), [fits, arrives]).solve(cp.CLARABEL)


@pytest.mark.parametrize("seed", range(6))
def test_the_schedule_is_no_worse_than_cvxpy_finds_with_simple_beams(seed):
    problem = random_problem(seed, 5, 1 + seed % 3, elements=0, tiles=6, turns=64, bitrates_mbps=FINE_LADDER)
    rung_below = FINE_LADDER[schedule_of_simple_turns(problem) >= FINE_LADDER].max()
    assert value(problem, "max-min") >= (5, rung_below)


def small_slot(seed):
    random = np.random.default_rng(seed)
    problem = random_problem(
        seed,
        users=random.integers(2, 6),
        antennas=random.choice([1, 2, 4]),
        elements=random.choice([0, 16]),
        snr_db=random.uniform(5, 25),
        turns=64,
        rate_cap=random.choice([0.0, 4.0]),
        turn_gap_s=random.choice([0.0, 1e-5]),
    )
    return problem, list(OBJECTIVES)[seed % 4]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_no_scheme_ranks_below_a_narrower_one(seed):
    problem, objective = small_slot(seed)
    values = {scheme: value(problem, objective, scheme=scheme) for scheme in SCHEMES}
    for scheme, rules in SCHEMES.items():
        for narrower in rules.contains:
            assert not_below(values[scheme], values[narrower])


@pytest.mark.parametrize("seed", range(8))
def test_more_power_airtime_or_turns_is_not_worse(seed):
    problem, objective = small_slot(seed)
    problem = with_subbands(problem, 2, seed)
    found = value(problem, objective)
    assert not_below(value(replace(problem, power_w=2.0), objective), found, 0.02)
    assert not_below(value(replace(problem, window_s=1.2 * problem.window_s), objective), found, 0.02)
    assert not_below(found, value(replace(problem, turns=1), objective), 0.02)


@pytest.mark.parametrize("turns", [1, 64])
def test_elements_with_no_channel_change_nothing(turns):
    problem = random_problem(3, users=5, antennas=3, elements=24, turns=turns)
    is_alive = np.arange(24) % 3 == 0
    fewer = replace(problem, irs_user=problem.irs_user[:, is_alive], bs_irs=problem.bs_irs[is_alive])
    assert solved(replace(problem, bs_irs=problem.bs_irs * is_alive[:, None])).utility == solved(fewer).utility
    assert solved(replace(problem, irs_user=0 * problem.irs_user)).utility == solved(problem, phases="off").utility


@pytest.mark.parametrize("effort", ["preview", "live"])
def test_a_panel_that_outweighs_the_direct_paths_beats_a_smaller_one(effort):
    """A sample of its elements then promises far more than their spread phases keep."""
    scenes = (open_scene("arena", {"irs.0.rows": side, "irs.0.columns": side}) for side in (64, 128))
    smaller, larger = (solved(problem_at(scene), effort=effort).utility for scene in scenes)
    assert larger > 1.1 * smaller


def test_antennas_that_no_channel_uses_change_nothing():
    problem = with_subbands(random_problem(5, users=3, antennas=3, elements=0, turns=64), 2)
    turned = np.linalg.qr(np.random.default_rng(0).normal(size=(12, 3)))[0].T
    wider = replace(problem, direct=problem.direct @ turned, bs_irs=problem.bs_irs @ turned)
    assert value(wider, "sum-rate")[1] == pytest.approx(value(problem, "sum-rate")[1], rel=0.01)


def test_a_crowd_takes_no_more_turns_than_allowed_and_gains_by_them():
    problem = own_pictures(2, 24, 4, bitrates_mbps=np.arange(2.0, 12.0))
    served = [solved(replace(problem, turns=turns), scheme="unicast").served.sum() for turns in (1, 3, 64)]
    assert served[0] < served[1] < served[2] == 24


def test_sum_rate_does_not_see_the_higher_rungs():
    problem = random_problem(4, users=5, antennas=2, turns=64)
    other = replace(problem, bitrates_mbps=np.array([2.0, 30.0]), kappa=0.0)
    assert np.array_equal(solved(problem, objective="sum-rate").beams, solved(other, objective="sum-rate").beams)


@pytest.mark.parametrize("seed", range(24))
def test_any_slot_gets_a_feasible_answer(seed):
    random = np.random.default_rng(seed)
    problem = random_problem(
        seed,
        users=random.choice([1, 3, 9]),
        antennas=random.choice([1, 2, 6]),
        elements=random.choice([0, 1, 600]),
        tiles=random.choice([1, 8, 70]),
        snr_db=random.choice([-5, 15, 30, 90]),
        window_s=random.choice([0.002, 0.05]),
        turns=random.choice([1, 2, 64]),
        turn_gap_s=random.choice([0, 1e-5, 1e-3]),
        rate_cap=random.choice([0.0, 3.0]),
        phase_bits=np.array([random.choice([0, 1])], np.uint8),
        rate_margin=random.choice([0.0, 0.1]),
    )
    scheme = list(SCHEMES)[seed % 5]
    solution = solved(
        with_subbands(problem, 3, seed), scheme=scheme, objective=list(OBJECTIVES)[seed % 4], effort="preview"
    )
    assert solution.scheme == scheme

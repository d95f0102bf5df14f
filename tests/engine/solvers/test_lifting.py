"""Solvers of one turn and one band, on problems with several. The contract suite has each built-in one."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from beamroom import InputError, complete, evaluate, solve, violations
from beamroom.common import progress
from support import any_problem, random_problem, with_subbands

EXAMPLE = f"{Path(__file__).parents[3] / 'examples' / 'zero_forcing.py'}:solve"


def solver(tmp_path, source):
    (tmp_path / "mine.py").write_text(f"import beamroom\n{source}\n")
    return f"{tmp_path / 'mine.py'}:solve"


def test_one_antenna_gives_time_division():
    """At an SNR of 3 each turn carries 10 Mbps, and the gap takes a tenth. Zero forcing at once would serve one."""
    problem = random_problem(users=2, antennas=1, elements=0, tiles=2, turns=2, turn_gap_s=5e-4, kappa=0.0)
    problem = replace(problem, direct=np.full((2, 1), 3**0.5 + 0j), requests=np.eye(2, dtype=bool))
    problem = replace(problem, bitrates_mbps=np.array([4.4, 4.6]))
    solution = solve(problem, solver=EXAMPLE, scheme="unicast")
    assert not violations(problem, solution)
    assert solution.served.all()
    assert solution.turn_share.sum() == pytest.approx(0.9)
    assert evaluate(problem, solution).sum_rate == pytest.approx(0.9 * 2)
    assert solve(replace(problem, turns=1), solver=EXAMPLE).served.sum() < 2


def test_each_sub_band_gets_its_own_beams_under_the_centres_phases():
    problem = with_subbands(random_problem(users=1), 3)
    solution = solve(problem, solver=EXAMPLE, scheme="unicast")
    centre = replace(problem, direct=problem.direct[1], irs_user=problem.irs_user[1], bs_irs=problem.bs_irs[1])
    np.testing.assert_allclose(solution.phases, solve(centre, solver=EXAMPLE).phases)
    channels = problem.direct.conj() + (problem.irs_user.conj() * np.exp(1j * solution.phases)) @ problem.bs_irs
    matched_rate = np.log2(1 + (np.abs(channels) ** 2).sum((1, 2))).mean()
    assert evaluate(problem, solution).sum_rate == pytest.approx(matched_rate)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_any_lifted_answer_is_feasible(seed):
    random = np.random.default_rng(seed)
    link = {"turns": random.choice([1, 2, 5, 64]), "turn_gap_s": random.choice([0, 1e-5, 1e-3])}
    problem = any_problem(seed, **link, rate_cap=random.choice([0, 0, 3.0]))
    problem = with_subbands(problem, random.integers(1 + (problem.turns == 1), 4))
    options = {"scheme": ("rs", "noum", "unicast")[seed % 3], "phases": random.choice(["optimised", "random", "off"])}
    if seed % 2:
        options |= {"solver": "ao", "effort": "preview", "objective": random.choice(["utility", "sum-rate"])}
    else:
        options |= {"solver": EXAMPLE, "objective": random.choice(["utility", "sum-rate", "fair", "max-min"])}
    solution = solve(problem, **options)
    assert solution.lifted
    assert not violations(problem, solution)


@pytest.mark.parametrize("seed", range(4))
def test_turns_cost_a_solver_next_to_nothing(seed):
    problem = random_problem(seed, users=5, antennas=3, elements=0, snr_db=25)
    plain = solve(problem, solver="ao", effort="preview")
    lifted = solve(replace(problem, turns=8), solver="ao", effort="preview")
    assert not plain.lifted
    assert (lifted.served.sum(), lifted.utility) >= (plain.served.sum(), 0.98 * plain.utility)


def test_a_crowd_is_served_in_groups_of_the_size_that_zero_forcing_needs():
    problem = random_problem(users=70, antennas=4, elements=0, tiles=1, snr_db=35, turns=64)
    solution = solve(problem, solver=EXAMPLE, scheme="unicast")
    assert not violations(problem, solution)
    assert solution.served.all()


def test_a_function_meets_only_plain_problems_unless_it_takes_turns(tmp_path):
    problem = with_subbands(random_problem(turns=4), 2)
    source = (
        "def solve(problem):\n    assert problem.is_plain == {}\n    return beamroom.solve(problem, scheme='noum')\n"
    )
    whole = solve(problem, solver=solver(tmp_path, source.format(False) + "solve.takes_turns = True"), scheme="noum")
    assert not whole.lifted
    assert whole.utility == solve(problem, scheme="noum").utility
    assert solve(problem, solver=solver(tmp_path, source.format(True))).lifted


def test_complete_refuses_sub_bands():
    with pytest.raises(InputError, match="complete takes a problem of one sub-band"):
        complete(with_subbands(random_problem(), 2), np.zeros((2, 4, 5)))


def test_a_solvers_progress_counts_towards_the_whole(tmp_path):
    source = (
        "from beamroom.common.progress import Progress, report\n"
        "def solve(problem):\n    report(Progress(0.5, 'thinking'))\n    return beamroom.solve(problem)"
    )
    heard = []
    with progress.listening(heard.append):
        solve(with_subbands(random_problem(), 2), solver=solver(tmp_path, source))
    assert [news[:2] for news in heard] == [(0.25, "part 1 of 2, thinking"), (0.75, "part 2 of 2, thinking")]

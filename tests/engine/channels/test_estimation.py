import json
from dataclasses import replace

import h5py
import numpy as np
import pytest

from beamroom import Solution, evaluate, open_scene, problem_at, read_problems, run, score, solve
from support import random_problem


def errors(name, mu):
    truth, seen = (problem_at(open_scene(name, {"radio.csi_error": each})) for each in (0, mu))
    return truth, {hop: np.abs(getattr(seen, hop) - getattr(truth, hop)) ** 2 for hop in ("irs_user", "bs_irs")}


def test_the_papers_error_scales_with_the_whole_channel():
    truth, found = errors("paper", 0.01)
    assert found["bs_irs"].mean() == pytest.approx(1e-4 * (np.abs(truth.bs_irs) ** 2).sum(), rel=0.15)
    assert found["irs_user"].mean(1) == pytest.approx(1e-4 * (np.abs(truth.irs_user) ** 2).sum(1), rel=0.4)


def test_the_physical_error_scales_with_each_entry():
    truth, found = errors("arena", 0.1)
    assert (found["bs_irs"] / np.abs(truth.bs_irs) ** 2).mean() == pytest.approx(0.01, rel=0.03)


def test_a_user_who_cannot_decode_the_common_stream_meets_it_as_interference():
    problem = random_problem(users=2, antennas=1, elements=0, tiles=2, requests=np.ones((2, 2), bool))
    problem = replace(problem, direct=np.full((2, 1), 10.0))
    beams = np.sqrt([[0.9, 0.0, 0.1]])
    private = np.array([[0, 0], [0, 1.0]])
    solution = Solution(
        beams, np.zeros(0), np.array([1.0, 0]), private, np.array([[2.0, 0], [2, 2]]), np.ones(2, bool), 0, 1, "rs"
    )
    planned = evaluate(problem, solution)
    real = evaluate(problem, solution, replace(problem, direct=np.array([[10.0], [9.0]])))
    assert planned.private_sinr[1] == pytest.approx(10)
    assert real.private_sinr[1] == pytest.approx(8.1 / (72.9 + 1))
    assert real.common_rate == planned.common_rate
    assert planned.bitrate_mbps.tolist() == [1, 2]
    assert real.bitrate_mbps.tolist() == [1, 0]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "mu"), [("arena", 0.01), ("arena", 0.1), ("paper", 0.005)])
def test_the_margin_keeps_most_tiles_that_would_be_lost(name, mu):
    careful, bold = (run(open_scene(name, {"radio.csi_error": mu, "radio.csi_margin": m}), 12) for m in (2, 0))
    assert careful["lost"] < 0.05 < 0.25 < bold["lost"]
    assert bold["utility"] < careful["utility"] < run(name, 12)["utility"]


@pytest.mark.parametrize("channels", ["yes", "no"])
def test_a_file_holds_what_the_solver_saw_what_it_planned_and_what_arrived(command, tmp_path, channels):
    path = tmp_path / "run.h5"
    error = ("--set", "radio.csi_error=0.01", "--set", "radio.csi_margin=0.3")
    figures = json.loads(
        command("run", "paper", *error, "--slots", 4, "--out", path, "--channels", channels, "--json")[1]
    )
    with h5py.File(path) as file:
        planned = file["solution/utility"][()]
        delivered = file["metrics/utility"][()]
    assert figures["utility"] == pytest.approx(delivered.mean())
    assert delivered.mean() < planned.mean()
    assert [solve(problem).utility for problem in read_problems(path)] == planned.tolist()
    assert score(path)["feasible"]


def test_no_irs_is_the_same_as_no_panel(tmp_path):
    off = run("paper", 3, phases="off", out=tmp_path / "off.h5")
    assert off["utility"] == pytest.approx(run(open_scene("paper", {"irs": []}), 3)["utility"], rel=0.01)
    assert score(tmp_path / "off.h5")["utility"] == off["utility"]

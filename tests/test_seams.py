"""A solver, an objective or a channel model is one new file, as in toys.py, and one line that lists it."""

import json
from itertools import pairwise

import numpy as np
import pytest

import beamroom
import toys
from beamroom.model.objectives import OBJECTIVES, UTILITY, Figures
from beamroom.scenario.channel_models import CHANNEL_MODELS, Listing
from beamroom.solvers.registry import BUILT_IN
from support import assert_feasible, random_problem


def test_a_listed_solver_runs_is_stored_and_is_checked(command, monkeypatch, tmp_path):
    monkeypatch.setitem(BUILT_IN, toys.SOLVER.name, toys.SOLVER)
    result = tmp_path / "run.h5"
    options = ("--solver", "zero-forcing", "--scheme", "unicast", "--slots", 2, "--out", result, "--json")
    figures = json.loads(command("run", "paper", "--set", "irs=[]", *options)[1])
    assert figures["solver"] == "zero-forcing"
    assert figures["utility"] > 0
    assert beamroom.score(result)["feasible"]
    assert beamroom.load_snapshot(result).settings.solver == "zero-forcing"


@pytest.mark.slow
@pytest.mark.parametrize("solver", ["fast", "ao"])
def test_a_listed_objective_steers_the_solvers(command, monkeypatch, solver):
    monkeypatch.setitem(OBJECTIVES, toys.MOSTLY_RATE.name, toys.MOSTLY_RATE)
    sum_rate = dict.fromkeys(("utility", "mostly-rate"), 0.0)
    for seed in range(4):
        problem = random_problem(seed, snr_db=25)
        for objective in sum_rate:
            solution = beamroom.solve(problem, solver=solver, objective=objective)
            assert_feasible(problem, solution)
            sum_rate[objective] += beamroom.evaluate(problem, solution).sum_rate
    assert sum_rate["mostly-rate"] > sum_rate["utility"]
    printed = command("run", "paper", "--solver", solver, "--objective", "mostly-rate", "--slots", 1, "--json")[1]
    assert json.loads(printed)["objective"] == "mostly-rate"


def test_an_objective_ranks_users_served_first_and_sum_rate_last():
    best_first = [Figures(4, 50, 1), Figures(3, 90, 9), Figures(3, 90 + 1e-9, 8), Figures(3, 80, 99)]
    assert all(UTILITY.rank(better) > UTILITY.rank(worse) for better, worse in pairwise(best_first))


def test_a_listed_channel_model_gets_the_noise_figure_and_its_own_csi_error(monkeypatch, tmp_path):
    monkeypatch.setitem(CHANNEL_MODELS, "flat", Listing("toys:FlatModel"))
    scene = beamroom.open_scene("arena", {"radio.model": "Flat", "users": [{}], "base_station.antennas": 1})
    snr_db = 30 - 80 - (-174 + 90 + 10)  # power, path gain, and noise over 1 GHz with its figure
    assert beamroom.links(scene)[0]["snr_db"] == pytest.approx(snr_db)
    figures = beamroom.run(scene, 1, scheme="unicast", objective="sum-rate", out=tmp_path / "run.h5")
    assert figures["sum_rate"] == pytest.approx(np.log2(1 + 10 ** (snr_db / 10)), rel=1e-3)
    assert beamroom.open_scene(tmp_path / "run.h5").scenario.radio.model == "flat"

    two = beamroom.open_scene(scene, {"base_station.antennas": 2, "radio.csi_error": 0.1})
    heard, silent = beamroom.problem_at(two).direct[0]
    assert 0 < abs(heard / 1e-4 - 1) < 0.5
    assert silent == 0


def test_stored_channels_are_solved_with_no_room(tmp_path):
    from beamroom.io.replay import open_result
    from beamroom.simulation.frames import simulate

    problem = random_problem(kappa=1e7, window_s=3.0, bandwidth_hz=1e6)  # beyond what a scenario may say
    np.savez(tmp_path / "mine.npz", **{name: value for name, value in vars(problem).items() if name != "noise_margin"})
    stored = open_result(tmp_path / "mine.npz")
    frame = simulate(stored.scene, 0, stored.settings)
    assert frame.metrics.utility == pytest.approx(beamroom.solve(problem).utility)
    assert np.isnan(frame.poses.head_m).all()
    with pytest.raises(beamroom.InputError, match="needs a room"):
        beamroom.run(stored.scene)

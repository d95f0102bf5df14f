"""The GPU path. It runs on torch's CPU device everywhere, and on CUDA wherever there is a GPU."""

import json

import numpy as np
import pytest
import torch

from beamroom import load_snapshot, open_scene, problem_at, run, score, solve
from beamroom.solvers.fast import race as fast
from beamroom.solvers.paper import ao
from beamroom.solvers.relaxation import batched
from beamroom.solvers.relaxation.descent import Stage
from beamroom.solvers.relaxation.search import on_cpu
from beamroom.solvers.relaxation.slot import Scaled, Slot
from beamroom.solvers.relaxation.starts import begin
from beamroom.solvers.settings import Settings
from support import assert_feasible, random_problem

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_gpu)]


def descents():
    """They differ in their groups of tiles, so a batch has to pad them."""
    found = [begin(Slot(Scaled(random_problem(seed)), np.arange(4)), True, seed) for seed in range(5)]
    assert len({len(descent.point) for descent in found}) > 1
    return found


@pytest.mark.parametrize("device", DEVICES)
def test_a_batch_takes_the_steps_that_the_cpu_takes(device):
    together = descents()
    stage = Stage(5, 1.0, 5.0)
    batched.climb_together([(descent, stage) for descent in together], device)
    for descent, alone in zip(together, descents(), strict=True):
        assert descent.value == pytest.approx(alone.climb(stage).value, rel=1e-4)
        np.testing.assert_allclose(descent.state.bitrate, alone.state.bitrate, atol=0.02)


def test_the_kernel_stays_on_its_device_and_in_single_precision():
    """Tensors on the meta device refuse to mix with others, or to be read, just as CUDA's would stall or fail."""
    batch = descents()
    stage = Stage(10, 1.0, 5.0)
    points, _, state = batched.climb_tensors(batch, [descent.goal(stage) for descent in batch], stage, "meta")
    assert points.device.type == "meta"
    assert points.dtype == torch.float32
    assert state.beams.shape == (5, 4, 5)


@pytest.mark.slow
@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("solver", [fast, ao])
def test_batched_solutions_are_feasible_and_as_good(device, solver):
    problems = [random_problem(seed) for seed in range(6)]
    problems += [random_problem(snr_db=60), random_problem(users=7, antennas=2, elements=0, snr_db=12)]
    searches = [solver.rounds(problem, Settings()) for problem in problems]
    found = batched.solve_together(searches, device)
    expected = [on_cpu(solver.rounds(problem, Settings())) for problem in problems]
    for problem, solution, reference in zip(problems, found, expected, strict=True):
        assert_feasible(problem, solution)
        assert solution.served.sum() == reference.served.sum()
    assert sum(s.utility for s in found) == pytest.approx(sum(s.utility for s in expected), rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("device", DEVICES)
def test_the_commands_take_that_path(device, command, monkeypatch, tmp_path):
    monkeypatch.setattr(batched, "cuda_device", lambda: device)
    monkeypatch.setattr("beamroom.solvers.solving._GPU_SLOTS", 3)
    arguments = ("run", "paper", "--set", "radio.power_dbm=10", "--slots", 5, "--json", "--out", tmp_path / "run.h5")
    on_cpu = json.loads(command(*arguments)[1])
    for again in (arguments, ("solve", tmp_path / "run.h5", "--json")):
        figures = json.loads(command(*again, "--device", "cuda")[1])
        assert on_cpu["device"] == "cpu"
        assert figures["device"] == "cuda"
        assert figures["slots"] == 5
        assert figures["utility"] == pytest.approx(on_cpu["utility"], rel=0.03)


@pytest.mark.slow
@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("solver", "ran_on"), [("fast", "cpu"), ("ao", "cuda")])
def test_a_result_with_turns_says_where_it_ran(device, solver, ran_on, monkeypatch, tmp_path):
    monkeypatch.setattr(batched, "cuda_device", lambda: device)
    monkeypatch.setitem(ao._ITERATIONS, "live", 2)
    scene = open_scene("same-gaze", {"radio.subbands": 2})
    figures = run(scene, 2, solver=solver, scheme="unicast", device="cuda", out=tmp_path / "run.h5")
    assert figures["device"] == ran_on
    assert any("ran on the CPU" in note for note in figures["notes"]) == (ran_on == "cpu")
    assert load_snapshot(tmp_path / "run.h5").frames[0].solution.ran_on == ran_on
    assert score(tmp_path / "run.h5")["feasible"]
    assert figures["utility"] == pytest.approx(run(scene, 2, solver=solver, scheme="unicast")["utility"], rel=0.05)
    assert solve(problem_at(scene), solver=solver, scheme="unicast", device="cuda").ran_on == ran_on


def test_asking_for_cuda_where_there_is_none(command, monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    status, _, err = command("run", "--device", "cuda", "--out", tmp_path / "run.h5")
    assert status == 2
    assert list(tmp_path.iterdir()) == []
    assert "CUDA is not available, because" in err

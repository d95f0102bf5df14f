import json
from importlib import resources
from pathlib import Path

import cvxpy as cp
import numpy as np
import pytest
import safetensors.torch
import torch

from beamroom import InputError, evaluate, open_scene, problem_at, run, solve
from beamroom.model import rates
from beamroom.solvers.policies import policy
from beamroom.solvers.policies.environment import Environment, Position
from beamroom.solvers.policies.layers import nearest_powers
from beamroom.solvers.policies.ravnet import Actor
from beamroom.solvers.policies.recipe import checkpoint_path, recipe_from
from beamroom.solvers.policies.state import arrive, observe, rollout
from beamroom.solvers.policies.weights import load_tensors, save_tensors
from beamroom.solvers.relaxation.slot import Scaled, Slot
from beamroom.solvers.settings import Settings
from beamroom.training import checkpoints, imitation
from beamroom.training.problem_sets import draws, scene_of
from beamroom.training.replay import q_step_returns
from beamroom.training.scoring import untrained
from beamroom.training.trainer import Trainer
from support import random_problem

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
SHIPPED = Path(str(resources.files("beamroom_models")))
TINY = {
    "epochs": 8,
    "slots": 4,
    "width": 16,
    "minibatch": 16,
    "critics": 2,
    "demonstrations": 3,
    "held_out": 2,
    "warm_up": 1,
    "checks": 3,
}


def shipped_actor():
    """Loading a solver gives the `solve` method of its policy."""
    return policy.load(Settings("grail")).__self__.actor


def draw(random, count):
    return [random_problem(seed, snr_db=25) for seed in random.integers(2**32, size=count)], Settings()


def environment(problems, **options):
    return Environment([Slot(Scaled(p), np.arange(len(p.direct))) for p in problems], Settings(), **options)


@pytest.mark.parametrize("seed", range(30))
def test_the_first_layer_matches_cvxpy(seed):
    random = np.random.default_rng(seed)
    n = random.integers(2, 9)
    budget = random.dirichlet(np.append(4, np.ones(n)))
    gain = 10 ** random.uniform(1, 3, (n, 1)) * (
        np.eye(n, n + 1, 1) + np.eye(1, n + 1) + 0.004 * random.random((n, n + 1))
    )
    power = gain * budget
    common_sinr, private_sinr = rates.sinrs(*rates.received_parts(np, power))
    common_sinr = 0.7 * common_sinr.min()
    private_sinr = private_sinr * random.choice([0, 0.3, 0.3, 1.6], n)
    s = cp.Variable(n + 1, nonneg=True)
    own = cp.multiply(power[:, 1:].diagonal(), s[1:])
    private = power[:, 1:] @ s[1:]
    limits = [own >= cp.multiply(private_sinr, private - own + 1), power[:, 0] * s[0] >= common_sinr * (private + 1)]
    problem = cp.Problem(cp.Minimize(budget @ cp.square(s - 1)), [*limits, budget @ s <= 1])
    problem.solve(cp.CLARABEL)
    found = nearest_powers(np, power, budget, common_sinr, private_sinr)
    # In the norm that is minimised, since a beam with almost no power hardly counts in it.
    assert (budget @ (found - (s.value if problem.status == cp.OPTIMAL else 1)) ** 2) ** 0.5 < 2e-3


@pytest.mark.parametrize("seed", range(8))
def test_the_second_layer_matches_cvxpy(seed):
    """The beams stand still, so the shares converge over a few epochs."""
    problem = random_problem(seed, snr_db=25, tiles=12, window_s=0.007)
    rooms = environment([problem])
    *_, state = rollout(rooms, shipped_actor(), arrive(rooms, rooms.start([0])), 15)
    state = state._replace(position=state.position._replace(roots=torch.ones_like(state.position.roots)))
    for _ in range(12):
        state = arrive(rooms, state.position, state)
    common_sinr, private_sinr = rates.sinrs(*rates.received_parts(np, state.outcome.power[0].double().numpy()))
    wanted, per_bit = problem.requests, problem.mbps_per_bit
    c = cp.Variable(12, nonneg=True)
    p = cp.Variable((4, 12), nonneg=True)
    v = cp.Variable((4, 12))
    supply = per_bit * (np.log2(1 + common_sinr.min()) * c[None] + cp.multiply(np.log2(1 + private_sinr)[:, None], p))
    views = [v[n, wanted[n]] for n in range(4)]
    utility = sum(cp.sum(x) - 10 * cp.sum_squares(x - cp.mean(x)) / x.size for x in views)
    best = cp.Problem(
        cp.Maximize(utility), [cp.sum(c) <= 1, cp.sum(p, 1) <= 1, v >= 2, v <= 11, v[wanted] <= supply[wanted]]
    )
    bitrate = state.outcome.bitrate[0].double().numpy().clip(max=11)
    assert rates.utility(np, bitrate, rooms.slots[0].model.tiles, 10)[0].sum() == pytest.approx(
        best.solve(cp.CLARABEL), rel=4e-3
    )


def test_a_step_lifts_a_starved_user_to_the_lowest_bitrate():
    rooms = environment([random_problem(snr_db=35)])
    phases, beams, roots = rooms.start([0])
    beams[0, 0] = -3  # next to nothing for user 0
    beams[0, -1] = -6  # and for the common stream
    bitrate = rooms.step(Position(phases, beams, roots)).bitrate
    assert bitrate[0, 0][rooms.tiles[0, 0] > 0].min() == pytest.approx(2.06, abs=0.1)
    assert rooms.rounded(bitrate)[1].all()


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_torchs_form_of_the_environment_takes_the_compiled_ones_step(device):
    problems = [random_problem(seed, snr_db=25) for seed in range(4)]
    compiled = environment(problems)
    traced = environment(problems, device=device, traced=True)
    expected, found = (rooms.step(rooms.start(range(4))) for rooms in (compiled, traced))
    for name in ("reward", "power", "variables", "field"):
        torch.testing.assert_close(getattr(found, name).cpu(), getattr(expected, name), rtol=2e-2, atol=5e-3)


def test_an_epoch_stays_on_its_device():
    """Tensors on the meta device refuse to mix with others, or to be read, just as CUDA's would stall or fail."""
    rooms = environment([random_problem(seed) for seed in range(2)], device="meta")
    *_, state = rollout(rooms, Actor(8).to("meta"), arrive(rooms, rooms.start([0, 1])), 1)
    assert rooms.rounded(state.outcome.bitrate)[0].device.type == rooms.sum_rate(state.outcome).device.type == "meta"


@needs_gpu
def test_a_policy_runs_and_trains_on_cuda():
    problem = random_problem()
    assert solve(problem, solver="grail", device="cuda").utility == pytest.approx(
        solve(problem, solver="grail").utility, rel=0.08
    )
    *_, curve = checkpoints.train(recipe_from(**TINY, episodes=15), draw, None, "cuda")
    assert curve[-1].reward > curve[0].reward


def test_the_actor_does_not_depend_on_the_order_of_users():
    rooms = environment([random_problem()])
    order = [2, 0, 3, 1]
    seen = observe(rooms, arrive(rooms, rooms.start([0])))
    actor = Actor(16)
    torch.testing.assert_close(actor(type(seen)(*(part[:, order] for part in seen))), actor(seen)[:, order])


def test_q_step_returns():
    returns, onward = q_step_returns(torch.tensor([[1.0], [2], [4], [8]]), 2, 0.5)
    assert returns[:, 0].tolist() == [2, 4, 8, 8]
    assert onward.tolist() == [0.25, 0.25, 0, 0]


def test_the_filter_keeps_only_demonstrations_that_beat_the_actor():
    random = np.random.default_rng(0)
    shown = imitation.demonstrate(environment(draw(random, 6)[0]), random)
    actor = shipped_actor()
    assert imitation.teacher_leads(shown, 0, Actor(8), 50, 0.95).all()
    idle = shown._replace(states=shown.states[:1] * 2)
    assert not imitation.teacher_leads(idle, 0, actor, 50, 0.95).any()


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes", [{}, {"method": "supervised"}, {"reward_gradient_weight": 0, "imitation_weight": 1, "updates": 6}]
)
def test_a_short_training_improves_held_out_reward(changes):
    *_, curve = checkpoints.train(recipe_from(**TINY | changes, episodes=24, learning_rate=4e-3), draw, None)
    assert curve[-1].reward > curve[0].reward + 0.05


def test_the_critics_learn_the_returns():
    trainer = Trainer(
        recipe_from(
            **TINY, episodes=200, updates=8, q_steps=8, actor_delay=100, reward_gradient_weight=0, learning_rate=5e-3
        ),
        draw,
    )

    def error():
        (part,) = trainer.replay.sample(np.random.default_rng(0), 64, 8, 0.95)
        return (trainer.critics(part.seen, part.outputs) - part.returns / 8).square().mean().item()

    trainer.train_episode()
    before = error()
    for _ in range(12):
        trainer.train_episode()
    assert error() < before / 5


@pytest.mark.slow
def test_training_that_is_resumed_equals_training_that_never_stopped(tmp_path):
    recipe = recipe_from(**TINY, episodes=6)
    whole = tmp_path / "a.safetensors"
    broken = tmp_path / "b.safetensors"
    *_, curve = checkpoints.train(recipe, draw, whole)
    next(found for found in checkpoints.train(recipe, draw, broken) if len(found) == 2)
    assert next(resumed := checkpoints.train(recipe, draw, broken))[-1].episode == 2
    assert [check.reward for check in list(resumed)[-1]] == [check.reward for check in curve]
    ends = [
        load_tensors(checkpoint_path(path), "training checkpoint", 10**9)[1]["checksum"] for path in (whole, broken)
    ]
    assert ends[0] == ends[1]
    assert load_tensors(whole, "RavNet policy", 10**9)[1]["best"]["utility"] == max(check.utility for check in curve)
    with pytest.raises(InputError, match="that training had seed = 0"):
        next(checkpoints.train(recipe.model_copy(update={"seed": 1}), draw, whole))


@pytest.mark.slow
def test_the_command_writes_a_model_and_a_card_and_overwrites_nothing(command, tmp_path, monkeypatch):
    monkeypatch.setattr("beamroom.training.scoring.SETS", ["no-irs"])
    out = tmp_path / "mine.safetensors"
    tiny = [f"--set={key}={value}" for key, value in TINY.items()]
    status, printed, _ = command("train", "--episodes", 3, "--seed", 7, *tiny, "--out", out, "--json")
    assert status == 0
    assert [check["episode"] for check in json.loads(printed)["curve"]] == [0, 1, 2, 3]
    card = (tmp_path / "mine.md").read_text()
    assert all(words in card for words in ("--seed 7 --set episodes=3", "gradient of the reward", "| no-irs |"))
    assert run("paper", 1, solver=out)["served"] > 0
    checkpoint_path(out).unlink()
    assert "has no checkpoint to resume from" in command("train", "--out", out)[2]
    assert "q_steps: must be greater than or equal to 1" in command("train", "--set", "q_steps=0")[2]


def flipped(path):
    data = bytearray(path.read_bytes())
    data[-500] ^= 1
    path.write_bytes(data)


def saved(kind="RavNet policy", width=64, value=0.0):
    weights = {name: 0 * tensor + value for name, tensor in Actor(width).state_dict().items()}
    return lambda path: save_tensors(path, kind, weights, {"recipe": {"width": 64, "epochs": 5}})


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "cut short"),
        (lambda path: path.write_bytes(b""), "cut short"),
        (flipped, "do not match their checksum"),
        (lambda path: safetensors.torch.save_file({"w": torch.ones(1)}, path), "not Beamroom's"),
        (
            lambda path: path.write_bytes(path.read_bytes().replace(rb'"version\": 1', rb'"version\": 2')),
            "has version 2",
        ),
        (saved(kind="training checkpoint"), "it is a training checkpoint"),
        (saved(width=32), "another network"),
        (saved(value=float("nan")), "NaN"),
        (Path.unlink, "no such file"),
    ],
)
def test_a_damaged_or_mismatched_model_is_refused(command, tmp_path, spoil, words):
    path = tmp_path / "model.safetensors"
    path.write_bytes((SHIPPED / "grail.safetensors").read_bytes())
    spoil(path)
    status, _, err = command("run", "--solver", path, "--slots", 1)
    assert status == 2
    assert "model.safetensors" in err
    assert words in err


@pytest.mark.slow
@pytest.mark.parametrize("name", ["paper-10mw", "no-irs", "crowded", "room-1024"])
def test_the_shipped_policy_is_near_fast_and_far_from_its_baselines(name):
    problems = draws(scene_of(name, 11), 5)
    raw = untrained(recipe_from())
    found = {
        solver: [solve(problem, solver=solver) for problem in problems] for solver in ("fast", "grail", "supervised")
    }
    utility = {solver: sum(s.utility for s in each) for solver, each in found.items()}
    assert [s.served.sum() for s in found["grail"]] == [s.served.sum() for s in found["fast"]]
    assert utility["grail"] > max(
        0.9 * utility["fast"], utility["supervised"], 1.3 * sum(raw(p).utility for p in problems)
    )
    assert max(found["grail"][0].progress) == pytest.approx(evaluate(problems[0], found["grail"][0]).utility, rel=0.03)


def test_a_policy_never_calls_the_other_solvers(monkeypatch):
    problem = problem_at("paper")
    for name in ("descent.climb_on_cpu", "descent.alternate_on_cpu", "slot.settle", "starts._starting_point"):
        monkeypatch.setattr(f"beamroom.solvers.relaxation.{name}", None)
    assert solve(problem, solver="grail").served.all()


def test_shipped_models_are_small_and_say_when_a_scene_is_out_of_range():
    for name in ("grail", "supervised"):
        assert (SHIPPED / f"{name}.safetensors").stat().st_size < 5e6
        assert f"beamroom train {name}" in (SHIPPED / f"{name}.md").read_text()
    notes = run(open_scene("paper", {"base_station.antennas": 20}), 1, solver="grail")["notes"]
    assert "2 to 16 antennas, not 20" in notes[0]

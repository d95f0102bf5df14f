import numpy as np
import pytest
import torch
from scipy.optimize import minimize

from beamroom.papers.studies.digital_twin import methods
from beamroom.papers.studies.digital_twin.channels import draw_channels, draw_scene, draw_slots, slots_of
from beamroom.papers.studies.digital_twin.decisions import Round, action_of, completed
from beamroom.papers.studies.digital_twin.optimiser import optimised
from beamroom.papers.studies.digital_twin.settings import System
from beamroom.papers.studies.digital_twin.study import STUDY
from beamroom.papers.studies.model_file import load_model

SMALL = System(users=4, slots=3, prompt_slots=1, cpu_ghz=8, power_dbm=39)


@pytest.fixture(scope="module")
def model():
    return load_model(STUDY)


def plain_latency(system, scene, channels, slot, phases, resolution, cpu_shares, power_shares):
    """Through the zero-forcing beams themselves, with whatever interference they leave."""
    direct, feed, reflected = (part[slot].astype(complex) for part in channels[:3])
    up, down = direct + feed @ np.diag(np.exp(1j * phases)) @ reflected
    combiners, beams = (np.linalg.pinv(h) / np.linalg.norm(np.linalg.pinv(h), axis=1)[:, None] for h in (up, down))
    heard = 0.5 * abs(combiners @ up) ** 2, 10 ** (system.power_dbm / 10 - 3) * power_shares * abs(beams @ down).T ** 2
    up_bps, down_bps = (20e6 * np.log2(1 + np.diag(h) / (1 + h.sum(1) - np.diag(h))) for h in heard)
    rendering = 8e6 * 50 / (system.cpu_ghz * 1e9 * cpu_shares)
    return 1e6 * scene.upload_mbit / up_bps + resolution * (rendering + 8e6 / down_bps)


def plain_qoe(scene, resolution, latency):
    return scene.weights * np.log(resolution) / np.log(2) + (1 - scene.weights) * (1 - latency / 0.5)


@pytest.mark.parametrize("name", [name for name in methods.METHODS if name != "no-ris"])
def test_every_method_keeps_the_limits_and_is_scored_as_the_equations_say(name, model):
    system = System(slots=7)
    scene = draw_scene(system, 4)
    slots = slots_of(system, [(scene, (5,))])
    channels = draw_channels(system, scene, 5)
    outcome = methods.methods_named(name, model)[0](system, slots, optimised(system, slots, steps=30))
    for slot in range(2):
        _, resolution, cpu, power = decision = [part[0, slot].double().numpy() for part in outcome[:4]]
        assert max(cpu.sum(), power.sum()) <= 1 + 1e-5
        assert min(cpu.min(), power.min()) > 0
        assert ((resolution >= 1) & (resolution <= 2)).all()
        latency = plain_latency(system, scene, channels, 5 + slot, *decision)
        assert np.allclose(outcome.latency_s[0, slot], latency, rtol=1e-4)
        expected = plain_qoe(scene, resolution, latency).sum() - (latency > 0.5).sum()
        assert outcome.reward[0, slot].item() == pytest.approx(expected, abs=1e-3)


def test_for_fixed_phases_the_optimiser_matches_scipy():
    scene = draw_scene(SMALL, 1)
    slots = slots_of(SMALL, [(scene, (2,))])
    channels = draw_channels(SMALL, scene, 2)

    def latency(x):
        return plain_latency(SMALL, scene, channels, 0, channels[3], *x.reshape(3, 4))

    best = minimize(
        lambda x: -plain_qoe(scene, x[:4], latency(x)).sum(),
        [1] * 4 + [0.25] * 8,
        bounds=[(1, 2)] * 4 + [(0.001, 1)] * 8,
        constraints={"type": "ineq", "fun": lambda x: [1 - x[4:8].sum(), 1 - x[8:].sum(), *(0.5 - latency(x))]},
    )
    assert best.success
    assert optimised(SMALL, slots, slots.pointed).reward[0, 0].item() == pytest.approx(-best.fun, abs=0.005)


def test_water_filling_has_one_level_above_floors_that_just_meet_the_deadline():
    system = System()
    slots = draw_slots(system, range(5), 3)
    gains = slots.gains(slots.pointed)
    resolution = torch.full_like(slots.weights, 1.15)
    chosen = Round(system, slots, slots.pointed, gains, torch.full_like(resolution, 0.1))
    shares = chosen.water_filled_shares(resolution)
    fitting = (shares != chosen.least_delay_shares(resolution)).any(-1)
    outcome = chosen.outcome(shares, resolution)
    levels = shares + 1 / (10**1.3 * gains[..., 1, :])
    on_floor = (levels > levels.amin(-1, keepdim=True) * 1.001)[fitting]
    assert on_floor.any()
    assert not outcome.late[fitting].any()
    assert np.allclose(outcome.latency_s[fitting][on_floor], 0.5, atol=1e-4)
    assert np.allclose(outcome.resolution[fitting], 1.15, atol=1e-4)
    assert np.allclose(shares.sum(-1), 1, atol=1e-5)


def test_the_fallback_powers_give_the_least_weighted_delay():
    slots = draw_slots(SMALL, range(1), 6)
    gains = slots.gains(slots.pointed)
    ones = torch.ones_like(slots.weights)
    shares = Round(SMALL, slots, slots.pointed, gains, ones / 4).least_delay_shares(ones)[0, 0].double().numpy()
    cares = 1 - slots.weights[0, 0].double().numpy()
    snr = 10**0.9 * gains[0, 0, 1].double().numpy()
    best = minimize(lambda x: (cares / np.log1p(snr * np.exp(x) / np.exp(x).sum())).sum(), np.zeros(4))
    assert (cares / np.log1p(snr * shares)).sum() == pytest.approx(best.fun, rel=1e-4)


def test_the_optimisers_action_survives_encoding():
    slots = draw_slots(SMALL, range(2), 8)
    taught = optimised(SMALL, slots, steps=20)
    again = completed(SMALL, slots, action_of(taught))
    assert torch.allclose((again.phases.diff() - taught.phases.diff()).cos(), torch.ones(1))
    assert torch.allclose(again.cpu_shares, taught.cpu_shares, rtol=1e-4)


@pytest.mark.parametrize("name", ["pg-zfo", "df-wp", "copy-prompt"])
def test_nothing_is_read_from_the_future_or_from_the_optimiser_after_the_prompt(name, model):
    system = System(slots=9)
    [method, *_] = methods.methods_named(name, model)
    slots = draw_slots(system, range(2), 1)
    taught = optimised(system, slots, steps=5)
    before = method(system, slots, taught).reward
    for part in (taught.phases, taught.resolution, taught.reward):
        part[:, 5:] *= 0.5
    slots.reflected[:, -1] *= 0.5
    after = method(system, slots, taught).reward
    assert torch.equal(before[:, :-1], after[:, :-1])
    assert not torch.equal(before[:, -1], after[:, -1])


def test_the_papers_setting_reports_itself_infeasible(model):
    system, _ = STUDY.settings("paper", {"slots": 12})
    scores = methods.score(system, model, names=("optimiser", "pg-zfo"))
    assert scores.estimate("optimiser", "late").mean == 1
    assert "infeasible" in scores.notes[0]


@pytest.mark.slow
def test_the_shipped_transformer_meets_its_targets(model):
    scores = methods.score(System(held_out_scenes=20), model, names=("optimiser", "pg-zfo", "df-wp"))
    assert scores.estimate("optimiser", "late").mean < 0.002
    assert scores.estimate("pg-zfo").mean > 0.9 * scores.estimate("optimiser").mean
    assert scores.difference("pg-zfo", "df-wp").sign > 0
    assert scores.estimate("pg-zfo", "late").mean <= 0.02

"""The solver plans on the channels of older poses, and is scored on the present ones."""

from dataclasses import replace

import numpy as np
import pytest

from beamroom import open_scene, problem_at, run
from beamroom.channels.ageing import drift
from beamroom.link_budget.explanation import what_limits
from beamroom.simulation.frames import problem_seen, simulate
from beamroom.solvers.settings import Settings
from support import random_problem

SMALL = {"irs.0.rows": 16, "irs.0.columns": 16, "radio.subbands": 4}


def seen_and_true(changes, slot=5, **settings):
    scene = open_scene("arena", SMALL | changes)
    return problem_seen(scene, slot, scene.poses(slot), Settings(**settings))[:2]


def test_the_solver_sees_an_earlier_slots_channels_and_the_present_requests():
    steady = {"radio.diffuse_db": -300, "video.slot_s": 1}  # the diffuse part is drawn for each slot
    seen, truth = seen_and_true(steady | {"radio.csi_age_ms": 2000})
    earlier, present = (problem_at(open_scene("arena", SMALL | steady), slot) for slot in (3, 5))
    for name in ("direct", "irs_user", "bs_irs"):
        np.testing.assert_allclose(getattr(seen, name), getattr(earlier, name), rtol=1e-5)
        np.testing.assert_array_equal(getattr(truth, name), getattr(present, name))
    assert (seen.requests == present.requests).all()
    assert (earlier.requests != present.requests).any()


def test_drift_leaves_out_a_shared_phase_and_counts_one_between_paths():
    older = replace(random_problem(users=1, antennas=2, elements=0), direct=np.array([[3.0, 3.0]], complex))
    assert drift(older, replace(older, direct=older.direct * 1j))[0] == pytest.approx(0, abs=1e-12)
    change, strength = drift(older, replace(older, direct=older.direct * np.exp([0.3j, 0.5j])))
    assert change == pytest.approx(9 * abs(1 - np.exp(0.1j)) ** 2)
    assert strength == pytest.approx(9)


def test_the_margin_grows_with_the_age():
    problems = [seen_and_true({"radio.csi_age_ms": age_ms})[0] for age_ms in (0.1, 1, 3)]
    assert (np.diff([problem.noise_margin for problem in problems], axis=0) > 0).all()
    assert 0 < problems[0].rate_margin < problems[1].rate_margin < problems[2].rate_margin


def test_nothing_ages_where_nobody_moves():
    still = {"audience.walk_mps": 0, "radio.head_loss_db": 0, "radio.csi_age_ms": 50}
    seen, truth = seen_and_true(still, slot=0)
    np.testing.assert_array_equal(seen.direct, truth.direct)
    assert not seen.has_margin


def test_error_comes_on_top_of_age_and_differs_by_subband():
    old, _ = seen_and_true({"radio.csi_age_ms": 1})
    both, _ = seen_and_true({"radio.csi_age_ms": 1, "radio.csi_error": 0.1})
    errors = (both.irs_user / old.irs_user - 1).reshape(4, -1)
    assert np.abs(errors @ errors.conj().T) / errors.shape[1] == pytest.approx(0.01 * np.eye(4), abs=0.001)
    assert (both.noise_margin > old.noise_margin).all()
    assert both.rate_margin > old.rate_margin


def test_a_panel_that_is_off_does_not_age():
    off, _ = seen_and_true({"radio.csi_age_ms": 2}, phases="off")
    bare, _ = seen_and_true({"radio.csi_age_ms": 2, "irs": []})
    assert not off.irs_user.any()
    assert off.noise_margin == pytest.approx(bare.noise_margin)


def test_the_paper_model_says_that_its_fading_does_not_age():
    assert "CSI age changes only" in open_scene("paper", {"radio.csi_age_ms": 5}).notes(0)[0]


def test_the_link_budget_names_the_age():
    frame = simulate(open_scene("arena", {"radio.csi_age_ms": 5, "radio.csi_margin": 0}), 0, Settings())
    assert any(what_limits(frame, user).startswith("Limited by CSI age") for user in range(6))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "age_ms"), [("arena", 1), ("arena", 5), ("arcade", 2)])
def test_the_margin_loses_under_5_percent_of_what_is_planned(name, age_ms):
    changes = {"radio.csi_age_ms": age_ms, "video.slot_s": 3}
    careful, bold = (run(open_scene(name, changes | {"radio.csi_margin": margin}), 10) for margin in (2, 0))
    assert careful["lost"] < 0.05 < 0.3 < bold["lost"]
    assert careful["mean_headset_mbps"] > bold["mean_headset_mbps"]

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from beamroom.papers.studies.model_file import load_model
from beamroom.papers.studies.powered_irs import methods, optimiser, policies, sdr
from beamroom.papers.studies.powered_irs.link import Decision, dbm, draw_slots
from beamroom.papers.studies.powered_irs.settings import System
from beamroom.papers.studies.powered_irs.study import STUDY
from support import gaussian


@pytest.fixture(scope="module")
def model():
    return load_model(STUDY)


def margins(system, slots, decision, n, cascade_error=0, feed_error=0):
    """What the receiver and the harvester get in slot n, over what they need, from the equations as written."""
    rho, turns, beam = (part[n] for part in decision)
    sent = np.sqrt(slots.power_w(decision)[n]) * beam
    channel = slots.direct[n] + rho * (slots.cascade[n] + cascade_error) @ turns
    harvested = system.efficiency * (1 - rho**2) * np.linalg.norm((slots.feed[n] + feed_error).conj().T @ sent) ** 2
    return abs(channel.conj() @ sent) ** 2 / slots.signal_w[n], harvested / (system.elements * system.element_uw * 1e-6)


def test_channels_have_the_stated_path_losses():
    slots = draw_slots(System(irs_m=(3, 4)), 2000, 1)
    feed = 1e-3 * 5**-2
    onward = 1e-3 * np.hypot(17, 4) ** -2.4
    for channel, gain in ((slots.direct, 1e-3 * 20**-3.5), (slots.feed, feed), (slots.cascade, feed * onward)):
        assert np.mean(abs(channel) ** 2) / gain == pytest.approx(1, rel=0.04)
    assert np.mean(abs(slots.feed.mean(0)) ** 2) / feed == pytest.approx(10 / 11, rel=0.02)


@pytest.mark.parametrize("name", [name for name in methods.METHODS if name not in ("no-irs", "ideal-irs")])
def test_every_method_meets_both_constraints_and_wastes_nothing(name, model):
    slots = draw_slots(System(), 3, 7)
    decision = methods.methods_named(name, System(), model)[0](slots)
    assert np.allclose(abs(decision.turns), 1)
    assert np.allclose(np.linalg.norm(decision.beam, axis=1), 1)
    for n in range(len(slots)):
        assert min(margins(System(), slots, decision, n)) == pytest.approx(1, rel=1e-6)


def test_the_robust_power_survives_every_error_and_the_worst_one_only_just():
    system = System(error=0.1)
    random = np.random.default_rng(0)
    slots = draw_slots(system, 4, 3)
    decision = optimiser.search(slots)
    for n, (rho, turns, beam) in enumerate(zip(*decision, strict=True)):
        sizes = [0.1 * np.linalg.norm(each[n]) for each in (slots.cascade, slots.feed)]

        def under(*errors, n=n, sizes=sizes):
            scaled = (size * error / np.linalg.norm(error) for size, error in zip(sizes, errors, strict=True))
            return min(margins(system, slots, decision, n, *scaled))

        assert all(under(*gaussian(random, 2, 4, 32)) > 1 for _ in range(20))
        heard = beam.conj() @ (slots.direct[n] + rho * slots.cascade[n] @ turns)
        assert under(-heard * np.outer(beam, turns.conj()), -np.outer(beam, beam.conj() @ slots.feed[n])) == (
            pytest.approx(1, rel=1e-6)
        )


def test_the_beam_and_the_phases_match_the_semidefinite_programmes():
    slots = draw_slots(System(elements=12), 4, 5)
    for slot in (slots[n : n + 1] for n in range(4)):
        rho, turns, beam = optimiser.closed_form(slot)
        ours, theirs = (
            dbm(slot.power_w(Decision(rho, turns, best(slot, rho, turns))))
            for best in (optimiser.best_beam, sdr.relaxed_beam)
        )
        assert ours == pytest.approx(theirs, abs=0.02)
        assert np.allclose(sdr.relaxed_turns(slot, rho, beam), turns, atol=0.02)


def test_search_finds_the_rho_that_scipy_does():
    slots = draw_slots(System(), 3, 2)
    for n, found in enumerate(dbm(slots.power_w(optimiser.search(slots)))):
        slot = slots[n : n + 1]
        best = minimize_scalar(
            lambda rho, s=slot: dbm(s.power_w(optimiser.completed(s, np.array([rho]))))[0], bounds=(0, 0.999)
        )
        assert found == pytest.approx(best.fun, abs=0.02)


def test_one_antenna_with_an_ideal_irs_has_its_closed_form():
    slots = replace(draw_slots(System(antennas=1), 10, 4), surface_w=0.0)
    amplitude = abs(slots.direct[:, 0]) + abs(slots.cascade[:, 0]).sum(1)
    assert np.allclose(slots.power_w(optimiser.completed(slots, np.ones(10))), slots.signal_w / amplitude**2)


def test_a_decision_survives_encoding():
    decision = optimiser.closed_form(draw_slots(System(), 5, 1))
    assert all(map(np.allclose, policies.decoded(policies.encoded(decision), 4), decision, strict=True))


def test_an_error_that_no_power_outweighs_is_reported(model):
    scores = methods.score(System(error=0.99, held_out_slots=5), model, names=("search", "no-irs"))
    report = scores.report()["methods"]
    assert report["search"]["score"] is None
    assert report["search"]["feasible"] == 0
    assert report["no-irs"]["feasible"] == 1
    assert "no power outweighs" in scores.notes[0]


@pytest.mark.parametrize("changes", [{}, {"irs_m": (10, 1)}, {"elements": 64}])
def test_the_shipped_ddpg_is_within_a_third_of_a_decibel_of_search(model, changes):
    scores = methods.score(System(held_out_slots=100, **changes), model, names=("search", "od-ddpg"))
    assert 0 < scores.difference("od-ddpg", "search").mean < 0.3

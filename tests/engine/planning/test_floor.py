"""Floor maps of frames with turns and sub-bands."""

import numpy as np
import pytest

from beamroom import effective_channel, open_scene, problem_at
from beamroom.planning.floor import LOWEST_DB, floor_maps, probe
from round_robin import round_robin

SPOTS = np.array([[1.3, 8.2], [6.1, 4.4], [9, 1]])


def arena(subbands):
    return open_scene("arena", {"radio.subbands": subbands, "radio.turns": 8})


@pytest.mark.parametrize("subbands", [1, 8])
def test_a_beam_is_mapped_with_its_turns_phases_as_a_mean_over_the_band(subbands):
    frame = round_robin(arena(subbands))
    beam = frame.solution.beams[2, ..., 1]
    expected = []
    for spot in SPOTS.tolist():
        problem = problem_at(open_scene(frame.scene, {"users.3.position_m": [*spot, 1.7]}))
        heard = (effective_channel(problem, frame.solution.phases[2])[..., 3, :] * beam).sum(-1)
        expected.append(10 * np.log10(np.mean(np.abs(heard) ** 2) / problem.noise_w))
    assert probe(frame, "beam", 3, 3, SPOTS) == pytest.approx(expected, abs=0.01)


def test_a_map_names_its_turn_and_a_beam_that_is_not_sent_is_dark():
    frame = round_robin(arena(2))
    own, other = (next(filter(None, floor_maps(frame, "beam", 0, 5, turn))) for turn in (None, 1))
    assert own.title == "Private beam 5 in turn 5 over the noise (dB)"
    assert np.nanmax(own.decibels) > 20
    assert np.nanmax(other.decibels) == np.nanmin(other.decibels) == LOWEST_DB
    assert (probe(frame, "beam", 0, 0, SPOTS) == LOWEST_DB).all()


@pytest.mark.parametrize("kind", ["snr", "irs-gain"])
def test_the_budgets_maps_are_at_the_carrier(kind):
    narrow, wide = (probe(round_robin(arena(subbands)), kind, 0, 0, SPOTS) for subbands in (1, 8))
    np.testing.assert_array_equal(wide, narrow)

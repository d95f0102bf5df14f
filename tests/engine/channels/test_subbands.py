"""Every path has its true delay, so channels differ across the band as closed forms say."""

import numpy as np
import pytest

from beamroom import open_scene, problem_at
from beamroom.channels.physical.diffuse import diffuse_scatter
from beamroom.scenario import edited
from rooms import ANECHOIC, room

LIGHT_M_PER_S = 299_792_458
STATION = np.array([5, 5, 3.5])
HEAD = np.array([2, 1, 1.5])


def frequencies_hz(subbands):
    """The middles of equal parts of the default band."""
    edges = np.linspace(59.5e9, 60.5e9, subbands + 1)
    return (edges[1:] + edges[:-1]) / 2


def delayed(distance_m, subbands):
    return np.exp(-2j * np.pi * np.multiply.outer(frequencies_hz(subbands), distance_m) / LIGHT_M_PER_S)


@pytest.mark.parametrize("subbands", [2, 5, 64])
def test_one_path_is_flat_and_has_the_phase_of_its_delay(subbands):
    found = problem_at(room([HEAD.tolist()], subbands=subbands)).direct.conj()[:, 0, 0]
    distance = np.linalg.norm(HEAD - STATION)
    amplitude = LIGHT_M_PER_S / 60e9 / (4 * np.pi * distance)
    np.testing.assert_allclose(found, amplitude * delayed(distance, subbands), rtol=1e-5)


def test_two_paths_ripple_with_the_inverse_of_their_difference_in_delay():
    scenario = room([HEAD.tolist()], surfaces=ANECHOIC | {"floor": "metal"}, subbands=64)
    gain = np.abs(problem_at(scenario).direct[:, 0, 0]) ** 2
    short, long = (np.linalg.norm(end - STATION) for end in (HEAD, HEAD * (1, 1, -1)))
    a, b = LIGHT_M_PER_S / 60e9 / (4 * np.pi * np.array([short, long]))
    ripple = a**2 + b**2 + 2 * a * b * np.cos(2 * np.pi * frequencies_hz(64) * (long - short) / LIGHT_M_PER_S)
    np.testing.assert_allclose(gain, ripple, atol=0.005 * ripple.max())  # metal is not quite a mirror
    assert gain.max() > 30 * gain.min()


def test_each_element_of_each_panel_has_its_own_delay():
    panels = [{"position_m": (0, 4, 2), "rows": 3, "columns": 200}, {"position_m": (0, 7, 1), "rows": 2, "columns": 2}]
    problem = problem_at(room([HEAD.tolist()], irs=panels, subbands=8))
    pitch = LIGHT_M_PER_S / 60e9 / 2
    elements = np.array(
        [
            panel["position_m"] + pitch * np.array([0, c - (panel["columns"] - 1) / 2, (panel["rows"] - 1) / 2 - r])
            for panel in panels
            for r in range(panel["rows"])
            for c in range(panel["columns"])
        ]
    )
    for end, found in ((HEAD, problem.irs_user[:, 0].conj()), (STATION, problem.bs_irs[:, :, 0])):
        distance = np.linalg.norm(end - elements, axis=1)
        np.testing.assert_allclose(found / np.abs(found), delayed(distance, 8), atol=1e-5)


def test_the_middle_of_an_odd_number_of_subbands_is_the_carrier_and_so_are_the_links():
    narrow, wide = (open_scene("arena", {"radio.subbands": subbands}) for subbands in (1, 5))
    for hop, hops in zip(problem_at(narrow, 3).hops, problem_at(wide, 3).hops, strict=True):
        np.testing.assert_allclose(hops[2], hop[0], rtol=1e-5)
    at_carrier, across_band = (scene.model.problem(3, scene.poses(3))[1] for scene in (narrow, wide))
    np.testing.assert_array_equal(across_band.total_db, at_carrier.total_db)


def test_diffuse_scatter_has_unit_power_everywhere_and_changes_across_the_band():
    scenario = room([HEAD.tolist()], antennas=64)
    scatter = diffuse_scatter(scenario, 0, list(range(60)), np.full(60, 4.0), np.array([0, 1e6, 2e8])).reshape(3, -1)
    covariance = np.abs(scatter @ scatter.conj().T) / scatter.shape[1]
    assert covariance.diagonal() == pytest.approx(1, abs=0.06)
    assert covariance[0, 1] > 0.9
    assert covariance[0, 2] < 0.5


def test_the_paper_model_has_one_band_whatever_is_asked():
    scenario = edited(open_scene("paper").scenario, {"radio.subbands": 8})
    np.testing.assert_array_equal(problem_at(scenario).direct, problem_at("paper").direct)


def test_the_problem_has_the_scenarios_turns_and_gap():
    problem = problem_at(room([HEAD.tolist()], turns=12, turn_gap_us=25, subbands=3))
    assert (problem.turns, problem.subbands, problem.elements) == (12, 3, 0)
    assert problem.turn_gap_s == pytest.approx(25e-6)

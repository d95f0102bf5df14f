import numpy as np
import pytest

from beamroom import links, open_scene, problem_at
from rooms import ANECHOIC, room


def decibels(amplitude):
    return 20 * np.log10(np.abs(amplitude))


@pytest.mark.parametrize("carrier_ghz", [2.4, 28, 60])
def test_the_direct_path_is_friis_with_its_exact_phase(carrier_ghz):
    scenario = room([(2, 1, 1.5)], carrier_ghz=carrier_ghz)
    distance = np.sqrt(29)
    wavelength = 0.299792458 / carrier_ghz
    friis = 20 * np.log10(distance) + 20 * np.log10(carrier_ghz * 1e9) - 147.552
    (user,) = links(scenario)
    assert user["direct_db"] == pytest.approx(-friis, abs=1e-3)
    assert user["irs_db"] is user["walls_db"] is None
    expected = wavelength / (4 * np.pi * distance) * np.exp(-2j * np.pi * distance / wavelength)
    assert problem_at(scenario).direct.conj()[0, 0] == pytest.approx(expected, rel=1e-5)


def test_the_worked_irs_value():
    panel = {"position_m": (1, 6, 1.5), "rows": 4, "columns": 4}
    scenario = room([(1, 1, 1.5)], (11, 1, 1.5), size=(12, 6, 3), irs=[panel], carrier_ghz=1.2)
    assert links(scenario)[0]["irs_db"] == pytest.approx(-72.5, abs=0.05)


def test_doubling_a_far_panel_adds_6_db_and_its_loss_is_subtracted():
    def gain(*panels):
        return links(room([(7, 7, 1.7)], irs=[{"position_m": (5, 0, 2), "rows": 16, **p} for p in panels]))[0]["irs_db"]

    small = gain({"columns": 16})
    assert gain({"columns": 32}) - small == pytest.approx(6.02, abs=0.01)
    side_by_side = [{"columns": 16, "position_m": (x, 0, 2)} for x in (4.98, 5.02)]
    assert gain(*side_by_side) - small == pytest.approx(6.02, abs=0.01)
    assert gain({"columns": 16, "loss_db": 3}) - small == pytest.approx(-3, abs=1e-3)


def test_each_element_has_its_own_length_and_phase():
    centre = np.array([0, 4, 2.0])
    head = np.array([1.2, 3, 1.7])
    station = np.array([2, 5, 3.5])
    problem = problem_at(
        room([head.tolist()], station.tolist(), irs=[{"position_m": (0, 4, 2), "rows": 3, "columns": 40}])
    )
    pitch = 0.299792458 / 60 / 2
    elements = np.array([centre + pitch * np.array([0, c - 19.5, 1 - r]) for r in range(3) for c in range(40)])
    for end, found in ((head, problem.irs_user[0].conj()), (station, problem.bs_irs[:, 0])):
        distance = np.linalg.norm(end - elements, axis=1)
        amplitude = np.sqrt(pitch**2 * end[0] / distance / (4 * np.pi)) / distance
        np.testing.assert_allclose(found, amplitude * np.exp(-1j * np.pi * distance / pitch), rtol=1e-4)


def test_a_panel_reaches_nobody_behind_it():
    assert links(room([(5, 0.5, 1.7)], irs=[{"position_m": (5, 1, 2)}]))[0]["irs_db"] is None


@pytest.mark.parametrize(("surface", "image", "sign"), [("floor", (2, 1, -1.5), 1), ("ceiling", None, 0)])
def test_two_rays_over_a_metal_floor_and_none_from_the_mounting_surface(surface, image, sign):
    wavenumber = 2 * np.pi * 60 / 0.299792458

    def ray(end):
        distance = np.linalg.norm(np.subtract(end, (5, 5, 3.5)))
        return np.exp(-1j * wavenumber * distance) / (2 * wavenumber * distance)

    found = problem_at(room([(2, 1, 1.5)], surfaces=ANECHOIC | {surface: "metal"})).direct.conj()[0, 0]
    assert found == pytest.approx(ray((2, 1, 1.5)) + (sign * ray(image) if image else 0), rel=5e-3)


def test_bodies_and_the_head_block():
    ahead, behind = links(room([(5, 5, 1.7), (6, 5, 1.3)], (1, 5, 1.5)))
    assert behind["shadow_db"] > 15
    assert ahead["shadow_db"] == 0
    facing_away = room([(8, 5, 1.7)], (1, 5, 2), head_loss_db=20)
    assert links(facing_away)[0]["head_db"] == pytest.approx(20)
    assert links(open_scene(facing_away, {"users.0.gaze_deg": (180, 0)}))[0]["head_db"] == 0
    # Turning right from a heading of +y faces +x, away from the base station again.
    turned = open_scene(facing_away, {"users.0.gaze_deg": (90, 0), "audience.heading_deg": 90})
    assert links(turned)[0]["head_db"] == pytest.approx(20)


@pytest.mark.parametrize("antennas", [1, 64])
def test_no_passive_gain_however_close(antennas):
    place = (5, 0.001, 1.7)
    scenario = room([place], place, antennas, irs=[{"position_m": (5, 0, 1.7), "rows": 200, "columns": 200}])
    problem = problem_at(scenario)
    assert np.linalg.norm(np.abs(problem.direct[0]) + np.abs(problem.irs_user[0]) @ np.abs(problem.bs_irs)) < 1


def test_the_paper_model_has_one_loss_over_the_summed_distance():
    scenario = room(
        [(2, 3, 1.7)], antennas=64, irs=[{"position_m": (5, 0, 1.75), "rows": 10, "columns": 10}], model="paper"
    )
    problems = [problem_at(scenario, slot) for slot in range(60)]

    def gain(distance):
        return (0.299792458 / 60 / (4 * np.pi * distance)) ** 2.29

    through = np.linalg.norm([0, 5, 1.75]) + np.linalg.norm([3, 3, 0.05])
    assert np.mean([np.abs(p.direct) ** 2 for p in problems]) == pytest.approx(
        gain(np.linalg.norm([3, 2, 1.8])), rel=0.06
    )
    assert np.mean([np.abs(p.irs_user.T * p.bs_irs) ** 2 for p in problems]) == pytest.approx(gain(through), rel=0.06)
    assert decibels(np.sqrt(problems[0].noise_w)) == pytest.approx(-114)
    assert decibels(np.sqrt(problem_at("arena").noise_w)) == pytest.approx(-104)


def test_moving_one_user_leaves_the_draws_of_the_others_alone():
    before = problem_at("paper", 7)
    after = problem_at(open_scene("paper", {"users.1.position_m": (4, 4, 1.7)}), 7)
    for name in ("direct", "irs_user"):
        assert (getattr(before, name) == getattr(after, name)).all(1).tolist() == [True, False, True, True, True, True]


def test_a_material_outside_its_range_is_noted():
    assert "brick hold from 1 to 40 GHz" in open_scene("arena", {"room.walls": "Brick"}).notes(0)[0]
    assert open_scene("arena").notes(0) == []

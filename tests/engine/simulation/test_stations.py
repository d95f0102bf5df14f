"""Several stations: who serves whom, how they share the air, and what is stored."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import beamroom
from beamroom import InputError, open_scene, problem_at, violations
from beamroom.benchmarks.stations import hall
from beamroom.experiments.experiment import replicate
from beamroom.scenario import edited, load_scenario, save_scenario
from beamroom.simulation import signals
from beamroom.simulation.association import balanced
from beamroom.simulation.contention import ACCESS_INTENSITY, channel_plan, sending_together
from beamroom.simulation.frames import simulate
from beamroom.simulation.scene import Scene
from beamroom.solvers.settings import Settings
from made_stations import WALL, frame_of, halves


def carried(scenario):
    return frame_of(scenario, scheme="unicast").metrics.headset_mbps.sum()


def test_keys_reach_every_station_or_one():
    pair = edited(halves(), {"base_station.antennas": 16, "base_station.1.antennas": 4})
    assert [station.antennas for station in pair.stations] == [16, 4]
    lone = edited(pair, {"base_station": [pair.stations[0]], "base_station.0.channel": 3})
    assert edited(lone, {"base_station.0.antennas": 5}).base_station.antennas == 5
    for changes, words in (
        ({"base_station.2.antennas": 4}, "from 0 to 1"),
        ({"base_station.1.antennas": 0}, "base_station.1.antennas: must be"),
        ({"base_station.1.position_m": (13, 1, 1)}, "base_station.1.position_m: .* outside"),
        ({"base_station": [{}] * 17}, "limit is 16"),
        ({"base_station": []}, "must not be empty"),
        ({"users.0.station": 2}, "users.0.station: stations count from 0, and the last is 1"),
    ):
        with pytest.raises(InputError, match=words):
            edited(pair, changes)


def test_a_file_goes_from_one_station_to_several_and_back(tmp_path):
    path = tmp_path / "hall.toml"
    path.write_text("# mine\nroom.size_m = [12, 6, 3]\n[base_station]\nantennas = 2\n")
    for scenario in (halves(), halves((1, 5, 9)), halves((3,))):
        save_scenario(scenario, path)
        assert load_scenario(path) == scenario
    assert "# mine" in path.read_text()


def test_ideal_csma_has_its_known_shares():
    def airtime(*edges, active=(True, True, True)):
        contends = np.zeros((3, 3), bool)
        for edge in edges:
            contends[edge] = contends[edge[::-1]] = True
        return sending_together(contends, np.array(active)).diagonal()

    np.testing.assert_allclose(airtime(), 1)
    np.testing.assert_allclose(airtime((0, 1), (1, 2), (0, 2)), 1 / 3)
    np.testing.assert_allclose(airtime((0, 1), (1, 2), (0, 2), active=(True, False, True)), (0.5, 0, 0.5))
    rho = ACCESS_INTENSITY  # the one in the middle starves
    np.testing.assert_allclose(airtime((0, 1), (1, 2)), np.array((rho, 1, rho)) / (1 + rho))


def test_stations_have_their_own_channels_while_they_last_and_then_the_quietest():
    in_a_row = np.maximum(0, 1.5 - np.abs(np.subtract.outer(range(4), range(4)))) * ~np.eye(4, dtype=bool)
    assert channel_plan([None, 1, None, None], None, in_a_row).tolist() == [2, 1, 3, 4]
    assert np.diff(channel_plan([None] * 4, 2, in_a_row)).all()
    assert channel_plan([None] * 4, 1, in_a_row).tolist() == [1] * 4


def test_balancing_finds_the_best_of_all_assignments():
    def worth(value, choice):
        return sum(value[station, n] - np.log(choice.count(station)) for n, station in enumerate(choice))

    for value in np.random.default_rng(0).normal(size=(10, 3, 5)):
        best = max(worth(value, choice) for choice in product(range(3), repeat=5))
        assert worth(value, balanced(value).tolist()) == pytest.approx(best)


def test_the_load_is_balanced_unless_users_are_fixed_or_walled_off():
    huddle = (1, 2, 3, 4)
    assert np.bincount(open_scene(halves(users=huddle)).network(0).user_station).tolist() == [2, 2]
    assert not open_scene(halves(users=huddle, sealed=True)).network(0).user_station.any()
    assert open_scene(halves(), {"users.0.station": 1}).network(0).user_station[0] == 1


def test_two_sealed_rooms_carry_twice_what_one_does_even_on_one_channel():
    one = carried(halves((3,), sealed=True))
    assert carried(halves(sealed=True)) == pytest.approx(2 * one, rel=0.08)
    assert carried(edited(halves(sealed=True), {"base_station.channel": 1})) == carried(halves(sealed=True))


def test_two_that_hear_each_other_on_one_channel_carry_half():
    assert carried(edited(halves(), {"base_station.channel": 1})) == pytest.approx(carried(halves()) / 2, rel=0.08)


def test_stations_that_do_not_hear_each_other_interfere():
    """A beam under the ceiling hides them from each other, and not from the users."""
    room = {"size_m": (12, 6, 3)} | dict.fromkeys(("walls", "floor", "ceiling"), "absorber")
    hidden = halves(users=(5, 7), room=room, partitions=[WALL | {"bottom_m": 2.6, "material": "absorber"}])
    hidden = edited(hidden, {"base_station.channel": 1, "radio.diffraction": False})
    frame = frame_of(hidden)
    network = frame.links.network
    stray_w = hidden.power_w * (hidden.radio.wavelength_m / 4 / np.pi) ** 2 / (4**2 + 1 + 1.3**2)
    np.testing.assert_allclose(network.airtime, 1)
    np.testing.assert_allclose(network.interference, stray_w / hidden.noise_w, rtol=1e-3)
    np.testing.assert_allclose(frame.metrics.private_sinr.max(), 2 * (16 + 2.69) / (4 + 2.69), rtol=0.1)


def test_a_cell_has_the_channels_that_its_station_would_have_alone():
    panels = [{"position_m": (x, 0, 2), "rows": 4, "columns": size} for x, size in ((9, 4), (3, 8))]
    pair = edited(halves(irs=panels), {"base_station.1.antennas": 3, "base_station.1.power_dbm": 20})
    both = problem_at(pair)
    assert both.network.panel_station.tolist() == [1, 0]
    pair = edited(pair, {"irs.0.station": 1})
    both, alone = problem_at(pair), problem_at(edited(pair, {"base_station": pair.stations[1], "irs": panels[:1]}))
    np.testing.assert_allclose(both.direct[:, 2:], alone.direct[:, 2:], rtol=1e-5)
    np.testing.assert_allclose(both.irs_user[:, 2:, :16], alone.irs_user[:, 2:], rtol=1e-5)
    np.testing.assert_allclose(both.bs_irs[:, :16], alone.bs_irs, rtol=1e-5)
    assert not both.direct[:, :2, 2].any()
    assert not both.irs_user[:, 2:, 16:].any()
    assert both.network.power_w.tolist() == pytest.approx([1, 0.1])


@pytest.mark.parametrize(
    ("changes", "settings"),
    [
        ({}, {}),
        ({"base_station.channel": 1, "radio.pilot_us": 20}, {"objective": "max-min"}),
        ({"radio.turns": 1, "radio.subbands": 1}, {"scheme": "noum"}),
        ({"radio.turns": 1, "radio.subbands": 1, "radio.model": "paper"}, {"solver": "ao"}),
        ({"radio.subbands": 1, "base_station.0.antennas": 1}, {"solver": "ao", "phases": "off"}),
        ({"radio.csi_age_ms": 5, "radio.csi_error": 0.01}, {"phases": "off"}),
    ],
)
def test_a_run_with_several_stations_is_feasible_and_is_stored_whole(changes, settings, tmp_path):
    scenario = halves(irs=[{"position_m": (9, 0, 2), "rows": 4, "columns": 4}], video={})
    scenario = edited(scenario, {"base_station.1.antennas": 3, "base_station.1.power_dbm": 20} | changes)
    for channels in ("yes", "no"):
        report = beamroom.run(scenario, 2, out=tmp_path / "run.h5", channels=channels, **settings)
        scored = beamroom.score(tmp_path / "run.h5")
        assert scored["feasible"]
        assert scored["utility"] == pytest.approx(report["utility"])
    stored = beamroom.load_snapshot(tmp_path / "run.h5").frames[1]
    fresh = frame_of(scenario, 1, **settings)
    np.testing.assert_array_equal(stored.links.network.airtime, fresh.links.network.airtime)
    np.testing.assert_allclose(stored.snr_db, fresh.snr_db)


def test_a_station_may_not_exceed_its_airtime_or_serve_anothers_user():
    problem = problem_at(halves())
    solution = beamroom.solve(problem)
    assert not violations(problem, solution)
    halved = replace(problem, network=replace(problem.network, airtime=np.array([1, 0.5])))
    assert "the turns fit the window: at station 1" in str(violations(halved, solution)[0])
    moving = replace(problem, network=replace(problem.network, in_handover=np.arange(4) == 3))
    assert violations(moving, solution)[0].constraint == "a turn is for one station's users"


@pytest.mark.parametrize("handover_ms", [0, 50, 230])
def test_a_change_of_station_takes_its_time_and_seeking_equals_playing(handover_ms):
    walker = {"users": [{"position_m": (6, 3, 1.7), "zone_m": 10}], "audience": {"walk_mps": 3}}
    scenario = edited(halves(), walker | {"radio.handover_ms": handover_ms, "video.slot_s": 0.01})
    scene = open_scene(scenario)
    coarse = [scene.network(slot).user_station[0] for slot in range(0, 3000, 10)]
    change = 10 * (np.flatnonzero(np.diff(coarse))[0] + 1)
    played = [scene.network(slot).in_handover[0] for slot in range(change - 5, change + 35)]
    assert np.flatnonzero(played).tolist() == list(range(5, 5 + handover_ms // 10))
    assert frame_of(scenario, change).metrics.served.tolist() == [handover_ms == 0]


@pytest.mark.parametrize("lead", [0.0, 9.0])
def test_few_places_at_each_station_give_the_assignment_that_all_would(lead):
    value = np.random.default_rng(1).normal(size=(8, 40))
    value[0] += lead  # which fills the first station's few places
    value[1:, :3] = -np.inf
    load = np.arange(1, 41)
    _, places = linear_sum_assignment((np.diff(load * np.log(load), prepend=0) - value.T[:, :, None]).reshape(40, -1))
    assert balanced(value).tolist() == (places // 40).tolist()


def test_among_many_stations_the_strongest_are_traced_in_full_and_none_is_overrated():
    scene = open_scene(hall(8, seed=1))
    cells, poses = scene.association.cells, scene.poses(7)
    exact_db = signals.all_signals(cells, poses).served_db
    quick_db = signals.signals_to_choose_by(cells, poses).served_db
    assert (quick_db <= exact_db + 1e-6).all()
    assert (quick_db < exact_db - 0.1).any()
    assert np.mean(quick_db.max(0) > exact_db.max(0) - 0.01) > 0.95


def test_cells_on_threads_give_the_same_answer():
    scene = open_scene(halves())
    alone, together = (simulate(scene, 0, Settings(), workers).solution for workers in (1, 2))
    assert np.array_equal(alone.beams, together.beams)


def test_the_gallerys_pair_hands_over_within_seconds():
    scene = open_scene("two-stations")
    changing = np.array([scene.network(slot).in_handover for slot in range(70)])
    assert changing[:, [1, 4]].any(0).all()  # the users whom its notes name


def test_a_replicate_keeps_the_past_that_its_stations_and_older_channels_need(dataset):
    scene = open_scene(halves(), {"radio.csi_age_ms": 900, "radio.head_loss_db": 40}, traces=dataset)
    cut, slots = max((replicate(scene, number, 2) for number in range(4)), key=lambda drawn: drawn[1].start)
    whole = Scene(cut.scenario, scene.recording)
    assert slots.start > 5
    for earlier_s in (0.9, 1.25):
        np.testing.assert_allclose(*(each.poses(slots.start, earlier_s).gaze_deg for each in (cut, whole)))

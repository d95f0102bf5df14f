"""The link budget names the cause whose removal really helps."""

import numpy as np
import pytest

import beamroom
from beamroom.io.snapshot import load_snapshot
from beamroom.link_budget.explanation import what_limits, what_the_irs_does
from beamroom.link_budget.shortfall import Cause, shortfall_of
from beamroom.scenario import edited, validated
from beamroom.scenario.plausibility import unit_notes
from beamroom.simulation.frames import simulate
from beamroom.simulation.scene import Scene
from beamroom.solvers.settings import Settings

FACING, AWAY = (180, 0), (0, 0)  # the base station is at the lower x
ANECHOIC = validated(
    {
        "room": {"size_m": (9, 7, 3), "walls": "absorber", "floor": "absorber", "ceiling": "absorber"},
        "base_station": {"position_m": (1, 3, 2.2), "antennas": 4},
        "radio": {"power_dbm": 28, "diffuse_db": -100},
        "users": [{"position_m": (6, 3, 1.6), "zone_m": 0, "gaze_deg": FACING}],
    }
)
SCREEN = {"centre_m": (3, 3, 1.5), "size_m": (0.1, 2, 3), "loss_db": 18}
CROWD = [{"position_m": (6, y, 1.6), "zone_m": 0, "gaze_deg": FACING} for y in (3, 1, 2, 4, 5)]
BY_PANEL = {"base_station.position_m": (1, 0.8, 2.2), "irs": [{"position_m": (1.5, 0, 2), "rows": 96, "columns": 96}]}
# For each cause: a room that has it, the change that removes it, and the words for it.
ROOMS = {
    Cause.BANDWIDTH: ({"radio.bandwidth_mhz": 160}, {"radio.bandwidth_mhz": 640}, "bandwidth of 160 MHz and a window"),
    Cause.POWER: ({"radio.power_dbm": 12}, {"radio.power_dbm": 22}, "the power gives an SNR of"),
    Cause.BLOCKAGE: ({"obstacles": [SCREEN]}, {"obstacles": []}, "dB to obstacles"),
    Cause.OWN_HEAD: ({"users.0.gaze_deg": AWAY}, {"radio.head_loss_db": 0}, "20 dB to their own head"),
    Cause.CSI_ERROR: ({"radio.csi_error": 0.3}, {"radio.csi_error": 0}, "CSI error"),
    Cause.RATE_CAP: ({"radio.rate_cap": 1.5}, {"radio.rate_cap": 0}, "rate cap of 1.5"),
    Cause.SHARING: (
        {"users": CROWD[::-1], "base_station.antennas": 1, "radio.power_dbm": 32, "video.content": "per-player"},
        {"users": CROWD[-1:]},
        "5 users",
    ),
    Cause.PHASE_STEPS: (
        BY_PANEL | {"irs.0.phase_bits": 1, "radio.power_dbm": -8},
        {"irs.0.phase_bits": 0},
        "continuous phases would give",
    ),
}


def solved(scenario, **settings):
    return simulate(Scene(scenario), 0, Settings(**settings))


def changed(scenario, changes):
    for key, value in changes.items():
        scenario = edited(scenario, {key: value})
    return scenario


@pytest.mark.parametrize("cause", ROOMS, ids=lambda cause: cause.name)
def test_the_named_cause_is_one_whose_removal_helps(cause):
    fault, remedy, words = ROOMS[cause]
    frame = solved(scenario := changed(ANECHOIC, fault))
    assert shortfall_of(frame, 0).causes[0] is cause
    assert words in what_limits(frame, 0)
    assert solved(changed(scenario, remedy)).metrics.bitrate_mbps[0] > 1.1 * frame.metrics.bitrate_mbps[0]


@pytest.mark.parametrize("short", [{"radio.bandwidth_mhz": 20}, {"video.window_ms": 0.3}, {"radio.pilot_us": 9700}])
def test_a_need_that_no_signal_meets_is_put_down_to_band_and_window(short):
    scenario = changed(ANECHOIC, short | {"users.0.gaze_deg": AWAY, "radio.power_dbm": 50})
    assert not solved(edited(scenario, {"radio.head_loss_db": 0})).metrics.served[0]
    assert what_limits(solved(scenario), 0).startswith("In outage: with a bandwidth of")


@pytest.mark.parametrize("others", [[], CROWD[1:2]])
def test_a_null_between_two_paths_is_named_as_a_fade(others):
    narrow = edited(ANECHOIC, {"radio.subbands": 1})
    mirrored = changed(narrow, {"room.ceiling": "metal", "base_station.antennas": 1, "users": [CROWD[0], *others]})
    spots = [edited(mirrored, {"users.0.position_m": (6, 3, z)}) for z in np.linspace(1.6, 1.62, 21).tolist()]
    deepest = min(spots, key=lambda spot: abs(beamroom.problem_at(spot).direct[0, 0]))
    frame = solved(deepest)
    assert "multipath fade" in what_limits(frame, 0).split(". ")[0]
    assert solved(edited(deepest, {"room.ceiling": "absorber"})).metrics.bitrate_mbps[0] > frame.metrics.bitrate_mbps[0]


def test_random_phases_are_named():
    frame = solved(changed(ANECHOIC, BY_PANEL | {"radio.power_dbm": 15}), phases="random")
    assert shortfall_of(frame, 0).causes[0] is Cause.RANDOM_PHASES


@pytest.mark.parametrize(("bits", "loss_db"), [(1, 3.92), (2, 0.91), (3, 0.22)])
def test_the_budget_loses_what_the_solved_link_loses_to_phase_steps(bits, loss_db):
    sealed = SCREEN | {"centre_m": (3, 2.5, 1.5), "size_m": (0.1, 2.4, 3), "loss_db": 80}
    scenario = changed(ANECHOIC, BY_PANEL | {"obstacles": [sealed], "radio.power_dbm": 5, "base_station.antennas": 1})
    smooth = solved(scenario)
    stepped = solved(edited(scenario, {"irs.0.phase_bits": bits}))
    assert smooth.links.irs_db[0] - stepped.links.irs_db[0] == pytest.approx(loss_db, abs=0.01)
    heard = (1 + stepped.metrics.common_sinr[0]) * (1 + stepped.metrics.private_sinr[0]) - 1
    assert stepped.snr_db[0] == pytest.approx(10 * np.log10(heard), abs=1)


def test_a_panel_behind_the_head_is_not_called_blocked():
    scenario = edited(ANECHOIC, {"irs": [{"position_m": (9, 3.2, 2.9), "rows": 16, "columns": 16}]})
    words = what_the_irs_does(solved(scenario), 0)
    assert "their own head takes 20 dB" in words
    assert "blocked" not in words


def test_a_stored_result_is_explained_as_it_was_live(tmp_path):
    beamroom.run("arena", 1, out=tmp_path / "run.h5")
    stored = load_snapshot(tmp_path / "run.h5").frames[0]
    assert [what_limits(stored, user) for user in range(6)] == [user["limit"] for user in beamroom.links("arena")]


def place(size, *headsets):
    return validated({"room": {"size_m": size}, "users": [{"position_m": (1, 1, z)} for z in headsets]})


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        (place((650, 420, 270), 160, 175), "centimetres"),
        (place((650, 420, 270), 1.7), "centimetres, that is 2.7 m"),
        (place((30, 20, 10), 5.5), "feet, that is 1.68 m"),
        (place((240, 180, 108), 66), "inches"),
        (place((800, 600, 300), 300), "centimetres"),
    ],
)
def test_other_units_are_asked_about(scenario, words):
    (note,) = unit_notes(scenario)
    assert "in metres?" in note
    assert words in note


@pytest.mark.parametrize(
    "scenario",
    [
        place((2, 2, 2.2), 1.1),
        place((30, 20, 10), 1.7, 1.7, 5.5),
        place((300, 250, 70), 1.7),
        place((90, 70, 25), 3, 5, 5.5, 12, 20),
        place((300, 250, 70), 5),
        place((300, 250, 70), 40),
    ],
    ids=["booth", "balcony", "stadium", "stands", "low seat", "high seat"],
)
def test_real_places_are_not(scenario):
    assert unit_notes(scenario) == []

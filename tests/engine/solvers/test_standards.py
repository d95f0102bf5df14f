"""Rates, limits and solving under a radio standard, and the checks against published figures."""

import json
import math
from dataclasses import replace
from importlib import resources
from itertools import product

import numpy as np
import pytest

import beamroom
from beamroom.model.air import Air
from beamroom.model.objectives import OBJECTIVES
from beamroom.model.schedule import schedule_of
from beamroom.model.schemes import SCHEMES
from beamroom.scenario import validated

SMALL_ARENA = {"irs.0.rows": 8, "irs.0.columns": 8, "radio.subbands": 2, "video.window_ms": 40}
OWN_SOLVER = """
import numpy as np, beamroom
def solve(problem):
    beams = np.hstack((np.zeros((problem.antennas, 1)), np.linalg.pinv(problem.direct.conj())))
    return beamroom.complete(problem, beams * np.sqrt(problem.power_w) / np.linalg.norm(beams))
"""


def near_users(standard, count=1, radio=None, antennas=2, **video):
    """Still users 1.5 m from the station, who face it, and each have a whole picture of their own."""
    angles = [2 * math.pi * number / count for number in range(count)]
    users = [
        {
            "position_m": (5 + 1.2 * math.cos(angle), 5 + 1.2 * math.sin(angle), 1.7),
            "zone_m": 0,
            "gaze_deg": (180 - math.degrees(angle), 0),
        }
        for angle in angles
    ]
    whole = {"tile_rows": 1, "tile_columns": 1, "content": "per-player", "window_ms": 1000}
    return validated(
        {
            "room": {"size_m": (10, 10, 2.6)},
            "base_station": {"antennas": antennas},
            "radio": {"standard": standard} | (radio or {}),
            "users": users,
            "video": whole | {"bitrates_mbps": list(range(100, 6400, 100))} | video,
        }
    )


def arena(standard, **changes):
    return beamroom.open_scene("arena", SMALL_ARENA | {"radio.standard": standard} | changes)


def solved(scene, **options):
    problem = beamroom.problem_at(scene)
    solution = beamroom.solve(problem, **options)
    assert beamroom.violations(problem, solution) == []
    return problem, solution, beamroom.evaluate(problem, solution)


@pytest.mark.parametrize(
    ("standard", "mcs", "phy", "low", "high"), [("wifi6e", 11, 2402, 1100, 2150), ("802.11ad", 12, 4620, 2000, 4400)]
)
def test_one_near_user_gets_what_products_do(standard, mcs, phy, low, high):
    report = beamroom.run(near_users(standard), 1)
    assert (report["scheme"], report["what_if"], report["mcs"], round(report["phy_mbps"][0])) == (
        "unicast",
        False,
        [mcs],
        phy,
    )
    assert low < report["headset_mbps"][0] <= report["throughput_mbps"][0] < high


@pytest.mark.parametrize(("window_us", "exchanges"), [(1000, 1), (1560, 1), (2000, 2), (5000, 4)])
def test_every_exchange_pays_its_whole_overhead(window_us, exchanges):
    *_, metrics = solved(near_users("wifi6e", window_ms=window_us / 1e3, tile_s=0.005))
    data_us = window_us - exchanges * (110.5 + 52 + 56 + 10)
    assert metrics.supply_mbps[0] == pytest.approx(2401.96 * 0.96 * data_us / 5000, rel=1e-5)


def most_headsets(standard, **radio):
    scenario = near_users(
        standard, 16, {"bandwidth_mhz": 80} | radio, 1, bitrates_mbps=[100], tile_s=1 / 90, window_ms=1e3 / 90
    )
    return solved(scenario)[1].served.sum()


def test_the_published_settings_give_the_counts_in_the_manual(tmp_path):
    study = (resources.files("beamroom_assets") / "radios" / "wifi7.toml").read_text("utf-8")
    for old, new in {"1_536_000": "96_000", "110.5": "198.5", "_us = 88": "_us = 48", "= 0.96": "= 0.864"}.items():
        study = study.replace(old, new)
    (tmp_path / "two.toml").write_text(study, "utf-8")
    (tmp_path / "one.toml").write_text(study.replace("streams = 2", "streams = 1"), "utf-8")
    standards = "wifi6e", "wifi7", str(tmp_path / "two.toml"), str(tmp_path / "one.toml")
    assert [most_headsets(each, carrier_ghz=5.25, power_dbm=20) for each in standards] == [9, 10, 7, 4]


def test_the_limit_on_eirp_counts_the_arrays_gain():
    def lone(antennas, **radio):
        return solved(near_users("wifi6e", 1, {"power_dbm": 40} | radio, antennas))

    for antennas, region, limit_dbm in (1, "us", 27.04), (16, "us", 27.04), (16, "eu", 23):
        problem, solution, _ = lone(antennas, region=region)
        power_w = schedule_of(solution, problem.requests).beam_power_w.sum()
        assert 10 * math.log10(1e3 * power_w * antennas) == pytest.approx(limit_dbm, abs=0.01)
    louder = replace(solution, beams=1.1 * solution.beams)
    assert [each.constraint for each in beamroom.violations(problem, louder)] == ["EIRP within the region's limit"]


def test_two_streams_each_have_half_the_power():
    problem, solution, metrics = solved(near_users("wifi6e", radio={"subbands": 1}, antennas=1))
    snr = np.abs(problem.direct[0, 0] * solution.beams[0, 0, 1]) ** 2 / problem.noise_w
    assert metrics.private_sinr[0] == pytest.approx(snr / 2, rel=1e-5)


def test_a_turn_has_no_more_users_than_the_standard_allows():
    problem, solution, _ = solved(arena("wifi7"))
    assert 1 < schedule_of(solution, problem.requests).has_beam.sum(1).max() <= 4
    stricter = replace(problem, standard=problem.standard.model_copy(update={"users_at_once": 1}))
    assert "no more users at once than allowed" in [each.constraint for each in beamroom.violations(stricter, solution)]


@pytest.mark.parametrize(("objective", "slot"), list(product(["utility", "fair", "max-min"], [0, 40, 80])))
def test_lone_turns_are_within_a_little_of_a_search_of_every_choice(objective, slot):
    ladder = [100, 250, 400, 700, 1000, 1400]
    changes = {"radio.standard": "802.11ad", "video.tile_rows": 1, "video.tile_columns": 1, "irs": []}
    problem = beamroom.problem_at(beamroom.open_scene("arcade", changes | {"video.bitrates_mbps": ladder}), slot)
    air = Air(problem)
    snr = (np.abs(problem.direct) ** 2).sum(2) * problem.power_w / problem.noise_w
    phy_mbps = air.table.phy_mbps[air.row_for(np.log2(1 + snr).mean(0))]
    choices = np.array(list(product([0, *ladder], repeat=4)), float)
    data_s = choices * problem.tile_s / (0.96 * phy_mbps + 1e-9)
    choices = choices[air.exchanges(phy_mbps[:, None]).turn_time_s(data_s).sum(1) <= problem.window_s]
    served = np.count_nonzero(choices, axis=1)
    value = {"utility": np.sum, "fair": lambda mbps: np.exp(np.log(mbps).mean()), "max-min": np.min}[objective]
    best = max(value(choice[choice > 0]) for choice in choices[served == served.max()])

    solution = beamroom.solve(problem, objective=objective)
    assert solution.served.sum() == served.max()
    assert 0.95 * best <= value(solution.bitrate_mbps.sum(1)[solution.served]) <= best * (1 + 1e-9)


@pytest.mark.parametrize(
    ("key", "values"),
    [("radio.power_dbm", [-10, 5, 23]), ("video.window_ms", [8, 20, 60]), ("base_station.antennas", [1, 2, 8])],
)
def test_more_is_not_worse(key, values):
    found = [solved(arena("wifi7", **{key: value}))[2] for value in values]
    ranks = [(metrics.served.sum(), metrics.utility) for metrics in found]
    assert ranks == sorted(ranks)
    assert ranks[0] < ranks[-1]


@pytest.mark.parametrize(("scheme", "objective"), list(product(SCHEMES, OBJECTIVES)))
def test_every_scheme_and_objective_is_feasible_with_csi_error_and_age(scheme, objective):
    scene = arena("802.11ay", **{"radio.csi_error": 0.02, "radio.csi_age_ms": 0.2})
    _, solution, metrics = solved(scene, scheme=scheme, objective=objective, effort="preview")
    assert solution.served.any()
    assert (metrics.mcs[solution.served] > 0).all()


@pytest.mark.parametrize("scheme", ["rs", "noum", "unicast"])
def test_an_own_solver_is_feasible_with_one_turn_and_with_many(scheme, tmp_path):
    (file := tmp_path / "own.py").write_text(OWN_SOLVER)
    for changes in {}, {"radio.turns": 1, "radio.subbands": 1}:
        _, solution, _ = solved(arena("wifi7", **changes), solver=f"{file}:solve", scheme=scheme, effort="preview")
        assert solution.served.sum() > 1


@pytest.mark.parametrize(("scheme", "turns"), [("unicast", 64), ("unicast", 1), ("noum", 1), ("rs", 64)])
def test_stations_that_share_a_channel_each_pay_for_their_own_exchanges(scheme, turns):
    stations = [{"position_m": (x, 5, 3.5), "antennas": x, "channel": 1} for x in (2, 8)]
    scene = arena("wifi7", base_station=stations, **{"radio.turns": turns})
    problem, solution, metrics = solved(scene, scheme=scheme, effort="preview")
    assert problem.network.airtime == pytest.approx([0.5, 0.5])
    assert metrics.utility == pytest.approx(solution.utility)
    assert metrics.utility > 0


def test_a_stream_whose_mcs_fails_on_the_true_channel_is_lost():
    problem, solution, _ = solved(near_users("wifi6e"))
    faded = replace(problem, direct=problem.direct / 100)
    assert beamroom.evaluate(problem, solution, faded).supply_mbps[0] == 0


def test_a_result_carries_an_own_radio_and_is_scored_solved_and_exported_alike(tmp_path):
    own = tmp_path / "secret-folder" / "mine.toml"
    own.parent.mkdir()
    own.write_text((resources.files("beamroom_assets") / "radios" / "wifi7.toml").read_text("utf-8"), "utf-8")
    scene = arena(str(own), **{"radio.csi_error": 0.01})
    first = beamroom.run(scene, 2, out=(result := tmp_path / "run.h5"))
    own.unlink()
    assert b"secret-folder" not in result.read_bytes()
    figures = ("utility", "mcs", "phy_mbps", "throughput_mbps")
    scored = beamroom.score(result)
    assert scored["feasible"]
    for again in scored, beamroom.solve_file(result), beamroom.run(result, 2):
        assert [again[name] for name in figures] == [pytest.approx(first[name]) for name in figures]
    for suffix in ".npz", ".mat":
        beamroom.export(result, result.with_suffix(suffix))
        assert beamroom.score(result.with_suffix(suffix))["mcs"] == first["mcs"]
    beamroom.export(result, table := tmp_path / "run.csv")
    assert ",phy_mbps," in table.read_text()


def test_each_variant_has_its_own_radios_default_scheme(tmp_path):
    from beamroom.experiments.running import experiment_of

    (own := tmp_path / "mine.toml").write_bytes((resources.files("beamroom_assets") / "radios/wifi7.toml").read_bytes())
    variants = {"own": {"radio.standard": str(own)}, "what-if": {"radio.standard": "wifi7", "scheme": "rs"}}
    description, runs = experiment_of("empty", variants, replicates=2, slots=1).plan()
    assert [runs[keys[0]].settings.scheme for keys in description["runs"]] == ["rs", "unicast", "rs"]
    assert any("rs on Wi-Fi 7 is a what-if" in note for note in description["notes"])
    assert description["standards"]["mine.toml"]["streams"] == 2
    assert tmp_path.name not in json.dumps(description)

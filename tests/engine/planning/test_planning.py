import json
import re
from dataclasses import replace

import numpy as np
import pytest

from beamroom import (
    InputError,
    decide,
    edited,
    evaluate,
    floor_map,
    links,
    load_scenario,
    load_snapshot,
    open_scene,
    place,
    play,
    problem_at,
    run,
    score,
    solve,
    violations,
)
from beamroom.geometry.cells import floor_centres
from beamroom.model.channel import effective_channel
from beamroom.planning import placement
from beamroom.planning.draws import FRESH, Design, on_draw, scored
from beamroom.planning.floor import floor_maps, probe
from beamroom.planning.parsing import parse_price
from beamroom.scenario import ONE_TURN_ONE_BAND, validated
from beamroom.scenario.items import Item
from beamroom.scenario.moving import resized
from beamroom.solvers.settings import Settings
from support import assert_feasible, random_problem

# A wall cuts the base station off from both users, and leaves a gap at y = 5 through which only that wall sees all.
SCREENED = {
    "room": {"size_m": [6, 5, 3], "walls": "absorber", "floor": "absorber"},
    "base_station": {"position_m": [1.5, 3, 3], "antennas": 2},
    "radio": {"power_dbm": 30, "head_loss_db": 0, "turns": 1, "subbands": 1},
    "obstacles": [{"centre_m": [3, 1.8, 1.5], "size_m": [0.2, 3.6, 3]}],
    "users": [{"position_m": [4.2, 3, 1.7], "zone_m": 0.4}, {"position_m": [5, 2.6, 1.7], "zone_m": 0.4}],
}


def standing_at(scene, user, spot):
    return open_scene(scene, {f"users.{user}.position_m": [*spot, 1.7]})


@pytest.mark.parametrize("name", ["arena", "paper"])
def test_a_floor_map_agrees_with_a_user_placed_on_a_cell(name):
    scene = open_scene(name, ONE_TURN_ONE_BAND)
    (frame,) = play(scene, 1)
    maps = {kind: next(filter(None, floor_maps(frame, kind, 3, 4))).decibels for kind in ("snr", "irs-gain", "beam")}
    spots = floor_centres(scene.scenario.geometry, maps["snr"].shape)
    for cell in ((2, 17), (15, 3), (12, 12), (18, 6)):
        there = standing_at(scene, 3, spots[cell].tolist())
        budget = links(there)[3]
        problem = problem_at(there)
        heard = abs(effective_channel(problem, frame.solution.phases)[3] @ frame.solution.beams[:, 4]) ** 2
        expected = budget["snr_db"], budget["irs_gain_db"], max(10 * np.log10(heard / problem.noise_w), -30)
        assert [each[cell] for each in maps.values()] == pytest.approx(expected, abs=0.1)


def test_the_maps_snr_is_what_a_lone_user_gets():
    scene = open_scene("arena", {"users": [{"position_m": [2, 3, 1.7]}]})
    spots = np.random.default_rng(0).uniform(1, 9, (12, 2))
    errors = []
    for spot, mapped in zip(spots, probe(next(play(scene, 1)), "snr", 0, 0, spots), strict=True):
        (frame,) = play(standing_at(scene, 0, spot.tolist()), 1, scheme="unicast", objective="sum-rate")
        errors.append(10 * np.log10(frame.metrics.private_sinr[0]) - mapped)
    assert np.abs(errors).mean() < 2


@pytest.mark.parametrize("kind", ["snr", "irs-gain", "beam"])
@pytest.mark.parametrize(
    "changes", [{}, {"radio.power_dbm": -200}, {"obstacles.0.loss_db": 300, "obstacles.0.size_m.1": 9}]
)
def test_every_cell_of_open_floor_is_finite_in_any_shadow(kind, changes):
    scenario = edited(validated(SCREENED), changes)
    found = floor_map(scenario, kind).decibels
    assert found.size > 9000
    spots = floor_centres(scenario.geometry, found.shape)
    depth_m = scenario.obstacles[0].cuboid.depth_m(np.insert(spots, 2, 1.7, axis=2))
    assert np.isfinite(found.filled(np.nan)[depth_m <= 0]).all()
    assert found.mask[depth_m > 0.01].all()


@pytest.mark.slow
def test_placement_finds_the_evident_wall_and_scores_it_on_fresh_draws(monkeypatch):
    monkeypatch.setattr(placement.search, "__defaults__", (placement.QUICK._replace(fresh_draws=12), None))
    found = place(validated(SCREENED | {"irs": [{"position_m": [1, 0, 2], "rows": 32, "columns": 32}]}))
    x, y, _ = found.position_m
    assert y == 5
    assert 1.5 < x < 4.5
    assert min(found.fresh["best"].replicates) == FRESH
    assert found.fresh["best"].verdict(found.fresh["present"]) == "serves more users"


def test_a_winner_is_scored_on_the_whole_link_though_the_map_takes_fewer_sub_bands():
    design = Design(open_scene("empty"), Settings())
    effort = placement.SearchEffort(map_draws=1, heats=((2, 1),), fresh_draws=2)
    *_, found = placement.search(design, Item("base_station"), effort)
    assert found.best.radio == design.scenario.radio
    alone = on_draw(design.with_scenario(found.best), FRESH)
    assert found.fresh["best"].replicates[FRESH]["sum_rate"] == alone["sum_rate"]


@pytest.mark.slow
def test_the_base_station_goes_to_the_users_side(command, tmp_path, monkeypatch):
    monkeypatch.setattr(placement.search, "__defaults__", (placement.QUICK._replace(fresh_draws=8), None))
    changes = [f"--set={key}={value}" for key, value in (("obstacles.0.size_m.1", 5), ("obstacles.0.centre_m.1", 2.5))]
    status, out, _ = command(
        "place",
        "shadowed-user",
        *changes,
        "--set=users.0.position_m.0=5",
        "--set=radio.turns=1",
        "--set=radio.subbands=1",
        "--what=base-station",
        "--json",
        "--out",
        tmp_path / "moved.toml",
    )
    x, _, z = json.loads(out)["position_m"]
    assert status == 0
    assert x > 3
    assert z == 3
    assert load_scenario(tmp_path / "moved.toml").base_station.position_m[0] == x
    assert "no irs.3" in command("place", "--panel", 3)[2]


@pytest.mark.slow
def test_in_the_arena_the_irs_and_rate_splitting_each_pay():
    design = Design(open_scene("arena"), Settings())
    rivals = design.with_settings(phases="off"), design.with_settings(scheme="unicast")
    *_, cells = scored([design, *rivals], range(40))
    both, bare, unicast = (cell.estimate("utility").mean for cell in cells)
    assert both / bare > 1.08
    assert both / unicast > 1.10


QUESTION = {"panels": [8, 32], "draws": 12, "target_mbps": 3}


@pytest.mark.slow
def test_a_report_recommends_the_cheapest_option_that_meets_the_goal(tmp_path, monkeypatch):
    monkeypatch.setattr("beamroom.planning.decision.QUICK", placement.SearchEffort(2, ((4, 3), (2, 3)), 0))
    prices = {"base station moved": 5000, "antennas": 100, "8x8": 10, "32x32": 900}
    found = decide(validated(SCREENED), out=tmp_path / "r.html", name="<b>Hall</b> $1$", prices=prices, **QUESTION)
    assert found.conclusion[0] == "Buy a 32x32 panel." or found.choice().name == "4 antennas"
    page = (tmp_path / "r.html").read_text("utf-8")
    assert all(
        words in page for words in ("&lt;b&gt;Hall", "Assumptions", "Not evaluated", "2-bit phases", "<svg", "5,000")
    )
    assert not re.search(r'(src|href)="(?!#)', page)
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "r.pdf").read_bytes())) == 1
    free = replace(found, options=[option._replace(price=None) for option in found.options])
    assert free.conclusion[0] == "Buy nothing: move the base station."
    for option in found.options:
        assert option.figure("realistic", "utility").mean <= option.figure("ideal", "utility").mean * 1.02


@pytest.mark.slow
def test_a_report_can_conclude_buy_nothing(command, tmp_path, brief_searches):
    (tmp_path / "r.html").write_text("mine")
    line = ("decide", "empty", "--panels=8", "--antennas=", "--draws=6", "--target-mbps=4", "--json")
    report = json.loads(command(*line, "--out", tmp_path / "r.pdf")[1])
    assert report["conclusion"].startswith("Buy nothing. The room as it is meets")
    assert [option["name"] for option in report["options"]] == ["as it is", "base station moved", "8x8 panel"]
    assert (tmp_path / "r.html").read_text() == "mine"
    assert "no option here does" in json.loads(command(*line, "--set=radio.power_dbm=-60")[1])["conclusion"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["paper"], "needs the physical model"),
        (["--price", "99x99=5"], "should name one of the options"),
        (["--price", "64x64=1,200"], "no thousands separator"),
        (["--panels", "300"], "300x300 panel: irs: 90,000 elements"),
        (["--pilot-us", "50"], "leaves nothing of the window"),
        (["--target-mbps", "12"], "at most the top of the ladder"),
        (["--out", "missing/r.pdf"], "no folder"),
    ],
)
def test_a_bad_question_is_refused_at_once(command, arguments, words):
    status, _, err = command("decide", *arguments)
    assert status == 2
    assert words in err


def test_prices_as_people_type_them():
    assert [parse_price(text) for text in ("€ 1 200", "99,50", "$12.5")] == [1200, 99.5, 12.5]


@pytest.mark.slow
@pytest.mark.parametrize("solver", ["fast", "ao", "grail"])
def test_no_headset_passes_the_rate_cap_and_the_solver_plans_for_it(solver):
    """One user at 50 dB decodes 3 bit/s/Hz of the two streams together, which carry 15 Mbps."""
    alone = random_problem(users=1, elements=0, tiles=5, wanted=1, snr_db=50, rate_cap=3.0)
    assert solve(alone, solver=solver).utility == 15
    for seed in range(6):
        problem = random_problem(seed, snr_db=25, rate_cap=4.0)
        assert_feasible(problem, solution := solve(problem, solver=solver))
        assert not violations(problem, solution)
        assert evaluate(problem, solution).common_rate <= 4
        assert (solution.bitrate_mbps.sum(1) <= 4 * 5).all()
        assert solution.utility > evaluate(problem, solve(replace(problem, rate_cap=0.0), solver=solver)).utility


def test_pilots_come_out_of_the_window():
    scene = open_scene("arena", {"radio.pilot_us": 1})
    assert problem_at(scene).window_s == pytest.approx(0.01 - 1e-6 * 6 * (1 + 4096 / 16))
    assert run(scene, 1)["airtime"] == 0.01


def test_players_with_their_own_picture_share_no_tile(tmp_path):
    same_way = {f"users.{n}.gaze_deg": [0, 0] for n in range(4)}
    assert problem_at(open_scene("arcade", same_way)).requests.sum(0).max() == 1
    mixed = open_scene("arcade", same_way | {"users.0.content": "shared", "users.2.content": "shared"})
    assert (problem_at(mixed).requests.reshape(4, 3, 24).any(2) == np.eye(3)[[0, 1, 0, 2]]).all()
    figures = run("arcade", 10, out=tmp_path / "run.h5")
    assert figures["served"] == 1
    assert figures["saturated"] < 0.5
    assert round(figures["airtime"], 2) == 0.45
    assert figures["sum_rate"] == pytest.approx(figures["distinct_rate"])
    assert score(tmp_path / "run.h5")["feasible"]
    assert load_snapshot(tmp_path / "run.h5").frames[0].requests.shape == (4, 96)
    with pytest.raises(InputError, match="17,408 tiles in the players' pictures"):
        open_scene("arcade", {"users": [{}] * 17, "video.tile_rows": 32, "video.tile_columns": 32})


def test_the_lessons_show_what_they_say():
    def lead(name, **other):
        figures = run(name, 5)
        assert figures["saturated"] == 0
        assert figures["served"] == 1
        return figures["utility"] / run(name, 5, **other)["utility"]

    assert lead("same-gaze", scheme="unicast") > 1.6
    assert 1 <= lead("opposite-gaze", scheme="unicast") < 1.25
    lead("shadowed-user")
    assert run("shadowed-user", 5, phases="off")["served"] == 0.5


@pytest.mark.parametrize(
    ("name", "changes", "limit", "irs"),
    [
        ("shadowed-user", {}, "Limited by blockage: the direct path loses", "The IRS helps most"),
        ("shadowed-user", {"irs": []}, "In outage: the direct path loses", "There is no IRS"),
        (
            "shadowed-user",
            {"irs.0.position_m": [1, 0, 2], "obstacles": [{"centre_m": [3, 1, 1.5], "size_m": [0.1, 2, 3]}]},
            "Limited",
            "from the panel is blocked",
        ),
        ("shadowed-user", {"obstacles": [], "irs.0.rows": 2}, "Limited by", "too small or far"),
        ("same-gaze", {"radio.power_dbm": 60}, "Not limited", ""),
        ("opposite-gaze", {"radio.power_dbm": 60, "radio.rate_cap": 3}, "rate cap", ""),
    ],
)
def test_the_link_budget_says_why(name, changes, limit, irs):
    user = links(open_scene(name, changes))[1]
    assert limit in user["limit"]
    assert irs in user["irs"]


def test_resizing_a_room_keeps_things_in_their_places():
    small = resized(load_scenario("arena"), (5, 4, 2.5))
    assert small.base_station.position_m == (2.5, 0.6, 2.5)
    assert small.irs[0].position_m == (2.5, 0, 2)
    assert small.users[5].position_m == (4, 2.8, 1.7)
    assert small.obstacles[0].size_m == (0.6, 0.6, 2.5)

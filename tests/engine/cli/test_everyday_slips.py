"""Ordinary ways of using the commands that must not give a wrong number, or cost a file."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import beamroom
from beamroom import InputError
from beamroom.planning import placement
from beamroom.planning.draws import Design
from beamroom.scenario.items import Item
from beamroom.solvers.settings import Settings
from support import random_problem

FEW = {"replicates": 2, "slots": 1, "workers": 1}


@pytest.mark.parametrize("channels", ["yes", "no"])
def test_a_result_with_csi_error_scores_and_solves_to_what_was_delivered(tmp_path, channels):
    scene = beamroom.open_scene("same-gaze", {"radio.csi_error": 0.3, "radio.csi_margin": 0.01})
    ran = beamroom.run(scene, 4, out=tmp_path / "run.h5", channels=channels)
    assert ran["lost"] > 0.05
    for again in (beamroom.score(tmp_path / "run.h5"), beamroom.solve_file(tmp_path / "run.h5", out=tmp_path / "b.h5")):
        assert again["utility"] == pytest.approx(ran["utility"])
        assert again["lost"] == ran["lost"]
        assert again["notes"] == []
    assert "as planned" in beamroom.score(tmp_path / "b.h5")["notes"][0]


def test_a_variant_cannot_override_what_is_being_compared():
    with pytest.raises(InputError, match="scheme lists several choices, so the variant u"):
        beamroom.compare("same-gaze", {"u": {"scheme": "noum"}}, scheme=["rs", "unicast"], **FEW)


@pytest.mark.slow
def test_a_folder_keeps_its_experiment_and_all_its_figures_stay_current(tmp_path, in_this_process):
    beamroom.sweep("same-gaze", "radio.power_dbm", "0:5:5", out=tmp_path, **FEW)
    beamroom.plot(tmp_path, "common_rate")
    with pytest.raises(InputError, match=r"holds a sweep of radio\.power_dbm"):
        beamroom.sweep("same-gaze", "video.kappa", [1, 2], out=tmp_path, **FEW)
    beamroom.sweep("same-gaze", "radio.power_dbm", np.array([0, 5, 10]), out=tmp_path, **FEW)
    assert len((tmp_path / "common_rate.csv").read_text().splitlines()) == 1 + 3


def test_set_reaches_a_variant_that_is_a_file(command, tmp_path, in_this_process):
    options = ("--replicates", 2, "--slots", 1, "--set", "radio.power_dbm=-5", "--out", tmp_path)
    assert command("compare", "same-gaze", "--variant", "same-gaze", *options)[0] == 0
    [[first, second]] = beamroom.load_results(tmp_path).grid
    assert first.estimate("sum_rate").mean == second.estimate("sum_rate").mean


def test_a_comparison_says_when_it_lacks_viewers_or_mixes_ladders(tmp_path, dataset, in_this_process):
    beamroom.run(beamroom.open_scene("same-gaze", {"users": [{}]}, traces=dataset), 1, out=tmp_path / "far.h5")
    dataset.rename(tmp_path / "gone")
    found = beamroom.sweep(tmp_path / "far.h5", "users", [1, 2], {"other": {"video.bitrates_mbps": [1, 2]}}, **FEW)
    notes = json.dumps(found.report()["notes"])
    assert all(words in notes for words in ("only 1 of the video's 3 viewers", "ladders differ", "reused"))


@pytest.mark.slow
def test_a_pair_of_reports_is_replaced_together_and_a_strangers_file_never(tmp_path, brief_searches):
    question = {"panels": [], "antennas": [], "draws": 2}
    (tmp_path / "mine.html").write_text("mine")
    for name, target in (("mine", 3), ("mine", 3), ("report", 3), ("report", 4)):
        found = beamroom.decide("empty", out=tmp_path / f"{name}.pdf", target_mbps=target, **question)
    assert (tmp_path / "mine.html").read_text() == "mine"
    assert found.conclusion[1] in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.slow
def test_moving_the_panel_that_one_has_is_a_free_option(brief_searches):
    room = beamroom.open_scene("shadowed-user")
    options = beamroom.decide(room, panels=[], antennas=[], draws=2).options
    assert [(option.name, option.price) for option in options[1:]] == [("IRS moved", 0), ("base station moved", 0)]
    assert options[1].scenario.irs[0].rows == room.scenario.irs[0].rows


def test_where_nobody_can_be_served_nothing_is_moved():
    scene = beamroom.open_scene("empty", {"radio.power_dbm": -90})
    effort = placement.SearchEffort(1, ((4, 1), (2, 1)), 2)
    *_, found = placement.search(Design(scene, Settings()), Item("base_station"), effort)
    assert found.best == scene.scenario
    assert found.verdict[:16] == "Nobody is served"


@pytest.mark.parametrize("phases", [np.zeros(1), np.zeros(4096), np.zeros((16, 1)), None, 0.0])
def test_phases_of_the_wrong_shape_are_refused(phases):
    problem = random_problem()
    with pytest.raises(InputError, match="phases"):
        beamroom.effective_channel(problem, phases)
    with pytest.raises(InputError, match="phases"):
        beamroom.evaluate(problem, replace(beamroom.solve(problem), phases=phases))


def test_an_animation_has_the_colours_of_the_picture(tmp_path):
    beamroom.run("arena", 2, out=tmp_path / "run.h5")
    pixels = []
    for name in ("a.png", "a.gif"):
        beamroom.export(tmp_path / "run.h5", tmp_path / name, width=600)
        with Image.open(tmp_path / name) as image:
            pixels.append(np.asarray(image.convert("RGB"), float))
    difference = np.abs(pixels[0] - pixels[1])
    assert difference.mean() < 2  # the palette alone gives about 1.5
    assert (difference > 30).mean() < 0.005

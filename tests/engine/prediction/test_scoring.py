import json

import numpy as np
import pytest

import beamroom
from beamroom import InputError
from beamroom.prediction import scoring
from support import write_nasrabadi


@pytest.fixture(autouse=True)
def few_moments(monkeypatch):
    monkeypatch.setattr(scoring, "_MOST_MOMENTS", 800)


def by_name(report):
    return {score["predictor"]: score for score in report["scores"]}


def test_errors_and_overlaps_are_those_of_a_steady_turn(tmp_path):
    write_nasrabadi(tmp_path / "Traces" / "AAA" / "AAA_1.csv", 60, 0)

    def exact(past_deg, times_s, lookahead_s):
        return past_deg[:, -1] + (60 * lookahead_s, 0)

    scores = by_name(beamroom.score_predictors(tmp_path, ["hold", exact], 1000))
    assert scores["hold"]["error_deg"] == pytest.approx(60)
    # The view is 2 or 3 columns wide, and has moved on by one.
    assert 1 / 3 < scores["hold"]["overlap"] < 1 / 2 < scores["hold"]["recall"] < 2 / 3
    assert scores["exact"]["error_deg"] == pytest.approx(0, abs=1e-4)
    assert scores["exact"]["less_than_hold"] == pytest.approx(1, abs=0.01)


def test_sparse_samples_give_nothing_away(tmp_path):
    time_s = np.arange(100) / 5
    yaw = np.cumsum(np.random.default_rng(0).normal(0, 10, 100))
    np.savetxt(
        tmp_path / "walk.csv", np.c_[time_s, yaw, 0 * yaw], "%g", ",", header="time_s,yaw_deg,pitch_deg", comments=""
    )
    scores = by_name(beamroom.score_predictors(tmp_path / "walk.csv", ["hold", "linear"], 100))
    assert scores["linear"]["error_deg"] > scores["hold"]["error_deg"]  # a random walk cannot be foreseen


def assert_learned_is_best(scores):
    hold, linear, learned = (scores[name] for name in ("hold", "linear", "learned"))
    assert linear["tiles_sent"] == pytest.approx(hold["tiles_sent"]) == learned["tiles_sent"]
    assert learned["missed_view"] < min(linear["missed_view"], 0.75 * hold["missed_view"])


@pytest.mark.parametrize("lookahead_ms", [200, 1000])
def test_at_equal_tiles_learned_misses_least(command, lookahead_ms):
    status, out, _ = command("predict", "--lookahead-ms", lookahead_ms, "--json")
    assert status == 0
    scores = by_name(json.loads(out))
    assert_learned_is_best(scores)
    assert abs(scores["learned"]["margin_deg"]) < 2


@pytest.mark.parametrize("name", ["wu2017", "salient360", "mansy_jin2022", "avtrack360"])
def test_learned_misses_least_on_datasets_that_it_never_saw(datasets, name):
    for lookahead_ms in (200, 1000):
        assert_learned_is_best(by_name(beamroom.score_predictors(datasets / name, lookahead_ms=lookahead_ms)))


def test_the_command_scores_every_video_and_refuses_what_it_cannot(command, dataset):
    status, out, err = command("predict", dataset, "--predictor", "hold,learned", "--lookahead-ms", "300")
    assert status == 0
    assert "nasrabadi2019, 2 videos" in out
    assert "no test of it" in err
    assert "each over 0" in command("predict", dataset, "--lookahead-ms", "0")[2]
    write_nasrabadi(dataset / "Traces" / "AAA" / "AAA_3.csv", 10, 0, seconds=1)
    assert "no trace lasts over 1.2 s" in command("predict", dataset, "--video", "3")[2]


@pytest.mark.slow
def test_training_fits_the_users_traces_and_guards_other_files(command, tmp_path):
    for viewer, speed in (("AAA", 100), ("BBB", -80)):
        write_nasrabadi(tmp_path / "set" / "Traces" / viewer / f"{viewer}_1.csv", speed, 0, seconds=20)
    out = tmp_path / "mine.safetensors"
    asked = "train", "predictor", "--traces", tmp_path / "set", "--out", out, "--json"
    brief = "--set", "steps=100", "--set", "examples=4000", "--set", "batch=64", "--set", "checks=2"
    out.with_suffix(".md").write_text("my notes")
    assert "--force" in command(*asked, *brief)[2]

    status, printed, _ = command(*asked, *brief, "--force")
    assert status == 0
    at_1_s = by_name(json.loads(printed)["held_out"][0])
    assert at_1_s["this model"]["error_deg"] < at_1_s["learned"]["error_deg"] / 2  # these heads never slow down
    assert str(tmp_path) not in out.with_suffix(".md").read_text()
    scene = beamroom.open_scene("paper", {"video.lookahead_ms": 500, "video.predictor": str(out)})
    assert beamroom.problem_at(scene, 20).requests.any(1).all()


def test_short_traces_are_not_trained_on(dataset, tmp_path):
    with pytest.raises(InputError, match="too short to train on"):
        beamroom.train_predictor(tmp_path / "mine.safetensors", dataset, examples=1000)

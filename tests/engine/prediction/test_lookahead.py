import csv
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import beamroom
from beamroom import InputError, open_scene
from beamroom.experiments.experiment import Run, replicate, run_key
from beamroom.io.stored_scene import load_scene, save_scene
from beamroom.simulation.forecasting import poses_with_forecast
from beamroom.simulation.scene import Scene
from beamroom.solvers.settings import Settings
from beamroom.video.sphere import to_vectors
from beamroom.video.tiles import requested_tiles
from beamroom.video.traces import Recording, Trace

BUILT_IN = ("hold", "linear", "learned")
OWN = "def predict(past_deg, times_s, lookahead_s):\n    return {}\n"


def looking_ahead(predictor="hold", source="paper", **keys):
    keys = {"slot_s": 0.1, "lookahead_ms": 1000, "predictor": predictor} | keys
    return open_scene(source, {f"video.{key}": value for key, value in keys.items()})


def forecast(scene, slot=50):
    return poses_with_forecast(scene, slot).forecast


def with_trace(scene, longitude_deg):
    time_s = np.arange(1000) / 100
    trace = Trace("one", time_s, to_vectors(longitude_deg(time_s), 0 * time_s))
    return Scene(scene.scenario, Recording.of("table", "made", [trace]))


@pytest.fixture
def own(tmp_path):
    """Write a predictor that returns this expression, and give its name."""

    def write(returned="past_deg[:, -1] + (90, 0)"):
        path = tmp_path / "private" / "mine.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(OWN.format(returned))
        return f"{path}:predict"

    return write


def test_hold_sends_the_earlier_tiles_while_the_radio_sees_the_true_head():
    plain = open_scene("arena", {"radio.subbands": 1})
    late, then, now = (beamroom.problem_at(*at) for at in ((looking_ahead(source=plain), 50), (plain, 40), (plain, 50)))
    assert (late.requests == then.requests).all()
    assert (late.requests != now.requests).any()
    np.testing.assert_array_equal(late.direct, now.direct)


@pytest.mark.parametrize("predictor", BUILT_IN)
def test_a_predictor_sees_nothing_of_the_lookahead(predictor):
    scene = looking_ahead(predictor)
    steady = forecast(with_trace(scene, lambda t: 20 * t))
    startled = forecast(with_trace(scene, lambda t: 20 * t + 180 * (t > 4.001)))
    np.testing.assert_allclose(startled.gaze_deg, steady.gaze_deg)
    assert (startled.tiles == steady.tiles).all()
    assert startled.missed_view.min() > 0.9 > 0.2 > steady.missed_view.max()


@pytest.mark.parametrize("predictor", ["linear", "learned"])
def test_a_turn_is_followed_across_the_frames_edge(predictor):
    scene = with_trace(looking_ahead(predictor, lookahead_ms=200), lambda t: 181 + 50 * (t - 4.8))
    assert forecast(scene).gaze_deg[0] == pytest.approx([-169, 0], abs=1.5)


@pytest.mark.parametrize("predictor", BUILT_IN)
def test_a_wider_margin_sends_more_until_nothing_is_missed(predictor):
    found = [forecast(looking_ahead(predictor, margin_deg=margin)) for margin in (-20, 0, 15, 50, 180)]
    for narrow, wide in pairwise(found):
        assert (wide.tiles >= narrow.tiles).all()
        assert wide.tiles.sum() > narrow.tiles.sum()
    assert found[0].missed_view.any()
    assert found[-1].tiles.all()


@pytest.mark.parametrize("predictor", BUILT_IN)
def test_a_fixed_gaze_gets_just_its_view(predictor):
    scene = open_scene(looking_ahead(predictor), {"users.0.gaze_deg": [6, 1]})
    assert (forecast(scene).tiles[:1] == requested_tiles(np.array([[6.0, 1]]), scene.video)).all()


def test_without_a_lookahead_nothing_is_missed_and_an_idle_predictor_is_named():
    figures = beamroom.run(looking_ahead("absent.py:predict", lookahead_ms=0), 1, effort="preview")
    assert figures["missed_view"] == 0
    assert any("absent.py:predict is not used" in note for note in figures["notes"])


@pytest.mark.parametrize("predictor", BUILT_IN)
def test_a_replicate_keeps_the_past_that_its_predictor_needs(predictor, dataset):
    scene = open_scene(looking_ahead(predictor), traces=dataset)
    cut, slots = max((replicate(scene, number, 2) for number in range(4)), key=lambda drawn: drawn[1].start)
    whole = replace(cut, recording=scene.recording)
    np.testing.assert_array_equal(forecast(cut, slots[0]).gaze_deg, forecast(whole, slots[0]).gaze_deg)


def test_a_result_keeps_the_forecast_and_never_runs_or_locates_the_users_code(own, tmp_path):
    scene = looking_ahead(own(), content="per-player")
    out = tmp_path / "run.h5"
    figures = beamroom.run(scene, 2, out=out, channels="no", effort="preview")
    assert 0.3 < figures["missed_view"] < 1
    assert b"private/" not in out.read_bytes()

    expected = forecast(scene, 1)
    own("1 / 0")
    stored = beamroom.load_snapshot(out).frames[1]
    np.testing.assert_array_equal(stored.poses.forecast.tiles, expected.tiles)
    np.testing.assert_array_equal(stored.missed_view, expected.missed_view)
    assert beamroom.score(out)["missed_view"] == figures["missed_view"]
    beamroom.export(out, tmp_path / "run.csv")
    rows = csv.DictReader((tmp_path / "run.csv").read_text().splitlines())
    exported = [float(row["value"]) for row in rows if row["metric"] == "missed_view"]
    assert np.mean(exported) == pytest.approx(figures["missed_view"])
    with pytest.raises(InputError, match=r"never runs its own predictor, mine\.py:predict"):
        beamroom.run(out, 1)


def test_a_scenario_names_its_predictor_from_its_own_folder(own, tmp_path):
    scene = looking_ahead(own())
    beamroom.save_scenario(scene.scenario, tmp_path / "room.toml")
    assert 'predictor = "private/mine.py:predict"' in (tmp_path / "room.toml").read_text()
    assert open_scene(tmp_path / "room.toml").video == scene.video
    save_scene(scene, "unsaved", tmp_path / "edits.h5")
    assert load_scene(tmp_path / "edits.h5")[0].video == scene.video


def test_an_edit_of_the_users_code_takes_effect_and_no_run_is_reused(own):
    scene = looking_ahead(own("past_deg[:, -1]"))
    np.testing.assert_allclose(forecast(scene).gaze_deg, scene.poses(40).gaze_deg)
    own("0 * past_deg[:, -1] + (lookahead_s, times_s[0])")
    assert forecast(scene).gaze_deg[0] == pytest.approx([1, -3])
    run = Run(scene, Settings(), range(1), 5.0)
    assert run_key(run) != run_key(run)


@pytest.mark.parametrize(
    ("returned", "words"),
    [
        ("1 / 0", r"mine\.py:predict: line 2: ZeroDivisionError"),
        ("past_deg", r"with the shape \(6, 2\), not \(6, 61, 2\)"),
        ("None", "not None"),
        ("'left'", "not this str"),
        ("past_deg[:, -1] * float('nan')", "NaN"),
    ],
)
def test_a_faulty_predictor_is_explained(own, returned, words):
    with pytest.raises(InputError, match=words):
        forecast(looking_ahead(own(returned)))


def test_an_unknown_predictor_is_refused():
    with pytest.raises(InputError, match=r"video\.predictor: must be hold, linear, learned"):
        looking_ahead("mine.py")


@pytest.mark.slow
def test_learned_needs_no_torch():
    code = "import sys, beamroom.prediction.learned as m; m.shipped().predict(m._reference_past(), 1.0)"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'torch' not in sys.modules"], check=True)

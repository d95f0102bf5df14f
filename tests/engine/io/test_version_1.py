"""Files that Beamroom 0.1.0 wrote: three slots for two users, under a cap of 3 bit/s/Hz that bounded each stream.

The result without channels has CSI error and the scheme noum. The two exports are of the other result.
The channel model has changed since, so their channels cannot be rebuilt.
"""

import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest

from beamroom import evaluate, export, load_snapshot, open_scene, problem_at, read_problems, run, score, violations
from beamroom.io.snapshot import save_snapshot

FIXTURES = Path(__file__).parents[2] / "fixtures"
WHOLE = FIXTURES / "result-1.h5"
LEAN = FIXTURES / "result-1-without-channels.h5"


def stored(path, name):
    with h5py.File(path) as file:
        return file[name][()]


@pytest.mark.parametrize("path", [WHOLE, LEAN])
def test_a_result_opens_with_its_stored_figures_in_one_turn_and_one_band(path):
    snapshot = load_snapshot(path)
    radio = snapshot.scene.scenario.radio
    assert (radio.turns, radio.subbands, radio.rate_cap) == (1, 1, 3)
    with h5py.File(path) as file:
        for name, values in file["metrics"].items():
            np.testing.assert_array_equal([getattr(frame.metrics, name) for frame in snapshot.frames], values, name)


def test_the_metrics_that_it_lacks_are_those_of_its_channels():
    for problem, frame in zip(read_problems(WHOLE), load_snapshot(WHOLE).frames, strict=True):
        expected = evaluate(problem, frame.solution)
        for name in ("quality_mbps", "supply_mbps", "headset_mbps"):
            np.testing.assert_allclose(getattr(frame.metrics, name), getattr(expected, name), 1e-6, err_msg=name)


@pytest.mark.parametrize("path", [WHOLE, FIXTURES / "export-1.npz", FIXTURES / "export-1.mat"])
def test_it_is_judged_by_the_cap_of_its_time(path):
    report = score(path)
    assert report["feasible"]
    assert report["utility"] == pytest.approx(stored(WHOLE, "metrics/utility").mean())
    assert report["sum_rate"] == pytest.approx(stored(WHOLE, "metrics/sum_rate").mean())


def test_the_same_beams_break_todays_cap():
    solution = load_snapshot(WHOLE).frames[0].solution
    (broken,) = violations(next(read_problems(WHOLE)), replace(solution, cap_per_stream=False))
    assert broken.constraint.startswith("C8")


@pytest.mark.parametrize("name", ["again.h5", "again.npz", "again.mat"])
def test_it_stays_feasible_when_saved_or_exported_again(tmp_path, name):
    if name.endswith(".h5"):
        save_snapshot(load_snapshot(WHOLE), tmp_path / name)
    else:
        export(WHOLE, tmp_path / name)
    report = score(tmp_path / name)
    assert report["feasible"]
    assert report["utility"] == pytest.approx(stored(WHOLE, "metrics/utility").mean())


def test_solving_its_scenario_anew_takes_todays_cap(tmp_path):
    run(WHOLE, 1, out=tmp_path / "anew.h5")
    (frame,) = load_snapshot(tmp_path / "anew.h5").frames
    assert not frame.solution.cap_per_stream
    assert score(tmp_path / "anew.h5")["feasible"]


def test_one_turn_and_one_band_give_its_shapes_again():
    scene = open_scene(WHOLE, {"radio.turns": 1, "radio.subbands": 1})
    for name in ("direct", "irs_user", "bs_irs"):
        assert getattr(problem_at(scene, 2), name).shape == stored(WHOLE, f"problem/{name}")[2].shape


@pytest.mark.parametrize("name", ["score", "solve"])
def test_what_needs_lost_channels_exits_2_and_says_why(command, name):
    status, out, err = command(name, LEAN)
    assert (status, out) == (2, "")
    assert LEAN.name in err
    assert "saved without its channels" in err
    assert "the channel model" in err


def test_stored_channels_outlast_the_model(command):
    status, out, _ = command("score", WHOLE, "--json")
    assert status == 0
    assert json.loads(out)["utility"] == pytest.approx(stored(WHOLE, "metrics/utility").mean())


def test_all_but_lost_channels_is_exported(tmp_path):
    (note,) = export(LEAN, tmp_path / "all.npz")
    assert "The channels are left out" in note
    with np.load(tmp_path / "all.npz") as arrays, h5py.File(LEAN) as file:
        assert "problem/direct" not in arrays
        for group in ("problem", "solution", "metrics", "poses", "links"):
            for name, values in file[group].items():
                np.testing.assert_array_equal(arrays[f"{group}/{name}"], values)
    export(LEAN, tmp_path / "all.csv")
    with (tmp_path / "all.csv").open() as table:
        utilities = [float(row["value"]) for row in csv.DictReader(table) if row["metric"] == "utility"]
    assert utilities == stored(LEAN, "metrics/utility").tolist()


@pytest.mark.slow
def test_a_page_does_not_explain_stored_figures_by_another_model(tmp_path):
    export(LEAN, tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert f"<td>{stored(LEAN, 'metrics/utility').mean():.1f} (" in page
    assert "The link budgets are left out" in page
    assert "Limited by" not in page


def test_saving_it_over_itself_keeps_its_channels(tmp_path):
    path = Path(shutil.copy(WHOLE, tmp_path))
    assert save_snapshot(load_snapshot(path), path)
    for name in ("direct", "irs_user", "bs_irs"):
        np.testing.assert_array_equal(stored(path, f"problem/{name}"), stored(WHOLE, f"problem/{name}"))


def test_saving_it_again_never_pairs_its_beams_with_another_models_channels(tmp_path):
    assert not save_snapshot(load_snapshot(LEAN), tmp_path / "again.h5")
    with h5py.File(tmp_path / "again.h5") as file:
        assert "problem/direct" not in file
        assert "current" not in file


def test_only_version_1_may_lack_metrics(command, tmp_path):
    with h5py.File(path := shutil.copy(WHOLE, tmp_path), "r+") as file:
        file.attrs["version"] = 2
    status, _, err = command("export", path, "--out", tmp_path / "all.csv")
    assert status == 2
    assert "/metrics/quality_mbps is missing" in err

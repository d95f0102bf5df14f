import shutil

import h5py
import numpy as np
import pytest

from beamroom import InputError, edited, load_snapshot, open_scene, play, read_problems, run, solve_file
from beamroom.api import slots as api
from beamroom.common import progress
from beamroom.scenario import ONE_TURN_ONE_BAND
from support import assert_feasible


@pytest.fixture
def result(tmp_path):
    run(open_scene("arena", ONE_TURN_ONE_BAND | {"irs.0.rows": 4, "irs.0.phase_bits": 2}), 3, out=tmp_path / "run.h5")
    return tmp_path / "run.h5"


def test_one_turn_and_one_band_keep_the_arrays_of_version_1(result):
    with h5py.File(result) as file:
        assert dict(file.attrs) == {"format": "beamroom", "version": 2}
        shapes = {name: file[name].shape for name in ("problem/irs_user", "problem/bs_irs", "solution/beams")}
        assert list(shapes.values()) == [(3, 6, 256), (3, 256, 8), (3, 8, 7)]
        assert file["problem/direct"].dtype == np.complex64
        assert file["solution/served"].dtype == bool
        assert file["solution"].attrs["scheme"] == "rs"
        assert file["problem"].attrs["window_s"] == 0.01
        assert file["audience"].attrs["synthetic"]
        np.testing.assert_allclose(file["metrics/utility"], file["solution/utility"])


def test_stored_solutions_are_feasible_on_stored_channels(result):
    for problem, frame in zip(read_problems(result), load_snapshot(result).frames, strict=True):
        assert_feasible(problem, frame.solution)


@pytest.mark.slow
@pytest.mark.parametrize("changes", [{}, {"irs": []}])
def test_solving_a_result_again_repeats_it_even_without_its_channels(tmp_path, monkeypatch, changes):
    scene = open_scene("arena", changes)
    first = run(scene, 3, out=tmp_path / "whole.h5")
    monkeypatch.setattr(api, "AUTO_CHANNEL_BYTES", 10)
    assert "left out" in run(scene, 3, out=tmp_path / "lean.h5")["notes"][0]
    for name in ("whole.h5", "lean.h5"):
        assert solve_file(tmp_path / name, out=tmp_path / "again.h5")["utility"] == first["utility"]


@pytest.mark.slow
def test_a_result_plays_on_without_its_dataset(tmp_path, dataset):
    scene = open_scene(traces=dataset, video=10)
    run(scene, 2, out=tmp_path / "run.h5")
    shutil.rmtree(dataset)
    reopened = load_snapshot(tmp_path / "run.h5")
    named_by_format = str(tmp_path / "nasrabadi2019")  # a result does not hold the folder's name
    assert reopened.scene.scenario == edited(scene.scenario, {"audience.traces": named_by_format})
    later, expected = ([frame.metrics.utility for frame in play(source, 6)] for source in (reopened.scene, scene))
    assert later == expected
    assert [frame.metrics.utility for frame in reopened.frames] == expected[:2]


def test_an_interrupted_run_keeps_its_slots_and_a_failed_one_the_earlier_file(result):
    def run_until(error):
        def listener(news):
            if news.fraction == 2 / 9:
                raise error

        with progress.listening(listener):
            return run("paper", 9, out=result)

    before = result.read_bytes()
    with pytest.raises(InputError, match=r"run\.h5: cannot write: no space left"):
        run_until(OSError(28, ""))
    assert result.read_bytes() == before
    assert list(result.parent.iterdir()) == [result]
    assert run_until(KeyboardInterrupt())["interrupted"]
    assert len(load_snapshot(result).frames) == 2


def test_an_input_is_never_overwritten(result):
    with pytest.raises(InputError, match="an input of this command"):
        solve_file(result, out=result)


def replace(file, name, value):
    del file[name]
    file[name] = value


def declare_huge(file):
    del file["problem/irs_user"]
    file.create_dataset("problem/irs_user", (3, 6, 10**9), "c8", chunks=(1, 1, 10))


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda f: f.attrs.pop("format"), "not a Beamroom file"),
        (lambda f: f.attrs.update(version=3), "format version 3"),
        (lambda f: f["problem"].attrs.pop("noise_w"), "lacks the attribute noise_w"),
        (lambda f: f.pop("problem/bs_irs"), "/problem/bs_irs is missing"),
        (lambda f: replace(f, "problem/direct", np.ones((2, 6, 8))), r"/problem/direct has the shape \(2, 6, 8\)"),
        (lambda f: f["problem/direct"].__setitem__((1, 2, 3), np.nan), r"slot 1: direct: NaN or infinity at \[2, 3\]"),
        (lambda f: replace(f, "problem/direct", h5py.ExternalLink("other.h5", "/x")), "links are not followed"),
        (declare_huge, "irs_user declares 144,000 MB, which is more than the file holds"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(result, damage, words):
    with h5py.File(result, "r+") as file:
        damage(file)
    with pytest.raises(InputError, match=f"run.h5: .*{words}"):
        solve_file(result, out=result.with_name("out.h5"))
    assert list(result.parent.iterdir()) == [result]


def test_a_cut_or_foreign_file(result):
    result.write_bytes(result.read_bytes()[:5000])
    with pytest.raises(InputError, match=r"run\.h5: it is cut short or damaged"):
        load_snapshot(result)
    result.write_text("hello")
    with pytest.raises(InputError, match=r"run\.h5: not an HDF5 file"):
        load_snapshot(result)


def test_a_viewer_who_is_not_stored_comes_from_the_dataset_or_is_said_to_be_missing(tmp_path, dataset):
    scene = open_scene("arena", {"users": [{"viewer": 0}]}, traces=dataset)
    run(scene, 1, out=tmp_path / "run.h5")
    other = {"users.0.viewer": 2}
    assert open_scene(tmp_path / "run.h5", other).poses(10).gaze_deg[0, 0] == pytest.approx(45, abs=1e-3)
    shutil.rmtree(dataset)
    assert "Viewer 2 is not at hand for user 1, so viewer 0" in open_scene(tmp_path / "run.h5", other).notes(0)[0]


def test_a_file_of_another_kind_is_not_overwritten_and_a_private_result_stays_private(result, dataset):
    table = dataset / "Traces/AAA/AAA_2.csv"
    before = table.read_bytes()
    with pytest.raises(InputError, match="is not a result"):
        run("paper", 1, out=table)
    with pytest.raises(InputError, match="a result is HDF5"):
        run("paper", 1, out=table, force=True)
    assert table.read_bytes() == before
    result.chmod(0o600)
    run("paper", 1, out=result)
    assert result.stat().st_mode & 0o777 == 0o600

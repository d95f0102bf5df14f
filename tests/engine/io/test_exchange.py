import csv
import errno
import io
import json
import os
import re
import shutil
import signal
import struct
import subprocess
import sys
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from PIL import Image

from beamroom import (
    InputError,
    edited,
    export,
    load_scenario,
    load_snapshot,
    open_scene,
    play,
    read_problems,
    run,
    score,
    solve,
    solve_file,
)
from beamroom.io.replay import open_result
from beamroom.io.snapshot import save_snapshot
from beamroom.playback.snapshot import Snapshot
from beamroom.scenario import ONE_TURN_ONE_BAND
from beamroom.simulation.frames import simulate
from beamroom.solvers.settings import Settings
from support import random_problem

FIXTURES = Path(__file__).parents[2] / "fixtures"
ARRAYS = ("direct", "irs_user", "bs_irs", "requests")


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    path = tmp_path_factory.mktemp("result") / "run.h5"
    changes = {"radio.power_dbm": 10, "irs.0.phase_bits": 3, "notes": "<script>alert(1)</script>"}
    run(open_scene("paper", changes), 4, scheme="noum", out=path, channels="no")
    return path


@pytest.mark.parametrize("suffix", [".mat", ".npz"])
def test_an_export_holds_every_array_and_solves_and_scores_as_the_result_does(result, tmp_path, suffix):
    export(result, out := tmp_path / f"run{suffix}")
    with h5py.File(result) as file, out.open("rb") as stream:
        beams = (
            np.load(stream)["solution/beams"]
            if suffix == ".npz"
            else scipy.io.loadmat(out, simplify_cells=True)["solution"]["beams"]
        )
        np.testing.assert_array_equal(beams, file["solution/beams"])
    assert score(out) == score(result) == score(result, out)
    assert solve_file(out, scheme="noum")["utility"] == score(result)["utility"]


def test_the_table_is_tidy(result, tmp_path):
    export(result, tmp_path / "run.csv")
    with (tmp_path / "run.csv").open() as file:
        rows = list(csv.DictReader(file))
    (cell,) = [row for row in rows if (row["slot"], row["user"], row["metric"]) == ("2", "3", "bitrate_mbps")]
    assert float(cell["value"]) == load_snapshot(result).frames[2].metrics.bitrate_mbps[2]
    assert cell["unit"] == "Mbps"
    assert cell["time_s"] == "2.0"


@pytest.mark.slow
def test_pictures_need_no_display_and_no_qt(result, tmp_path):
    names = ["a.png", "a.pdf", "a.svg", "a.gif", "a.html"]
    program = (
        "import sys\nfrom beamroom_gui.launcher import main\ntry: main()\nfinally: assert 'PySide6' not in sys.modules"
    )
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    subprocess.run(
        [sys.executable, "-c", program, "export", result, *(f"--out={name}" for name in names)],
        cwd=tmp_path,
        env=environment,
        check=True,
    )
    with Image.open(tmp_path / "a.png") as picture, Image.open(tmp_path / "a.gif") as animation:
        assert picture.width == 3000
        assert animation.n_frames == 4
        assert animation.info["duration"] == 1000
    assert b"/Image" not in re.sub(rb"/Image[BCI]\b", b"", (tmp_path / "a.pdf").read_bytes())
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert re.search(r'(src|href)="(?!#)', page) is None


@pytest.mark.slow
@pytest.mark.parametrize("view", ["room", "tiles", "plots", "window"])
def test_each_view_is_vector_even_without_a_room(result, tmp_path, view):
    solve_file(result, out=tmp_path / "solved.h5")
    for source in (result, tmp_path / "solved.h5"):
        export(source, tmp_path / "a.svg", view, slot=2, shade="bitrate")
        assert "<image" not in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--out=a.doc"], "should end in one of"),
        (["--out=a.png", "--slot=9"], "no slot 9"),
        (["--out=a.gif", "--width=5000"], "to 1,920 pixels"),
    ],
)
def test_a_bad_export_is_refused(command, result, tmp_path, monkeypatch, options, words):
    monkeypatch.chdir(tmp_path)
    status, _, err = command("export", result, *options)
    assert status == 2
    assert words in err
    assert list(tmp_path.iterdir()) == []


def variables(problems):
    constants = {
        name: value
        for name, value in vars(problems[0]).items()
        if name not in ARRAYS and "margin" not in name and value is not None
    }
    return constants | {name: np.array([getattr(problem, name) for problem in problems]) for name in ARRAYS}


def as_matlab_has_it(array):
    """Two axes at least, none of length 1 at the end, and doubles for everything but the complex."""
    array = np.atleast_2d(array if np.iscomplexobj(array) else np.asarray(array, float))
    return array[..., 0] if array.ndim == 3 and array.shape[2] == 1 else array


def save_7_3(path, found):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, array in found.items():
            stored = (
                np.rec.fromarrays((array.real.T, array.imag.T), names="real,imag")
                if np.iscomplexobj(array)
                else array.T
            )
            file[name] = stored if array.size else np.array(array.shape, np.uint64)
            file[name].attrs.update({"MATLAB_class": np.bytes_("double")} | ({} if array.size else {"MATLAB_empty": 1}))
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


SAVERS = {
    "a.npz": lambda path, found: np.savez_compressed(path, **found),
    "squeezed.npz": lambda path, found: np.savez(path, **{name.upper(): np.squeeze(v) for name, v in found.items()}),
    "a.mat": lambda path, found: scipy.io.savemat(path, {name: as_matlab_has_it(v) for name, v in found.items()}),
    "struct.MAT": lambda path, found: scipy.io.savemat(
        path, {"problem": found, "other": "x"}, appendmat=False, do_compression=True
    ),
    "v73.mat": lambda path, found: save_7_3(path, {name: as_matlab_has_it(v) for name, v in found.items()}),
    "v73-struct.mat": lambda path, found: save_7_3(
        path, {f"problem/{name}": as_matlab_has_it(v) for name, v in found.items()}
    ),
}


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize(
    ("slots", "sizes"),
    [
        (3, {}),
        (1, {}),
        (3, {"antennas": 1}),
        (3, {"elements": 0}),
        (1, {"elements": 0}),
        (2, {"elements": 1}),
        (3, {"users": 1}),
        (4, {"elements": 4, "tiles": 4}),
    ],
)
def test_channels_as_people_save_them(tmp_path, name, slots, sizes):
    problems = [random_problem(seed, **sizes) for seed in range(slots)]
    SAVERS[name](tmp_path / name, variables(problems))
    for found, expected in zip(read_problems(tmp_path / name), problems, strict=True):
        for field, value in vars(expected).items():
            np.testing.assert_array_equal(getattr(found, field), value, field)


@pytest.mark.parametrize("name", ["a.npz", "a.mat", "v73.mat"])
@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda v: v | {"bs_irs": v["bs_irs"].swapaxes(1, 2)}, r"bs_irs 2 x 4 x 16.*needs.*bs_irs \(T, L, Nt\)"),
        (lambda v: v | {"direct": v["direct"] * np.array([1, np.nan])[:, None, None]}, r"slot 1: direct: NaN"),
        (lambda v: v | {"requests": v["requests"] * 0.5}, "requests: should hold only 0 and 1"),
        (lambda v: {k: x for k, x in v.items() if k != "noise_w"}, "no variable noise_w"),
        (lambda v: {k: x for k, x in v.items() if k != "bs_irs"}, "one is empty or missing"),
        (lambda v: {"x": np.ones(2)}, "no variable direct"),
    ],
)
def test_wrong_channels_are_refused_by_name(tmp_path, name, change, words):
    SAVERS[name](tmp_path / name, change(variables([random_problem(0), random_problem(1)])))
    with pytest.raises(InputError, match=f"{name}: .*{words}"):
        list(read_problems(tmp_path / name))


def test_a_solution_from_matlab_is_scored_and_replayed(tmp_path):
    problem = random_problem()
    solution = solve(problem)
    found = variables([problem])
    theirs = {
        name: getattr(solution, name) for name in ("beams", "phases", "common_share", "private_share", "bitrate_mbps")
    }
    scipy.io.savemat(path := tmp_path / "both.mat", {name: np.squeeze(v) for name, v in (found | theirs).items()})
    assert score(path)["feasible"]
    assert score(path)["utility"] == pytest.approx(solution.utility)
    replay = open_result(path)
    assert replay.frames[0].metrics.utility == pytest.approx(solution.utility)
    again = simulate(replay.scene, 0, Settings(scheme="unicast"))
    assert again.metrics.utility == solve(problem, scheme="unicast").utility


def huge_npz(path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<c16", "fortran_order": False, "shape": (10**6, 64, 65536)})
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("irs_user.npy", header.getvalue())


def huge_mat(path):
    scipy.io.savemat(path, {"direct": np.ones((3, 5))})
    path.write_bytes(path.read_bytes().replace(struct.pack("<ii", 3, 5), struct.pack("<ii", 10**6, 10**6)))


def with_hdf5(make):
    def write(path):
        with h5py.File(path, "w") as file:
            file.attrs.update(format="beamroom", version=1)
            make(file)

    return write


def cut(name):
    def write(path):
        SAVERS[name](path, variables([random_problem()]))
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])

    return write


@pytest.mark.parametrize(
    ("name", "write", "words"),
    [
        ("a.npz", huge_npz, "declares 67,108.9 GB"),
        ("a.mat", huge_mat, "declares 8,000.0 GB"),
        (
            "a.h5",
            with_hdf5(lambda f: f.create_dataset("problem/direct", (10**6, 64, 64), complex)),
            "more than the file holds",
        ),
        ("a.mat", with_hdf5(lambda f: f.create_dataset("direct", (10**6, 64, 64), float)), "more than the file holds"),
        ("a.mat", with_hdf5(lambda f: f.update(direct=h5py.ExternalLink("other.h5", "/x"))), "links are not followed"),
        ("a.h5", with_hdf5(lambda f: f.attrs.update(version=3)), "needs a newer one"),
        ("a.npz", lambda path: np.savez(path, direct=np.array([{}])), "Python objects"),
        (
            "a.mat",
            lambda path: scipy.io.savemat(path, {"direct": scipy.sparse.eye(2)}),
            "direct: should be a full array",
        ),
        ("a.npz", cut("a.npz"), "cut short"),
        ("a.mat", cut("a.mat"), "cut short"),
        ("a.mat", cut("v73.mat"), "cut short"),
        ("a.mat", lambda path: path.write_text("# Created by Octave\n" * 20), "save with -v7"),
        ("a.mat", lambda path: None, "no such file"),
    ],
)
def test_a_cut_foreign_or_hostile_file_is_refused_with_its_name(command, tmp_path, name, write, words):
    write(tmp_path / name)
    status, _, err = command("solve", tmp_path / name)
    assert status == 2
    assert name in err
    assert words in err


@pytest.mark.parametrize("suffix", [".h5", ".mat", ".npz", ".csv", ".svg", ".gif", ".html"])
def test_a_full_disk_leaves_the_earlier_file_whole(result, tmp_path, monkeypatch, suffix):
    def full(_):
        raise OSError(errno.ENOSPC, "")

    with h5py.File(out := tmp_path / f"out{suffix}", "w"):
        pass
    before = out.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="no space left on device; the earlier file is unchanged"):
        if suffix == ".h5":
            run("paper", 1, out=out, force=True)
        else:
            export(result, out, "tiles", force=True)
    assert list(tmp_path.iterdir()) == [out]
    assert out.read_bytes() == before


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_kill_leaves_the_earlier_file_and_an_interruption_keeps_the_finished_slots(result, tmp_path, stop):
    out = Path(shutil.copy(result, tmp_path))
    line = [
        sys.executable,
        "-m",
        "beamroom_gui",
        "run",
        "paper",
        "--slots=20000",
        "--channels=yes",
        f"--out={out}",
        "--json",
    ]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as process:
        while process.poll() is None and not any(part.stat().st_size > 10**6 for part in tmp_path.glob(".*.part")):
            time.sleep(0.02)
        process.send_signal(stop)
        printed = process.communicate()[0]
    if stop == signal.SIGKILL:
        assert out.read_bytes() == result.read_bytes()
    else:
        assert 20 < json.loads(printed)["slots"] == score(out)["slots"] < 20000


def test_a_snapshot_labels_every_array_and_always_has_its_own_slots_channels(tmp_path, dataset):
    frames = list(play(open_scene(traces=dataset), 3))
    state = Snapshot.of(Snapshot(frames[0].scene, frames[0].settings, frames).history(), 1, np.ones((2, 3)))
    save_snapshot(replace(state, picture=b"png"), path := tmp_path / "a.h5", channels=False)
    with h5py.File(path) as file:
        names = []
        file.visit(names.append)
        datasets = [name for name in names if isinstance(file[name], h5py.Dataset)]
        unlabelled = [name for name in datasets if not {"axes", "unit"} <= set(file[name].attrs)]
        np.testing.assert_array_equal(file["current/irs_user"], list(read_problems(path))[1].irs_user)
    assert unlabelled == ["scenario"]
    assert load_snapshot(path).picture == b"png"


def test_files_of_format_version_1_open_whole():
    scenario = load_scenario(FIXTURES / "scenario-1.toml")
    assert scenario.irs[0].phase_bits == 2
    assert scenario.users[1].gaze_deg == (90, 0)
    assert scenario.obstacles[0].loss_db == 30
    snapshot = load_snapshot(FIXTURES / "snapshot-1.h5")
    assert snapshot.slot == 2
    assert snapshot.edits == (1,)
    assert snapshot.scene.recording.video == "2"
    assert (scenario.radio.turns, scenario.radio.subbands) == (64, 8)
    as_solved = edited(scenario, ONE_TURN_ONE_BAND)
    assert snapshot.scene.scenario.model_dump(exclude={"audience"}) == as_solved.model_dump(exclude={"audience"})
    assert score(FIXTURES / "snapshot-1.h5")["feasible"]
    two_bit_loss_db = 20 * np.log10(np.sinc(1 / 4))  # which the link budget did not count when this file was written
    for stored, again in zip(snapshot.frames, play(snapshot.scene, 3), strict=True):
        np.testing.assert_array_equal(stored.requests, again.requests)
        np.testing.assert_allclose(
            stored.links.irs_db + two_bit_loss_db, again.links.irs_db, atol=0.03
        )  # a far edge took a little
    with h5py.File(FIXTURES / "snapshot-1.h5") as file:
        assert [frame.metrics.utility for frame in snapshot.frames] == file["metrics/utility"][()].tolist()
    assert solve(random_problem(), solver=FIXTURES / "model-1.safetensors").utility == pytest.approx(108, rel=0.15)

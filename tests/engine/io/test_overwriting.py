"""Nothing is replaced but our own earlier output of the same kind, and no folder's name is given away."""

import json
import os
import re
import resource
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io

import beamroom
from beamroom import InputError
from beamroom.common import outputs
from beamroom.experiments.sharing import short_names

FIXTURES = Path(__file__).parents[2] / "fixtures"
QUICK = ("--replicates", 2, "--slots", 1, "--workers", 1, "--metric", "utility")
GAZE = "time_s,yaw_deg,pitch_deg\n" + "".join(f"{t},{3 * t},5\n" for t in range(61))


@pytest.fixture
def result(tmp_path):
    beamroom.run("paper", 2, out=tmp_path / "result.h5")
    return tmp_path / "result.h5"


def refused(command, path, *arguments):
    before = path.read_bytes()
    status, _, errors = command(*arguments)
    assert status == 2
    assert path.read_bytes() == before
    assert "--force" in errors


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".csv", ".mat", ".npz", ".png", ".pdf", ".svg", ".gif", ".html"])
def test_an_export_replaces_only_an_earlier_export(command, result, suffix):
    out = result.with_name(f"mine{suffix}")
    arguments = ("export", result, "--out", out, "--view", "tiles", "--width", 200)
    out.write_text("My notes on Beamroom")
    refused(command, out, *arguments)
    assert command(*arguments, "--force")[0] == 0
    assert command(*arguments)[0] == 0


def test_an_export_that_the_user_has_added_to_is_theirs(command, result):
    page = result.with_suffix(".html")
    arrays = result.with_suffix(".npz")
    command("export", result, "--out", page, "--out", arrays)
    page.write_text(page.read_text().replace("<h1>", "<p>For the client</p><h1>"))
    with np.load(arrays) as loaded:
        added = {**loaded, "mine": np.ones(2)}
    np.savez(arrays, **added)
    for path in (page, arrays):
        refused(command, path, "export", result, "--out", result.with_suffix(".mat"), "--out", path)
    assert not result.with_suffix(".mat").exists()


def test_a_result_replaces_only_an_earlier_result(command, result, tmp_path):
    other = tmp_path / "other.h5"
    snapshot = tmp_path / "snapshot.h5"
    added = tmp_path / "added.h5"
    shutil.copy(FIXTURES / "snapshot-1.h5", snapshot)
    shutil.copy(result, added)
    for path in (other, added):
        with h5py.File(path, "a") as file:
            file["measurements"] = np.arange(3)
    for path in (other, snapshot, added):
        refused(command, path, "run", "paper", "--slots", 1, "--out", path)
        refused(command, path, "solve", result, "--out", path)
    assert command("run", "paper", "--slots", 1, "--out", result)[0] == 0
    assert command("run", "paper", "--slots", 1, "--out", other, "--force")[0] == 0


def test_an_input_is_never_replaced_under_any_of_its_names(command, result):
    os.link(result, twin := result.with_name("twin.h5"))
    refused(command, result, "run", result, "--out", twin)
    refused(command, result, "solve", result, "--out", result)
    with pytest.raises(InputError, match="an input"):
        beamroom.run(beamroom.open_scene(result, {"seed": 3}), 1, out=result)


def test_a_scenario_is_saved_only_over_a_scenario(tmp_path):
    (path := tmp_path / "pyproject.toml").write_text("[project]\nname = 'mine'\n")
    with pytest.raises(outputs.WouldReplace):
        beamroom.save_scenario(beamroom.load_scenario("paper"), path)
    beamroom.save_scenario(beamroom.load_scenario("paper"), path, force=True)
    beamroom.save_scenario(beamroom.load_scenario("arena"), path)
    assert beamroom.load_scenario(path) == beamroom.load_scenario("arena")


def test_training_leaves_a_users_notes_beside_its_checkpoint(command, tmp_path):
    (tmp_path / "mine.checkpoint").touch()
    (notes := tmp_path / "mine.md").write_text("# mine\nWhat I tried")
    refused(command, notes, "train", "--out", tmp_path / "mine.safetensors")


@pytest.mark.slow
def test_an_experiment_may_grow_but_never_gives_way_to_another(command, tmp_path, in_this_process):
    folder = tmp_path / "ex"
    room = tmp_path / "room.toml"
    room.write_text("radio.model = 'paper'")
    ending = (*QUICK, "--out", folder)
    assert command("sweep", room, "radio.power_dbm=10,20", *ending)[0] == 0
    for other in (
        ("paper", "radio.power_dbm=10,20"),
        (room, "radio.power_dbm=-5,0"),
        (room, "radio.power_dbm=10,20", "--set", "seed=5"),
        (room, "radio.power_dbm=10,20", "--scheme", "unicast"),
        (room, "radio.power_dbm=10,20", "--target-mbps", 3),
        (room, "seed=10,20"),
    ):
        refused(command, folder / "experiment.json", "sweep", *other, *ending)
    room.write_text("radio.model = 'paper'\nseed = 4")
    grown = ("sweep", room, "radio.power_dbm=10,20,30", "--scheme", "rs,unicast", *ending)
    assert command(*grown)[0] == 0
    assert len(beamroom.load_results(folder).grid) == 3

    (folder / "lost.csv").write_text("what,where\nkeys,lab\n")
    assert command("plot", folder, "--metric", "utility")[0] == 0
    refused(command, folder / "lost.csv", "plot", folder, "--metric", "lost")
    (folder / "utility.pdf").write_bytes(b"%PDF, restyled for the paper")
    refused(command, folder / "utility.pdf", *grown)
    assert command("sweep", "paper", "seed=1", *ending, "--force")[0] == 0


@pytest.mark.parametrize("arguments", [("compare", "paper"), ("reproduce", "4")])
def test_another_programs_list_of_runs_is_left_alone(command, tmp_path, arguments):
    (runs := tmp_path / "runs.jsonl").write_text('{"key": "lr", "loss": 0.3}\n')
    refused(command, runs, *arguments, "--out", tmp_path)


@pytest.mark.slow
def test_reproducing_replaces_its_own_figures_only(command, tmp_path, in_this_process):
    assert command("reproduce", "4", "--out", tmp_path)[0] == 0
    assert command("reproduce", "4", "--out", tmp_path)[0] == 0
    (tmp_path / "fig4.svg").write_text("<svg>redrawn</svg>")
    refused(command, tmp_path / "fig4.svg", "reproduce", "4", "--out", tmp_path)


def everything_in(path):
    if path.suffix != ".npz":
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:  # its text has four bytes to a letter
        return b"".join(archive.read(name) for name in archive.namelist()).replace(b"\0", b"")


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["secret client", os.fsdecode(b"secret caf\xe9")])
def test_what_people_share_names_no_folder(command, tmp_path, dataset, folder, in_this_process):
    (private := tmp_path / folder).mkdir()
    (shared := tmp_path / "shared").mkdir()
    traces = shutil.move(dataset, private / "secret set")
    (private / "mine.py").write_text("import beamroom\ndef solve(problem): return beamroom.solve(problem)")
    (private / "hall.toml").write_text("radio.model = 'paper'")
    solver = f"{private / 'mine.py'}:solve"
    scene = ("paper", "--traces", traces, "--set", "users=[{}]")
    assert command("run", *scene, "--slots", 2, "--solver", solver, "--out", shared / "r.h5")[0] == 0
    for suffix in (".html", ".mat", ".npz", ".csv"):
        assert command("export", shared / "r.h5", "--out", shared / f"r{suffix}")[0] == 0
    variants = ("--variant", private / "hall.toml", "--variant", f"solver={solver}")
    assert command("compare", *scene, *variants, *QUICK, "--out", shared / "a")[0] == 0
    assert command("sweep", *scene, "seed=1", "--solver", solver, *QUICK, "--out", shared / "b")[0] == 0
    for path in filter(Path.is_file, shared.rglob("*")):
        assert not re.search(f"secret|{tmp_path.name}".encode(), everything_in(path)), path.name

    moved = shutil.copytree(tmp_path, tmp_path.with_name(tmp_path.name + "-moved"))
    assert len(beamroom.open_scene(moved / "shared" / "r.h5").recording.traces) == 3
    shutil.rmtree(moved / folder)
    assert len(beamroom.open_scene(moved / "shared" / "r.h5").recording.traces) == 1


def test_an_export_drops_the_folders_that_an_earlier_release_stored(tmp_path):
    (traces := tmp_path / "gaze.csv").write_text(GAZE)
    beamroom.run(beamroom.open_scene("paper", traces=traces), 1, out=(path := tmp_path / "r.h5"))
    with h5py.File(path, "a") as file:
        stored = file.pop("scenario")[()].decode()
        file["scenario"] = stored.replace('"gaze.csv"', '"../secret/gaze.csv"')
        del file["audience"].attrs["trail"]
    beamroom.export(path, tmp_path / "r.mat")
    assert 'traces = "gaze.csv"' in scipy.io.loadmat(tmp_path / "r.mat")["scenario"].item()


def test_files_of_one_name_are_told_apart_by_one_folder():
    paths = ["/home/ana/v1/src/s.py:f", "/home/ana/v2/src/s.py:f", "C:\\work\\other.py:f", "fast"]
    assert short_names(paths) == ["v1/s.py:f", "v2/s.py:f", "other.py:f", "fast"]


def test_matlab_and_spreadsheets_count_users_alike(result):
    limiter = [frame.metrics.limiter for frame in beamroom.load_snapshot(result).frames]
    totals = [frame.solution.bitrate_mbps.sum(1) for frame in beamroom.load_snapshot(result).frames]
    for suffix in (".mat", ".csv"):
        beamroom.export(result, result.with_suffix(suffix))
    metrics = scipy.io.loadmat(result.with_suffix(".mat"), simplify_cells=True)["metrics"]
    rows = [line.split(",") for line in result.with_suffix(".csv").read_text().splitlines()]
    assert metrics["limiter"].tolist() == [float(row[4]) for row in rows if row[3] == "limiter"]
    assert metrics["limiter"].tolist() == [user + 1 for user in limiter]
    assert metrics["headset_mbps"] == pytest.approx(np.array(totals))
    assert [float(row[4]) for row in rows if row[3] == "headset_mbps"] == pytest.approx(np.ravel(totals))


@pytest.mark.slow
def test_a_solver_is_never_judged_on_weights_that_it_no_longer_has(tmp_path):
    (tmp_path / "weights_reader.py").write_text(f"import numpy\nSCALE = numpy.loadtxt({str(tmp_path / 'w.txt')!r})")
    (tmp_path / "mine.py").write_text(
        "import beamroom, weights_reader\n"
        "def solve(problem):\n"
        "    found = beamroom.solve(problem)\n"
        "    return beamroom.complete(problem, weights_reader.SCALE * found.beams, found.phases, found.common_share)"
    )
    solver = f"{tmp_path / 'mine.py'}:solve"
    served = []
    for scale in ("1", "0"):
        (tmp_path / "w.txt").write_text(scale)
        options = {"replicates": 2, "slots": 1, "workers": 1, "out": tmp_path / "ex", "solver": solver}
        [[cell]] = beamroom.sweep("paper", "seed", [1], **options).grid
        served += [cell.estimate("served").mean, beamroom.run("paper", 1, solver=solver)["served"]]
    assert served == [1, 1, 0, 0]


def test_a_run_says_what_it_took_by_default(command, tmp_path):
    (traces := tmp_path / "gaze.csv").write_text(GAZE)
    (empty := tmp_path / "empty.toml").touch()
    notes = " ".join(json.loads(command("run", empty, "--traces", traces, "--effort", "preview", "--json")[1])["notes"])
    assert "first 10 s of 60 s" in notes
    assert "lists no users, so 6" in notes
    assert beamroom.run("paper", 1)["notes"] == []


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".pdf", ".gif", ".mat"])
def test_a_limit_on_file_size_is_a_plain_error(result, suffix):
    out = result.with_suffix(suffix)
    done = subprocess.run(
        [sys.executable, "-B", "-m", "beamroom_gui", "export", result, "--out", out],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1] == f"beamroom: {out}: cannot write: file too large"
    assert "Traceback" not in done.stderr
    assert sorted(result.parent.iterdir()) == [result]

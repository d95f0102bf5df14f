import csv
import json
import os
import re
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
import scipy.stats

from beamroom import InputError, compare, load_results, open_scene, sweep
from beamroom.experiments.experiment import measure
from beamroom.experiments.parsing import parse_values, parse_variant
from beamroom.experiments.results import Cell
from beamroom.experiments.running import experiment_of
from beamroom.model.estimate import Estimate
from beamroom.papers.rate_splitting import figures

SMALL = {"replicates": 3, "slots": 2}


def without_times(results):
    return {key: {k: v for k, v in run.items() if "solve_ms" not in k} for key, run in results.figures.items()}


def journal_keys(folder):
    path = folder / "runs.jsonl"
    return re.findall(r'"key": "(\w+)"', path.read_text()) if path.exists() else []


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_intervals_are_students_and_differences_are_paired():
    first = np.random.default_rng(0).normal(100, 20, 7)
    estimate = Estimate.of(first).as_dict()
    expected = scipy.stats.ttest_1samp(first, 0).confidence_interval()
    assert estimate["low"] == pytest.approx(expected.low)
    assert estimate["high"] == pytest.approx(expected.high)

    def cell(utilities, served=1.0):
        return Cell("", None, {n: {"utility": u, "served": served} for n, u in enumerate(utilities)})

    assert cell(first + np.linspace(0.9, 1.1, 7)).verdict(cell(first)) == "better"
    assert cell(first + np.linspace(-1, 1.1, 7)).verdict(cell(first)) == "not distinguishable"
    assert cell(first + 50, served=0.8).verdict(cell(first)) == "serves fewer users"


def test_replicates_differ_in_seed_viewers_and_start_and_variants_share_them(dataset):
    scene = open_scene("arena", {"users": [{}, {"position_m": [2, 2, 1.7]}]}, traces=dataset)
    description, runs = experiment_of(
        scene, {"more": {"users": 3, "radio.power_dbm": 20}}, replicates=6, slots=3
    ).plan()
    base, more = ([runs[key] for key in keys] for keys in description["runs"])
    draws = [[(r.scene.scenario.seed, r.slots, tuple(r.scene.viewers[:2])) for r in each] for each in (base, more)]
    assert draws[0] == draws[1]
    assert all(len(set(column)) > 2 for column in zip(*draws[0], strict=True))
    for run in base:  # the traces that a worker is sent give the poses that the whole ones do
        whole = type(scene)(run.scene.scenario, scene.recording)
        for slot in run.slots:
            np.testing.assert_array_equal(run.scene.poses(slot).gaze_deg, whole.poses(slot).gaze_deg)


@pytest.mark.slow
def test_a_sweep_writes_its_figures_and_flags_and_replots_without_solving(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variant = "=SUM(1) $x$ <b>: scheme=unicast"
    arguments = ("sweep", "paper", "radio.power_dbm=-30,10,40", "--variant", variant.replace("=SUM", "@SUM"))
    status, out, _ = command(*arguments, "--replicates", 3, "--slots", 2, "--json")
    report = json.loads(out)
    assert status == 0
    assert [entry["flags"] for entry in report["results"][::2]] == [["outage"], [], ["saturated"]]
    assert [entry["verdict"] for entry in report["results"][1::2]][2] == "not distinguishable"
    folder = tmp_path / report["folder"]
    assert b"/MediaBox [ 0 0 252 " in (folder / "utility.pdf").read_bytes()
    assert "<image" not in (folder / "utility.svg").read_text()
    with (folder / "utility.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert float(rows[1]["mean"]) == report["results"][2]["utility"]["mean"]
    assert rows[3]["series"] == "'@SUM(1) $x$ <b>"

    monkeypatch.setattr("beamroom.common.jobs.run_job", None)
    assert command(*arguments, "--replicates", 3, "--slots", 2, "--json")[1] == out
    assert command("plot", folder, "--metric", "all", "--width-mm", 180)[0] == 0
    assert (folder / "time_at_target.svg").exists()


@pytest.mark.slow
def test_results_are_those_of_plain_runs_and_an_edited_solver_is_run_again(tmp_path):
    mine = tmp_path / "mine.py"
    out = tmp_path / "out"
    for scheme in ("rs", "unicast"):
        function = f"lambda problem: beamroom.solve(problem, scheme={scheme!r})"
        mine.write_text(f"import beamroom\nsolve = {function}\nsolve.takes_turns = True\n")
        ((fast, hers),) = compare("arena", solver=["fast", f"{mine}:solve"], out=out, **SMALL).grid
        assert (hers.difference(fast, "utility").mean == 0) == (scheme == "rs")
    assert len(journal_keys(out)) == 9
    runs = experiment_of("arena", solver=["fast", "ao"], **SMALL).plan()[1]
    assert fast.replicates[0]["utility"] == measure(next(iter(runs.values())))["utility"]


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_comparison_resumes_with_nothing_lost_or_repeated(tmp_path, stop):
    line = [sys.executable, "-m", "beamroom_gui", "compare", "--replicates=5", "--slots=3", f"--out={tmp_path}"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        wait_until(lambda: len(journal_keys(tmp_path)) >= 3)
        workers = psutil.Process(process.pid).children()
        if stop == signal.SIGINT:
            os.killpg(process.pid, stop)
        else:
            process.kill()
        said = process.communicate()[1]
    if stop == signal.SIGINT:
        assert process.returncode == 130
        assert "resume" in said
        assert "Traceback" not in said
    wait_until(lambda: not any(w.is_running() and w.status() != psutil.STATUS_ZOMBIE for w in workers))
    before = journal_keys(tmp_path)
    assert 0 < load_results(tmp_path).missing == 15 - len(before)
    with (tmp_path / "runs.jsonl").open("a") as file:
        file.write('\n{"ke')  # as if the power had failed during a write
    assert compare(replicates=5, slots=3, out=tmp_path).missing == 0
    after = journal_keys(tmp_path)
    assert after[: len(before)] == before
    assert len(after) == 15
    assert len(set(after)) == 15


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers, on this computer's loopback address."""
    dask = [sys.executable, "-m", "dask"]
    file = tmp_path / "scheduler.json"
    shared = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0", f"--scheduler-file={file}"]
    worker = ["worker", "--no-nanny", "--nthreads=1", f"--local-directory={tmp_path}"]
    processes = [
        subprocess.Popen([*dask, *role, *shared], stderr=subprocess.DEVNULL)
        for role in (["scheduler", "--port=0"], worker, worker)
    ]
    try:
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        yield json.loads(file.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_a_cluster_gives_identical_results_though_a_worker_is_killed(cluster, tmp_path, dataset):
    (address, workers) = cluster
    out = tmp_path / "far"
    line = ["sweep", "arena", "users=4:6", "--scheme=rs,noum", "--replicates=4", "--slots=2", f"--traces={dataset}"]
    with subprocess.Popen(
        [sys.executable, "-m", "beamroom_gui", *line, f"--scheduler={address}", f"--out={out}"]
    ) as job:
        wait_until(lambda: len(journal_keys(out)) >= 4)
        workers[0].kill()
        assert len(journal_keys(out)) < 24
    assert job.returncode == 0
    assert len(journal_keys(out)) == 24
    near = sweep(open_scene(traces=dataset), "users", np.arange(4, 7), scheme=["rs", "noum"], replicates=4, slots=2)
    assert without_times(load_results(out)) == without_times(near)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("20,25, 30", [20, 25, 30]),
        ("20 25;30", [20, 25, 30]),
        ("0:.3:0.1", [0, 0.1, 0.2, 0.3]),
        ("30:20:-5", [30, 25, 20]),
        (".5,1e-3", [0.5, 0.001]),
        ("[1, 2]", [1, 2]),
        ("[5,0,2],[0,5,2]", [[5, 0, 2], [0, 5, 2]]),
        ("glass,metal", ["glass", "metal"]),
    ],
)
def test_values_as_people_type_them(text, values):
    assert parse_values(text) == values


def test_variants_as_people_type_them():
    assert vars(parse_variant("big: irs.0.rows=128; solver=a.py:f")) == {
        "name": "big",
        "changes": {"irs.0.rows": 128, "solver": "a.py:f"},
    }
    assert parse_variant("irs=[]").name == "irs=[]"
    assert vars(parse_variant(r"C:\rooms\hall.toml"))["changes"] == {"scenario": r"C:\rooms\hall.toml"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("sweep", "arena", "radio.power=1,2"), "did you mean power_dbm"),
        (("sweep", "arena", "radio.power_dbm=0,5; 1,5"), "decimals with a point"),
        (("sweep", "arena", "users=2,300"), "at users = 300: users: must be a whole number from 1 to 256"),
        (("sweep", "arena", "seed=0:1e9"), "1 to 20,000 values"),
        (("sweep", "arena", "seed=1,1"), "listed twice"),
        (("compare", "--solver", "fast,ao-sdr"), "at most 160 elements"),
        (("compare", "--solver", "fast,missing.py:solve"), "missing.py: cannot read"),
        (("compare", "--replicates", 1), "at least 2"),
        (("compare", "--metric", "speed"), "no metric 'speed'"),
        (("compare", "--scheme", "rs"), "nothing to compare"),
        (("plot", "."), "no experiment.json"),
        (("reproduce", "13"), "no figure '13'"),
    ],
)
def test_bad_experiments_are_refused_before_any_work(command, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    status, _, err = command(*arguments)
    assert status == 2
    assert words in err
    assert not list(tmp_path.iterdir())


def test_a_folder_of_other_things_is_left_alone(tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(InputError, match="holds other things; choose another name"):
        compare(out=tmp_path)
    assert (tmp_path / "summary.csv").read_text() == "mine"


@pytest.mark.slow
def test_reproducing_makes_every_figure(command, tmp_path, dataset, monkeypatch, in_this_process):
    monkeypatch.setattr("beamroom.papers.rate_splitting.figures._EPISODES", 6)
    monkeypatch.setattr("beamroom.papers.rate_splitting.training.SEEDS", 1)
    for figure, claimed in {"6": [0, 100, 160], "7": [2, 8], "8": [4, 10], "12": [0, 0.01]}.items():
        monkeypatch.setitem(figures._SWEEPS, figure, (figures._SWEEPS[figure][0], claimed))
    out = tmp_path / "figures"
    status, printed, _ = command(
        "reproduce", "rate-splitting", "--traces", dataset, "--replicates", 2, "--slots", 1, "--out", out, "--json"
    )
    assert status == 0
    for number in range(4, 13):
        assert all((out / f"fig{number}.{kind}").stat().st_size for kind in ("pdf", "svg", "csv"))
    claims = {claim["claim"]: claim for claim in json.loads(printed)["claims"]}
    assert 30 < claims["sum-rate gain from 100 elements (%)"]["mean"] < 150
    assert len((out / "table3.csv").read_text().splitlines()) == 1 + 4 * 7
    at_once, in_turns = (claims[f"lead over unicast, {way} with 8 users (%)"] for way in ("fast thorough", "scheduled"))
    assert in_turns["published"] == at_once["published"]
    assert in_turns["mean"] < at_once["mean"] / 2

import json
import subprocess
import sys

import pytest


@pytest.mark.slow
def test_run_and_solve(command, dataset, tmp_path):
    arguments = ("run", "arena", "--traces", dataset, "--video", 10, "--slots", 3, "--set", "irs.0.rows=8")
    status, out, err = command(*arguments, "--out", tmp_path / "run.h5", "--json")
    figures = json.loads(out)
    assert status == 0
    assert figures["slots"] == 3
    assert figures["served"] == 1
    assert figures["audience"] == "nasrabadi2019, video 10"
    assert min(figures[key] for key in ("utility", "sum_rate", "common_rate", "solve_ms")) > 0
    assert "Viewers are reused" in err
    unicast = json.loads(command("solve", tmp_path / "run.h5", "--scheme", "unicast", "--json")[1])
    assert unicast["common_rate"] == 0
    assert unicast["utility"] < figures["utility"]


def test_a_run_without_traces_says_that_it_is_synthetic(command):
    assert "paper model, synthetic audience" in command("run", "paper", "--slots", 1)[1]


def test_links(command):
    users = json.loads(command("links", "arena", "--set", "irs=[]", "--json")[1])["users"]
    assert [user["irs_db"] for user in users] == [None] * 6
    assert f"{users[0]['direct_db']:.1f}" in command("links")[1]


def test_traces(command, dataset):
    lines = command("traces", dataset, "--video", 2, "--viewer", 2, "--csv")[1].splitlines()
    assert lines[0] == "viewer,time_s,longitude_deg,latitude_deg"
    assert lines[21] == "2,1.000000,45.0000,5.0000"
    report = json.loads(command("traces", dataset, "--json")[1])
    assert report["videos"] == ["2", "10"]
    assert [viewer["name"] for viewer in report["viewers"]] == ["AAA", "BBB", "CCC"]


def test_what_traces_prints_reads_back(command, dataset, tmp_path):
    printed = command("traces", dataset, "--csv")[1]
    (tmp_path / "plain.csv").write_text(printed)
    assert command("traces", tmp_path / "plain.csv", "--csv")[1] == printed


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "nowhere.toml"], "nowhere.toml: no such file"),
        (["rnu"], "the commands are run, solve"),
        (["run", "--set", "radio.power=3"], "radio.power: unknown key; did you mean power_dbm?"),
        (["run", "--set", "seed"], "KEY=VALUE"),
        (["run", "--slots", 0], "slots: must be from 1"),
        (["run", "--video", 18], "no traces are given"),
        (["run", "--traces", "nowhere"], "nowhere: no such file or folder"),
        (["run", "--out", "nowhere/run.h5"], "nowhere/run.h5: cannot write: no such file"),
        (["solve", "nowhere.h5"], "nowhere.h5: cannot read: no such file"),
    ],
)
def test_bad_input_exits_2_with_one_line(command, arguments, words):
    status, out, err = command(*arguments)
    assert status == 2
    assert out == ""
    assert err.count("\n") == 1
    assert words in err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], "numba PySide6 numpy"), (["run", "--slots", "1"], "torch cvxpy PySide6 pandas vtkmodules")],
)
def test_heavy_libraries_load_only_when_needed(arguments, unwanted):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "beamroom_gui", *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    assert not {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()} & set(unwanted.split())


@pytest.mark.slow
def test_bench_with_turns(command, monkeypatch):
    monkeypatch.setattr("beamroom.benchmarks.turns._ROOMS", [("same-gaze", 2)])
    report = json.loads(command("bench", "turns", "lifted", "--slots", 1, "--json")[1])
    (row,) = report["turns"]
    assert 0 < row["tdma_share"] <= row["unicast_share"] < 1
    assert [0.7 < row["share"] < 1.1 for row in report["lifted"]] == [True, True]


@pytest.mark.slow
def test_bench(command, monkeypatch):
    monkeypatch.setattr("beamroom.benchmarks.solver.SETS", ["paper-10mw"])
    report = json.loads(command("bench", "solver", "bits", "--slots", 2, "--json")[1])
    (row,) = report["solver"]
    assert row["served"] == 1
    assert row["live_share"] <= 1
    assert row["plain_share"] == pytest.approx(row["live_share"], abs=0.05)
    assert report["bits"][0]["1_bit_share"] < report["bits"][0]["4_bit_share"]

"""The objectives, the schemes and the lifted solvers, through the commands."""

import json

import pytest

SMALL = ("--set", "irs.0.rows=4", "--set", "irs.0.columns=4", "--set", "radio.turns=8", "--set", "radio.subbands=2")
BRIEF = ("--replicates", 2, "--slots", 1, "--workers", 1)


@pytest.mark.parametrize(
    ("scheme", "objective"), [("tdma", "fair"), ("multicast", "max-min"), ("noum", "max-min"), ("rs", "fair")]
)
def test_a_run_is_stored_with_its_turns_and_scores_as_it_was_reported(command, tmp_path, scheme, objective):
    how = ("--scheme", scheme, "--objective", objective, "--json")
    status, out, err = command("run", "arena", "--slots", 2, *SMALL, *how, "--out", tmp_path / "run.h5")
    assert status == 0, err
    figures = json.loads(out)
    assert (figures["scheme"], figures["objective"], figures["lifted"]) == (scheme, objective, False)
    assert 1 <= figures["turns"] <= 8
    scored = json.loads(command("score", tmp_path / "run.h5", "--json")[1])
    assert scored["violations"] == []
    solved = json.loads(command("solve", tmp_path / "run.h5", *how)[1])
    for name in ("turns", "utility", "fair_quality_mbps", "lowest_quality_mbps"):
        assert scored[name] == pytest.approx(figures[name])
        assert solved[name] == pytest.approx(figures[name])


@pytest.mark.parametrize(("objective", "row"), [("fair", "Geometric mean of quality"), ("max-min", "Lowest quality")])
def test_the_summary_shows_what_was_maximised(command, objective, row):
    printed = command("run", "arena", "--slots", 1, *SMALL, "--objective", objective)[1]
    assert f"objective {objective}" in printed
    assert row in printed


@pytest.mark.slow
def test_objectives_and_schemes_are_compared(command, tmp_path):
    listed = ("--objective", "fair,max-min", "--scheme", "tdma,multicast", "--metric", "lowest-quality-mbps")
    status, out, err = command("compare", "arena", *SMALL, *BRIEF, *listed, "--out", tmp_path / "out", "--json")
    assert status == 0, err
    entries = {entry["variant"]: entry for entry in json.loads(out)["results"]}
    assert set(entries) == {"fair, tdma", "fair, multicast", "max-min, tdma", "max-min, multicast"}
    assert entries["fair, tdma"]["common_rate"]["mean"] == 0
    assert entries["fair, tdma"]["turns"]["mean"] > 1
    assert entries["fair, multicast"]["common_rate"]["mean"] > 0
    assert (tmp_path / "out/lowest_quality_mbps.pdf").exists()


@pytest.mark.slow
def test_an_experiment_flags_the_solvers_that_were_lifted(command, tmp_path, in_this_process):
    out = command("compare", "arena", *SMALL, *BRIEF, "--solver", "fast,ao", "--out", tmp_path / "out", "--json")[1]
    assert ["lifted" in entry["flags"] for entry in json.loads(out)["results"]] == [False, True]

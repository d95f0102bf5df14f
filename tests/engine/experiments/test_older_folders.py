"""An experiment's folder in the form of version 0.1.0, whose figures are written by hand."""

import json
import shutil
from pathlib import Path

import pytest

from beamroom import InputError, load_results, plot
from beamroom.experiments.folder import begin

FIXTURE = Path(__file__).parents[2] / "fixtures/experiment-1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURE, tmp_path / "older")


def remove_from_runs(folder, name):
    journal = folder / "runs.jsonl"
    entries = [json.loads(line) for line in journal.read_text().strip().splitlines()]
    for entry in entries:
        del entry["figures"][name]
    journal.write_text("\n".join(map(json.dumps, entries)))


def test_it_opens_whole():
    results = load_results(FIXTURE)
    assert results.missing == 0
    (rs, unicast), (stronger, _) = results.grid
    assert rs.estimate("utility").mean == 66
    assert rs.difference(unicast, "utility").mean == 24
    assert rs.verdict(unicast) == "better"
    assert stronger.value == 20
    assert stronger.estimate("worst_user_mbps").mean == 8.5


def test_it_plots_without_the_metrics_that_it_lacks(command, folder):
    status, out, _ = command("plot", folder, "--metric", "utility,mean_headset_mbps")
    assert status == 0
    assert "Utility" in out
    assert "Headset" not in out
    assert [path.name for path in folder.glob("*.svg")] == ["utility.svg"]


@pytest.mark.parametrize("metric", ["sum_rate", "served", "saturated", "longest_outage_slots"])
def test_any_metric_may_be_lacking(folder, metric):
    remove_from_runs(folder, metric)
    results = plot(folder, [metric, "utility"])
    assert results.table([metric, "utility"]) == load_results(FIXTURE).table(["utility"])
    assert results.report()["results"][0][metric]["mean"] is None
    assert f",{metric}," not in (folder / "summary.csv").read_text()


def test_a_run_without_a_length_is_damaged(folder):
    remove_from_runs(folder, "slots")
    with pytest.raises(InputError, match="damaged"):
        load_results(folder)


def test_its_runs_of_one_turn_are_not_replaced_by_runs_of_several(folder):
    old = load_results(folder).description

    def with_radio(**keys):
        return old | {"scenario": old["scenario"] | {"radio": old["scenario"].get("radio", {}) | keys}}

    with pytest.raises(InputError, match="another scenario"):
        begin(folder, with_radio(turns=64, subbands=8), None)
    assert begin(folder, with_radio(turns=1, subbands=1), None).results

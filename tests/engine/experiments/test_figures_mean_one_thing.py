"""Headset totals, the worst user, and intervals that stay within what a figure can be."""

import csv
import json
import math
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest
from matplotlib.figure import Figure

from beamroom import compare, load_snapshot, open_scene, play, plot, run
from beamroom.experiments.results import Cell
from beamroom.io.snapshot import save_snapshot
from beamroom.model.estimate import Estimate
from beamroom.model.metrics import FRACTION, METRICS
from beamroom.papers.studies.scores import Scores
from beamroom.planning.draws import Design, scored
from beamroom.playback.history import History
from beamroom.playback.snapshot import Snapshot
from beamroom.plotting import figures
from beamroom.plotting.chart import Chart, Point
from beamroom.plotting.looks import user_tag
from beamroom.solvers.settings import Settings

FIXTURES = Path(__file__).parents[2] / "fixtures"


def cell_of(**figures_by_replicate):
    runs = zip(*figures_by_replicate.values(), strict=True)
    return Cell("", None, {n: dict(zip(figures_by_replicate, each, strict=True)) for n, each in enumerate(runs)})


def test_a_headset_gets_the_sum_of_its_tiles():
    frames = list(play("arena", 3))
    totals = np.array([frame.solution.bitrate_mbps.sum(1) for frame in frames])
    np.testing.assert_allclose([frame.metrics.headset_mbps for frame in frames], totals)
    summary = run("arena", 3)
    assert summary["headset_mbps"] == pytest.approx(totals.mean(0))
    assert summary["mean_headset_mbps"] == pytest.approx(totals.mean())
    assert summary["worst_headset_mbps"] == pytest.approx(totals.mean(0).min())


def test_the_worst_user_has_the_lowest_mean_and_not_the_lowest_of_each_draw():
    taking_turns = cell_of(user_bitrate_mbps=[[1, 8], [9, 4]], headset_mbps=[[9, 32], [81, 16]])
    steady = cell_of(user_bitrate_mbps=[[6, 3], [6, 3]])
    assert taking_turns.estimate("worst_user_mbps").mean == 5
    assert taking_turns.estimate("worst_headset_mbps").mean == 24
    assert taking_turns.difference(steady, "worst_user_mbps").mean == 2


def test_planning_and_experiments_name_the_worst_user_as_a_run_does(in_this_process):
    *_, (drawn,) = scored([Design(open_scene("arena"), Settings())], range(6))
    entries = compare("arena", scheme=["rs", "unicast"], replicates=4, slots=1, workers=1).report()["results"]
    for entry in (drawn.report(["worst_user_mbps", "worst_headset_mbps"]), *entries):
        for worst, by_user in (("worst_user_mbps", "user_bitrate_mbps"), ("worst_headset_mbps", "headset_mbps")):
            assert entry[worst]["mean"] == pytest.approx(min(user["mean"] for user in entry[by_user]))


def test_an_interval_stops_at_the_ends_of_its_range():
    served = cell_of(served=[1, 1, 1, 0.5]).estimate("served")
    assert served.as_dict() == pytest.approx({"mean": 0.875, "low": 0.4772, "high": 1}, abs=1e-4)
    assert str(served) == "0.88 (0.48 to 1.00)"
    assert served.in_percent().text(0, "%") == "88% (48 to 100)"
    assert str(Estimate.of([0.5, 0.52, 0.48], FRACTION)) == "0.500 ± 0.050"
    assert Estimate.of([0.5], FRACTION).as_dict() == {"mean": 0.5, "low": None, "high": None}
    gap = cell_of(served=[1, 0]).difference(cell_of(served=[0, 0.5]), "served")
    assert gap.low == -1
    assert gap.high == 1
    assert gap.sign == 0


def test_a_tile_stops_at_the_top_of_the_ladder_and_an_outage_at_the_length_of_a_run():
    cell = cell_of(bitrate_mbps=[12, 3], top_tile_mbps=[12, 12], longest_outage_slots=[0, 7], slots=[8, 8])
    for metric, top in (("bitrate_mbps", 12), ("longest_outage_slots", 8)):
        assert cell.estimate(metric).low == 0
        assert cell.estimate(metric).high == top
    may_be_negative = [name for name, metric in METRICS.items() if metric.range.least == -math.inf]
    assert may_be_negative == ["utility", "p5_utility", "fair_quality_mbps", "lowest_quality_mbps"]


@pytest.mark.parametrize("draw", [figures._lines, figures._grouped_bars, figures._named_bars])
def test_error_bars_are_drawn_to_the_interval(draw):
    estimate = Estimate.of([1, 1, 1, 0.5], FRACTION)
    axes = Figure().subplots()
    draw(axes, Chart("x", "y", {"a": [Point(1, estimate)]}))
    ((bar,),) = (lines.get_segments() for lines in axes.collections)
    along = 0 if draw is figures._named_bars else 1
    assert bar[:, along] == pytest.approx([estimate.low, 1])


def test_a_studys_shares_stay_shares():
    scores = Scores("a study", None, {"score": "Reward", "hit_rate": "Hit rate"}, "ours", "2 draws")
    scores.add("ours", [{"score": np.array([1.0, 0]), "hit_rate": np.array([1.0, 0.2])}])
    scores.add("theirs", [{"score": np.array([0.0, 0]), "hit_rate": np.array([0.0, 0.4])}])
    assert {(row["low"], row["high"]) for row in scores.chart("hit_rate").rows()} == {(0, 1)}
    assert scores.difference("ours", "theirs", "hit_rate").as_dict()["low"] == -1
    assert scores.estimate("ours").low < -1


@pytest.mark.slow
def test_an_experiment_from_before_headset_totals_still_plots(tmp_path, in_this_process):
    results = compare("same-gaze", scheme=["rs", "unicast"], replicates=2, slots=2, workers=1, out=tmp_path)
    assert results.table(["utility", "mean_headset_mbps"])[0][1] == "Headset bitrate (Mbps)"
    entries = [json.loads(line) for line in (tmp_path / "runs.jsonl").read_text().split("\n") if line]
    for entry in entries:
        for name in ("headset_mbps", "mean_headset_mbps", "worst_headset_mbps", "p5_headset_mbps", "top_tile_mbps"):
            del entry["figures"][name]
    (tmp_path / "runs.jsonl").write_text("\n".join(map(json.dumps, entries)))
    older = plot(tmp_path, ["utility", "worst_headset_mbps"])
    assert older.table(["mean_headset_mbps", "utility"]) == results.table(["utility"])
    with (tmp_path / "summary.csv").open() as file:
        assert {row["metric"] for row in csv.DictReader(file)} == {name for name in METRICS if "headset" not in name}


def test_a_stored_snapshot_gains_its_headset_totals():
    snapshot = load_snapshot(FIXTURES / "snapshot-1.h5")
    curve = snapshot.history().curves["headset_mbps"]
    for frame in snapshot.frames:
        assert frame.metrics.headset_mbps == pytest.approx(frame.solution.bitrate_mbps.sum(1))
        assert curve[frame.slot] == pytest.approx(frame.metrics.headset_mbps)


def test_totals_are_derived_for_slots_whose_frames_were_not_kept(tmp_path):
    frames = list(play("arena", 4))
    history = History(frames[0].scene, frames[0].settings)
    for frame in frames:
        history.record(frame)
    save_snapshot(replace(Snapshot.of(history, 3), frames=frames[3:]), tmp_path / "older.h5", channels=False)
    with h5py.File(tmp_path / "older.h5", "r+") as file:
        del file["view/headset_mbps"]
    reopened = load_snapshot(tmp_path / "older.h5").history()
    np.testing.assert_allclose(reopened.curves["headset_mbps"], history.curves["headset_mbps"])


def test_a_users_number_never_reads_as_a_count():
    (frame,) = play("same-gaze", 1)

    def tag_of_the_last(users, unserved):
        served = np.arange(users) < users - unserved
        return user_tag(replace(frame.metrics, served=served, headset_mbps=np.full(users, 41.6)), users - 1)

    assert tag_of_the_last(12, 1) == "User 12 in outage"
    assert tag_of_the_last(12, 9) == "#12 out"
    assert tag_of_the_last(3, 0) == "#3: 42 Mbps"

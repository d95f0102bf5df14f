"""Glitches: what counts as one, their figures in each interface, and their causes."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

import beamroom
from beamroom.cli import make_app
from beamroom.link_budget.glitch_causes import Kind, glitch_cause
from beamroom.link_budget.glitch_list import glitches_among
from beamroom.model.glitches import Glitch, GlitchFigures, Symptom, Viewing, symptoms_of
from beamroom.model.metrics import FIGURES
from beamroom.model.metrics.percentiles import Quantile, QuantileByUser, fifth_of
from beamroom.playback.history import History
from beamroom.scenario import ONE_TURN_ONE_BAND
from beamroom.simulation.frames import simulate
from beamroom.simulation.viewing import frame_symptoms
from beamroom.solvers.settings import Settings

TARGET = "video.headset_target_mbps"
SLOTS = 16
FLAGS = np.array([[1, 1, 0, 1, 0, 0], [0, 0, 0, 1, 1, 1], [0, 0, 0, 0, 0, 0]], bool)


class Slot:
    """All that the glitch metrics read."""

    def __init__(self, in_glitch, viewing):
        self.in_glitch, self.viewing = in_glitch, viewing


def gathered(name, flags, slots=None, **viewing):
    metric = FIGURES[name]
    gatherer = metric.gather()
    for slot, column in zip(slots or range(flags.shape[1]), flags.T, strict=True):
        gatherer.add(metric.measure(Slot(column, Viewing(slot, **{"slot_s": 0.1} | viewing))))
    return gatherer.figure()


def test_each_symptom():
    requests = np.array([[True, True]] * 6 + [[False, False]])
    served = np.array([True, False, True, True, True, True, False])
    headset_mbps = np.array([10, 0, 5, 10, 10, 8, 0.0])
    planned_mbps = np.array([[5, 5], [0, 0], [5, 5], [5, 5], [5, 5], [4, 4], [0, 0.0]])
    viewing = Viewing(headset_target_mbps=10, missed_view=np.array([0, 0, 0, 0.05, 0.04, 0, 0]))
    found = [Symptom(each).label for each in symptoms_of(requests, planned_mbps, served, headset_mbps, viewing)]
    assert found == ["none", "unserved", "lost tiles", "missed view", "none", "under target", "none"]


def test_figures_count_runs_of_slots():
    expected = GlitchFigures(glitches_per_minute=100, longest_glitch_s=0.3, time_in_glitch=1 / 3)
    assert GlitchFigures.of(FLAGS, 0.1) == pytest.approx(expected)
    assert [gathered(name, FLAGS) for name in GlitchFigures._fields] == pytest.approx(expected)
    assert gathered("user_glitches_per_minute", FLAGS) == pytest.approx([200, 100, 0])


def test_slots_that_do_not_follow_each_other_are_not_timed():
    with_a_gap = [0, 1, 2, 3, 7, 8]
    for name in ("glitches_per_minute", "longest_glitch_s"):
        assert gathered(name, FLAGS, with_a_gap) is None
        assert gathered(name, FLAGS, slot_s=None) is None
    assert glitches_among(np.array(with_a_gap), FLAGS.T)[-2:] == [Glitch(1, range(3, 4)), Glitch(1, range(7, 9))]


def test_short_excerpts_give_the_rate_of_the_whole():
    flags = (np.arange(6001) % 100 < 60)[None]  # six glitches in a minute, each longer than an excerpt
    rates = [gathered("glitches_per_minute", flags[:, at : at + 21], is_excerpt=True) for at in range(0, 6000, 20)]
    assert np.mean(rates) == pytest.approx(6 + 0.6)
    assert gathered("glitches_per_minute", flags[:, :1], is_excerpt=True) is None


def test_a_percentile_of_a_long_run_is_close_in_flat_memory():
    values = np.random.default_rng(0).lognormal(4, 1, (20_000, 2))
    overall, by_user = Quantile(0.05), QuantileByUser(0.05)
    for row in values:
        overall.add(row)
        by_user.add(row)
    assert overall.figure() == pytest.approx(fifth_of(values), rel=0.005)
    assert by_user.figure() == pytest.approx([fifth_of(column) for column in values.T], rel=0.005)
    assert len(overall._counts[0]._values) <= 4096


@pytest.fixture(scope="module")
def scene():
    return beamroom.open_scene("arena", {**ONE_TURN_ONE_BAND, TARGET: 55})


@pytest.fixture(scope="module")
def result(scene, tmp_path_factory):
    path = tmp_path_factory.mktemp("glitches") / "run.h5"
    return path, beamroom.run(scene, SLOTS, out=path)


def test_every_interface_agrees(scene, result, tmp_path):
    path, figures = result
    printed = CliRunner().invoke(make_app(), ["glitches", str(path), "--json", "--out", str(tmp_path / "list.csv")])
    listed = json.loads(printed.stdout)
    assert listed == beamroom.glitches(scene, SLOTS)
    assert len(listed["glitches"]) == round(figures["glitches_per_minute"] * 6 * figures["duration_s"] / 60) > 0
    assert max(glitch["length_s"] for glitch in listed["glitches"]) == figures["longest_glitch_s"]
    for report in (listed, beamroom.score(path)):
        assert [report[name] for name in GlitchFigures._fields] == pytest.approx(
            [figures[name] for name in GlitchFigures._fields]
        )
    with (tmp_path / "list.csv").open() as file:
        assert [row["cause"] for row in csv.DictReader(file)] == [glitch["cause"] for glitch in listed["glitches"]]

    beamroom.export(path, tmp_path / "run.npz")
    with np.load(tmp_path / "run.npz") as arrays:
        mbps = arrays["metrics/headset_mbps"]
        assert (arrays["metrics/in_glitch"] == (mbps.round(6) < 55)).all()
    assert beamroom.score(tmp_path / "run.npz") == beamroom.score(path)
    assert figures["p5_headset_mbps"] == pytest.approx(fifth_of(mbps))


def test_a_new_target_keeps_the_history_and_any_other_edit_empties_it(scene):
    history = History(scene, Settings())
    for slot in (0, 1, 2, 9):
        history.record(simulate(scene, slot, Settings()))
    assert history.glitches.stretch == range(3)
    stricter = beamroom.open_scene(scene, {TARGET: 80})
    history.rebase(stricter, Settings(), 0)
    assert (history.glitches.symptoms[:, 9] == frame_symptoms(simulate(stricter, 9, Settings()))).all()
    assert history.glitches.symptoms[:, 9].any()
    assert not history.glitches.symptoms[:, 3:9].any()
    assert history.frames[9].scene == stricter
    history.rebase(beamroom.open_scene(stricter, {"radio.power_dbm": 20}), Settings(), 0)
    assert not history.glitches.seen.any()
    assert not history.glitches.symptoms.any()


def standing(x, y, longitude=180.0):
    """A user who faces the station, unless they are turned."""
    return {"position_m": [x, y, 1.6], "gaze_deg": [longitude, 0]}


def frame_of(changes):
    """User 1 is 6 m from a low station, with a bitrate that a clear path carries and a blocked one does not."""
    room = {
        "room": {"size_m": [10, 10, 3]},
        "base_station": {"position_m": [1, 5, 1.5], "antennas": 8},
        "irs": [],
        "obstacles": [],
        "audience.walk_mps": 0,
        "audience.heading_deg": 0,
        "users": [standing(7, 5), standing(3, 8), standing(4, 2), standing(8, 8)],
        "radio.power_dbm": 15,
        TARGET: 30,
    }
    return simulate(beamroom.open_scene("arena", room | changes), 0, Settings())


def test_a_clear_path_has_no_glitch():
    assert glitch_cause(frame_of({}), 0) is None


@pytest.mark.parametrize(
    ("changes", "kind", "name"),
    [
        ({"users.0.gaze_deg": [0, 0], "radio.bounces": 0}, Kind.OWN_HEAD, "their own head"),
        ({"users.2.position_m": [6, 5, 1.8]}, Kind.USER, "user 3's body"),
        (
            {"partitions": [{"from_m": [5, 3], "to_m": [5, 7], "material": "concrete"}]},
            Kind.WALL,
            "a wall (partition 1)",
        ),
        ({"obstacles": [{"centre_m": [5, 5, 1.5], "size_m": [1, 2, 3]}]}, Kind.OBSTACLE, "obstacle 1"),
        ({"video.window_ms": 0.5}, Kind.AIRTIME, "airtime"),
        ({TARGET: 1000}, Kind.LADDER, "bitrate ladder"),
    ],
)
def test_the_cause_is_what_was_changed(changes, kind, name):
    assert glitch_cause(frame_of(changes), 0)[:2] == (kind, name)


def test_a_handover_is_named():
    stations = [{"position_m": [1, 5, 2.5]}, {"position_m": [9, 5, 2.5]}]
    frame = frame_of({"base_station": stations, TARGET: 1000})
    network = replace(frame.links.network, in_handover=np.arange(4) == 0)
    frame = replace(frame, links=replace(frame.links, network=network))
    assert [glitch_cause(frame, user).kind for user in (0, 1)] == [Kind.HANDOVER, Kind.LADDER]


def test_a_missed_prediction_is_named():
    scene = beamroom.open_scene("arena", {**ONE_TURN_ONE_BAND, "video.lookahead_ms": 3000})
    frames = (simulate(scene, slot, Settings()) for slot in range(40, 400, 40))
    frame = next(frame for frame in frames if frame.missed_view.max() > 0.05)
    assert glitch_cause(frame, int(frame.missed_view.argmax())).kind is Kind.PREDICTION

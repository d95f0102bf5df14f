"""Files with turns and sub-bands."""

import csv
import json
from dataclasses import replace

import h5py
import numpy as np
import pytest
import scipy.io

from beamroom import InputError, export, load_snapshot, read_problems, score
from beamroom.io.replay import open_result
from beamroom.io.snapshot import save_snapshot
from beamroom.playback import history
from beamroom.simulation.frames import conclude, set_up
from made_turns import ALLOWED, GROUPS, played, scheduled
from support import gaussian, random_problem


@pytest.fixture
def result(tmp_path):
    save_snapshot(played(lifted=True), tmp_path / "run.h5")
    return tmp_path / "run.h5"


def test_the_layout_has_room_for_the_fullest_slot(result):
    expected = {
        "problem/direct": ("T B N Nt", (3, 4, 3, 4)),
        "problem/irs_user": ("T B N L", (3, 4, 3, 128)),
        "problem/bs_irs": ("T B L Nt", (3, 4, 128, 4)),
        "current/direct": ("B N Nt", (4, 3, 4)),
        "solution/turn_share": ("T K", (3, 5)),
        "solution/beams": ("T K B Nt S+1", (3, 5, 4, 4, 4)),
        "solution/beam_user": ("T K S", (3, 5, 3)),
        "solution/listens": ("T K N", (3, 5, 3)),
        "solution/phases": ("T K L", (3, 5, 128)),
    }
    with h5py.File(result) as file:
        assert {name: (file[name].attrs["axes"], file[name].shape) for name in expected} == expected
        assert file["problem"].attrs["turns"] == ALLOWED
        assert file["problem"].attrs["turn_gap_s"] == pytest.approx(10e-6)
        assert file["solution/listens"].dtype == bool
        assert file["solution/beam_user"][0].tolist() == [[0, -1, -1], [1, -1, -1], [2, -1, -1], [-1] * 3, [-1] * 3]
        assert np.count_nonzero(file["solution/turn_share"], axis=1).tolist() == [3, 1, 5]


def test_unused_turns_take_no_room(tmp_path):
    slots = [[[0, 1, 2]]] * 9 + [[[turn % 3] for turn in range(ALLOWED)]]
    save_snapshot(played(1, slots=slots, **{"irs.0.rows": 64, "irs.0.columns": 64}), tmp_path / "a.h5", channels=False)
    with h5py.File(tmp_path / "a.h5") as file:
        assert file["solution/phases"].shape == (10, ALLOWED, 4096)
        assert file["solution/phases"].id.get_storage_size() == (9 + ALLOWED) * 4096 * 8


def test_a_file_widens_for_a_slot_that_comes_after_its_first_buffer(tmp_path, monkeypatch):
    monkeypatch.setattr("beamroom.io.writer._BUFFER_BYTES", 1)
    save_snapshot(snapshot := played(), tmp_path / "a.h5")
    assert_same_frames(load_snapshot(tmp_path / "a.h5").frames, snapshot.frames)


def assert_same_frames(read, written):
    """A frame that is read back has just the turns and beams that are used."""
    for found, frame, groups in zip(read, written, GROUPS, strict=True):
        turns, streams = len(groups), max(map(len, groups))
        np.testing.assert_array_equal(found.solution.beams, frame.solution.beams[:turns, ..., : streams + 1])
        np.testing.assert_array_equal(found.solution.beam_user, frame.solution.beam_user[:turns, :streams])
        for name in ("turn_share", "listens", "phases", "common_share", "common_parts"):
            if (array := getattr(frame.solution, name)) is not None:
                np.testing.assert_array_equal(getattr(found.solution, name), array[:turns], name)
        for name, value in vars(frame.metrics).items():
            if name == "lost":  # which is not stored
                continue
            if value is None:
                assert getattr(found.metrics, name) is None
            else:
                np.testing.assert_allclose(getattr(found.metrics, name), value, 1e-9, err_msg=name)


@pytest.mark.parametrize("channels", [True, False])
@pytest.mark.parametrize(("subbands", "scheme"), [(1, "rs"), (4, "rs"), (4, "noum")])
def test_a_result_reads_back_and_is_feasible(tmp_path, subbands, scheme, channels):
    save_snapshot(snapshot := played(subbands, scheme), tmp_path / "a.h5", channels)
    assert_same_frames(load_snapshot(tmp_path / "a.h5").frames, snapshot.frames)
    report = score(tmp_path / "a.h5")
    assert report["violations"] == []
    assert (report["turns"], report["lifted"]) == (3, False)
    assert report["sum_rate"] == pytest.approx(np.mean([frame.metrics.sum_rate for frame in snapshot.frames]))


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".npz", ".mat"])
@pytest.mark.parametrize(
    "options",
    [{}, {"subbands": 1}, {"scheme": "noum"}, {"irs": []}, {"slots": GROUPS[:1]}, {"slots": GROUPS[1:2] * 2}],
    ids=["whole", "one band", "noum", "no IRS", "one slot", "one turn used"],
)
def test_an_export_scores_as_its_result_does(tmp_path, suffix, options):
    save_snapshot(played(lifted=True, **options), result := tmp_path / "a.h5", channels=False)
    assert export(result, out := tmp_path / f"a{suffix}") == []
    assert score(out) == score(result) == score(result, out)


@pytest.mark.parametrize("name", ["a.h5", "a.npz", "a.mat"])
@pytest.mark.parametrize("turns", [0, 1])
def test_a_result_may_have_no_private_beams_and_even_no_turns(tmp_path, name, turns):
    snapshot = played(slots=[[[0, 1, 2]]] * 2)
    frames = []
    for frame in snapshot.frames:
        full = frame.solution
        bare = replace(
            full,
            beams=full.beams[..., :1],
            beam_user=full.beam_user[:, :0],
            turn_share=turns * full.turn_share,
            served=bool(turns) & full.served,
            bitrate_mbps=turns * full.bitrate_mbps,
            utility=turns * full.utility,
        )
        frames.append(conclude(*set_up(frame.scene, frame.settings, frame.slot), bare)[0])
    save_snapshot(replace(snapshot, frames=frames), tmp_path / "a.h5", channels=False)
    if name != "a.h5":
        export(tmp_path / "a.h5", tmp_path / name)
    report = score(tmp_path / name)
    assert (report["violations"], report["turns"], report["served"]) == ([], turns, turns)


def test_an_export_replays_with_its_turns(result, tmp_path):
    export(result, tmp_path / "a.mat")
    replay = open_result(tmp_path / "a.mat")
    assert_same_frames(replay.frames, load_snapshot(result).frames)
    save_snapshot(replay, tmp_path / "again.h5")
    again, first = score(tmp_path / "again.h5"), score(result)
    timed = {name for name in first if "glitch" in name or name == "duration_s"} - {
        "time_in_glitch"
    }  # bare channels have no clock
    assert again == first | dict.fromkeys(timed)


def test_the_summaries_say_the_turns_and_the_lifting(command, result, tmp_path):
    report = json.loads(command("score", result, "--json")[1])
    assert report["turns"] == 3
    assert report["lifted"] is True
    printed = " ".join(command("score", result)[1].split())
    assert "turns 3 in a window" in printed
    assert "lifted the solver knows one turn and one band" in printed
    export(result, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert [row["value"] for row in rows if row["metric"] == "turns"] == ["3", "1", "5"]
    assert [row["value"] for row in rows if row["metric"] == "lifted"] == ["1"] * 3


@pytest.mark.slow
def test_a_page_lists_the_turns_of_its_slot(tmp_path):
    save_snapshot(played(lifted=True, irs=[]), result := tmp_path / "run.h5")
    export(result, tmp_path / "a.html", slot=1)
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "fast (lifted)" in page
    assert "<th>Turns in a window</th>" in page
    assert "<tr><td>1</td><td>100.0</td><td>1–3</td><td>1–3</td></tr>" in page
    export(result, tmp_path / "a.html", slot=2)
    assert "<tr><td>3</td><td>19.9</td><td>2, 3</td><td>none</td></tr>" in (tmp_path / "a.html").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("source", ["run.h5", "replay.h5"])
def test_an_animation_takes_slots_with_any_number_of_turns(result, tmp_path, source):
    export(result, tmp_path / "a.npz")
    save_snapshot(open_result(tmp_path / "a.npz"), tmp_path / "replay.h5")
    assert export(tmp_path / source, tmp_path / "a.gif", width=300, shade="common-share") == []


@pytest.mark.parametrize("read", [score, load_snapshot])
@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("listens", None, "/solution/listens is missing"),
        ("beam_user", None, "/solution/beam_user is missing"),
        ("listens", np.ones((3, 4, 3)), r"/solution/listens has the shape \(3, 4, 3\)"),
        ("beams", np.ones((3, 5, 4, 4)), r"should have \(3, 5, 4, 4, 4\)"),
        ("turn_share", np.full((3, 5), np.nan), "turn_share.* NaN"),
        ("beam_user", np.full((3, 5, 3), 0.5), "beam_user.* number"),
    ],
)
def test_damaged_turns_are_named(result, read, name, value, words):
    with h5py.File(result, "r+") as file:
        del file["solution"][name]
        if value is not None:
            file["solution"][name] = value
    with pytest.raises(InputError, match=f"run.h5: .*{words}"):
        read(result)


def wideband(seed, subbands=3, **sizes):
    problem = random_problem(seed, turns=4, turn_gap_s=1e-5, bitrates_mbps=np.array([0.001, 1]), **sizes)
    random = np.random.default_rng(seed)
    hops = {name: getattr(problem, name) for name in ("direct", "irs_user", "bs_irs")}
    return replace(problem, **{name: hop * gaussian(random, subbands, 1, 1) for name, hop in hops.items()})


def save_variables(path, problems, solutions=(), slots_last=False, **others):
    """As people do, with the axes of length 1 left out."""
    constants = ("power_w", "noise_w", "bandwidth_hz", "window_s", "tile_s", "kappa", "bitrates_mbps", "turns")
    found = {name: getattr(problems[0], name) for name in (*constants, "turn_gap_s")} | others
    of_a_solution = ("beams", "phases", "common_share", "private_share", "bitrate_mbps", "turn_share", "beam_user")
    by_slot = ((problems, ("direct", "irs_user", "bs_irs", "requests")), (solutions, (*of_a_solution, "listens")))
    for parts, names in by_slot:
        for name in names if parts else ():
            found[name] = np.stack([getattr(part, name) for part in parts], -1 if slots_last else 0).squeeze()
    scipy.io.savemat(path, found)
    return path


@pytest.mark.parametrize(("slots", "slots_last"), [(2, False), (2, True), (1, False)])
@pytest.mark.parametrize("elements", [0, 16])
def test_own_channels_and_schedules(tmp_path, slots, slots_last, elements):
    problems = [wideband(seed, users=5, elements=elements) for seed in range(slots)]
    solutions = [scheduled(problem, [[0, 1], [2], [3, 4]]) for problem in problems]
    stated = {"subbands": 3} if slots == 1 else {}  # which would otherwise pass for slots
    path = save_variables(tmp_path / "a.mat", problems, solutions, slots_last, **stated)
    for found, expected in zip(read_problems(path), problems, strict=True):
        for name, value in vars(expected).items():
            np.testing.assert_array_equal(getattr(found, name), value, name)
    report = score(path)
    assert (report["feasible"], report["turns"]) == (True, 3)


def test_a_schedule_with_too_many_turns_is_infeasible(tmp_path):
    problems = [wideband(seed) for seed in range(2)]
    solutions = [scheduled(problem, [[0], [1], [2], [3]]) for problem in problems]
    (broken,) = score(save_variables(tmp_path / "a.mat", problems, solutions, turns=3))["violations"]
    assert broken["constraint"] == "no more turns than allowed"


@pytest.mark.parametrize(
    ("others", "words"),
    [
        ({"subbands": 2}, "with B = 2"),
        ({"subbands": 2.5}, "subbands: should be a whole number"),
        ({"turns": 0}, "turns: should be a whole number"),
        ({"turn_share": [0.5, 0.5]}, "no variable beams"),
    ],
)
def test_wrong_turns_and_subbands_are_refused_by_name(tmp_path, others, words):
    with pytest.raises(InputError, match=words):
        score(save_variables(tmp_path / "a.mat", [wideband(0), wideband(1)], **others))


def test_the_history_keeps_fewer_frames_when_they_have_more_turns(result, monkeypatch):
    three, one, five = frames = load_snapshot(result).frames
    assert history.frame_bytes(five) - history.frame_bytes(three) > 2 * one.solution.phases.nbytes
    monkeypatch.setattr(history, "_FRAME_BYTES", 2 * history.frame_bytes(five))
    for frame, expected in ((five, 2), (one, 2 * history.frame_bytes(five) // history.frame_bytes(one))):
        kept = history.History(frame.scene, frame.settings)
        for slot in [*range(10), 9, 9]:
            kept.record(replace(frame, slot=slot))
        assert list(kept.frames) == list(range(10 - expected, 10))
    assert [frame.slot for frame in load_snapshot(result).frames] == [frame.slot for frame in frames[:2]]

"""Pose logs as headsets and trackers write them. Every log is synthetic, and holds the same four poses."""

import json
import os
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from beamroom import InputError, load_scenario, open_dataset, open_scene, run, save_scenario
from beamroom.scenario import Audience
from beamroom.video.formats.format import AmbiguousTraces
from beamroom.video.sphere import to_degrees, to_vectors

TIMES = np.array([0, 0.25, 0.5, 0.75])
YAW, PITCH, ROLL = np.array([[5, -20, -45, -80], [3, 12, -25, 30], [0, 4, -6, 8]], float)
TRUE = np.column_stack((TIMES, YAW, PITCH))
POSITION = np.tile([0.3, 1.6, -0.4], (4, 1))


def turned(order, *angles):
    return Rotation.from_euler(order, np.column_stack(angles), degrees=True)


UNITY = turned("YXZ", YAW, -PITCH, ROLL).as_quat()
OPENGL = turned("YXZ", -YAW, PITCH, ROLL).as_quat()
Z_UP = turned("ZYX", -YAW, -PITCH, ROLL).as_quat()
UNREAL = turned("ZYX", YAW, -PITCH, ROLL).as_quat()
OPENCV = turned("YXZ", YAW, PITCH, ROLL).as_quat()
# A camera's x, y and z are right, down and ahead.
CAMERA = (Rotation.from_quat(Z_UP) * Rotation.from_matrix([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])).as_quat()
W_FIRST = [3, 0, 1, 2]
NANOSECONDS = [1_700_000_000_500_000_000 + 250_000_000 * n for n in range(4)]


def log(header, *columns, separator=","):
    def cells(value):
        return [f"{part:.5f}" if isinstance(part, float) else str(part) for part in np.atleast_1d(value)]

    rows = [separator.join(cell for value in row for cell in cells(value)) for row in zip(*columns, strict=True)]
    return "\n".join([header, *rows]).lstrip("\n") + "\n"


def parts(prefix, letters):
    return ",".join(prefix.format(letter) for letter in letters)


def tuples(values):
    return ["(" + ", ".join(f"{part:.5f}" for part in row) + ")" for row in values]


def records(**columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def load(folder, text, name="log_1.csv", **options):
    (folder / name).write_text(text)
    return open_dataset(folder / name, Audience(**options)).load()


def assert_true(recording):
    (trace,) = recording.traces.values()
    np.testing.assert_allclose(np.column_stack((trace.time_s, trace.degrees)), TRUE, atol=0.01)


TUM = log("# ground truth\n# timestamp tx ty tz qx qy qz qw", TIMES + 1.3e9, POSITION, CAMERA, separator=" ")
EUROC = (
    f"#timestamp, {parts('p_RS_R_{} [m]', 'xyz')}, {parts('q_RS_{} []', 'wxyz')}, {parts('v_RS_R_{} [m s^-1]', 'xyz')}"
)
QUEST = f"{parts('LeftTouchOrientation{}', 'WXYZ')},{parts('HeadOrientation{}', 'WXYZ')},time"
LOGS = {
    "tum": (TUM, "z-up-camera"),
    "euroc": (log(EUROC, NANOSECONDS, POSITION, CAMERA[:, W_FIRST], POSITION), "z-up-camera"),
    "ros1": (
        log(f"%time,field.header.seq,{parts('field.pose.orientation.{}', 'xyzw')}", NANOSECONDS, range(4), Z_UP),
        "z-up",
    ),
    "ros2": (
        log(
            f"header.stamp.sec,header.stamp.nanosec,{parts('pose.pose.orientation.{}', 'xyzw')}",
            *zip(*(divmod(stamp, 10**9) for stamp in NANOSECONDS), strict=True),
            Z_UP,
        ),
        "z-up",
    ),
    "quest": (log(QUEST, Z_UP, OPENGL[:, W_FIRST], TIMES), "opengl"),
    "ovr": (log(f"Time,{parts('CenterEyeAnchor.rotation.{}', 'xyzw')}", TIMES, UNITY), "unity"),
    "unreal": (log(f"GameTime,{parts('Quat{}', 'XYZW')}", TIMES, UNREAL), "unreal"),
    "opencv": (log("t,qx,qy,qz,qw", TIMES, OPENCV), "opencv"),
    "unity euler": (log(f"time,{parts('eulerAngles.{}', 'xyz')}", TIMES, -PITCH % 360, YAW % 360, ROLL % 360), "unity"),
    "opengl euler": (log(f"time,{parts('{}Rot', 'xyz')}", TIMES, PITCH, -YAW, ROLL), "opengl"),
    "z-up euler": (log(f"time,{parts('r{}_rad', 'xyz')}", TIMES, *np.radians([ROLL, -PITCH, -YAW])), "z-up"),
    "tuples": (log("time\tposition\trotation", TIMES, tuples(POSITION), tuples(UNITY), separator="\t"), "unity"),
    "bare tuples": (log("time,headPos,headRot", TIMES, tuples(POSITION), tuples(UNITY)), "unity"),
    "numbered": (log("time,q0,q1,q2,q3", TIMES, UNITY[:, W_FIRST]), "unity"),
    "head and gaze": (log("time,gaze_yaw,gaze_pitch,qx,qy,qz,qw", TIMES, PITCH, YAW, UNITY), "unity"),
    "two that agree": (log("time,qx,qy,qz,qw,yaw,pitch", TIMES, OPENGL, YAW, PITCH), None),
    "with a velocity": (log("time,vx,vy,vz,qx,qy,qz,qw", TIMES, POSITION, UNITY), "unity"),
    "steps": (log("dt,rawYaw,rawPitch", [0.25] * 4, YAW, PITCH), None),
    "two separators": (log("time, yaw, pitch", TIMES, YAW, PITCH, separator="\t"), None),
    "json": (json.dumps(records(t=TIMES, rotation=UNITY.tolist())), "unity"),
    "json, w first": (json.dumps(records(t=TIMES, quat=OPENGL[:, W_FIRST].tolist())), "opengl"),
    "json lines": ("\n".join(map(json.dumps, records(t=TIMES, head=records(yaw=YAW, pitch=PITCH)))), None),
    "json, nested": (json.dumps({"app": "a", "frames": records(time=TIMES, yaw=YAW, pitch=PITCH)}, indent=1), None),
    "json columns": (json.dumps({"time": TIMES.tolist(), "yaw": YAW.tolist(), "pitch": PITCH.tolist()}), None),
}


@pytest.mark.parametrize("name", LOGS)
def test_the_usual_logs(tmp_path, name):
    text, axes = LOGS[name]
    assert_true(load(tmp_path, text, axes=axes))


@pytest.mark.parametrize(
    "stamps",
    [
        "2031-05-06T23:59:59.5Z|2031-05-06T23:59:59.75Z|2031-05-07T00:00:00Z|2031-05-07T01:00:00.25+01:00",
        "06/05/2031 11:59:59.500 PM|06/05/2031 11:59:59.750 PM|07/05/2031 12:00:00.000 AM|07/05/2031 12:00:00.250 AM",
        "6 May 2031 00:10:00.0|6 May 2031 00:10:00.25|6 May 2031 00:10:00.5|6 May 2031 00:10:00.75",
        "47000.5|47000.500002894|47000.500005787|47000.500008681",
        "14:07:59:500|14:07:59:750|14:08:00:000|14:08:00:250",
        "00:00.00|00:00.25|00:00.50|00:00.75",
        "1700000000000|1700000000250|1700000000500|1700000000750",
    ],
)
def test_dates_and_times_of_day(tmp_path, stamps):
    assert_true(load(tmp_path, log("timestamp,yaw,pitch", stamps.split("|"), YAW, PITCH)))


BARE = log("", TIMES, POSITION, UNITY)
BOTH = log("time,yaw,pitch,qx,qy,qz,qw", TIMES, YAW, -PITCH, UNITY)


@pytest.mark.parametrize(
    ("text", "key", "answer", "words"),
    [
        (BARE, "columns", "time,x,y,z,qx,qy,qz,qw", "8 columns need names"),
        (BARE, "columns", "time=1,qx=5,qy=6,qz=7,qw=8", "no header"),
        (log("", TIMES, np.tile([0, 1, 0], (4, 1)), UNITY), "columns", "t - - - qx qy qz qw", "no header"),
        (log("at,turn,nod", 1e3 * TIMES, YAW, PITCH), "columns", "time_ms=at,yaw=Turn,pitch=nod", "are at, turn, nod"),
        (log("time,yaw,Yaw,pitch", TIMES, ROLL, YAW, PITCH), "columns", "yaw=Yaw", "could be the yaw"),
        (log("FrameIndex,qx,qy,qz,qw", range(7, 11), UNITY), "frame_rate", 4, "'FrameIndex' counts frames"),
        (log("yaw,pitch", YAW, PITCH), "frame_rate", 4, "needs a frame rate"),
        (BOTH, "orientation", "quaternion", "disagree"),
        (log("time,yaw,pitch", TIMES, YAW, 90 - PITCH), "pitch_from", "top", "level at 90"),
        (log("time,yaw,pitch", TIMES, YAW, 90 + PITCH), "pitch_from", "bottom", "level at 90"),
    ],
)
def test_each_question_can_be_answered(tmp_path, command, text, key, answer, words):
    with pytest.raises(AmbiguousTraces, match=words) as asked:
        load(tmp_path, text, axes="unity")
    assert asked.value.key == key
    assert_true(load(tmp_path, text, axes="unity", **{key: answer}))

    option = "--" + key.replace("_", "-")
    assert option in str(asked.value)
    _, out, _ = command("traces", tmp_path / "log_1.csv", "--axes", "unity", option, answer, "--csv")
    np.testing.assert_allclose(np.loadtxt(out.splitlines()[1:], delimiter=",")[:, 1:4], TRUE, atol=0.01)

    scene = open_scene("arena", {"audience.axes": "unity", f"audience.{key}": answer}, traces=tmp_path / "log_1.csv")
    save_scenario(scene.scenario, tmp_path / "room.toml")
    assert_true(open_scene(load_scenario(tmp_path / "room.toml")).recording)


def test_a_quaternion_whose_order_cannot_be_told_is_asked_about(tmp_path):
    text = log("time,q0,q1,q2,q3", TIMES, CAMERA[:, W_FIRST])
    with pytest.raises(InputError, match=r"--quaternion-order xyzw\|wxyz"):
        load(tmp_path, text, axes="z-up-camera")
    assert_true(load(tmp_path, text, axes="z-up-camera", quaternion_order="wxyz"))


def two_viewers(second_after_s, interleaved):
    time_s = np.arange(12) / 10
    rows = np.stack([np.column_stack((time_s + n * second_after_s, 70 * n + 9 * time_s, 0 * time_s)) for n in (0, 1)])
    return log("time,yaw,pitch", (rows.swapaxes(0, 1) if interleaved else rows).reshape(-1, 3))


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (log("t,qx,qy,qz,qw", TIMES, UNITY / 2), {}, "not rotations: their length runs from 0.5"),
        (log("t,qx,qy,qz,qw", TIMES, UNITY * [[1], [1], [3], [1]]), {}, "line 4: .* not rotations"),
        (log("t,vx,vy,vz", TIMES, POSITION), {}, "may be a velocity"),
        (two_viewers(0, True), {}, "add a column named viewer"),
        (two_viewers(0, False), {}, "add a column named viewer"),
        (two_viewers(0.01, True), {}, "add a column named viewer"),
        (two_viewers(0.33, True), {}, "add a column named viewer"),
        ("t,yaw,pitch\n0,5,10,25,3,5\n", {}, "line 2: .*decimal commas"),
        ("t,yaw,pitch\n10:15:00,20,3\nlater,30,4\n", {}, "line 3: t should be a time"),
        ("time_ms;yaw;pitch\n1.000;20;3\n1.020;21;3\n1.040;22;3\n", {}, "separators between thousands"),
        (BARE, {"columns": "time,yaw,pitch"}, "3 names for 8 columns"),
        (BOTH, {"columns": "yaw=heading"}, "'heading' is not the title"),
        (BOTH, {"columns": "spin=yaw"}, "'spin' is not a name"),
        (BOTH, {"orientation": "direction"}, "it has no direction"),
        ('[{"t": 0, "yaw": 1,\n"pitch": }]', {}, "line 2: not valid JSON"),
    ],
)
def test_what_is_refused_names_its_cause(tmp_path, text, options, words):
    with pytest.raises(InputError, match=words):
        load(tmp_path, text, axes="unity", **options)


def test_a_few_bad_quaternions_are_dropped_and_told_of(tmp_path):
    quaternions = np.tile(UNITY[0], (20, 1))
    quaternions[5] *= 0.5
    quaternions[6] = 0
    recording = load(tmp_path, log("t,qx,qy,qz,qw", np.arange(20) / 10, quaternions), axes="unity")
    assert len(recording.traces[0].time_s) == 18
    assert recording.notes == ("Dropped 1 quaternion of a length far from 1.",)


def test_a_clock_that_restarts_early_is_not_taken_for_a_second_viewer(tmp_path):
    time_s = np.concatenate((np.arange(15) / 50 + 0.01, np.arange(200) / 50))
    recording = load(tmp_path, log("time,yaw,pitch", time_s, [170] * 15 + [20] * 200, [0] * 215))
    assert recording.traces[0].degrees[:, 0] == pytest.approx([20] * 200)


def test_six_unnamed_numbers_are_not_taken_for_a_dataset(tmp_path):
    with pytest.raises(InputError, match=r"--format corbillon2017\|table"):
        load(tmp_path, log("", TIMES, range(4), UNITY))


GAP = log("time,yaw,pitch", [0, 0.1, 0.2, 9, 9.1], [10, 20, 30, 150, 160], [0] * 5)


def test_a_gap_holds_the_last_pose_in_a_part_of_the_trace_and_in_a_stored_result(tmp_path):
    trace = load(tmp_path, GAP).traces[0]
    assert to_degrees(trace.at(np.array([0.15, 1, 8.99, 9, 9.05])))[:, 0] == pytest.approx([25, 30, 30, 150, 155])
    assert to_degrees(trace.between(3, 5).at(np.array([4.0])))[0, 0] == pytest.approx(30)
    run(open_scene("same-gaze", {"users": [{}]}, traces=tmp_path / "log_1.csv"), 1, out=tmp_path / "result.h5")
    (tmp_path / "log_1.csv").unlink()
    assert open_scene(tmp_path / "result.h5").poses(50).gaze_deg[0, 0] == pytest.approx(30)


def test_slow_but_even_samples_have_no_gap(tmp_path):
    recording = load(tmp_path, log("time,yaw,pitch", [0, 2, 4], [0, 40, 80], [0] * 3))
    assert recording.notes == ()
    assert to_degrees(recording.traces[0].at(np.array([1.0])))[0, 0] == pytest.approx(20)


@pytest.mark.parametrize("output", [[], ["--csv"], ["--json"]])
def test_notes_on_skipped_files_gaps_and_positions_are_shown(tmp_path, command, output):
    (tmp_path / "pier").mkdir()
    (tmp_path / "pier/a.csv").write_text(GAP)
    (tmp_path / "pier/b.csv").write_text(log("time,x,y,z,yaw,pitch", TIMES, POSITION, YAW, PITCH))
    (tmp_path / "pier/hand.csv").write_text(log("time,x,y,z", TIMES, POSITION))
    (tmp_path / "origin.json").write_text('{"rotation": [0, 0, 0, 1]}')
    (tmp_path / "people.csv").write_text("name,age\na,30\n")
    dataset = open_dataset(tmp_path)
    assert list(dataset.videos) == ["pier"]
    assert dataset.load().viewers == 2
    status, out, err = command("traces", tmp_path, *output)
    assert status == 0
    for words in ("Skipped 3 files", "origin.json, people.csv, hand.csv", "8.8 s", "positions are not replayed"):
        assert words in out + err
    assert "pier" not in " ".join(dataset.load().notes)


def test_a_folder_of_tables_without_headers_asks_for_the_columns(tmp_path):
    for name in ("a_1.csv", "b_1.csv"):
        (tmp_path / name).write_text(BARE)
    with pytest.raises(InputError, match="--columns"):
        open_dataset(tmp_path)
    assert open_dataset(tmp_path, Audience(axes="unity", columns="t,x,y,z,qx,qy,qz,qw")).load().viewers == 2


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such names")
def test_names_that_are_not_utf_8(tmp_path, command):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    (folder / os.fsdecode(b"ren\xe9.csv")).write_text(GAP)
    (folder / os.fsdecode(b"r\xe9sum\xe9.txt")).write_text("Notes.\n")
    recording = open_dataset(folder).load(folder.name)
    assert recording.video == "caf\\xe9"
    assert recording.traces[0].name == "ren\\xe9"
    assert "r\\xe9sum\\xe9.txt" in recording.notes[0]
    status, out, _ = command("traces", folder, "--json")
    assert status == 0
    assert json.loads(out)["videos"] == ["caf\\xe9"]


@pytest.mark.parametrize(
    ("file", "azimuth", "polar"),
    [
        ("David_MMSys_18/sampled_dataset/sea/0", 180 + YAW, 90 - PITCH),
        ("Fan_NOSSDAV_17/sampled_dataset/sea/user21", 180 + YAW, 90 + PITCH),
        ("renamed/sampled_dataset/coaster/user21", 180 + YAW, 90 + PITCH),
        ("Xu_PAMI_18/sampled_dataset/sea/0", 180 - YAW, 90 - PITCH),
        ("Nguyen_MM_18/sampled_dataset/6/0", YAW, 90 - PITCH),
    ],
)
def test_each_source_of_the_sampled_datasets_has_its_own_signs(tmp_path, file, azimuth, polar):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(log("", TIMES, to_vectors(azimuth, 90 - polar)))
    for path in (tmp_path, (tmp_path / file).parent, tmp_path / file):
        assert_true(open_dataset(path).load())

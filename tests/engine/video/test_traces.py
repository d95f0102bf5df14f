import csv

import numpy as np
import pytest

from beamroom import InputError, open_dataset, open_scene
from beamroom.scenario import Audience
from beamroom.video.sphere import angle_between_deg, to_degrees, to_vectors
from beamroom.video.synthetic import synthetic_gaze
from support import write_nasrabadi

CLEAN = "viewer,time,yaw,pitch\n1,0,170.5,10\n1,0.5,-170.5,-20.25\n2,0,30,0\n2,0.5,40,5\n2,1,50,5\n"


def load(folder, text, name="heads.csv", **options):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return open_dataset(folder / name, Audience(**options)).load()


def samples(recording):
    return [np.column_stack((t.time_s, t.degrees)).round(4).tolist() for t in recording.traces.values()]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,,\n  \n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("-", "−"),
        CLEAN.rstrip(),
        CLEAN.upper(),
        "# " + CLEAN.replace(",", " "),
        CLEAN.replace(",", " ").replace("time", "time (s)").replace("yaw", "yaw [deg]"),
        CLEAN.replace("2,0,", "viewer,time,yaw,pitch\n2,0,"),
        CLEAN.replace("2,0,", "2,3600,").replace("2,0.5", "2,3600.5").replace("2,1,", "2,3601,"),
        CLEAN + "Total,2,120.5,-0.25\n",
        CLEAN.replace("pitch\n", "pitch\n,s,deg,deg\n"),
        "Head tracking, 3 May\n\n" + CLEAN,
        CLEAN.replace("2,0,", "# second run\n2,0,"),
        CLEAN.replace("viewer,time,yaw,pitch", "User ID,Time (s),Yaw (°),Pitch [°]").encode("cp1252"),
        "\n".join(",".join(f'"{cell}"' for cell in line.split(",")[::-1]) for line in CLEAN.splitlines()),
        CLEAN.replace(",0.5,", ",500,").replace("2,1,", "2,1000,").replace("time", "time_ms"),
        "viewer,time,yaw,pitch\n2,1,50,5\n1,0.5,189.5,-20.25\n2,0.5,40,5\n1.0,0,170.5,10\n2,0,30,0\n",
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    expected = [[[0, 170.5, 10], [0.5, -170.5, -20.25]], [[0, 30, 0], [0.5, 40, 5], [1, 50, 5]]]
    assert samples(load(tmp_path, text)) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "line 1: found no header"),
        ("viewer,time,yaw\n1,0,3\n", "line 1: the header has no column for pitch"),
        ("viewer,time,yaw,pitch\n", "no rows of numbers"),
        ("title\n" + CLEAN.replace("40", "forty"), "line 6: yaw should be a number, not 'forty'"),
        (CLEAN.replace("40", "inf"), "line 5: yaw should be a number"),
        (CLEAN.replace("170.5,10", "170,5,10"), "line 2: it has more than 4 cells"),
        (CLEAN.replace("-170.5,-20.25", "-170,5,-20,25"), "line 3: it has more than 4 cells"),
        (CLEAN.replace("2,0.5", ",0.5"), "line 5: the viewer is missing"),
        (CLEAN.replace("2,0.5", '"2,0.5'), "line 5: a quotation mark is never closed"),
        ("time,yaw,pitch,Yaw\n0,10,0,20\n", "both 'yaw' and 'Yaw' could be the yaw"),
        ("time,yaw,pitch\n0,1.5,0.2\n1,3,0.1\n", "radians; choose with --angle-unit"),
        ("time,yaw,pitch\n" + "".join(f"{11 * i},50,0\n" for i in range(99)), "steps of 11.*--time-unit"),
        ("user id time yaw pitch\n1 0 50 0\n", "line 2: it has 4 cells between spaces, where 5"),
        ("time,x,y,z\n0,0.1,1.7,0.2\n", "x, y, z are not of unit length"),
        ("time,qx,qy,qz,qw\n0,0,0,0,1\n", "--axes"),
        ("time,yaw,pitch\n" + "".join(f"{i % 50},50,0\n" for i in range(150)), "line 52: the time goes back"),
    ],
)
def test_a_bad_table_is_named_with_the_line_and_the_cause(tmp_path, text, words):
    with pytest.raises(InputError, match=f"heads.csv: .*{words}"):
        load(tmp_path, text)


HALF = np.sqrt(0.5)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("t,yaw,pitch\n0,1.5707963,0.5235988", {"angle_unit": "rad"}, (90, 30)),
        ("t,yaw_rad,pitch_rad\n0,1.5707963,0.5235988", {}, (90, 30)),
        ("t,yaw,pitch\n[s],[rad],[rad]\n0,1.5707963,0.5235988", {}, (90, 30)),
        ("t,yaw,pitch\n0,90,30", {"flip_yaw": True, "flip_pitch": True}, (-90, -30)),
        ("t,yaw,pitch\n0,10,100", {"pitch_from": "horizon"}, (-170, 80)),
        (f"t,qx,qy,qz,qw\n0,0,{HALF},0,{HALF}", {"axes": "unity"}, (90, 0)),
        (f"t,qx,qy,qz,qw\n0,0,{HALF},0,{HALF}", {"axes": "opengl"}, (-90, 0)),
        ("t,QW,QX,QY,QZ\n0,0.7,0,0,0.7", {"axes": "z-up"}, (-90, 0)),
        ("t,dir_x,dir_y,dir_z\n0,1,1,0", {"axes": "unity"}, (90, 45)),
        (f"t,x,y,z\n0,0,{HALF},-{HALF}", {"axes": "opengl"}, (0, 45)),
    ],
)
def test_units_and_axes(tmp_path, text, options, expected):
    assert samples(load(tmp_path, text, **options))[0][0][1:] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("times", "kept", "note"),
    [
        ([0, 1, 1, 2], [0, 1, 2], "1 sample with a repeated time"),
        ([33, 33, 0, 1, 2, 3, 34, 35], [0, 1, 2, 3, 34, 35], "2 samples on a stale or restarted clock"),
        ([0, 1, 2, 0.5, 1.5, 2.5, 3], [0, 0.5, 1.5, 2.5, 3], "2 samples on a stale"),
        ([1, 2, 3, 4, 5, 6, 7, 0], [1, 2, 3, 4, 5, 6, 7], "1 sample on a stale"),
        ([0, "", 2], [0, 2], "1 sample with a missing value, first at line 3"),
        ([1.7e9, 1.7e9 + 1], [0, 1], "wall-clock"),
    ],
)
def test_cleaning_says_what_it_dropped(tmp_path, times, kept, note):
    (trace,) = load(tmp_path, "time,yaw,pitch\n" + "".join(f"{t},50,0\n" for t in times)).traces.values()
    assert trace.time_s.tolist() == kept
    assert note in "; ".join(trace.notes)


def test_a_row_of_units_may_repeat_the_names_units_but_not_contradict_them(tmp_path):
    (path := tmp_path / "heads.csv").write_text("time_ms,yaw_deg,pitch\nms,deg,deg\n0,10,2\n500,20,4\n")
    trace = open_dataset(path).load().traces[0]
    assert trace.time_s.tolist() == [0, 0.5]
    np.testing.assert_allclose(trace.degrees, [[10, 2], [20, 4]])
    path.write_text("time_ms,yaw_deg,pitch\ns,deg,deg\n0,10,2\n500,20,4\n")
    with pytest.raises(InputError, match="line 2: the unit s stands under 'time_ms'"):
        open_dataset(path).load()


def test_a_cut_last_line_is_dropped(tmp_path):
    trace = load(tmp_path, CLEAN + "2,1.5,6").traces[1]
    assert trace.time_s[-1] == 1
    assert trace.notes == ("dropped line 7, which is cut short",)


def test_interpolation_goes_over_the_seam_and_holds_at_the_ends(tmp_path):
    trace = load(tmp_path, "time,yaw,pitch\n1,160,0\n2,-120,0\n").traces[0]
    longitudes = to_degrees(trace.at(np.array([0, 1.125, 1.5, 9])))[:, 0]
    assert longitudes == pytest.approx([160, 170, -160, -120])


def test_a_table_with_several_videos(tmp_path):
    (tmp_path / "all.csv").write_text("video,user,t,yaw,pitch\nb,1,0,10,0\na,1,0,20,0\na,1,1,30,0\n")
    dataset = open_dataset(tmp_path / "all.csv")
    assert list(dataset.videos) == ["a", "b"]
    assert samples(dataset.load("B")) == [[[0, 10, 0]]]


def test_a_nasrabadi_folder(dataset):
    (dataset / "Traces/CCC/CCC_10.csv").rename(dataset / "Traces/CCC/CCC_10 .csv")
    found = open_dataset(dataset)
    assert found.format.name == "nasrabadi2019"
    assert list(found.videos) == ["2", "10"]
    gaze = open_scene(traces=dataset, video=10).poses(20).gaze_deg
    np.testing.assert_allclose(gaze, [(20, -30), (-40, -30), (90, -30)] * 2, atol=1e-3)
    with pytest.raises(InputError, match="no video '7'; its videos are 2, 10"):
        found.load("7")


def test_one_damaged_file_in_a_folder_is_named(dataset):
    (dataset / "Traces/BBB/BBB_2.csv").write_text("oops\n")
    with pytest.raises(InputError, match=r"BBB_2\.csv: line 1: expected rows of 8 numbers"):
        open_dataset(dataset).load("2")


def test_reuse_and_ended_traces_are_said(dataset):
    write_nasrabadi(dataset / "Traces/BBB/BBB_2.csv", 0, 0, seconds=2)
    scene = open_scene(traces=dataset)
    assert scene.notes(0) == ["Viewers are reused for 3 of 6 users, which overstates shared tiles."]
    assert "ended for users 2, 5" in scene.notes(40)[1]


def test_real_samples_match_their_expected_values(datasets, command):
    with (datasets / "expected.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert rows
    for row in rows:
        video = ["--video", row["video"]] if row["video"] else []
        status, out, _ = command("traces", datasets / row["file"], "--viewer", row["viewer"], "--csv", *video)
        table = np.loadtxt(out.splitlines()[1:], delimiter=",")
        _, time_s, *angles = table[np.abs(table[:, 1] - float(row["time_s"])).argmin(), :4]
        expected = to_vectors(float(row["longitude_deg"]), float(row["latitude_deg"]))
        assert status == 0, row
        assert time_s == pytest.approx(float(row["time_s"]), abs=1e-4), row
        assert angle_between_deg(to_vectors(*angles), expected) < 0.2, row


def movement(directions, step_s):
    """How spread out and how restless an audience is, from (viewers, times, 3) unit vectors."""
    speed = angle_between_deg(directions[:, 1:], directions[:, :-1]) / step_s
    latitude = to_degrees(directions)[..., 1]
    return {
        "spread_deg": float(angle_between_deg(directions, np.roll(directions, 1, 0)).mean()),
        "off_centre_deg": float(angle_between_deg(directions, np.array([1.0, 0, 0])).mean()),
        "latitude_sd_deg": float(latitude.std()),
        "median_speed_deg_s": float(np.median(speed)),
        "mean_speed_deg_s": float(speed.mean()),
    }


def test_the_synthetic_audience_moves_like_the_real_one(datasets):
    times = np.arange(0, 59, 0.1)
    dataset = open_dataset(datasets / "nasrabadi2019")
    real = [movement(np.stack([t.at(times) for t in dataset.load(v).traces.values()]), 0.1) for v in ("18", "26")]
    for name, value in movement(synthetic_gaze(9, list(range(200)), times), 0.1).items():
        assert value == pytest.approx((real[0][name] + real[1][name]) / 2, rel=0.06), name


def test_any_format_can_be_mirrored(dataset):
    scene = open_scene("arena", {"audience.flip_pitch": True}, traces=dataset)
    assert scene.poses(10).gaze_deg[0] == pytest.approx((10, -5), abs=1e-3)

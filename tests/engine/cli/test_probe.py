import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from beamroom import InputError, open_scene, probe
from beamroom.common import progress
from beamroom.io.points import MAX_POINTS, read_points

REFERENCE_ROOMS = Path(__file__).parents[4] / "shared" / "rooms"
PLACES = [[5, 5, 1.5], [8, 9, 3.5], [1, 2, 1.7]]
FREE_DB = 20 * np.log10(299_792_458 / 60e9 / (4 * math.pi * np.linalg.norm(np.subtract(PLACES, (5, 5, 3.5)), axis=1)))


@pytest.fixture
def room(tmp_path):
    """Free space between the station and `PLACES`."""
    path = tmp_path / "room.toml"
    path.write_text(
        "radio = { bounces = 0, diffraction = false, power_dbm = 10 }\n"
        "obstacles = [{ centre_m = [8, 2, 1], size_m = [1, 1, 2], loss_db = 300 }]"
    )
    return path


@pytest.fixture
def table(tmp_path):
    def write(text):
        (tmp_path / "survey.csv").write_text(text, "utf-8")
        return tmp_path / "survey.csv"

    return write


def measuring(title, values):
    return f"x_m,y_m,z_m,{title}\n" + "".join(f"{x},{y},{z},{v}\n" for (x, y, z), v in zip(PLACES, values, strict=True))


def test_gains_are_those_of_free_space_and_odd_points_are_named(command, room, table):
    points = table("x_m,y_m,z_m\n5,5,1.5\n1,2,\n12,2,1\n8,2,1\n5,5,4\n")
    status, printed, notes = command("probe", room, points, "--json")
    assert status == 0
    assert json.loads(printed)["gain_db"] == pytest.approx([FREE_DB[0], FREE_DB[2], None, None, None])
    assert "height of 1.7 m: line 3." in notes
    assert "no gain: lines 4 and 6." in notes
    assert "Inside obstacle 1: line 5." in notes


@pytest.mark.parametrize(
    ("title", "options", "written"),
    [
        ("rssi", [], lambda gain: gain + 10),
        ("Signal (dBm)", [], lambda gain: gain + 10),
        ("measured_db", [], lambda gain: gain),
        ("Path loss [dB]", [], lambda gain: -gain),
        ("walk 2", ["--measured=Walk 2", "--measured-unit=dbm"], lambda gain: gain + 10),
    ],
)
def test_bias_and_spread(command, room, table, title, options, written):
    points = table(measuring(title, written(np.add(FREE_DB, [1, 3, 5]))) + "4,4,1,\n12,2,1,-50\n")
    report = json.loads(command("probe", room, points, "--json", *options)[1])
    assert [report[key] for key in ("compared", "bias_db", "spread_db")] == pytest.approx([3, 3, 2])
    assert report["rms_db"] == pytest.approx(math.sqrt(35 / 3))
    assert ("transmit power" in report["method"]) == (report["measured_unit"] == "dBm")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffSurvey of the hall\r\n\r\nPoint;RSSI;Z (m);Y (m);X (m)\r\na;-50,5;1,5;2;1\r\nb;;1;4;3\r\n",
        "x_mm\ty_cm\theight\tnoise_dbm\tsignal_dbm\n1000\t200\t1.5\t-90\t−50.5 dBm\n3000\t400\t1\t-90\t-inf\n",
    ],
)
def test_tables_as_people_save_them(table, text):
    points = read_points(table(text))
    assert points.places_m.tolist() == [[1, 2, 1.5], [3, 4, 1]]
    np.testing.assert_equal(points.signal.values, [-50.5, np.nan])


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", [], "it is empty"),
        ("lon,lat,rssi\n1,2,-3\n", [], "expected a header"),
        ("x,y\n1,2\n3,\n", [], "line 3: a point needs"),
        ("x,y,rssi\n1,2,weak\n", [], "line 2: rssi should be a number"),
        ("x_m,x_ft,y\n1,2,3\n", [], "both x_m and x_ft"),
        ("x,y,measured\n1,2,-3\n", [], "--measured-unit"),
        ("x,y\n1,2\n", ["--measured=level"], "no column 'level'"),
        ("x,y\n1,2\n", ["--plot=plot.png"], "no measured signal"),
        ("x,y\n1,2\n", ["--set=radio.model=paper"], "radio.model=physical"),
    ],
)
def test_refusals(command, room, table, text, options, cause):
    status, _, message = command("probe", room, table(text), *options)
    assert status == 2
    assert cause in message


@pytest.mark.slow
def test_the_table_and_plot_are_written_and_replace_only_their_own_kind(command, room, table, tmp_path):
    points = table(measuring("rssi_dbm", FREE_DB + 12))
    out, plot = tmp_path / "out.csv", tmp_path / "plot.svg"
    for _ in range(2):
        assert "Bias +2.0 dB" in command("probe", room, points, "--out", out, "--plot", plot)[1]
    assert "Measured (dBm)" in plot.read_text()
    assert probe(room, out).difference_db == pytest.approx([2, 2, 2], abs=1e-3)
    assert "an input of this command" in command("probe", room, points, "--out", points)[2]
    plot.write_text("mine")
    assert "--force" in command("probe", room, points, "--plot", plot)[2]


def test_arrays_and_long_lists(room):
    assert probe(room, PLACES, measured=FREE_DB + 9).agreement.bias_db == pytest.approx(-1)
    assert probe(room, [1, 2]).gain_db == pytest.approx(FREE_DB[2:])
    assert probe(room, PLACES * 50).gain_db == pytest.approx(np.tile(FREE_DB, 50))
    news = []
    with pytest.raises(progress.Cancelled), progress.listening(news.append), progress.cancelled_when(lambda: news):
        probe(room, PLACES * 50)
    assert 0 < news[-1].fraction < 1
    with pytest.raises(InputError, match="the limit is"):
        probe(open_scene(), np.ones((MAX_POINTS + 1, 3)))


@pytest.mark.parametrize("path", sorted(REFERENCE_ROOMS.glob("*.toml")), ids=lambda path: path.stem)
def test_the_reference_rooms_match_a_ray_tracer(command, path):
    points = path.with_suffix(".csv")
    reference = pd.read_csv(points)
    for bounces, column in enumerate(("direct_db", "bounce1_db", "bounce2_db", "bounce3_db")):
        printed = command("probe", path, points, f"--set=radio.bounces={bounces}", "--json")[1]
        gains = [-math.inf if gain is None else gain for gain in json.loads(printed)["gain_db"]]
        assert np.isclose(gains, reference[column], rtol=0, atol=0.5).mean() >= 0.95, column


@pytest.mark.slow
def test_the_benchmark_of_rooms(command, monkeypatch):
    monkeypatch.setattr("beamroom.benchmarks.rooms._WALLS", (50,))
    monkeypatch.setattr("beamroom.cli.bench.print_rows", (tables := []).append)
    assert command("bench", "rooms", "--slots=1")[0] == 0
    rooms, growth = tables
    assert all(row["channels_ms"] > 0 for row in rooms + growth)
    assert 1 < growth[0]["images"] < growth[1]["images"]

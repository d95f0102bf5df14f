"""What a result with several stations exports, and how that reads back."""

import csv

import numpy as np
import pytest

import beamroom
from beamroom import InputError
from beamroom.scenario import edited
from made_stations import halves

SLOTS = 3
CHANGES = {"base_station.channel": 1, "base_station.0.antennas": 3, "base_station.1.power_dbm": 24}


@pytest.fixture(scope="module", params=[[], [{"position_m": (9, 0, 2), "rows": 2, "columns": 2}]], ids=["bare", "irs"])
def result(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("stations") / "run.h5"
    return path, beamroom.run(edited(halves(irs=request.param), CHANGES), SLOTS, out=path)


def test_a_run_reports_its_stations(result):
    _, figures = result
    assert figures["user_station"] == [0, 0, 1, 1]
    assert figures["station_users"] == [2, 2]
    assert figures["station_airtime"] == pytest.approx([0.5, 0.5])
    assert figures["handovers"] == 0


@pytest.mark.parametrize("suffix", [".mat", ".npz"])
def test_arrays_read_back_as_the_same_problem(result, suffix):
    path, figures = result
    beamroom.export(path, out := path.with_suffix(suffix))
    for stored, exported in zip(beamroom.read_problems(path), beamroom.read_problems(out), strict=True):
        for name, values in vars(stored.network).items():
            assert np.array_equal(values, getattr(exported.network, name))
    assert beamroom.score(out)["feasible"]
    assert beamroom.solve_file(out)["headset_mbps"] == pytest.approx(figures["headset_mbps"])


def test_part_of_a_network_is_refused(result, tmp_path):
    beamroom.export(result[0], tmp_path / "whole.npz")
    with np.load(tmp_path / "whole.npz") as whole:
        np.savez(tmp_path / "part.npz", **{key: whole[key] for key in whole if key != "problem/network_airtime"})
    with pytest.raises(InputError, match="several stations, and so needs network_airtime"):
        beamroom.solve_file(tmp_path / "part.npz")


def test_the_table_has_the_stations(result, tmp_path):
    beamroom.export(result[0], tmp_path / "run.csv")
    rows = [row for row in csv.DictReader((tmp_path / "run.csv").read_text().splitlines()) if row["slot"] == "1"]
    assert [row["value"] for row in rows if row["metric"] == "station"] == ["1", "1", "2", "2"]
    assert [float(row["value"]) for row in rows if row["metric"] == "station_2_airtime"] == [0.5]


@pytest.mark.slow
@pytest.mark.parametrize("has_room", [True, False])
def test_the_page_has_the_stations_with_a_room_or_only_channels(tmp_path, has_room):
    beamroom.run(
        edited(halves(irs=[{"rows": 2, "columns": 2}] * has_room), CHANGES), 1, out=(path := tmp_path / "run.h5")
    )
    if not has_room:
        beamroom.solve_file(path, out=(path := tmp_path / "solved.h5"))
    beamroom.export(path, tmp_path / "run.html")
    page = (tmp_path / "run.html").read_text()
    for words in ("Station (% of the time)", "Airtime (%)", "Station 2, ch 1, 50%", "Its airtime (%)"):
        assert words in page

"""Link budgets, maps, placement and decisions where there are several stations."""

import numpy as np
import pytest

import beamroom
from beamroom import InputError, open_scene
from beamroom.link_budget.band import band_gain
from beamroom.link_budget.explanation import what_limits, what_the_irs_does
from beamroom.planning import decision, placement, spots
from beamroom.planning.draws import Design
from beamroom.planning.floor import floor_maps, probe
from beamroom.planning.question import Question
from beamroom.planning.report import words_of
from beamroom.scenario import edited
from beamroom.scenario.items import Item
from beamroom.solvers.settings import Settings
from made_stations import WALL, frame_of, halves

PANEL = {"position_m": (9, 0, 2), "rows": 8, "columns": 8}
UNEQUAL = edited(halves(irs=[PANEL]), {"base_station.0.antennas": 4, "base_station.1.power_dbm": 24})
HASTY = placement.SearchEffort(map_draws=1, heats=((2, 1),), fresh_draws=2)


@pytest.fixture(autouse=True)
def few_spots(monkeypatch):
    monkeypatch.setattr(spots, "_CEILING_CELLS", 8)


def test_the_budget_names_the_station_that_shares_the_airtime():
    frame = frame_of(edited(halves(users=(2, 10)), {"base_station.channel": 1, "video.window_ms": 5}))
    words = "Limited by shared airtime: station 2 shares its channel with station 1, and has 50% of the window."
    assert what_limits(frame, 1).startswith(words)


def test_the_budget_names_interference():
    room = edited(halves(users=(5, 5.5, 6.5, 7)), {"base_station.channel": 1})
    screen = {"centre_m": (6, 3, 2.75), "size_m": (0.2, 6, 0.5), "loss_db": 200}
    room = edited(room, {"obstacles": [screen], "radio.bounces": 0, "radio.diffraction": False})
    first, *_ = beamroom.links(room)
    assert (first["station"], first["channel"], first["airtime"]) == (0, 1, 1)
    assert first["interference_db"] > 10
    assert first["limit"].startswith("Limited by interference: the noise is")
    assert "with station 2 on the same channel" in first["limit"]


def test_the_budget_names_a_handover():
    scene = open_scene("two-stations", {"radio.subbands": 1})
    slot = next(slot for slot in range(70) if scene.network(slot).in_handover.any())
    user = next(user for user in beamroom.links(scene, slot) if user["in_handover"])
    assert (
        user["limit"]
        == f"In a handover: they are changing to station {user['station'] + 1}, and get nothing for 50 ms."
    )


def test_a_sealed_cells_budget_is_what_its_station_alone_would_give():
    whole = frame_of(edited(UNEQUAL, {"partitions": [WALL]}))
    users = [user.model_copy(update={"draws": n, "viewer": n}) for n, user in enumerate(UNEQUAL.users)][2:]
    alone = frame_of(edited(UNEQUAL, {"partitions": [WALL], "base_station": UNEQUAL.stations[1], "users": users}))
    assert what_limits(whole, 3) == what_limits(alone, 1)
    assert what_the_irs_does(whole, 3) == what_the_irs_does(alone, 1)
    assert band_gain(whole, 3).room_db == pytest.approx(band_gain(alone, 1).room_db, abs=1e-3)
    assert what_the_irs_does(whole, 0) == "The IRS cannot help: no panel serves their station, which is station 1."


def test_maps_agree_with_the_frame_at_a_users_own_place():
    frame = frame_of(UNEQUAL, scheme="tdma")
    for user, head in enumerate(frame.poses.head_m):
        spot = head[None, :2]
        assert probe(frame, "own-snr", user, 0, spot)[0] == pytest.approx(frame.snr_db[user], abs=1e-3)
        assert probe(frame, "snr", user, 0, spot)[0] >= frame.snr_db[user] - 1e-3
        sinr_db = 10 * np.log10(frame.metrics.private_sinr[user])
        assert probe(frame, "beam", user, user + 1, spot)[0] == pytest.approx(sinr_db, abs=1)


def test_the_map_of_stations_follows_the_walls_and_a_fixed_user_keeps_theirs():
    frame = frame_of(edited(halves(sealed=True), {"users.0.station": 0}))
    by_station, snr = (next(filter(None, floor_maps(frame, kind))) for kind in ("station", "snr"))
    assert (by_station.stations[:, 0] == 0).all()
    assert (by_station.stations[:, -1] == 1).all()
    assert snr.title == "SNR for user 1 from station 1 (dB)"
    assert snr.decibels[:, -1].max() < 0 < by_station.decibels[:, -1].min()


def test_any_station_can_be_placed():
    room = halves(stations=(3, 5), sealed=True, users=(2, 10), radio={"subbands": 1, "turns": 1, "bounces": 0})
    design = Design(open_scene(room), Settings())
    *_, found = placement.search(design, Item("base_station", 1), HASTY, workers=1)
    assert found.best.stations[0] == room.stations[0]
    assert found.position_m[0] > 6  # with the user whom nothing reached
    assert found.report()["item"] == "base_station.1"
    assert found.verdict.startswith("Station 2 does best")
    with pytest.raises(InputError, match="the stations are numbered from 0 to 1"):
        beamroom.place(room, "base-station", station=2)


@pytest.mark.slow
def test_a_decision_moves_and_upgrades_every_station(monkeypatch):
    monkeypatch.setattr(decision, "QUICK", HASTY._replace(fresh_draws=0))
    room = halves(stations=(3, 5), sealed=True, users=(2, 10), radio={"subbands": 1, "turns": 1, "bounces": 0})
    found = beamroom.decide(room, panels=(), draws=2, workers=1)
    assert Question(panels=()).names(room) == ["as it is", "stations moved", "4 antennas each"]
    present, moved, upgraded = found.report()["options"]
    assert present["realistic"]["served"]["mean"] < moved["realistic"]["served"]["mean"] == 1
    assert sorted(x > 6 for x, _, _ in upgraded["stations_m"]) == [False, True]
    assert [station.antennas for station in found.options[2].scenario.stations] == [4, 4]
    assumptions = " ".join(words_of(found, "hall").lists["Assumptions"])
    assert "2 stations of 2 antennas on 2 channels" in assumptions
    assert "For “stations moved”, each was placed in turn" in assumptions

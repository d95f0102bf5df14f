"""Adding, deleting and carrying several stations."""

import numpy as np
import pytest

from beamroom import InputError, open_scene
from beamroom.experiments.variants import with_changes
from beamroom.scenario import edited, load_scenario, save_scenario
from beamroom.scenario.drawing import with_outline
from beamroom.scenario.items import Item, items
from beamroom.scenario.joints import with_corners_at
from beamroom.scenario.keys import key_label, number_keys
from beamroom.scenario.moving import added, moved, removed, resized, with_stations
from beamroom.solvers.settings import Settings
from made_stations import halves


def places(scenario):
    return [station.position_m for station in scenario.stations]


def test_a_new_station_goes_to_the_users_who_are_furthest_from_one():
    lone = edited(halves(stations=(3,)), {"base_station.channel": 2, "base_station.power_dbm": 20})
    _, new = added(lone, "base_station").stations
    assert new.position_m[0] > 8
    assert (new.antennas, new.power_dbm, new.channel) == (2, 20, None)


def test_there_are_from_1_to_16_each_in_a_place_of_its_own():
    full = with_stations(halves(), 16)
    assert len(set(places(full))) == sum(item.kind == "base_station" for item in items(full)) == 16
    with pytest.raises(InputError, match="at most 16 stations"):
        added(full, "base_station")
    with pytest.raises(InputError, match="at least one station"):
        removed(with_stations(full, 1), Item("base_station"))
    with pytest.raises(InputError, match="stations: must be a whole number from 1 to 16"):
        with_stations(full, 17)


def test_deleting_one_frees_its_users_and_panels_and_renumbers_the_rest():
    three = halves(stations=(2, 6, 10), irs=[{"rows": 2, "columns": 2, "station": 2}])
    three = edited(three, {f"users.{n}.station": n for n in range(3)})
    two = removed(three, Item("base_station", 1))
    assert places(two) == [(2, 3, 3), (10, 3, 3)]
    assert [user.station for user in two.users] == [0, None, 1, None]
    assert two.irs[0].station == 1


def test_every_station_moves_alone_and_goes_with_the_room():
    pair = moved(halves(), Item("base_station", 1), (12, 2, 2), 0)
    assert places(pair) == [(3, 3, 3), (11.95, 2, 2)]
    assert places(resized(halves(), (24, 6, 4))) == [(6, 3, 4), (18, 3, 4)]
    longer = with_corners_at(pair, {n: np.array((15.0, 6 * (n > 2))) for n in (1, 2, 3, 4)})
    assert places(longer) == [(3, 3, 3), (14.95, 2, 2)]
    small = with_outline(halves(), list(np.array([(0.0, 0), (5, 0), (5, 5), (0, 5)])))
    assert small.geometry.covers(np.array(places(small))).all()


def test_a_panel_on_a_partitions_line_faces_its_own_station_or_the_nearest():
    room = halves(stations=(1, 8), sealed=True, irs=[{"position_m": (6, 3, 2), "rows": 2, "columns": 2}])
    assert room.panel_mount(room.irs[0]).normal[0] == pytest.approx(1)
    room = edited(room, {"irs.0.station": 0})
    assert room.panel_mount(room.irs[0]).normal[0] == pytest.approx(-1)


def test_comments_stay_as_a_station_is_added_and_deleted(tmp_path):
    path = tmp_path / "hall.toml"
    path.write_text(
        "# Ours\n[base_station]\nposition_m = [2, 2, 3]  # by the door\n\n[radio]\npower_dbm = 28  # legal\n"
    )
    lone = load_scenario(path)
    for scenario in (added(lone, "base_station"), lone):
        save_scenario(scenario, path)
        assert load_scenario(path) == scenario
        assert path.read_text().count("#") == 3


def test_the_count_can_be_set_and_swept():
    assert len(open_scene(halves(), {"stations": 1}).scenario.stations) == 1
    scene, _ = with_changes(open_scene(halves()), Settings(), {"stations": 3})
    assert len(scene.scenario.stations) == 3
    assert "base_station.antennas" in number_keys(scene.scenario)
    assert key_label("base_station.1.position_m.0") == "Station 2: position, x (m)"

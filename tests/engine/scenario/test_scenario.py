import re

import numpy as np
import pydantic
import pytest

from beamroom import InputError, edited, load_scenario, open_scene, problem_at, save_scenario
from beamroom.scenario import parse_override
from beamroom.scenario.items import Item
from beamroom.scenario.moving import added, moved, removed
from beamroom.simulation.scene import Scene

ARENA = load_scenario("arena")


def from_text(folder, text):
    (folder / "room.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_scenario(folder / "room.toml")


def test_every_key_has_a_default_that_fits_the_room(tmp_path):
    scenario = from_text(tmp_path, "room.size_m = [4, 3, 2.5]")
    assert scenario.irs == ()
    assert scenario.obstacles == ()
    assert len(scenario.users) == 6
    assert scenario.base_station.position_m == (2, 1.5, 2.5)


def test_a_scenario_is_frozen_and_survives_a_round_trip(tmp_path):
    scenario = edited(ARENA, {"users.2.gaze_deg": (10, -5.5), "radio.power_dbm": 1 / 3, "audience.video": 'a"b\n'})
    with pytest.raises(pydantic.ValidationError):
        scenario.seed = 1
    save_scenario(scenario, tmp_path / "a.toml")
    assert load_scenario(tmp_path / "a.toml") == scenario


def test_a_scenario_and_its_traces_move_together(tmp_path, dataset):
    save_scenario(open_scene(traces=dataset).scenario, dataset / "a.toml")
    dataset.rename(tmp_path / "moved")
    assert open_scene(tmp_path / "moved" / "a.toml").recording.viewers == 3


def test_files_as_windows_saves_them(tmp_path):
    text = b'\xef\xbb\xbf# caf\xe9\r\n[radio]\r\nmodel = "Paper"\r\n'
    text += b"[video]\r\ntile_rows = 3.0\r\nbitrates_mbps = [4, 2]\r\n"
    scenario = from_text(tmp_path, text)
    assert scenario.radio.model == "paper"
    assert scenario.video.tile_rows == 3
    assert scenario.video.bitrates_mbps == (2, 4)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[radio]\npower_dmb = 3", "radio.power_dmb: unknown key; did you mean power_dbm"),
        ("power_dbm = 3", "power_dbm: unknown key here; it belongs in base_station or radio"),
        ("[[users]]\nPosition = [1, 1, 1]", "users.0.Position: unknown key; did you mean position_m"),
        ("[[users]]\nposition_m = [11, 1, 1]", r"users.0.position_m: \[11, 1, 1\] is outside the 10 x 10 x 3.5 m room"),
        ("[[users]]\nposition_m = [1, 1]", "users.0.position_m: has too few numbers"),
        ("[irs]\nrows = 2", r"irs: must be a list, or a repeated \[\[irs\]\] table"),
        ("seed = 1\nseed = = 2", "not valid TOML: .*line 2"),
        ("radio.power_dbm = nan", "radio.power_dbm: must be a finite number"),
        ("radio.power_dbm = true", "radio.power_dbm: must be a valid number"),
        ("radio.csi_error = 1.5", "radio.csi_error: must be less than 1"),
        ("base_station.antennas = 65", "base_station.antennas: must be less than or equal to 64"),
        ("irs = [{rows = 257, columns = 256}]", "65,792 elements in all, and the limit is 65,536"),
        ("video = {tile_rows = 33, tile_columns = 32}", "1,056 tiles"),
        ("[[users]]\n" * 257, "users: has 257 entries, and the limit is 256"),
        ("users = []", "users: must not be empty"),
        ("radio.carrier_ghz = 1\n[[irs]]", "irs.0: at 1 GHz this panel is 9.59 x 9.59 m"),
        ("version = 2\nnew = 1", "reads version 1, not 2"),
        ("seed = 1".encode("utf-16"), "line 1: this is not UTF-8 text"),
    ],
)
def test_a_bad_file_is_named_with_the_place_and_the_cause(tmp_path, text, words):
    with pytest.raises(InputError, match=f"room.toml: .*{words}"):
        from_text(tmp_path, text)


def test_overrides():
    changes = dict(map(parse_override, ["irs.0.rows=8", "radio.model = paper", "obstacles=[]", "room.size_m.2=4"]))
    scenario = edited(ARENA, changes)
    assert scenario.elements == 512
    assert scenario.radio.model == "paper"
    assert scenario.obstacles == ()
    assert scenario.room.size_m == (10, 10, 4)
    with pytest.raises(InputError, match=r"irs\.3\.rows: 3 should be a number from 0 to 0"):
        edited(ARENA, {"irs.3.rows": 8})


def test_users_walk_within_their_zones_and_round_obstacles():
    scenario = edited(ARENA, {"users.0.zone_m": 0, "obstacles.0.centre_m": (5, 3.2, 1.75)})
    heads = np.array([Scene(scenario).poses(slot).head_m for slot in range(1500)])
    np.testing.assert_array_equal(heads[0], [user.position_m for user in scenario.users])
    assert (heads[:, 0] == heads[0, 0]).all()
    assert np.abs(heads - heads[0]).max() <= 1.35 + 1e-9
    assert np.ptp(heads[:, 1:, :2], axis=0).min() > 1
    assert np.abs(heads[:, 1, :2] - (5, 3.2)).max(1).min() >= 0.5
    assert np.linalg.norm(np.diff(heads[:, 2:], axis=0), axis=2).mean() / 0.1 == pytest.approx(0.3, rel=0.2)


def test_a_moved_user_is_there_at_that_time_and_the_zone_follows_only_when_left():
    inside, outside = (moved(ARENA, Item("users", 0), (x, 3.4, 1.7), 5.0) for x in (3.0, 6.0))
    assert Scene(inside).poses(50).head_m[0].tolist() == [3.0, 3.4, 1.7]
    assert inside.zone_of(inside.users[0]) == ARENA.zone_of(ARENA.users[0])
    assert outside.zone_of(outside.users[0])[0] == pytest.approx((3.3, 6.0))


def test_a_moved_panel_lands_whole_on_the_nearest_wall():
    [panel] = moved(ARENA, Item("irs", 0), (9.8, 4, 9), 0).irs
    assert panel.position_m == pytest.approx((10, 4, 3.5 - 0.08), abs=1e-3)


def test_adding_and_removing_keep_everyone_elses_viewer():
    fewer = removed(ARENA, Item("users", 1))
    assert fewer.viewers == [0, 2, 3, 4, 5]
    assert added(fewer, "users").viewers == [0, 2, 3, 4, 5, 1]
    assert added(ARENA, "irs", like=0).irs[1].position_m[1:] == (10, 2.8)


def test_deleting_a_user_leaves_the_walks_and_fading_of_the_others():
    scenario = load_scenario("paper")
    fewer = removed(scenario, Item("users", 0))
    np.testing.assert_array_equal(Scene(fewer).poses(9).head_m, Scene(scenario).poses(9).head_m[1:])
    np.testing.assert_array_equal(problem_at(fewer, 9).irs_user, problem_at(scenario, 9).irs_user[1:])


@pytest.mark.parametrize(
    "change",
    [
        lambda s: s,
        lambda s: edited(s, {"radio.power_dbm": 3, "video.kappa": 1, "users.1.gaze_deg": None}),
        lambda s: edited(s, {"room.size_m": (12, 12, 4)}),
        lambda s: added(added(added(s, "users"), "irs"), "obstacles"),
        lambda s: removed(removed(s, Item("users", 1)), Item("irs", 0)),
    ],
)
def test_saving_over_a_file_keeps_its_comments(tmp_path, change):
    text = "# Hall B\nirs = [{ rows = 8 }]\n[radio]\npower_dbm = 20 # legal limit\n"
    text += "[[users]] # Ann\nzone_m = 0\n[[users]]\ngaze_deg = [1, 2]\n"
    scenario = change(from_text(tmp_path, text))
    save_scenario(scenario, tmp_path / "room.toml")
    assert load_scenario(tmp_path / "room.toml") == scenario
    assert re.findall("# (.*)", (tmp_path / "room.toml").read_text()) == ["Hall B", "legal limit", "Ann"]


@pytest.mark.parametrize(
    ("tile_s", "window_ms"), [(0.011111, 11.111), (0.0111, 11.11), (0.01667, 16.7), (1 / 72, 13.889)]
)
def test_a_window_may_last_the_whole_frame_as_it_was_typed(tile_s, window_ms):
    scenario = edited(ARENA, {"video.tile_s": tile_s, "video.window_ms": window_ms})
    assert scenario.airtime == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize(("tile_s", "window_ms"), [(1, 1001), (0.01, 10.04), (0.0111, 11.2), (0.011111, 11.13)])
def test_a_window_longer_than_rounding_explains_is_refused(tile_s, window_ms):
    with pytest.raises(InputError, match="longer than a tile lasts"):
        edited(ARENA, {"video.tile_s": tile_s, "video.window_ms": window_ms})

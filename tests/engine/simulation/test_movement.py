"""Recorded walks, drawn paths and the game, and people who keep out of walls and of each other."""

import h5py
import numpy as np
import pytest
import shapely
from scipy.spatial.distance import pdist

from beamroom import InputError, load_snapshot, open_scene, run
from beamroom.scenario import edited, validated
from beamroom.scenario.items import Item
from beamroom.scenario.moving import moved
from beamroom.scenario.paths import with_path
from beamroom.simulation.scene import Scene
from beamroom.simulation.walking import Walkers
from beamroom.video.sphere import angle_between_deg, to_vectors
from beamroom.video.traces import Recording, Trace

TIMES = np.arange(0, 20.01, 0.05)
SCREEN = {"from_m": (5, 0), "to_m": (5, 10), "thickness_m": 0.01}
DOOR = {"from_m": (5, 4.5), "to_m": (5, 5.5), "open": True}


def recorded(forward_m, right_m=0.0, up_m=0.0, **tables):
    position_m = np.column_stack(np.broadcast_arrays(forward_m, right_m, up_m, TIMES)[:3])
    trace = Trace("a", TIMES, to_vectors(0 * TIMES + 20, 0 * TIMES), position_m=position_m, roll_deg=TIMES)
    return Scene(validated({"users": [{"position_m": (3, 5, 1.7)}]} | tables), Recording.of("table", "v", [trace]))


def heads(scene, times_s=TIMES):
    return np.array([scene.poses(0, -time_s).head_m for time_s in times_s])


def steps_m(track):
    return np.linalg.norm(np.diff(track[..., :2], axis=0), axis=-1)


@pytest.mark.parametrize(("heading_deg", "turn_deg"), [(0, 0), (90, 0), (30, -75)])
def test_someone_walks_where_they_look_however_they_are_turned(heading_deg, turn_deg):
    scene = recorded(*np.outer(to_vectors(20, 0)[:2], TIMES / 10))
    scene = open_scene(scene, {"audience.heading_deg": heading_deg, "users.0.turn_deg": turn_deg})
    poses = scene.poses(100)
    np.testing.assert_allclose(poses.head_m[0] - (3, 5, 1.7), scene.facing(poses.facing_deg)[0], atol=1e-9)
    np.testing.assert_allclose([*poses.gaze_deg[0], *poses.roll_deg], (20, 0, 10), atol=1e-9)


def test_a_turned_user_has_the_channels_of_a_turned_audience():
    scene = recorded(TIMES / 10, base_station={"position_m": (9, 5, 2)})
    turned = [open_scene(scene, {key: 160}) for key in ("users.0.turn_deg", "audience.heading_deg")]
    one, other = (each.model.links(each.poses(5)).head_db for each in turned)
    assert one == pytest.approx(other)
    assert abs(one[0]) > 3


def test_a_drag_carries_the_recording():
    scene = recorded(TIMES / 10)
    after = Scene(moved(scene.scenario, Item("users", 0), (6, 2, 1.7), 5.0), scene.recording)
    np.testing.assert_allclose(heads(after, (0, 5, 10))[:, 0, :2], [(5.5, 2), (6, 2), (6.5, 2)])


@pytest.mark.parametrize(
    ("first_m", "changes", "height_m"), [(0, {}, 1.5), (1.3, {}, 1.1), (1.3, {"audience.replay_height": False}, 1.5)]
)
def test_a_height_is_the_recordings_only_if_that_counts_from_the_floor(first_m, changes, height_m):
    assert open_scene(recorded(0, 0, first_m - TIMES / 100), changes).poses(200).head_m[0, 2] == pytest.approx(height_m)


def test_replay_can_be_turned_off():
    scene = recorded(TIMES / 10)
    off = open_scene(scene, {"audience.replay_positions": False, "audience.replay_roll": False})
    np.testing.assert_array_equal(off.poses(50).head_m, Scene(scene.scenario).poses(50).head_m)
    assert not off.poses(50).roll_deg.any()
    assert open_scene(scene, {"users.0.zone_m": 0}).poses(50).head_m.tolist() == [[3, 5, 1.7]]


def test_a_recording_is_held_at_a_wall_and_rejoined():
    scene = recorded(4 * np.sin(np.pi * TIMES / 20), TIMES / 20, partitions=[SCREEN])
    assert "user 1 into partition 1 at 3.0 s" in " ".join(scene.notes(0))
    track = heads(scene)[:, 0]
    assert 4.8 < track[:, 0].max() < 4.9
    assert steps_m(track).max() < 0.08
    np.testing.assert_allclose(track[-1], (3, 4, 1.7), atol=1e-9)


def test_a_recording_goes_round_a_pillar_and_seeking_equals_playing():
    def scene():
        return recorded(
            TIMES / 4, 0.1, obstacles=[{"centre_m": (5, 5.3, 1.5), "size_m": (0.6, 0.6, 3), "angle_deg": 45}]
        )

    track = heads(scene())[:, 0]
    assert (
        shapely.LineString(track[:, :2]).distance(shapely.Polygon(scene().scenario.obstacles[0].cuboid.footprint)) > 0.1
    )
    np.testing.assert_allclose(track[-1], (8, 5, 1.7))
    np.testing.assert_array_equal(heads(scene(), TIMES[::-50])[:, 0], track[::-50])


def test_a_recording_through_an_open_door_is_left_alone():
    scene = recorded(TIMES / 4, partitions=[SCREEN], openings=[DOOR])
    np.testing.assert_allclose(heads(scene)[:, 0, 0], 3 + TIMES / 4)
    assert not scene.movement.notes


def test_a_result_replays_without_its_dataset_and_an_older_one_as_it_was(tmp_path):
    scene = open_scene(recorded(TIMES / 10), {"users.0.turn_deg": 40, "radio.turns": 1, "radio.subbands": 1})
    run(scene, slots=2, out=tmp_path / "r.h5")
    stored = load_snapshot(tmp_path / "r.h5")
    for name in ("head_m", "roll_deg", "facing_deg"):
        np.testing.assert_allclose(getattr(stored.frames[1].poses, name), getattr(scene.poses(1), name), atol=1e-6)
        np.testing.assert_array_equal(getattr(stored.scene.poses(90), name), getattr(scene.poses(90), name))
    with h5py.File(tmp_path / "r.h5", "r+") as file:
        del file["audience/position_m"], file["audience/roll_deg"], file["poses/roll_deg"]
    older = load_snapshot(tmp_path / "r.h5").scene
    np.testing.assert_array_equal(older.poses(90).head_m, Scene(scene.scenario).poses(90).head_m)


def on_path(path_m, **tables):
    return Scene(validated({"users": [{"path_m": path_m, "path_mps": 0.5}]} | tables))


def test_a_path_is_walked_there_and_back_through_a_door_and_round_a_corner():
    scene = on_path([(4, 5), (6, 5), (6, 8)], partitions=[SCREEN], openings=[DOOR])
    spots = heads(scene, (0, 4, 10, 12, 20))[:, 0, :2]
    np.testing.assert_allclose(spots, [(4, 5), (6, 5), (6, 8), (6, 7), (4, 5)])
    assert not scene.movement.notes
    loop = on_path([(1, 1), (4, 1), (4, 5), (1, 1)])
    np.testing.assert_allclose(heads(loop, [26])[0, 0, :2], (2, 1))


def test_a_path_through_a_wall_is_named_or_refused():
    scene = on_path([(4, 5), (6, 5)], partitions=[SCREEN])
    assert "User 1's path runs into partition 1" in scene.movement.notes[0]
    assert 4.6 < heads(scene)[..., 0].max() < 4.9
    assert "starts outside the room" in on_path([(-4, 5), (6, 5)]).movement.notes[0]
    with pytest.raises(InputError, match="runs into an outer wall"):
        with_path(edited(scene.scenario, {"users.0.path_m": None}), 0, [(4, 5), (4, 11)])


def test_a_drag_carries_the_path():
    after = moved(on_path([(4, 5), (6, 5)]).scenario, Item("users", 0), (2, 2, 1.7), 2.0)
    assert after.users[0].path_m == ((1, 2), (3, 2))


@pytest.mark.parametrize("motion", ["stroll", "game"])
def test_a_crowd_keeps_apart_and_on_its_side_of_a_wall_with_no_jump(motion):
    users = [{"position_m": (x, y, 1.7)} for x in (2.8, 3.6, 4.4) for y in (4, 4.8, 5.6)]
    scene = Scene(validated({"users": users, "partitions": [SCREEN], "audience": {"motion": motion}}))
    walkers = Walkers(scene.scenario, np.ones(len(users), bool))
    assert min(pdist(walkers.heads_at(time_s)[:, :2]).min() for time_s in TIMES) < 0.1
    track = heads(scene)
    assert min(pdist(each[:, :2]).min() for each in track) > 0.38
    assert track[..., 0].max() < 4.75
    worst = TIMES[steps_m(track).max(1).argmax()]
    assert steps_m(heads(scene, worst + np.linspace(0, 0.05, 51))).max() < 0.02


def test_two_who_meet_head_on_pass_and_a_third_is_not_disturbed():
    users = [{"path_m": [(2, 5), (8, 5)]}, {"path_m": [(8, 5), (2, 5)]}, {"position_m": (2, 2, 1.7)}]
    scene = Scene(validated({"users": users}))
    times_s = np.arange(2, 4.001, 0.01)
    track = heads(scene, times_s)
    assert np.linalg.norm(track[:, 0] - track[:, 1], axis=1).min() > 0.4
    assert steps_m(track).max() < 0.05
    np.testing.assert_allclose(track[-1, :2, :2], [(6, 5), (4, 5)])
    alone = Walkers(scene.scenario, np.ones(3, bool))
    np.testing.assert_array_equal(track[:, 2], [alone.heads_at(time_s)[2] for time_s in times_s])


def test_a_game_is_brisk_and_has_ducks():
    scene = open_scene("arena", {"audience.motion": "game"})
    poses = [scene.poses(slot) for slot in range(400)]
    track = np.array([each.head_m for each in poses])
    gaze = np.array([to_vectors(*each.gaze_deg.T) for each in poses])
    assert steps_m(track).mean() / 0.1 == pytest.approx(0.65, rel=0.15)
    assert angle_between_deg(gaze[1:], gaze[:-1]).mean() / 0.1 == pytest.approx(109, rel=0.15)
    assert (np.ptp(track[..., 2], axis=0) > 0.15).all()
    assert track[0].tolist() == [list(user.position_m) for user in scene.scenario.users]

"""Positions and roll: read in one frame with the gaze, from tables and from the datasets that have them."""

from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from beamroom import InputError, open_dataset
from beamroom.scenario import Audience, Video
from beamroom.video.sphere import head_axes, to_degrees, to_vectors
from beamroom.video.tiles import requested_tiles
from beamroom.video.view_area import missed_share

REAL = Path(__file__).parents[4] / "shared/motion"
TIMES = np.arange(4) / 2
YAW, PITCH, ROLL = np.array([[5, 20, 45, 80], [3, 12, -25, 30], [0, 14, -6, 28]], float)
WALK = np.column_stack((TIMES, 0.4 * TIMES**2, 1.6 - 0.1 * TIMES))  # forward, right and up
FORWARD, RIGHT, UP = WALK.T
UNITY = np.column_stack((RIGHT, UP, FORWARD))
OPENGL = UNITY * (1, 1, -1)
OPENGL_TURN = Rotation.from_euler("YXZ", np.column_stack((-YAW, PITCH, -ROLL)), degrees=True)
UNITY_TURN = Rotation.from_euler("YXZ", np.column_stack((YAW, -PITCH, -ROLL)), degrees=True).as_quat()
Z_UP_TURN = Rotation.from_euler("ZYX", np.column_stack((-YAW, -PITCH, ROLL)), degrees=True).as_quat()
POSE = "t,x,y,z,qx,qy,qz,qw"


def written(path, header, *columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = zip(*(np.reshape(column, (len(column), -1)).tolist() for column in columns), strict=True)
    path.write_text("\n".join((header, *(",".join(str(cell) for part in row for cell in part) for row in rows), "")))
    return path


def assert_true(trace, walk=WALK):
    np.testing.assert_allclose(trace.degrees, np.column_stack((YAW, PITCH)), atol=0.01)
    np.testing.assert_allclose(trace.roll_deg, ROLL, atol=0.01)
    np.testing.assert_allclose(trace.position_m, walk, atol=1e-3)


TABLES = {
    "unity": (POSE, (UNITY, UNITY_TURN), {"axes": "unity"}),
    "opengl": (POSE, (OPENGL, OPENGL_TURN.as_quat()), {"axes": "opengl"}),
    "z-up": (POSE, (WALK * (1, -1, 1), Z_UP_TURN), {"axes": "z-up"}),
    "unity's euler": ("t,px,py,pz,rx,ry,rz", (UNITY, -PITCH % 360, YAW, -ROLL % 360), {"axes": "unity"}),
    "unreal, in cm": ("t,LocX,LocY,LocZ,Roll,Pitch,Yaw", (100 * WALK, ROLL, PITCH, YAW), {"axes": "unreal"}),
    "titled unit": ("t,x (mm),y (mm),z (mm),qx,qy,qz,qw", (1e3 * UNITY, UNITY_TURN), {"axes": "unity"}),
    "row of units": (f"{POSE}\ns,cm,cm,cm,,,,", (100 * UNITY, UNITY_TURN), {"axes": "unity"}),
    "given unit": (POSE, (UNITY / 0.3048, UNITY_TURN), {"axes": "unity", "position_unit": "ft"}),
    "a yaw that grows leftwards": (
        "t,x,y,z,yaw,pitch,roll",
        (OPENGL, -YAW, PITCH, -ROLL),
        {"axes": "opengl", "flip_yaw": True},
    ),
    "beside the hands": (
        f"{POSE},LeftHandPosX,LeftHandPosY,LeftHandPosZ",
        (UNITY, UNITY_TURN, WALK),
        {"axes": "unity"},
    ),
}


@pytest.mark.parametrize(("header", "columns", "options"), TABLES.values(), ids=TABLES)
def test_a_table_gives_one_pose_whatever_its_axes_and_units(tmp_path, header, columns, options):
    recording = open_dataset(written(tmp_path / "log.csv", header, TIMES, *columns), Audience(**options)).load()
    assert_true(recording.traces[0])
    assert recording.notes == ()


@pytest.mark.parametrize(
    ("positions", "options", "option"), [(UNITY, {}, "--axes"), (100 * UNITY, {"axes": "unity"}, "--position-unit")]
)
def test_positions_in_doubt_are_asked_about_and_the_gaze_is_read(tmp_path, positions, options, option):
    path = written(tmp_path / "log.csv", "t,x,y,z,yaw,pitch", TIMES, positions, YAW, PITCH)
    recording = open_dataset(path, Audience(**options)).load()
    assert recording.traces[0].position_m is None
    assert option in recording.notes[0]


def test_a_unit_vector_is_no_position(tmp_path):
    path = written(tmp_path / "log.csv", POSE, TIMES, to_vectors(YAW, PITCH)[:, (1, 2, 0)], UNITY_TURN)
    assert open_dataset(path, Audience(axes="unity")).load().traces[0].position_m is None


def test_a_lost_position_is_filled_in(tmp_path):
    path = written(tmp_path / "log.csv", POSE, TIMES / 2, UNITY * [[1], [1], [1], [0]], UNITY_TURN)
    trace = open_dataset(path, Audience(axes="unity")).load().traces[0]
    np.testing.assert_allclose(trace.position_m[3], WALK[2])


def test_the_printed_samples_read_back(tmp_path, command):
    _, out, _ = command(
        "traces", written(tmp_path / "log.csv", POSE, TIMES, UNITY, UNITY_TURN), "--axes", "unity", "--csv"
    )
    (tmp_path / "again.csv").write_text(out)
    assert_true(open_dataset(tmp_path / "again.csv").load().traces[0])


def parts(stem, letters):
    return ",".join(stem + letter for letter in letters)


def test_questset(tmp_path):
    header = f"TouchButtons,LeftTouchPosX,{parts('HeadPos', 'XYZ')},{parts('HeadOrientation', 'WXYZ')},time"
    name = "group2_order1_user7"
    written(tmp_path / f"{name}/{name}_fast_traffic.csv", "time,size", TIMES, YAW)
    turn = OPENGL_TURN.as_quat(scalar_first=True)
    written(tmp_path / f"{name}/{name}_fast_movement.csv", header, YAW, YAW, OPENGL, turn, TIMES)
    recording = open_dataset(tmp_path).load()
    assert (recording.format, recording.video) == ("questset", "group2_fast")
    assert_true(recording.traces[0])


def test_cwi(tmp_path):
    header = f"FrameNumber,{parts('HMDP', 'XYZ')},{parts('HMDR', 'XYZ')},Participant,Dataset,ViewFrame"
    one = np.column_stack(([149, 150, 1, 2], UNITY, -PITCH % 360, YAW, -ROLL % 360))
    path = written(tmp_path / "nav.csv", header, np.vstack((one, one)), [*"AAAABBBB"], ["H2"] * 8, [1, 2, 3, 4] * 2)
    recording = open_dataset(path).load()
    assert (recording.format, recording.video, recording.viewers) == ("cwi", "H2", 2)
    assert recording.duration_s == pytest.approx(3 / 30)
    assert_true(recording.traces[1])


def test_eyenavgs_is_levelled_and_scaled_between_the_eyes(tmp_path):
    tilt = Rotation.from_euler("xz", (-25, 10), degrees=True)
    eyes = np.stack([OPENGL + OPENGL_TURN.apply((side, 0, 0)) for side in (-0.032, 0.032)], 1).reshape(-1, 3)
    path = written(
        tmp_path / "dataset/hall/user3_hall.csv",
        f"ViewIndex,{parts('Position', 'XYZ')},{parts('Quaternion', 'XYZW')},Timestamp",
        [0, 1] * 4,
        2.5 * tilt.inv().apply(eyes),
        (tilt.inv() * OPENGL_TURN).as_quat().repeat(2, 0),
        np.repeat([2000, 2500, 3000, 0], 2),
    )
    with pytest.raises(InputError, match=r"scene_setting\.csv"):
        open_dataset(path).load()
    written(
        tmp_path / "scene_setting.csv",
        "Scene_Name,Quaternion,Scale",
        ["hall"],
        [f'"{str(tilt.as_quat().tolist())[1:-1]}"'],
        [2.5],
    )
    trace = open_dataset(tmp_path).load("hall").traces[0]
    assert_true(trace)
    np.testing.assert_allclose(trace.time_s, 2 + TIMES)


def test_wu2017_walks_where_it_looks(tmp_path):
    header = f"Timestamp,PlaybackTime,{parts('UnitQuaternion.', 'xyzw')},{parts('HmdPosition.', 'xyz')}"
    turn = (Rotation.from_euler("y", -90, degrees=True) * Rotation.from_quat(UNITY_TURN)).as_quat()
    path = written(tmp_path / "4/video_0.csv", header, TIMES, TIMES, turn, np.column_stack((-FORWARD, UP, RIGHT)))
    assert_true(open_dataset(path).load().traces[0])


@pytest.mark.skipif(not REAL.is_dir(), reason="needs the real recordings")
@pytest.mark.parametrize(
    ("name", "viewer", "lasts_s", "extent_m", "median_mps"),
    [
        ("questset_every4th", 0, 132.3, (1.05, 0.96), 0.016),
        ("eyenavgs_rutgers_user101_alameda", 0, 48.6, (2.55, 2.92), 0.227),
        ("eyenavgs_rutgers_user102_alameda", 0, 55.5, (2.52, 2.74), 0.284),
        ("eyenavgs_rutgers_user102_london", 0, 21.1, (2.41, 2.78), 0.119),  # until its clock restarts
        ("cwi_H1_four_people", 1, 20.1, (1.36, 0.98), 0.077),
    ],
)
def test_real_recordings(name, viewer, lasts_s, extent_m, median_mps):
    trace = open_dataset(REAL / f"{name}.csv").load().traces[viewer]
    assert trace.time_s[-1] == pytest.approx(lasts_s + 10.1 * ("london" in name), abs=0.11)
    spots = trace.position_at(np.arange(trace.time_s[0], lasts_s, 0.1))[:, 1::-1]
    np.testing.assert_allclose(np.ptp(spots, axis=0), extent_m, atol=0.02)
    assert np.median(np.linalg.norm(np.diff(spots, axis=0), axis=1)) / 0.1 == pytest.approx(median_mps, abs=0.003)


def test_a_rolled_view_requests_the_tiles_that_its_rays_hit():
    video = Video(tile_rows=6, tile_columns=12, view_deg=(110, 50))
    random = np.random.default_rng(0)
    gaze_deg, roll_deg = random.uniform((-180, -90), (180, 90), (20, 2)), random.uniform(-90, 90, 20)
    across, up = np.meshgrid(*(np.linspace(-1, 1, 120) * np.tan(np.radians(side / 2)) for side in video.view_deg))
    rays = np.column_stack((np.ones(across.size), across.ravel(), up.ravel())) @ head_axes(gaze_deg, roll_deg)
    longitude, latitude = to_degrees(rays).T
    hit = np.zeros((20, video.tiles), bool)
    hit[np.arange(20), ((90 - latitude) // 30 * 12 + (longitude + 180) // 30).astype(int)] = True
    tiles = requested_tiles(gaze_deg, video, roll_deg)
    assert not (hit & ~tiles).any()
    assert (tiles & ~hit).sum() <= 4  # slivers between the rays
    assert not missed_share(gaze_deg, tiles, video, roll_deg).any()
    assert missed_share(gaze_deg, requested_tiles(gaze_deg, video), video, roll_deg).max() > 0.05


def test_a_roll_to_the_right_lowers_the_right_ear():
    np.testing.assert_allclose(head_axes(np.zeros((1, 2)), [30])[0, 1], to_vectors(90, -30), atol=1e-12)

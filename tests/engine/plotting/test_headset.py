"""The headset view against closed forms, and its pictures and files."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import beamroom
from beamroom import InputError
from beamroom.io.snapshot import save_snapshot
from beamroom.playback.snapshot import Snapshot
from beamroom.plotting.headset import sheets
from beamroom.plotting.headset.panorama import Panorama, open_panorama, stored_panorama
from beamroom.plotting.headset.reception import Reception, reception_of
from beamroom.plotting.headset.rendering import BLANK, blurs_deg, render, sharp_mbps, size_within
from beamroom.scenario import Video
from beamroom.simulation.frames import conclude, set_up
from beamroom.video.sphere import to_degrees, to_vectors
from beamroom.video.tiles import requested_tiles
from beamroom.video.view_area import missed_share

VIDEO = Video(view_deg=(90, 90))
SIDE = 201
GAZES = [(0, 0), (179, 5), (-180, -20), (47, 88), (-100, -90), (-61, 33), (128, -52)]


def received(gaze, roll=0.0, mbps=None, video=VIDEO):
    mbps = np.full(video.tiles, video.bitrates_mbps[-1]) if mbps is None else np.asarray(mbps, float)
    return Reception(
        video, "0 s", np.array([gaze], float), np.array([roll]), np.ones(1, bool), mbps[None] > 0, mbps[None]
    )


@pytest.fixture(scope="module")
def compass():
    """Each pixel's colour is its direction."""
    longitude, latitude = np.meshgrid((np.arange(720) + 0.5) / 2 - 180, 90 - (np.arange(360) + 0.5) / 2)
    return Panorama(Image.fromarray((127.5 + 127.5 * to_vectors(longitude, latitude)).round().astype(np.uint8)))


def directions(compass, gaze, roll=0.0):
    return render(received(gaze, roll), 0, compass, (SIDE, SIDE)).pixels[..., :3] / 127.5 - 1


def is_blank(view):
    return (view.pixels[..., :3] == BLANK).all(-1)


def test_known_directions_land_where_perspective_puts_them(compass):
    seen = to_degrees(directions(compass, (40, 0)))
    half = np.degrees(np.arctan(0.5))  # halfway to the edge of a view of 90 degrees
    expected = {(100, 100): (40, 0), (100, 150): (40 + half, 0), (100, 0): (-5, 0), (50, 100): (40, half)}
    expected[200, 200] = 85, -np.degrees(np.arctan(0.5**0.5))
    for pixel, angles in expected.items():
        np.testing.assert_allclose(seen[pixel], angles, atol=1)


@pytest.mark.parametrize("gaze", GAZES)
def test_every_pixel_is_right_across_the_seam_and_the_poles(compass, gaze):
    """The head nods and then turns."""
    steps = (2 * np.arange(SIDE) + 1) / SIDE - 1
    right, up = np.meshgrid(steps, -steps)
    turn, nod = np.radians(gaze)
    level, height = np.cos(nod) - up * np.sin(nod), np.sin(nod) + up * np.cos(nod)
    rays = np.stack(
        (level * np.cos(turn) - right * np.sin(turn), level * np.sin(turn) + right * np.cos(turn), height), -1
    )
    np.testing.assert_allclose(
        directions(compass, gaze), rays / np.linalg.norm(rays, axis=-1, keepdims=True), atol=0.02
    )


def test_rolling_to_the_right_turns_the_picture_anticlockwise(compass):
    rolled = directions(compass, (20, 0), roll=90)
    assert rolled[100, -1, 2] < -0.6  # the right ear points at the floor
    np.testing.assert_allclose(rolled, np.rot90(directions(compass, (20, 0))), atol=0.02)


@pytest.mark.parametrize(("gaze", "roll"), [*((gaze, 0) for gaze in GAZES), ((10, 15), 30), ((170, -60), -75)])
def test_the_tiles_in_view_are_exactly_those_requested(compass, gaze, roll):
    video = Video(tile_rows=5, tile_columns=7)
    requested = requested_tiles(np.array([gaze], float), video, np.array([roll]))[0]

    def view(tiles):
        return render(received(gaze, roll, 11.0 * tiles, video), 0, compass, size_within(video, 240, 240))

    assert not is_blank(view(requested)).any()
    assert is_blank(view(~requested)).all()
    for tile in np.flatnonzero(requested):
        rest = requested & (np.arange(video.tiles) != tile)
        without = view(rest)
        assert is_blank(without).any()
        percent = without.caption.words.split(", ")[1].removesuffix("% not sent").lstrip("<")
        missed = missed_share(np.array([gaze], float), rest[None], video, np.array([roll]))[0]
        assert float(percent) == pytest.approx(100 * missed, abs=1)


def test_a_tile_is_the_more_blurred_the_lower_its_own_bitrate():
    def detail(left_mbps):
        mbps = np.where(np.arange(24) % 6 < 3, left_mbps, 11)
        grey = render(received((0, 0), mbps=mbps), 0, stored_panorama(None), (400, 400)).pixels[..., 1].astype(float)
        return np.abs(np.diff(grey[:, :200])).mean(), np.abs(np.diff(grey[:, 200:])).mean()

    left, right = np.transpose([detail(mbps) for mbps in (11, 8, 5, 3, 2)])
    assert (np.diff(left) < 0).all()
    assert np.ptp(right) == 0


def test_designs_side_by_side_share_one_scale_of_sharpness():
    sharp = sharp_mbps([received((0, 0)), received((0, 0), video=Video(tile_rows=8, tile_columns=6))])
    assert blurs_deg(np.array([11.0]), sharp / 48) == 0 < blurs_deg(np.array([11.0]), sharp / 24)


def test_the_blur_goes_round_the_seam():
    halves = Panorama(Image.fromarray(np.repeat([[0, 255]], 128, 1).repeat(128, 0).astype(np.uint8)).convert("RGB"))
    row = render(received((180, 0), mbps=np.full(24, 0.2)), 0, halves, (SIDE, SIDE)).pixels[100, :, 0].astype(int)
    assert row[100] == pytest.approx(128, abs=6)
    assert -40 < np.diff(row).min() <= np.diff(row).max() <= 1


def test_a_picture_is_turned_upright_and_made_to_fit(tmp_path):
    upright = Image.new("RGB", (400, 200), "blue")
    upright.paste("red", (0, 0, 200, 100))
    exif = Image.Exif()
    exif[0x0112] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.jpg", exif=exif)
    upright.resize((4400, 2200)).convert("CMYK").save(tmp_path / "large.jpg")
    upright.resize((320, 180)).convert("P").save(tmp_path / "narrow.png")
    upright.resize((800, 200)).convert("RGBA").save(tmp_path / "wide.webp")
    for name, note in (("turned.jpg", ""), ("large.jpg", ""), ("narrow.png", "stretched"), ("wide.webp", "±45°")):
        panorama, notes = open_panorama(tmp_path / name)
        image = panorama.image
        assert image.width == 2 * image.height <= 4096
        assert [note in each for each in notes] == [True] * bool(note)
        for gaze, channel in (((-90, 20), 0), ((90, 20), 2), ((-90, -20), 2)):
            assert render(received(gaze), 0, panorama, (9, 9)).pixels[4, 4, :3].argmax() == channel


def test_a_bad_picture_is_refused_by_name(tmp_path):
    Image.effect_noise((200, 100), 50).save(whole := tmp_path / "whole.png")
    (tmp_path / "cut.png").write_bytes(whole.read_bytes()[:2000])
    (tmp_path / "words.jpg").write_text("words")
    for name, cause in (("cut.png", "damaged"), ("words.jpg", "not a JPEG"), ("absent.png", "no such file")):
        with pytest.raises(InputError, match=f"{name}.*{cause}"):
            open_panorama(tmp_path / name)


@pytest.fixture(scope="module")
def frames():
    changes = {"radio.turns": 1, "radio.subbands": 1, "radio.bounces": 0, "video.content": "per-player"}
    return list(beamroom.play(beamroom.edited(beamroom.load_scenario("arena"), changes), 3))


def stored(frames, path):
    history = Snapshot(frames[0].scene, frames[0].settings, frames).history()
    save_snapshot(Snapshot.of(history, frames[0].slot), path, channels=False)
    return path


def test_only_what_arrives_of_a_players_own_picture_is_shown(frames, compass, tmp_path):
    frame = frames[0]
    user = int(np.flatnonzero(frame.metrics.served)[-1])
    longitude, latitude = frame.poses.gaze_deg[user]
    tile = 24 * user + int((90 - latitude) // 45 * 6 + (longitude + 180) // 60)  # the one looked at
    assert user > 0
    too_high = frame.solution.bitrate_mbps.copy()
    too_high[user, tile] = 1e4
    late = conclude(*set_up(frame.scene, frame.settings, 0), replace(frame.solution, bitrate_mbps=too_high))[0]
    expected = frame.solution.bitrate_mbps[user, 24 * user : 24 * (user + 1)] * (np.arange(24) != tile % 24)
    read_back = beamroom.load_snapshot(stored([late], tmp_path / "late.h5")).frames[0]
    for each in (late, read_back):
        reception = reception_of(each)
        np.testing.assert_array_equal(reception.arrived_mbps[user], expected)
        np.testing.assert_allclose(reception.arrived_mbps.sum(1), late.metrics.headset_mbps)
        view = render(reception, user, compass, (200, 140))
        assert view.caption.words.endswith("% lost")
        assert 0 < is_blank(view).mean() < 1


def test_a_user_in_outage_sees_nothing(frames, compass):
    frame = frames[0]
    nobody = replace(frame.solution, served=np.zeros(6, bool))
    view = render(reception_of(conclude(*set_up(frame.scene, frame.settings, 0), nobody)[0]), 0, compass, (40, 30))
    assert is_blank(view).all()
    assert view.caption == ("In outage", True)


def test_python_and_the_export_draw_the_same_labelled_picture(frames, tmp_path, monkeypatch):
    written = []
    write = sheets._write
    monkeypatch.setattr(sheets, "_write", lambda *given: written.append(given[2]) or write(*given))
    result = stored(frames, tmp_path / "a.h5")
    beamroom.export(result, tmp_path / "a.png", slot=1, user=2, width=401)
    assert written[0] == "User 3 at 0.1 s"
    assert "illustration" in written[-1]
    with Image.open(tmp_path / "a.png") as exported:
        np.testing.assert_array_equal(exported.convert("RGB"), beamroom.headset_view(frames[1], 2, width=401))
    assert beamroom.headset_view(frames[0], beside=frames[1]).width == 960
    assert [words[:2] for words in written if "User 1" in words] == ["A:", "B:"]


def test_two_results_are_animated_side_by_side_where_both_have_slots(frames, tmp_path):
    whole, part = stored(frames, tmp_path / "a.h5"), stored(frames[1:], tmp_path / "b.h5")
    (note,) = beamroom.export(whole, tmp_path / "a.gif", beside=part, width=300)
    assert "leaves out 1 slot" in note
    with Image.open(tmp_path / "a.gif") as animation:
        assert (animation.n_frames, animation.width) == (2, 300)
    for given, cause in (
        ({"beside": part}, "b.h5: it has nothing at the time of slot 0"),
        ({"user": 6}, "no User 7"),
        ({"user": 0, "view": "room"}, "for the headset view"),
    ):
        with pytest.raises(InputError, match=cause):
            beamroom.export(whole, tmp_path / "b.png", **given)
    assert not (tmp_path / "b.png").exists()
    beamroom.export(whole, tmp_path / "b.png", "headset", width=200)
    with pytest.raises(InputError, match="an input of this command"):
        beamroom.export(whole, tmp_path / "b.png", picture=tmp_path / "b.png")

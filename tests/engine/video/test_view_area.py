import numpy as np
import pytest

from beamroom.scenario import Video
from beamroom.video.sphere import head_axes, to_degrees
from beamroom.video.tiles import requested_tiles
from beamroom.video.view_area import Spread, missed_share, view_shares

RANDOM = np.random.default_rng(0)
GAZE_DEG = np.vstack(([[0, 0], [180, 45], [30, -90]], RANDOM.uniform((-180, -90), (180, 90), (9, 2))))
ROLL_DEG = np.append([0, 0, 0], RANDOM.uniform(-180, 180, 9))


def shares_by_rays(axes, video):
    """Rays through a grid on the screen, each weighted by the solid angle of its pixel."""
    across = (np.arange(200) + 0.5) / 100 - 1
    x, y = (part.ravel() for part in np.meshgrid(*np.outer(np.tan(np.radians(video.view_deg) / 2), across)))
    longitude, latitude = to_degrees(np.column_stack((1 + 0 * x, x, y)) @ axes).T
    row = ((90 - latitude) * video.tile_rows // 180).astype(int)
    column = ((longitude + 180) * video.tile_columns // 360).astype(int)
    weights = (1 + x * x + y * y) ** -1.5
    return np.bincount(row * video.tile_columns + column, weights, video.tiles) / weights.sum()


@pytest.mark.parametrize("video", [Video(), Video(tile_rows=7, tile_columns=11, view_deg=(30, 100))])
def test_shares_are_those_of_rays_through_the_screen(video):
    expected = [shares_by_rays(axes, video) for axes in head_axes(GAZE_DEG, ROLL_DEG)]
    np.testing.assert_allclose(view_shares(GAZE_DEG, video, ROLL_DEG), expected, atol=0.004)


@pytest.mark.parametrize("viewport", ["frustum", "rectangle"])
def test_nothing_is_missed_with_the_tiles_in_view_and_everything_without_them(viewport):
    video = Video(viewport=viewport)
    tiles = requested_tiles(GAZE_DEG, video, ROLL_DEG)
    assert not missed_share(GAZE_DEG, tiles, video, ROLL_DEG).any()
    assert missed_share(GAZE_DEG, ~tiles, video, ROLL_DEG) == pytest.approx(1)


def test_an_uncertain_gaze_has_the_mean_of_its_views():
    video = Video()
    gaze_deg = np.array([[170.0, 10]])
    across = Spread(np.array([[-200.0, 0, 35]]), np.array([0.2, 0.5, 0.3]))
    upwards = Spread(np.array([[-20.0, 30]]), np.array([0.6, 0.4]))
    expected = sum(
        chance * other * view_shares(gaze_deg + np.array([right, up]), video)
        for right, chance in zip(across.offsets_deg[0], across.chances, strict=True)
        for up, other in zip(upwards.offsets_deg[0], upwards.chances, strict=True)
    )
    np.testing.assert_allclose(view_shares(gaze_deg, video, spreads=(across, upwards)), expected, atol=0.002)

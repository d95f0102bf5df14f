import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from beamroom.scenario import Video
from beamroom.video.tiles import requested_tiles, viewport_outlines


def numbers(gaze, **video):
    return (np.flatnonzero(requested_tiles(np.array([gaze], float), Video(**video))[0]) + 1).tolist()


def test_ahead_across_the_seam_and_over_a_pole():
    assert numbers((0, 0)) == [9, 10, 15, 16]
    assert numbers((180, 0)) == numbers((-180, 0)) == [7, 12, 13, 18]
    assert numbers((20, 90)) == list(range(1, 13))
    assert numbers((0, 0), view_deg=(120, 90)) == [9, 10, 15, 16]
    assert numbers((33, -80), tile_rows=1, tile_columns=1) == [1]


def test_the_papers_rectangle_wraps_but_does_not_pass_a_pole():
    assert numbers((170, 10), viewport="rectangle") == [1, 5, 6, 7, 11, 12, 13, 17, 18]
    assert numbers((0, 90), viewport="rectangle") == [3, 4]


def sampled(gaze, video, scale):
    wide, high = np.tan(np.radians(video.view_deg) / 2) * scale
    y, z = np.meshgrid(np.linspace(-wide, wide, 300), np.linspace(-high, high, 300))
    rays = np.column_stack((np.ones(y.size), y.ravel(), z.ravel()))
    x, y, z = Rotation.from_euler("yz", [-gaze[1], gaze[0]], degrees=True).apply(rays).T
    column = ((np.arctan2(y, x) / (2 * np.pi) + 0.5) * video.tile_columns).astype(int) % video.tile_columns
    row = ((0.5 - np.arctan2(z, np.hypot(x, y)) / np.pi) * video.tile_rows).astype(int)
    return np.isin(np.arange(video.tiles), row * video.tile_columns + column)


@pytest.mark.parametrize("seed", range(60))
def test_the_frustum_agrees_with_dense_rays(seed):
    random = np.random.default_rng(seed)
    gaze = random.uniform((-180, -90), (180, 90))
    view = tuple(random.uniform(20, 130, 2).tolist())
    video = Video(tile_rows=int(random.integers(1, 9)), tile_columns=int(random.integers(1, 13)), view_deg=view)
    found = requested_tiles(gaze[None], video)[0]
    assert (found >= sampled(gaze, video, 0.9999)).all()
    assert (found <= sampled(gaze, video, 1.0) | sampled(gaze, video, 1.04)).all()


def test_an_outline_does_not_jump_at_the_seam():
    (outline,) = viewport_outlines(np.array([[175.0, 0]]), Video())
    assert outline[:, 0].min() == pytest.approx(120, abs=1e-3)
    assert outline[:, 0].max() == pytest.approx(230, abs=1e-3)

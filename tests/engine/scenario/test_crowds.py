"""The most users, each with their own picture."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from beamroom import InputError, open_scene, problem_at
from beamroom.scenario import edited
from beamroom.scenario.limits import MAX_USERS
from beamroom.scenario.moving import with_users


@pytest.fixture(scope="module")
def crowd():
    scene = open_scene("arena", {"video.content": "per-player", "irs.0.rows": 4, "radio.subbands": 2})
    return with_users(scene.scenario, MAX_USERS)


def test_added_users_never_share_a_spot(crowd):
    assert pdist([user.position_m for user in crowd.users]).min() > 0.2


def test_every_player_of_the_largest_crowd_has_a_picture_of_their_own(crowd):
    problem = problem_at(crowd)
    assert problem.users >= 256
    assert problem.requests.any(1).all()
    assert problem.requests.sum(0).max() == 1
    assert np.isfinite(problem.direct).all()


def test_too_many_tiles_in_all_the_pictures_are_refused_by_name(crowd):
    with pytest.raises(InputError, match="tiles in the players' pictures"):
        edited(crowd, {"video.tile_rows": 32, "video.tile_columns": 32})

"""The room and the tiles in one turn, and in all of them."""

import numpy as np
import pytest

from beamroom.plotting.looks import shading
from beamroom.plotting.shapes import Line, Moment, Person, Plate, Role, ShapeMaker, of_form
from beamroom.plotting.turns import listed_users
from made_turns import played


@pytest.fixture
def frame():
    """Its private beams are for users 2, 0, 1 and 2, 0, and 1. User 2 listens in the first turn."""
    return played().frames[2]


def shapes_in(frame, turn, maker=None):
    return (maker or ShapeMaker()).shapes(Moment(frame.scene.scenario, frame.poses, frame, turn))


def test_a_turn_has_links_only_for_those_whom_it_serves(frame):
    frame.solution.listens[0, 0] = True
    shapes = shapes_in(frame, 0)
    roles = {(line.user, line.role) for line in of_form(shapes, Line) if line.user is not None}
    assert roles == {(0, Role.COMMON), (2, Role.USER), (2, Role.IRS)}
    assert [person.is_waiting for person in of_form(shapes, Person)] == [False, True, False]


def test_a_panel_has_the_phases_of_the_chosen_turn_or_else_of_the_longest(frame):
    frame.solution.turn_share[3] *= 1.01
    maker = ShapeMaker()
    usual, longest, other = (of_form(shapes_in(frame, turn, maker), Plate)[0].picture for turn in (None, 3, 0))
    np.testing.assert_array_equal(usual, longest)
    assert (usual != other).any()


def test_the_common_share_is_a_mean_by_time_over_the_turns_that_have_a_common_stream(frame):
    solution = frame.solution
    solution.common_share[:2] = np.eye(2, solution.common_share.shape[1])
    solution.beams[1, ..., 0] = solution.beams[0, ..., 0]
    solution.listens[1, 0] = True
    solution.turn_share[1] /= 3
    assert shading(frame, "Common share").values[:3] == pytest.approx([75, 25, 0])
    assert shading(frame, "Common share", turn=1).values[:3] == pytest.approx([0, 100, 0])
    assert not shading(frame, "Common share", turn=2).values.any()


def test_users_are_listed_with_ranges():
    assert listed_users(np.isin(np.arange(9), [0, 1, 2, 4, 6, 7])) == "1–3, 5, 7, 8"
    assert listed_users(np.zeros(3, bool)) == "none"

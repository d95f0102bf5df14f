"""The room's shape: its walls, what is inside it, and its cells."""

import numpy as np
import pytest

from beamroom.geometry import UP
from beamroom.geometry.cells import ceiling_cells, floor_centres, wall_cells, wall_columns
from beamroom.scenario import edited, load_scenario, validated

HALL = validated({"room": {"size_m": (12, 8, 4)}}).geometry


def area_vectors(cells):
    return np.cross(cells[:, 1] - cells[:, 0], cells[:, 3] - cells[:, 0])


def test_scenarios_of_one_room_share_a_geometry_that_follows_its_size():
    arena = load_scenario("arena")
    assert edited(arena, {"seed": 5}).geometry is arena.geometry
    assert edited(arena, {"room.size_m": (12, 11, 4)}).geometry.bounds.high_m == (12, 11, 4)


@pytest.mark.parametrize("wall", HALL.walls)
def test_a_wall_faces_into_the_room_with_a_right_handed_frame(wall):
    assert wall.distance_m(HALL.at(0.5, 0.5, 0.5)) == np.abs(wall.normal) @ HALL.size_m / 2
    np.testing.assert_array_equal(np.cross(wall.right, UP), wall.normal)
    np.testing.assert_allclose(area_vectors(wall.corners[None])[0], np.multiply(wall.normal, 4 * wall.length_m))


@pytest.mark.parametrize(
    ("point", "normal"),
    [
        ((6, 1, 2), (0, 1, 0)),
        ((6, 7, 2), (0, -1, 0)),
        ((11, 4, 2), (-1, 0, 0)),
        ((-3, 0, 2), (1, 0, 0)),
        ((1, 1, 2), (1, 0, 0)),
        ((6, 4, 2), (0, -1, 0)),
    ],
    ids=["south", "north", "east", "outside", "a corner's tie", "the middle's tie"],
)
def test_the_nearest_wall(point, normal):
    assert HALL.nearest_wall(point).normal == normal


def test_the_surfaces_are_part_of_the_room():
    assert HALL.contains((12, 0, 4))
    assert not HALL.contains((12.001, 0, 4))
    assert not HALL.contains((1, 1, -0.001))


def test_clamping_keeps_the_margins_or_else_the_middle():
    assert HALL.clamped((-5, 3, 9), (0.5, 0.5, 0)) == (0.5, 3, 4)
    assert HALL.clamped((1, 1, 1), (0, 5, 0)) == (1, 4, 1)


def test_cells_cover_their_surfaces_and_face_inwards():
    np.testing.assert_allclose(area_vectors(ceiling_cells(HALL, 60)).sum(0), (0, 0, -96))
    cells = wall_cells(wall_columns(HALL, around=20), rows=3, lowest_m=1)
    areas = area_vectors(cells)
    assert len(cells) == 60
    assert np.linalg.norm(areas, axis=1).sum() == pytest.approx(40 * 3)
    assert (((HALL.at(0.5, 0.5, 0.5) - cells.mean(1)) * areas).sum(1) > 0).all()


def test_the_floor_cells_go_along_x_within_a_row():
    assert floor_centres(HALL, (2, 3)).tolist() == [[[2, 2], [6, 2], [10, 2]], [[2, 6], [6, 6], [10, 6]]]

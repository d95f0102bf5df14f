"""From lines to walls, an outline and first places."""

import numpy as np
import pytest
import shapely
from ezdxf.math import Matrix44

from beamroom import InputError, import_plan
from drawings import FLAT, FLAT_EXTENT_M, FLAT_LENGTH_M, bodies, draw_faces, new_drawing, saved

BOX = [(0, 0), (10, 0), (10, 8), (0, 8)]


@pytest.fixture
def imported(tmp_path):
    def draw_and_import(draw, **options):
        document = new_drawing()
        draw(document.modelspace())
        return import_plan(saved(document, tmp_path), **options)

    return draw_and_import


def room_areas(scenario):
    """Of the spaces that the walls close off. A leak of 3 mm joins two of them."""
    solid = shapely.union_all(shapely.buffer(scenario.geometry.lines, 0.0015))
    return sorted(shapely.area(shapely.get_parts(scenario.geometry.polygon.difference(solid))))


def as_outlines(space):
    for body in bodies(FLAT):
        space.add_lwpolyline(body.exterior.coords)


def as_wide_polylines(space):
    for points, thickness in FLAT:
        space.add_lwpolyline(points, dxfattribs={"const_width": thickness})


def twice_and_exploded(space):
    draw_faces(space)
    draw_faces(space)
    space.query("LWPOLYLINE").first.explode()


def with_plaster(space):
    draw_faces(space)
    draw_faces(space, [(points, thickness - 0.03) for points, thickness in FLAT])


@pytest.mark.parametrize("draw", [draw_faces, as_outlines, as_wide_polylines, twice_and_exploded, with_plaster])
def test_each_way_of_drawing_walls_gives_the_same_room(imported, draw):
    plan = imported(draw)
    scenario = plan.scenario
    assert plan.extent_m == pytest.approx(FLAT_EXTENT_M)
    assert (plan.walls, plan.wall_length_m) == (8, pytest.approx(FLAT_LENGTH_M, abs=0.01))
    assert scenario.geometry.polygon.area == pytest.approx(64)
    assert set(scenario.room.wall_slabs) == {("concrete", 0.3)}
    assert [(each.material, each.thickness_m) for each in scenario.partitions] == [("plasterboard", 0.1)] * 2
    (door,) = scenario.openings
    assert door.open and sorted([door.from_m, door.to_m]) == [(2.15, 0.15), (3.15, 0.15)]


@pytest.mark.parametrize("angle", [0, 0.3, 2.0])
def test_corners_and_junctions_are_tight_at_any_angle_and_far_from_the_origin(imported, angle):
    walls = [([(5, 0), *BOX[1:], BOX[0], (5, 0)], 0.4), ([(0, 4), (10, 4)], 0.15), ([(2, 0), (8, 8)], 0.1)]

    def draw(space):
        draw_faces(space, walls)
        for entity in space:
            entity.transform(Matrix44.z_rotate(angle) * Matrix44.translate(5e5, -4e6, 0))

    plan = imported(draw)
    assert room_areas(plan.scenario) == pytest.approx([14, 14, 26, 26], abs=0.1)
    assert (plan.walls, plan.scenario.openings) == (6, ())
    assert np.abs(plan.scenario.room.outline_m).max() < 14


def test_single_lines_that_just_miss_are_joined(imported):
    def draw(space):
        for line in [((0, 0), (9.98, 0)), ((10, 0.02), (10, 8.01)), ((10, 8), (0, 8)), ((0, 8), (0, 0.03))]:
            space.add_line(*line)
        space.add_line((4, 0.04), (4, 7.97))

    assert room_areas(imported(draw).scenario) == pytest.approx([32, 48], abs=0.1)


def test_a_round_wall_is_one_ring(imported):
    plan = imported(lambda space: [space.add_circle((0, 0), radius) for radius in (5.85, 6.15)])
    assert plan.wall_length_m == pytest.approx(12 * np.pi, rel=0.01)
    assert plan.scenario.partitions == plan.scenario.openings == ()
    assert [slab.thickness_m for slab in plan.scenario.room.wall_slabs] == pytest.approx([0.3] * plan.walls, abs=0.02)


def test_door_swings_are_left_and_a_rounded_corner_is_kept(imported):
    def draw(space):
        space.add_lwpolyline(
            [(3, 0, 0), (9, 0, 0.41421), (10, 1, 0), (10, 8, 0), (0, 8, 0), (0, 0, 0), (2, 0, 0)], "xyb"
        )
        space.add_arc((2, 0), 1, 270, 360)
        space.add_line((2, 0), (2, -1))

    plan = imported(draw)
    assert plan.extent_m == (10, 8)
    assert plan.wall_length_m == pytest.approx(33 + np.pi / 2, abs=0.02)
    assert "Left out 1 door swing among the walls." in plan.notes


def test_a_window_fills_its_gap_in_the_outer_wall(imported):
    def draw(space):
        draw_faces(space)
        space.add_line((2, 0.1), (3, 0.1), dxfattribs={"layer": "A-GLAZ"})

    (window,) = imported(draw).scenario.openings
    assert window.wall.slab.material == "glass"


def test_columns_become_obstacles_that_nobody_walks_into(imported):
    def draw(space):
        draw_faces(space, [([(5, 0), *BOX[1:], BOX[0], (5, 0)], 0.2)])
        space.add_circle((5, 4), 0.3, dxfattribs={"layer": "Columns"})
        space.add_lwpolyline([(7, 2), (7.4, 2), (7.4, 2.6), (7, 2.6)], close=True, dxfattribs={"layer": "Walls"})

    scenario = imported(draw).scenario
    assert sorted(np.prod(each.size_m[:2]) for each in scenario.obstacles) == pytest.approx([0.24, 0.36], abs=0.02)
    solids = [*scenario.geometry.lines, *(shapely.Polygon(each.cuboid.footprint) for each in scenario.obstacles)]
    for user in scenario.users:
        zone = shapely.Point(user.position_m[:2]).buffer(user.zone_m / 2, cap_style="square")
        assert user.zone_m > 0 and shapely.distance(zone, solids).min() > 0.25


def test_free_standing_walls_get_an_open_outline(imported):
    plan = imported(lambda space: [space.add_line((0, y), (12, y)) for y in (0, 4, 9)])
    assert plan.wall_length_m == 36
    solid = [piece.face for piece in plan.scenario.geometry.pieces if piece.face.slab]
    assert sum(face.length_m for face in solid) == pytest.approx(36)
    assert plan.scenario.geometry.polygon.area == pytest.approx(108)


def test_floors_side_by_side_are_counted_and_can_be_chosen(imported):
    def draw(space):
        draw_faces(space)
        draw_faces(space, FLAT[:1], at=(14, 0))
        space.add_line((-900, 0), (-900, 0.5), dxfattribs={"layer": "Walls"})

    both = imported(draw)
    assert (both.floors, both.extent_m) == (2, (24.3, 8.3))
    assert "Left out 1 stray line far from the rest." in both.notes
    assert [imported(draw, floor=floor).walls for floor in (1, 2)] == [8, 6]
    assert imported(draw, floor=2, width_m=20.6).extent_m == pytest.approx((20.6, 16.6))
    with pytest.raises(InputError, match="2 separate plans"):
        imported(draw, floor=3)


def test_doors_that_face_each_other_do_not_split_a_plan(imported):
    halves = [([(4, 0), (0, 0), (0, 8), (4, 8)], 0.2), ([(5, 0), (10, 0), (10, 8), (5, 8)], 0.2)]
    assert imported(lambda space: draw_faces(space, halves)).floors == 1


@pytest.mark.parametrize("lines", [[((0, 0), (9, 0))], [((0, 0), (9, 9))], [((0, 0), (9, 0)), ((0, 0.2), (9, 0.2))]])
def test_one_wall_is_no_room(imported, lines):
    with pytest.raises(InputError, match="enclose no floor"):
        imported(lambda space: [space.add_line(*line) for line in lines])

"""The shapes of a room that is not a box."""

import numpy as np
import pytest
import shapely

from beamroom.plotting.camera import Camera
from beamroom.plotting.looks import Inks
from beamroom.plotting.patches import joined
from beamroom.plotting.plate_patches import picture_cells, plan_sign
from beamroom.plotting.shapes import Area, Floor, Moment, Plate, ShapeMaker, Walls, of_form
from beamroom.plotting.ticks import room_ticks
from beamroom.plotting.wall_patches import backdrop_faces, plan_layers, see_through_faces
from beamroom.scenario import edited
from beamroom.scenario.items import Item
from beamroom.scenario.moving import moved
from toy_things import VENUE

INKS = Inks(backdrop="white", floor="white", wall="grey", text="black")
PIXEL_M = 0.001


def shapes_of(scenario, form):
    return of_form(ShapeMaker().shapes(Moment.as_placed(scenario)), form)


def on_the_plan(corners):
    return shapely.union_all(shapely.polygons(corners[..., :2]))


def test_the_floor_its_grid_and_the_zones_keep_within_the_outline():
    [floor] = shapes_of(VENUE, Floor)
    outline = VENUE.geometry.polygon
    assert on_the_plan(floor.quads).equals(outline)
    assert outline.buffer(1e-9).covers(shapely.multilinestrings(floor.grid))
    assert [[1, -6], [1, 1]] in floor.grid[..., :2].tolist()
    cornered = edited(VENUE, {"users.0.position_m": (6.5, 0.5, 1.7)})
    assert outline.covers(on_the_plan(shapes_of(cornered, Area)[0].quads))


def test_walls_have_their_thickness_on_the_plan_with_gaps_for_openings_and_closed_corners():
    [walls] = shapes_of(edited(VENUE, {"room.walls": "concrete"}), Walls)
    *_, solid = plan_layers(walls, INKS, PIXEL_M)
    plan = on_the_plan(solid.corners)
    assert shapely.contains_xy(plan, [-5, -5, -8.19, -8.19, 0.19], [1.09, 0.91, 0, -6.19, 6.19]).all()
    assert not shapely.contains_xy(plan, [-5, -1.5, -4, -7.99, -0.01], [1.11, 1, -6.1, 0, 0.89]).any()


def test_only_walls_with_nothing_behind_them_are_opaque():
    [walls] = shapes_of(VENUE, Walls)
    opaque = shapely.points(backdrop_faces(walls, INKS).corners[..., :2].mean(1))
    assert shapely.dwithin(VENUE.geometry.polygon.convex_hull.exterior, opaque, 1e-9).all()
    see_through = see_through_faces(walls, INKS, PIXEL_M)
    assert see_through.colours[:, 3].max() < 1
    assert shapely.dwithin(on_the_plan(see_through.corners), shapely.points([(-5, 1), (3, 1), (0, 3)]), 0.01).all()


def test_dragging_keeps_the_very_same_walls():
    maker = ShapeMaker()
    walls = of_form(maker.shapes(Moment.as_placed(VENUE)), Walls)
    for item in (Item("users"), Item("base_station"), Item("irs")):
        assert of_form(maker.shapes(Moment.as_placed(moved(VENUE, item, (-5, -4, 2), 0))), Walls) == walls


def test_the_array_shows_each_antenna_and_its_direction():
    array = shapes_of(edited(VENUE, {"base_station.facing_deg": (0, 0)}), Plate)[-1]
    middles = picture_cells(array).corners.mean(1)
    assert array.remark == "7 in 2 rows"
    assert middles[:, 0] == pytest.approx(-4)
    assert np.sign(middles[:, 2] - 3).tolist() == [1, 1, 1, 1, -1, -1, -1]


@pytest.mark.parametrize("facing_deg", [(0, 0), (135, -20), (-60, -70)])
def test_the_sign_of_a_panel_points_the_way_that_it_faces(facing_deg):
    aimed = edited(VENUE, {"irs.0.position_m": (-4, -4, 2), "irs.0.facing_deg": facing_deg})
    plate = shapes_of(aimed, Plate)[0]
    x, y, _ = joined(plan_sign(plate, "red", "black", 0.02)).corners[-1, 1] - plate.centre
    assert np.degrees(np.arctan2(y, x)) == pytest.approx(facing_deg[0])


def test_ticks_stand_at_the_walls_that_they_name():
    camera = Camera()
    camera.fit(VENUE.geometry, 800, 500)
    assert [tick.text for tick in room_ticks(VENUE.geometry, camera)] == ["x = −8 m", "x = 9 m", "y = −6 m", "y = 6 m"]
    camera.reset(from_above=True)
    west, east, _, south, north, _ = room_ticks(VENUE.geometry, camera)
    assert [west.place[0], east.place[0], south.place[1], north.place[1]] == [-8, 9, -6, 6]

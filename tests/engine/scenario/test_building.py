"""Outlines, partitions, openings and mounts, as a scenario gives them."""

import numpy as np
import pytest

from beamroom.common.errors import InputError
from beamroom.geometry import Slab
from beamroom.scenario import edited, load_scenario, save_scenario, validated

ELL = [[0, 0], [10, 0], [10, 4], [4, 4], [4, 9], [0, 9]]
SCREEN = {"from_m": [6, 0], "to_m": [6, 4]}


def ell(**tables):
    return validated({"room": {"outline_m": ELL, "height_m": 3}} | tables)


@pytest.mark.parametrize("outline", [ELL, ELL[::-1], [*ELL, ELL[0]]], ids=["anticlockwise", "clockwise", "closed"])
def test_walls_keep_the_typed_order_and_face_inwards(outline):
    materials = ["glass", "wood", "brick", "metal", "marble", {"material": "Concrete", "thickness_m": 0.3}]
    geometry = validated({"room": {"outline_m": outline, "walls": materials}}).geometry
    assert {geometry.walls[0].left_m, geometry.walls[0].right_m} == set(map(tuple, outline[:2]))
    assert (geometry.walls[0].slab, geometry.walls[5].slab) == (Slab("glass", 0.01), Slab("concrete", 0.3))
    for wall in geometry.walls:
        assert geometry.contains(wall.corners.mean(0) + 0.1 * np.array(wall.normal))
        assert not geometry.contains(wall.corners.mean(0) - 0.1 * np.array(wall.normal))


def test_whatever_has_no_place_gets_one_inside_the_outline():
    scenario = ell(irs=[{}], obstacles=[{}])
    assert all(scenario.geometry.contains(user.position_m) for user in scenario.users)
    assert scenario.geometry.clamped((9, 5, 1), (0.5, 0.5, 0)) == (9, 3.5, 1)


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"room": {"outline_m": ELL, "size_m": [4, 4, 3]}}, "room.size_m: give this or outline_m"),
        ({"room": {"size_m": [4, 4, 3], "height_m": 2}}, "room.height_m: differs"),
        ({"room": {"outline_m": ELL[:2]}}, "at least 3 corners"),
        ({"room": {"outline_m": [[0, 0], [4, 4], [4, 0], [0, 4]]}}, "crosses"),
        ({"room": {"outline_m": [[0, 0], [4, 0], [4, 0], [0, 4]]}}, "twice in a row"),
        ({"room": {"outline_m": [[0, 0], [8000, 0], [0, 4000]]}}, "is it in metres"),
        ({"room": {"outline_m": ELL, "walls": ["wood"] * 4}}, "lists 4, and the outline has 6"),
        ({"room": {"walls": {"material": "wood", "thickness": 1}}}, "room.walls.thickness: .* thickness_m"),
        ({"room": {"walls": {"thickness_m": 1}}}, "room.walls.material: is needed"),
        ({"room": {"walls": ["wood", "wood", "cheese", "wood"]}}, "room.walls.2: must be"),
        ({"users": [{"position_m": [8, 8, 1.7]}]}, "users.0.position_m: .* outside the outline"),
        ({"partitions": [{"from_m": [1, 1]}]}, "partitions.0.to_m: is needed"),
        ({"partitions": [{"from_m": [1, 1], "to_m": [1, 1]}]}, "partitions.0: .* same point"),
        ({"partitions": [SCREEN, {"from_m": [6, 6], "to_m": [8, 8]}]}, "partitions.1: is outside"),
        ({"partitions": [SCREEN | {"bottom_m": 3}]}, "not above its bottom"),
        ({"openings": [{"from_m": [2, 2], "to_m": [3, 2]}]}, "openings.0: does not lie along"),
    ],
)
def test_a_mistake_in_the_building_is_named(tables, words):
    with pytest.raises(InputError, match=words):
        ell(**tables)


def test_openings_divide_a_wall_and_leave_its_area():
    door = {"from_m": [6, 1], "to_m": [6, 2], "open": True}
    window = {"from_m": [6, 3], "to_m": [6, 2.5], "kind": "window"}
    pieces = [piece for piece in ell(partitions=[SCREEN], openings=[door, window]).geometry.pieces if piece.wall == 6]
    areas = dict.fromkeys((None, 0, 1), 0)
    for face, _, opening in pieces:
        areas[opening] += face.length_m * (face.top_m - face.bottom_m)
        assert face.slab == {None: Slab("plasterboard", 0.0125), 0: None, 1: Slab("glass", 0.01)}[opening]
    assert areas == pytest.approx({None: 12 - 2.1 - 0.6, 0: 2.1, 1: 0.6})


def test_a_size_or_an_outline_can_be_set_on_any_room():
    box = validated({"room": {"size_m": [10, 9, 3]}, "users": [{"position_m": [1, 1, 1]}]})
    box = edited(box, {"base_station.position_m": [1, 1, 2]})
    assert edited(box, {"room.outline_m": ELL}).room == ell().room
    assert edited(box, {"room.outline_m.2": [8, 9]}).room.outline_m == ((0, 0), (10, 0), (8, 9), (0, 9))
    assert edited(box, {"room.height_m": 4}).room.size_m == (10, 9, 4)
    assert edited(ell(), {"room.size_m": [10, 9, 3]}).room == box.room


def test_a_building_survives_saving_over_a_plainer_file(tmp_path):
    path = tmp_path / "room.toml"
    path.write_text('# mine\nroom = { size_m = [10, 9, 3], walls = "wood" }\n')
    scenario = ell(partitions=[SCREEN], openings=[{"from_m": [6, 1], "to_m": [6, 2]}])
    scenario = edited(scenario, {"room.walls": {"material": "brick", "thickness_m": 0.2}})
    save_scenario(scenario, path)
    assert load_scenario(path) == scenario
    assert "# mine" in path.read_text()


@pytest.mark.parametrize(
    ("panel", "normal"),
    [
        ({"position_m": [2, 0, 2.9]}, (0, 1, 0)),
        ({"position_m": [2, 2, 2.9]}, (0, 0, -1)),
        ({"position_m": [2, 1.5, 2]}, (0, 1, 0)),
        ({"position_m": [6.01, 2, 2]}, (1, 0, 0)),
        ({"position_m": [6, 2, 2]}, (-1, 0, 0)),
        ({"position_m": [8, 4, 2]}, (0, -1, 0)),
        ({"position_m": [2, 2, 2], "facing_deg": [90, -30]}, (0, 0.75**0.5, -0.5)),
    ],
    ids=["wall", "ceiling", "free", "far side", "on the line", "inner wall", "set"],
)
def test_which_way_a_panel_faces(panel, normal):
    scenario = ell(partitions=[SCREEN], irs=[panel], base_station={"position_m": [1, 1, 3]})
    mount = scenario.panel_mount(scenario.irs[0])
    np.testing.assert_allclose(mount.normal, normal, atol=1e-12)
    np.testing.assert_allclose(np.cross(mount.right, mount.up), normal, atol=1e-12)


@pytest.mark.parametrize(
    ("antennas", "rows", "shape"), [(8, None, (2, 4)), (7, None, (1, 7)), (7, 2, (2, 4)), (2, 8, (2, 1))]
)
def test_the_shape_of_the_array(antennas, rows, shape):
    assert validated({"base_station": {"antennas": antennas, "rows": rows}}).base_station.array_shape == shape

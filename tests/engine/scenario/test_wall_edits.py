import math
import random

import numpy as np
import pytest

from beamroom.common.errors import InputError
from beamroom.scenario import validated
from beamroom.scenario.drawing import opening_ends, with_opening, with_outline, with_partitions
from beamroom.scenario.parts import Part, count_of, segment_of
from beamroom.scenario.refitting import with_panel_facing
from beamroom.scenario.wall_edits import moved_corner, moved_wall, split, with_length, without_part

SOUTH, EAST, NORTH, WEST = (Part("walls", n) for n in range(4))
MATERIALS = ["concrete", "brick", "glass", "wood"]


def xy(x, y):
    return np.array([x, y], float)


def ends(entry):
    return entry.from_m, entry.to_m


def materials(scenario):
    return [slab.material for slab in scenario.geometry.wall_slabs]


@pytest.fixture(scope="module")
def office():
    """A box that a partition divides, with another that ends on that one."""
    return validated(
        {
            "room": {"size_m": [10, 8, 3], "walls": MATERIALS},
            "partitions": [{"from_m": [6, 0], "to_m": [6, 8]}, {"from_m": [6, 4], "to_m": [10, 4]}],
            "openings": [
                {"from_m": [6, 1], "to_m": [6, 2]},
                {"from_m": [10, 5], "to_m": [10, 7], "kind": "window"},
            ],
            "irs": [{"position_m": [10, 2, 2]}, {"position_m": [9, 0, 2]}],
            "users": [{"position_m": [2, 2, 1.7]}, {"position_m": [9, 6, 1.7]}],
        }
    )


def test_a_partition_takes_its_door_and_what_rests_on_it(office):
    after = moved_wall(office, Part("partitions", 0), xy(-1, 0))
    assert [ends(each) for each in after.partitions] == [((5, 0), (5, 8)), ((5, 4), (10, 4))]
    assert ends(after.openings[0]) == ((5, 1), (5, 2))
    assert after.room is office.room


def test_an_outer_wall_takes_its_window_and_panel_and_pushes_people_in(office):
    after = moved_wall(office, EAST, xy(-2, 0))
    assert after.room.size_m == (8, 8, 3)
    assert materials(after) == MATERIALS
    assert ends(after.partitions[1]) == ((6, 4), (8, 4))
    assert ends(after.openings[1]) == ((8, 5), (8, 7))
    assert after.irs[0].position_m == (8, 2, 2)
    assert after.irs[1].position_m[:2] == pytest.approx((7.92, 0), abs=0.01)
    assert [user.position_m for user in after.users] == [(2, 2, 1.7), (7.7, 6, 1.7)]


def test_what_a_wall_passes_over_goes(office):
    after = moved_wall(office, EAST, xy(-5, 0))
    assert after.partitions == ()
    assert [opening.kind for opening in after.openings] == ["window"]


def test_a_corner_turns_its_walls_with_what_they_carry(office):
    aimed = with_panel_facing(office, 0, [170, 0])
    stand_off_m = 10 - aimed.irs[0].position_m[0]
    assert stand_off_m == pytest.approx(0.08 * math.sin(math.radians(10)), abs=1e-3)
    after = moved_corner(aimed, 4, xy(12, 8))
    east = after.geometry.walls[1]
    assert after.partitions[1].to_m == (11, 4)
    assert math.dist(*ends(after.openings[1])) == pytest.approx(2, abs=1e-5)
    assert east.distance_m(after.irs[0].position_m) == pytest.approx(stand_off_m, abs=1e-5)
    assert after.irs[0].facing_deg[0] == pytest.approx(east.azimuth_deg - 10)
    with pytest.raises(InputError, match="outline which crosses or touches itself"):
        moved_corner(office, 4, xy(-3, 2))


def test_half_a_wall_pushed_in_makes_an_l_and_pushed_back_undoes_it(office):
    halved = split(office, NORTH, xy(3, 7.9))
    shaped = moved_wall(halved, Part("walls", 3), xy(0, -2))
    assert shaped.room.outline_m == ((0, 0), (10, 0), (10, 8), (3, 8), (3, 6), (0, 6))
    assert materials(shaped) == ["concrete", "brick", "glass", "glass", "glass", "wood"]
    assert moved_wall(shaped, Part("walls", 4), xy(0, 2)).room == halved.room
    assert without_part(halved, Part("corners", 6)) == office


def test_a_typed_length_keeps_right_angles(office):
    assert with_length(office, SOUTH, 12.5).room.size_m == (12.5, 8, 3)
    stub = with_partitions(office, [xy(2, 6), xy(2, 8)], {})
    assert ends(with_length(stub, Part("partitions", 2), 3).partitions[2]) == ((2, 5), (2, 8))
    with pytest.raises(InputError, match="at least"):
        with_length(office, SOUTH, 0)


def test_deleting(office):
    assert [each.kind for each in without_part(office, Part("partitions", 0)).openings] == ["window"]
    triangle = without_part(office, EAST)
    assert materials(triangle) == ["concrete", "glass", "wood"]
    assert "window" not in [each.kind for each in triangle.openings]
    with pytest.raises(InputError, match="at least three walls"):
        without_part(triangle, SOUTH)
    cut_off = with_outline(office, [xy(1, 0), xy(10, 0), xy(10, 8), xy(0, 8), xy(0, 1)])
    assert without_part(cut_off, Part("walls", 4)).room.size_m == (10, 8, 3)
    halves = split(office, Part("partitions", 0), xy(6, 1.5))
    assert without_part(halves, Part("corners", 9)) == office


def test_a_new_outline_elsewhere_takes_everyone_along(office):
    after = with_outline(office, [xy(-30, -30), xy(-30, -20), xy(-25, -20), xy(-25, -25), xy(-20, -25), xy(-20, -30)])
    assert (after.partitions, after.openings) == ((), ())
    assert len({user.position_m for user in after.users}) == 2
    assert [after.geometry.nearest(panel.position_m)[1] for panel in after.irs] == pytest.approx([0, 0])
    with pytest.raises(InputError, match="outside the room"):
        with_partitions(office, [xy(11, 0), xy(12, 0)], {})


def test_an_opening_stays_within_its_wall(office):
    after = with_opening(office, "door", opening_ends(office.geometry, 5, xy(9.9, 4.2), 0.9))
    assert ends(after.openings[-1]) == ((9.1, 4), (10, 4))


@pytest.mark.parametrize("seed", range(3))
def test_any_edit_is_made_or_refused_only_for_the_outline(office, seed):
    draw = random.Random(seed)
    scenario = office
    for _ in range(60):
        kind = draw.choice([kind for kind in ("walls", "partitions", "corners") if count_of(scenario.geometry, kind)])
        part = Part(kind, draw.randrange(count_of(scenario.geometry, kind)))
        step = xy(draw.randint(-2, 2), draw.randint(-2, 2))
        middle = segment_of(scenario.geometry, part).mean(0)
        try:
            if draw.random() < 0.1:
                scenario = without_part(scenario, part)
            elif kind == "corners":
                scenario = moved_corner(scenario, part.number, middle + step)
            else:
                scenario = split(scenario, part, middle) if draw.random() < 0.3 else moved_wall(scenario, part, step)
        except InputError as error:
            assert str(error).startswith(("That would give an outline", "A room needs", "There is a corner"))
        assert len(scenario.geometry.wall_slabs) == len(scenario.geometry.outline_m)

"""Moving, adding and resizing in rooms that are not boxes, and what is named as inside a solid."""

import numpy as np
import pytest
import shapely

from beamroom.scenario import edited, validated
from beamroom.scenario.items import Item
from beamroom.scenario.moving import added, moved, resized, with_users
from beamroom.scenario.overlap import overlapping_panels
from beamroom.scenario.solids import enclosure_notes

PANEL = Item("irs", 0)
HALF_M = 16 * 299_792_458 / 60e9  # of a panel's side
VENUE = validated(
    {
        "room": {"outline_m": [(-2, 0), (10, 0), (10, 4), (4, 4), (4, 6), (1, 9), (-2, 9)], "height_m": 3},
        "base_station": {"position_m": (1, 2, 3)},
        "partitions": [{"from_m": (6, -1), "to_m": (6, 4), "thickness_m": 0.3}],
        "openings": [
            {"from_m": (6.1, 1), "to_m": (6.1, 2)},
            {"from_m": (0, 0), "to_m": (3, 0), "kind": "window", "top_m": 3},
        ],
        "obstacles": [{"centre_m": (1, 5, 1.5), "size_m": (3, 0.4, 3), "angle_deg": 30}],
        "irs": [{"position_m": (-2, 4, 2)}],
        "users": [{"position_m": (2, 2, 1.7)}],
    }
)


def normal_of(scenario, number=0):
    return scenario.panel_mount(scenario.irs[number]).normal


@pytest.mark.parametrize(
    ("point", "place", "normal"),
    [
        ((5.5, 3, 2), (5.85, 3, 2), (-1, 0, 0)),
        ((6.05, 3, 2), (6.15, 3, 2), (1, 0, 0)),
        ((5.8, 3, 9), (5.85, 3, 3 - HALF_M), (-1, 0, 0)),
        ((2.3, 7.3, 2), (2.5, 7.5, 2), (-(0.5**0.5), -(0.5**0.5), 0)),
        ((5.8, 1.2, 1), (5.85, 1 - HALF_M, 1), (-1, 0, 0)),
        ((5.8, 1.5, 2), (5.85, 1.5, 2.1 + HALF_M), (-1, 0, 0)),
        ((2.5, 0.1, 2.5), (3 + HALF_M, 0, 2.5), (0, 1, 0)),
        ((5.83, 3.999, 2), (5.85 - HALF_M, 4, 2), (0, -1, 0)),
        ((5.845, 0.02, 2), (5.85, HALF_M, 2), (-1, 0, 0)),
    ],
    ids=["one face", "the other", "top", "slanted", "by a door", "over it", "by a window", "joint", "overhang"],
)
def test_a_panel_lands_whole_on_bare_wall(point, place, normal):
    scenario = moved(VENUE, PANEL, point, 0)
    assert scenario.irs[0].position_m == pytest.approx(place, abs=1e-5)
    assert normal_of(scenario) == pytest.approx(normal)


def test_no_drag_of_anything_leaves_the_room_or_buries_a_panel():
    room = VENUE.geometry.polygon.buffer(1e-5)
    aimed = edited(VENUE, {"irs.0.position_m": (-1.9, 4, 2), "irs.0.facing_deg": (40, -20)})
    hanging = edited(VENUE, {"irs.0.position_m": (2, 2, 2.9)})
    for point in np.random.default_rng(0).uniform((-4, -2, -1), (12, 11, 4), (40, 3)).tolist():
        for scenario in (VENUE, aimed):
            assert enclosure_notes(moved(scenario, PANEL, point, 0)) == []
        overhead = moved(hanging, PANEL, (*point[:2], 2.9), 0)
        assert enclosure_notes(overhead) == []
        assert normal_of(overhead).tolist() == [0, 0, -1]
        assert room.covers(shapely.Polygon(moved(VENUE, Item("obstacles"), point, 0).obstacles[0].cuboid.footprint))


def test_a_panel_spans_the_short_facets_of_a_round_room():
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    rotunda = validated({"room": {"outline_m": (2 * np.column_stack((np.cos(angles), np.sin(angles)))).tolist()}})
    scenario = moved(added(rotunda, "irs"), PANEL, (1, 1, 2), 0)
    assert scenario.irs[0].position_m == pytest.approx((2**0.5, 2**0.5, 2), abs=0.05)
    assert normal_of(scenario) @ (1, 1, 0) < -1.4


def test_an_aimed_panel_stays_inside_a_sharp_corner():
    panel = {"position_m": (15, -0.66, 2), "facing_deg": (30, 0)}
    wedge = validated({"room": {"outline_m": [(0, 0), (20, -1), (20, 1)]}, "irs": [panel]})
    assert moved(wedge, PANEL, (0, 0, 2), 0).irs[0].position_m[0] < 2


def test_a_long_obstacle_reaches_the_wall_that_it_lies_along():
    level = edited(VENUE, {"obstacles.0.angle_deg": 0})
    assert moved(level, Item("obstacles"), (8, 5, 1.5), 0).obstacles[0].centre_m == (8, 3.8, 1.5)


def test_a_hanging_panel_comes_down_to_a_wall_when_it_is_pulled_lower():
    hanging = edited(VENUE, {"irs.0.position_m": (2, 2, 2.9)})
    assert moved(hanging, PANEL, (-1, 3, 2), 0).irs[0].position_m == (-2, 3, 2)


def test_an_aimed_panel_keeps_its_angle_to_the_wall_and_a_free_one_its_aim():
    aimed = edited(VENUE, {"irs.0.position_m": (-1.95, 4, 2), "irs.0.facing_deg": (20, -10)})
    assert moved(aimed, PANEL, (-2, 6, 2), 0).irs[0].facing_deg == (20, -10)
    assert moved(aimed, PANEL, (10, 2, 2), 0).irs[0].facing_deg == (-160, -10)
    [free] = moved(edited(aimed, {"irs.0.position_m": (0, 2, 2)}), PANEL, (3, 3, 1.5), 0).irs
    assert (free.position_m, free.facing_deg) == ((3, 3, 1.5), (20, -10))


def test_what_is_added_is_in_the_open():
    scenario = with_users(VENUE, 40)
    for _ in range(8):
        scenario = added(scenario, "irs")
    assert enclosure_notes(scenario) == []
    assert overlapping_panels(scenario) == []
    spots = shapely.points([user.position_m[:2] for user in scenario.users])
    assert shapely.distance(shapely.multilinestrings(VENUE.geometry.lines), spots).min() > 0.15
    assert normal_of(added(edited(VENUE, {"irs.0.position_m": (2, 2, 2.9)}), "irs", like=0), 1)[2] == -1


@pytest.mark.parametrize("size", [(6, 7, 2.4), (36, 10, 5)])
def test_resizing_stretches_the_plan_and_keeps_things_on_their_walls(size):
    before = moved(VENUE, PANEL, (6.2, 3, 2), 0)
    after = resized(before, size)
    assert after.geometry.size_m == size
    assert after.geometry.polygon.area / before.geometry.polygon.area == pytest.approx(size[0] * size[1] / 108)
    assert after.geometry.hosts == before.geometry.hosts
    assert after.irs[0].position_m[0] - after.partitions[0].from_m[0] == pytest.approx(0.15)
    assert resized(validated({}), size).room.size_m == size


@pytest.mark.parametrize(
    ("first", "second", "overlap"),
    [
        (((5.99, 3, 2), (180, 0)), ((6.01, 3, 2), (0, 0)), False),
        (((2, 2, 3), None), ((2.1, 2.1, 2.95), None), True),
        (((2, 2, 3), None), ((2.17, 2, 3), None), False),
        (((2, 2, 2), (45, 0)), ((1.9, 2.1, 2), (45, 0)), True),
        (((2, 2, 2), (45, 0)), ((1.88, 2.12, 2), (45, 0)), False),
        (((2, 2, 2), (45, 0)), ((2, 2, 2.05), (0, -60)), True),
    ],
    ids=["back to back", "ceiling", "ceiling, apart", "slanted", "slanted, apart", "crossing"],
)
def test_panels_overlap_at_any_angle(first, second, overlap):
    panels = [{"position_m": place, "facing_deg": facing} for place, facing in (first, second)]
    assert bool(overlapping_panels(edited(VENUE, {"irs": panels}))) == overlap


TABLE = {"centre_m": (2, 2, 0.375), "size_m": (1, 1, 0.75)}
HALVES = [{"centre_m": (x, 2, 1.5), "size_m": (1, 0.2, 3)} for x in (0.5, 1.5)]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"base_station.position_m": (1, 5, 3)}, "The base station is inside obstacle 1."),
        ({"obstacles": HALVES, "users.0.position_m": (3, 3, 1.7)}, "The base station is inside obstacle 1."),
        ({"users.0.position_m": (2, 5.6, 1.7)}, "User 1 is inside obstacle 1."),
        ({"users.0.position_m": (6.1, 3, 1.7)}, "User 1 is inside partition 1."),
        ({"irs.0.position_m": (5.9, 3, 2)}, "IRS 1 is inside partition 1."),
        ({"users.0.position_m": (2, 5, 1.7)}, None),
        ({"obstacles": [TABLE], "base_station.position_m": (2, 2, 0.75)}, None),
        ({"base_station.position_m": (5.85, 3, 3), "irs.0.position_m": (6, 3, 2)}, None),
        ({"openings.0.open": True, "users.0.position_m": (6, 1.5, 1.7)}, None),
    ],
)
def test_what_is_inside_a_solid_is_named_and_what_is_on_one_is_not(changes, words):
    notes = enclosure_notes(edited(VENUE, changes))
    assert [note.partition(" Move")[0] for note in notes] == ([words] if words else [])

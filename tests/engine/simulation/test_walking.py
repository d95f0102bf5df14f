"""Walkers stay on their own side of every wall, and never jump."""

import numpy as np
import pytest
import shapely

from beamroom.scenario import edited, validated
from beamroom.scenario.solids import enclosures
from beamroom.simulation.walking import Walkers

L_SHAPE = [(-3, -2), (7, -2), (7, 2), (1, 2.5), (1, 7), (-3, 7)]
SCREEN = {"from_m": (5, 0), "to_m": (5, 10)}
DOOR = {"from_m": (5, 4.4), "to_m": (5, 5.6)}
ALONE = validated({"audience": {"walk_mps": 1}, "users": [{"position_m": (5.4, 5, 1.7), "zone_m": 4}]})


def track(scenario, steps=300, step_s=0.2):
    walkers = Walkers(scenario, np.ones(len(scenario.users), bool))
    return np.array([walkers.heads_at(step * step_s)[:, :2] for step in range(steps)])


def cluttered(seed):
    random = np.random.default_rng(seed)
    spots = [spot for spot in random.uniform(-3, 7, (80, 2)) if shapely.Polygon(L_SHAPE).contains(shapely.Point(spot))]
    partitions = [
        {
            "from_m": spot.tolist(),
            "to_m": (spot + random.normal(0, 2, 2)).tolist(),
            "thickness_m": thickness,
            "top_m": top,
        }
        for spot, thickness, top in zip(spots[:6], (0.001, 0.1, 0.3) * 2, (None, 0.8) * 3, strict=True)
    ]
    obstacles = [
        {"centre_m": (*spot.tolist(), top / 2), "size_m": (1.5, 0.05, top), "angle_deg": random.uniform(0, 180)}
        for spot, top in zip(spots[6:10], (3, 0.75) * 2, strict=True)
    ]
    users = [{"position_m": (*spot.tolist(), 1.7), "zone_m": 6} for spot in spots[10:26]]
    users += [{"position_m": (*corner, 1.7)} for corner in (*L_SHAPE[2:4], (4, 2.25))]  # on the very outline
    tables = {"partitions": partitions, "obstacles": obstacles, "users": users}
    return validated({"seed": seed, "room": {"outline_m": L_SHAPE}, "audience": {"walk_mps": 1}} | tables)


@pytest.mark.parametrize("seed", range(6))
def test_no_step_meets_a_wall_or_is_longer_than_a_free_one(seed):
    scenario = cluttered(seed)
    geometry = scenario.geometry
    spots = track(scenario, 150)
    np.testing.assert_array_equal(spots[0], [user.position_m[:2] for user in scenario.users])
    assert np.linalg.norm(np.diff(spots, axis=0), axis=2).max() <= 0.2 * np.sqrt(6)
    assert np.median(np.ptp(spots, axis=0)) > 0.5
    stuck = enclosures(scenario, [user.position_m for user in scenario.users])
    barriers = [
        *geometry.lines[len(geometry.walls) :],
        *(shapely.Polygon(o.cuboid.footprint) for o in scenario.obstacles),
    ]
    for n, path in enumerate(shapely.linestrings(spots.swapaxes(0, 1))):
        ground = shapely.convex_hull(path)  # so the slots may be any time apart
        assert geometry.polygon.buffer(1e-6).covers(ground)
        if n in stuck:
            assert path.length == 0
        else:
            began_over = shapely.intersects(barriers, shapely.Point(spots[0, n]))
            assert not (shapely.intersects(barriers, ground) & ~began_over).any()


@pytest.mark.parametrize(
    "changes",
    [
        {"partitions": [SCREEN]},
        {"partitions": [SCREEN | {"top_m": 0.6}]},
        {"partitions": [SCREEN], "openings": [DOOR]},
        {"partitions": [SCREEN], "openings": [DOOR | {"kind": "window", "open": True}]},
        {"obstacles": [{"centre_m": (5, 5, 1.75), "size_m": (0.1, 10, 3.5)}]},
        {"obstacles": [{"centre_m": (4.5, 5, 0.725), "size_m": (8, 1, 0.05), "angle_deg": 90}]},
    ],
    ids=["partition", "low screen", "shut door", "open window", "box", "turned table top"],
)
def test_a_walker_turns_back_an_elbow_short_of(changes):
    x = track(edited(ALONE, changes))[..., 0]
    assert 5.25 <= x.min() < 5.4
    assert x.max() > 7
    assert (x < x.min() + 0.01).mean() < 0.05  # and does not cling to it


def test_an_open_door_is_walked_through():
    assert track(edited(ALONE, {"partitions": [SCREEN], "openings": [DOOR | {"open": True}]}))[..., 0].min() < 4.95


@pytest.mark.parametrize(
    "changes",
    [
        {"partitions": [{"from_m": (3, 0), "to_m": (3, 10)}]},
        {"partitions": [SCREEN | {"bottom_m": 2.2}]},
        {"obstacles": [{"centre_m": (4, 5, 0.01), "size_m": (2, 2, 0.02)}]},
        {"obstacles": [{"centre_m": (5, 5, 0.15), "size_m": (2, 2, 0.3)}]},
    ],
    ids=["out of reach", "overhead", "a rug", "their own platform"],
)
def test_what_is_not_in_the_way_leaves_a_walk_as_it_is(changes):
    np.testing.assert_array_equal(track(edited(ALONE, changes), 40, 2), track(ALONE, 40, 2))

"""Soft shadows, tight joints, and bodies."""

import numpy as np
import pytest

from beamroom import links
from beamroom.channels.physical.model import path_gain_db
from beamroom.scenario import edited
from rooms import room

WAVELENGTH_M = 0.299792458 / 60


def box(low, high, loss_db=300, **keys):
    return {
        "centre_m": np.mean([low, high], 0).tolist(),
        "size_m": np.subtract(high, low).tolist(),
        "loss_db": loss_db,
    } | keys


def wall(start, end, **keys):
    return {"from_m": start, "to_m": end, "material": "absorber"} | keys


def passing(start, ends, radio=(), **tables):
    """The amplitude that gets from `start` to each of `ends`, in an anechoic room of 10 x 10 x 3.5 m."""
    scenario = edited(room([start], start, bounces=0, **dict(radio)), tables)
    free_space = scenario.radio.wavelength_m / (4 * np.pi * np.linalg.norm(np.subtract(ends, start), axis=-1))
    return np.squeeze(10 ** (path_gain_db(scenario, np.reshape(ends, (-1, 3))) / 20) / free_space)


@pytest.mark.parametrize(
    "screen",
    [
        lambda by: {"obstacles": [box((5, 0, 0), (5.011, 5 + by, 3.5))]},
        lambda by: {"partitions": [wall((5, 0), (5, 5 + by))]},
        lambda by: {"partitions": [wall((5, 0), (5, 10), top_m=2 + by)]},
        lambda by: {"partitions": [wall((5, 0), (5, 10), bottom_m=2 - by)]},
        lambda by: {"partitions": [wall((4, 0), (5, 5 + by)), wall((5, 5 + by), (6, 0))]},
    ],
    ids=["box", "end", "top", "bottom", "corner"],
)
def test_an_edge_follows_the_knife_edge_of_itu_p526(screen):
    for by in (-0.5, -0.1, -0.03, 0, 0.03, 0.1, 0.3):
        nu = by * np.sqrt(2 / WAVELENGTH_M * (1 / 4 + 1 / 4))
        expected_db = 6.9 + 20 * np.log10(np.hypot(nu - 0.1, 1) + nu - 0.1) if nu > -0.78 else 0
        assert -20 * np.log10(passing((1, 5, 2), (9, 5, 2), **screen(by))) == pytest.approx(expected_db, abs=0.6)


def test_a_shadow_deepens_smoothly_and_without_diffraction_is_sharp():
    ends = [(9, y, 2) for y in np.linspace(4, 6, 400)]
    screen = [wall((5, 0), (5, 5))]
    steps = np.diff(passing((1, 5, 2), ends, partitions=screen))
    assert 0 <= steps.min() + 1e-9 < steps.max() < 0.04
    assert passing((1, 5, 2), ends, {"diffraction": False}, partitions=screen) == pytest.approx([0] * 200 + [1] * 200)


def test_what_blocks_and_what_does_not():
    def past(start, end, low, high):
        return passing(start, end, obstacles=[box(low, high)])

    assert past((1, 5, 3.4), (9, 5, 1.7), (4, 4, 0), (6, 6, 0.8)) == pytest.approx(1)  # over a table
    assert past((2, 5, 0.75), (9, 5, 1.7), (1.5, 4, 0.7), (3.5, 6, 0.75)) == pytest.approx(1)  # from on a table
    assert past((2, 5, 2), (9, 5, 1.7), (1.5, 4.7, 0), (2, 5.3, 3.5)) == pytest.approx(1)  # from a pillar's face
    assert past((1, 5, 2), (4, 5, 2), (4.2, 0, 0), (4.3, 10, 3.5)) == pytest.approx(1)  # a wall behind the user
    assert past((1, 5, 2), (9, 5, 2), (0, 6, 0), (10, 6.1, 3.5)) == pytest.approx(1)  # a wall alongside
    assert past((5, 5, 3.5), (5, 5, 1.7), (4, 4, 2.5), (6, 6, 2.6)) < 0.05  # a canopy, from straight above
    assert past((5, 5, 3.5), (4, 5, 1), (0, 0, 2.5), (10, 10, 2.7)) == 0  # a slab that meets all four walls


SEALS = {
    "one box": {"obstacles": [box((4.9, 0, 0), (5.1, 10, 3.5))]},
    "unlike boxes": {"obstacles": [box((4.9, 0, 0), (5.1, 5, 3.5)), box((4.8, 5.003, 0), (5.2, 9.998, 3.5))]},
    "stacked boxes": {"obstacles": [box((4.9, 0, 0), (5.1, 10, 2)), box((4.9, 0, 2), (5.1, 10, 3.5), material="wood")]},
    "a bent wall": {"partitions": [wall((4, 0), (6, 5)), wall((6, 5), (5, 6)), wall((5, 6), (5, 10))]},
    "stacked walls": {"partitions": [wall((5, 0), (5, 10), top_m=2), wall((5, 10), (5, 0), bottom_m=2)]},
    "a shut door": {"partitions": [wall((5, 0), (5, 10))], "openings": [wall((5, 4), (5, 5))]},
    "drawn to a face": {
        "partitions": [wall((2, 6), (6, 6), thickness_m=0.3), wall((5, 0), (5, 5.85)), wall((4, 6.15), (4, 10))]
    },
    "a wall and a box": {"partitions": [wall((5, 0), (5, 4))], "obstacles": [box((4.5, 4, 0), (5.5, 10, 3.5))]},
    "a corridor of boxes": {"obstacles": [box((0, 6.5, 0), (10, 7, 3.5)), box((4.9, 0, 0), (5.1, 6.5, 3.5))]},
}


@pytest.mark.parametrize("carrier_ghz", [2.4, 60])
@pytest.mark.parametrize("seal", SEALS)
def test_whatever_seals_a_room_leaks_nowhere(seal, carrier_ghz):
    ends = [*np.random.default_rng(0).uniform((6.2, 0, 0), (10, 5.8, 3.5), (100, 3)).tolist(), (9, 5, 2), (9, 0, 2)]
    for start in ((1, 5, 2), (3, 0, 2), (0, 0, 3.5)):
        scenario = edited(room([start], start, surfaces={}, carrier_ghz=carrier_ghz), SEALS[seal])
        assert path_gain_db(scenario, ends).max() < -250


@pytest.mark.parametrize("diffraction", [False, True])
@pytest.mark.parametrize(
    ("table", "whole", "pieces"),
    [
        (
            "obstacles",
            [box((4.8, 0, 0), (5.2, 10, 3.5), 12)],
            [box((4.8, y, z), (5.2, y + 5, z + 1.75), 12) for y in (0, 5) for z in (0, 1.75)],
        ),
        (
            "partitions",
            [wall((4, 0), (6, 10), material="glass")],
            [wall((4 + y / 5, y), (4.8 + y / 5, y + 4), material="glass") for y in (0, 6, 3, 3)],
        ),
    ],
)
def test_a_wall_in_pieces_equals_one_piece(table, whole, pieces, diffraction):
    points = [*np.random.default_rng(1).uniform(0.1, (9.9, 9.9, 3.4), (100, 3)).tolist(), (9, 5, 1.75)]
    bare = room([(1, 5, 1.75)], (1, 5, 1.75), surfaces={}, diffraction=diffraction)
    one, several = (path_gain_db(edited(bare, {table: each}), points) for each in (whole, pieces))
    np.testing.assert_allclose(several, one, atol=0.02)


def test_an_obstacle_takes_its_loss_or_else_that_of_two_faces():
    def loss_db(**tables):
        return -20 * np.log10(passing((1, 5, 2), (9, 5, 2), **tables))

    block = box((4, 0, 0), (6, 10, 3.5), None)
    assert loss_db(obstacles=[block]) == pytest.approx(80)
    assert loss_db(obstacles=[block | {"material": "wood", "loss_db": 7}]) == pytest.approx(7)
    sheet_db = loss_db(partitions=[wall((5, 0), (5, 10), material="wood", thickness_m=0.02)])
    assert loss_db(obstacles=[block | {"material": "wood", "thickness_m": 0.02}]) == pytest.approx(2 * sheet_db)


def test_a_blocker_never_adds_gain_and_is_reciprocal():
    random = np.random.default_rng(0)
    for _ in range(60):
        a, b, centre = (random.random((3, 3)) * (10, 10, 3.5)).tolist()
        blocks = [
            {"centre_m": centre, "size_m": random.uniform(0.05, 4, 3).tolist(), "angle_deg": random.uniform(0, 90)}
        ]
        assert 0 < passing(a, b, obstacles=blocks) <= 1 + 1e-6
        assert passing(a, b, obstacles=blocks) == pytest.approx(passing(b, a, obstacles=blocks), abs=1e-3)


@pytest.mark.parametrize("length_m", [3, 4, 6, 8])
def test_a_body_takes_what_was_measured_at_60_ghz_and_less_at_6(length_m):
    def shadow_db(**radio):
        people = [(1 + length_m, 5, 1.2), (1 + length_m / 2, 5, 1.7)]
        return links(room(people, (1, 5, 1.2), **radio))[0]["shadow_db"]

    assert 23 < shadow_db() < 26.5
    assert shadow_db(diffraction=False) == pytest.approx(25)
    assert 4 < shadow_db(carrier_ghz=6) < 16

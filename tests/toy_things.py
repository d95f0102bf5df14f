"""For the tests of the renderers: a new kind of thing in each form, all at one spot of the arena; and a venue."""

import numpy as np

from beamroom.plotting.shapes import Area, Box, Line, Person, Plate, Role, Thing, Walls, listing
from beamroom.plotting.shapes.forms import Part
from beamroom.scenario import validated

SPOT = np.array([8.5, 5.0, 0.0])
EAST, NORTH, UP = np.eye(3)
_MAT = SPOT + np.array([-EAST - NORTH, EAST - NORTH, EAST + NORTH, NORTH - EAST]) / 2
TOYS = {
    "area": Area(role=Role.IRS, corners=_MAT),
    "box": Box(role=Role.OBSTACLE, centre=SPOT + UP / 4, edges=np.array([EAST + NORTH, NORTH - EAST, UP]) / 2),
    "walls": Walls(
        role=Role.WALL,
        ends=np.array([[SPOT - NORTH / 2, SPOT + NORTH / 2]])[..., :2],
        levels_m=np.array([[0.0, 1.0]]),
        thickness_m=np.array([0.1]),
        materials=np.array(["brick"]),
        parts=np.array([Part.SCREEN]),
        is_outline=np.array([False]),
        has_room_behind=np.array([True]),
    ),
    "line": Line(role=Role.IRS, start=SPOT - NORTH / 2 + UP / 5, end=SPOT + NORTH / 2 + UP / 5, width_px=3),
    "person": Person(role=Role.USER, head=SPOT + UP, azimuth_deg=0, elevation_deg=0, noun="guide", tag="Guide"),
    "plate": Plate(
        role=Role.IRS,
        centre=SPOT + UP / 4,
        right=NORTH,
        normal=EAST,
        width_m=1,
        height_m=0.5,
        noun="sign",
        remark="lit",
    ),
}

# An L round the origin with a slanted end, and a side room behind brick.
VENUE = validated(
    {
        "room": {"outline_m": [(-8, -6), (9, -6), (7, 1), (0, 1), (0, 6), (-8, 6)], "height_m": 3},
        "partitions": [{"from_m": (-8, 1), "to_m": (0, 1), "material": "brick", "thickness_m": 0.2}],
        "openings": [
            {"from_m": (-2, 1), "to_m": (-1, 1), "open": True},
            {"from_m": (-6, -6), "to_m": (-3, -6), "kind": "window"},
        ],
        "obstacles": [{"centre_m": (1, -4, 0.5), "size_m": (3, 0.4, 1), "angle_deg": 45}],
        "base_station": {"position_m": (-4, -2, 3), "antennas": 7, "rows": 2},
        "irs": [{"position_m": (-4, 1.1, 2)}, {"position_m": (4, -3, 3)}, {"position_m": (3, -6, 2)}],
        "users": [{"position_m": (-6, -3, 1.7)}, {"position_m": (3, -1, 1.7)}],
    }
)


def add_toy(monkeypatch, shape):
    """List one more kind of thing, as a line in `THINGS` would."""
    toy = Thing(shapes=lambda moment: [shape], depends_on=lambda moment: None)
    monkeypatch.setattr(listing, "THINGS", [*listing.THINGS, toy])


def assert_drawn_at(before, after, pixel):
    """Two pictures (rows, columns, colours) differ round that pixel, counted from the top left."""
    rows, columns = np.nonzero((before != after).any(2))
    assert len(rows) > 20
    assert np.hypot(columns - pixel[0], rows - pixel[1]).min() < 12

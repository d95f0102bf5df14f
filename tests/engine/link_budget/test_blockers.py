"""The link budget names what is really in the way."""

import pytest

from beamroom import links
from beamroom.scenario import edited, validated

ROOM = validated(
    {
        "room": {"size_m": (9, 7, 3), "walls": "absorber", "floor": "absorber", "ceiling": "absorber"},
        "base_station": {"position_m": (1, 3, 2), "antennas": 4},
        "radio": {"power_dbm": 28, "diffuse_db": -100, "head_loss_db": 0, "turns": 1, "subbands": 1},
        "users": [{"position_m": (7, 3, 1.6), "zone_m": 0}, {"position_m": (1, 6, 1.6), "zone_m": 0}],
    }
)
WALL = {"from_m": (4, 0), "to_m": (4, 7), "material": "concrete", "thickness_m": 0.05}
METAL = WALL | {"material": "metal"}
DOOR = {"from_m": (4, 2.5), "to_m": (4, 3.5), "thickness_m": 0.1}
NOTCHED = [(0, 0), (3, 0), (3, 6), (5, 6), (5, 0), (9, 0), (9, 7), (0, 7)]
PILLAR = {"centre_m": (7, 3, 1.5), "size_m": (1, 1, 3)}
FAR_PILLAR = PILLAR | {"centre_m": (8, 6, 1.5)}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"partitions": [WALL], "obstacles": [FAR_PILLAR]}, " partition 1."),
        ({"partitions": [METAL]}, "the direct path is cut off by partition 1."),
        ({"partitions": [WALL, WALL | {"from_m": (5, 0)}]}, " 2 partitions."),
        ({"partitions": [METAL], "openings": [DOOR]}, " dB to a door."),
        ({"room.outline_m": NOTCHED}, " the room's walls."),
        ({"users.1.position_m": (6, 3, 1.9), "obstacles": [FAR_PILLAR]}, " dB to other people."),
        ({"obstacles": [PILLAR], "radio.power_dbm": 100}, "They are inside obstacle 1,"),
        ({"obstacles": [PILLAR | {"centre_m": (1, 3, 1.5)}]}, "The base station is inside obstacle 1. In outage"),
    ],
)
def test_the_blocker_is_named(changes, words):
    assert words in links(edited(ROOM, changes))[0]["limit"]


@pytest.mark.parametrize(("x", "way"), [(2, "from"), (6, "to")])
def test_a_panel_that_is_walled_off_cannot_help(x, way):
    scenario = edited(ROOM, {"partitions": [METAL], "irs": [{"position_m": (x, 0, 2), "rows": 8, "columns": 8}]})
    assert links(scenario)[0]["irs"] == f"The IRS cannot help: the way {way} the panel is cut off by partition 1."

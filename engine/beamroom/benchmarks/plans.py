"""Synthetic floor plans of any number of walls."""

import math

import numpy as np

from beamroom.scenario import Scenario, validated

_CELL_M = 4.0  # the side of an office
_CROOKED_M = 0.6  # corners are moved by up to this, so that no two walls are in line
_DOOR_M = 0.9
_HEIGHT_M = 3.0
_USER_CELLS = ((0, 0), (1, 0), (0, 1), (-1, 0), (0, -1), (1, 1))  # from the station's


def office_plan(walls: int, seed: int = 0) -> Scenario:
    """A floor of crooked offices with this many plasterboard partitions, and a gap for a door in most walls.

    The station, a panel and six users are near the middle.
    """
    random = np.random.default_rng(seed)
    side = max(math.ceil((1 + math.sqrt(1 + walls)) / 2), 3)  # it has 2 side (side - 1) walls, each of two partitions
    corners = _CELL_M * np.moveaxis(np.indices((side + 1, side + 1)), 0, -1)
    corners[1:-1, 1:-1] += random.uniform(-_CROOKED_M, _CROOKED_M, (side - 1, side - 1, 2))
    edges = [(corners[i, j], corners[i, j + 1]) for i in range(1, side) for j in range(side)]
    edges += [(corners[j, i], corners[j + 1, i]) for i in range(1, side) for j in range(side)]
    middle = np.full(2, (side // 2 + 0.5) * _CELL_M)
    edges.sort(key=lambda edge: math.dist((edge[0] + edge[1]) / 2, middle))
    partitions = []
    for start, end in edges:
        door = start + random.uniform(0.2, 0.5) * (end - start)
        beyond = door + _DOOR_M * (end - start) / math.dist(start, end)
        for ends in ((start, door), (beyond, end)):
            first, second = np.round(ends, 3).tolist()
            partitions.append({"from_m": first, "to_m": second, "thickness_m": 0.025})
    x, y = middle.tolist()
    extent = side * _CELL_M
    return validated(
        {
            "room": {"size_m": (extent, extent, _HEIGHT_M), "walls": "concrete"},
            "partitions": partitions[:walls],
            "base_station": {"position_m": (x, y + 0.5, _HEIGHT_M), "antennas": 8},
            "irs": [{"position_m": (x + 0.3, y - 1, 2.6), "facing_deg": (90, 0)}],
            "users": [{"position_m": (x + i * _CELL_M, y + j * _CELL_M, 1.7), "zone_m": 2} for i, j in _USER_CELLS],
        }
    )

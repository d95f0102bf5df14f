"""Small rooms with several stations."""

import numpy as np

from beamroom import open_scene
from beamroom.scenario import validated
from beamroom.simulation.frames import simulate
from beamroom.solvers.settings import Settings

FINE_LADDER = {"bitrates_mbps": np.geomspace(0.5, 60, 64).tolist(), "content": "per-player"}
WALL = {"from_m": (6, 0), "to_m": (6, 6), "material": "metal"}


def halves(stations=(3, 9), sealed=False, users=(2, 4, 8, 10), **tables):
    """Stations and users along a hall of 12 x 6 m."""
    return validated(
        {
            "room": {"size_m": (12, 6, 3)},
            "base_station": [{"position_m": (x, 3, 3), "antennas": 2} for x in stations],
            "users": [{"position_m": (x, 2 + n % 2 * 2, 1.7), "zone_m": 0} for n, x in enumerate(users)],
            "partitions": [WALL] if sealed else [],
            "radio": {"head_loss_db": 0, "subbands": 2},
            "video": FINE_LADDER,
        }
        | tables
    )


def frame_of(scenario, slot=0, **settings):
    return simulate(open_scene(scenario), slot, Settings(**settings))

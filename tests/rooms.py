"""Bare rooms, whose channels have closed forms."""

from beamroom.scenario import validated

ANECHOIC = dict.fromkeys(("walls", "floor", "ceiling"), "absorber")


def room(users, station=(5, 5, 3.5), antennas=1, size=(10, 10, 3.5), surfaces=ANECHOIC, irs=(), obstacles=(), **radio):
    return validated(
        {
            "room": {"size_m": size, **surfaces},
            "base_station": {"position_m": station, "antennas": antennas},
            "radio": {"head_loss_db": 0, "diffuse_db": -300, "turns": 1, "subbands": 1, **radio},
            "users": [{"position_m": place, "zone_m": 0, "gaze_deg": (0, 0)} for place in users],
            "irs": irs,
            "obstacles": obstacles,
        }
    )

"""A room in which to picture channels that have none. It is only ever drawn, and nothing is computed from it."""

import math
from typing import Any
from weakref import WeakKeyDictionary

from beamroom.scenario import BaseStation, Radio, validated
from beamroom.scenario.moving import with_elements
from beamroom.scenario.poses import Poses
from beamroom.scenario.sections import HEADSET_HEIGHT_M
from beamroom.simulation.scene import AnyScene, Scene, StoredScene

_FLOOR_X_M = (1, 9)  # the part of the default room in which the users stand
_FLOOR_Y_M = (2, 9)
_sketches: WeakKeyDictionary[StoredScene, Scene] = WeakKeyDictionary()


def _along(span_m: tuple[float, float], place: int, places: int) -> float:
    return span_m[0] + (span_m[1] - span_m[0]) * (place + 0.5) / places


def _stations(scene: StoredScene) -> dict[str, Any] | list[dict[str, Any]]:
    """Several stand in a row."""
    network = scene.model.problems[0].network
    if network is None:
        return {"antennas": scene.size.antennas}
    _, y, z = BaseStation().position_m
    return [
        {"position_m": (_along(_FLOOR_X_M, n, network.stations), y, z), "antennas": antennas, "channel": channel}
        for n, (antennas, channel) in enumerate(zip(network.antennas.tolist(), network.channel.tolist(), strict=True))
    ]


def _sketch(scene: StoredScene) -> Scene:
    """The users in rows, with the file's own figures for the inspector to show."""
    size = scene.size
    first = scene.model.problems[0]
    columns = math.ceil(size.users**0.5)
    rows = math.ceil(size.users / columns)
    users = []
    for number in range(size.users):
        row, column = divmod(number, columns)
        position = (_along(_FLOOR_X_M, column, columns), _along(_FLOOR_Y_M, row, rows), HEADSET_HEIGHT_M)
        users.append({"position_m": position, "zone_m": 0})
    room = validated(
        {
            "base_station": _stations(scene),
            "radio": {"model": "paper"},  # under which a panel of any size fits
            "irs": [{}],
            "users": users,
        }
    )
    radio = Radio.model_construct(
        model=room.radio.model,
        power_dbm=10 * math.log10(first.power_w) + 30,
        bandwidth_mhz=first.bandwidth_hz / 1e6,
        rate_cap=first.rate_cap,
    )
    facts = {"radio": radio, "video": scene.video, "notes": " ".join(scene.remarks) or None}
    return Scene(with_elements(room, size.elements).model_copy(update=facts))


def as_drawn(scene: AnyScene) -> Scene:
    """The scene itself if it has a room, and otherwise a sketch of one."""
    if isinstance(scene, Scene):
        return scene
    if scene not in _sketches:
        _sketches[scene] = _sketch(scene)
    return _sketches[scene]


def poses_as_drawn(scene: AnyScene, poses: Poses) -> Poses:
    """The poses themselves if the scene has a room, and otherwise those gazes at the sketch's places."""
    if isinstance(scene, Scene):
        return poses
    return Poses(as_drawn(scene).poses(0).head_m, poses.gaze_deg)

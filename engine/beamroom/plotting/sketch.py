"""A room in which to picture channels that have none. It is only ever drawn, and nothing is computed from it."""

import math
from weakref import WeakKeyDictionary

from beamroom.scenario import Radio, validated
from beamroom.scenario.moving import with_elements
from beamroom.scenario.poses import Poses
from beamroom.simulation.scene import AnyScene, Scene, StoredScene

_FLOOR_X_M, _FLOOR_Y_M = (1, 9), (2, 9)  # the part of the default room in which the users stand
_HEAD_M = 1.7
_sketches: WeakKeyDictionary[StoredScene, Scene] = WeakKeyDictionary()


def _along(span_m: tuple[float, float], place: int, places: int) -> float:
    return span_m[0] + (span_m[1] - span_m[0]) * (place + 0.5) / places


def _sketch(scene: StoredScene) -> Scene:
    """The users in rows, with the file's own figures for the inspector to show."""
    size = scene.size
    first = scene.model.problems[0]
    columns = math.ceil(size.users**0.5)
    rows = math.ceil(size.users / columns)
    users = [
        {"position_m": (_along(_FLOOR_X_M, n % columns, columns), _along(_FLOOR_Y_M, n // columns, rows), _HEAD_M)}
        for n in range(size.users)
    ]
    room = validated(
        {
            "base_station": {"antennas": size.antennas},
            "radio": {"model": "paper"},  # under which a panel of any size fits
            "irs": [{}],
            "users": [user | {"zone_m": 0} for user in users],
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
    if isinstance(scene, Scene):
        return poses
    return Poses(as_drawn(scene).poses(0).head_m, poses.gaze_deg)

"""How a file's slots were watched."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

from beamroom.io.forecasts import read_missed
from beamroom.io.foreign import is_foreign
from beamroom.io.layout import opened
from beamroom.io.stored_frames import read_slots
from beamroom.io.stored_scene import read_stored_scene
from beamroom.model.glitches import Viewing


def read_viewings(path: str | Path) -> Iterator[Viewing]:
    """One for each slot, at least. Only a file with a scenario says when its slots are."""
    path = Path(path)
    if not is_foreign(path):
        with opened(path) as file:
            if "scenario" in file and "slot" in file:
                scene = read_stored_scene(file, path.parent)
                video = scene.video
                slots = zip(read_slots(file), read_missed(file, scene), strict=False)
                return (Viewing(slot, video.slot_s, video.headset_target_mbps, missed) for slot, missed in slots)
    return map(Viewing, count())

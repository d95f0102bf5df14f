"""Seven kinds of slot of one turn and one band, from Beamroom's channel models and by default a synthetic audience."""

from pathlib import Path
from typing import Any

from beamroom.io.sources import open_scene
from beamroom.model.problem import Problem
from beamroom.scenario import ONE_TURN_ONE_BAND
from beamroom.simulation.frames import problem_of
from beamroom.simulation.scene import Scene

_SLOT_S = 7.3  # long enough for heads to turn away
_SHORTEST_SLOT_S = 0.001


def _users(across: int, deep: int) -> list[dict[str, Any]]:
    """Users on an even grid over the middle 8 m of a 10 m room."""
    spots = [(1 + 8 * (i + 0.5) / across, 1 + 8 * (j + 0.5) / deep, 1.7) for j in range(deep) for i in range(across)]
    return [{"position_m": spot, "zone_m": 1.5} for spot in spots]


def _panel(side: int) -> dict[str, int]:
    return {"irs.0.rows": side, "irs.0.columns": side}


SETS: dict[str, tuple[str, dict[str, Any]]] = {  # a built-in scenario, and changes to it
    "paper": ("paper", {}),
    "paper-10mw": ("paper", {"radio.power_dbm": 10}),
    "no-irs": ("paper", {"irs": []}),
    "room-1024": ("arena", {"base_station.antennas": 6, **_panel(32)}),
    "crowded": ("paper", {"users": _users(5, 2)}),
    "room-4096": ("arena", {"users": _users(4, 2)}),
    "hall": ("paper", {"users": _users(4, 4), "base_station.antennas": 16, "radio.power_dbm": 10, **_panel(16)}),
}


def scene_of(name: str, seed: int, traces: Path | None = None, least_slots: int = 1) -> Scene:
    """Open a set's scene. Its slots are nearly independent, unless they must be closer for `least_slots` to fit."""
    source, changes = SETS[name]
    scene = open_scene(source, changes | ONE_TURN_ONE_BAND | {"seed": seed, "video.slot_s": _SLOT_S}, traces=traces)
    if scene.recording and scene.slots < least_slots:
        return open_scene(scene, {"video.slot_s": max(scene.recording.duration_s / least_slots, _SHORTEST_SLOT_S)})
    return scene


def draws(scene: Scene, count: int) -> list[Problem]:
    return [problem_of(scene, slot) for slot in range(count)]

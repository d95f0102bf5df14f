"""What has been played so far: curves for the plots, and the recent frames. Both are bounded."""

from collections.abc import Iterable
from dataclasses import fields, replace

import numpy as np

from beamroom.channels.links import decibels
from beamroom.model.evaluate import Metrics, headset_mbps
from beamroom.model.metrics.quantities import CURVE_TITLES, QUANTITIES, STATION_TITLES
from beamroom.playback.glitch_log import GlitchLog
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import AnyScene, Scene, StoredScene
from beamroom.solvers.settings import Settings
from beamroom.video.tiles import requested_tiles

MAX_SLOTS = 36_000
_FRAME_BYTES = 200_000_000  # of all the frames that are kept
_OVERHEAD_BYTES = 6000  # of one frame's objects
_IDLE_RATE = 1e-3  # in bit/s/Hz; a common stream that carries less is idle
_ALL_COMMON = 0.98  # a user who gets this share of a tile from the common stream has an idle private one
_CURVES = (*CURVE_TITLES, *STATION_TITLES, "limiter")
USER_CURVES = tuple(name for name in _CURVES if QUANTITIES[name].is_by_user)
SLOT_CURVES = tuple(name for name in _CURVES if not QUANTITIES[name].is_by_user)


def frame_bytes(frame: Frame) -> int:
    """The memory that a frame holds, which varies with its turns."""
    parts = (frame, frame.solution, frame.metrics, frame.links)
    values = (getattr(part, field.name) for part in parts for field in fields(part))
    return _OVERHEAD_BYTES + sum(value.nbytes for value in values if isinstance(value, np.ndarray))


def first_that_fit(frames: Iterable[Frame]) -> list[Frame]:
    """As many of the frames as a history keeps, and at least one."""
    kept: list[Frame] = []
    held_bytes = 0
    for frame in frames:
        held_bytes += frame_bytes(frame)
        if kept and held_bytes > _FRAME_BYTES:
            break
        kept.append(frame)
    return kept


def _sinr_db(sinr: np.ndarray, is_in_use: np.ndarray) -> np.ndarray:
    return np.where(is_in_use, decibels(sinr) / 2, np.nan)  # `decibels` takes an amplitude


def curve_values(metrics: Metrics) -> dict[str, np.ndarray | float]:
    """The curves' values in one slot, or with an axis of slots in front. An idle stream leaves a gap in its SINR."""
    uses_common = metrics.served & (metrics.common_sinr > 0) & (np.asarray(metrics.common_rate)[..., None] > _IDLE_RATE)
    uses_private = metrics.common_mbps < _ALL_COMMON * metrics.bitrate_mbps
    return {
        "common_sinr_db": _sinr_db(metrics.common_sinr, uses_common),
        "private_sinr_db": _sinr_db(metrics.private_sinr, uses_private),
        "headset_mbps": metrics.headset_mbps,
        "bitrate_mbps": metrics.bitrate_mbps,
        "common_mbps": metrics.common_mbps,
        "utility": metrics.utility,
        "common_rate": metrics.common_rate,
        "limiter": metrics.limiter,
    }


def station_curves(user_station: np.ndarray, airtime: np.ndarray) -> dict[str, np.ndarray | float]:
    """Each user's station from 1, and that one's airtime, in one slot or with an axis of slots in front."""
    return {"station": user_station + 1, "airtime_percent": 100 * np.take_along_axis(airtime, user_station, -1)}


def frame_curves(frame: Frame) -> dict[str, np.ndarray | float]:
    """All the curves' values. A lone station leaves a gap in those of the stations."""
    if network := frame.links.network:
        return curve_values(frame.metrics) | station_curves(network.user_station, network.airtime)
    return curve_values(frame.metrics) | dict.fromkeys(STATION_TITLES, np.full(len(frame.requests), np.nan))


def _tiles_in_view(scene: AnyScene, slot: int) -> np.ndarray:
    if isinstance(scene, StoredScene):
        return scene.model.problems[slot].requests
    poses = scene.poses(slot)
    return requested_tiles(poses.gaze_deg, scene.video, poses.roll_deg)


def _timeline_of(scene: AnyScene) -> tuple[object, float]:
    """What must stay the same for a slot to mean the same moment."""
    return scene.model if isinstance(scene, StoredScene) else scene.recording, scene.video.slot_s


def _differ_in_target_alone(before: AnyScene, after: AnyScene) -> bool:
    """The headset target only judges a slot, and changes none of its numbers."""
    if not (isinstance(before, Scene) and isinstance(after, Scene)):
        return False
    video = before.video.model_copy(update={"headset_target_mbps": after.video.headset_target_mbps})
    return replace(before, scenario=before.scenario.model_copy(update={"video": video})) == after


class History:
    """The curves and recent frames. After an edit a slot's numbers stay, as stale, until it is played again."""

    def __init__(self, scene: AnyScene, settings: Settings) -> None:
        self.scene = scene
        self.settings = settings
        self.revision = 0  # counts changes, for whoever draws them
        self._clear()

    def _clear(self) -> None:
        self.curves: dict[str, np.ndarray] = {name: np.zeros((0, 0)) for name in USER_CURVES}
        self.curves |= {name: np.zeros(0) for name in SLOT_CURVES}
        self.fresh = np.zeros(0, bool)  # which slots' numbers belong to the present scene and settings
        self.edits: set[int] = set()
        self.frames: dict[int, Frame] = {}  # of the present scene, oldest first
        self.glitches = GlitchLog(self.scene.size.users)
        self._held_bytes = 0
        self.extend(self.slots)

    def extend(self, slots: int) -> None:
        """Make room for at least this many slots, and for the scene's users."""
        slots = max(slots, len(self.fresh))
        for name, old in self.curves.items():
            shape = (slots, self.scene.size.users)[: old.ndim]
            if shape != old.shape:
                self.curves[name] = np.full(shape, np.nan)
                self.curves[name][tuple(map(slice, old.shape))] = old
        self.fresh = np.concatenate((self.fresh, np.zeros(slots - len(self.fresh), bool)))
        self.glitches.extend(slots)

    @property
    def recorded(self) -> np.ndarray:
        return ~np.isnan(self.curves["utility"])

    @property
    def slots(self) -> int:
        """The length of the timeline. A stored run may go on past the end of its traces."""
        played = 0
        if self.fresh.any():
            played = len(self.fresh) - int(self.fresh[::-1].argmax())
        return max(min(self.scene.slots, MAX_SLOTS), played)

    def rebase(self, scene: AnyScene, settings: Settings, slot: int) -> None:
        """Take the scene and settings as they are after a change, made while `slot` was showing."""
        if (scene, settings) == (self.scene, self.settings):
            return
        before = self.scene
        keeps_numbers = settings == self.settings and _differ_in_target_alone(before, scene)
        self.scene = scene
        self.settings = settings
        self.revision += 1
        if keeps_numbers:
            self.frames = {number: replace(frame, scene=scene) for number, frame in self.frames.items()}
            self.glitches = self.glitches.with_target(scene.video.headset_target_mbps, self.curves["headset_mbps"])
            return
        if _timeline_of(scene) != _timeline_of(before):
            self._clear()
            return
        if scene.size.users < before.size.users:  # the users are numbered anew, so only the totals still hold
            self.curves |= {name: np.zeros((0, 0)) for name in USER_CURVES}
            self.curves["limiter"] = np.zeros(0)
        self.outdate(slot)

    def outdate(self, slot: int) -> None:
        """Mark every slot's numbers as stale, by an edit at `slot`."""
        self.frames = {}
        self.glitches = GlitchLog(self.scene.size.users)
        self._held_bytes = 0
        self.fresh = np.zeros_like(self.fresh)
        self.revision += 1
        self.edits.add(slot)
        self.extend(self.slots)

    def complete_headset_curve(self) -> None:
        """Derive the totals that a stored history lacks. A stale slot keeps its gap, since its scene is gone."""
        totals = self.curves["headset_mbps"]
        of_a_tile = self.curves["bitrate_mbps"]
        for slot in np.flatnonzero(self.fresh & np.isnan(totals).any(1)).tolist():
            totals[slot] = headset_mbps(of_a_tile[slot], _tiles_in_view(self.scene, slot))

    def record(self, frame: Frame) -> None:
        """Keep a frame and its numbers, unless it belongs to an earlier scene or settings."""
        if frame.slot >= MAX_SLOTS or (frame.scene, frame.settings) != (self.scene, self.settings):
            return
        if frame.slot >= len(self.fresh):
            self.extend(frame.slot + 1)
        self.edits.discard(frame.slot + 1)  # a mark means nothing once the slot before it is new as well
        for name, value in frame_curves(frame).items():
            self.curves[name][frame.slot] = value
        self.fresh[frame.slot] = True
        self.glitches.record(frame)
        self._keep(frame)
        self.revision += 1

    def _keep(self, frame: Frame) -> None:
        if replaced := self.frames.get(frame.slot):
            self._held_bytes -= frame_bytes(replaced)
        self.frames[frame.slot] = frame
        self._held_bytes += frame_bytes(frame)
        while self._held_bytes > _FRAME_BYTES and len(self.frames) > 1:
            self._held_bytes -= frame_bytes(self.frames.pop(next(iter(self.frames))))

"""What has been played so far: curves for the plots, and the recent frames. Both are bounded."""

import numpy as np

from beamroom.channels.links import decibels
from beamroom.model.evaluate import Metrics, headset_mbps
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import AnyScene, StoredScene
from beamroom.solvers.settings import Settings
from beamroom.video.tiles import requested_tiles

MAX_SLOTS = 36_000
_FRAME_BYTES = 128_000_000
_OVERHEAD_BYTES = 8000  # of one frame's objects and small arrays
USER_CURVES = ("common_sinr_db", "private_sinr_db", "headset_mbps", "bitrate_mbps", "common_mbps")
SLOT_CURVES = ("utility", "common_rate", "limiter")


def frames_kept(scene: AnyScene) -> int:
    """How many of the scene's frames fit in the history's memory."""
    users, antennas, elements, tiles = scene.size
    phase_bytes = 8 * elements
    tile_bytes = 17 * users * tiles  # a request, a share and a bitrate
    beam_bytes = 16 * users * antennas
    frame_bytes = _OVERHEAD_BYTES + phase_bytes + tile_bytes + beam_bytes
    return max(_FRAME_BYTES // frame_bytes, 1)


def curve_values(metrics: Metrics) -> dict[str, np.ndarray | float]:
    """Of one slot, or with an axis of slots in front. An idle stream leaves a gap in its SINR."""
    private = metrics.common_mbps < 0.98 * metrics.bitrate_mbps
    return {
        "common_sinr_db": np.where(
            metrics.served & (np.asarray(metrics.common_rate)[..., None] > 1e-3),
            decibels(metrics.common_sinr) / 2,
            np.nan,
        ),
        "private_sinr_db": np.where(private, decibels(metrics.private_sinr) / 2, np.nan),
        "headset_mbps": metrics.headset_mbps,
        "bitrate_mbps": metrics.bitrate_mbps,
        "common_mbps": metrics.common_mbps,
        "utility": metrics.utility,
        "common_rate": metrics.common_rate,
        "limiter": metrics.limiter,
    }


def _tiles_in_view(scene: AnyScene, slot: int) -> np.ndarray:
    if isinstance(scene, StoredScene):
        return scene.model.problems[slot].requests
    return requested_tiles(scene.poses(slot).gaze_deg, scene.video)


def _timeline_of(scene: AnyScene) -> tuple[object, float]:
    """What must stay the same for a slot to mean the same moment."""
    return scene.model if isinstance(scene, StoredScene) else scene.recording, scene.video.slot_s


class History:
    """A slot's numbers stay after an edit, marked as stale, until that slot is played again."""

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

    @property
    def recorded(self) -> np.ndarray:
        return ~np.isnan(self.curves["utility"])

    @property
    def slots(self) -> int:
        """The length of the timeline. A stored run may go on past the end of its traces."""
        played = len(self.fresh) - int(self.fresh[::-1].argmax()) if self.fresh.any() else 0
        return max(min(self.scene.slots, MAX_SLOTS), played)

    def rebase(self, scene: AnyScene, settings: Settings, slot: int) -> None:
        """The scene or the settings changed while `slot` was showing."""
        if (scene, settings) == (self.scene, self.settings):
            return
        before = self.scene
        self.scene = scene
        self.settings = settings
        self.revision += 1
        if _timeline_of(scene) != _timeline_of(before):
            self._clear()
            return
        if scene.size.users < before.size.users:  # the users are numbered anew, so only the totals still hold
            self.curves |= {name: np.zeros((0, 0)) for name in USER_CURVES}
            self.curves["limiter"] = np.zeros(0)
        self.outdate(slot)

    def outdate(self, slot: int) -> None:
        self.frames, self.fresh, self.revision = {}, np.zeros_like(self.fresh), self.revision + 1
        self.edits.add(slot)
        self.extend(self.slots)

    def complete_headset_curve(self) -> None:
        """Derive the totals that a stored history lacks. A stale slot keeps its gap, since its scene is gone."""
        totals, of_a_tile = self.curves["headset_mbps"], self.curves["bitrate_mbps"]
        for slot in np.flatnonzero(self.fresh & np.isnan(totals).any(1)).tolist():
            totals[slot] = headset_mbps(of_a_tile[slot], _tiles_in_view(self.scene, slot))

    def record(self, frame: Frame) -> None:
        if frame.slot >= MAX_SLOTS or (frame.scene, frame.settings) != (self.scene, self.settings):
            return
        if frame.slot >= len(self.fresh):
            self.extend(frame.slot + 1)
        self.edits.discard(frame.slot + 1)  # a mark means nothing once the slot before it is new as well
        for name, value in curve_values(frame.metrics).items():
            self.curves[name][frame.slot] = value
        self.fresh[frame.slot] = True
        self.frames[frame.slot] = frame
        self.revision += 1
        if len(self.frames) > frames_kept(self.scene):
            del self.frames[next(iter(self.frames))]

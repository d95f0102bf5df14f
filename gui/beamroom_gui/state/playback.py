"""The timeline: which slot is due, the frame on show, and what has been played."""

from collections import deque
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from beamroom.playback.history import History
from beamroom.plotting.sketch import as_drawn, poses_as_drawn
from beamroom.scenario import Scenario
from beamroom.scenario.poses import Poses
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import AnyScene
from beamroom_gui.state.clock import Clock
from beamroom_gui.state.document import Document

_RECENT_STRIDES = 10


class _PosesAt(NamedTuple):
    scene: AnyScene
    slot: int
    poses: Poses


def _array_sizes(scenario: Scenario) -> tuple[object, ...]:
    panels = [(panel.rows, panel.columns) for panel in scenario.irs]
    tiles = scenario.video.tile_rows, scenario.video.tile_columns
    return len(scenario.users), len(scenario.stations), panels, tiles


class Playback(QObject):
    sought = Signal()  # by the user, who may also have played or paused
    stopped = Signal()  # by itself
    frame_changed = Signal()

    def __init__(self, document: Document, history: History) -> None:
        super().__init__()
        self._document = document
        self.clock = Clock()
        self.history = history
        self.frame: Frame | None = None  # the latest answer, which may be stale
        self._poses: _PosesAt | None = None
        self._strides: deque[int] = deque(maxlen=_RECENT_STRIDES)  # in slots, from each frame shown to the next
        self._has_shown_since_seek = False
        document.gesture_starting.connect(self._wind_back_to_frame)
        document.scene_replaced.connect(self._stay_within_stored_slots)

    @property
    def playing(self) -> bool:
        return self.clock.playing

    @property
    def slots(self) -> int:
        return self.history.slots

    @property
    def slot(self) -> int:
        """The slot on show. In playback that is the last one solved, so that people and numbers agree."""
        if self.frame and self.playing and not self._document.in_gesture:
            return self.frame.slot
        return self.clock.slot

    @property
    def time_s(self) -> float:
        return self._document.scene.time_s(self.slot)

    @property
    def poses(self) -> Poses:
        """The poses in the present scene, which during a drag is ahead of the frame."""
        scene = self._document.scene
        slot = self.slot
        if self.frame and (self.frame.scene, self.frame.slot) == (scene, slot):
            return poses_as_drawn(scene, self.frame.poses)
        if self._poses is None or (self._poses.scene, self._poses.slot) != (scene, slot):
            self._poses = _PosesAt(scene, slot, poses_as_drawn(scene, scene.poses(slot)))
        return self._poses.poses

    @property
    def fitting_frame(self) -> Frame | None:
        """The latest frame, if it has the present scene's users, stations, panels and tiles. It may be stale."""
        if self.frame and _array_sizes(as_drawn(self.frame.scene).scenario) == _array_sizes(self._document.scenario):
            return self.frame
        return None

    @property
    def skipped(self) -> float:
        """The fraction of recent slots that playback passed over."""
        if self.playing and self._strides:
            return 1 - len(self._strides) / sum(self._strides)
        return 0.0

    def set_playing(self, playing: bool) -> None:
        starts_again = playing and self.clock.slot >= self.slots - 1
        slot = 0 if starts_again else self.slot
        self.clock.playing = playing
        self.seek(slot)

    def toggle_playing(self) -> None:
        self.set_playing(not self.playing)

    def toggle_looping(self) -> None:
        self.clock.looping = not self.clock.looping

    def set_speed(self, speed: float) -> None:
        self.clock.speed = speed

    def seek(self, slot: int) -> None:
        self.clock.seek(min(max(slot, 0), self.slots - 1))
        self._strides.clear()
        self._has_shown_since_seek = False
        self.sought.emit()

    def step(self, slots: int) -> None:
        slot = self.slot + slots
        self.clock.playing = False
        self.seek(slot)

    def stop(self) -> None:
        self.clock.playing = False
        self.stopped.emit()

    def hold(self) -> None:
        """Keep the clock at the start of its slot."""
        self.clock.seek(self.clock.slot)

    def advance(self) -> None:
        """Move on to the slot that is due by now."""
        slot = self.clock.slot
        was_playing = self.playing
        self.clock.advance(self._document.scenario.video.slot_s, self.slots)
        if self.clock.slot != slot:
            self._document.repeat_gesture()
        if was_playing and not self.playing:
            self.stopped.emit()

    def show(self, frame: Frame | None) -> None:
        if frame and self.frame and self.playing and self._has_shown_since_seek and frame.slot > self.frame.slot:
            self._strides.append(frame.slot - self.frame.slot)
        self.frame = frame
        self._has_shown_since_seek = True
        self.frame_changed.emit()

    def restore(self, history: History, slot: int) -> None:
        """Take up a stored timeline, without a signal. Its scene must follow."""
        self.history = history
        self.clock.seek(slot)

    def _wind_back_to_frame(self) -> None:
        self.clock.seek(self.slot)

    def _stay_within_stored_slots(self) -> None:
        scene = self._document.scene
        if not self._document.has_room and self.clock.slot >= scene.slots:
            self.clock.seek(scene.slots - 1)

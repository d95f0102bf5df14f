"""A scenario together with its head traces: where everyone is and where they look, as a pure function of the slot."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from beamroom.channels.room_model import RoomModel, facing, model_of
from beamroom.channels.stored import StoredModel
from beamroom.common.errors import InputError
from beamroom.common.notes import Note, Topic
from beamroom.model.network import Network
from beamroom.prediction.notes import forecast_notes
from beamroom.scenario import Scenario, Video
from beamroom.scenario.overlap import overlap_notes
from beamroom.scenario.plausibility import unit_notes
from beamroom.scenario.poses import Poses
from beamroom.scenario.solids import enclosure_notes
from beamroom.simulation.association import Association
from beamroom.simulation.movement import Movement
from beamroom.video.sphere import to_degrees
from beamroom.video.synthetic import synthetic_gaze
from beamroom.video.traces import Recording, Trace, gaze_at
from beamroom.video.view_area import tile_middles

SYNTHETIC_DURATION_S = 120.0
_ENDED_FOR_S, _BEGINS_IN_S = 0.5, 1.5  # a trace that misses a slot by less than these is not worth a note


class Size(NamedTuple):
    users: int
    antennas: int
    elements: int
    tiles: int  # of all the pictures


@dataclass(frozen=True)
class Origin:
    """How a scene was asked for."""

    file: Path | None = None  # the scenario or result that it was read from
    changes: str = ""  # those that were then made to it
    default_users: bool = False  # whether the file left its users to the default


@dataclass(frozen=True)
class Scene:
    scenario: Scenario
    recording: Recording | None = None  # None is a synthetic audience
    origin: Origin = field(default=Origin(), compare=False)

    @cached_property
    def model(self) -> RoomModel:
        return model_of(self.scenario)

    @property
    def video(self) -> Video:
        return self.scenario.video

    @property
    def size(self) -> Size:
        scenario = self.scenario
        tiles = scenario.video.tiles * scenario.picture_count
        return Size(len(scenario.users), scenario.most_antennas, scenario.elements, tiles)

    @cached_property
    def viewers(self) -> list[int]:
        return [self.recording.viewer(n) if self.recording else n for n in self.scenario.viewers]

    @property
    def slots(self) -> int:
        """How many slots the traces last."""
        scenario = self.scenario
        duration = self.recording.duration_s - scenario.audience.start_s if self.recording else SYNTHETIC_DURATION_S
        return max(int(duration / scenario.video.slot_s + 1e-9) + 1, 1)

    @property
    def audience_label(self) -> str:
        recording = self.recording
        return f"{recording.format}, video {recording.video}" if recording else "synthetic audience"

    def time_s(self, slot: int) -> float:
        return slot * self.scenario.video.slot_s

    def trace_time_s(self, slot: int) -> float:
        return (self.recording.start_s if self.recording else 0) + self.scenario.audience.start_s + self.time_s(slot)

    def poses(self, slot: int, earlier_s: float = 0.0) -> Poses:
        heads = self.movement.heads_at(self.time_s(slot) - earlier_s)
        time_s = self.trace_time_s(slot) - earlier_s
        return Poses(heads, self._gaze(time_s), roll_deg=self.roll_deg(time_s), turn_deg=self.turn_deg)

    @cached_property
    def _traces(self) -> dict[int, Trace]:
        """The trace of each user whom one drives."""
        return {n: self.recording.traces[viewer] for n, viewer in self._driven.items() if self.recording}

    @cached_property
    def movement(self) -> Movement:
        return Movement(self.scenario, self._traces, self.trace_time_s(0))

    @cached_property
    def turn_deg(self) -> np.ndarray:
        return np.array([user.turn_deg for user in self.scenario.users])

    @cached_property
    def has_roll(self) -> bool:
        return self.scenario.audience.replay_roll and any(trace.roll_deg is not None for trace in self._traces.values())

    def roll_deg(self, trace_time_s: float) -> np.ndarray:
        roll_deg = np.zeros(len(self.scenario.users))
        if self.has_roll:
            roll_deg[list(self._traces)] = [trace.roll_at(trace_time_s) for trace in self._traces.values()]
        return roll_deg

    @cached_property
    def association(self) -> Association:
        return Association(self.model)

    def network(self, slot: int, has_irs: bool = True) -> Network | None:
        """Which station serves whom, and how they share the air. None with one station."""
        if len(self.scenario.stations) == 1:
            return None
        return self.association.network(lambda time_s: self.poses(0, -time_s), self.time_s(slot), has_irs)

    def facing(self, gaze_deg: np.ndarray) -> np.ndarray:
        return facing(self.scenario.audience.heading_deg, gaze_deg)

    def viewers_gaze(self, time_s: np.ndarray | float) -> np.ndarray:
        """(N, [times,] 3) where each user's viewer looks at these times of the traces, even if their gaze is fixed."""
        if self.recording:
            return gaze_at([self.recording.traces[viewer] for viewer in self.viewers], time_s)
        gaze = synthetic_gaze(self.scenario.seed, self.viewers, np.atleast_1d(time_s), self.scenario.audience.motion)
        return gaze.reshape(-1, *np.shape(time_s), 3)

    def _gaze(self, time_s: float) -> np.ndarray:
        gaze = to_degrees(self.viewers_gaze(time_s))
        for n, user in enumerate(self.scenario.users):
            if user.gaze_deg:
                gaze[n] = (user.gaze_deg[0] + 180) % 360 - 180, user.gaze_deg[1]
        return gaze

    @cached_property
    def _driven(self) -> dict[int, int]:
        """The viewer of each user whose gaze is not fixed."""
        return {n: self.viewers[n] for n, user in enumerate(self.scenario.users) if user.gaze_deg is None}

    @cached_property
    def reusing(self) -> list[int]:
        """The users whose viewer already drives an earlier one."""
        first = {viewer: n for n, viewer in reversed(self._driven.items())}
        return [n for n, viewer in self._driven.items() if first[viewer] != n]

    def ended(self, slot: int) -> list[int]:
        """The users whose trace is over."""
        recording = self.recording
        cutoff = self.trace_time_s(slot) - _ENDED_FOR_S
        return [n for n, viewer in self._driven.items() if recording and recording.traces[viewer].time_s[-1] < cutoff]

    def _viewer_notes(self) -> list[str]:
        notes = []
        if self.reusing:
            share = f"{len(self.reusing)} of {len(self._driven)}"
            notes.append(f"Viewers are reused for {share} users, which overstates shared tiles.")
        wanted = self.scenario.viewers
        for n, viewer in self._driven.items():
            is_named = self.scenario.users[n].viewer is not None
            if self.recording and viewer != wanted[n] and (is_named or wanted[n] < self.recording.viewers):
                notes.append(f"Viewer {wanted[n]} is not at hand for user {n + 1}, so viewer {viewer} stands in.")
        return notes

    def _timing_notes(self, slot: int) -> list[str]:
        notes = []
        for n, viewer in self._driven.items():
            if self.recording and self.recording.traces[viewer].time_s[0] > self.trace_time_s(slot) + _BEGINS_IN_S:
                notes.append(f"The trace has not begun for user {n + 1}: its first pose holds.")
        if ended := [str(n + 1) for n in self.ended(slot)]:
            whom = "user" if len(ended) == 1 else "users"
            notes.append(f"The trace has ended for {whom} {', '.join(ended)}: the last pose holds.")
        return notes

    def notes(self, slot: int) -> list[Note]:
        """What a reader of the numbers up to `slot` should know."""
        scenario = self.scenario
        lasting = unit_notes(scenario) + overlap_notes(scenario) + enclosure_notes(scenario) + self.model.notes()
        if self.recording:
            lasting += self.recording.notes
        if self.origin.default_users:
            lasting.append(f"The scenario lists no users, so {len(self.scenario.users)} stand at the default places.")
        lasting += self.movement.notes + self._viewer_notes() + forecast_notes(self.video, self._traces.values())
        return [*map(Note, lasting), *(Note(words, Topic.TRACE_TIMING) for words in self._timing_notes(slot))]


@dataclass(frozen=True)
class StoredScene:
    """Channels from a file, which can be solved and replayed as a `Scene` can. It has no room and no traces."""

    model: StoredModel
    remarks: tuple[str, ...] = ()  # on how the file was read
    recording: None = None

    @cached_property
    def video(self) -> Video:
        """The file's tiles and ladder, which have been checked as a problem's and may be beyond a scenario's limits."""
        first = self.model.problems[0]
        return Video.model_construct(
            tile_rows=first.tile_rows,
            tile_columns=first.tile_columns,
            bitrates_mbps=tuple(first.bitrates_mbps.tolist()),
            kappa=first.kappa,
            tile_s=first.tile_s,
            window_ms=1e3 * first.window_s,
        )

    @property
    def size(self) -> Size:
        first = self.model.problems[0]
        return Size(first.users, first.antennas, first.elements, first.requests.shape[1])

    @property
    def slots(self) -> int:
        return len(self.model.problems)

    @property
    def audience_label(self) -> str:
        return f"requests from {self.model.name}"

    def time_s(self, slot: int) -> float:
        return slot * self.video.slot_s

    def poses(self, slot: int) -> Poses:
        """Nobody has a place, and each user looks at the middle of their tiles."""
        video = self.video
        requests = self.model.problems[slot].requests
        middles = tile_middles(video.tile_rows, video.tile_columns)
        ahead = (1e-9, 0, 0)  # for a user who requests nothing, or everything
        return Poses(np.full((len(requests), 3), np.nan), to_degrees(requests @ middles + ahead))

    def notes(self, slot: int) -> list[Note]:
        return [Note(words) for words in self.model.notes()]


AnyScene = Scene | StoredScene


def with_room(scene: AnyScene) -> Scene:
    """The scene, for work that needs a room."""
    if isinstance(scene, StoredScene):
        raise InputError(
            f"That needs a room, and {scene.model.name} has only channels. Solvers and schemes can be changed."
        )
    return scene

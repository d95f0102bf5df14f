"""A scenario together with its head traces: where everyone is and where they look, as a pure function of the slot."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from beamroom.channels.physical.materials import material_notes
from beamroom.common.errors import InputError
from beamroom.model.problem import Problem
from beamroom.scenario import Scenario
from beamroom.scenario.overlap import overlap_notes
from beamroom.scenario.plausibility import unit_notes
from beamroom.video.sphere import slerp, to_degrees, to_vectors
from beamroom.video.synthetic import synthetic_gaze
from beamroom.video.traces import Recording

SYNTHETIC_DURATION_S = 120.0
_WALK_STREAM = 4
_ELBOW_M = 0.25  # how near a walker comes to an obstacle


@dataclass(frozen=True, eq=False)
class Poses:
    head_m: np.ndarray  # (N, 3)
    gaze_deg: np.ndarray  # (N, 2) longitude and latitude in the video


@dataclass(frozen=True, eq=False)
class OwnChannels:
    """Problems from a file, which take the place of the room's."""

    name: str
    problems: tuple[Problem, ...]

    def gaze_deg(self, slot: int) -> np.ndarray:
        """The middle of each user's tiles."""
        problem = self.problems[slot]
        row, column = np.divmod(np.arange(problem.requests.shape[1]) + 0.0, problem.tile_columns)
        middles = to_vectors(
            (column + 0.5) * 360 / problem.tile_columns - 180, 90 - (row + 0.5) * 180 / problem.tile_rows
        )
        return to_degrees(problem.requests @ middles + (1e-9, 0, 0))


@dataclass(frozen=True)
class Origin:
    """How a scene was asked for."""

    file: Path | None = None  # the scenario or result that it was read from
    changes: str = ""  # those that were then made to it
    default_users: bool = False  # whether the file left its users to the default


@lru_cache(maxsize=16)
def _strides(seed: int, users: tuple[int, ...]) -> np.ndarray:
    """Frequencies and phases (2, users, 2, 3) of three sways along x and y, drawn for each user apart."""
    draws = np.array([np.random.default_rng((seed, n, _WALK_STREAM)).random((2, 2, 3)) for n in users])
    return np.stack((np.array([0.05, 0.2, 0.5]) * (1 + draws[:, 0]), 2 * np.pi * draws[:, 1]))


@dataclass(frozen=True)
class Scene:
    scenario: Scenario
    recording: Recording | None = None  # None is a synthetic audience
    channels: OwnChannels | None = None  # with these, the scenario is only a sketch to look at
    origin: Origin = field(default=Origin(), compare=False)

    def need_room(self) -> None:
        if self.channels:
            raise InputError(
                f"That needs a room, and {self.channels.name} has only channels. Solvers and schemes can be changed."
            )

    @cached_property
    def viewers(self) -> list[int]:
        return [self.recording.viewer(n) if self.recording else n for n in self.scenario.viewers]

    @property
    def slots(self) -> int:
        """How many slots the traces last."""
        if self.channels:
            return len(self.channels.problems)
        scenario = self.scenario
        duration = self.recording.duration_s - scenario.audience.start_s if self.recording else SYNTHETIC_DURATION_S
        return max(int(duration / scenario.video.slot_s + 1e-9) + 1, 1)

    @property
    def audience_label(self) -> str:
        if self.channels:
            return f"requests from {self.channels.name}"
        recording = self.recording
        return f"{recording.format}, video {recording.video}" if recording else "synthetic audience"

    def time_s(self, slot: int) -> float:
        return slot * self.scenario.video.slot_s

    def trace_time_s(self, slot: int) -> float:
        return (self.recording.start_s if self.recording else 0) + self.scenario.audience.start_s + self.time_s(slot)

    def poses(self, slot: int) -> Poses:
        gaze = self.channels.gaze_deg(slot) if self.channels else self._gaze(self.trace_time_s(slot))
        return Poses(self._heads(self.time_s(slot)), gaze)

    def facing(self, gaze_deg: np.ndarray) -> np.ndarray:
        """(N, 3) unit vectors in the room. Turning right is clockwise from above."""
        return to_vectors(self.scenario.audience.heading_deg - gaze_deg[:, 0], gaze_deg[:, 1])

    def _gaze(self, time_s: float) -> np.ndarray:
        if self.recording:
            samples = zip(*(self.recording.traces[viewer].around(time_s) for viewer in self.viewers), strict=True)
            gaze = to_degrees(slerp(*map(np.array, samples)))
        else:
            gaze = to_degrees(synthetic_gaze(self.scenario.seed, self.viewers, np.array([time_s]))[:, 0])
        for n, user in enumerate(self.scenario.users):
            if user.gaze_deg:
                gaze[n] = (user.gaze_deg[0] + 180) % 360 - 180, user.gaze_deg[1]
        return gaze

    def _heads(self, time_s: float) -> np.ndarray:
        """Each user sways smoothly through their given position, and turns back at the edge of their zone."""
        scenario, users = self.scenario, self.scenario.users
        placed, at_s = np.array([user.position_m for user in users]), np.array([user.at_s for user in users])
        low, high = np.array([scenario.zone_of(user) for user in users]).transpose(2, 0, 1)
        frequency, phase = _strides(scenario.seed, tuple(scenario.draws))
        sway = (np.sin(frequency * time_s + phase) - np.sin(frequency * at_s[:, None, None] + phase)) / frequency
        walked = scenario.audience.walk_mps / np.sqrt(3) * sway.sum(2)
        width = np.maximum(high - low, 1e-300)
        folded = high - np.abs((placed[:, :2] - low + walked) % (2 * width) - width)
        heads = placed.copy()
        heads[:, :2] = np.where((np.abs(walked) > 1e-9) & (high > low), folded, placed[:, :2])

        # A walker who would be inside an obstacle stands at its nearest side, if that is within their zone.
        for box in scenario.obstacles:
            centre, reach = np.array(box.centre_m), np.array(box.size_m) / 2 + (_ELBOW_M, _ELBOW_M, 0)
            for n in np.flatnonzero(
                (np.abs(heads - centre) < reach).all(1) & (np.abs(placed - centre) >= reach).any(1)
            ):
                sides = [(axis, centre[axis] + sign * reach[axis]) for axis in (0, 1) for sign in (-1, 1)]
                allowed = [(abs(at - heads[n, a]), a, at) for a, at in sides if low[n, a] <= at <= high[n, a]]
                if allowed:
                    _, axis, heads[n, axis] = min(allowed)
        return heads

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
        recording, cutoff = self.recording, self.trace_time_s(slot) - 0.5
        return [n for n, viewer in self._driven.items() if recording and recording.traces[viewer].time_s[-1] < cutoff]

    def notes(self, slot: int) -> list[str]:
        """What a reader of the numbers up to `slot` should know."""
        if self.channels:
            return [f"The channels are those of {self.channels.name}. The room is only a sketch."]
        notes = unit_notes(self.scenario) + overlap_notes(self.scenario) + material_notes(self.scenario)
        if self.recording:
            notes += self.recording.notes
        if self.origin.default_users:
            notes.append(f"The scenario lists no users, so {len(self.scenario.users)} stand at the default places.")
        if self.reusing:
            share = f"{len(self.reusing)} of {len(self._driven)}"
            notes.append(f"Viewers are reused for {share} users, which overstates shared tiles.")
        wanted = self.scenario.viewers
        for n, viewer in self._driven.items():
            named = self.scenario.users[n].viewer is not None
            if self.recording and viewer != wanted[n] and (named or wanted[n] < self.recording.viewers):
                notes.append(f"Viewer {wanted[n]} is not at hand for user {n + 1}, so viewer {viewer} stands in.")
            if self.recording and self.recording.traces[viewer].time_s[0] > self.trace_time_s(slot) + 1.5:
                notes.append(f"The trace has not begun for user {n + 1}: its first pose holds.")
        if ended := [str(n + 1) for n in self.ended(slot)]:
            notes.append(
                f"The trace has ended for user{'s' * (len(ended) > 1)} {', '.join(ended)}: the last pose holds."
            )
        return notes

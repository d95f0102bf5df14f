"""A recorded walk, placed in a room and kept out of its walls and obstacles."""

import math
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from beamroom.geometry.clearing import Clearing, clearing
from beamroom.geometry.solids import Solids
from beamroom.geometry.wall import Vector
from beamroom.scenario.solids import barrier_name
from beamroom.video.traces import Trace

_STEP_S = 0.1  # at which walls are looked for
_MARGIN_M = 0.15  # from a headset to anything
_LONGEST_STEP_M = 0.14  # of someone who is held back, or catching up. It is within the margin, so they keep their side.
_HEADS_OVER_A_FLOOR_M = (0.9, 2.2)  # heights in this range count from the floor
_SETTLED_M = 0.25  # a first height that is further from the usual one is of a headset being put on
_LOWEST_M = 0.1
_UNDER_CEILING_M = 0.01


class Placing(NamedTuple):
    """Where a recording is in the room."""

    position_m: Vector  # of the headset
    at_s: float  # the time of the trace at which it is there
    heading_deg: float  # of the recording's forward
    keeps_height: bool  # if the recording counts it from the floor


class Collision(NamedTuple):
    time_s: float  # of the trace
    barrier: str


@lru_cache(maxsize=512)
def _usual_height_m(trace: Trace) -> float:
    return float(np.median(trace.position_at(trace.time_s)[:, 2]))


def counts_from_floor(trace: Trace) -> bool:
    low_m, high_m = _HEADS_OVER_A_FLOOR_M
    return low_m <= _usual_height_m(trace) <= high_m


class Replay:
    """Someone who is stopped slides along what stops them, and catches up with their recording when the way is clear.

    That is worked out in steps, from the time of the placing outwards, as far as it is asked for. A step depends only
    on the one before it, so the order of the questions, and who asks them, make no difference.
    """

    def __init__(self, trace: Trace, placing: Placing, solids: Solids) -> None:
        self._trace = trace
        self._solids = solids
        self._placing = placing
        heading = math.radians(placing.heading_deg)
        cos, sin = math.cos(heading), math.sin(heading)
        self._to_room = np.array([(cos, sin, 0), (sin, -cos, 0), (0, 0, 1)])  # from forward, right and up
        self._at_s = min(max(placing.at_s, trace.time_s[0]), trace.time_s[-1])
        self._shift_m = placing.position_m - trace.position_at(self._at_s) @ self._to_room
        is_upstairs = placing.position_m[2] > _HEADS_OVER_A_FLOOR_M[1]
        self.has_own_height = placing.keeps_height and counts_from_floor(trace) and not is_upstairs
        first_m, usual_m = trace.position_at(trace.time_s[0])[2], _usual_height_m(trace)
        standing_m = first_m if abs(first_m - usual_m) < _SETTLED_M else usual_m
        self._shift_m[2] = 0 if self.has_own_height else placing.position_m[2] - standing_m
        self._highest_m = max(solids.geometry.height_m - _UNDER_CEILING_M, placing.position_m[2])

        self._anchor = math.ceil((self._at_s - trace.time_s[0]) / _STEP_S)
        steps = self._anchor + math.ceil((trace.time_s[-1] - self._at_s) / _STEP_S) + 2
        self._times_s = self._at_s + _STEP_S * (np.arange(steps) - self._anchor)
        self.recorded = self._recorded_at(self._times_s)[:, :2]  # (steps, 2), whatever is in the way
        self._spots = self.recorded.copy()
        self._is_held = np.zeros(steps, bool)
        self._reached = {1: self._anchor, -1: self._anchor}

    def _recorded_at(self, time_s: np.ndarray | float) -> np.ndarray:
        return self._trace.position_at(time_s) @ self._to_room + self._shift_m

    @cached_property
    def _clearing(self) -> Clearing | None:
        x, y, _ = self._placing.position_m
        head_m = min(_usual_height_m(self._trace) + self._shift_m[2], self._highest_m)
        return clearing(self._solids, (x, y, head_m), self.recorded, _MARGIN_M)

    @cached_property
    def _is_blocked(self) -> np.ndarray:
        """For each step of the recording."""
        return self._clearing.blocks(self.recorded) if self._clearing else np.zeros(len(self.recorded) - 1, bool)

    @cached_property
    def _is_ever_blocked(self) -> bool:
        return bool(self._is_blocked.any())

    def _walk_to(self, step: int, floor: Clearing) -> None:
        way = 1 if step > self._anchor else -1
        for here in range(self._reached[way], step, way):
            there = here + way
            if self._is_held[here] or self._is_blocked[min(here, there)]:
                start, goal = self._spots[here], self.recorded[there]
                if (distance_m := math.dist(start, goal)) > _LONGEST_STEP_M:
                    goal = start + (goal - start) * (_LONGEST_STEP_M / distance_m)
                self._spots[there] = floor.step(start, goal)
                self._is_held[there] = (self._spots[there] != self.recorded[there]).any()
            self._reached[way] = there

    def at(self, time_s: float) -> np.ndarray:
        """The headset (3,) at a time of the trace."""
        if self._clearing is None:
            return np.array(self._placing.position_m)
        head = self._recorded_at(time_s)
        head[2] = min(max(head[2], _LOWEST_M), self._highest_m)
        if not self._is_ever_blocked:
            return head
        last = len(self._times_s) - 1
        steps = min(max((time_s - self._times_s[0]) / _STEP_S, 0), last)
        before = min(int(steps), last - 1)
        self._walk_to(before + 1 if before >= self._anchor else before, self._clearing)
        if self._is_held[before] or self._is_held[before + 1] or self._is_blocked[before]:
            head[:2] = self._spots[before] + (steps - before) * (self._spots[before + 1] - self._spots[before])
        return head

    @lru_cache(maxsize=512)  # noqa: B019 - `replay_of` keeps as many alive
    def collision(self, from_s: float) -> Collision | None:
        """The first after the placing, or else the last between `from_s` and the placing."""
        steps = np.flatnonzero(self._is_blocked & (self._times_s[1:] > from_s))
        if self._clearing is None or not len(steps):
            return None
        later = steps[steps >= self._anchor]
        step = later[0] if len(later) else steps[-1] + 1
        solid = self._clearing.nearest_solid(self.recorded[step])
        return Collision(float(self._times_s[step]), barrier_name(self._solids, solid))


@lru_cache(maxsize=512)
def replay_of(trace: Trace, placing: Placing, solids: Solids) -> Replay:
    """An edit keeps the replays that it does not touch."""
    return Replay(trace, placing, solids)

"""Where everyone is: on a drawn path, on a recorded walk, or on a synthetic one."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from beamroom.scenario import Scenario
from beamroom.scenario.paths import path_notes, route_of
from beamroom.scenario.solids import solids_of
from beamroom.simulation.avoiding import People, kept_apart
from beamroom.simulation.replaying import Placing, Replay, replay_of
from beamroom.simulation.walking import Walkers
from beamroom.video.traces import Trace

_MOST_KEPT = 128  # times
_MOST_NAMED = 4  # in a note


def _users(numbers: Sequence[int]) -> str:
    named = ", ".join(str(n + 1) for n in numbers[:_MOST_NAMED]) + (" and more" if len(numbers) > _MOST_NAMED else "")
    return f"user {named}" if len(numbers) == 1 else f"users {named}"


class Movement:
    def __init__(self, scenario: Scenario, traces: dict[int, Trace], start_s: float) -> None:
        """`traces` are by user, and `start_s` is their time at the scene's time 0."""
        self._scenario = scenario
        self._start_s = start_s
        users = scenario.users
        self.routes = {n: route for n, user in enumerate(users) if (route := route_of(scenario, user))}
        self._walks = {
            n: trace
            for n, trace in traces.items()
            if trace.position_m is not None and scenario.audience.replay_positions and n not in self.routes
        }
        self.replays = {n: self._replay(n, trace) for n, trace in self._walks.items() if users[n].zone_m}
        self._wanders = np.array([n not in self.routes and n not in self.replays for n in range(len(users))])
        self._kept: dict[float, np.ndarray] = {}

    def _replay(self, number: int, trace: Trace) -> Replay:
        user, audience = self._scenario.users[number], self._scenario.audience
        heading_deg = audience.heading_deg + user.turn_deg
        placing = Placing(user.position_m, self._start_s + user.at_s, heading_deg, audience.replay_height)
        return replay_of(trace, placing, solids_of(self._scenario))

    @cached_property
    def _walkers(self) -> Walkers:
        return Walkers(self._scenario, self._wanders)

    @cached_property
    def _people(self) -> People:
        users = self._scenario.users
        gives_way = self._walkers.is_walking.copy()
        at_s = np.array([user.at_s for user in users])
        placed_m = self._walkers.placed_m.copy()
        for n, route in self.routes.items():
            gives_way[n] = route.clearing is not None and users[n].path_mps > 0
            placed_m[n, :2] = route.points[0]
        return People(placed_m, at_s, gives_way, self._unhindered_spots, self._kept_in)

    def _unhindered(self, time_s: float) -> np.ndarray:
        heads = self._walkers.heads_at(time_s)
        for n, route in self.routes.items():
            heads[n, :2] = route.at(self._scenario.users[n].walked_m(time_s))
        for n, replay in self.replays.items():
            heads[n] = replay.at(self._start_s + time_s)
        return heads

    def _unhindered_spots(self, time_s: float) -> np.ndarray:
        """Neighbouring slots ask for the same times."""
        if (spots := self._kept.get(time_s)) is None:
            if len(self._kept) >= _MOST_KEPT:
                self._kept.clear()
            spots = self._kept[time_s] = self._unhindered(time_s)[:, :2]
        return spots

    def _kept_in(self, spots: np.ndarray, pushed: np.ndarray) -> np.ndarray:
        """A walker keeps to their floor, and someone on a path to the clear circle round their place on it."""
        is_pushed = (pushed != spots).any(1)
        kept = self._walkers.kept_in(pushed, is_pushed & self._wanders)
        for n, route in self.routes.items():
            if is_pushed[n] and route.clearing:
                aside = pushed[n] - spots[n]
                kept[n] = spots[n] + aside * min(route.clearing.spare_m(spots[n]) / np.hypot(*aside), 1)
        return kept

    def heads_at(self, time_s: float) -> np.ndarray:
        """The headsets (N, 3)."""
        heads = self._unhindered(time_s)
        heads[:, :2] = kept_apart(self._people, heads[:, :2], time_s)
        return heads

    @cached_property
    def notes(self) -> list[str]:
        notes = path_notes(self._scenario)
        hits = [
            f"user {n + 1} into {hit.barrier} at {max(hit.time_s - self._start_s, 0):.1f} s"
            for n, replay in self.replays.items()
            if (hit := replay.collision(self._start_s))
        ]
        if hits:
            listed = "; ".join(hits[:_MOST_NAMED]) + (
                f"; and {len(hits) - _MOST_NAMED} more" * (len(hits) > _MOST_NAMED)
            )
            notes.append(f"Recordings run into things, and the users are kept out: {listed}. Move or turn them.")
        if own := [n for n, replay in self.replays.items() if replay.has_own_height]:
            notes.append(f"The headset's height is the recording's, and not the scenario's, for {_users(own)}.")
        if still := [n for n in self._walks if n not in self.replays]:
            notes.append(f"With a zone of 0, the recorded walk is left out for {_users(still)}.")
        return notes

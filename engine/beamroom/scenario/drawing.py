"""Edits that draw something new: a chain of partitions, an outline, or a door or window."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, cast

import numpy as np
import shapely

from beamroom.common.errors import InputError
from beamroom.geometry import Geometry
from beamroom.geometry.room import ON_THE_OUTLINE_M
from beamroom.scenario.building import SHORTEST_WALL_M, Obstacle, Room, unchecked_geometry
from beamroom.scenario.editing import edited
from beamroom.scenario.joints import carried
from beamroom.scenario.mounting import HANGING_M
from beamroom.scenario.parts import JOINED_M, ends_of, nearest_points, tidy, unit
from beamroom.scenario.refitting import edges_of, refitted, room_with
from beamroom.scenario.schema import Scenario
from beamroom.scenario.sections import BaseStation, Panel, User

USUAL_WIDTH_M = {"door": 0.9, "window": 1.2}


def with_partitions(scenario: Scenario, points: Sequence[np.ndarray], make: Mapping[str, Any]) -> Scenario:
    """Add a chain of partitions through the points. `make` has their other keys."""
    pairs = [pair for pair in pairwise(map(tidy, points)) if math.dist(*pair) >= SHORTEST_WALL_M]
    if not all(scenario.geometry.polygon.dwithin(shapely.LineString(pair), ON_THE_OUTLINE_M) for pair in pairs):
        raise InputError("That wall would be outside the room. Draw the outline first, or drag its walls out.")
    drawn = [{**make, "from_m": start, "to_m": end} for start, end in pairs]
    return edited(scenario, {"partitions": [*scenario.partitions, *drawn]})


def is_still_to_trace(scenario: Scenario) -> bool:
    """Whether a picture lies over a room that is only a box."""
    return scenario.backdrop is not None and scenario.room.outline_m is None and not scenario.partitions


class _Move:
    """Taking things from one outline to another."""

    def __init__(self, before: Room, after: Room, takes_all: bool) -> None:
        self.takes_all = takes_all
        self.before = unchecked_geometry(before, (), ())
        self.after = unchecked_geometry(after, (), ())

    def _in_proportion(self, point: Sequence[float]) -> np.ndarray:
        x, y, _ = np.subtract(point, self.before.bounds.low_m) / self.before.size_m
        return np.array(self.after.at(x, y, 0)[:2])

    def standing[Thing: User | Obstacle | Panel | BaseStation](self, thing: Thing) -> Thing:
        key = "centre_m" if isinstance(thing, Obstacle) else "position_m"
        point = getattr(thing, key)
        if self.after.contains(point) and not self.takes_all:
            return thing
        place = tidy(self._in_proportion(point).round(2))
        return cast(Thing, thing.model_copy(update={key: (*place, point[2])}))

    def mounted[Thing: Panel | BaseStation](self, thing: Thing, width_m: float) -> Thing:
        point = np.array(thing.position_m[:2])
        was_gap_m, gap_m = (nearest_points(ends_of(each), point)[1].min() for each in (self.before, self.after))
        if was_gap_m > HANGING_M:
            return self.standing(thing)
        if gap_m <= JOINED_M and not self.takes_all:
            return thing
        places, gaps_m = nearest_points(ends_of(self.after), self._in_proportion(thing.position_m))
        ends = ends_of(self.after)[gaps_m.argmin()]
        place = tidy(carried(places[gaps_m.argmin()], ends, ends, width_m / 2))
        return cast(Thing, thing.model_copy(update={"position_m": (*place, thing.position_m[2]), "facing_deg": None}))


def with_outline(scenario: Scenario, points: Sequence[np.ndarray]) -> Scenario:
    """A room of another outline, whose walls are all made like the first of the old one.

    What it leaves outside takes the same place in proportion, and what was on the old outline goes onto the new.
    A first tracing has nothing to do with the old room, and so takes everything along.
    """
    surface = edges_of(scenario.room)[0][1]
    room = room_with(scenario.room, [(tidy(point), surface) for point in points])
    move = _Move(scenario.room, room, takes_all=is_still_to_trace(scenario))
    return refitted(
        scenario,
        room=room,
        users=tuple(map(move.standing, scenario.users)),
        obstacles=tuple(map(move.standing, scenario.obstacles)),
        base_station=tuple(move.mounted(station, 0) for station in scenario.stations),
        irs=tuple(move.mounted(panel, scenario.panel_size_m(panel)[0]) for panel in scenario.irs),
    )


def opening_ends(geometry: Geometry, wall: int, middle: np.ndarray, width_m: float) -> np.ndarray:
    """The ends (2, 2) of an opening in a wall, as near to that middle and as wide as the wall allows."""
    start, end = ends_of(geometry)[wall]
    length_m = math.dist(start, end)
    half_m = min(width_m, length_m) / 2
    along_m = min(max((middle - start) @ unit(end - start), half_m), length_m - half_m)
    return start + np.outer((along_m - half_m, along_m + half_m), unit(end - start))


def with_opening(scenario: Scenario, kind: str, ends: np.ndarray) -> Scenario:
    opening = {"kind": kind, "from_m": tidy(ends[0]), "to_m": tidy(ends[1])}
    return edited(scenario, {"openings": [*scenario.openings, opening]})


def moved_opening(scenario: Scenario, number: int, ends: np.ndarray) -> Scenario:
    return edited(scenario, {f"openings.{number}.from_m": tidy(ends[0]), f"openings.{number}.to_m": tidy(ends[1])})

"""Where a drag puts a corner, a wall or an opening, and the edit that takes it there."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from beamroom.scenario import Scenario
from beamroom.scenario.drawing import moved_opening, opening_ends
from beamroom.scenario.parts import (
    Part,
    corner_point,
    corners_at,
    ends_of,
    opening_ends_of,
    segment_of,
    unit,
    wall_number,
)
from beamroom.scenario.wall_edits import moved_corner, moved_wall, slides_only
from beamroom_gui.views.drafting.picking import wall_at
from beamroom_gui.views.drafting.snapping import Pointer, Snap, right_angles, sideways_shift, snapped


class Move(NamedTuple):
    """An edit of the scenario as it was at the press, so that whatever a drag pushes aside comes back."""

    make: Callable[[], Scenario]
    segment: np.ndarray  # the part's ends after it
    snap: Snap | None = None

    @property
    def place(self) -> np.ndarray:
        return self.segment.mean(0)


def _corner_move(scenario: Scenario, part: Part, pointer: Pointer, travel: np.ndarray) -> Move:
    geometry = scenario.geometry
    start = corner_point(geometry, part.number)
    joined = corners_at(geometry, start)
    guides = [guide for end in joined for guide in right_angles(corner_point(geometry, end ^ 1), start)]
    snap = snapped(pointer._replace(point=start + travel), np.delete(ends_of(geometry), joined // 2, 0), guides)
    return Move(partial(moved_corner, scenario, part.number, snap.point), snap.point[None], snap)


def _wall_move(scenario: Scenario, part: Part, pointer: Pointer, travel: np.ndarray) -> Move:
    geometry = scenario.geometry
    wall = segment_of(geometry, part)
    others = np.delete(ends_of(geometry), wall_number(geometry, part), 0)
    snap = None
    if slides_only(geometry, part):
        shift = sideways_shift(pointer, wall, travel, others)
    else:
        held_end = wall[np.linalg.norm(wall + travel - pointer.point, axis=1).argmin()]
        snap = snapped(pointer._replace(point=held_end + travel), others)
        shift = snap.point - held_end
    return Move(partial(moved_wall, scenario, part, shift), wall + shift, snap)


def _opening_move(scenario: Scenario, part: Part, pointer: Pointer, travel: np.ndarray) -> Move:
    """It slides along its wall, or goes to another that the pointer is on."""
    geometry = scenario.geometry
    ends = opening_ends_of(geometry)[part.number]
    pointed_at = wall_at(geometry, pointer)
    wall = geometry.hosts[part.number][0] if pointed_at is None else pointed_at
    width_m = geometry.openings[part.number].length_m
    along = unit(np.diff(ends_of(geometry)[wall], axis=0)[0])
    new_ends = opening_ends(geometry, wall, ends.mean(0) + pointer.on_grid(travel @ along) * along, width_m)
    return Move(partial(moved_opening, scenario, part.number, new_ends), new_ends)


def move_of(scenario: Scenario, part: Part, pointer: Pointer, travel: np.ndarray) -> Move:
    mover = {"corners": _corner_move, "openings": _opening_move}.get(part.kind, _wall_move)
    return mover(scenario, part, pointer, travel)

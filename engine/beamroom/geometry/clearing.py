"""The floor on which a person can stand, near a place. Unlike a walker's zone, it goes round corners."""

from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from beamroom.geometry.solids import Solids
from beamroom.geometry.walkable import blocking
from beamroom.geometry.wall import Vector

_CLOSER = 0.9  # who starts nearer to something than the margin keeps this fraction of that
_HAIR_M = 1e-6
_BEYOND_M = 1.0  # how far past the places of interest the floor is worked out
_ARC_PIECES = 4
_ONE_AT_A_TIME = Lock()  # a prepared geometry builds its index as it is used, and so cannot be shared by threads


@dataclass(frozen=True, eq=False)
class Clearing:
    solids: Solids
    barriers: np.ndarray  # the numbers of the solids that are near and in the way
    room: BaseGeometry  # the part of the outline that is near
    margin_m: float

    def _floor(self, margin_m: float) -> BaseGeometry:
        taken = shapely.union_all(
            shapely.buffer(self.solids.footprints[self.barriers], margin_m, quad_segs=_ARC_PIECES)
        )
        floor = self.room.buffer(-margin_m, quad_segs=_ARC_PIECES).difference(taken)
        shapely.prepare(floor)
        return floor

    @cached_property
    def floor(self) -> BaseGeometry:
        """Where a head keeps the margin from everything."""
        return self._floor(self.margin_m)

    @cached_property
    def _passable(self) -> BaseGeometry:
        """A step between two points of the floor may cut a corner by this much."""
        return self._floor(self.margin_m / 2 - _HAIR_M)

    @cached_property
    def _edge(self) -> BaseGeometry:
        return self.floor.boundary

    def blocks(self, spots: np.ndarray) -> np.ndarray:
        """Which of the steps from each of the spots (n, 2) to the next leave the floor."""
        with _ONE_AT_A_TIME:
            if self.floor.covers(shapely.box(*spots.min(0) - _HAIR_M, *spots.max(0) + _HAIR_M)):
                return np.zeros(len(spots) - 1, bool)
            steps = np.asarray(shapely.linestrings(np.stack((spots[:-1], spots[1:]), 1)))
            return ~shapely.covers(self.floor, steps)

    def spare_m(self, spot: np.ndarray) -> float:
        """How far from a spot on the floor one can go in any direction."""
        return float(self._edge.distance(shapely.Point(spot))) if not self._edge.is_empty else 0.0

    def step(self, start: np.ndarray, goal: np.ndarray) -> np.ndarray:
        """Where a short step ends. It slides along what is in the way, and never passes through."""
        with _ONE_AT_A_TIME:
            if not shapely.intersects_xy(self.floor, *goal):
                if self.floor.is_empty:
                    return start
                goal = shapely.get_coordinates(shapely.shortest_line(self._edge, shapely.points(goal)))[0]
            return goal if self._passable.covers(shapely.LineString((start, goal))) else start

    def nearest_solid(self, spot: np.ndarray) -> int | None:
        """The barrier that is nearest to a spot, or None if that is the outline."""
        point = shapely.Point(spot)
        distances_m = shapely.distance(self.solids.footprints[self.barriers], point)
        if not len(distances_m) or distances_m.min() > self.solids.geometry.polygon.exterior.distance(point):
            return None
        return int(self.barriers[distances_m.argmin()])


def clearing(solids: Solids, head: Vector, spots: np.ndarray, margin_m: float) -> Clearing | None:
    """The floor round the spots (n, 2), for someone who starts at `head`. None if that is in a solid, or outside."""
    blocks = blocking(solids, head)
    polygon = solids.geometry.polygon
    if blocks is None or not solids.geometry.covers(np.array(head)):
        return None
    spots = np.vstack((spots, head[:2]))
    near = shapely.box(*spots.min(0) - _BEYOND_M, *spots.max(0) + _BEYOND_M)
    barriers = solids.tree.query(near, "intersects")
    barriers = np.sort(barriers[blocks[barriers]])
    gap_m = shapely.distance([polygon.exterior, *solids.footprints[barriers]], shapely.Point(head[:2])).min()
    return Clearing(solids, barriers, polygon.intersection(near), min(margin_m, _CLOSER * float(gap_m)))

"""The one description of the room's shape. The floor is at z = 0, and z is up."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from beamroom.geometry.cutting import cut
from beamroom.geometry.wall import PlanPoint, Slab, Vector, Wall

ON_THE_OUTLINE_M = 1e-3  # a point that is typed to the millimetre may miss a slanted wall by this
_ON_A_WALL_M = 0.02  # an opening's ends may be this far beyond its wall's faces
_TIE_M = 1e-9


class Bounds(NamedTuple):
    """The least and the greatest x, y and z."""

    low_m: Vector
    high_m: Vector


class Piece(NamedTuple):
    """A rectangle of one make: a whole wall, a door or a window, or what is left beside, over or under one."""

    face: Wall
    wall: int  # whose it is, among `Geometry.all_walls`
    opening: int | None = None


def plan_lines(walls: Sequence[Wall]) -> np.ndarray:
    """The walls as Shapely's lines."""
    return np.asarray(shapely.linestrings(np.reshape([(wall.left_m, wall.right_m) for wall in walls], (-1, 2, 2))))


@dataclass(frozen=True, eq=False)
class Geometry:
    """A floor plan of any outline, with a level floor and ceiling. Scenarios of one building share one of these."""

    outline_m: tuple[PlanPoint, ...]  # either way round
    height_m: float
    wall_slabs: tuple[Slab, ...]  # one for each edge of the outline
    floor_slab: Slab
    ceiling_slab: Slab
    partitions: tuple[Wall, ...] = ()
    openings: tuple[Wall, ...] = ()  # doors and windows, each of which lies on a wall or a partition

    @cached_property
    def polygon(self) -> shapely.Polygon:
        return shapely.Polygon(self.outline_m)

    @cached_property
    def is_anticlockwise(self) -> bool:
        return bool(self.polygon.exterior.is_ccw)

    @cached_property
    def walls(self) -> tuple[Wall, ...]:
        """One wall for each edge of the outline, in its order. Each faces into the room."""
        following = (*self.outline_m[1:], self.outline_m[0])
        lefts, rights = (following, self.outline_m) if self.is_anticlockwise else (self.outline_m, following)
        edges = zip(lefts, rights, self.wall_slabs, strict=True)
        return tuple(Wall(left, right, 0.0, self.height_m, slab) for left, right, slab in edges)

    @cached_property
    def all_walls(self) -> tuple[Wall, ...]:
        """The outline's walls, and then the partitions."""
        return self.walls + self.partitions

    @cached_property
    def lines(self) -> np.ndarray:
        """`all_walls` as Shapely's lines."""
        return plan_lines(self.all_walls)

    @cached_property
    def hosts(self) -> tuple[tuple[int, ...], ...]:
        """For each opening, the walls among `all_walls` that it is cut from. It may span several that are in line."""
        hosts: list[list[int]] = [[] for _ in self.openings]
        if not hosts:
            return ()
        reach_m = [_ON_A_WALL_M + wall.thickness_m / 2 for wall in self.all_walls]
        near = shapely.STRtree(self.lines).query(plan_lines(self.openings), "dwithin", max(reach_m))
        for number, host in near.T.tolist():
            opening, wall = self.openings[number], self.all_walls[host]
            ends = opening.left_m, opening.right_m
            start, end = sorted(map(wall.along_m, ends))
            shared_m = min(end, wall.length_m) - max(start, 0)
            is_in_line = all(abs(wall.distance_m(point)) <= reach_m[host] for point in ends)
            if is_in_line and shared_m > ON_THE_OUTLINE_M and end - start > opening.length_m / 2:
                hosts[number].append(host)
        return tuple(tuple(sorted(each)) for each in hosts)

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        """All the walls, cut up by their openings. An open doorway is a piece with no slab."""
        openings_of: dict[int, dict[int, Wall]] = defaultdict(dict)
        for number, hosts in enumerate(self.hosts):
            for host in hosts:
                openings_of[host][number] = self.openings[number]
        pieces = []
        for number, wall in enumerate(self.all_walls):
            if number in openings_of:
                pieces += [Piece(face, number, opening) for face, opening in cut(wall, openings_of[number])]
            else:
                pieces.append(Piece(wall, number))
        return tuple(pieces)

    @cached_property
    def bounds(self) -> Bounds:
        xs, ys = zip(*self.outline_m, strict=True)
        return Bounds((min(xs), min(ys), 0.0), (max(xs), max(ys), self.height_m))

    @cached_property
    def size_m(self) -> Vector:
        """The width, depth and height of the bounds."""
        low, high = self.bounds
        return high[0] - low[0], high[1] - low[1], self.height_m

    @cached_property
    def is_box(self) -> bool:
        """Whether the outline fills its bounds."""
        return math.isclose(self.polygon.area, self.size_m[0] * self.size_m[1])

    @property
    def size_in_words(self) -> str:
        """The size of the bounds, as in "10 x 10 x 3.5 m"."""
        return " x ".join(f"{side:g}" for side in self.size_m) + " m"

    @property
    def perimeter_m(self) -> float:
        return math.fsum(wall.length_m for wall in self.walls)

    @property
    def floor(self) -> np.ndarray:
        """The floor's corners (corners, 3), anticlockwise from above."""
        corners = np.array([(x, y, 0.0) for x, y in self.outline_m])
        return corners if self.is_anticlockwise else corners[::-1]

    def at(self, x: float, y: float, z: float) -> Vector:
        """The point at these fractions of the bounds. Unless the room is a box, it may be outside."""
        low = self.bounds.low_m
        width, depth, height = self.size_m
        return low[0] + x * width, low[1] + y * depth, z * height

    def covers(self, points: np.ndarray) -> np.ndarray:
        """Whether each of the points (..., 2 or 3) is within the outline, or on it."""
        return shapely.intersects_xy(_inset(self.polygon, -ON_THE_OUTLINE_M / 2**0.5), points[..., 0], points[..., 1])

    def contains(self, point: Sequence[float]) -> bool:
        """Whether a point is in the room, or on one of its surfaces."""
        return 0 <= point[2] <= self.height_m and bool(self.covers(np.array(point)))

    def clamped(self, point: Sequence[float], margins_m: Sequence[float]) -> Vector:
        """The nearest point that keeps these margins along x, y and z. Where there is no such room, the middle.

        An outline that is not a box is kept at the greater of the margins along x and y.
        """
        place = []
        for value, margin, low, high in zip(point, margins_m, *self.bounds, strict=True):
            possible = min(margin, (high - low) / 2)
            place.append(min(max(value, low + possible), high - possible))
        if not self.is_box:
            allowed = _inset(self.polygon, max(margins_m[:2]))
            place[:2] = shapely.shortest_line(allowed, shapely.Point(point[:2])).coords[0]
        return place[0], place[1], place[2]

    @cached_property
    def _extents_m(self) -> np.ndarray:
        """The bottom, top and half the thickness (3, walls) of `all_walls`. The outline's thickness is outside it."""
        extents = np.array([(wall.bottom_m, wall.top_m, wall.thickness_m / 2) for wall in self.all_walls])
        extents[: len(self.walls), 2] = 0
        return extents.T

    def gaps_m(self, point: Sequence[float]) -> np.ndarray:
        """How far a point is from the nearer face of each of `all_walls`. A point with no height is on the plan."""
        bottoms, tops, halves = self._extents_m
        gaps = (shapely.distance(self.lines, shapely.Point(point[:2])) - halves).clip(0)
        if len(point) == 2:
            return gaps
        level = min(max(point[2], 0), self.height_m)
        return np.hypot(gaps, level - np.clip(level, bottoms, tops))

    def facing(self, number: int, point: Sequence[float]) -> Wall:
        """One of `all_walls`. A partition is turned to face the point."""
        wall = self.all_walls[number]
        return wall.reversed() if number >= len(self.walls) and wall.distance_m(point) < 0 else wall

    def nearest(self, point: Sequence[float]) -> tuple[int, float]:
        """Which of `all_walls` has the face that is nearest to a point, and how far that is.

        A tie goes to the wall that the point is most squarely before, then to one across x, and then to the one further
        from the origin.
        """

        def precedence(number: int) -> tuple[float, ...]:
            wall = self.facing(number, point)
            x, y, _ = wall.normal
            return -round(abs(wall.distance_m(point)), 9), -abs(x), x, y

        gaps_m = self.gaps_m(point)
        number = min(np.flatnonzero(gaps_m <= gaps_m.min() + _TIE_M).tolist(), key=precedence)
        return number, float(gaps_m[number])

    def nearest_wall(self, point: Sequence[float]) -> Wall:
        """The wall or partition that is `nearest` to a point, facing it."""
        return self.facing(self.nearest(point)[0], point)


@lru_cache(maxsize=32)
def _inset(polygon: shapely.Polygon, margin_m: float) -> shapely.Geometry:
    """What is at least `margin_m` inside the polygon, or where that is nothing, its innermost point."""
    inset = polygon.buffer(-margin_m, join_style="mitre")
    if inset.is_empty:
        return shapely.Point(shapely.maximum_inscribed_circle(polygon).coords[0])
    return inset

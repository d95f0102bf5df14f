"""The parts of the building that can be selected: walls, corners and openings."""

from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from beamroom.geometry import Geometry, Wall
from beamroom.geometry.wall import PlanPoint

PartKind = Literal["walls", "partitions", "openings", "corners"]
JOINED_M = 0.02  # ends that are this near are one corner, and an end this near a wall's face rests on it
_NOUNS = {"walls": "Outer wall", "partitions": "Partition", "openings": "Opening"}


class Part(NamedTuple):
    """Corners are numbered as the ends of `all_walls`: wall n runs from corner 2n to corner 2n + 1."""

    kind: PartKind
    number: int = 0

    @property
    def name(self) -> str:
        return "Corner" if self.kind == "corners" else f"{_NOUNS[self.kind]} {self.number + 1}"


def count_of(geometry: Geometry, kind: PartKind) -> int:
    return 2 * len(geometry.all_walls) if kind == "corners" else len(getattr(geometry, kind))


def has_part(geometry: Geometry, part: Part) -> bool:
    return 0 <= part.number < count_of(geometry, part.kind)


def wall_part(geometry: Geometry, wall: int) -> Part:
    """The part that has this number among `all_walls`."""
    outer = len(geometry.walls)
    return Part("walls", wall) if wall < outer else Part("partitions", wall - outer)


def wall_number(geometry: Geometry, part: Part) -> int:
    """The number among `all_walls` of an outer wall or a partition."""
    return part.number + (len(geometry.walls) if part.kind == "partitions" else 0)


def face_of(geometry: Geometry, part: Part) -> Wall:
    """The rectangle of a wall, a partition or an opening."""
    return getattr(geometry, part.kind)[part.number]


def _ends(walls: tuple[Wall, ...]) -> np.ndarray:
    return np.reshape([(*wall.left_m, *wall.right_m) for wall in walls], (-1, 2, 2))


@lru_cache(maxsize=8)
def ends_of(geometry: Geometry) -> np.ndarray:
    """The ends (walls, 2, 2) of `all_walls`, in the order in which the scenario gives them."""
    outline = np.array(geometry.outline_m)
    ends = np.concatenate((np.stack((outline, np.roll(outline, -1, 0)), 1), _ends(geometry.partitions)))
    ends.flags.writeable = False
    return ends


@lru_cache(maxsize=8)
def opening_ends_of(geometry: Geometry) -> np.ndarray:
    return _ends(geometry.openings)


def segment_of(geometry: Geometry, part: Part) -> np.ndarray:
    """The ends (2, 2) of a part. A corner has one."""
    if part.kind == "corners":
        return corner_point(geometry, part.number)[None]
    if part.kind == "openings":
        return opening_ends_of(geometry)[part.number]
    return ends_of(geometry)[wall_number(geometry, part)]


def corner_point(geometry: Geometry, corner: int) -> np.ndarray:
    return ends_of(geometry).reshape(-1, 2)[corner]


def corners_at(geometry: Geometry, point: np.ndarray) -> np.ndarray:
    """The numbers of all the ends that meet at a point."""
    return np.flatnonzero(np.linalg.norm(ends_of(geometry).reshape(-1, 2) - point, axis=1) <= JOINED_M)


def nearest_points(segments: np.ndarray, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """On each of the segments (n, 2, 2), the place that is nearest to a point, and its distance."""
    starts = segments[:, 0]
    spans = segments[:, 1] - starts
    fractions = (((point - starts) * spans).sum(1) / (spans**2).sum(1)).clip(0, 1)
    places = starts + fractions[:, None] * spans
    return places, np.linalg.norm(places - point, axis=1)


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector, axis=-1, keepdims=True)


def across(direction: np.ndarray) -> np.ndarray:
    """Directions (..., 2) after a quarter turn anticlockwise."""
    return direction[..., ::-1] * (-1, 1)


def tidy(point: np.ndarray | PlanPoint) -> PlanPoint:
    """A point without the noise of arithmetic, for a file that people read."""
    return round(float(point[0]), 6) + 0.0, round(float(point[1]), 6) + 0.0

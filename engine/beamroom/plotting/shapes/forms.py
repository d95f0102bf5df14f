"""The forms that every renderer can draw, each in its own manner. Places are in the room's metres.

A `Floor`, the `Walls` and an `Area` are the background, which an animation draws only once.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import cached_property

import numpy as np
import shapely

from beamroom.geometry.cuboid import UNIT_SQUARE
from beamroom.scenario.items import Item

# A cube of side 1 round the origin. Its faces are anticlockwise from outside: -x, +x, -y, +y, -z and +z.
CUBE_CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T - 0.5
CUBE_FACES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


class Role(Enum):
    """What a shape stands for. Each renderer has a colour for each."""

    FLOOR = auto()
    WALL = auto()
    OBSTACLE = auto()
    STATION = auto()
    IRS = auto()
    USER = auto()
    COMMON = auto()  # a link that carries only the common stream
    ZONE = auto()
    TRACK = auto()  # where someone walks
    PLUMB = auto()  # shows where something is over the floor


@dataclass(frozen=True, eq=False, kw_only=True)
class Shape:
    """Shapes compare by identity, so a renderer can tell cheaply that they are the ones it last drew."""

    role: Role
    item: Item | None = None  # the shape lights up when this is selected or pointed at
    user: int | None = None  # whose it is, from 0
    station: int | None = None  # whose colour it takes, where there are several


@dataclass(frozen=True, eq=False, kw_only=True)
class Named(Shape):
    """A shape that has words beside it, or an entry in a legend."""

    noun: str  # as in the middle of a sentence

    @property
    def title(self) -> str:
        return self.noun[:1].upper() + self.noun[1:]


@dataclass(frozen=True, eq=False, kw_only=True)
class Floor(Shape):
    """Ground of any outline, with lines that are ruled on it on a screen."""

    corners: np.ndarray  # (corners, 3), anticlockwise from above
    grid: np.ndarray  # (lines, 2, 3)

    @cached_property
    def quads(self) -> np.ndarray:
        return convex_pieces(shapely.Polygon(self.corners))


@dataclass(frozen=True, eq=False, kw_only=True)
class Area(Shape):
    """A tinted part of the floor, which is convex."""

    corners: np.ndarray  # (corners, 3), anticlockwise from above

    @property
    def quads(self) -> np.ndarray:
        """It as a fan of triangles (n, 4, 3), each with a corner twice."""
        fan = [(0, n - 1, n, 0) for n in range(2, len(self.corners))]
        return self.corners[np.array(fan, int).reshape(-1, 4)]


class Part(IntEnum):
    """What a piece of wall is."""

    WALL = auto()
    SCREEN = auto()  # stops short of the floor or the ceiling
    LINTEL_OR_SILL = auto()  # over or under an opening, and so left off the plan
    DOOR = auto()
    WINDOW = auto()


@dataclass(frozen=True, eq=False, kw_only=True)
class Walls(Shape):
    """Any number of upright rectangles, with a row for each. `plotting.wall_patches` gives them their looks."""

    ends: np.ndarray  # (n, 2, 2): the left and the right, as seen from the front
    levels_m: np.ndarray  # (n, 2): the bottom and the top
    thickness_m: np.ndarray  # an opening has that of its wall
    materials: np.ndarray  # their names, which for a gap is empty
    parts: np.ndarray  # each a `Part`
    is_outline: np.ndarray  # its thickness is then all behind it
    has_room_behind: np.ndarray


@dataclass(frozen=True, eq=False, kw_only=True)
class Box(Shape):
    """An upright cuboid, which may be turned."""

    centre: np.ndarray
    edges: np.ndarray  # (3, 3): right-handed, with the upright one last
    material: str | None = None

    @property
    def faces(self) -> np.ndarray:
        """The corners (6, 4, 3), in the order of `CUBE_FACES`."""
        return (self.centre + CUBE_CORNERS @ self.edges)[CUBE_FACES]

    @property
    def footprint(self) -> np.ndarray:
        """The corners (4, 3) of a level cut through its centre."""
        return self.centre + UNIT_SQUARE @ self.edges[:2]


@dataclass(frozen=True, eq=False, kw_only=True)
class Plate(Named):
    """A thin rectangle with a caption, and perhaps a picture on its front."""

    centre: np.ndarray
    right: np.ndarray  # level, and as seen from the front
    normal: np.ndarray
    width_m: float
    height_m: float
    remark: str  # follows its name
    brief: str | None = None  # its caption from near and far alike, unless it is pointed at
    picture: np.ndarray | None = None  # (rows, columns, 4) RGBA, from the top left
    cell_fill: float = 1.0  # the part of its side that each cell of the picture covers

    @property
    def sides(self) -> np.ndarray:
        """Its width rightwards and its height upwards, as vectors (2, 3)."""
        return np.array([self.width_m * self.right, self.height_m * np.cross(self.normal, self.right)])

    @property
    def corners(self) -> np.ndarray:
        return self.centre + UNIT_SQUARE @ self.sides

    @property
    def is_level(self) -> bool:
        """Whether it is nearer to lying than to standing."""
        return bool(abs(self.normal[2]) > 0.5**0.5)


@dataclass(frozen=True, eq=False, kw_only=True)
class Person(Named):
    """Someone who stands on the floor and wears a headset."""

    head: np.ndarray
    azimuth_deg: float  # of the gaze: 0 is +x, and 90 is +y
    elevation_deg: float
    tag: str  # the words over the head
    roll_deg: float = 0.0  # towards the right shoulder
    in_outage: bool = False
    in_handover: bool = False  # which is why they are in outage
    is_waiting: bool = False  # the turn that is shown does not serve them

    @property
    def short_tag(self) -> str:
        return self.tag if self.user is None else str(self.user + 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Line(Shape):
    """A straight line through the air."""

    start: np.ndarray
    end: np.ndarray
    width_px: float
    dashed: bool = False


def convex_pieces(level: shapely.Geometry, z_m: float = 0.0) -> np.ndarray:
    """A level region as triangles (n, 4, 3), each with a corner twice, and anticlockwise from above."""
    triangles = shapely.orient_polygons(shapely.constrained_delaunay_triangles(shapely.force_2d(level)))
    return shapely.get_coordinates(shapely.force_3d(triangles, z_m), include_z=True).reshape(-1, 4, 3)


def plumb_line(top: np.ndarray) -> Line:
    return Line(role=Role.PLUMB, start=top, end=top * (1, 1, 0), width_px=1.0, dashed=True)


def ribbons(starts: np.ndarray, ends: np.ndarray, widths: np.ndarray | float, towards: np.ndarray) -> np.ndarray:
    """A flat strip (n, 4, 3) along each segment, turned to face the direction `towards` (3,) or (n, 3)."""
    aside = np.cross(ends - starts, towards)
    aside *= np.reshape(widths, (-1, 1)) / 2 / (np.linalg.norm(aside, axis=1, keepdims=True) + 1e-12)
    return np.stack((starts + aside, ends + aside, ends - aside, starts - aside), 1)


def of_form[Form: Shape](shapes: Iterable[Shape], form: type[Form]) -> list[Form]:
    return [shape for shape in shapes if isinstance(shape, form)]

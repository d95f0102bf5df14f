"""The tables that describe the building: the room, its partitions, their openings, and obstacles."""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
import shapely
from pydantic import Field, field_validator, model_validator

from beamroom.common.errors import BadKey
from beamroom.geometry import Cuboid, Geometry, Slab, Wall
from beamroom.geometry.room import ON_THE_OUTLINE_M
from beamroom.geometry.wall import PlanPoint
from beamroom.scenario import limits
from beamroom.scenario.fields import AnyCase, Length, Number, Point, Section
from beamroom.scenario.materials import Material, OneSurface, Surfaces, Thickness, slab_made_of, slab_of

USUAL_SIZE_M = (10.0, 10.0, 3.5)
SHORTEST_WALL_M = 0.001
OPAQUE_DB = 300.0  # an obstacle with this loss lets nothing through
PLAIN_LOSS_DB = 80.0  # through an obstacle with no material and no loss
_PLAIN_MATERIAL = "concrete"  # what an obstacle with no material reflects as
_LONGEST_SIDE_M = 1000

Coordinate = Annotated[Number, Field(ge=-100_000, le=100_000)]
Corner = tuple[Coordinate, Coordinate]
Level = Annotated[Number, Field(ge=0, le=1000)]


class Room(Section):
    size_m: tuple[Length, Length, Length] | None = Field(None, title="Size", description="Of a box, along x, y and z.")
    outline_m: tuple[Corner, ...] | None = Field(
        None, max_length=limits.MAX_WALLS, title="Outline", description="The corners in order, in place of a size."
    )
    height_m: Length | None = Field(None, title="Height", description="Of a room with an outline.")
    walls: Surfaces = Field("plasterboard", title="Walls")
    floor: OneSurface = Field("concrete", title="Floor")
    ceiling: OneSurface = Field("ceiling-board", title="Ceiling")

    @model_validator(mode="before")
    @classmethod
    def _size_or_outline(cls, data: Any) -> Any:
        """Leave a box with only its size, and any other room with only its outline and height."""
        if not isinstance(data, dict):
            return data
        size, height = data.get("size_m"), data.get("height_m")
        if data.get("outline_m") is not None:
            if size is not None:
                raise BadKey("room.size_m", "give this or outline_m, and not both; an outline goes with height_m")
            return data | {"height_m": USUAL_SIZE_M[2] if height is None else height}
        if size is None:
            size = USUAL_SIZE_M if height is None else (*USUAL_SIZE_M[:2], height)
        elif height is not None and isinstance(size, list | tuple) and [*size[2:]] != [height]:
            raise BadKey("room.height_m", "differs from the height in size_m; give only one of them")
        return data | {"size_m": size, "height_m": None}

    @field_validator("outline_m")
    @classmethod
    def _is_a_polygon(cls, outline: tuple[PlanPoint, ...] | None) -> tuple[PlanPoint, ...] | None:
        if outline is None:
            return None
        if len(outline) > 1 and outline[0] == outline[-1]:  # closed, as drawing programs give it
            outline = outline[:-1]
        if len(outline) < 3:
            raise ValueError("needs at least 3 corners")
        for start, end in pairwise((*outline, outline[0])):
            if math.dist(start, end) < SHORTEST_WALL_M:
                raise ValueError(f"has the corner [{start[0]:g}, {start[1]:g}] twice in a row")
        polygon = shapely.Polygon(outline)
        if not polygon.is_valid:
            raise ValueError("crosses or touches itself; list the corners in order round the room")
        west, south, east, north = polygon.bounds
        if (side := max(east - west, north - south)) > _LONGEST_SIDE_M:
            raise ValueError(f"is {side:,.0f} m across, and the limit is {_LONGEST_SIDE_M:,}; is it in metres?")
        return outline

    @model_validator(mode="after")
    def _has_a_wall_for_each_edge(self) -> Self:
        if isinstance(self.walls, tuple) and len(self.walls) != len(self.corners_m):
            raise BadKey("room.walls", f"lists {len(self.walls)}, and the outline has {len(self.corners_m)} edges")
        return self

    @property
    def corners_m(self) -> tuple[PlanPoint, ...]:
        """The outline, of a box too. Wall n runs from corner n to the next."""
        if self.outline_m:
            return self.outline_m
        width, depth, _ = self.size_m or USUAL_SIZE_M
        return (0.0, 0.0), (width, 0.0), (width, depth), (0.0, depth)

    @property
    def ceiling_m(self) -> float:
        """The height, of a box too."""
        return self.height_m or (self.size_m or USUAL_SIZE_M)[2]

    @property
    def wall_slabs(self) -> tuple[Slab, ...]:
        walls = self.walls if isinstance(self.walls, tuple) else (self.walls,) * len(self.corners_m)
        return tuple(map(slab_of, walls))


class Segment(Section):
    """Something that runs straight between two points on the plan."""

    from_m: Corner = Field(title="From")
    to_m: Corner = Field(title="To")

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if math.dist(self.from_m, self.to_m) < SHORTEST_WALL_M:
            raise ValueError("from_m and to_m are the same point")
        return self


class Partition(Segment):
    bottom_m: Level = Field(0.0, title="Bottom")
    top_m: Level | None = Field(None, title="Top", description="Unset, it reaches the ceiling.")
    material: Material = Field("plasterboard", title="Material")
    thickness_m: Thickness | None = Field(None, title="Thickness", description="Unset, it is the material's usual one.")

    def wall(self, ceiling_m: float) -> Wall:
        top_m = ceiling_m if self.top_m is None else min(self.top_m, ceiling_m)
        return Wall(self.from_m, self.to_m, self.bottom_m, top_m, slab_made_of(self.material, self.thickness_m))


class Opening(Segment):
    """A door or a window, which is cut from whichever wall or partition it lies on."""

    kind: Annotated[Literal["door", "window"], AnyCase] = Field("door", title="Kind")
    bottom_m: Level | None = Field(None, title="Bottom", description="Unset, 0 for a door and 0.9 for a window.")
    top_m: Level = Field(2.1, title="Top")
    material: Material | None = Field(None, title="Material", description="Unset, wood for a door, and else glass.")
    thickness_m: Thickness | None = Field(None, title="Thickness", description="Unset, it is the material's usual one.")
    open: bool = Field(False, title="Stands open", description="It is then a gap.")

    @property
    def wall(self) -> Wall:
        usual_bottom_m, usual_material = (0.0, "wood") if self.kind == "door" else (0.9, "glass")
        bottom_m = usual_bottom_m if self.bottom_m is None else self.bottom_m
        slab = None if self.open else slab_made_of(self.material or usual_material, self.thickness_m)
        return Wall(self.from_m, self.to_m, bottom_m, self.top_m, slab)


class Obstacle(Section):
    centre_m: Point = Field((3.0, 5.0, 1.75), title="Centre")
    size_m: tuple[Length, Length, Length] = Field((0.6, 0.6, 3.5), title="Size")
    angle_deg: Number = Field(0.0, ge=-360, le=360, title="Turned by", description="Anticlockwise, seen from above.")
    material: Material | None = Field(
        None, title="Material", description="Of its faces. Unset, it reflects as concrete, and takes 80 dB."
    )
    thickness_m: Thickness | None = Field(
        None, title="Thickness", description="Of each face. Unset, it is the material's usual one."
    )
    loss_db: Annotated[Number, Field(ge=0, le=OPAQUE_DB)] | None = Field(
        None, title="Through loss", description="The depth of its deepest shadow, in place of the material's."
    )

    @property
    def cuboid(self) -> Cuboid:
        return Cuboid(self.centre_m, self.size_m, self.angle_deg)

    @property
    def slab(self) -> Slab:
        return slab_made_of(self.material or _PLAIN_MATERIAL, self.thickness_m)

    @property
    def fixed_loss_db(self) -> float | None:
        """The loss through it, or None where that follows from its faces."""
        if self.loss_db is None and self.material is None:
            return PLAIN_LOSS_DB
        return self.loss_db


@dataclass(frozen=True)
class _Building:
    """A key for the cache. Edits keep the tables that they leave alone, and identity is far quicker than equality."""

    identities: tuple[int, ...]
    room: Room = field(compare=False)
    partitions: tuple[Partition, ...] = field(compare=False)
    openings: tuple[Opening, ...] = field(compare=False)


def meets_the_room(geometry: Geometry) -> np.ndarray:
    """Whether each partition has some part within the outline."""
    return shapely.dwithin(geometry.polygon, geometry.lines[len(geometry.walls) :], ON_THE_OUTLINE_M)


@lru_cache(maxsize=16)
def _checked(geometry: Geometry) -> Geometry:
    if (count := len(geometry.all_walls)) > limits.MAX_WALLS:
        raise BadKey("partitions", f"{count:,} walls with the outline's, and the limit is {limits.MAX_WALLS:,}")
    for table, walls in (("partitions", geometry.partitions), ("openings", geometry.openings)):
        for n, wall in enumerate(walls):
            if wall.top_m <= wall.bottom_m:
                raise BadKey(f"{table}.{n}", f"its top, at {wall.top_m:g} m, is not above its bottom")
    meets_room = meets_the_room(geometry)
    if not meets_room.all():
        raise BadKey(f"partitions.{meets_room.argmin()}", f"is outside the {geometry.size_in_words} room")
    if () in geometry.hosts:
        raise BadKey(f"openings.{geometry.hosts.index(())}", "does not lie along any wall or partition")
    return geometry


@lru_cache(maxsize=16)
def _geometry(building: _Building) -> Geometry:
    room = building.room
    return Geometry(
        outline_m=room.corners_m,
        height_m=room.ceiling_m,
        wall_slabs=room.wall_slabs,
        floor_slab=slab_of(room.floor),
        ceiling_slab=slab_of(room.ceiling),
        partitions=tuple(partition.wall(room.ceiling_m) for partition in building.partitions),
        openings=tuple(opening.wall for opening in building.openings),
    )


def unchecked_geometry(room: Room, partitions: tuple[Partition, ...], openings: tuple[Opening, ...]) -> Geometry:
    """The building's shape, in which a partition may be outside, and an opening on no wall."""
    return _geometry(_Building(tuple(map(id, (room, *partitions, *openings))), room, partitions, openings))


@lru_cache(maxsize=16)
def _geometry_of_lists(building: _Building) -> Geometry:
    return _checked(unchecked_geometry(building.room, building.partitions, building.openings))


def geometry_of(room: Room, partitions: tuple[Partition, ...] = (), openings: tuple[Opening, ...] = ()) -> Geometry:
    """The building's shape, checked. A drag makes a scenario each frame, and they all share one of these."""
    return _geometry_of_lists(_Building((id(room), id(partitions), id(openings)), room, partitions, openings))

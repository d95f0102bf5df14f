"""The forms of the room and its parts. Their fields are those that a person thinks in, such as a wall's length."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from beamroom.common.errors import BadKey, InputError
from beamroom.geometry import Slab
from beamroom.scenario import Opening, Partition, Scenario, edited
from beamroom.scenario.building import Corner
from beamroom.scenario.drawing import moved_opening, opening_ends
from beamroom.scenario.materials import Material, Surface
from beamroom.scenario.moving import resized
from beamroom.scenario.parts import JOINED_M, Part, ends_of, segment_of, unit, wall_number
from beamroom.scenario.refitting import edges_of
from beamroom.scenario.wall_edits import moved_corner, with_length

_THICKNESS = "thickness_m"
_FURTHEST_M = 100_000


class Fields(NamedTuple):
    """What a form shows, and what it does with a new value."""

    section: BaseModel
    keys: list[str]
    effective: dict[str, Any]  # in place of the section's own
    change: Callable[[Scenario, str, Any], Scenario]


class _Surfaces(BaseModel):
    walls: Material = Field(title="Outer walls", description="All of them. In the top view, click one to change it.")
    walls_thickness_m: float = Field(title="Thickness")
    floor: Material = Field(title="Floor")
    floor_thickness_m: float = Field(title="Thickness")
    ceiling: Material = Field(title="Ceiling")
    ceiling_thickness_m: float = Field(title="Thickness")


class _Box(_Surfaces):
    size_m: tuple[float, float, float] = Field(title="Size", description="Along x, y and z.")


class _Outline(_Surfaces):
    height_m: float = Field(title="Height")


class _Corner(BaseModel):
    position_m: Corner = Field(title="Position")


class _OuterWall(BaseModel):
    length_m: float = Field(title="Length")
    from_m: Corner = Field(title="From")
    to_m: Corner = Field(title="To")
    material: Material = Field(title="Material")
    thickness_m: float = Field(title="Thickness")


class _Partition(Partition):
    length_m: float = Field(title="Length")


class _Opening(Opening):
    width_m: float = Field(title="Width")
    along_m: float = Field(title="Along its wall", description="From where the wall starts to the nearer side.")


def _number(value: Any) -> float:
    if not isinstance(value, int | float) or abs(value) > _FURTHEST_M:
        raise InputError(f"{value!r} should be a number of metres.")
    return value


def _remade(surface: str | Surface, key: str, value: Any) -> str | dict[str, Any]:
    """A surface with another material or thickness. One that was only a name stays so if it can."""
    table = {"material": surface} if isinstance(surface, str) else dict(surface)
    return value if isinstance(surface, str) and key == "material" else table | {key: value}


def _change_room(scenario: Scenario, key: str, value: Any) -> Scenario:
    if key == "size_m":
        return resized(scenario, value)
    if key == "height_m":
        return resized(scenario, (*scenario.geometry.size_m[:2], value))
    name, _, thickness = key.partition("_")
    remake = partial(_remade, key=thickness or "material", value=value)
    surface = getattr(scenario.room, name)
    return edited(
        scenario, {f"room.{name}": [*map(remake, surface)] if isinstance(surface, tuple) else remake(surface)}
    )


def _if_alike(values: set[Any]) -> Any:
    return next(iter(values)) if len(values) == 1 else None


def room_fields(scenario: Scenario) -> Fields:
    geometry = scenario.geometry
    slabs = {"walls": geometry.wall_slabs, "floor": [geometry.floor_slab], "ceiling": [geometry.ceiling_slab]}
    values: dict[str, Any] = {}
    for name, each in slabs.items():
        values[name] = _if_alike({slab.material for slab in each})
        values[f"{name}_{_THICKNESS}"] = _if_alike({slab.thickness_m for slab in each})
    if scenario.room.size_m:
        return Fields(_Box.model_construct(size_m=geometry.size_m, **values), ["size_m", *values], {}, _change_room)
    return Fields(
        _Outline.model_construct(height_m=geometry.height_m, **values), ["height_m", *values], {}, _change_room
    )


def _change_wall(part: Part, scenario: Scenario, key: str, value: Any) -> Scenario:
    if key == "length_m":
        return with_length(scenario, part, _number(value))
    if key in ("from_m", "to_m"):
        corner = 2 * wall_number(scenario.geometry, part) + (key == "to_m")
        return _change_corner(Part("corners", corner), scenario, key, value)
    if part.kind == "partitions":
        return edited(scenario, {f"partitions.{part.number}.{key}": value})
    surfaces: list[Any] = [surface for _, surface in edges_of(scenario.room)]
    surfaces[part.number] = _remade(surfaces[part.number], key, value)
    return edited(scenario, {"room.walls": surfaces})


def _change_corner(part: Part, scenario: Scenario, key: str, value: Any) -> Scenario:
    return moved_corner(scenario, part.number, np.array([*map(_number, value)]))


def _place_in_wall(scenario: Scenario, number: int) -> dict[str, float]:
    geometry = scenario.geometry
    start, end = ends_of(geometry)[geometry.hosts[number][0]]
    near_m, far_m = sorted((segment_of(geometry, Part("openings", number)) - start) @ unit(end - start))
    return {"along_m": near_m, "width_m": far_m - near_m}


def _change_opening(part: Part, scenario: Scenario, key: str, value: Any) -> Scenario:
    place = _place_in_wall(scenario, part.number)
    if key not in place:
        return edited(scenario, {f"openings.{part.number}.{key}": value})
    place[key] = _number(value)
    if place["width_m"] < JOINED_M:
        raise InputError(f"{part.name}: the width must be at least {JOINED_M:g} m")
    geometry = scenario.geometry
    wall = geometry.hosts[part.number][0]
    start, end = ends_of(geometry)[wall]
    middle = start + (place["along_m"] + place["width_m"] / 2) * unit(end - start)
    return moved_opening(scenario, part.number, opening_ends(geometry, wall, middle, place["width_m"]))


def part_fields(scenario: Scenario, part: Part) -> Fields:
    """A refusal names the part as the window does, and not by its key."""
    fields = _fields_of(scenario, part)

    def change(scenario: Scenario, key: str, value: Any) -> Scenario:
        try:
            return fields.change(scenario, key, value)
        except BadKey as error:
            if not error.key.startswith((f"{part.kind}.", "room.walls")):
                raise
            where = f"{part.name}, {key}" if error.key.endswith(key) else part.name
            raise InputError(f"{where}: {error.cause}") from None

    return fields._replace(change=change)


def _fields_of(scenario: Scenario, part: Part) -> Fields:
    geometry = scenario.geometry
    segment = segment_of(geometry, part)
    ends = segment.round(3).tolist()
    if part.kind == "corners":
        return Fields(_Corner.model_construct(position_m=ends[0]), ["position_m"], {}, partial(_change_corner, part))
    if part.kind == "openings":
        opening = scenario.openings[part.number]
        shut = opening.model_copy(update={"open": False}).wall
        place: dict[str, Any] = {key: round(value, 3) for key, value in _place_in_wall(scenario, part.number).items()}
        keys = ["kind", "open", "width_m", "along_m", "bottom_m", "top_m", "material", _THICKNESS]
        section = _Opening.model_construct(**dict(opening) | place)
        return Fields(section, keys, _make_of(shut.slab) | {"bottom_m": shut.bottom_m}, partial(_change_opening, part))
    wall = geometry.all_walls[wall_number(geometry, part)]
    shape = {"length_m": round(math.dist(*segment), 3), "from_m": ends[0], "to_m": ends[1]}
    keys = [*shape, "material", _THICKNESS]
    if part.kind == "walls":
        return Fields(_OuterWall.model_construct(**shape, **_make_of(wall.slab)), keys, {}, partial(_change_wall, part))
    partition = _Partition.model_construct(**dict(scenario.partitions[part.number]) | shape)
    effective = _make_of(wall.slab) | {"top_m": wall.top_m}
    return Fields(partition, [*keys, "bottom_m", "top_m"], effective, partial(_change_wall, part))


def _make_of(slab: Slab | None) -> dict[str, Any]:
    return slab._asdict() if slab else {}

"""Edits that a person makes by hand: moving, adding and removing the things in a room."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from beamroom.common.errors import InputError
from beamroom.scenario import limits
from beamroom.scenario.building import Obstacle
from beamroom.scenario.editing import edited, validated
from beamroom.scenario.items import Item, Kind
from beamroom.scenario.overlap import panels_overlap
from beamroom.scenario.schema import Scenario
from beamroom.scenario.sections import HEADSET_HEIGHT_M, Panel, User

_CLEAR_M = 0.05  # what is dragged stops this far short of a wall
_TOUCHING_M = 1e-6
_USUAL_WALL_SPOTS = (0.5, 0.25, 0.75)  # as fractions of a wall's length
_WALL_STEPS = 32  # along and up each wall, in the search for a free place
_FLOOR_SPOTS = [tenths / 10 for tenths in range(2, 9)]  # as fractions of the floor's sides
_CROWD_SPOTS = [fortieths / 40 for fortieths in range(2, 39)]  # once those are taken
_TAKEN_M = 0.2  # a spot is taken by anyone this near
_NEW_PANEL_SIDE = 64  # elements, if so many fit
_NEW_PANEL_LEVEL = 0.8  # of the room's height
_NEW_PILLAR_M = 0.6


def _inside(scenario: Scenario, point: Sequence[float], margins_m: Sequence[float]) -> list[float]:
    """The point to the nearest millimetre, moved in until it keeps the margins."""
    return list(scenario.geometry.clamped([round(value, 3) for value in point], margins_m))


def on_a_wall(scenario: Scenario, panel: Panel, point: tuple[float, ...]) -> list[float]:
    """The place nearest to `point` at which the whole panel is on a wall."""
    wall = scenario.geometry.nearest_wall(point)
    width, height = scenario.panel_size_m(panel)
    place = _inside(scenario, point, (width / 2, width / 2, height / 2))
    place[wall.axis] = wall.left_m[wall.axis]
    return place


def moved(scenario: Scenario, item: Item, point: tuple[float, ...], time_s: float) -> Scenario:
    """Put `item` as near to `point` as it can go. A user is there at `time_s`, and walks on from it."""
    if item.kind == "irs":
        return edited(scenario, {f"{item.key}.position_m": on_a_wall(scenario, scenario.irs[item.number], point)})
    if item.kind == "obstacles":
        half_size = [side / 2 for side in scenario.obstacles[item.number].size_m]
        return edited(scenario, {f"{item.key}.centre_m": _inside(scenario, point, half_size)})
    place = _inside(scenario, point, (_CLEAR_M, _CLEAR_M, 0))
    if item.kind == "base_station":
        return edited(scenario, {"base_station.position_m": place})
    user = scenario.users[item.number]
    followed = user.model_copy(update={"zone_centre_m": user.zone_centre, "position_m": place}).zone_centre
    changes = {"position_m": place, "at_s": round(time_s, 6), "zone_centre_m": [round(v, 6) for v in followed]}
    return edited(scenario, {f"{item.key}.{name}": value for name, value in changes.items()})


def resized(scenario: Scenario, size: Sequence[float]) -> Scenario:
    """The scenario in a room of another size.

    Everything keeps its place in proportion, and whatever met the ceiling still does. People keep their height.
    """
    before = scenario.geometry
    after = validated({"room": {"size_m": size}}).geometry

    def scaled(point: Sequence[float]) -> list[float]:
        sides = zip(point, after.size_m, before.size_m, strict=False)
        return [min(round(value * new / old, 6), new) for value, new, old in sides]

    changes: dict[str, Any] = {"room.size_m": after.size_m}
    changes["base_station.position_m"] = scaled(scenario.base_station.position_m)
    for n, user in enumerate(scenario.users):
        changes[f"users.{n}.position_m"] = [*scaled(user.position_m[:2]), min(user.position_m[2], after.height_m)]
        if user.zone_centre_m:
            changes[f"users.{n}.zone_centre_m"] = scaled(user.zone_centre_m)
    for n, panel in enumerate(scenario.irs):
        changes[f"irs.{n}.position_m"] = scaled(panel.position_m)
    for n, box in enumerate(scenario.obstacles):
        level = min(box.centre_m[2], after.height_m)
        if box.size_m[2] >= before.height_m - _TOUCHING_M:
            level = after.height_m / 2
            changes[f"obstacles.{n}.size_m.2"] = after.height_m
        changes[f"obstacles.{n}.centre_m"] = [*scaled(box.centre_m[:2]), level]
    return edited(scenario, changes)


def _room_around(spot: tuple[float, float], taken: Sequence[tuple[float, ...]]) -> float:
    """The squared distance, on the plan, to the nearest of `taken`."""
    return min(((spot[0] - other[0]) ** 2 + (spot[1] - other[1]) ** 2 for other in taken), default=0)


def _wall_spots(scenario: Scenario, fractions: Sequence[float]) -> list[tuple[float, float]]:
    """The points at these fractions of each wall's length."""
    spots = []
    for along in fractions:
        for x, y in ((along, 0), (0, along), (1, along), (along, 1)):
            spots.append(scenario.geometry.at(x, y, 0)[:2])
    return spots


def _places_to_try(scenario: Scenario, level: float) -> Iterator[tuple[float, float, float]]:
    """The usual spots at the height `level`, then all round the walls, and then at other heights. Emptiest first."""
    taken = [panel.position_m for panel in scenario.irs]
    fine = [step / _WALL_STEPS for step in range(1, _WALL_STEPS)]
    heights = sorted((fraction * scenario.geometry.height_m for fraction in fine), key=lambda z: abs(z - level))
    for fractions, levels in ((_USUAL_WALL_SPOTS, [level]), (fine, [level, *heights])):
        spots = sorted(_wall_spots(scenario, fractions), key=lambda spot: _room_around(spot, taken), reverse=True)
        yield from ((x, y, z) for z in levels for x, y in spots)


def _free_place(scenario: Scenario, panel: Panel, level: float) -> tuple[float, ...]:
    """A place on a wall where `panel` overlaps none of the scenario's."""
    for point in _places_to_try(scenario, level):
        placed = panel.model_copy(update={"position_m": tuple(on_a_wall(scenario, panel, point))})
        if not any(panels_overlap(scenario, placed, other) for other in scenario.irs):
            return placed.position_m
    raise InputError("There is no free place on the walls for another panel of that size.")


def _emptiest_spot(scenario: Scenario) -> tuple[float, float]:
    """The spot on the floor that is furthest from any user or obstacle."""
    taken = np.array([user.position_m for user in scenario.users] + [box.centre_m for box in scenario.obstacles])
    for fractions in (_FLOOR_SPOTS, _CROWD_SPOTS):
        points = [scenario.geometry.at(fraction, fraction, 0) for fraction in fractions]
        xs, ys = (np.array([round(point[axis], 3) for point in points]) for axis in (0, 1))
        room = ((xs[:, None, None] - taken[:, 0]) ** 2 + (ys[:, None] - taken[:, 1]) ** 2).min(2)
        if room.max() > _TAKEN_M**2:
            break
    column, row = np.unravel_index(room.argmax(), room.shape)
    return float(xs[column]), float(ys[row])


def _new_panel(scenario: Scenario, like: int | None) -> dict[str, Any]:
    if like is None:
        fitting = max(int(min(scenario.geometry.size_m) / scenario.radio.wavelength_m), 1)
        side = min(_NEW_PANEL_SIDE, fitting)
        panel = Panel(rows=side, columns=side)
        level = _NEW_PANEL_LEVEL * scenario.geometry.height_m
    else:
        panel = scenario.irs[like]
        level = panel.position_m[2]
    return panel.model_dump() | {"position_m": _free_place(scenario, panel, level)}


def _new_user(scenario: Scenario, like: int | None) -> dict[str, Any]:
    if like is None:
        user = User(position_m=(0, 0, min(HEADSET_HEIGHT_M, scenario.geometry.height_m)))
    else:
        user = scenario.users[like]
    position = (*_emptiest_spot(scenario), user.position_m[2])
    return user.model_dump() | {"position_m": position, "zone_centre_m": None, "viewer": None, "draws": None}


def _new_obstacle(scenario: Scenario, like: int | None) -> dict[str, Any]:
    if like is None:
        height = scenario.geometry.height_m
        obstacle = Obstacle(centre_m=(0, 0, height / 2), size_m=(_NEW_PILLAR_M, _NEW_PILLAR_M, height))
    else:
        obstacle = scenario.obstacles[like]
    return obstacle.model_dump() | {"centre_m": (*_emptiest_spot(scenario), obstacle.centre_m[2])}


def added(scenario: Scenario, kind: Kind, like: int | None = None) -> Scenario:
    """Add a user, a panel or an obstacle where there is most room, as a copy of number `like` if that is given."""
    make = {"irs": _new_panel, "users": _new_user, "obstacles": _new_obstacle}[kind]
    return edited(scenario, {kind: [*getattr(scenario, kind), make(scenario, like)]})


def removed(scenario: Scenario, item: Item) -> Scenario:
    """The scenario without `item`. The users who stay keep their viewers, their walks and their fading."""
    kept = list(getattr(scenario, item.kind))
    if item.kind == "users":
        for n in range(item.number + 1, len(kept)):
            kept[n] = kept[n].model_copy(update={"viewer": scenario.viewers[n], "draws": scenario.draws[n]})
    del kept[item.number]
    return edited(scenario, {item.kind: kept})


def _count(key: str, value: float, least: int, most: int) -> int:
    if not (least <= value <= most and value == int(value)):
        raise InputError(f"{key}: must be a whole number from {least} to {most:,}, not {value}")
    return int(value)


def with_users(scenario: Scenario, count: float) -> Scenario:
    """The first `count` users, with more added where there is most room."""
    scenario = edited(scenario, {"users": scenario.users[: _count("users", count, 1, limits.MAX_USERS)]})
    while len(scenario.users) < count:
        scenario = added(scenario, "users")
    return scenario


def with_elements(scenario: Scenario, count: float) -> Scenario:
    """The first panel alone, as the squarest grid of `count` elements. With 0 there is none."""
    count = _count("elements", count, 0, limits.MAX_ELEMENTS)
    if count == 0:
        return edited(scenario, {"irs": []})
    if not scenario.irs:
        raise InputError("elements: the scenario has no panel to resize")
    rows = max(side for side in range(1, math.isqrt(count) + 1) if count % side == 0)
    return edited(scenario, {"irs": [scenario.irs[0].model_dump() | {"rows": rows, "columns": count // rows}]})

"""Edits that a person makes by hand: moving, adding and removing the things in a room."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from beamroom.common.errors import InputError
from beamroom.geometry.fitting import fit_on_plan
from beamroom.geometry.wall import Vector
from beamroom.scenario import limits
from beamroom.scenario.building import Obstacle
from beamroom.scenario.editing import edited, validated
from beamroom.scenario.items import Item, Kind, all_of
from beamroom.scenario.paths import with_path_moved
from beamroom.scenario.radio_defaults import panel_side_under
from beamroom.scenario.schema import Scenario
from beamroom.scenario.seating import dragged
from beamroom.scenario.sections import HEADSET_HEIGHT_M, Panel, User
from beamroom.scenario.stretching import changes_for_size
from beamroom.scenario.vacancies import emptiest_spot, in_a_free_place, spot_for_station

_CLEAR_M = 0.05  # what is dragged stops this far short of a wall
_NEW_PANEL_LEVEL = 0.8  # of the room's height
_NEW_PILLAR_M = 0.6


def _inside(scenario: Scenario, point: Sequence[float], margins_m: Sequence[float]) -> list[float]:
    """The point to the nearest millimetre, moved in until it keeps the margins."""
    return list(scenario.geometry.clamped([round(value, 3) for value in point], margins_m))


def _obstacle_inside(scenario: Scenario, obstacle: Obstacle, point: Sequence[float]) -> Vector:
    """The nearest centre that keeps the whole obstacle in the room, or if it is too large for that, the most of it."""
    cuboid = obstacle.cuboid
    outline = cuboid.footprint - cuboid.centre_m[:2]
    x, y, z = _inside(scenario, point, [*outline.max(0).round(9).tolist(), cuboid.size_m[2] / 2])
    if not scenario.geometry.is_box:
        x, y = fit_on_plan(scenario.geometry, outline, [round(value, 3) for value in point]) or (x, y)
    return x, y, z


def moved(scenario: Scenario, item: Item, point: tuple[float, ...], time_s: float) -> Scenario:
    """Put `item` as near to `point` as it can go. A user is there at `time_s`, and walks on from it."""
    if item.kind == "irs":
        return edited(scenario, {item.key: dict(dragged(scenario, scenario.irs[item.number], point))})
    if item.kind == "obstacles":
        centre = _obstacle_inside(scenario, scenario.obstacles[item.number], point)
        return edited(scenario, {f"{item.key}.centre_m": centre})
    place = _inside(scenario, point, (_CLEAR_M, _CLEAR_M, 0))
    if item.kind == "base_station":
        return edited(scenario, {f"{item.key}.position_m": place})
    user = scenario.users[item.number]
    if user.path_m:
        return with_path_moved(scenario, item.number, place, time_s)
    followed = user.model_copy(update={"zone_centre_m": user.zone_centre, "position_m": place}).zone_centre
    changes = {"position_m": place, "at_s": round(time_s, 6), "zone_centre_m": [round(v, 6) for v in followed]}
    return edited(scenario, {f"{item.key}.{name}": value for name, value in changes.items()})


def resized(scenario: Scenario, size: Sequence[float]) -> Scenario:
    """The scenario in a room whose bounds have another size. A box stays a box, and an outline is stretched.

    Things keep their places in proportion, and what met the ceiling still does. People and doors keep their height.
    """
    size_m = validated({"room": {"size_m": size}}).geometry.size_m
    return edited(scenario, changes_for_size(scenario, size_m))


def _new_panel(scenario: Scenario, like: int | None) -> dict[str, Any]:
    if like is None:
        fitting = max(int(min(scenario.geometry.size_m) / scenario.radio.wavelength_m), 1)
        side = min(panel_side_under(scenario.radio.standard_data), fitting)
        level = _NEW_PANEL_LEVEL * scenario.geometry.height_m
        panel = Panel(position_m=(*scenario.geometry.outline_m[0], level), rows=side, columns=side)
    else:
        panel = scenario.irs[like]
    return dict(in_a_free_place(scenario, panel))


def _new_station(scenario: Scenario, like: int | None) -> dict[str, Any]:
    """One of the same make and at the same height as `like`, or as the last. It finds a channel of its own."""
    if len(scenario.stations) == limits.MAX_STATIONS:
        raise InputError(f"A room can have at most {limits.MAX_STATIONS} stations.")
    station = scenario.stations[-1 if like is None else like]
    level = station.position_m[2]
    changes = {"position_m": (*spot_for_station(scenario, level), level), "channel": None}
    return station.model_dump() | changes | ({"facing_deg": None} if like is None else {})


def _new_user(scenario: Scenario, like: int | None) -> dict[str, Any]:
    if like is None:
        user = User(position_m=(0, 0, min(HEADSET_HEIGHT_M, scenario.geometry.height_m)))
    else:
        user = scenario.users[like]
    position = (*emptiest_spot(scenario, user.position_m[2]), user.position_m[2])
    return user.model_dump() | {"position_m": position} | dict.fromkeys(("zone_centre_m", "viewer", "draws", "path_m"))


def _new_obstacle(scenario: Scenario, like: int | None) -> dict[str, Any]:
    if like is None:
        height = scenario.geometry.height_m
        obstacle = Obstacle(centre_m=(0, 0, height / 2), size_m=(_NEW_PILLAR_M, _NEW_PILLAR_M, height))
    else:
        obstacle = scenario.obstacles[like]
    level = obstacle.centre_m[2]
    x, y, _ = _obstacle_inside(scenario, obstacle, (*emptiest_spot(scenario, HEADSET_HEIGHT_M), level))
    return obstacle.model_dump() | {"centre_m": (x, y, level)}


def added(scenario: Scenario, kind: Kind, like: int | None = None) -> Scenario:
    """Add a thing where there is most room, as a copy of number `like` if that is given."""
    make = {"base_station": _new_station, "irs": _new_panel, "users": _new_user, "obstacles": _new_obstacle}[kind]
    return edited(scenario, {kind: [*all_of(scenario, kind), make(scenario, like)]})


def _without_station(scenario: Scenario, number: int) -> Scenario:
    """Its users and panels are left to find another, and those of the later stations stay with them."""
    stations = scenario.stations
    if len(stations) == 1:
        raise InputError("A room needs at least one station.")
    changes: dict[str, Any] = {"base_station": stations[:number] + stations[number + 1 :]}
    for table in ("users", "irs"):
        for n, entry in enumerate(getattr(scenario, table)):
            if entry.station is not None and entry.station >= number:
                changes[f"{table}.{n}.station"] = None if entry.station == number else entry.station - 1
    return edited(scenario, changes)


def removed(scenario: Scenario, item: Item) -> Scenario:
    """The scenario without `item`. The users who stay keep their viewers, their walks and their fading."""
    if item.kind == "base_station":
        return _without_station(scenario, item.number)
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


def with_stations(scenario: Scenario, count: float) -> Scenario:
    """The first `count` stations, with more added where they are nearest to the users."""
    count = _count("stations", count, 1, limits.MAX_STATIONS)
    for number in reversed(range(count, len(scenario.stations))):
        scenario = _without_station(scenario, number)
    while len(scenario.stations) < count:
        scenario = added(scenario, "base_station")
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


_COUNTS = {"users": with_users, "stations": with_stations, "elements": with_elements}  # keys that take a plain number


def edited_with_counts(scenario: Scenario, changes: Mapping[str, Any]) -> Scenario:
    """As `edited`, and then with any number that is given for `users`, `stations` or `elements`."""
    counts = {key: changes[key] for key in _COUNTS if isinstance(changes.get(key), int | float)}
    scenario = edited(scenario, {key: value for key, value in changes.items() if key not in counts})
    for key, count in counts.items():
        scenario = _COUNTS[key](scenario, count)
    return scenario

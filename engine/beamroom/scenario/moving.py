"""Edits that a person makes by hand: moving, adding and removing the things in a room."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from beamroom.common.errors import InputError
from beamroom.scenario import limits
from beamroom.scenario.editing import edited, validated
from beamroom.scenario.overlap import panels_overlap
from beamroom.scenario.schema import Obstacle, Panel, Scenario, User

Kind = Literal["base_station", "irs", "users", "obstacles"]
_NOUNS = {"base_station": "Base station", "irs": "IRS", "users": "User", "obstacles": "Obstacle"}
_CLEAR_M = 0.05  # what is dragged stops this far short of a wall
_WALL_STEPS = 32  # along and up each wall, in the search for a free place


class Item(NamedTuple):
    kind: Kind
    number: int = 0

    @property
    def key(self) -> str:
        return self.kind if self.kind == "base_station" else f"{self.kind}.{self.number}"

    @property
    def name(self) -> str:
        return _NOUNS[self.kind] + ("" if self.kind == "base_station" else f" {self.number + 1}")


def items(scenario: Scenario) -> list[Item]:
    kinds: tuple[Kind, ...] = ("irs", "users", "obstacles")
    return [Item("base_station"), *(Item(kind, i) for kind in kinds for i in range(len(getattr(scenario, kind))))]


def _between(value: float, margin: float, side: float) -> float:
    margin = min(margin, side / 2)
    return min(max(round(value, 3), margin), side - margin)


def on_a_wall(scenario: Scenario, panel: Panel, point: tuple[float, ...]) -> list[float]:
    size = scenario.room.size_m
    wall = scenario.wall_of(point)
    (width, height) = scenario.panel_size_m(panel)
    place = [_between(point[axis], width / 2, size[axis]) for axis in (0, 1)]
    place[wall.axis] = 0.0 if wall.inward > 0 else size[wall.axis]
    return [*place, _between(point[2], height / 2, size[2])]


def moved(scenario: Scenario, item: Item, point: tuple[float, ...], time_s: float) -> Scenario:
    """Put `item` as near to `point` as it can go. A user is there at `time_s`, and walks on from it."""
    size = scenario.room.size_m
    if item.kind == "irs":
        return edited(scenario, {f"{item.key}.position_m": on_a_wall(scenario, scenario.irs[item.number], point)})
    if item.kind == "obstacles":
        extent = scenario.obstacles[item.number].size_m
        return edited(
            scenario, {f"{item.key}.centre_m": [_between(point[i], extent[i] / 2, size[i]) for i in range(3)]}
        )
    place = [
        _between(point[0], _CLEAR_M, size[0]),
        _between(point[1], _CLEAR_M, size[1]),
        _between(point[2], 0, size[2]),
    ]
    if item.kind == "base_station":
        return edited(scenario, {"base_station.position_m": place})
    user = scenario.users[item.number]
    followed = user.model_copy(update={"zone_centre_m": user.zone_centre, "position_m": place}).zone_centre
    changes = {"position_m": place, "at_s": round(time_s, 6), "zone_centre_m": [round(v, 6) for v in followed]}
    return edited(scenario, {f"{item.key}.{name}": value for name, value in changes.items()})


def resized(scenario: Scenario, size: Sequence[float]) -> Scenario:
    """Everything keeps its place in proportion, and whatever met the ceiling still does. People keep their height."""
    size = validated({"room": {"size_m": size}}).room.size_m
    old = scenario.room.size_m

    def scaled(point: Sequence[float]) -> list[float]:
        return [min(round(value * new / was, 6), new) for value, new, was in zip(point, size, old, strict=False)]

    changes: dict = {"room.size_m": size, "base_station.position_m": scaled(scenario.base_station.position_m)}
    for n, user in enumerate(scenario.users):
        changes[f"users.{n}.position_m"] = [*scaled(user.position_m[:2]), min(user.position_m[2], size[2])]
        changes[f"users.{n}.zone_centre_m"] = user.zone_centre_m and scaled(user.zone_centre_m)
    for n, panel in enumerate(scenario.irs):
        changes[f"irs.{n}.position_m"] = scaled(panel.position_m)
    for n, box in enumerate(scenario.obstacles):
        reaching = box.size_m[2] >= old[2] - 1e-6
        changes[f"obstacles.{n}.centre_m"] = [
            *scaled(box.centre_m[:2]),
            size[2] / 2 if reaching else min(box.centre_m[2], size[2]),
        ]
        changes[f"obstacles.{n}.size_m.2"] = size[2] if reaching else box.size_m[2]
    return edited(scenario, changes)


def _room_around(spot: tuple[float, float], taken: Sequence[tuple[float, ...]]) -> float:
    """The squared distance, on the plan, to the nearest of `taken`."""
    return min(((spot[0] - other[0]) ** 2 + (spot[1] - other[1]) ** 2 for other in taken), default=0)


def _wall_spots(scenario: Scenario, fractions: Sequence[float]) -> list[tuple[float, float]]:
    """The points at these fractions of each wall's length."""
    width, depth, _ = scenario.room.size_m
    return [(x * width, y * depth) for along in fractions for x, y in ((along, 0), (0, along), (1, along), (along, 1))]


def _places_to_try(scenario: Scenario, level: float) -> Iterator[tuple[float, float, float]]:
    """The usual spots at the height `level`, then all round the walls, and then at other heights. Emptiest first."""
    taken = [panel.position_m for panel in scenario.irs]
    fine = [step / _WALL_STEPS for step in range(1, _WALL_STEPS)]
    heights = sorted((fraction * scenario.room.size_m[2] for fraction in fine), key=lambda z: abs(z - level))
    for fractions, levels in (((0.5, 0.25, 0.75), [level]), (fine, [level, *heights])):
        spots = sorted(_wall_spots(scenario, fractions), key=lambda spot: _room_around(spot, taken), reverse=True)
        yield from ((x, y, z) for z in levels for x, y in spots)


def _free_place(scenario: Scenario, panel: Panel, level: float) -> tuple[float, ...]:
    """A place on a wall where `panel` overlaps none of the scenario's."""
    for point in _places_to_try(scenario, level):
        placed = panel.model_copy(update={"position_m": tuple(on_a_wall(scenario, panel, point))})
        if not any(panels_overlap(scenario, placed, other) for other in scenario.irs):
            return placed.position_m
    raise InputError("There is no free place on the walls for another panel of that size.")


def added(scenario: Scenario, kind: Kind, like: int | None = None) -> Scenario:
    """Add a user, a panel or an obstacle where there is most room, as a copy of number `like` if that is given."""
    (width, depth, height) = scenario.room.size_m
    others = getattr(scenario, kind)
    new: Panel | User | Obstacle
    if kind == "irs":
        fitting = max(int(min(width, depth, height) / scenario.radio.wavelength_m), 1)
        new = Panel(rows=min(64, fitting), columns=min(64, fitting)) if like is None else others[like]
        level = 0.8 * height if like is None else new.position_m[2]
        changes: dict = {"position_m": _free_place(scenario, new, level)}
    else:
        spots = [(round(x / 10 * width, 3), round(y / 10 * depth, 3)) for x in range(2, 9) for y in range(2, 9)]
        taken = [user.position_m for user in scenario.users] + [box.centre_m for box in scenario.obstacles]
        spot = max(spots, key=lambda spot: _room_around(spot, taken))
        if kind == "users":
            new = User(position_m=(0, 0, min(1.7, height))) if like is None else others[like]
            changes = {"position_m": (*spot, new.position_m[2]), "zone_centre_m": None, "viewer": None, "draws": None}
        else:
            new = Obstacle(centre_m=(0, 0, height / 2), size_m=(0.6, 0.6, height)) if like is None else others[like]
            changes = {"centre_m": (*spot, new.centre_m[2])}
    return edited(scenario, {kind: [*others, new.model_dump() | changes]})


def removed(scenario: Scenario, item: Item) -> Scenario:
    """The users who stay keep their viewers, their walks and their fading."""
    kept = dict(enumerate(getattr(scenario, item.kind)))
    del kept[item.number]
    if item.kind == "users":
        kept = {
            n: user.model_copy(update={"viewer": scenario.viewers[n], "draws": scenario.draws[n]})
            if n > item.number
            else user
            for n, user in kept.items()
        }
    return edited(scenario, {item.kind: list(kept.values())})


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
    if not (count := _count("elements", count, 0, limits.MAX_ELEMENTS)):
        return edited(scenario, {"irs": []})
    if not scenario.irs:
        raise InputError("elements: the scenario has no panel to resize")
    rows = max(side for side in range(1, math.isqrt(count) + 1) if count % side == 0)
    return edited(scenario, {"irs": [scenario.irs[0].model_dump() | {"rows": rows, "columns": count // rows}]})

"""The changes that give a room another size."""

from collections.abc import Sequence
from typing import Any

from beamroom.geometry import Geometry, Wall
from beamroom.geometry.wall import PlanPoint, Vector
from beamroom.scenario.mounting import MOUNTED_M
from beamroom.scenario.schema import Scenario

_TOUCHING_M = 1e-6
_DECIMALS = 6


class _Stretch:
    """Takes places in a room to those in one of another size, whose bounds start at the same corner."""

    def __init__(self, before: Geometry, size_m: Vector) -> None:
        self._before = before
        self._size_m = size_m

    def _scaled(self, value: float, axis: int) -> float:
        low = self._before.bounds.low_m[axis]
        return round(low + (value - low) * self._size_m[axis] / self._before.size_m[axis], _DECIMALS)

    def on_plan(self, point: Sequence[float]) -> PlanPoint:
        return self._scaled(point[0], 0), self._scaled(point[1], 1)

    def level(self, z_m: float) -> float:
        return min(self._scaled(z_m, 2), self._size_m[2])

    def by_wall(self, point: Sequence[float], wall: Wall) -> PlanPoint:
        """A point that keeps its distance from a wall, whose thickness does not change."""
        after = Wall(self.on_plan(wall.left_m), self.on_plan(wall.right_m), wall.bottom_m, wall.top_m, wall.slab)
        x, y = after.point_at(wall.along_m(point) * after.length_m / wall.length_m, wall.distance_m(point))
        return round(x, _DECIMALS) + 0.0, round(y, _DECIMALS) + 0.0

    def mounted(self, point: Vector) -> Vector:
        """The place of a station or a panel, which stays on any wall that it is on."""
        number, gap_m = self._before.nearest(point)
        is_on_wall = gap_m < MOUNTED_M
        x, y = self.by_wall(point, self._before.all_walls[number]) if is_on_wall else self.on_plan(point)
        return x, y, self.level(point[2])


def _building_changes(scenario: Scenario, stretch: _Stretch, size_m: Vector) -> dict[str, Any]:
    before = scenario.geometry
    partitions = []
    for partition, wall in zip(scenario.partitions, before.partitions, strict=True):
        update: dict[str, Any] = {"from_m": stretch.on_plan(wall.left_m), "to_m": stretch.on_plan(wall.right_m)}
        if wall.top_m >= before.height_m - _TOUCHING_M:
            update["top_m"] = None if partition.top_m is None else size_m[2]
        if wall.bottom_m >= size_m[2]:
            update["bottom_m"] = stretch.level(wall.bottom_m)
        partitions.append(dict(partition) | update)
    openings = []
    for opening, (host, *_) in zip(scenario.openings, before.hosts, strict=True):
        ends = {key: stretch.by_wall(getattr(opening, key), before.all_walls[host]) for key in ("from_m", "to_m")}
        openings.append(dict(opening) | ends)
    changes: dict[str, Any] = {"partitions": partitions, "openings": openings}
    if scenario.room.outline_m is None:
        return changes | {"room.size_m": size_m}
    return changes | {"room.outline_m": [*map(stretch.on_plan, before.outline_m)], "room.height_m": size_m[2]}


def changes_for_size(scenario: Scenario, size_m: Vector) -> dict[str, Any]:
    """The keys to edit for the room's bounds to have this size."""
    height_m = size_m[2]
    stretch = _Stretch(scenario.geometry, size_m)
    changes = _building_changes(scenario, stretch, size_m)
    for n, station in enumerate(scenario.stations):
        changes[f"{scenario.station_key(n)}.position_m"] = stretch.mounted(station.position_m)
    for n, user in enumerate(scenario.users):
        changes[f"users.{n}.position_m"] = [*stretch.on_plan(user.position_m), min(user.position_m[2], height_m)]
        if user.zone_centre_m:
            changes[f"users.{n}.zone_centre_m"] = stretch.on_plan(user.zone_centre_m)
        if user.path_m:
            changes[f"users.{n}.path_m"] = [*map(stretch.on_plan, user.path_m)]
    for n, panel in enumerate(scenario.irs):
        changes[f"irs.{n}.position_m"] = stretch.mounted(panel.position_m)
    for n, box in enumerate(scenario.obstacles):
        level = min(box.centre_m[2], height_m)
        if box.size_m[2] >= scenario.geometry.height_m - _TOUCHING_M:
            level = height_m / 2
            changes[f"obstacles.{n}.size_m.2"] = height_m
        changes[f"obstacles.{n}.centre_m"] = [*stretch.on_plan(box.centre_m), level]
    return changes

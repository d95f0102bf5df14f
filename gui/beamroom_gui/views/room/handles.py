"""What the pointer is over, and where a drag puts it. VTK's own picker is slow, and misses thin things."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from beamroom.plotting.camera import Camera, Ray, hit_plane
from beamroom.plotting.shapes.panels import drawn_size_m
from beamroom.scenario import Scenario
from beamroom.scenario.items import Item

_LEAST_REACH_PX = 11.0
_STATION_REACH_M = 0.32
_USER_REACH_M = 0.3
_PANEL_REACH = 0.6  # of its longer side, as drawn
_TAG_M = 0.45  # a user can be held by the tag, up to this far over the head
_THINNEST_M = 0.2  # a thinner obstacle is picked as if it were this thick
_STEEP_DEG = 70.0  # from here up, walls are too nearly edge-on to drag along
_ON_WALL_M = 1e-6
_OVERSHOOT = 0.3  # of the room's height: this far over or under a wall, the pointer is still on it
_INSIDE_M = 0.01  # a panel that is dragged off its wall stays this far from the edge, and so keeps its wall


class Pick(NamedTuple):
    item: Item
    held_at: np.ndarray


class _Handle(NamedTuple):
    """An item can be picked within `reach_m` of the segment from `foot` to `top`."""

    item: Item
    foot: tuple[float, float, float]
    top: tuple[float, float, float]
    reach_m: float


def position_of(scenario: Scenario, heads: np.ndarray, item: Item) -> np.ndarray:
    if item.kind == "users":
        return heads[item.number].copy()
    if item.kind == "obstacles":
        return np.array(scenario.obstacles[item.number].centre_m)
    if item.kind == "irs":
        return np.array(scenario.irs[item.number].position_m)
    return np.array(scenario.base_station.position_m)


def _handles(scenario: Scenario, heads: np.ndarray) -> list[_Handle]:
    station = scenario.base_station.position_m
    handles = [_Handle(Item("base_station"), station, station, _STATION_REACH_M)]
    for number, panel in enumerate(scenario.irs):
        reach_m = _PANEL_REACH * max(drawn_size_m(scenario, panel))
        handles.append(_Handle(Item("irs", number), panel.position_m, panel.position_m, reach_m))
    for number, (x, y, z) in enumerate(heads.tolist()):
        handles.append(_Handle(Item("users", number), (x, y, 0.0), (x, y, z + _TAG_M), _USER_REACH_M))
    return handles


def _pick_handle(camera: Camera, handles: list[_Handle], pixel: np.ndarray) -> Pick | None:
    """The handle that passes nearest to the pixel on the screen, if it is within reach."""
    segments = np.array([(handle.foot, handle.top) for handle in handles])
    ends_px, pixels_per_metre = camera.project(segments)
    feet_px = ends_px[:, 0]
    along_px = ends_px[:, 1] - feet_px
    fraction = ((pixel - feet_px) * along_px).sum(1) / ((along_px**2).sum(1) + 1e-9)
    fraction = fraction.clip(0, 1)[:, None]
    distance_px = np.linalg.norm(feet_px + fraction * along_px - pixel, axis=1)
    reach_px = pixels_per_metre.mean(1) * [handle.reach_m for handle in handles]
    within = distance_px < np.maximum(reach_px, _LEAST_REACH_PX)
    if not within.any():
        return None
    nearest = int(np.where(within, distance_px, np.inf).argmin())
    foot, top = segments[nearest]
    return Pick(handles[nearest].item, foot + fraction[nearest] * (top - foot))


def _pick_obstacle(ray: Ray, scenario: Scenario) -> Pick | None:
    """The first obstacle that the ray enters, by the slab method."""
    eye, direction = ray
    entries = []
    for number, obstacle in enumerate(scenario.obstacles):
        low_and_high = obstacle.centre_m + np.outer((-0.5, 0.5), np.maximum(obstacle.size_m, _THINNEST_M))
        crossings = (low_and_high - eye) / (direction + 1e-12)
        entry = crossings.min(0).max()
        if 0 < entry < crossings.max(0).min():
            entries.append((entry, number))
    if not entries:
        return None
    entry, number = min(entries)
    return Pick(Item("obstacles", number), eye + entry * direction)


def pick(camera: Camera, scenario: Scenario, heads: np.ndarray, pixel: np.ndarray) -> Pick | None:
    """The item under `pixel`, and the point at which it is held. Small things come before obstacles."""
    return _pick_handle(camera, _handles(scenario, heads), pixel) or _pick_obstacle(camera.ray(pixel), scenario)


@dataclass
class Drag:
    item: Item
    start: np.ndarray  # the item's position
    held_at: np.ndarray  # the point of it that was grabbed
    pixel: np.ndarray  # where the button went down

    def target(self, camera: Camera, scenario: Scenario, pixel: np.ndarray) -> np.ndarray | None:
        """Where the item goes with the pointer at `pixel`: the grabbed point stays under the pointer."""
        ray = camera.ray(pixel - self.pixel + camera.project(self.held_at)[0])
        if self.item.kind == "irs" and camera.elevation < _STEEP_DEG:
            return self._on_walls(ray, scenario)
        hit = hit_plane(ray, 2, self.held_at[2])
        return None if hit is None else self.start + (hit - self.held_at) * (1, 1, 0)

    def _on_walls(self, ray: Ray, scenario: Scenario) -> np.ndarray | None:
        """Where the ray meets a wall. Of two, the panel takes the nearer to where it is, and so turns corners."""
        geometry = scenario.geometry
        now = scenario.irs[self.item.number].position_m
        overshoot_m = _OVERSHOOT * geometry.height_m
        hits = []
        for wall in geometry.walls:
            hit = hit_plane(ray, wall.axis, wall.left_m[wall.axis])
            if hit is None:
                continue
            between_ends = -_ON_WALL_M <= wall.along_m(hit.tolist()) <= wall.length_m + _ON_WALL_M
            if between_ends and -overshoot_m <= hit[2] <= wall.top_m + overshoot_m:
                hits.append(hit)
        if hits:
            return min(hits, key=lambda hit: float(np.linalg.norm(hit - now)))

        axis = geometry.nearest_wall(now).axis
        hit = hit_plane(ray, axis, now[axis])
        if hit is None:
            return None
        place = np.array(geometry.clamped(hit.tolist(), (_INSIDE_M,) * 3))
        place[axis] = now[axis]
        return place

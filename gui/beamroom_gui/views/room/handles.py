"""What the pointer is over, and where a drag puts it. VTK's own picker is slow, and misses thin things."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from beamroom.plotting.camera import Camera, Ray, hit_plane
from beamroom.plotting.shapes.panels import drawn_size_m
from beamroom.plotting.shapes.station import drawn_pitch_m
from beamroom.scenario import Panel, Scenario
from beamroom.scenario.items import Item
from beamroom.scenario.mounting import MOUNTED_M
from beamroom.scenario.seating import hangs
from beamroom_gui.views.room.sliding import along_the_walls

_LEAST_REACH_PX = 11.0
_USER_REACH_M = 0.3
_PLATE_REACH = 0.6  # of the longer side of a panel or an array, as drawn
_TAG_M = 0.45  # a user can be held by the tag, up to this far over the head
_THINNEST_M = 0.2  # a thinner obstacle is picked as if it were this thick
_STEEP_DEG = 70.0  # from here up, walls are too nearly edge-on to drag along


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
    return np.array(scenario.stations[item.number].position_m)


def _handles(scenario: Scenario, heads: np.ndarray) -> list[_Handle]:
    handles = []
    for number, station in enumerate(scenario.stations):
        reach_m = _PLATE_REACH * max(station.array_shape) * drawn_pitch_m(scenario.geometry, station)
        handles.append(_Handle(Item("base_station", number), station.position_m, station.position_m, reach_m))
    for number, panel in enumerate(scenario.irs):
        reach_m = _PLATE_REACH * max(drawn_size_m(scenario, panel))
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
        axes = obstacle.cuboid.axes
        low_and_high = np.outer((-0.5, 0.5), np.maximum(obstacle.size_m, _THINNEST_M))
        crossings = (low_and_high - axes @ (eye - obstacle.centre_m)) / (axes @ direction + 1e-12)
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


def _wall_under(scenario: Scenario, panel: Panel) -> int | None:
    """The wall that a panel slides along. One that hangs or stands free has none, and keeps its height."""
    number, gap_m = scenario.geometry.nearest(panel.position_m)
    is_near = gap_m <= max(scenario.panel_size_m(panel)) / 2 + MOUNTED_M
    return number if is_near and not hangs(scenario, panel) else None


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
            panel = scenario.irs[self.item.number]
            if (wall := _wall_under(scenario, panel)) is not None:
                return along_the_walls(ray, scenario.geometry, scenario.panel_mount(panel), wall)
        hit = hit_plane(ray, 2, self.held_at[2])
        return None if hit is None else self.start + (hit - self.held_at) * (1, 1, 0)

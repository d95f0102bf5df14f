"""What the pointer is over, and where a drag puts it. VTK's own picker is slow, and misses thin things."""

from dataclasses import dataclass

import numpy as np

from beamroom.plotting.camera import Camera, hit_plane
from beamroom.plotting.looks import drawn_size_m
from beamroom.scenario import Scenario
from beamroom.scenario.moving import Item

_LEAST_REACH_PX = 11.0
_STEEP_DEG = 70.0  # from here up, walls are too nearly edge-on to drag along


def position_of(scenario: Scenario, heads: np.ndarray, item: Item) -> np.ndarray:
    if item.kind == "users":
        return heads[item.number].copy()
    if item.kind == "obstacles":
        return np.array(scenario.obstacles[item.number].centre_m)
    return np.array((scenario.irs[item.number] if item.kind == "irs" else scenario.base_station).position_m)


def pick(camera: Camera, scenario: Scenario, heads: np.ndarray, pixel: np.ndarray) -> tuple[Item, np.ndarray] | None:
    """The item under `pixel`, and the point at which it is held. Small things come before obstacles."""
    station = scenario.base_station.position_m
    handles = [(Item("base_station"), station, station, 0.32)]
    handles += [
        (Item("irs", i), panel.position_m, panel.position_m, 0.6 * max(drawn_size_m(scenario, panel)))
        for i, panel in enumerate(scenario.irs)
    ]
    handles += [(Item("users", n), (x, y, 0.0), (x, y, z + 0.45), 0.3) for n, (x, y, z) in enumerate(heads.tolist())]
    segments = np.array([handle[1:3] for handle in handles])
    ends, scale = camera.project(segments)
    along = ends[:, 1] - ends[:, 0]
    part = (((pixel - ends[:, 0]) * along).sum(1) / ((along**2).sum(1) + 1e-9)).clip(0, 1)[:, None]
    distance = np.linalg.norm(ends[:, 0] + part * along - pixel, axis=1)
    within = distance < np.maximum(scale.mean(1) * [handle[3] for handle in handles], _LEAST_REACH_PX)
    if within.any():
        nearest = int(np.where(within, distance, np.inf).argmin())
        return handles[nearest][0], segments[nearest, 0] + part[nearest] * (segments[nearest, 1] - segments[nearest, 0])

    eye, direction = camera.ray(pixel)
    hits = []
    for i, box in enumerate(scenario.obstacles):
        faces = (np.array(box.centre_m) + np.outer((-0.5, 0.5), np.maximum(box.size_m, 0.2)) - eye) / (
            direction + 1e-12
        )
        if 0 < (entry := faces.min(0).max()) < faces.max(0).min():
            hits.append((entry, i))
    return (Item("obstacles", min(hits)[1]), eye + min(hits)[0] * direction) if hits else None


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

    def _on_walls(self, ray: tuple[np.ndarray, np.ndarray], scenario: Scenario) -> np.ndarray | None:
        """A ray may pass through two walls. The panel takes the one nearer to where it is, and so turns corners."""
        size = np.array(scenario.room.size_m)
        now = np.array(scenario.irs[self.item.number].position_m)
        hits = [hit_plane(ray, axis, level) for axis in (0, 1) for level in (0, size[axis])]
        slack = np.array([1e-6, 1e-6, 0.3 * size[2]])
        on_walls = [hit for hit in hits if hit is not None and (np.abs(hit - size / 2) <= size / 2 + slack).all()]
        if on_walls:
            return min(on_walls, key=lambda hit: float(np.linalg.norm(hit - now)))
        wall = scenario.wall_of(tuple(now))
        hit = hit_plane(ray, wall.axis, now[wall.axis])
        return (
            None
            if hit is None
            else hit.clip(0.01, size - 0.01) * (np.arange(3) != wall.axis) + now * (np.arange(3) == wall.axis)
        )

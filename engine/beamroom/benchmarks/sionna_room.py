"""A scenario's room in Sionna RT, NVIDIA's ray tracer. It is no dependency, so importing this may fail."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import mitsuba  # type: ignore[import-not-found]
import numpy as np
import shapely
from sionna import rt  # type: ignore[import-not-found]

from beamroom.channels.links import decibels
from beamroom.geometry import Slab, Wall
from beamroom.scenario import Scenario

_FLUSH_M = 1e-3  # an obstacle's face this near to the floor or the ceiling is left out


def _upright(wall: Wall) -> np.ndarray:
    left, right, low, high = wall.left_m, wall.right_m, wall.bottom_m, wall.top_m
    return np.array([[(*left, low), (*right, low), (*right, high)], [(*left, low), (*right, high), (*left, high)]])


def _level(polygon: shapely.Polygon, height_m: float) -> np.ndarray:
    triangles = shapely.force_3d(shapely.constrained_delaunay_triangles(polygon), height_m)
    return shapely.get_coordinates(triangles, include_z=True).reshape(-1, 4, 3)[:, :3]


def _surfaces(scenario: Scenario) -> Iterator[tuple[Slab | None, bool, np.ndarray]]:
    """Each surface's slab, whether it bounds the room, and its triangles (N, 3, 3)."""
    geometry = scenario.geometry
    yield geometry.floor_slab, True, _level(geometry.polygon, 0)
    yield geometry.ceiling_slab, True, _level(geometry.polygon, geometry.height_m)
    for piece in geometry.pieces:
        yield piece.face.slab, piece.wall < len(geometry.walls), _upright(piece.face)
    for obstacle in scenario.obstacles:
        box, slab = obstacle.cuboid, obstacle.slab
        corners = box.footprint.tolist()
        for left, right in pairwise([*corners, corners[0]]):
            yield slab, False, _upright(Wall(left, right, box.bottom_m, box.top_m, slab))
        for height_m in (box.bottom_m, box.top_m):
            if _FLUSH_M < height_m < geometry.height_m - _FLUSH_M:
                yield slab, False, _level(shapely.Polygon(corners), height_m)


def _scene_object(name: str, slab: Slab, triangles: np.ndarray) -> Any:
    """It is of Sionna's own material, so that the constants are checked too."""
    mesh = mitsuba.Mesh(name, 3 * len(triangles), len(triangles))
    parameters = mitsuba.traverse(mesh)
    parameters["vertex_positions"] = mitsuba.Float(triangles.ravel().astype(np.float32))
    parameters["faces"] = mitsuba.UInt(np.arange(3 * len(triangles), dtype=np.uint32))
    parameters.update()
    material = rt.ITURadioMaterial(f"{name}-material", slab.material.replace("-", "_"), slab.thickness_m)
    return rt.SceneObject(mesh, name, radio_material=material)


class SionnaRoom:
    """One upright isotropic antenna at the station, and one at each point. Obstacles' `loss_db` is not carried over."""

    def __init__(self, scenario: Scenario, points: np.ndarray) -> None:
        by_make = defaultdict(list)
        for slab, is_outer, triangles in _surfaces(scenario):
            if slab:
                by_make[slab, is_outer].append(triangles)
        objects = [
            (_scene_object(f"surface{number}", slab, np.concatenate(parts)), is_outer)
            for number, ((slab, is_outer), parts) in enumerate(by_make.items())
        ]
        self._scene = scene = rt.load_scene()
        scene.edit(add=[each for each, _ in objects])
        scene.frequency = scenario.radio.carrier_ghz * 1e9
        scene.tx_array = scene.rx_array = rt.PlanarArray(num_rows=1, num_cols=1, pattern="iso", polarization="V")
        scene.add(rt.Transmitter("station", list(scenario.stations[0].position_m)))
        for number, point in enumerate(points.tolist()):
            scene.add(rt.Receiver(f"point{number}", point))
        self._outer = [each.object_id for each, is_outer in objects if is_outer]
        self._solver = rt.PathSolver()

    def trace(self, depth: int, rays: int) -> tuple[Any, np.ndarray]:
        """The paths and their powers (points, paths). `depth` counts reflections and passages alike."""
        paths = self._solver(self._scene, depth, samples_per_src=rays, specular_reflection=True, refraction=True)
        real, imaginary = (part.numpy()[:, 0, 0, 0] for part in paths.a)
        return paths, real.astype(float) ** 2 + imaginary.astype(float) ** 2

    def gain_db(self, bounces: int, depth: int, rays: int) -> np.ndarray:
        """The added powers of the paths that have up to so many reflections, and that stay in the room."""
        paths, powers = self.trace(depth, rays)
        kinds, objects = paths.interactions.numpy()[:, :, 0], paths.objects.numpy()[:, :, 0]
        leaves = ((kinds == rt.InteractionType.REFRACTION) & np.isin(objects, self._outer)).any(0)
        counts = (kinds == rt.InteractionType.SPECULAR).sum(0) <= bounces
        return decibels(np.sqrt((powers * (counts & ~leaves)).sum(1)))

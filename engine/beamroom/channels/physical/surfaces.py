"""A scenario's walls and obstacles as the tables that rays are traced through."""

import cmath
import math
from functools import lru_cache

import numpy as np

from beamroom.channels.physical.images import images_of
from beamroom.channels.physical.joints import jointed, trimmed
from beamroom.channels.physical.materials import ABSORBER, complex_permittivity
from beamroom.channels.physical.mirrors import faces_and_mirrors
from beamroom.channels.physical.records import BLOCKER, CLUSTER, FROM_SLAB, Surfaces
from beamroom.channels.physical.solids import TOUCHING_M, Solid, joined_solids
from beamroom.geometry import Cuboid, Geometry, Slab, Wall
from beamroom.geometry.wall import Vector
from beamroom.scenario import Obstacle, Scenario
from beamroom.scenario.building import OPAQUE_DB
from beamroom.scenario.limits import MAX_STATIONS
from beamroom.scenario.mounting import MOUNTED_M
from beamroom.scenario.sections import SPEED_OF_LIGHT

_CLUSTER_SIZE = 8
_LONG = 4  # a blocker this many times the median length would spoil a cluster, so such ones are clustered apart


@lru_cache(maxsize=1024)
def _make(slab: Slab | None, carrier_ghz: float, is_opaque: bool = False) -> tuple[complex, float, float, float, float]:
    """A slab's `MAKE`. A gap in the outline leads out of the room, and so absorbs."""
    phase_depth = 2 * math.pi * slab.thickness_m * carrier_ghz * 1e9 / SPEED_OF_LIGHT if slab else 0
    if slab is None or slab.material == ABSORBER:
        return 1, phase_depth, 0, 0, 0
    permittivity = complex_permittivity(slab.material, carrier_ghz)
    if is_opaque:
        return permittivity, phase_depth, 1, 0, 0
    return permittivity, phase_depth, 1, FROM_SLAB, math.exp(phase_depth * cmath.sqrt(permittivity).imag)


def _wall_row(wall: Wall, is_outer: bool, carrier_ghz: float) -> tuple:
    (x0, y0), (x1, y1) = wall.left_m, wall.right_m
    line = (x0 + x1) / 2, (y0 + y1) / 2, *wall.right[:2], wall.length_m / 2, 0
    return *line, wall.bottom_m, wall.top_m, is_outer, 0, 0, *_make(wall.slab, carrier_ghz, is_outer)


def _solid_row(solid: Solid, carrier_ghz: float) -> tuple:
    cuboid = solid.cuboid
    permittivity, phase_depth, reflecting, through, most = _make(solid.slab, carrier_ghz)
    if solid.fixed_loss_db is not None:
        through = most = 10 ** (-solid.fixed_loss_db / 20) if solid.fixed_loss_db < OPAQUE_DB else 0
        reflecting *= math.sqrt(1 - through**2)  # what passes is not reflected as well
    line = *cuboid.centre_m[:2], *cuboid.axes[0, :2], cuboid.size_m[0] / 2, cuboid.size_m[1] / 2
    return *line, cuboid.bottom_m, cuboid.top_m, False, 0, 0, permittivity, phase_depth, reflecting, through, most


def _sealed(rows: list[tuple], height_m: float) -> np.ndarray:
    blockers = np.array(rows, BLOCKER)
    blockers["bottom"][blockers["bottom"] < TOUCHING_M] = -np.inf
    blockers["top"][blockers["top"] > height_m - TOUCHING_M] = np.inf
    return blockers


def _decks(geometry: Geometry, carrier_ghz: float) -> np.ndarray:
    """The floor and the ceiling, as boxes under and over the room."""
    cuboid = Cuboid(geometry.at(0.5, 0.5, 0.5), geometry.size_m)
    slabs = geometry.floor_slab, geometry.ceiling_slab
    decks = np.array([_solid_row(Solid(cuboid, slab, None), carrier_ghz) for slab in slabs], BLOCKER)
    decks["bottom"], decks["top"] = (-np.inf, geometry.height_m), (0, np.inf)
    return decks


def _clustered(blockers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The blockers in an order that keeps neighbours together, by strips along x, and the bounds of each few."""
    per_strip = _CLUSTER_SIZE * math.ceil(math.sqrt(len(blockers) / _CLUSTER_SIZE))
    is_long = blockers["half_length"] > _LONG * np.median(blockers["half_length"])
    strips = np.lexsort((blockers["x"], is_long)).argsort() // per_strip
    blockers = blockers[np.lexsort((blockers["y"], is_long, strips))]
    clusters = np.zeros(math.ceil(len(blockers) / _CLUSTER_SIZE), CLUSTER)
    firsts = clusters["first"] = np.arange(0, len(blockers), _CLUSTER_SIZE)
    clusters["end"] = np.minimum(firsts + _CLUSTER_SIZE, len(blockers))
    for axis, other in ("xy", "yx"):
        half_m = np.abs(blockers[f"along_{axis}"]) * blockers["half_length"]
        half_m += np.abs(blockers[f"along_{other}"]) * blockers["half_width"] + TOUCHING_M
        low, high = (
            np.minimum.reduceat(blockers[axis] - half_m, firsts),
            np.maximum.reduceat(blockers[axis] + half_m, firsts),
        )
        clusters[axis], clusters[f"half_{axis}"] = (low + high) / 2, (high - low) / 2
    return blockers, clusters


@lru_cache(maxsize=8)
def _surfaces(geometry: Geometry, obstacles: tuple[Obstacle, ...], carrier_ghz: float) -> Surfaces:
    outer = len(geometry.walls)
    rows = [
        _wall_row(face, wall < outer, carrier_ghz) for face, wall, _ in geometry.pieces if face.slab or wall < outer
    ]
    walls = _sealed(rows, geometry.height_m)
    boxes = _sealed([_solid_row(solid, carrier_ghz) for solid in joined_solids(obstacles)], geometry.height_m)
    faces, mirrors = faces_and_mirrors(walls, boxes, _decks(geometry, carrier_ghz))
    blockers = np.concatenate((trimmed(walls), boxes))
    is_partition = ~blockers["is_outer"] & (blockers["half_width"] == 0)
    thickness_m = is_partition * blockers["phase_depth"] * SPEED_OF_LIGHT / (2 * math.pi * carrier_ghz * 1e9)
    blockers, posts = jointed(blockers, thickness_m)
    return Surfaces(*_clustered(blockers), posts, faces, mirrors)


@lru_cache(maxsize=3 * MAX_STATIONS)  # each with reflections and without, and more for one that moves
def _images(
    geometry: Geometry, obstacles: tuple[Obstacle, ...], carrier_ghz: float, station: Vector, bounces: int
) -> np.ndarray:
    return images_of(station, _surfaces(geometry, obstacles, carrier_ghz).mirrors, bounces, MOUNTED_M)


def surfaces_and_images(scenario: Scenario, station: Vector) -> tuple[Surfaces, np.ndarray]:
    """The room's surfaces, and the images in them of a station there. Both are kept from slot to slot."""
    room = scenario.geometry, scenario.obstacles, scenario.radio.carrier_ghz
    return _surfaces(*room), _images(*room, station, scenario.radio.bounces)

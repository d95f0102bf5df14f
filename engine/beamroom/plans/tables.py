"""The scenario's tables for the building: its room, partitions, openings and obstacles."""

import math
from itertools import groupby
from typing import Any

import numpy as np
import shapely

from beamroom.geometry import Slab
from beamroom.plans.columns import Column
from beamroom.plans.lines import Walls, lengths, lines_in, ring_lines, shapes
from beamroom.plans.outline import Enclosure
from beamroom.scenario.materials import slab_made_of

SOLID_FROM_M = 0.15  # a wall of no chosen material is concrete from this thickness, and plasterboard below it
WIDEST_DOOR_M = 2.5
_THICKEST_PANE_M = 0.05  # lines of glass that are further apart are its frame
_NARROWEST_GAP_M = 0.1
_STRAIGHT_M = 0.003
_DOOR_TOP_M = 2.1
_WINDOW_REACH_M = 0.3

Table = dict[str, Any]


def rounded(values: Any) -> Any:
    """Plain numbers, to the millimetre."""
    return (np.round(values, 3) + 0.0).tolist()


def _slab(walls: Walls, number: int) -> Slab:
    thickness_m = rounded(walls.thickness_m[number])
    material = str(walls.material[number]) or ("concrete" if thickness_m >= SOLID_FROM_M else "plasterboard")
    return slab_made_of(material, None if material == "glass" and thickness_m > _THICKEST_PANE_M else thickness_m)


def _ends(line: np.ndarray) -> Table:
    return dict(zip(("from_m", "to_m"), rounded(line), strict=True))


def _edge_slabs(enclosure: Enclosure, walls: Walls) -> list[Slab]:
    """What each edge is made of. One across a gap continues the wall before it."""
    known = [number for number in enclosure.edge_walls if number is not None]
    slab = _slab(walls, known[-1]) if known else slab_made_of("plasterboard")
    slabs = []
    for number in enclosure.edge_walls:
        slab = slab if number is None else _slab(walls, number)
        slabs.append(slab)
    return slabs


def _straightened(edges: np.ndarray) -> np.ndarray:
    run = shapely.LineString([*edges[:, 0], edges[-1, 1]])
    return lines_in(shapely.simplify(run, _STRAIGHT_M))


def _room(edges: np.ndarray, slabs: list[Slab], height_m: float) -> Table:
    """The outline, with one edge for each straight stretch of one make."""
    first = np.argmin(edges[:, 0] @ (1, 1.001))  # a true corner
    runs = groupby(np.roll(np.arange(len(edges)), -first), slabs.__getitem__)
    straight = [(edge, slab) for slab, numbers in runs for edge in _straightened(edges[list(numbers)])]
    # Where two stretches are within millimetres of each other, straightening can make them cross.
    for attempt in (straight, list(zip(edges, slabs, strict=True))):
        kept = [(edge, slab) for edge, slab in attempt if math.dist(*edge) > _STRAIGHT_M]
        corners = [rounded(edge[0]) for edge, _ in kept]
        if shapely.Polygon(corners).is_valid:
            break
    surfaces = [slab._asdict() for _, slab in kept]
    return {"outline_m": corners, "height_m": height_m, "walls": surfaces[0] if len(set(slabs)) == 1 else surfaces}


def _openings(gaps: np.ndarray, inner: Walls, windows_m: np.ndarray, height_m: float) -> list[Table]:
    """A gap in the outline is a window if one is drawn there, and otherwise stands open."""
    panes = shapely.STRtree(shapes(windows_m))
    inner_walls = shapely.STRtree(shapes(inner.lines))
    openings = []
    for gap, width_m in zip(gaps, lengths(gaps), strict=True):
        line = shapely.LineString(gap)
        # An opening is cut from every wall that it lies along, so one that hugs a real wall stays shut.
        beside = inner_walls.query(line, "dwithin", _WINDOW_REACH_M)
        bodies = shapely.buffer(inner_walls.geometries[beside], inner.thickness_m[beside] / 2 + 0.02, cap_style="flat")
        if width_m < _NARROWEST_GAP_M or line.difference(shapely.union_all(bodies)).length < width_m / 4:
            continue
        strip = line.buffer(_WINDOW_REACH_M, cap_style="flat")
        glazed_m = shapely.length(shapely.intersection(panes.geometries[panes.query(strip)], strip)).sum()
        if glazed_m > 0.8 * width_m and height_m > _DOOR_TOP_M:
            openings.append(_ends(gap) | {"kind": "window"})
        else:
            top_m = min(_DOOR_TOP_M, height_m) if width_m <= WIDEST_DOOR_M else height_m
            openings.append(_ends(gap) | {"open": True, "top_m": top_m})
    return openings


def _obstacle(column: Column, height_m: float) -> Table:
    return {
        "centre_m": [*rounded(column.footprint.centroid.coords[0]), height_m / 2],
        "size_m": [*rounded(column.sides_m), height_m],
        "angle_deg": round(column.angle_deg, 1) % 180,
        "material": column.material or "concrete",
    }


def building_tables(
    walls: Walls, enclosure: Enclosure, columns: list[Column], windows_m: np.ndarray, height_m: float
) -> Table:
    edges, inner = ring_lines(enclosure.corners_m), enclosure.inner
    is_gap = np.array([number is None for number in enclosure.edge_walls])
    return {
        "room": _room(edges, _edge_slabs(enclosure, walls), height_m),
        "partitions": [_ends(line) | _slab(inner, number)._asdict() for number, line in enumerate(inner.lines)],
        "openings": _openings(edges[is_gap], inner, windows_m, height_m),
        "obstacles": [_obstacle(column, height_m) for column in columns],
    }

"""What is left of a ray's field after one leg, past and through the walls and obstacles."""

import math
from typing import NamedTuple

import numpy as np

from beamroom.channels.physical.knife_edges import NEAR_NU, SCRATCH_ROWS, mean_passing
from beamroom.channels.physical.records import FROM_SLAB, LIFT_M, Surfaces
from beamroom.channels.physical.silhouettes import MISSED, SILHOUETTE, Leg, chords, outline
from beamroom.channels.physical.slabs import Field, Vector, after_surface, coefficients, dot, scaled, stepped, strength
from beamroom.numeric.compiling import numba_callable, numba_inner_loop

SHARP, NEAR_EDGES, ALL_EDGES = range(3)  # which edges soften a shadow
_TOO_WEAK = -1  # in place of a count


class Workspace(NamedTuple):
    silhouettes: np.ndarray
    scratch: np.ndarray


@numba_callable
def workspace_for(surfaces: Surfaces) -> Workspace:
    count = len(surfaces.blockers) + 1
    return Workspace(np.empty(count, SILHOUETTE), np.empty((SCRATCH_ROWS, 2 * count + 2)))


@numba_inner_loop
def near_reach_m(leg: Leg) -> float:
    """How far to one side an edge can be, and still shade the leg."""
    return NEAR_NU / (2 * leg.beside)


@numba_inner_loop
def _gather(surfaces: Surfaces, leg: Leg, edges: int, least: float, silhouettes: np.ndarray) -> int:
    """Outline the blockers that matter, and count them. Give up once under the amplitude `least` can pass."""
    reach_m = 0.0 if edges == SHARP else near_reach_m(leg) if edges == NEAR_EDGES else np.inf
    middle_x, middle_y = leg.start[0] + leg.heading_x * leg.run_m / 2, leg.start[1] + leg.heading_y * leg.run_m / 2
    count, most = 0, 1.0
    for c in range(len(surfaces.clusters)):
        cluster = surfaces.clusters[c]
        x, y = cluster["x"] - middle_x, cluster["y"] - middle_y
        beside_m = cluster["half_x"] * abs(leg.heading_y) + cluster["half_y"] * abs(leg.heading_x) + reach_m
        along_m = cluster["half_x"] * abs(leg.heading_x) + cluster["half_y"] * abs(leg.heading_y) + leg.run_m / 2
        if (abs(y * leg.heading_x - x * leg.heading_y) > beside_m) | (
            abs(x * leg.heading_x + y * leg.heading_y) > along_m
        ):
            continue
        for b in range(cluster["first"], cluster["end"]):
            silhouette = silhouettes[count]
            if not outline(leg, surfaces.blockers[b], surfaces.posts, reach_m, silhouette):
                continue
            # How far the leg is inside the silhouette's nearest edge.
            depth = min(silhouette["left"], -silhouette["right"], silhouette["high"], -silhouette["low"])
            is_met = silhouette["met_at"] != MISSED
            if not (is_met or (edges == NEAR_EDGES and depth > -NEAR_NU) or edges == ALL_EDGES):
                continue
            silhouette["blocker"] = b
            count += 1
            if edges == SHARP or depth > NEAR_NU:
                most *= surfaces.blockers[b]["most"]
                if most < least:
                    return _TOO_WEAK
    return count


@numba_inner_loop
def _through_face(field: Field, leg: Leg, blocker: np.void, normal: Vector) -> Field:
    cosine = abs(dot(leg.direction, normal))
    te, tm = coefficients(blocker["permittivity"], blocker["phase_depth"], cosine, False)
    return after_surface(field, leg.direction, leg.direction, normal, te, tm)


@numba_inner_loop
def _through(field: Field, leg: Leg, blocker: np.void) -> Field:
    """The field behind a blocker, whether or not the leg meets it."""
    if blocker["through"] != FROM_SLAB:
        return scaled(field, blocker["through"])
    normals = (
        (blocker["along_x"], blocker["along_y"], 0.0),
        (-blocker["along_y"], blocker["along_x"], 0.0),
        (0.0, 0.0, 1.0),
    )
    entry = leaving = 1
    is_entered, is_left = True, False
    if blocker["half_width"] > 0:
        spans = chords(leg, blocker)
        for axis in (0, 2):
            entry = axis if spans[axis][0] > spans[entry][0] else entry
            leaving = axis if spans[axis][1] < spans[leaving][1] else leaving
        is_entered, is_left = spans[entry][0] > 0, spans[leaving][1] < 1
    for axis, is_crossed in ((entry, is_entered), (leaving, is_left)):
        if is_crossed:
            field = _through_face(field, leg, blocker, normals[axis])
    return field


@numba_inner_loop
def _along_the_line(field: Field, leg: Leg, blockers: np.ndarray, silhouettes: np.ndarray, count: int) -> Field:
    """The field after the blockers that the leg meets, in order. Each silhouette is told what passes through it."""
    for i in range(count):
        first = i
        for j in range(i + 1, count):
            if silhouettes[j]["met_at"] < silhouettes[first]["met_at"]:
                first = j
        silhouettes[count] = silhouettes[i]
        silhouettes[i] = silhouettes[first]
        silhouettes[first] = silhouettes[count]
    passed = field
    for i in range(count):
        silhouette = silhouettes[i]
        is_met = silhouette["met_at"] != MISSED and strength(passed) > 0
        before = passed if is_met else field
        after = _through(before, leg, blockers[silhouette["blocker"]])
        silhouette["through"] = strength(after) / strength(before)
        if is_met:
            passed = after
    return passed


@numba_inner_loop
def passage(surfaces: Surfaces, leg: Leg, field: Field, edges: int, least: float, workspace: Workspace) -> Field:
    """The field at the leg's end. It may be given as zero where under the fraction `least` of it would be left."""
    silhouettes, scratch = workspace
    count = _gather(surfaces, leg, min(edges, NEAR_EDGES), least, silhouettes)
    if count <= 0:
        return field if count == 0 else scaled(field, 0.0)
    passed = _along_the_line(field, leg, surfaces.blockers, silhouettes, count)
    if edges == SHARP:
        return passed

    amplitude = mean_passing(silhouettes, count, False, 0.0, scratch)
    if edges == ALL_EDGES:
        count = _gather(surfaces, leg, ALL_EDGES, 0.0, silhouettes)
        for i in range(count):
            blocker = surfaces.blockers[silhouettes[i]["blocker"]]
            silhouettes[i]["through"] = strength(_through(field, leg, blocker)) / strength(field)
        amplitude = max(amplitude, mean_passing(silhouettes, count, True, amplitude, scratch))
    # The field has the phase and polarisation of what goes through, unless most of it comes round an edge.
    straight = strength(passed) / strength(field)
    return scaled(passed, amplitude / straight) if straight > amplitude / 2 else scaled(field, amplitude)


@numba_inner_loop
def lifted(point: Vector, blockers: np.ndarray) -> Vector:
    """The point, moved just clear of any surface that it is on. From the outline, that is into the room."""
    for b in range(len(blockers)):
        blocker = blockers[b]
        along = blocker["along_x"], blocker["along_y"], 0.0
        leftwards = -blocker["along_y"], blocker["along_x"], 0.0
        offset = point[0] - blocker["x"], point[1] - blocker["y"], 0.0
        left_m, along_m = dot(offset, leftwards), dot(offset, along)
        beside_m = abs(left_m) - blocker["half_width"]
        beyond_m = abs(along_m) - blocker["half_length"]
        over_m, under_m = point[2] - blocker["top"], blocker["bottom"] - point[2]
        gap_m = max(beside_m, beyond_m, over_m, under_m)
        if abs(gap_m) >= LIFT_M:
            continue
        if blocker["is_outer"]:  # the room is on its right
            point = stepped(point, leftwards, -LIFT_M - left_m)
        elif gap_m == beside_m or blocker["half_width"] == 0:
            point = stepped(point, leftwards, math.copysign(LIFT_M - beside_m, left_m))
        elif gap_m == beyond_m:
            point = stepped(point, along, math.copysign(LIFT_M - gap_m, along_m))
        else:
            point = stepped(point, (0.0, 0.0, 1.0 if gap_m == over_m else -1.0), LIFT_M - gap_m)
    return point

"""Putting a panel on a wall, on the ceiling, or where it is dragged."""

import math
from collections.abc import Sequence

import numpy as np

from beamroom.geometry import UP, Wall, mount_facing
from beamroom.geometry.cuboid import UNIT_SQUARE
from beamroom.geometry.fitting import face_offset_m, fit_on_face, fit_on_plan
from beamroom.geometry.wall import Vector
from beamroom.scenario.mounting import DOWN, HANGING_M, MOUNTED_M
from beamroom.scenario.schema import Scenario
from beamroom.scenario.sections import Panel
from beamroom.scenario.solids import solids_of

_STEEP_DEG = -45.0  # an aimed panel by the ceiling that faces further down hangs from it
_CLEAR_M = 0.01
_TIE_M = 1e-5
_DECIMALS = 6


def _spread(scenario: Scenario, panel: Panel, facing_deg: Sequence[float]) -> np.ndarray:
    """A panel's corners (4, 3) about its centre."""
    return mount_facing((0, 0, 0), facing_deg).corners(*scenario.panel_size_m(panel))


def _reach_m(scenario: Scenario, panel: Panel, wall: Wall) -> Vector:
    """How far from its centre a panel reaches along a wall, towards it, and up."""
    if panel.facing_deg is None:
        width, height = scenario.panel_size_m(panel)
        return width / 2, 0.0, height / 2
    spread = _spread(scenario, panel, panel.facing_deg)
    along, towards, up = (spread @ np.array([wall.right, wall.normal, UP]).T).max(0).tolist()
    return along, towards, up


def _carrying_wall(scenario: Scenario, panel: Panel) -> Wall | None:
    """The wall that an aimed panel is fixed to, if it is by one and does not face it."""
    number, gap_m = scenario.geometry.nearest(panel.position_m)
    wall = scenario.geometry.facing(number, panel.position_m)
    is_near = gap_m <= _reach_m(scenario, panel, wall)[1] + MOUNTED_M
    return wall if is_near and scenario.panel_mount(panel).normal @ wall.normal > -_TIE_M else None


def _turned(panel: Panel, carrier: Wall | None, wall: Wall) -> Panel:
    """The panel as it is aimed on `wall`: at the same angle as to its `carrier`, or without one, flat."""
    if panel.facing_deg is None or carrier is None:
        return panel.model_copy(update={"facing_deg": None})
    azimuth, elevation = panel.facing_deg
    if turn := round(wall.azimuth_deg - carrier.azimuth_deg, _DECIMALS):
        azimuth = round(math.remainder(azimuth + turn, 360), _DECIMALS)
    return panel.model_copy(update={"facing_deg": (azimuth, elevation)})


def _within_outline(scenario: Scenario, panel: Panel) -> Panel:
    """Bring in a panel that pokes through a neighbouring wall. If nothing helps, the scenario's check names it."""
    corners = scenario.panel_mount(panel).corners(*scenario.panel_size_m(panel))
    if scenario.geometry.covers(corners).all() or not scenario.radio.listing.is_to_scale:
        return panel
    place = fit_on_plan(scenario.geometry, (corners - panel.position_m)[:, :2], panel.position_m)
    return panel if place is None else panel.model_copy(update={"position_m": (*place, panel.position_m[2])})


def on_a_wall(scenario: Scenario, panel: Panel, point: Sequence[float]) -> Panel:
    """The panel at the nearest place where all of it is on bare wall, on the point's side of a partition.

    One that fits on no wall, as in a round room of short facets, goes before the middle of the nearest.
    """
    geometry = scenario.geometry
    solids = solids_of(scenario)
    carrier = _carrying_wall(scenario, panel) if panel.facing_deg else None
    point = [round(point[0], 3), round(point[1], 3), min(max(round(point[2], 3), 0), geometry.height_m)]
    nearest, _ = geometry.nearest(point)
    gaps_m = geometry.gaps_m(point)
    gaps_m[nearest] = -1  # first among equals
    best, least_m = None, math.inf
    for number in np.argsort(gaps_m, kind="stable").tolist():
        if gaps_m[number] >= least_m:
            break
        wall = geometry.facing(number, point)
        turned = _turned(panel, carrier, wall)
        reach_m = _reach_m(scenario, turned, wall)
        place = fit_on_face(solids, number, wall, reach_m, point)
        # An aimed panel's stand-off is no part of the way to its wall.
        if place and (way_m := math.dist(place - reach_m[1] * np.array(wall.normal), point)) < least_m - _TIE_M:
            best, least_m = turned.model_copy(update={"position_m": place}), way_m
    if best is None:
        wall = geometry.facing(nearest, point)
        level_m = geometry.clamped(point, (0, 0, scenario.panel_size_m(panel)[1] / 2))[2]
        middle = wall.point_at(wall.length_m / 2, face_offset_m(geometry, nearest))
        best = panel.model_copy(update={"position_m": (*middle, level_m), "facing_deg": None})
    return _within_outline(scenario, best)


def in_the_open(scenario: Scenario, panel: Panel, point: Sequence[float]) -> Panel:
    """The panel at the nearest place that is clear of walls and solids, facing as it is aimed, or else down."""
    geometry = scenario.geometry
    solids = solids_of(scenario)
    reach_m = _spread(scenario, panel, panel.facing_deg or DOWN).max(0)
    point = [round(value, 3) for value in point]
    level_m = geometry.clamped(point, (0, 0, float(reach_m[2])))[2]
    # One that is not aimed faces down only while the ceiling is nearer than any wall.
    drop_m = 0.0 if panel.facing_deg else geometry.height_m - level_m
    outline = 2 * UNIT_SQUARE * (np.maximum(reach_m[:2], drop_m) + _CLEAR_M)
    span_m = max(reach_m[2], drop_m) + _CLEAR_M
    is_level = (solids.bottoms_m < level_m + span_m) & (solids.tops_m > level_m - span_m)
    place = fit_on_plan(geometry, outline, point, solids.corners[is_level])
    if place is None:
        return on_a_wall(scenario, panel, point)
    return panel.model_copy(update={"position_m": (*place, level_m)})


def hangs(scenario: Scenario, panel: Panel) -> bool:
    """Whether a panel hangs from the ceiling."""
    geometry = scenario.geometry
    elevation = scenario.facing_of(panel)[1]
    return elevation <= _STEEP_DEG and geometry.height_m - panel.position_m[2] < HANGING_M


def dragged(scenario: Scenario, panel: Panel, point: Sequence[float]) -> Panel:
    """The panel, moved towards a point.

    One on the ceiling stays there unless the point is lower. An aimed one that stands free stays free, and keeps its
    aim. Any other goes to a wall, and if it is aimed, it turns as the wall does.
    """
    stays_up = hangs(scenario, panel) and scenario.geometry.height_m - point[2] < HANGING_M
    stands_free = panel.facing_deg is not None and _carrying_wall(scenario, panel) is None
    return in_the_open(scenario, panel, point) if stays_up or stands_free else on_a_wall(scenario, panel, point)

"""Which panels overlap.

Panels cast no shadows in either channel model, so two on one spot would each reflect the same power in full.
"""

import math
from itertools import combinations

import numpy as np
import shapely

from beamroom.common.errors import InputError
from beamroom.geometry import Mount
from beamroom.scenario.schema import Scenario
from beamroom.scenario.sections import Panel

_TOUCHING_M = 1e-4  # typed positions are rounded, so edges that cross by less than this only touch
_LEAST_GAP_M = 0.25  # between parallel panels, however small they are
_NEARLY_PARALLEL = math.cos(math.radians(30))
_MOST_NAMED = 6  # pairs in a message


def _cover(first: Mount, corners: np.ndarray) -> bool:
    """Whether two rectangles (2, 4, 3) overlap as seen from the front of the first."""
    shapes = shapely.polygons(corners @ np.transpose((first.right, first.up)))
    return bool(shapely.intersects(*shapely.buffer(shapes, -_TOUCHING_M / 2)))


def _cross(first: Mount, second: Mount, corners: np.ndarray) -> bool:
    """Whether two rectangles (2, 4, 3) pass through each other: no axis separates them."""
    pairs = np.cross(np.array([[first.right], [first.up]]), (second.right, second.up)).reshape(-1, 3)
    lengths = np.linalg.norm(pairs, axis=1, keepdims=True)
    is_axis = lengths[:, 0] > _TOUCHING_M
    one, other = corners @ np.vstack((first.normal, second.normal, pairs[is_axis] / lengths[is_axis])).T
    return bool((np.minimum(one.max(0) - other.min(0), other.max(0) - one.min(0)) > _TOUCHING_M).all())


def panels_overlap(scenario: Scenario, first: Panel, second: Panel) -> bool:
    """Whether two panels cover or cross each other in this room. They need not be the scenario's own.

    One also covers another from in front, until the gap is as long as the longest side of either. Back to back, as on
    the two faces of a partition, they do not.
    """
    sizes = scenario.panel_size_m(first), scenario.panel_size_m(second)
    longest_m = max(_LEAST_GAP_M, *sizes[0], *sizes[1])
    if math.dist(first.position_m, second.position_m) > 2 * longest_m:
        return False
    one, other = scenario.panel_mount(first), scenario.panel_mount(second)
    corners = np.array([one.corners(*sizes[0]), other.corners(*sizes[1])])
    alignment = one.normal @ other.normal
    if abs(alignment) < _NEARLY_PARALLEL:
        return _cross(one, other, corners)
    ahead_m = (other.centre - one.centre) @ one.normal
    if alignment > 0:
        return abs(ahead_m) < longest_m - _TOUCHING_M and _cover(one, corners)
    return _TOUCHING_M < ahead_m < _LEAST_GAP_M - _TOUCHING_M and _cover(one, corners)


def overlapping_panels(scenario: Scenario) -> list[tuple[int, int]]:
    """The pairs of panels that overlap, numbered from 0."""
    pairs = combinations(enumerate(scenario.irs), 2)
    return [(i, j) for (i, first), (j, second) in pairs if panels_overlap(scenario, first, second)]


def overlap_notes(scenario: Scenario) -> list[str]:
    """A note that names the overlapping panels, if there are any."""
    pairs = overlapping_panels(scenario)
    if not pairs:
        return []
    named = [f"IRS {i + 1} and IRS {j + 1}" for i, j in pairs[:_MOST_NAMED]]
    if len(pairs) > _MOST_NAMED:
        named.append("and more")
    return [f"Panels overlap, which would count the same power twice: {'; '.join(named)}. Move or delete one of each."]


def refuse_overlap(scenario: Scenario) -> None:
    """Raise an InputError if any panels overlap."""
    if notes := overlap_notes(scenario):
        raise InputError(notes[0])

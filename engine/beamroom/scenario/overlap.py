"""Which panels overlap.

Panels cast no shadows in either channel model, so two on one spot would each reflect the same power in full.
"""

from itertools import combinations

from beamroom.common.errors import InputError
from beamroom.geometry import Wall
from beamroom.scenario.schema import Scenario
from beamroom.scenario.sections import Panel

_TOUCHING_M = 1e-4  # typed positions are rounded, so edges that cross by less than this only touch
_LEAST_GAP_M = 0.25  # between parallel panels, however small they are
_MOST_NAMED = 6  # pairs in a message


def _extent_m(scenario: Scenario, panel: Panel, wall: Wall) -> list[float]:
    """A panel's size along x, y and z. It has no thickness."""
    width, height = scenario.panel_size_m(panel)
    extent = [width, width, height]
    extent[wall.axis] = 0.0
    return extent


def panels_overlap(scenario: Scenario, first: Panel, second: Panel) -> bool:
    """Whether two panels cover or cross each other in this room. They need not be the scenario's own.

    One also covers another from in front, until the gap is as long as the longest side of either.
    """
    geometry = scenario.geometry
    first_wall = geometry.nearest_wall(first.position_m)
    second_wall = geometry.nearest_wall(second.position_m)
    first_extent = _extent_m(scenario, first, first_wall)
    second_extent = _extent_m(scenario, second, second_wall)
    least_apart = [(a + b) / 2 for a, b in zip(first_extent, second_extent, strict=True)]
    if first_wall == second_wall:
        least_apart[first_wall.axis] = max(_LEAST_GAP_M, *first_extent, *second_extent)
    elif first_wall.axis == second_wall.axis:
        least_apart[first_wall.axis] = _LEAST_GAP_M
    return all(
        abs(a - b) < least - _TOUCHING_M
        for a, b, least in zip(first.position_m, second.position_m, least_apart, strict=True)
    )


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

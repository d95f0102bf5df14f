"""What stands in the way of a straight path, in words."""

import math
from collections import Counter

import numpy as np
import shapely

from beamroom.common.errors import counted
from beamroom.geometry.room import ON_THE_OUTLINE_M
from beamroom.scenario import Scenario
from beamroom.scenario.solids import solid_name, solids_of

_BODY_REACH_M = 0.3  # from a headset: sideways to the shoulders, and up past the crown
_SHORTEST_M = 1e-9  # stands for 0 in a division


def _parts_of_building(scenario: Scenario, solids: list[int]) -> list[str]:
    """A lone partition is named, and the rest are counted."""
    every = solids_of(scenario)
    pieces = {solid: piece for solid in solids if (piece := every.piece(solid))}
    partitions = sorted({solid_name(every, solid) for solid, piece in pieces.items() if piece.opening is None})
    openings = {piece.opening for piece in pieces.values()} - {None}
    kinds = Counter(opening.kind for number, opening in enumerate(scenario.openings) if number in openings)
    names = partitions if len(partitions) < 2 else [counted(len(partitions), "partition")]
    return names + [f"a {kind}" if count == 1 else counted(count, kind) for kind, count in sorted(kinds.items())]


def _meets_a_body(start: np.ndarray, end: np.ndarray, heads: np.ndarray, margin_m: float) -> bool:
    step = end - start
    fractions = (heads - start)[:, :2] @ step[:2] / max(step[:2] @ step[:2], _SHORTEST_M**2)
    offsets = start + fractions.clip(0, 1)[:, None] * step - heads
    return bool((np.maximum(np.hypot(*offsets.T[:2]), offsets[:, 2]) < _BODY_REACH_M + margin_m).any())


def _met(scenario: Scenario, start: np.ndarray, end: np.ndarray, margin_m: float) -> list[str]:
    """The walls and obstacles on a line, or within a margin of it."""
    geometry = scenario.geometry
    solids = solids_of(scenario)
    crossed = solids.crossed(start, end, margin_m) if margin_m else solids.crossed(start, end)
    line = shapely.LineString((start[:2], end[:2]))
    # Only a corner that juts into the room can be in the way.
    recesses = geometry.polygon.convex_hull.difference(geometry.polygon).buffer(-ON_THE_OUTLINE_M)
    names = ["the room's walls"] if shapely.dwithin(recesses, line, margin_m) else []
    names += _parts_of_building(scenario, crossed)
    return names + ["obstacles"] * any(solid < len(scenario.obstacles) for solid in crossed)


def blockers_between(scenario: Scenario, start: np.ndarray, end: np.ndarray, bystanders: np.ndarray) -> list[str]:
    """What a path passes through or, failing that, what is in its first Fresnel zone. `bystanders` are (M, 3) heads."""
    length_m = math.dist(start, end)
    fresnel_m = math.sqrt(scenario.radio.wavelength_m * length_m) / 2
    for margin_m in (0.0, fresnel_m):
        trim = (end - start) * min(2 * margin_m / max(length_m, _SHORTEST_M), 0.5)  # the zone narrows at its ends
        names = _met(scenario, start + trim, end - trim, margin_m)
        if _meets_a_body(start, end, bystanders, margin_m):
            names.append("other people")
        if names:
            return names
    return []

"""Obstacles as the tracer takes them: those that together make one box are one box."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from beamroom.geometry import Cuboid, Slab
from beamroom.scenario import Obstacle

TOUCHING_M = 0.005  # a smaller gap is taken for a rounded number, and is sealed
_SAME_DIGITS = 3  # of metres and degrees


class Solid(NamedTuple):
    cuboid: Cuboid
    slab: Slab
    fixed_loss_db: float | None


Span = tuple[float, float]


def _joined(boxes: list[list[Span]], axis: int) -> list[list[Span]]:
    """Boxes, as spans along three axes, with those joined that have one cross-section and meet along `axis`."""
    by_section: dict[tuple[float, ...], list[list[Span]]] = defaultdict(list)
    for box in sorted(boxes, key=lambda box: box[axis]):
        section = tuple(round(end, _SAME_DIGITS) for other in range(3) if other != axis for end in box[other])
        row = by_section[section]
        if row and box[axis][0] <= row[-1][axis][1] + TOUCHING_M:
            row[-1][axis] = row[-1][axis][0], max(row[-1][axis][1], box[axis][1])
        else:
            row.append(box)
    return [box for row in by_section.values() for box in row]


def joined_solids(obstacles: Sequence[Obstacle]) -> list[Solid]:
    """Without the joining, a ray that crosses a seam would lose twice what one piece takes."""
    alike = defaultdict(list)
    for obstacle in obstacles:
        quarters, angle_deg = divmod(round(obstacle.angle_deg, _SAME_DIGITS), 90)
        length, width, height = obstacle.size_m
        size = (width, length, height) if quarters % 2 else (length, width, height)
        centre = Cuboid(obstacle.centre_m, size, angle_deg).axes @ obstacle.centre_m
        box = [(middle - side / 2, middle + side / 2) for middle, side in zip(centre.tolist(), size, strict=True)]
        alike[angle_deg, obstacle.slab, obstacle.fixed_loss_db].append(box)
    solids = []
    for (angle_deg, slab, fixed_loss_db), boxes in alike.items():
        axes = Cuboid((0, 0, 0), (1, 1, 1), angle_deg).axes
        for box in _joined(_joined(_joined(boxes, 2), 0), 1):
            low, high = np.transpose(box)
            cuboid = Cuboid(tuple(((low + high) / 2 @ axes).tolist()), tuple((high - low).tolist()), angle_deg)
            solids.append(Solid(cuboid, slab, fixed_loss_db))
    return solids

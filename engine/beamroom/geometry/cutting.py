"""Cutting doors and windows out of a wall."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from beamroom.geometry.wall import Wall

_SLIVER_M = 1e-6


def _stops(low: float, high: float, between: list[float]) -> list[float]:
    return [low, *sorted({each for each in between if low + _SLIVER_M < each < high - _SLIVER_M}), high]


def cut(wall: Wall, openings: Mapping[int, Wall]) -> Iterator[tuple[Wall, int | None]]:
    """The rectangles that make up a wall, each with the number of the opening that it is, if any.

    They do not overlap, and where openings do, the last one counts.
    """
    spans = {n: sorted(map(wall.along_m, (opening.left_m, opening.right_m))) for n, opening in openings.items()}
    for start, end in pairwise(_stops(0.0, wall.length_m, [each for span in spans.values() for each in span])):
        here = {n: openings[n] for n, (first, last) in spans.items() if first < (start + end) / 2 < last}
        levels = [level for opening in here.values() for level in (opening.bottom_m, opening.top_m)]
        for bottom, top in pairwise(_stops(wall.bottom_m, wall.top_m, levels)):
            middle = (bottom + top) / 2
            number = max((n for n, opening in here.items() if opening.bottom_m < middle < opening.top_m), default=None)
            slab = wall.slab if number is None else openings[number].slab
            yield Wall(wall.point_at(start), wall.point_at(end), bottom, top, slab), number

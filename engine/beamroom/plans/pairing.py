"""Making one wall of the parallel lines that are its faces."""

from typing import NamedTuple

import numpy as np

from beamroom.common.progress import checkpoint
from beamroom.plans.cleaning import SHORTEST_M, merged_in_line
from beamroom.plans.lines import TooDense, Walls, cross, directions, lengths, neighbour_lists, neighbours, to_the_left

THICKEST_M = 0.62  # two feet. The narrowest doors and passages are a little wider.
_ROUNDS = 4  # each halves the number of lines across a wall
_PARALLEL = np.cos(np.radians(12))  # the chords of a curved wall's two faces differ by some degrees
_TAPER_M = 0.04  # a wall may be this much thicker at one end, or a third of its thickness
_LEAF_M = 0.06  # a pair that is thinner may be only a coat of plaster
_WIDEST_CAVITY_M = 0.15
_BEND = (np.cos(np.radians(35)), np.cos(np.radians(1)))
_STUBBIEST = 0.4  # the length of a nib, over its thickness
_MOST_PAIRS = 300_000

Span = tuple[float, float]


class _Pair(NamedTuple):
    """Two walls that face each other. Places are measured along the first, from its start."""

    first: int
    second: int
    second_start: float  # the places of the second's ends
    second_end: float
    offset_at_start: float  # how far those are to the left of the first
    offset_at_end: float


def _share_an_end(lines: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    return np.linalg.norm(lines[pairs[0], :, None] - lines[pairs[1], None], axis=-1).min(axis=(1, 2)) < SHORTEST_M


def _are_capped(lines: np.ndarray, corners: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Whether one line makes a corner with both."""
    meeting = neighbour_lists(lines, (corners[0], corners[1]))
    return np.array([not set(meeting[a]).isdisjoint(meeting[b]) for a, b in zip(first, second, strict=True)], bool)


def _pairs(walls: Walls) -> list[_Pair]:
    """The walls that could be two sides of one, the closest first."""
    lines, thickness = walls.lines, walls.thickness_m
    along, length = directions(lines), lengths(lines)
    near = np.array(neighbours(lines, THICKEST_M))
    cosines = np.abs((along[near[0]] * along[near[1]]).sum(axis=1))
    touch = _share_an_end(lines, near)
    is_chord = np.isin(np.arange(len(walls)), near[:, touch & (cosines > _BEND[0]) & (cosines < _BEND[1])])
    corners = near[:, touch & (cosines <= _BEND[0])]
    near = near[:, cosines > _PARALLEL]
    first, second = np.where(length[near[0]] >= length[near[1]], near, near[::-1])
    relative = lines[second] - lines[first, :1]
    places = (relative * along[first, None]).sum(axis=-1)
    offsets = cross(along[first, None], relative)

    shared = np.clip(places, 0, length[first, None])
    overlap = np.ptp(shared, axis=1)
    shared_offsets = offsets[:, :1] + (shared - places[:, :1]) * np.diff(offsets) / np.diff(places)
    offset = shared_offsets.mean(axis=1)
    halves = (thickness[first] + thickness[second]) / 2
    gap = np.abs(offset) - halves
    fits = (overlap >= SHORTEST_M) & (np.abs(offset) + halves <= THICKEST_M)
    fits &= np.ptp(shared_offsets, axis=1) <= np.maximum(_TAPER_M, np.abs(offset) / 3)
    fits &= (np.minimum(thickness[first], thickness[second]) < _LEAF_M) | (gap <= _WIDEST_CAVITY_M)

    # A wall is longer than it is thick, which tells its faces from the caps on each side of a gap. A short stretch
    # counts too, if it is capped, if it is part of a curve, or if the long face has another partner just as far away.
    is_long = overlap >= np.abs(offset) - SHORTEST_M / 2
    is_stubby = fits & ~is_long & (overlap >= _STUBBIEST * np.abs(offset))
    is_long[is_stubby] = _are_capped(lines, corners, first[is_stubby], second[is_stubby])
    stretch = first * 1000 + np.round(offset / SHORTEST_M).astype(int)
    fits &= is_long | (is_chord[first] & is_chord[second]) | np.isin(stretch, stretch[fits & is_long])
    if fits.sum() > _MOST_PAIRS:
        raise TooDense
    order = np.flatnonzero(fits)[np.lexsort((-overlap[fits], np.round(gap[fits], 3)))]
    columns = (first, second, *places.T, *offsets.T)
    return [_Pair(*row) for row in zip(*(column[order].tolist() for column in columns), strict=True)]


def _without(spans: list[Span], start: float, end: float) -> list[Span]:
    rest = [piece for low, high in spans for piece in ((low, min(high, start)), (max(low, end), high))]
    return [(low, high) for low, high in rest if high > low]


class _Pairing:
    """One round. Each stretch of a wall goes to the closest partner that is still free there."""

    def __init__(self, walls: Walls) -> None:
        self._walls = walls
        self._lengths = lengths(walls.lines)
        self._along = directions(walls.lines)
        self._free: list[list[Span]] = [[(0.0, 1.0)] for _ in range(len(walls))]  # as fractions of each wall
        self.made: list[tuple[np.ndarray, float, str]] = []

    def join(self, pair: _Pair) -> None:
        length = self._lengths[pair.first]
        run = pair.second_end - pair.second_start
        own = [(low * length, high * length) for low, high in self._free[pair.first]]
        other = [sorted(pair.second_start + run * end for end in span) for span in self._free[pair.second]]
        for start, end in [(max(a[0], b[0]), min(a[1], b[1])) for a in own for b in other]:
            if end - start >= SHORTEST_M:
                fractions = [(place - pair.second_start) / run for place in (start, end)]
                self._free[pair.first] = _without(self._free[pair.first], start / length, end / length)
                self._free[pair.second] = _without(self._free[pair.second], *sorted(fractions))
                self._make(pair, np.array([start, end]), np.array(fractions))

    def _make(self, pair: _Pair, places: np.ndarray, fractions: np.ndarray) -> None:
        walls = self._walls
        offsets = pair.offset_at_start + fractions * (pair.offset_at_end - pair.offset_at_start)
        own_half, other_half = walls.thickness_m[pair.first] / 2, walls.thickness_m[pair.second] / 2
        left, right = np.maximum(own_half, offsets + other_half), np.minimum(-own_half, offsets - other_half)
        along = self._along[pair.first]
        line = walls.lines[pair.first, 0] + places[:, None] * along + (left + right)[:, None] / 2 * to_the_left(along)
        self.made.append((line, (left - right).mean(), walls.material[pair.first] or walls.material[pair.second]))

    def result(self) -> Walls:
        owners = np.array([number for number, spans in enumerate(self._free) for _ in spans], int)
        fractions = np.reshape([span for spans in self._free for span in spans], (-1, 2, 1))
        rest = self._walls[owners]
        rest = rest.along(rest.lines[:, :1] + fractions * np.diff(rest.lines, axis=1))
        made = Walls(*map(np.array, zip(*self.made, strict=True)))
        return Walls.together([made, rest[lengths(rest.lines) >= SHORTEST_M]])


def paired(walls: Walls) -> Walls:
    """Walls on the centre lines between faces, with the single lines that are left."""
    for _ in range(_ROUNDS):
        pairing = _Pairing(walls)
        for pair in _pairs(walls):
            checkpoint()
            pairing.join(pair)
        if not pairing.made:
            break
        walls = merged_in_line(pairing.result())
    return walls

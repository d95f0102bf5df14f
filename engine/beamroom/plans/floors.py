"""Telling apart the plans that stand side by side in a drawing, and stray lines far from them. Any unit will do."""

from itertools import pairwise

import numpy as np

from beamroom.plans.lines import extent, lengths

_NARROWEST_GAP = 0.04  # between two plans, as a fraction of their size along it
_SMALLEST_SHARE = 0.03  # of the length of all the lines, for a plan of its own
_WALLED_SHARE = 0.6  # of the side that a plan turns to its neighbour
_WIDE_GAP = 0.25  # across a narrower one, a plan must have a wall right at its edge
_FACADE_DEPTH = 0.03
_FACADE_SHARE = 0.25
_MOST_CUTS = 100
_STRAY_SHARE = 0.02
_STRAY_GAP = 2.0  # times the size of the rest


def _gaps(lines: np.ndarray, axis: int) -> np.ndarray:
    """The stretches (n, 2) of an axis that no line covers."""
    spans = np.sort(lines[:, :, axis], axis=1)
    spans = spans[spans[:, 0].argsort()]
    gaps = np.stack([np.maximum.accumulate(spans[:-1, 1]), spans[1:, 0]], axis=1)
    return gaps[gaps[:, 1] > gaps[:, 0]]


def strays(lines: np.ndarray) -> np.ndarray:
    """Which lines are a few, far from all the rest, as is a mark that was left at the origin."""
    weights = lengths(lines)
    middles = lines.mean(axis=1)
    low, high = np.quantile(middles, [_STRAY_SHARE, 1 - _STRAY_SHARE], axis=0, weights=weights, method="inverted_cdf")
    size = extent(lines[((middles >= low) & (middles <= high)).all(axis=1)]).max()
    is_stray = np.zeros(len(lines), bool)
    for axis in (0, 1):
        gaps = _gaps(lines, axis)
        for start, end in gaps[gaps[:, 1] - gaps[:, 0] > _STRAY_GAP * size]:
            if end <= low[axis]:
                is_stray |= middles[:, axis] <= start
            elif start >= high[axis]:
                is_stray |= middles[:, axis] >= end
    return is_stray


def _is_walled(lines: np.ndarray, axis: int, side: int, gap: float) -> bool:
    """Whether a plan is closed on this side, 1 or -1. Half of a plan, cut through a row of doors, is open there."""
    places = side * lines[:, :, axis]
    size = extent(lines)

    def covered(depth: float) -> float:
        near = lines[places.mean(axis=1) >= places.max() - depth * size[axis]]
        return extent(near)[1 - axis] - np.diff(_gaps(near, 1 - axis)).sum() if len(near) else 0

    has_facade = gap > _WIDE_GAP * size.min() or covered(_FACADE_DEPTH) > _FACADE_SHARE * size[1 - axis]
    return bool(has_facade and covered(0.49) > _WALLED_SHARE * size[1 - axis])


def _split(lines: np.ndarray, members: np.ndarray, axis: int, least_length: float) -> list[np.ndarray]:
    own = lines[members]
    places = own[:, :, axis].mean(axis=1)
    gaps = _gaps(own, axis)
    candidates = gaps[gaps[:, 1] - gaps[:, 0] > _NARROWEST_GAP * extent(own).min()][:_MOST_CUTS]
    cuts = [-np.inf]
    for low, high in candidates:
        cut, gap = (low + high) / 2, high - low
        before, after = own[(places > cuts[-1]) & (places < cut)], own[places > cut]
        is_large = min(lengths(before).sum(), lengths(after).sum()) >= least_length
        if is_large and _is_walled(before, axis, 1, gap) and _is_walled(after, axis, -1, gap):
            cuts.append(cut)
    return [members[(places > start) & (places < end)] for start, end in pairwise([*cuts, np.inf])]


def floors(lines: np.ndarray) -> list[np.ndarray]:
    """The numbers of each separate plan's lines, in reading order: by rows from the top, and left to right."""
    least_length = _SMALLEST_SHARE * lengths(lines).sum()
    rows = _split(lines, np.arange(len(lines)), 1, least_length)
    columns = [column for row in reversed(rows) for column in _split(lines, row, 0, least_length)]
    return [plan for column in columns for plan in reversed(_split(lines, column, 1, least_length))]

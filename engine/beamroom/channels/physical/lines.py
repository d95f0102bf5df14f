"""Finding the walls that are in line, which share one mirror."""

import numpy as np

from beamroom.channels.physical.records import LIFT_M, NONE
from beamroom.numeric.compiling import numba_entry_point

_IN_LINE_M = 0.9 * LIFT_M


@numba_entry_point
def leaders_of(ends: np.ndarray, longest_first: np.ndarray) -> np.ndarray:
    """For each segment (S, 4), the longest one on whose line both its ends lie."""
    leaders = np.full(len(ends), NONE)
    for leader in longest_first:
        if leaders[leader] != NONE:
            continue
        x, y = ends[leader, 0], ends[leader, 1]
        run_x, run_y = ends[leader, 2] - x, ends[leader, 3] - y
        most = _IN_LINE_M * (run_x**2 + run_y**2) ** 0.5
        for other in range(len(ends)):
            first = (ends[other, 0] - x) * run_y - (ends[other, 1] - y) * run_x
            second = (ends[other, 2] - x) * run_y - (ends[other, 3] - y) * run_x
            if max(abs(first), abs(second)) <= most and leaders[other] == NONE:
                leaders[other] = leader
    return leaders

"""Soft shadows: the amplitude that passes a set of silhouettes.

It is the mean over both Fresnel parameters of the product of what each blocker lets through, under one of two weights.

    near:  even for |nu| < 0.78, beyond which an edge takes nothing (ITU-R P.526, section 4.1)
    far:   the knife edge of 3GPP TR 38.901 (7.6.4.2, model B), atan(pi^1.5 nu / 4) / pi, which lights a deep shadow

The greater of the two means counts. Both give half the amplitude at an edge.
"""

import math

import numpy as np

from beamroom.numeric.compiling import numba_inner_loop

NEAR_NU = 0.78
_FAR_SLOPE = math.pi**1.5 / 4
_SEALED_NU = 1e3  # an edge beyond this lets nothing by
_NEGLIGIBLE = 1e-4  # of the amplitude that is known to pass

SCRATCH_ROWS = 5
_EDGES, _LEVELS, _RUNGS, _LOW_ONES, _HERE = range(SCRATCH_ROWS)


@numba_inner_loop
def weight_to(nu: float, is_far: bool) -> float:
    """The weight between 0 and `nu`, from -1/2 to 1/2."""
    if is_far and abs(nu) < _SEALED_NU:
        return math.atan(_FAR_SLOPE * nu) / math.pi
    return min(max(nu / (2 * NEAR_NU), -0.5), 0.5)


@numba_inner_loop
def _sort(values: np.ndarray, count: int) -> None:
    """Shell's sort, since NumPy's allocates."""
    gap = count
    while gap > 1:
        gap = gap // 3 + 1
        for i in range(gap, count):
            value, j = values[i], i
            while j >= gap and values[j - gap] > value:
                values[j] = values[j - gap]
                j -= gap
            values[j] = value


@numba_inner_loop
def _place_among(values: np.ndarray, count: int, value: float) -> int:
    low, high = 0, count
    while low < high:
        middle = (low + high) // 2
        if values[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low


@numba_inner_loop
def _mean_upwards(silhouettes: np.ndarray, low_ones: int, across: float, scratch: np.ndarray) -> float:
    """The mean from bottom to top, at one place across, of what passes the blockers that have a free top or bottom."""
    rungs, here = scratch[_RUNGS], scratch[_HERE]
    rungs[0], rungs[1] = -0.5, 0.5
    count = 0
    for i in range(low_ones):
        silhouette = silhouettes[int(scratch[_LOW_ONES, i])]
        if silhouette["right"] < across < silhouette["left"]:
            here[count] = scratch[_LOW_ONES, i]
            count += 1
            rungs[2 * count], rungs[2 * count + 1] = silhouette["low"], silhouette["high"]
    _sort(rungs, 2 * count + 2)
    mean = 0.0
    for r in range(2 * count + 1):
        passing = rungs[r + 1] - rungs[r]
        for i in range(count):
            silhouette = silhouettes[int(here[i])]
            if silhouette["low"] <= rungs[r] and rungs[r + 1] <= silhouette["high"]:
                passing *= silhouette["through"]
        mean += passing
    return mean


@numba_inner_loop
def mean_passing(silhouettes: np.ndarray, count: int, is_far: bool, known: float, scratch: np.ndarray) -> float:
    """The mean under one weight. Strips that add next to nothing to the amplitude `known` are left out.

    The silhouettes' parameters are replaced by weights. `scratch` is (SCRATCH_ROWS, 2 silhouettes + 2).
    """
    edges, levels = scratch[_EDGES], scratch[_LEVELS]
    edges[0], edges[1] = -0.5, 0.5
    stops = 2
    for i in range(count):
        silhouette = silhouettes[i]
        silhouette["low"], silhouette["high"] = (
            weight_to(silhouette["low"], is_far),
            weight_to(silhouette["high"], is_far),
        )
        silhouette["right"] = weight_to(silhouette["right"], is_far)
        silhouette["left"] = weight_to(silhouette["left"], is_far)
        for edge in (silhouette["right"], silhouette["left"]):
            if abs(edge) < 0.5:
                edges[stops] = edge
                stops += 1
    _sort(edges, stops)
    for strip in range(stops - 1):
        levels[strip] = edges[strip + 1] - edges[strip]

    low_ones = 0
    for i in range(count):
        silhouette = silhouettes[i]
        if silhouette["high"] - silhouette["low"] < 1:
            scratch[_LOW_ONES, low_ones] = i
            low_ones += 1
            continue
        strip = _place_among(edges, stops, silhouette["right"])
        while edges[strip] < silhouette["left"]:
            levels[strip] *= silhouette["through"]
            strip += 1

    mean = 0.0
    for strip in range(stops - 1):
        if low_ones == 0:
            mean += levels[strip]
        elif levels[strip] > _NEGLIGIBLE * known:
            mean += levels[strip] * _mean_upwards(silhouettes, low_ones, (edges[strip] + edges[strip + 1]) / 2, scratch)
    return mean

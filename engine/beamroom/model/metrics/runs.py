"""The run itself: its length, its ladder, and how its slots were solved."""

from dataclasses import replace
from functools import partial

import numpy as np

from beamroom.model.metrics.gathering import Ever, Greatest, Statistic, Total
from beamroom.model.metrics.metric import FRACTION, FROM_ZERO, Metric

SOLVE_TIME = Metric(
    name="solve_ms",
    title="Solve time",
    meaning="the time from problem to feasible solution, or null if a stored solution does not say",
    unit="ms",
    range=FROM_ZERO,
    higher_is_better=False,
    measure=lambda slot: 1e3 * slot.solution.solve_seconds,
    gather=partial(Statistic, np.mean),
    is_usual=False,
    may_span_decades=True,
)
MEDIAN_SOLVE_TIME = replace(
    SOLVE_TIME,
    name="median_solve_ms",
    title="Median solve time",
    meaning="the median of the solve times (not a mean)",
    gather=partial(Statistic, np.median),
)
LIFTED = Metric(
    name="lifted",
    title="Lifted",
    meaning="true if a solver of one turn and one band was extended to several (not a mean)",
    range=FRACTION,
    measure=lambda slot: slot.solution.lifted,
    gather=Ever,
)
SLOTS = Metric(
    name="slots",
    title="Length",
    meaning="how many slots were solved (not a mean)",
    unit="slots",
    range=FROM_ZERO,
    measure=lambda slot: 1,
    gather=Total,
)
TARGET = Metric(
    name="target_mbps",
    title="Target for a tile",
    meaning="the target for a tile, by default the ladder's middle rung",
    unit="Mbps",
    range=FROM_ZERO,
    measure=lambda slot: slot.target_mbps,
    gather=Greatest,
)
TOP_OF_LADDER = Metric(
    name="top_tile_mbps",
    title="Top of the ladder",
    meaning="the ladder's top rung",
    unit="Mbps",
    range=FROM_ZERO,
    measure=lambda slot: slot.top_tile_mbps,
    gather=Greatest,
)

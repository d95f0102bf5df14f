"""The table of metrics, from which JSON, CSV, labels and the manual's table come.

To add one, declare a `Metric` in a file of its own, and list it in METRICS. Then bring the manual up to date with
`python -m beamroom.model.metrics docs/commands.md`.
"""

from collections import ChainMap

from beamroom.model.metrics import (
    fairness,
    glitches,
    headsets,
    prediction,
    radios,
    runs,
    service,
    stations,
    streams,
    tiles,
)
from beamroom.model.metrics.metric import FRACTION, FROM_ZERO, UNBOUNDED, Metric, Range
from beamroom.model.metrics.percentiles import fifth_percentile
from beamroom.model.metrics.solved_slot import SolvedSlot


def _by_name(*metrics: Metric) -> dict[str, Metric]:
    return {metric.name: metric for metric in metrics}


# Each is one number for a run, which experiments compare and draw.
METRICS = _by_name(
    headsets.MEAN,
    headsets.FIFTH_PERCENTILE,
    headsets.WORST,
    glitches.PER_MINUTE,
    glitches.LONGEST,
    glitches.TIME_IN_GLITCH,
    prediction.MISSED_VIEW,
    prediction.TILES_SENT,
    service.UTILITY,
    fifth_percentile(service.UTILITY),
    fairness.GEOMETRIC_MEAN,
    fairness.LOWEST,
    service.SERVED,
    fifth_percentile(service.SERVED),
    streams.SUM_RATE,
    fifth_percentile(streams.SUM_RATE),
    streams.DISTINCT_RATE,
    streams.COMMON_RATE,
    fifth_percentile(streams.COMMON_RATE),
    streams.TURNS,
    tiles.MEAN,
    tiles.WORST,
    tiles.FIFTH_PERCENTILE,
    tiles.TIME_AT_TARGET,
    service.LONGEST_OUTAGE,
    service.LOST,
    service.SATURATED,
    stations.HANDOVERS,
    stations.TIME_IN_HANDOVER,
    runs.SOLVE_TIME,
)
# What else a run reports: lists with a number for each user, and what the metrics are read against.
DETAILS = _by_name(
    headsets.BY_USER,
    fifth_percentile(headsets.BY_USER, "user_p5_headset_mbps"),
    glitches.BY_USER,
    prediction.BY_USER,
    tiles.BY_USER,
    fifth_percentile(tiles.BY_USER, "user_p5_bitrate_mbps"),
    radios.MCS,
    radios.PHY_RATE,
    radios.THROUGHPUT,
    tiles.RANKED,
    tiles.RANKED_SPREAD,
    stations.USER_STATION,
    stations.LOAD,
    stations.AIRTIME,
    runs.MEDIAN_SOLVE_TIME,
    runs.LIFTED,
    runs.SLOTS,
    glitches.DURATION,
    glitches.SHORTEST_VISIBLE,
    runs.TARGET,
    runs.TOP_OF_LADDER,
)
FIGURES = ChainMap(DETAILS, METRICS)  # both, and the metrics come first when it is listed

__all__ = ["DETAILS", "FIGURES", "FRACTION", "FROM_ZERO", "METRICS", "UNBOUNDED", "Metric", "Range", "SolvedSlot"]

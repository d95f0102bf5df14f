"""The table of metrics."""

import math
from typing import NamedTuple


class Range(NamedTuple):
    """The values that a figure can take."""

    least: float = -math.inf
    most: float = math.inf

    def less(self, other: "Range") -> "Range":
        """The range of a difference."""
        return Range(self.least - other.most, self.most - other.least)


UNBOUNDED = Range()
FROM_ZERO = Range(0.0)
FRACTION = Range(0.0, 1.0)


class Metric(NamedTuple):
    title: str
    unit: str = ""
    range: Range = UNBOUNDED
    higher_is_better: bool = True
    capped_by: str | None = None  # the figure of a run that this one cannot pass
    lowest_of: str | None = None  # the figure by user, where this is that of the user with the lowest mean

    @property
    def label(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title


def _of_a_tile(title: str, lowest_of: str | None = None) -> Metric:
    return Metric(title, "Mbps", FROM_ZERO, capped_by="top_tile_mbps", lowest_of=lowest_of)


METRICS = {
    "mean_headset_mbps": Metric("Headset bitrate", "Mbps", FROM_ZERO),
    "worst_headset_mbps": Metric("Worst headset", "Mbps", FROM_ZERO, lowest_of="headset_mbps"),
    "utility": Metric("Utility"),
    "served": Metric("Users served", "fraction", FRACTION),
    "sum_rate": Metric("Sum-rate", "bit/s/Hz", FROM_ZERO),
    "distinct_rate": Metric("Rate of distinct bits", "bit/s/Hz", FROM_ZERO),
    "common_rate": Metric("Common rate", "bit/s/Hz", FROM_ZERO),
    "bitrate_mbps": _of_a_tile("Bitrate of one tile"),
    "worst_user_mbps": _of_a_tile("Worst user, one tile", lowest_of="user_bitrate_mbps"),
    "p5_bitrate_mbps": _of_a_tile("5th percentile, one tile"),
    "time_at_target": Metric("Time at the target for a tile", "fraction", FRACTION),
    "longest_outage_slots": Metric("Longest outage", "slots", FROM_ZERO, higher_is_better=False, capped_by="slots"),
    "lost": Metric("Bits lost to CSI error", "fraction", FRACTION, higher_is_better=False),
    "saturated": Metric("Saturated slots", "fraction", FRACTION),
    "solve_ms": Metric("Solve time", "ms", FROM_ZERO, higher_is_better=False),
}
_BY_USER = {
    "headset_mbps": METRICS["mean_headset_mbps"],
    "user_bitrate_mbps": METRICS["bitrate_mbps"],
    "ranked_bitrate_mbps": METRICS["bitrate_mbps"],
    "ranked_spread_mbps": _of_a_tile("Deviation among tiles"),
}
FIGURES = METRICS | _BY_USER
# These lead a table. The runs in older folders lack them, and do not hold what they would be derived from.
HEADSET_FIGURES = ("mean_headset_mbps", "worst_headset_mbps", "headset_mbps")

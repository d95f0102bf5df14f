"""What is maximised, and how two answers are ranked. `beamroom --help` imports this, so it does without NumPy."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

BLEND = "blend"  # the family of the objectives that their two weights describe in full
_TIED_DIGITS = 6  # values that agree to this many decimals differ only by rounding


def geometric_mean(qualities: Collection[float]) -> float:
    """0 if there are none, or if any is not over 0."""
    return math.exp(sum(map(math.log, qualities)) / len(qualities)) if lowest(qualities) > 0 else 0.0


def lowest(qualities: Collection[float]) -> float:
    return float(min(qualities, default=0.0))


class Figures(NamedTuple):
    """What an answer achieves: in one slot, or as means over several."""

    served: float
    utility: float
    sum_rate: float  # bit/s/Hz
    fair_quality_mbps: float = 0.0
    lowest_quality_mbps: float = 0.0

    @classmethod
    def of(cls, qualities: Collection[float], utility: float, sum_rate: float) -> Figures:
        """Those of one slot. qualities: each served user's utility over their number of tiles."""
        return cls(len(qualities), utility, sum_rate, geometric_mean(qualities), lowest(qualities))


@dataclass(frozen=True)
class Objective:
    """A value to maximise, once as many users as possible have the lowest bitrate.

    A solver climbs `utility_weight * utility + rate_weight * sum-rate`, with the sum-rate in Mbps as the utility is,
    and keeps the answer with the best `rank`. `fairness` is the alpha of alpha-fairness, by which users' quality takes
    the place of utility: 0 adds their utilities, 1 takes the geometric mean, and infinity the lowest.
    """

    name: str
    metric: str  # the metric that reports it, and on which experiments give their verdict
    value: Callable[[Figures], float]
    utility_weight: float
    rate_weight: float
    fairness: float = 0.0

    @property
    def family(self) -> str:
        """A name by which a solver can declare this objective together with all those like it."""
        return "alpha-fair" if self.fairness else BLEND

    @property
    def rewards_bitrate(self) -> bool:
        """Whether the ladder matters above its lowest rung."""
        return self.utility_weight > 0

    def rank(self, figures: Figures) -> tuple[float, ...]:
        """A key under which the better answer is the greater. Utility settles a tie, and then sum-rate."""
        value = round(self.value(figures), _TIED_DIGITS)
        utility = round(figures.utility, _TIED_DIGITS) if self.rewards_bitrate else 0.0
        return served_first(figures.served, value, utility, figures.sum_rate)


def served_first(served: float, *scores: float) -> tuple[float, ...]:
    """A key that puts users served before any score, since serving one more can halve utility."""
    return served, *scores

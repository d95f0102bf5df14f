"""What is maximised, and how two answers are ranked."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

_TIED_DIGITS = 6  # values that agree to this many decimals differ only by rounding


class Figures(NamedTuple):
    """What an answer achieves: in one slot, or as means over several."""

    served: float
    utility: float
    sum_rate: float  # bit/s/Hz


@dataclass(frozen=True)
class Objective:
    """A value to maximise, once as many users as possible have the lowest bitrate.

    A solver climbs `utility_weight * utility + rate_weight * sum-rate`, with the sum-rate in Mbps as the utility is,
    and keeps the answer with the best `rank`.
    """

    name: str
    metric: str  # the metric that reports it, and on which experiments give their verdict
    value: Callable[[Figures], float]
    utility_weight: float
    rate_weight: float

    @property
    def rewards_bitrate(self) -> bool:
        """Whether the ladder matters above its lowest rung."""
        return self.utility_weight > 0

    def rank(self, figures: Figures) -> tuple[float, ...]:
        """A key under which the better answer is the greater. Sum-rate settles a tie, as at saturation."""
        return served_first(figures.served, round(self.value(figures), _TIED_DIGITS), figures.sum_rate)


def served_first(served: float, *scores: float) -> tuple[float, ...]:
    """A key that puts users served before any score, since serving one more can halve utility."""
    return served, *scores

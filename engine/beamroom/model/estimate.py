"""Means with their 95% intervals."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from beamroom.model.metrics import UNBOUNDED, Range

Interval = dict[str, float | None]  # mean, low and high, with None for one that is not known
_UPPER_QUANTILE = 0.975  # of a two-sided 95% interval
_NEGLIGIBLE_DECIMALS = 9
_NEGLIGIBLE = 10.0**-_NEGLIGIBLE_DECIMALS
_MOST_DECIMALS = 4


class Estimate(NamedTuple):
    """A mean with its 95% interval, from `low` to `high`, which stops at the ends of the figure's range."""

    mean: float
    margin: float  # half the interval's width before it is cut to the range; NaN from a single replicate
    size: int
    least: float = -math.inf
    most: float = math.inf

    @classmethod
    def of(cls, samples: Sequence[float], within: Range = UNBOUNDED) -> Estimate:
        """The mean of independent replicates, with Student's interval."""
        count = len(samples)
        mean = math.nan
        margin = math.nan
        if count > 0:
            mean = np.clip(np.mean(samples), within.least, within.most)  # rounding can pass an end
        if count > 1:
            margin = stdtrit(count - 1, _UPPER_QUANTILE) * np.std(samples, ddof=1) / count**0.5
        return cls(float(mean), float(margin), count, within.least, within.most)

    @property
    def low(self) -> float:
        return float(np.maximum(self.mean - self.margin, self.least))

    @property
    def high(self) -> float:
        return float(np.minimum(self.mean + self.margin, self.most))

    @property
    def is_cut(self) -> bool:
        """Whether the range shortens the interval, so that ± would misstate it."""
        return self.mean - self.margin < self.least or self.mean + self.margin > self.most

    @property
    def sign(self) -> int:
        """The sign of the mean, or 0 where the interval includes zero."""
        return int(np.sign(self.mean)) if abs(self.mean) > self.margin + _NEGLIGIBLE else 0

    def in_percent(self) -> Estimate:
        return Estimate(100 * self.mean, 100 * self.margin, self.size, 100 * self.least, 100 * self.most)

    def text(self, decimals: int, unit: str = "") -> str:
        """The estimate as `5.2 ± 0.3`, or as `0.9 (0.7 to 1.0)` where the interval is cut."""
        mean = round(self.mean, decimals)
        margin = round(self.margin, decimals)
        rounded = self._replace(mean=mean, margin=margin)
        if not margin > 0:
            return f"{mean:.{decimals}f}{unit}"
        if self.is_cut or rounded.is_cut:
            return f"{mean:.{decimals}f}{unit} ({self.low:.{decimals}f} to {self.high:.{decimals}f})"
        return f"{mean:.{decimals}f} ± {margin:.{decimals}f}{unit}"

    def __str__(self) -> str:
        """The estimate, rounded to the margin's second digit."""
        if not self.size:
            return ""
        if not self.margin > _NEGLIGIBLE:
            return f"{round(self.mean, _NEGLIGIBLE_DECIMALS):z.4g}"
        decimals = 1 - math.floor(math.log10(self.margin))
        return self.text(min(max(decimals, 0), _MOST_DECIMALS))

    def signed(self) -> str:
        """The estimate as a difference, with a plus where it is a gain."""
        return f"+{self}" if self.mean > 0 else str(self)

    def as_dict(self) -> Interval:
        ends = {"mean": self.mean, "low": self.low, "high": self.high}
        return {name: value if math.isfinite(value) else None for name, value in ends.items()}

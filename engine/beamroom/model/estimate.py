"""Means with their 95% intervals."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from beamroom.model.metrics import UNBOUNDED, Range

_NEGLIGIBLE = 1e-9


class Estimate(NamedTuple):
    """A mean with its 95% interval, from `low` to `high`, which stops at the ends of the figure's range."""

    mean: float
    margin: float  # half the interval's width before it is cut to the range; NaN from a single replicate
    size: int
    least: float = -math.inf
    most: float = math.inf

    @classmethod
    def of(cls, samples: Sequence[float], within: Range = UNBOUNDED) -> "Estimate":
        """Student's t over independent replicates."""
        count = len(samples)
        margin = stdtrit(count - 1, 0.975) * np.std(samples, ddof=1) / count**0.5 if count > 1 else math.nan
        mean = np.clip(np.mean(samples), *within) if count else math.nan  # rounding can pass an end
        return cls(float(mean), float(margin), count, *within)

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
        """0 where the interval includes zero."""
        return int(np.sign(self.mean)) if abs(self.mean) > self.margin + _NEGLIGIBLE else 0

    def in_percent(self) -> "Estimate":
        return Estimate(100 * self.mean, 100 * self.margin, self.size, 100 * self.least, 100 * self.most)

    def text(self, decimals: int, unit: str = "") -> str:
        """As `5.2 ± 0.3`, or as `0.9 (0.7 to 1.0)` where the interval is cut."""
        mean = round(self.mean, decimals)
        margin = round(self.margin, decimals)
        rounded = self._replace(mean=mean, margin=margin)
        if not margin > 0:
            return f"{mean:.{decimals}f}{unit}"
        if self.is_cut or rounded.is_cut:
            return f"{mean:.{decimals}f}{unit} ({self.low:.{decimals}f} to {self.high:.{decimals}f})"
        return f"{mean:.{decimals}f} ± {margin:.{decimals}f}{unit}"

    def __str__(self) -> str:
        """To the interval's second digit."""
        if not self.size:
            return ""
        if not self.margin > _NEGLIGIBLE:
            return f"{round(self.mean, 9) + 0.0:.4g}"
        return self.text(min(max(1 - math.floor(math.log10(self.margin)), 0), 4))

    def signed(self) -> str:
        """As a difference, with a plus where it is a gain."""
        return f"+{self}" if self.mean > 0 else str(self)

    def as_dict(self) -> dict[str, float | None]:
        ends = {"mean": self.mean, "low": self.low, "high": self.high}
        return {name: value if math.isfinite(value) else None for name, value in ends.items()}

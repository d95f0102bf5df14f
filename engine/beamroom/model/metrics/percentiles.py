"""Percentiles of a long run, in flat memory."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from beamroom.model.metrics.metric import Metric

FIFTH = 0.05
_COUNTED_DECIMALS = 3  # values that agree this far are counted as one
_MOST_COUNTED = 4096  # distinct values
_WAITING_SLOTS = 256  # are counted together, which is far quicker
_FINEST_BITS = 16


def fifth_of(values: np.ndarray) -> float:
    """The 5th percentile of values that are all at hand."""
    return float(np.quantile(values.astype(float, copy=False), FIFTH, method="inverted_cdf"))


def _rounded_down(values: np.ndarray, bits: int) -> np.ndarray:
    """To so many significant bits."""
    mantissa, exponent = np.frexp(values)
    return np.ldexp(np.floor(mantissa * 2**bits) / 2**bits, exponent)


class _Counts:
    """How often each value has come. Past `_MOST_COUNTED` distinct ones, neighbours are counted as their least."""

    def __init__(self) -> None:
        self._values = np.zeros(0)
        self._counts = np.zeros(0)

    def add(self, values: np.ndarray) -> None:
        every = np.concatenate((self._values, values.round(_COUNTED_DECIMALS)))
        distinct, places = np.unique(every, return_inverse=True)
        counts = np.bincount(places, np.concatenate((self._counts, np.ones(len(values)))))
        bits = _FINEST_BITS
        while len(distinct) > _MOST_COUNTED:
            _, firsts = np.unique(_rounded_down(distinct, bits), return_index=True)
            distinct, counts = distinct[firsts], np.add.reduceat(counts, firsts)
            bits -= 1
        self._values, self._counts = distinct, counts

    def quantile(self, fraction: float) -> float:
        if not len(self._values):
            return 0.0
        return float(np.quantile(self._values, fraction, weights=self._counts, method="inverted_cdf"))


class Quantile:
    """A quantile over every slot's entries, or 0 if there are none."""

    def __init__(self, fraction: float) -> None:
        self._fraction = fraction
        self._waiting: list[np.ndarray] = []
        self._counts: list[_Counts] = []

    def add(self, values: ArrayLike) -> None:
        self._waiting.append(np.array(values, float, ndmin=1))
        if len(self._waiting) >= _WAITING_SLOTS:
            self._count()

    def _samples(self) -> np.ndarray:
        """The waiting values, with a row for each quantile."""
        return np.concatenate(self._waiting)[None]

    def _count(self) -> None:
        if self._waiting:
            samples = self._samples()
            self._counts = self._counts or [_Counts() for _ in samples]
            for counts, values in zip(self._counts, samples, strict=True):
                counts.add(values)
            self._waiting = []

    def _quantiles(self) -> list[float]:
        self._count()
        return [counts.quantile(self._fraction) for counts in self._counts]

    def figure(self) -> float | list[float]:
        return self._quantiles()[0]


class QuantileByUser(Quantile):
    """Each user's quantile over the slots."""

    def _samples(self) -> np.ndarray:
        return np.transpose(self._waiting)

    def figure(self) -> list[float]:
        return self._quantiles()


def fifth_percentile(mean: Metric, name: str | None = None, over: str = "slots") -> Metric:
    """The figure that stands beside a mean. That of a list by user is a list too."""
    return replace(
        mean,
        name=name or f"p5_{mean.name}",
        title=f"{mean.title}, 5th percentile",
        meaning=f"the 5th percentile over {over} that goes with `{mean.name}` (not a mean)",
        gather=partial(QuantileByUser if mean.user_row else Quantile, FIFTH),
        is_usual=False,
        leads=False,
        user_row=None,
    )

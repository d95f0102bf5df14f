"""What a plot shows, apart from how it is drawn: the window and the figures for papers both draw these."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from beamroom.model.estimate import Estimate


class Point(NamedTuple):
    x: Any
    estimate: Estimate
    saturated: bool = False
    outage: bool = False


class Chart(NamedTuple):
    x_label: str
    y_label: str
    series: dict[str, list[Point]]  # each has the same x values
    bars: bool = False
    log_y: bool = False
    caption: str = ""
    neutral: bool = False  # in the main window, colours are kept for users

    @property
    def xs(self) -> list[Any]:
        return [point.x for point in next(iter(self.series.values()))]

    @property
    def numeric(self) -> bool:
        return not self.bars and all(isinstance(x, int | float) and not isinstance(x, bool) for x in self.xs)

    @property
    def is_one_bar_each(self) -> bool:
        return self.bars and not self.x_label

    @property
    def flag_keys(self) -> list[str]:
        """What the marks mean, for those that are used."""
        points = [point for points in self.series.values() for point in points]
        keys = []
        if any(point.saturated for point in points):
            keys.append("† saturated" if self.is_one_bar_each else "hollow: saturated")
        if any(point.outage for point in points):
            keys.append("‡ outage" if self.is_one_bar_each else "×: outage")
        return keys

    def rows(self) -> Iterator[dict[str, Any]]:
        """The chart's numbers as a table, with a row for each point."""
        for name, points in self.series.items():
            for point in points:
                row: dict[str, Any] = {"series": name}
                if self.x_label:
                    row[self.x_label] = point.x
                row |= point.estimate.as_dict()
                row |= {"replicates": point.estimate.size, "saturated": point.saturated, "outage": point.outage}
                yield row


def error_bars(points: Sequence[Point]) -> tuple[np.ndarray, np.ndarray]:
    """The means, and (2, points) how far each interval reaches below and above its mean."""
    ends = [(point.estimate.low, point.estimate.mean, point.estimate.high) for point in points]
    lows, means, highs = np.array(ends).reshape(-1, 3).T
    return means, np.nan_to_num([means - lows, highs - means])


def curve_chart(x_label: str, y_label: str, curves: Mapping[str, Mapping[Any, float]]) -> Chart:
    """A chart of single figures, which have no interval."""
    series = {name: [Point(x, Estimate(y, math.nan, 1)) for x, y in curve.items()] for name, curve in curves.items()}
    return Chart(x_label, y_label, series)

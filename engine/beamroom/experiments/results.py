"""An experiment's figures: means over replicates, with 95% intervals, and paired differences."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from beamroom.model.objectives import OBJECTIVES


class Range(NamedTuple):
    """The values that a figure can take."""

    least: float = -math.inf
    most: float = math.inf

    def less(self, other: "Range") -> "Range":
        """The range of a difference."""
        return Range(self.least - other.most, self.most - other.least)


UNBOUNDED, FROM_ZERO, FRACTION = Range(), Range(0.0), Range(0.0, 1.0)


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
_FIGURES = METRICS | _BY_USER
# These lead a table. The runs in older folders lack them, and do not hold what they would be derived from.
_HEADSET_FIGURES = ("mean_headset_mbps", "worst_headset_mbps", "headset_mbps")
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
        mean, margin = round(self.mean, decimals), round(self.margin, decimals)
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


@dataclass(frozen=True)
class Cell:
    """One variant at one value. Replicates are by number, and only the finished ones are here."""

    variant: str
    value: Any
    replicates: Mapping[int, Mapping[str, Any]]

    def lacks(self, metric: str) -> bool:
        """Whether the runs are from before this figure was recorded."""
        return metric in _HEADSET_FIGURES and any(metric not in run for run in self.replicates.values())

    def users(self, figure: str) -> range:
        """The users of a figure that has a value for each."""
        if self.lacks(figure):
            return range(0)
        return range(min((len(run[figure]) for run in self.replicates.values()), default=0))

    def samples(self, metric: str, user: int | None = None) -> dict[int, float]:
        """A figure in each replicate. The worst user is the same one in all: the one with the lowest mean."""
        if by_user := _FIGURES[metric].lowest_of:
            each_user = (self.samples(by_user, n) for n in self.users(by_user))
            return min(each_user, key=lambda samples: sum(samples.values()), default={})
        if self.lacks(metric):
            return {}
        return {number: run[metric] if user is None else run[metric][user] for number, run in self.replicates.items()}

    def range_of(self, metric: str) -> Range:
        about = _FIGURES[metric]
        if about.capped_by is None:
            return about.range
        caps = [run.get(about.capped_by, math.inf) for run in self.replicates.values()]
        return Range(about.range.least, float(max(caps, default=math.inf)))

    def estimate(self, metric: str, user: int | None = None) -> Estimate:
        return Estimate.of(list(self.samples(metric, user).values()), self.range_of(metric))

    def by_user(self, figure: str) -> list[Estimate]:
        return [self.estimate(figure, n) for n in self.users(figure)]

    def difference(self, other: "Cell", metric: str) -> Estimate:
        """This minus `other`, replicate by replicate."""
        ours, theirs = self.samples(metric), other.samples(metric)
        gaps = [ours[number] - theirs[number] for number in ours if number in theirs]
        return Estimate.of(gaps, self.range_of(metric).less(other.range_of(metric)))

    def report(self, metrics: Sequence[str]) -> dict[str, Any]:
        """For JSON: these metrics, and each user's bitrates."""
        entry: dict[str, Any] = {metric: self.estimate(metric).as_dict() for metric in metrics}
        for figure in ("headset_mbps", "user_bitrate_mbps"):
            entry[figure] = [estimate.as_dict() for estimate in self.by_user(figure)]
        return entry

    def verdict(self, other: "Cell", metric: str = "utility") -> str:
        """Users served come first, since one more can halve utility."""
        if served := self.difference(other, "served").sign:
            return "serves more users" if served > 0 else "serves fewer users"
        if sign := self.difference(other, metric).sign:
            return "better" if (sign > 0) == METRICS[metric].higher_is_better else "worse"
        return "not distinguishable"

    @property
    def saturated(self) -> bool:
        """Whether so many slots had every tile at the top bitrate that utility understates a lead."""
        return self.estimate("saturated").mean >= 0.1

    @property
    def outage(self) -> bool:
        return any(run["longest_outage_slots"] for run in self.replicates.values())

    @property
    def flags(self) -> list[str]:
        return [name for name in ("saturated", "outage") if getattr(self, name)]


@dataclass(frozen=True)
class Results:
    """`description` is that of `Experiment.plan`, and `figures` are finished runs by their keys."""

    description: Mapping[str, Any]
    figures: Mapping[str, Mapping[str, Any]]

    @property
    def key(self) -> str | None:
        return self.description["key"]

    @property
    def names(self) -> list[str]:
        return [variant["name"] for variant in self.description["variants"]]

    @property
    def objective(self) -> str:
        return OBJECTIVES[self.description["settings"]["objective"]].metric

    @property
    def missing(self) -> int:
        return sum(key not in self.figures for keys in self.description["runs"] for key in keys)

    @property
    def grid(self) -> list[list[Cell]]:
        """A row for each value, with a cell for each variant."""
        cells = [
            Cell(name, value, {number: self.figures[key] for number, key in enumerate(keys) if key in self.figures})
            for (value, name), keys in zip(
                product(self.description["values"], self.names), self.description["runs"], strict=True
            )
        ]
        return [cells[first : first + len(self.names)] for first in range(0, len(cells), len(self.names))]

    def _place(self, cell: Cell) -> dict[str, Any]:
        return ({"value": cell.value} if self.key else {}) | {"variant": cell.variant}

    def replicate_rows(self) -> Iterator[dict[str, Any]]:
        """Tidy: one figure to a row."""
        for cell in (cell for row in self.grid for cell in row):
            samples = {metric: cell.samples(metric) for metric in METRICS if not cell.lacks(metric)}
            for figure, ending in (("headset_mbps", "headset_mbps"), ("user_bitrate_mbps", "mbps")):
                samples |= {f"user_{n + 1}_{ending}": cell.samples(figure, n) for n in cell.users(figure)}
            for number, metric in product(cell.replicates, samples):
                yield self._place(cell) | {"replicate": number, "metric": metric, "figure": samples[metric][number]}

    def summary_rows(self, metrics: Sequence[str] = tuple(METRICS)) -> Iterator[dict[str, Any]]:
        metrics = self.recorded(metrics)
        for row in self.grid:
            for cell, metric in product(row, metrics):
                difference = cell.difference(row[0], metric) if cell is not row[0] else Estimate.of([])
                yield (
                    self._place(cell)
                    | {"metric": metric, "replicates": len(cell.replicates), **cell.estimate(metric).as_dict()}
                    | {f"difference_{name}": end for name, end in difference.as_dict().items()}
                    | {
                        "distinguishable": bool(difference.sign) if difference.size else None,
                        "flags": " ".join(cell.flags),
                    }
                )

    def report(self) -> dict[str, Any]:
        """What `--json` prints."""
        entries = []
        for row in self.grid:
            for cell in row:
                entry = self._place(cell) | {"replicates": len(cell.replicates), "flags": cell.flags}
                entry |= cell.report(list(METRICS))
                if cell is not row[0]:
                    entry["difference"] = {metric: cell.difference(row[0], metric).as_dict() for metric in METRICS}
                    entry["verdict"] = cell.verdict(row[0], self.objective)
                entries.append(entry)
        shown = ("key", "replicates", "slots", "target_mbps", "channel_model", "audience", "notes")
        about = {name: self.description[name] for name in shown}
        return about | {"baseline": self.names[0], "missing": self.missing, "results": entries}

    def recorded(self, metrics: Sequence[str]) -> list[str]:
        """Those of the metrics that the runs have."""
        cells = [cell for row in self.grid for cell in row]
        return [metric for metric in metrics if not any(cell.lacks(metric) for cell in cells)]

    def table(self, metrics: Sequence[str]) -> list[list[str]]:
        """For people. Each variant is set against the first, on the first metric."""
        metrics = self.recorded(metrics) or [self.objective]
        judged, against = metrics[0], len(self.names) > 1
        columns = sorted(metrics, key=lambda metric: metric not in _HEADSET_FIGURES)
        header = [self.key] if self.key else []
        header += ["", *(METRICS[metric].label for metric in columns)]
        if against:
            header += [f"{METRICS[judged].title}, against {self.names[0]}", ""]
        rows = [[*header, ""]]
        for row in self.grid:
            for cell in row:
                line = [str(cell.value)] if self.key else []
                line += [cell.variant, *(str(cell.estimate(metric)) for metric in columns)]
                if against:
                    difference = cell.difference(row[0], judged) if cell is not row[0] else Estimate.of([])
                    line += [difference.signed(), cell.verdict(row[0], judged) if difference.size > 1 else ""]
                rows.append([*line, ", ".join(cell.flags)])
        return rows

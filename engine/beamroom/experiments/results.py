"""An experiment's figures: means over replicates, with 95% intervals, and paired differences."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import product
from typing import Any

from beamroom.model.estimate import Estimate
from beamroom.model.metrics import FIGURES, METRICS, Range
from beamroom.model.objectives import OBJECTIVES, served_first


class Verdict(StrEnum):
    """How one variant stands against another. A difference counts only if its interval leaves out zero."""

    SERVES_MORE = "serves more users"
    SERVES_FEWER = "serves fewer users"
    BETTER = "better"
    WORSE = "worse"
    NOT_DISTINGUISHABLE = "not distinguishable"


@dataclass(frozen=True)
class Cell:
    """One variant at one value. Replicates are by number, and only the finished ones are here."""

    variant: str
    value: Any
    replicates: Mapping[int, Mapping[str, Any]]

    def lacks(self, metric: str) -> bool:
        """Whether the runs are from before this figure was recorded."""
        needed = FIGURES[metric].lowest_of or metric
        return any(needed not in run for run in self.replicates.values())

    def users(self, figure: str) -> range:
        """The users of a figure that has a value for each."""
        if self.lacks(figure):
            return range(0)
        return range(min((len(run[figure]) for run in self.replicates.values()), default=0))

    def samples(self, metric: str, user: int | None = None) -> dict[int, float]:
        """A figure in each replicate. The worst user is the same one in all: the one with the lowest mean."""
        if by_user := FIGURES[metric].lowest_of:
            each_user = (self.samples(by_user, n) for n in self.users(by_user))
            return min(each_user, key=lambda samples: sum(samples.values()), default={})
        if self.lacks(metric):
            return {}
        return {number: run[metric] if user is None else run[metric][user] for number, run in self.replicates.items()}

    def range_of(self, metric: str) -> Range:
        about = FIGURES[metric]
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
        ours = self.samples(metric)
        theirs = other.samples(metric)
        gaps = [ours[number] - theirs[number] for number in ours if number in theirs]
        return Estimate.of(gaps, self.range_of(metric).less(other.range_of(metric)))

    def report(self, metrics: Sequence[str]) -> dict[str, Any]:
        """For JSON: these metrics, and each user's bitrates."""
        entry: dict[str, Any] = {metric: self.estimate(metric).as_dict() for metric in metrics}
        for figure in ("headset_mbps", "user_bitrate_mbps"):
            entry[figure] = [estimate.as_dict() for estimate in self.by_user(figure)]
        return entry

    def verdict(self, other: "Cell", metric: str = "utility") -> Verdict:
        """How this stands against `other`, on users served and on `metric`."""
        served = self.difference(other, "served").sign
        gain = self.difference(other, metric).sign
        if not METRICS[metric].higher_is_better:
            gain = -gain
        standing = served_first(served, gain)
        level = served_first(0, 0)
        if standing > level:
            return Verdict.SERVES_MORE if served > 0 else Verdict.BETTER
        if standing < level:
            return Verdict.SERVES_FEWER if served < 0 else Verdict.WORSE
        return Verdict.NOT_DISTINGUISHABLE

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
        judged = metrics[0]
        against = len(self.names) > 1
        columns = sorted(metrics, key=lambda metric: not METRICS[metric].leads)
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

"""An experiment's figures: means over replicates, with 95% intervals, and paired differences."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import product
from typing import Any, NotRequired, TypedDict, cast

from beamroom.experiments.description import Description
from beamroom.model.estimate import Estimate, Interval
from beamroom.model.metrics import FIGURES, METRICS, Range
from beamroom.model.objectives import OBJECTIVES, served_first
from beamroom.simulation.summary import SummaryFigures

_SATURATED_SHARE = 0.1  # of the slots, from which a cell is flagged


class Verdict(StrEnum):
    """How one variant stands against another. A difference counts only if its interval leaves out zero."""

    SERVES_MORE = "serves more users"
    SERVES_FEWER = "serves fewer users"
    BETTER = "better"
    WORSE = "worse"
    NOT_DISTINGUISHABLE = "not distinguishable"


def _user_rows() -> dict[str, str]:
    """The lists by user that results report, each with the name of its rows in a CSV file."""
    return {name: figure.user_row for name, figure in FIGURES.items() if figure.user_row}


@dataclass(frozen=True)
class Cell:
    """One variant at one value."""

    variant: str
    value: Any
    replicates: Mapping[int, Mapping[str, Any]]  # the figures of the finished ones, by number

    def lacks(self, metric: str) -> bool:
        """Whether the runs are from before this figure was recorded, or too short to have it."""
        needed = FIGURES[metric].lowest_of or metric
        return any(run.get(needed) is None for run in self.replicates.values())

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
        if user is None:
            return {number: run[metric] for number, run in self.replicates.items()}
        return {number: run[metric][user] for number, run in self.replicates.items()}

    def range_of(self, metric: str) -> Range:
        """The values that a figure can take in these runs."""
        about = FIGURES[metric]
        if about.capped_by is None:
            return about.range
        caps = [run.get(about.capped_by, math.inf) for run in self.replicates.values()]
        return Range(about.range.least, float(max(caps, default=math.inf)))

    def estimate(self, metric: str, user: int | None = None) -> Estimate:
        return Estimate.of(list(self.samples(metric, user).values()), self.range_of(metric))

    def by_user(self, figure: str) -> list[Estimate]:
        return [self.estimate(figure, n) for n in self.users(figure)]

    def difference(self, other: Cell, metric: str) -> Estimate:
        """This minus `other`, replicate by replicate."""
        ours = self.samples(metric)
        theirs = other.samples(metric)
        gaps = [ours[number] - theirs[number] for number in ours if number in theirs]
        return Estimate.of(gaps, self.range_of(metric).less(other.range_of(metric)))

    def report(self, metrics: Iterable[str]) -> dict[str, Any]:
        """The intervals of these metrics, and of each user's bitrates, for JSON."""
        entry: dict[str, Any] = {metric: self.estimate(metric).as_dict() for metric in metrics}
        for figure in _user_rows():
            entry[figure] = [estimate.as_dict() for estimate in self.by_user(figure)]
        return entry

    def verdict(self, other: Cell, metric: str = "utility") -> Verdict:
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
        return self.estimate("saturated").mean >= _SATURATED_SHARE

    @property
    def outage(self) -> bool:
        return any(self.samples("longest_outage_slots").values())

    @property
    def lifted(self) -> bool:
        return any(self.samples("lifted").values())

    @property
    def flags(self) -> list[str]:
        flags = {"saturated": self.saturated, "outage": self.outage, "lifted": self.lifted}
        return [name for name, is_raised in flags.items() if is_raised]


class Entry(TypedDict):
    """A cell in a report. Under its name, each metric also has its `Interval`, and each list by user a list of them."""

    value: NotRequired[Any]  # in a sweep
    variant: str
    replicates: int
    flags: list[str]
    difference: NotRequired[dict[str, Interval]]  # from the first variant, by metric
    verdict: NotRequired[Verdict]


class Report(TypedDict):
    """What `compare --json` and `sweep --json` print."""

    key: str | None
    replicates: int
    slots: int
    target_mbps: float
    channel_model: str
    audience: str
    notes: list[str]
    baseline: str  # the first variant
    missing: int  # runs that are not finished
    results: list[Entry]


def _difference_from(baseline: Cell, cell: Cell, metric: str) -> Estimate:
    """The paired difference, which is empty for the baseline itself."""
    return Estimate.of([]) if cell is baseline else cell.difference(baseline, metric)


@dataclass(frozen=True)
class Results:
    """An experiment, with those of its runs that are finished."""

    description: Description
    figures: Mapping[str, SummaryFigures]  # by the runs' keys

    @property
    def key(self) -> str | None:
        return self.description["key"]

    @property
    def names(self) -> list[str]:
        return [variant["name"] for variant in self.description["variants"]]

    @property
    def objective(self) -> str:
        """The metric that the solvers were asked to maximise."""
        return OBJECTIVES[self.description["settings"]["objective"]].metric

    @property
    def missing(self) -> int:
        return sum(key not in self.figures for keys in self.description["runs"] for key in keys)

    @property
    def _cells(self) -> list[Cell]:
        places = product(self.description["values"], self.names)
        cells = []
        for (value, name), keys in zip(places, self.description["runs"], strict=True):
            finished = {number: self.figures[key] for number, key in enumerate(keys) if key in self.figures}
            cells.append(Cell(name, value, finished))
        return cells

    @property
    def grid(self) -> list[list[Cell]]:
        """A row for each value, with a cell for each variant."""
        cells = self._cells
        width = len(self.names)
        return [cells[first : first + width] for first in range(0, len(cells), width)]

    def _with_baselines(self) -> Iterator[tuple[Cell, Cell]]:
        """Each cell, with the first variant at the same value."""
        for row in self.grid:
            for cell in row:
                yield cell, row[0]

    def _place(self, cell: Cell) -> dict[str, Any]:
        if self.key:
            return {"value": cell.value, "variant": cell.variant}
        return {"variant": cell.variant}

    def recorded(self, metrics: Iterable[str]) -> list[str]:
        """Those of the metrics that the runs have."""
        cells = self._cells
        return [metric for metric in metrics if not any(cell.lacks(metric) for cell in cells)]

    def replicate_rows(self) -> Iterator[dict[str, Any]]:
        """The rows of replicates.csv, with one figure of one replicate in each."""
        for cell in self._cells:
            samples = {metric: cell.samples(metric) for metric in METRICS if not cell.lacks(metric)}
            for figure, row_name in _user_rows().items():
                for user in cell.users(figure):
                    samples[row_name.format(user=user + 1)] = cell.samples(figure, user)
            for number, metric in product(cell.replicates, samples):
                yield self._place(cell) | {"replicate": number, "metric": metric, "figure": samples[metric][number]}

    def summary_rows(self, metrics: Iterable[str] = METRICS) -> Iterator[dict[str, Any]]:
        """The rows of summary.csv, with one metric of one cell in each."""
        metrics = self.recorded(metrics)
        for (cell, baseline), metric in product(self._with_baselines(), metrics):
            difference = _difference_from(baseline, cell, metric)
            yield {
                **self._place(cell),
                "metric": metric,
                "replicates": len(cell.replicates),
                **cell.estimate(metric).as_dict(),
                **{f"difference_{name}": end for name, end in difference.as_dict().items()},
                "distinguishable": bool(difference.sign) if difference.size else None,
                "flags": " ".join(cell.flags),
            }

    def _entry(self, cell: Cell, baseline: Cell) -> Entry:
        entry = self._place(cell) | {"replicates": len(cell.replicates), "flags": cell.flags} | cell.report(METRICS)
        if cell is not baseline:
            entry["difference"] = {metric: cell.difference(baseline, metric).as_dict() for metric in METRICS}
            entry["verdict"] = cell.verdict(baseline, self.objective)
        return cast(Entry, entry)

    def report(self) -> Report:
        """What `--json` prints."""
        about = self.description
        return Report(
            key=self.key,
            replicates=about["replicates"],
            slots=about["slots"],
            target_mbps=about["target_mbps"],
            channel_model=about["channel_model"],
            audience=about["audience"],
            notes=about["notes"],
            baseline=self.names[0],
            missing=self.missing,
            results=[self._entry(cell, baseline) for cell, baseline in self._with_baselines()],
        )

    def table(self, metrics: Sequence[str]) -> list[list[str]]:
        """A table to print, with a header. Each variant is set against the first, on the first metric."""
        metrics = self.recorded(metrics) or [self.objective]
        judged = metrics[0]
        is_comparison = len(self.names) > 1
        columns = sorted(metrics, key=lambda metric: not METRICS[metric].leads)
        header = [self.key] if self.key else []
        header += ["", *(METRICS[metric].label for metric in columns)]
        if is_comparison:
            header += [f"{METRICS[judged].title}, against {self.names[0]}", ""]
        rows = [[*header, ""]]
        for cell, baseline in self._with_baselines():
            line = [str(cell.value)] if self.key else []
            line += [cell.variant, *(str(cell.estimate(metric)) for metric in columns)]
            if is_comparison:
                difference = _difference_from(baseline, cell, judged)
                verdict = cell.verdict(baseline, judged) if difference.size > 1 else ""
                line += [difference.signed(), str(verdict)]
            rows.append([*line, ", ".join(cell.flags)])
        return rows

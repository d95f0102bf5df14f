"""Every method's figures on the same held-out draws."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from beamroom.common.files import make_folder, replacing
from beamroom.common.outputs import claim_folder
from beamroom.io.tables import write_csv
from beamroom.model.estimate import Estimate
from beamroom.model.metrics import FRACTION, FROM_ZERO, UNBOUNDED, Range
from beamroom.plotting.chart import Chart, Point

Figures = Mapping[str, np.ndarray]  # each has a value for each draw
_RANGES = {
    "feasible": FRACTION,
    "hit_rate": FRACTION,
    "late": FRACTION,
    "rho": FRACTION,
    "latency_s": FROM_ZERO,
    "loss": FROM_ZERO,
    "mbps": FROM_ZERO,
    "resolution": FROM_ZERO,
    "stall_s": FROM_ZERO,
    "variance": FROM_ZERO,
}


def range_of(figure: str) -> Range:
    """The values that a study's figure can take, in scoring or in training. Rewards, QoE and dBm have no bound."""
    return _RANGES.get(figure, UNBOUNDED)


@dataclass
class Scores:
    study: str
    system: Any
    labels: dict[str, str]  # of the figures, of which the first is "score"
    reference: str  # the method that the others are set against
    draws: str  # in words
    samples: dict[str, dict[str, np.ndarray]] = field(default_factory=dict)  # (seeds, draws), by method and figure
    notes: list[str] = field(default_factory=list)

    def add(self, method: str, seeds: Iterable[Figures]) -> None:
        """Record a method's figures from each training seed. One that is not learned counts as one seed."""
        found = list(seeds)
        self.samples[method] = {name: np.array([each[name] for each in found], float) for name in self.labels}

    def estimate(self, method: str, figure: str = "score") -> Estimate:
        """The mean over seeds, and then over the draws where the figure exists."""
        return _estimate(self.samples[method][figure].mean(0), range_of(figure))

    def difference(self, method: str, other: str, figure: str = "score") -> Estimate:
        """One method less another, draw by draw, on the draws that both were given."""
        first, second = (self.samples[name][figure].mean(0) for name in (method, other))
        return _estimate(first[: len(second)] - second[: len(first)], range_of(figure).less(range_of(figure)))

    @property
    def caption(self) -> str:
        return f"{self.draws}; 95% intervals"

    def report(self) -> dict[str, Any]:
        """What `--json` prints."""
        methods = {}
        for method, figures in self.samples.items():
            entry: dict[str, Any] = {name: self.estimate(method, name).as_dict()["mean"] for name in figures}
            entry |= {f"score_{end}": self.estimate(method).as_dict()[end] for end in ("low", "high")}
            entry["draws"] = figures["score"].shape[1]
            entry["difference"] = self.difference(method, self.reference).as_dict()
            entry["seed_scores"] = [_estimate(each).as_dict()["mean"] for each in figures["score"]]
            methods[method] = entry
        about = {"study": self.study, "reference": self.reference, "draws": self.draws, "notes": self.notes}
        return about | {"settings": self.system.model_dump(), "methods": methods}

    def table(self) -> list[list[str]]:
        score, *others = self.labels.values()
        rows = [["Method", score, f"Less {self.reference}", *others]]
        for method in self.samples:
            gap = "" if method == self.reference else self.difference(method, self.reference).signed()
            means = [_three_digits(self.estimate(method, figure).mean) for figure in list(self.labels)[1:]]
            rows.append([method, str(self.estimate(method)), gap, *means])
        return rows

    def chart(self, figure: str = "score", methods: Iterable[str] | None = None) -> Chart:
        """A bar for each method: by default, for those that were given every draw."""
        draws = {method: figures[figure].shape[1] for method, figures in self.samples.items()}
        shown = methods or [method for method in draws if draws[method] == draws[self.reference]]
        series = {method: [Point(None, self.estimate(method, figure))] for method in shown}
        return Chart("", self.labels[figure], series, bars=True, caption=self.caption)

    def _draw_rows(self) -> Iterator[dict[str, Any]]:
        for method, figures in self.samples.items():
            for seed, draw in np.ndindex(figures["score"].shape):
                values = {name: each[seed, draw] for name, each in figures.items()}
                yield {"method": method, "seed": seed, "draw": draw} | {
                    name: value if np.isfinite(value) else None for name, value in values.items()
                }

    def save(self, folder: Path, charts: Mapping[str, Chart] | None = None, force: bool = False) -> None:
        """Write the report, every draw's figures, and charts. Unless forced, the folder must be new or empty."""
        from beamroom.plotting.figures import save_chart

        claim_folder(folder, force)
        make_folder(folder)
        with replacing(folder / "report.json") as scratch:
            scratch.write_text(json.dumps(self.report(), indent=1), "utf-8")
        write_csv(folder / "draws.csv", self._draw_rows())
        for name, chart in {"scores": self.chart(), **(charts or {})}.items():
            save_chart(chart, folder / name)


def _three_digits(value: float) -> str:
    if not np.isfinite(value):
        return ""
    return f"{round(value, 3):#.3g}".rstrip(".")


def _estimate(values: np.ndarray, within: Range = UNBOUNDED) -> Estimate:
    return Estimate.of(values[np.isfinite(values)].tolist(), within)


def sweep_chart(x_label: str, sweep: Mapping[Any, Scores], figure: str = "score") -> Chart:
    first = next(iter(sweep.values()))
    series = {
        method: [Point(x, scores.estimate(method, figure)) for x, scores in sweep.items()] for method in first.samples
    }
    return Chart(x_label, first.labels[figure], series, caption=first.caption)

"""A study's trained learners, for every seed, with their settings and training curves."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from torch import Tensor

from beamroom.model.estimate import Estimate
from beamroom.papers.studies.curves import Curves
from beamroom.papers.studies.scores import range_of
from beamroom.plotting.chart import Chart, Point
from beamroom.solvers.policies.weights import under


def run_key(learner: str, seed: int) -> str:
    """The name under which one training's weights and curves are kept."""
    return f"{learner}/{seed}"


@dataclass(eq=False)
class Model:
    study: str
    system: Any  # what it was trained on
    recipe: Any
    seeds: list[int]
    audience: str = ""  # the head traces that it was trained on, if any
    tensors: dict[str, Tensor] = field(default_factory=dict)  # prefixed with a `run_key`
    curves: dict[str, Curves] = field(default_factory=dict)  # by `run_key`
    seconds: float = 0.0  # of CPU time in training

    def weights(self, learner: str) -> list[dict[str, Tensor]]:
        """A state dict for each seed."""
        return [under(run_key(learner, seed), self.tensors) for seed in self.seeds]

    def curve(self, learner: str, figure: str) -> np.ndarray:
        """A figure during training, as (seeds, checks)."""
        return np.array([self.curves[run_key(learner, seed)][figure] for seed in self.seeds])

    def chart(self, learners: tuple[str, ...], figure: str, x_label: str, y_label: str) -> Chart:
        """A figure during training, with its interval over seeds."""
        series = {}
        for learner in learners:
            steps = self.curve(learner, "x")[0]
            by_check = self.curve(learner, figure).T
            series[learner] = [
                Point(round(step), Estimate.of(by_seed, range_of(figure)))
                for step, by_seed in zip(steps, by_check, strict=True)
            ]
        return Chart(x_label, y_label, series, caption=f"95% intervals, {len(self.seeds)} training seeds")

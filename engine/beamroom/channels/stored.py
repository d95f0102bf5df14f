"""Channels from a file, as a channel model."""

import math
from dataclasses import dataclass

import numpy as np

from beamroom.channels.links import Links, quantisation_amplitude
from beamroom.model.problem import Problem
from beamroom.scenario.poses import Poses


@dataclass(frozen=True, eq=False)
class StoredModel:
    """A `ChannelModel` that needs no room: each slot's problem is as the file has it."""

    name: str  # the file's
    problems: tuple[Problem, ...]

    @property
    def label(self) -> str:
        return "own channels"

    def problem(self, slot: int, poses: Poses) -> tuple[Problem, Links]:
        """The links count all the elements as one panel."""
        problem = self.problems[slot]
        direct = np.sqrt((np.abs(problem.direct) ** 2).mean(1))
        incoming = np.sqrt((np.abs(problem.bs_irs) ** 2).mean(1))
        aligned = np.abs(problem.irs_user) @ (incoming * quantisation_amplitude(problem.phase_bits))
        by_panel = aligned[:, None] if len(problem.bs_irs) else np.zeros((len(direct), 0))
        return problem, Links.unobstructed(direct, by_panel)

    def estimate(self, truth: Problem, slot: int) -> None:
        return None

    def budget_db(self, slot: int) -> float:
        problem = self.problems[slot]
        return 10 * math.log10(problem.power_w * problem.direct.shape[1] / problem.noise_w)

    def notes(self) -> list[str]:
        return [f"The channels are those of {self.name}. The room is only a sketch."]

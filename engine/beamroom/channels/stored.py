"""Channels from a file, as a channel model."""

import math
from dataclasses import dataclass, replace

import numpy as np

from beamroom.channels.links import Links, quantisation_amplitude
from beamroom.model.network import Network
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

    def problem(self, slot: int, poses: Poses, network: Network | None = None) -> tuple[Problem, Links]:
        """The links count all the elements as one panel, and take each power as its mean over the sub-bands."""
        problem = self.problems[slot]
        direct, irs_user, bs_irs = (np.abs(hop) ** 2 for hop in problem.hops)
        incoming = np.sqrt(bs_irs.mean((0, 2)))
        aligned = np.sqrt(irs_user.mean(0)) @ (incoming * quantisation_amplitude(problem.phase_bits))
        by_panel = aligned[:, None] if problem.elements else np.zeros((problem.users, 0))
        antennas = problem.network.antennas[problem.network.user_station] if problem.network else problem.antennas
        links = Links.unobstructed(np.sqrt(direct.mean(0).sum(1) / antennas), by_panel)
        return problem, replace(links, network=problem.network)

    def estimate(self, truth: Problem, slot: int, older: Problem | None = None) -> None:
        return None

    def budget_db(self, slot: int) -> float:
        problem = self.problems[slot]
        most_w = problem.standard.eirp_w if problem.standard else math.inf
        return 10 * math.log10(min(problem.power_w * problem.antennas, most_w) / problem.noise_w)

    def notes(self) -> list[str]:
        return [f"The channels are those of {self.name}. The room is only a sketch."]

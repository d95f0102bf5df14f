"""Scene -> Problem -> Solution -> Frame."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from beamroom.channels.links import Links
from beamroom.channels.physical.model import RAY_SUMS
from beamroom.channels.protocol import ChannelModel
from beamroom.model.evaluate import Metrics, evaluate
from beamroom.model.network import Network
from beamroom.model.problem import Problem, Solution, without_irs
from beamroom.model.schedule import Schedule, schedule_of
from beamroom.numeric.warm_up import warm_up
from beamroom.scenario.overlap import refuse_overlap
from beamroom.scenario.poses import Poses
from beamroom.simulation.forecasting import poses_with_forecast, start_predicting
from beamroom.simulation.radios import radio_notes, standard_of
from beamroom.simulation.scene import AnyScene, Scene
from beamroom.solvers.settings import Settings, solver_of
from beamroom.solvers.solving import check_size, range_notes, solve_all, solve_problem
from beamroom.video.tiles import requested_tiles


@dataclass(frozen=True, eq=False)
class Frame:
    """One solved slot. It holds no channels, so a long history stays small; `problem_seen` gives them again."""

    scene: AnyScene
    settings: Settings
    slot: int
    poses: Poses
    requests: np.ndarray
    links: Links
    solution: Solution
    metrics: Metrics

    @property
    def preview(self) -> bool:
        return self.settings.effort == "preview"

    @property
    def schedule(self) -> Schedule:
        """The turns that are used."""
        return schedule_of(self.solution, self.requests)

    @property
    def snr_db(self) -> np.ndarray:
        """(N,) each user's SNR with all their station's power and antennas, adding the paths' powers."""
        network, standard = self.links.network, standard_of(self.scene)
        offset_db = network.budget_offset_db(standard.eirp_w if standard else np.inf) if network else 0
        return self.links.total_db + self.scene.model.budget_db(self.slot) + offset_db

    @property
    def missed_view(self) -> np.ndarray:
        """(N,) the share of each user's true view, by solid angle, that lies outside their tiles."""
        return self.poses.forecast.missed_view if self.poses.forecast else np.zeros(len(self.requests))

    @cached_property
    def missing_tiles(self) -> np.ndarray:
        """(N, tiles of one picture) bool: those that are in a user's true view, and were not chosen for them."""
        if self.poses.forecast is None:
            return np.zeros((len(self.requests), self.scene.video.tiles), bool)
        return requested_tiles(self.poses.gaze_deg, self.scene.video, self.poses.roll_deg) & ~self.poses.forecast.tiles

    def on_grid(self, by_tile: np.ndarray) -> np.ndarray:
        """Values (..., tiles of all the pictures), added up over the pictures."""
        return by_tile.reshape(*by_tile.shape[:-1], -1, self.scene.video.tiles).sum(-2)


def _older_problem(scene: AnyScene, slot: int, network: Network | None) -> Problem | None:
    """The slot's problem for the poses of `csi_age_ms` ago, or None where the channels are known at once."""
    if not (isinstance(scene, Scene) and scene.scenario.radio.csi_age_ms):
        return None
    return scene.model.problem(slot, scene.poses(slot, earlier_s=scene.scenario.radio.csi_age_ms / 1e3), network)[0]


def problem_seen(scene: AnyScene, slot: int, poses: Poses, settings: Settings) -> tuple[Problem, Problem | None, Links]:
    """The problem that the solver gets, the true one where that is only an estimate, and the link budgets."""
    model: ChannelModel = scene.model
    network = scene.network(slot, has_irs=settings.phases == "optimised") if isinstance(scene, Scene) else None
    truth, links = model.problem(slot, poses, network)
    older = _older_problem(scene, slot, network)
    if settings.phases == "off":
        truth = without_irs(truth)
        older = older and without_irs(older)
        links = replace(links, irs_db=links.irs_db - np.inf, panel_db=links.panel_db - np.inf)
    estimate = model.estimate(truth, slot, older)
    if estimate is None:
        return truth, None, links
    return estimate, truth, links


class Setup(NamedTuple):
    """All of a frame that is known before solving."""

    scene: AnyScene
    settings: Settings
    slot: int
    poses: Poses
    links: Links
    truth: Problem | None


def set_up(scene: AnyScene, settings: Settings, slot: int) -> tuple[Problem, Setup]:
    """Prepare a slot for solving. Overlapping panels are refused here, so that a file with them still opens."""
    if isinstance(scene, Scene):
        refuse_overlap(scene.scenario)
    poses = poses_with_forecast(scene, slot)
    problem, truth, links = problem_seen(scene, slot, poses, settings)
    return problem, Setup(scene, settings, slot, poses, links, truth)


def problem_of(scene: AnyScene, slot: int) -> Problem:
    """One slot's problem, as a solver is given it."""
    return set_up(scene, Settings(), slot)[0]


def conclude(problem: Problem, setup: Setup, solution: Solution) -> tuple[Frame, Problem]:
    scene, settings, slot, poses, links, truth = setup
    metrics = evaluate(problem, solution, truth)
    return Frame(scene, settings, slot, poses, problem.requests, links, solution, metrics), problem


def compiled_parts(*settings: Settings) -> list[str]:
    """All the compiled code that simulating with these settings takes, so that it can compile side by side."""
    return [*(part for each in settings for part in solver_of(each).compiled_parts), RAY_SUMS]


def simulate(scene: AnyScene, slot: int, settings: Settings, workers: int = 1) -> Frame:
    """Solve one slot from a cold start, so that playing, seeking and running all agree."""
    warm_up(*compiled_parts(settings))
    problem, setup = set_up(scene, settings, slot)
    return conclude(problem, setup, solve_problem(problem, settings, workers))[0]


def simulate_all(
    scene: AnyScene, slots: Iterable[int], settings: Settings, workers: int | None = None
) -> Iterator[tuple[Frame, Problem]]:
    """Solve the slots as one job. Each comes with the problem that its solver saw."""
    check_size(scene.size.elements, settings)
    start_predicting(scene)
    warm_up(*compiled_parts(settings))
    return solve_all(slots, partial(set_up, scene, settings), conclude, settings, workers)


def solver_notes(scene: AnyScene, settings: Settings) -> list[str]:
    size = scene.size
    return radio_notes(scene, settings.scheme) + range_notes(settings, size.users, size.antennas, size.elements)

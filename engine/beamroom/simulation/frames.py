"""Scene -> Problem -> Solution -> Frame."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from beamroom.channels.estimation import estimated
from beamroom.channels.links import Channels, Links, Probing, links_of
from beamroom.channels.paper import paper_channels
from beamroom.channels.physical.model import physical_channels
from beamroom.model.evaluate import Metrics, evaluate
from beamroom.model.problem import Problem, Solution, without_irs
from beamroom.numeric.warm_up import warm_up
from beamroom.scenario import validated
from beamroom.scenario.overlap import refuse_overlap
from beamroom.simulation.scene import Poses, Scene
from beamroom.solvers.settings import Settings, solver_of
from beamroom.solvers.solving import check_size, range_notes, solve_all, solve_problem
from beamroom.video.tiles import requested_tiles

_SETTING_UP = f"{__name__}:exercise"


@dataclass(frozen=True, eq=False)
class Frame:
    """One solved slot. It holds no channels, so a long history stays small; `problem_seen` gives them again."""

    scene: Scene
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
    def snr_db(self) -> np.ndarray:
        """(N,) each user's SNR with all the power and antennas, adding the paths' powers."""
        if not self.scene.channels:
            return self.links.total_db + self.scene.scenario.budget_db
        problem = self.scene.channels.problems[self.slot]  # a sketched room does not have the file's noise
        return self.links.total_db + 10 * np.log10(problem.power_w * problem.direct.shape[1] / problem.noise_w)

    def on_grid(self, by_tile: np.ndarray) -> np.ndarray:
        """Values (..., tiles of all the pictures), added up over the pictures."""
        return by_tile.reshape(*by_tile.shape[:-1], -1, self.scene.scenario.video.tiles).sum(-2)


def channels_of(scene: Scene, slot: int, poses: Poses, probing: Probing | None = None) -> Channels:
    scene.need_room()
    warm_up(_SETTING_UP)
    if scene.scenario.radio.model == "paper":
        return paper_channels(scene.scenario, poses.head_m, slot, probing)
    return physical_channels(scene.scenario, poses.head_m, scene.facing(poses.gaze_deg), slot, probing)


def build_problem(scene: Scene, slot: int, poses: Poses) -> tuple[Problem, Links]:
    if scene.channels:
        problem = scene.channels.problems[slot]
        return problem, links_of(problem.direct, problem.irs_user, problem.bs_irs, problem.phase_bits)
    scenario, video, channels = scene.scenario, scene.scenario.video, channels_of(scene, slot, poses)
    bits = np.array([panel.phase_bits for panel in scenario.irs], np.uint8)
    seen = np.equal.outer(scenario.pictures, range(scenario.picture_count))
    requests = seen[:, :, None] & requested_tiles(poses.gaze_deg, video)[:, None]  # the pictures lie one under another
    problem = Problem(
        direct=channels.direct,
        irs_user=channels.irs_user,
        bs_irs=channels.bs_irs,
        requests=requests.reshape(len(seen), -1),
        power_w=scenario.power_w,
        noise_w=scenario.noise_w,
        bandwidth_hz=scenario.radio.bandwidth_mhz * 1e6,
        window_s=(video.window_ms - scenario.pilot_ms) / 1e3,
        tile_s=video.tile_s,
        kappa=video.kappa,
        bitrates_mbps=np.array(video.bitrates_mbps),
        tile_rows=video.tile_rows * seen.shape[1],
        tile_columns=video.tile_columns,
        phase_bits=np.repeat(bits, np.array([panel.elements for panel in scenario.irs], int)),
        rate_cap=scenario.radio.rate_cap,
    )
    return problem, channels.links


def problem_seen(scene: Scene, slot: int, poses: Poses, settings: Settings) -> tuple[Problem, Problem | None, Links]:
    """The problem that the solver gets, the true one where that is only an estimate, and the link budgets."""
    truth, links = build_problem(scene, slot, poses)
    if settings.phases == "off":
        truth = without_irs(truth)
        links = replace(links, irs_db=links.irs_db - np.inf, panel_db=links.panel_db - np.inf)
    if not scene.scenario.radio.csi_error:
        return truth, None, links
    return estimated(truth, scene.scenario, slot), truth, links


class Setup(NamedTuple):
    """All of a frame that is known before solving."""

    scene: Scene
    settings: Settings
    slot: int
    poses: Poses
    links: Links
    truth: Problem | None


def set_up(scene: Scene, settings: Settings, slot: int) -> tuple[Problem, Setup]:
    """Prepare a slot for solving. Overlapping panels are refused here, so that a file with them still opens."""
    refuse_overlap(scene.scenario)
    poses = scene.poses(slot)
    problem, truth, links = problem_seen(scene, slot, poses, settings)
    return problem, Setup(scene, settings, slot, poses, links, truth)


def conclude(problem: Problem, setup: Setup, solution: Solution) -> tuple[Frame, Problem]:
    scene, settings, slot, poses, links, truth = setup
    metrics = evaluate(problem, solution, truth)
    return Frame(scene, settings, slot, poses, problem.requests, links, solution, metrics), problem


def exercise() -> None:
    """Call the compiled code that sets a slot up, for `numeric.warm_up`."""
    scene = Scene(validated({"irs": [{"rows": 2, "columns": 2}]}))
    poses = scene.poses(0)
    requested_tiles(poses.gaze_deg, scene.scenario.video)
    physical_channels(scene.scenario, poses.head_m, scene.facing(poses.gaze_deg), 0)


def compiled_parts(*settings: Settings) -> list[str]:
    """All the compiled code that simulating with these settings takes, so that it can compile side by side."""
    return [*(part for each in settings for part in solver_of(each).compiled_parts), _SETTING_UP]


def simulate(scene: Scene, slot: int, settings: Settings) -> Frame:
    """Solve one slot from a cold start, so that playing, seeking and running all agree."""
    warm_up(*compiled_parts(settings))
    problem, setup = set_up(scene, settings, slot)
    return conclude(problem, setup, solve_problem(problem, settings))[0]


def simulate_all(
    scene: Scene, slots: Iterable[int], settings: Settings, workers: int | None = None
) -> Iterator[tuple[Frame, Problem]]:
    """Solve the slots as one job. Each comes with the problem that its solver saw."""
    check_size(scene.scenario.elements, settings)
    warm_up(*compiled_parts(settings))
    return solve_all(slots, partial(set_up, scene, settings), conclude, settings, workers)


def solver_notes(scene: Scene, settings: Settings) -> list[str]:
    scenario = scene.scenario
    return range_notes(settings, len(scenario.users), scenario.base_station.antennas, scenario.elements)

"""What an experiment is: variants of a scene, perhaps along a swept key, each run on the same replicates."""

import hashlib
import math
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import resources
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from beamroom.common import progress
from beamroom.common.errors import InputError, naming
from beamroom.common.notes import Topic
from beamroom.experiments.description import Description
from beamroom.experiments.sharing import origin_digest, shown_values, without_folders
from beamroom.experiments.variants import Variant, with_changes
from beamroom.io.trace_location import for_sharing
from beamroom.scenario import Scenario
from beamroom.scenario.predictors import file_of
from beamroom.simulation.association import memory_s
from beamroom.simulation.forecasting import seen_from_s, start_predicting
from beamroom.simulation.frames import simulate_all, solver_notes
from beamroom.simulation.radios import default_scheme_of
from beamroom.simulation.scene import Scene
from beamroom.simulation.summary import Summary, SummaryFigures, middle_rung
from beamroom.simulation.viewing import viewing_of
from beamroom.solvers.registry import BUILT_IN
from beamroom.solvers.settings import Settings, solver_of
from beamroom.solvers.solving import check_size, load
from beamroom.video.traces import Recording

MAX_RUNS = 20_000
MAX_SLOTS = 100_000
DEFAULT_REPLICATES = 10
DEFAULT_SLOTS = 20
_KEY_BYTES = 10
_SEEDS = 2**62  # a replicate's seed is below this


class Run(NamedTuple):
    """One replicate of one variant: all that a worker needs, and all that its result depends on."""

    scene: Scene
    settings: Settings
    slots: range
    target_mbps: float


class Plan(NamedTuple):
    description: Description
    runs: dict[str, Run]  # by key, a replicate at a time so that plots fill in evenly


def measure(run: Run) -> SummaryFigures:
    """Solve a run's slots, and return its figures."""
    summary = Summary(run.target_mbps)
    for frame, problem in simulate_all(run.scene, run.slots, run.settings, workers=1):
        summary.add(problem, frame.solution, frame.metrics, viewing_of(frame)._replace(is_excerpt=True))
    return summary.figures()


@cache
def code_digest() -> bytes:
    """A digest of the engine and its models, so that results of other code are never taken for finished work."""
    models = sorted(Path(str(resources.files("beamroom_models"))).glob("*.safetensors"))
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in (*sources, *models))).digest()


def run_key(run: Run) -> str:
    """A digest of all that the run depends on. The user's own code may depend on anything, so its keys are all new."""
    solver = solver_of(run.settings)
    video = run.scene.video
    if solver.is_own_code or video.runs_own_predictor:
        return secrets.token_hex(_KEY_BYTES)
    scenario = run.scene.scenario.model_dump_json(exclude={"audience": {"traces"}})
    digest = hashlib.sha256(code_digest())
    digest.update(repr((scenario, run.settings, run.slots, run.target_mbps)).encode())
    if solver.file:
        digest.update(solver.file.read_bytes())
    if video.lookahead_ms and (predictor := file_of(video.predictor)):
        digest.update(predictor.path.read_bytes())
    if run.scene.recording:
        for trace in run.scene.recording.traces.values():
            digest.update(trace.time_s.tobytes() + trace.direction.tobytes())
            digest.update(b"".join(each.tobytes() for each in (trace.position_m, trace.roll_deg) if each is not None))
    return digest.digest()[:_KEY_BYTES].hex()


def _with_drawn_viewers(scenario: Scenario, recording: Recording, random: np.random.Generator) -> Scenario:
    """Give a viewer to each user for whom the scenario names none, from among those that it does not name."""
    named = {user.viewer for user in scenario.users}
    shuffled = random.permutation(sorted(recording.traces)).tolist()
    free = [viewer for viewer in shuffled if viewer not in named] or shuffled
    users = []
    for user, draw in zip(scenario.users, scenario.draws, strict=True):
        if user.viewer is None:
            user = user.model_copy(update={"viewer": free[draw % len(free)]})
        users.append(user)
    return scenario.model_copy(update={"users": tuple(users)})


def replicate(scene: Scene, number: int, slots: int) -> tuple[Scene, range]:
    """The scene with another seed and other viewers, and its slots from another start time."""
    recording = scene.recording
    if recording and slots > scene.slots:
        raise InputError(f"slots: the traces last for {scene.slots}, which is fewer than {slots}")
    random = np.random.default_rng((scene.scenario.seed, number))
    scenario = scene.scenario.model_copy(update={"seed": int(random.integers(_SEEDS))})
    first = round(random.random() * max(scene.slots - slots, 0))
    played = range(first, first + slots)
    if not recording:
        return Scene(scenario), played

    # A worker is sent only the samples that it needs.
    scene = Scene(_with_drawn_viewers(scenario, recording, random), recording)
    radio = scenario.radio
    remembered_s = radio.csi_age_ms / 1e3 + (memory_s(radio) if len(scenario.stations) > 1 else 0)
    start_s = seen_from_s(scene, played.start) - remembered_s
    end_s = scene.trace_time_s(played.stop)
    needed = {viewer: recording.traces[viewer].between(start_s, end_s) for viewer in scene.viewers}
    return Scene(scene.scenario, replace(recording, traces=needed)), played


def _refuse_repeats(listed: Sequence[Any], noun: str) -> None:
    for position, each in enumerate(listed):
        if each in listed[:position]:
            raise InputError(f"the {noun} {each} is listed twice")


@dataclass(frozen=True)
class Experiment:
    scene: Scene
    variants: Sequence[Variant]  # differences are taken from the first
    settings: Settings = field(default_factory=Settings)
    key: str | None = None
    values: Sequence[Any] = (None,)
    replicates: int = DEFAULT_REPLICATES
    slots: int = DEFAULT_SLOTS  # of a replicate, one after another
    target_mbps: float | None = None  # by default the middle of the ladder
    scheme_follows_radio: bool = False  # whether a variant that names no scheme has the default for its own radio

    def __post_init__(self) -> None:
        total = len(self.variants) * len(self.values) * self.replicates
        if self.replicates < 2:
            raise InputError("replicates: an interval needs at least 2")
        if not 1 <= self.slots <= MAX_SLOTS:
            raise InputError(f"slots: must be from 1 to {MAX_SLOTS:,}")
        if not 0 < total <= MAX_RUNS:
            raise InputError(f"variants, values and replicates make {total:,} runs, and the limit is 1 to {MAX_RUNS:,}")
        if self.target_mbps is not None and not 0 < self.target_mbps < math.inf:
            raise InputError("target_mbps: must be a number over 0")
        _refuse_repeats([variant.name for variant in self.variants], "variant")
        _refuse_repeats(list(self.values), "value")
        if self.key and any(self.key in variant.changes for variant in self.variants):
            raise InputError(f"{self.key} is swept, so a variant cannot set it too")

    @property
    def _target_mbps(self) -> float:
        return self.target_mbps or middle_rung(self.scene.video.bitrates_mbps)

    def plan(self) -> Plan:
        """Describe the experiment and list its runs. Every variant is checked here, before anything is solved."""
        cells = []
        notes: list[str] = []
        for value, variant in product(self.values, self.variants):
            progress.checkpoint()
            changes = dict(variant.changes)
            place = variant.name
            if self.key:
                changes[self.key] = value
                place += f", at {self.key} = {value}"
            with naming(place):
                scene, settings = with_changes(self.scene, self.settings, changes)
                if self.scheme_follows_radio and "scheme" not in changes:
                    settings = replace(settings, scheme=default_scheme_of(scene))
                cells.append(self._replicates_of(scene, settings))
            notes += [note for note in scene.notes(0) if note.topic is not Topic.TRACE_TIMING]
            notes += solver_notes(scene, settings)
        notes += self._shared_notes([cell[0] for cell in cells])

        keys = [[run_key(run) for run in cell] for cell in cells]
        runs = {}
        for number in range(self.replicates):
            for cell_keys, cell in zip(keys, cells, strict=True):
                runs[cell_keys[number]] = cell[number]
        return Plan(self._description(notes, keys, [cell[0] for cell in cells]), runs)

    def _replicates_of(self, scene: Scene, settings: Settings) -> list[Run]:
        check_size(scene.scenario.elements, settings)
        if settings.solver not in BUILT_IN:
            load(settings)
        start_predicting(scene)
        drawn = (replicate(scene, number, self.slots) for number in range(self.replicates))
        return [Run(drawn_scene, settings, slots, self._target_mbps) for drawn_scene, slots in drawn]

    def _shared_notes(self, runs: Sequence[Run]) -> Iterator[str]:
        """Notes on the experiment as a whole, given one run of each cell."""
        recording = self.scene.recording
        if recording and len(recording.traces) < recording.viewers:
            share = f"{len(recording.traces)} of the video's {recording.viewers} viewers"
            yield f"The dataset is not at hand, so the replicates draw on only {share}."
        if len({run.scene.video.bitrates_mbps for run in runs}) > 1:
            target = f"The target is {self._target_mbps:g} Mbps for all."
            yield f"The ladders differ, and with them the scale of utility. {target}"
        if self.scheme_follows_radio and len({default_scheme_of(run.scene) for run in runs}) > 1:
            yield "Where no scheme is named, the ideal radio has rs, and a standard has unicast."
        if any(solver_of(run.settings).is_own_code for run in runs):
            yield "Your own solver's runs are never reused, since Beamroom cannot know all that it reads."
        if any(run.scene.video.runs_own_predictor for run in runs):
            yield "Your own predictor's runs are never reused, since Beamroom cannot know all that it reads."

    def _description(self, notes: Sequence[str], keys: list[list[str]], runs: Sequence[Run]) -> Description:
        own = [radio for run in runs if (radio := run.scene.scenario.radio).definition]
        names = shown_values("radio.standard", [radio.standard for radio in own])
        return Description(
            standards={
                name: radio.model_dump(mode="json")["definition"] for name, radio in zip(names, own, strict=True)
            },
            key=self.key,
            values=shown_values(self.key, self.values),
            variants=[{"name": each.name, "changes": without_folders(each.changes)} for each in self.variants],
            replicates=self.replicates,
            slots=self.slots,
            target_mbps=self._target_mbps,
            settings=without_folders(vars(self.settings)),
            channel_model=self.scene.scenario.radio.model,
            audience=self.scene.audience_label,
            scenario=for_sharing(self.scene).model_dump(mode="json", exclude_none=True),
            origin=origin_digest(self.scene.origin),
            notes=list(dict.fromkeys(notes)),
            runs=keys,
        )

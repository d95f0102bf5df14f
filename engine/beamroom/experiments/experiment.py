"""What an experiment is: variants of a scene, perhaps along a swept key, each run on the same replicates."""

import hashlib
import math
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache
from importlib import resources
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from beamroom.common import progress
from beamroom.common.errors import InputError, naming
from beamroom.common.notes import Topic
from beamroom.experiments.sharing import origin_digest, short_names, shown_values, without_folders
from beamroom.io.sources import open_scene
from beamroom.io.trace_location import for_sharing
from beamroom.scenario import edited, load_scenario
from beamroom.scenario.moving import with_elements, with_users
from beamroom.simulation.frames import simulate_all, solver_notes
from beamroom.simulation.scene import Scene
from beamroom.simulation.summary import Summary
from beamroom.solvers.registry import BUILT_IN
from beamroom.solvers.settings import Settings, solver_of
from beamroom.solvers.solving import check_size, load

MAX_RUNS, MAX_SLOTS = 20_000, 100_000
SETTING_KEYS = tuple(each.name for each in fields(Settings))
_COUNTS = {"users": with_users, "elements": with_elements}  # keys that take a plain number


@dataclass(frozen=True)
class Variant:
    """`changes` has dotted scenario keys, solver settings such as `scheme`, or `scenario` for another file."""

    name: str
    changes: Mapping[str, Any] = field(default_factory=dict)


class Run(NamedTuple):
    """One replicate of one variant: all that a worker needs, and all that its result depends on."""

    scene: Scene
    settings: Settings
    slots: range
    target_mbps: float


def measure(run: Run) -> dict[str, Any]:
    summary = Summary(run.target_mbps)
    for frame, problem in simulate_all(run.scene, run.slots, run.settings, workers=1):
        summary.add(problem, frame.solution, frame.metrics)
    return summary.figures()


@cache
def code_digest() -> bytes:
    """Results of other code are never taken for finished work."""
    models = sorted(Path(str(resources.files("beamroom_models"))).glob("*.safetensors"))
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in (*sources, *models))).digest()


def run_key(run: Run) -> str:
    """A digest of all that the run depends on. The user's own code may depend on anything, so its keys are all new."""
    solver = solver_of(run.settings)
    if solver.is_own_code:
        return secrets.token_hex(10)
    scenario = run.scene.scenario
    recording = run.scene.recording
    file = solver.file
    described = scenario.model_dump_json(exclude={"audience": {"traces"}}), run.settings, run.slots, run.target_mbps
    digest = hashlib.sha256(code_digest() + repr(described).encode() + (file.read_bytes() if file else b""))
    for trace in recording.traces.values() if recording else ():
        digest.update(trace.time_s.tobytes() + trace.direction.tobytes())
    return digest.hexdigest()[:20]


def _changed(scene: Scene, settings: Settings, changes: Mapping[str, Any]) -> tuple[Scene, Settings]:
    settings = replace(settings, **{key: value for key, value in changes.items() if key in SETTING_KEYS})
    scenario = scene.scenario
    keys = {key: value for key, value in changes.items() if key not in SETTING_KEYS}
    if "scenario" in keys:  # another room, for the same audience and draws
        shared = {f"audience.{key}": value for key, value in scenario.audience.trace_keys.items()}
        scenario = edited(load_scenario(keys.pop("scenario")), shared | {"seed": scenario.seed})
    counts = {key: keys.pop(key) for key in _COUNTS if isinstance(keys.get(key), int | float)}
    scenario = edited(scenario, keys)
    for key, count in counts.items():
        scenario = _COUNTS[key](scenario, count)
    same_traces = scenario.audience.trace_keys == scene.scenario.audience.trace_keys
    return Scene(scenario, scene.recording) if same_traces else open_scene(scenario), settings.resolved()


def replicate(scene: Scene, number: int, slots: int) -> tuple[Scene, range]:
    """Another seed, other viewers and another start time. A user keeps a viewer that the scenario names."""
    scenario, recording = scene.scenario, scene.recording
    if slots > scene.slots and recording:
        raise InputError(f"slots: the traces last for {scene.slots}, which is fewer than {slots}")
    random = np.random.default_rng((scenario.seed, number))
    seed = int(random.integers(2**62))
    first = round(random.random() * max(scene.slots - slots, 0))
    users = scenario.users
    if recording:
        taken = {user.viewer for user in users}
        order = random.permutation(sorted(recording.traces)).tolist()
        order = [viewer for viewer in order if viewer not in taken] or order
        users = tuple(
            user if user.viewer is not None else user.model_copy(update={"viewer": order[draws % len(order)]})
            for user, draws in zip(users, scenario.draws, strict=True)
        )
    scene = Scene(scenario.model_copy(update={"seed": seed, "users": users}), recording)
    if recording:  # a worker is sent only the samples that it needs
        start_s = scene.trace_time_s(first)
        end_s = scene.trace_time_s(first + slots)
        needed = {viewer: recording.traces[viewer].between(start_s, end_s) for viewer in scene.viewers}
        scene = Scene(scene.scenario, replace(recording, traces=needed))
    return scene, range(first, first + slots)


@dataclass(frozen=True)
class Experiment:
    scene: Scene
    variants: Sequence[Variant]  # differences are taken from the first
    settings: Settings = field(default_factory=Settings)
    key: str | None = None
    values: Sequence[Any] = (None,)
    replicates: int = 10
    slots: int = 20  # of a replicate, one after another
    target_mbps: float | None = None  # by default the middle of the ladder

    def __post_init__(self) -> None:
        names = [variant.name for variant in self.variants]
        total = len(self.variants) * len(self.values) * self.replicates
        if self.replicates < 2:
            raise InputError("replicates: an interval needs at least 2")
        if not 1 <= self.slots <= MAX_SLOTS:
            raise InputError(f"slots: must be from 1 to {MAX_SLOTS:,}")
        if not 0 < total <= MAX_RUNS:
            raise InputError(f"variants, values and replicates make {total:,} runs, and the limit is 1 to {MAX_RUNS:,}")
        if self.target_mbps is not None and not 0 < self.target_mbps < math.inf:
            raise InputError("target_mbps: must be a number over 0")
        for listed, noun in ((names, "variant"), (list(self.values), "value")):
            if twice := [each for i, each in enumerate(listed) if each in listed[:i]]:
                raise InputError(f"the {noun} {twice[0]} is listed twice")
        if self.key and any(self.key in variant.changes for variant in self.variants):
            raise InputError(f"{self.key} is swept, so a variant cannot set it too")

    def plan(self) -> tuple[dict[str, Any], dict[str, Run]]:
        """A description for the results, and the runs by key, a replicate at a time so that plots fill in evenly.

        Every variant is checked here, before anything is solved.
        """
        cells = []
        notes = list[str]()
        ladder = self.scene.video.bitrates_mbps
        target_mbps = self.target_mbps or ladder[len(ladder) // 2]
        for value, variant in product(self.values, self.variants):
            progress.checkpoint()
            swept = {self.key: value} if self.key else {}
            with naming(variant.name + f", at {self.key} = {value}" * bool(swept)):
                scene, settings = _changed(self.scene, self.settings, {**variant.changes, **swept})
                check_size(scene.scenario.elements, settings)
                if settings.solver not in BUILT_IN:
                    load(settings)
                cells.append(
                    [
                        Run(s, settings, slots, target_mbps)
                        for s, slots in (replicate(scene, r, self.slots) for r in range(self.replicates))
                    ]
                )
            notes += [note for note in scene.notes(0) if note.topic is not Topic.TRACE_TIMING]
            notes += solver_notes(scene, settings)
        if (recording := self.scene.recording) and len(recording.traces) < recording.viewers:
            share = f"{len(recording.traces)} of the video's {recording.viewers} viewers"
            notes.append(f"The dataset is not at hand, so the replicates draw on only {share}.")
        if len({cell[0].scene.video.bitrates_mbps for cell in cells}) > 1:
            notes.append(
                f"The ladders differ, and with them the scale of utility. The target is {target_mbps:g} Mbps for all."
            )
        if any(solver_of(cell[0].settings).is_own_code for cell in cells):
            notes.append("Your own solver's runs are never reused, since Beamroom cannot know all that it reads.")
        keys = [[run_key(run) for run in cell] for cell in cells]
        description = {
            "key": self.key,
            "values": shown_values(self.key, self.values),
            "variants": [{"name": each.name, "changes": without_folders(each.changes)} for each in self.variants],
            "replicates": self.replicates,
            "slots": self.slots,
            "target_mbps": target_mbps,
            "settings": without_folders(vars(self.settings)),
            "channel_model": self.scene.scenario.radio.model,
            "audience": self.scene.audience_label,
            "scenario": for_sharing(self.scene).model_dump(mode="json", exclude_none=True),
            "origin": origin_digest(self.scene.origin),
            "notes": list(dict.fromkeys(notes)),
            "runs": keys,  # for each value, and within it each variant: the keys of its replicates
        }
        return description, {
            row[r]: cell[r] for r in range(self.replicates) for row, cell in zip(keys, cells, strict=True)
        }


def crossed(variants: Sequence[Variant] = (), **choices: Sequence[str]) -> list[Variant]:
    """Every combination of the variants and the listed settings. A setting with one choice stays out of the names."""
    factors: list[Sequence[Variant]] = [variants] if variants else []
    for key, listed in choices.items():
        if clashing := [variant.name for variant in variants if key in variant.changes]:
            raise InputError(f"{key} lists several choices, so the variant {clashing[0]} cannot set it too")
        options = []
        for choice in listed:
            settings = Settings(**{key: choice})  # type: ignore[arg-type]
            name = {"solver": settings.solver_label, "phases": _PHASES[settings.phases]}.get(key, choice)
            options.append(Variant(name if len(listed) > 1 else "", {key: choice}))
        if len({option.name for option in options}) < len(options):  # the same file name in two folders
            names = short_names([str(choice) for choice in listed])
            options = [replace(option, name=name) for option, name in zip(options, names, strict=True)]
        factors += [options] if options else []
    return [
        Variant(
            ", ".join(part.name for part in parts if part.name) or AS_IT_IS,
            {key: value for part in reversed(parts) for key, value in part.changes.items()},
        )
        for parts in product(*factors)
    ]


AS_IT_IS = "as it is"
_PHASES = {"optimised": "optimised IRS", "random": "random phases", "off": "no IRS"}

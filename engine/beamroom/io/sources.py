"""Opening a scene from whatever names one."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from beamroom.common.errors import InputError, naming
from beamroom.io.foreign import is_foreign
from beamroom.io.layout import is_hdf5, opened
from beamroom.io.stored_scene import read_scene
from beamroom.scenario import Audience, Scenario, edited, load_scenario, with_traces
from beamroom.scenario.moving import edited_with_counts
from beamroom.scenario.predictors import file_of, in_full
from beamroom.scenario.standard_files import is_file_name
from beamroom.scenario.toml_file import names_its_users
from beamroom.simulation.scene import AnyScene, Origin, Scene, with_room
from beamroom.video.dataset import open_dataset

Source = AnyScene | Scenario | str | Path


def open_scene(
    source: Source = "arena",
    changes: Mapping[str, Any] | None = None,
    *,
    traces: str | Path | None = None,
    video: str | int | None = None,
) -> Scene:
    """A scenario with its head traces loaded.

    source: a built-in name, a TOML file, a result or snapshot, a Scenario, or another Scene.
    changes: dotted keys to set, such as {"radio.power_dbm": 20}.
    """
    base = _loaded(source)
    scenario = base.scenario
    changes = dict(changes or {})
    if traces is not None:  # choices made for other files do not carry over
        scenario = with_traces(scenario, Audience(traces=str(traces)))
    if base.origin.file and is_file_name(name := changes.get("radio.standard")):
        beside = base.origin.file.parent / str(name)
        if beside.is_file() and not Path(str(name)).is_file():
            changes["radio.standard"] = str(beside)
    if video is not None:
        changes["audience.video"] = str(video)
    scenario = edited_with_counts(scenario, changes)
    if file_of(scenario.video.predictor):
        scenario = edited(scenario, {"video.predictor": in_full(scenario.video.predictor)})
    origin = base.origin
    if changes or traces:
        origin = replace(origin, changes=origin.changes + repr((changes, traces)))
    if "users" in changes:
        origin = replace(origin, default_users=False)
    if base.recording and base.scenario.audience.trace_keys == scenario.audience.trace_keys:
        return Scene(scenario, base.recording, origin=origin)
    if scenario.audience.traces is None:
        if scenario.audience.video is not None:
            raise InputError(f"video {scenario.audience.video} is chosen, but no traces are given to find it in")
        return Scene(scenario, origin=origin)
    named_by_file = isinstance(source, str | Path) and traces is None and "audience.traces" not in changes
    with naming(f"{source}: audience.traces") if named_by_file else nullcontext():
        recording = open_dataset(scenario.audience.traces, scenario.audience).load(scenario.audience.video)
    folder = str(Path(scenario.audience.traces).expanduser().resolve())
    scenario = edited(scenario, {"audience.traces": folder, "audience.video": recording.video})
    return Scene(scenario, recording, origin=origin)


def _loaded(source: Source) -> Scene:
    """The source as a scene. Only a result or another scene brings its traces with it."""
    if isinstance(source, AnyScene):
        return with_room(source)
    if isinstance(source, Scenario):
        return Scene(source)
    path = Path(source)
    if is_foreign(path):
        raise InputError(f"{source}: channels have no room, so they are for `beamroom solve`, `score` and the window")
    if is_hdf5(path):
        with opened(path) as file:
            return replace(read_scene(file, path.parent), origin=Origin(path.resolve()))
    scenario = load_scenario(source)
    if not path.is_file():  # a built-in
        return Scene(scenario)
    return Scene(scenario, origin=Origin(path.resolve(), default_users=not names_its_users(path)))

"""The scenario and the head traces within a file."""

import json
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np

from beamroom.common.errors import InputError, naming
from beamroom.io.layout import opened, short_dataset, text, version_of
from beamroom.io.movement import have_same_movement, with_only_what_is_in, with_stored_movement
from beamroom.io.trace_location import follow
from beamroom.io.writer import writing_result
from beamroom.scenario import ONE_TURN_ONE_BAND, Audience, edited, from_toml
from beamroom.scenario.predictors import as_stored, file_of
from beamroom.scenario.toml_file import MAX_BYTES
from beamroom.simulation.scene import Scene
from beamroom.solvers.settings import Settings
from beamroom.video.dataset import open_dataset
from beamroom.video.traces import LONGEST_S, Recording, Trace

_MAX_SAMPLES = 20_000_000


def _recording(file: h5py.File) -> Recording | None:
    audience = file["audience"]
    if audience.attrs["synthetic"]:
        return None
    traces = {}
    allowance = _MAX_SAMPLES
    for viewer in filter(str.isdecimal, audience):
        samples = short_dataset(file, f"audience/{viewer}", allowance, 4).astype(float)
        allowance -= len(samples)
        if not (len(samples) and np.isfinite(samples).all() and (np.diff(samples[:, 0]) > 0).all()):
            raise InputError(f"/audience/{viewer} should be finite, with times that increase")
        name = text(audience[viewer].attrs["name"])
        traces[int(viewer)] = with_stored_movement(
            file, viewer, Trace(name, samples[:, 0].copy(), samples[:, 1:].copy())
        )
    about = audience.attrs
    span_is_sane = (np.abs([about["start_s"], about["end_s"]]) <= 2 * LONGEST_S).all()
    if not (traces and span_is_sane and about["viewers"] > 0):
        raise InputError("/audience holds no traces")
    return Recording(
        format=text(about["format"]),
        video=text(about["video"]),
        traces=traces,
        viewers=int(about["viewers"]),
        start_s=float(about["start_s"]),
        end_s=float(about["end_s"]),
        notes=tuple(text(about.get("notes", "")).splitlines()),
    )


def _is_part_of(stored: Recording, whole: Recording) -> bool:
    if whole.viewers != stored.viewers or whole.start_s != stored.start_s:
        return False
    return all(
        viewer in whole.traces
        and np.array_equal(whole.traces[viewer].time_s, trace.time_s)
        and np.array_equal(whole.traces[viewer].direction, trace.direction)
        and have_same_movement(whole.traces[viewer], trace)
        for viewer, trace in stored.traces.items()
    )


def _completed(stored: Recording | None, audience: Audience) -> Recording | None:
    """The stored viewers, with the others from the dataset if it is here and is still the same."""
    if stored is None or audience.traces is None or len(stored.traces) == stored.viewers:
        return stored
    try:
        whole = open_dataset(audience.traces, audience).load(audience.video)
    except InputError:
        return stored
    kept = list(stored.traces.values())
    whole = replace(whole, traces={n: with_only_what_is_in(kept, trace) for n, trace in whole.traces.items()})
    return whole if _is_part_of(stored, whole) else stored


def read_stored_scene(file: h5py.File, folder: Path) -> Scene:
    """The scene as a file in `folder` holds it, with only the viewers that were in use."""
    stored = file.get("scenario")
    if stored is None:
        raise InputError("it holds channels but no room, so it is for `beamroom solve`, `score` and the window")
    if getattr(stored, "shape", None) != () or stored.nbytes > MAX_BYTES:
        raise InputError("/scenario should be one string of TOML")
    with naming("/scenario"):
        scenario = from_toml(text(stored[()]), folder)
    if file_of(scenario.video.predictor):
        scenario = edited(scenario, {"video.predictor": as_stored(scenario.video.predictor)})
    if version_of(file) == 1:
        scenario = edited(scenario, ONE_TURN_ONE_BAND)
    recording = _recording(file)
    if traces := follow(text(file["audience"].attrs.get("trail", "")), folder):
        scenario = edited(scenario, {"audience.traces": str(traces)})
    return Scene(scenario, recording)


def read_scene(file: h5py.File, folder: Path) -> Scene:
    """The stored scene, with all the viewers that an edit might call on."""
    stored = read_stored_scene(file, folder)
    return Scene(stored.scenario, _completed(stored.recording, stored.scenario.audience))


def save_scene(scene: Scene, name: str, path: Path) -> None:
    """Write the scenario with its traces and its backdrop, and nothing solved. This file is not for sharing."""
    with writing_result(path, Settings(), channels=False) as writer:
        writer.describe(scene, path.parent)
        writer.file.attrs["name"] = name
        writer.file.attrs["predictor"] = json.dumps(scene.video.predictor)
        if backdrop := scene.scenario.backdrop:
            writer.file.attrs["backdrop"] = json.dumps(backdrop.model_dump())


def load_scene(path: Path) -> tuple[Scene, str]:
    """The scene and the name that `save_scene` wrote."""
    with opened(path) as file:
        scene = read_scene(file, path.parent)
        if "predictor" in file.attrs:
            predictor = json.loads(text(file.attrs["predictor"]))
            scene = replace(scene, scenario=edited(scene.scenario, {"video.predictor": predictor}))
        if "backdrop" in file.attrs:
            backdrop = json.loads(text(file.attrs["backdrop"]))
            scene = replace(scene, scenario=edited(scene.scenario, {"backdrop": backdrop}))
        return scene, text(file.attrs["name"])

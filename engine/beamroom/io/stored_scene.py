"""The scenario and the head traces within a file."""

from pathlib import Path

import h5py
import numpy as np

from beamroom.common.errors import InputError, naming
from beamroom.io.layout import opened, short_dataset, text
from beamroom.io.trace_location import follow
from beamroom.io.writer import writing_result
from beamroom.scenario import Audience, edited, from_toml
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
        traces[int(viewer)] = Trace(name, samples[:, 0].copy(), samples[:, 1:].copy())
    a = audience.attrs
    if not (traces and (np.abs([a["start_s"], a["end_s"]]) <= 2 * LONGEST_S).all() and a["viewers"] > 0):
        raise InputError("/audience holds no traces")
    notes = tuple(text(a.get("notes", "")).splitlines())
    span_s = float(a["start_s"]), float(a["end_s"])
    return Recording(text(a["format"]), text(a["video"]), traces, int(a["viewers"]), *span_s, notes)


def _completed(stored: Recording | None, audience: Audience) -> Recording | None:
    """A file keeps only the viewers in use. The others come from the dataset, if it is here and is still the same."""
    if stored is None or audience.traces is None or len(stored.traces) == stored.viewers:
        return stored
    try:
        whole = open_dataset(audience.traces, audience).load(audience.video)
    except InputError:
        return stored
    same = (whole.viewers, whole.start_s) == (stored.viewers, stored.start_s) and all(
        viewer in whole.traces
        and np.array_equal(whole.traces[viewer].time_s, trace.time_s)
        and np.array_equal(whole.traces[viewer].direction, trace.direction)
        for viewer, trace in stored.traces.items()
    )
    return whole if same else stored


def read_stored_scene(file: h5py.File, folder: Path) -> Scene:
    stored = file.get("scenario")
    if stored is None:
        raise InputError("it holds channels but no room, so it is for `beamroom solve`, `score` and the window")
    if getattr(stored, "shape", None) != () or stored.nbytes > MAX_BYTES:
        raise InputError("/scenario should be one string of TOML")
    with naming("/scenario"):
        scenario = from_toml(text(stored[()]), folder)
    recording = _recording(file)
    if traces := follow(text(file["audience"].attrs.get("trail", "")), folder):
        scenario = edited(scenario, {"audience.traces": str(traces)})
    return Scene(scenario, recording)


def read_scene(file: h5py.File, folder: Path) -> Scene:
    """The stored scene, with all the viewers that an edit might call on."""
    stored = read_stored_scene(file, folder)
    return Scene(stored.scenario, _completed(stored.recording, stored.scenario.audience))


def save_scene(scene: Scene, name: str, path: Path) -> None:
    """The scenario with its traces, and nothing solved."""
    with writing_result(path, Settings(), channels=False) as writer:
        writer.describe(scene, path.parent)
        writer.file.attrs["name"] = name


def load_scene(path: Path) -> tuple[Scene, str]:
    with opened(path) as file:
        return read_scene(file, path.parent), text(file.attrs["name"])

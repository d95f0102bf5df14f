"""A snapshot is a result that also holds the window's curves and view. Any result of `run` opens as one."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from beamroom.channels.links import Links
from beamroom.common.errors import InputError, naming
from beamroom.io.layout import (
    CHANNELS,
    GROUPS,
    LATER_METRICS,
    OPTIONAL,
    dataset,
    label,
    opened,
    short_dataset,
    stored_rows,
    text,
)
from beamroom.io.stored_scene import read_scene
from beamroom.io.writer import AUTO_CHANNEL_BYTES, channel_bytes, writing_result
from beamroom.model.evaluate import Metrics, headset_mbps
from beamroom.model.problem import Problem, Solution
from beamroom.playback.history import MAX_SLOTS, History, frames_kept
from beamroom.playback.snapshot import Snapshot
from beamroom.scenario import Scenario, limits
from beamroom.scenario.poses import Poses
from beamroom.simulation.frames import Frame, problem_seen
from beamroom.simulation.scene import Scene, StoredScene
from beamroom.solvers.settings import Settings

_MAX_IMAGE_BYTES = 20_000_000
_KINDS = {"served": bool, "requests": bool, "saturated": bool, "limiter": int}
_IMAGES = {"picture": "PNG", "backdrop": "JPEG"}


def _write_view(file: h5py.File, snapshot: Snapshot, shown: Frame) -> None:
    view = file.create_group("view")
    served = shown.metrics.served
    view.attrs.update(
        slot=shown.slot, caption=f"Utility {shown.metrics.utility:.0f}, {served.sum()} of {len(served)} served"
    )
    for name, curve in {**snapshot.curves, "fresh": snapshot.fresh}.items():
        label(view.create_dataset(name, data=curve), "slot N" if curve.ndim > 1 else "slot")
    label(view.create_dataset("edits", data=np.array(snapshot.edits, int)), "edit")
    if snapshot.camera is not None:
        view["camera"] = snapshot.camera
        view["camera"].attrs.update(axes="(azimuth elevation zoom) (x y z)", unit="(degree degree 1) (m m m)")
    for name, kind in _IMAGES.items():
        if image := getattr(snapshot, name):
            view[name] = np.frombuffer(image, np.uint8)
            view[name].attrs.update(axes="byte", unit="1", encoding=kind)


def save_snapshot(snapshot: Snapshot, path: Path, channels: bool = True) -> bool:
    """Write a snapshot, and return whether it has every slot's channels. /current has those of the slot on show."""
    scene = snapshot.scene
    frames = snapshot.frames
    if not frames:
        raise InputError(f"there is nothing to keep yet: {snapshot.settings.solver_label} has not finished a slot")
    shown = next((frame for frame in frames if frame.slot == snapshot.slot), frames[-1])
    fit = channel_bytes(scene, len(frames)) <= AUTO_CHANNEL_BYTES
    channels = isinstance(scene, StoredScene) or (channels and fit)  # nothing could rebuild stored ones

    def problem_of(frame: Frame) -> Problem:
        return problem_seen(scene, frame.slot, frame.poses, frame.settings)[0]

    with writing_result(path, snapshot.settings, channels) as writer:
        writer.describe(scene, path.parent)
        current = problem_of(shown)
        for frame in frames:
            writer.add_frame(frame, problem_of(frame) if channels else current)
        _write_view(writer.file, snapshot, shown)
        for name in CHANNELS:
            label(writer.file.create_dataset(f"current/{name}", data=getattr(current, name)), GROUPS["problem"][name])
        writer.file["current"].attrs.update(slot=shown.slot, row=frames.index(shown))
    return channels


def _axis_sizes(scenario: Scenario) -> dict[str, int]:
    users = len(scenario.users)
    return {
        "N": users,
        "N+1": users + 1,
        "Nt": scenario.base_station.antennas,
        "L": scenario.elements,
        "I": scenario.video.tiles * scenario.picture_count,
        "P": len(scenario.irs),
        "xyz": 3,
        "lonlat": 2,
    }


def _checked_values(values: np.ndarray, group: str, name: str, users: int) -> np.ndarray:
    """A dataset's values in the type that the engine uses, or an InputError if they cannot be right."""
    is_bad = np.isnan(values) if group == "links" else ~np.isfinite(values)  # a link with no path is at -inf dB
    if is_bad.any() and f"{group}/{name}" not in LATER_METRICS:
        raise InputError(f"/{group}/{name} holds NaN or infinity")
    if name != "beams" and values.dtype.kind == "c":
        raise InputError(f"/{group}/{name} should hold real numbers")
    if name == "limiter" and not np.isin(values, range(-1, users)).all():
        raise InputError(f"/{group}/{name} should be a user's number from 0, or -1")
    if name in _KINDS:
        return values.astype(_KINDS[name], copy=False)
    return values if values.dtype.kind in "fc" else values.astype(float)


def read_group(file: h5py.File, scene: Scene, group: str, rows: slice) -> list[dict[str, Any]]:
    """Some slots of one group, each as keyword arguments. Shapes are checked against the scenario first."""
    slots = len(dataset(file, "slot", (None,)))
    sizes = _axis_sizes(scene.scenario)
    wanted = {"requests": "N I"} if group == "problem" else GROUPS[group]
    if group == "solution" and "solution/common_split" in file:
        wanted = wanted | {"common_split": OPTIONAL["common_split"]}
    columns = {}
    for name, axes in wanted.items():
        shape = (slots, *(sizes[axis] for axis in axes.split()))
        values = _checked_values(stored_rows(file, f"{group}/{name}", shape, rows), group, name, sizes["N"])
        columns[name] = values if axes else values.tolist()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def read_slots(file: h5py.File) -> list[int]:
    slots = short_dataset(file, "slot", limits.MAX_SLOTS)
    if slots.dtype.kind not in "iu" or (slots < 0).any():
        raise InputError("/slot should hold whole numbers from 0")
    return slots.tolist()


def read_settings(file: h5py.File) -> Settings:
    attributes = file["settings"].attrs
    stored: dict[str, Any] = {f.name: text(attributes[f.name]) for f in fields(Settings) if f.name in attributes}
    with naming("/settings"):
        return Settings(**stored).as_stored()


def _read_frames(file: h5py.File, scene: Scene, settings: Settings, rows: slice) -> list[Frame]:
    slots = read_slots(file)[rows]
    groups = [read_group(file, scene, group, rows) for group in ("poses", "problem", "links", "solution", "metrics")]
    frames = []
    for slot, poses, problem, links, solved, measured in zip(slots, *groups, strict=True):
        requests = problem["requests"]
        solution = Solution(**solved, scheme=settings.scheme)
        metrics = Metrics(**measured, headset_mbps=headset_mbps(measured["bitrate_mbps"], requests))
        frames.append(Frame(scene, settings, slot, Poses(**poses), requests, Links(**links), solution, metrics))
    return frames


def _read_image(file: h5py.File, name: str) -> bytes | None:
    if f"view/{name}" not in file:
        return None
    return short_dataset(file, f"view/{name}", _MAX_IMAGE_BYTES).astype(np.uint8).tobytes()


def _with_view(snapshot: Snapshot, file: h5py.File) -> Snapshot:
    fresh = short_dataset(file, "view/fresh", MAX_SLOTS) != 0
    curves = {
        name: dataset(file, f"view/{name}", (len(fresh), *empty.shape[1:]))[()].real
        for name, empty in History(snapshot.scene, snapshot.settings).curves.items()
        if name != "headset_mbps" or "view/headset_mbps" in file  # older snapshots lack this curve
    }
    slot = int(text(file["view"].attrs["slot"]))
    return replace(
        snapshot,
        slot=min(max(slot, 0), MAX_SLOTS - 1),
        curves=curves,
        fresh=fresh,
        edits=tuple(map(int, short_dataset(file, "view/edits", MAX_SLOTS))),
        camera=dataset(file, "view/camera", (2, 3))[()] if "view/camera" in file else None,
        picture=_read_image(file, "picture"),
        backdrop=_read_image(file, "backdrop"),
    )


def load_snapshot(path: str | Path, most_frames: int | None = None, *, rows: slice | None = None) -> Snapshot:
    """Read a snapshot or a result, with its first `most_frames` frames, or as many as the window keeps.

    Later slots solve to the same numbers. `rows` chooses other frames than the first.
    """
    with opened(Path(path)) as file:
        scene = read_scene(file, Path(path).parent)
        settings = read_settings(file)
        if rows is None:
            rows = slice(frames_kept(scene) if most_frames is None else most_frames)
        snapshot = Snapshot(scene, settings, _read_frames(file, scene, settings, rows))
        return _with_view(snapshot, file) if "view" in file else snapshot


def read_cover(path: Path) -> tuple[str, bytes]:
    """A few words on a snapshot, and its picture."""
    with opened(path) as file:
        return text(file["view"].attrs["caption"]), _read_image(file, "picture") or b""

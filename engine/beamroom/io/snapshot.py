"""A snapshot is a result that also holds the window's curves and view. Any result of `run` opens as one."""

from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np

from beamroom.common.errors import InputError
from beamroom.io.layout import dataset, is_hdf5, label, opened, problem_axes, short_dataset, text
from beamroom.io.problems import read_problems
from beamroom.io.rebuilding import can_be_rebuilt
from beamroom.io.stored_frames import read_frames, read_settings, read_slots
from beamroom.io.stored_scene import read_scene
from beamroom.io.writer import AUTO_CHANNEL_BYTES, channel_bytes, writing_result
from beamroom.model.constraints import violations
from beamroom.model.metrics.quantities import STATION_TITLES
from beamroom.model.problem import Problem
from beamroom.model.validation import CHANNELS
from beamroom.playback.history import MAX_SLOTS, History, first_that_fit
from beamroom.playback.snapshot import Snapshot
from beamroom.simulation.frames import Frame, problem_seen
from beamroom.simulation.scene import Origin, StoredScene, with_room

_MAX_IMAGE_BYTES = 20_000_000
_LATER_CURVES = ("headset_mbps", *STATION_TITLES)  # older snapshots lack these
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


def _write_current(file: h5py.File, problem: Problem, slot: int, row: int) -> None:
    axes = problem_axes(problem.subbands > 1)
    for name in CHANNELS:
        label(file.create_dataset(f"current/{name}", data=getattr(problem, name)), axes[name])
    file["current"].attrs.update(slot=slot, row=row)


def _problems_at_source(frames: list[Frame]) -> dict[int, Problem]:
    """The frames' problems by slot, if the file that they were read from holds its channels and is as it was."""
    source = with_room(frames[0].scene).origin.file if frames else None
    if source is None or not (source.is_file() and is_hdf5(source)):
        return {}
    with opened(source) as file:
        slots = read_slots(file) if "problem/direct" in file else []
    solutions = {frame.slot: frame.solution for frame in frames}
    stored = {slot: problem for slot, problem in zip(slots, read_problems(source), strict=False) if slot in solutions}
    return {} if any(violations(problem, solutions[slot]) for slot, problem in stored.items()) else stored


def save_snapshot(snapshot: Snapshot, path: Path, channels: bool = True) -> bool:
    """Write a snapshot, and return whether it has every slot's channels. /current has those of the slot on show."""
    scene = snapshot.scene
    frames = snapshot.frames
    if not frames:
        raise InputError(f"there is nothing to keep yet: {snapshot.settings.solver_label} has not finished a slot")
    shown = next((frame for frame in frames if frame.slot == snapshot.slot), frames[-1])
    is_replay = isinstance(scene, StoredScene)  # nothing could rebuild its channels
    fit = channel_bytes(scene, len(frames)) <= AUTO_CHANNEL_BYTES

    carried: dict[int, Problem] = {}

    def has_lost_channels(frame: Frame) -> bool:
        is_from_version_1 = frame.solution.cap_per_stream  # and so perhaps of an earlier channel model
        return is_from_version_1 and not is_replay and frame.slot not in carried and not can_be_rebuilt(frame)

    def problem_of(frame: Frame) -> Problem:
        return carried.get(frame.slot) or problem_seen(scene, frame.slot, frame.poses, frame.settings)[0]

    if fit:
        carried = _problems_at_source([frame for frame in frames if has_lost_channels(frame)])
    channels = is_replay or (channels and fit and not any(map(has_lost_channels, frames)))
    with writing_result(path, snapshot.settings, channels) as writer:
        writer.describe(scene, path.parent)
        current = problem_of(shown)
        for frame in frames:
            writer.add_frame(frame, problem_of(frame) if channels else current)
        _write_view(writer.file, snapshot, shown)
        if not has_lost_channels(shown):
            _write_current(writer.file, current, shown.slot, frames.index(shown))
    return channels


def _read_image(file: h5py.File, name: str) -> bytes | None:
    if f"view/{name}" not in file:
        return None
    return short_dataset(file, f"view/{name}", _MAX_IMAGE_BYTES).astype(np.uint8).tobytes()


def _with_view(snapshot: Snapshot, file: h5py.File) -> Snapshot:
    fresh = short_dataset(file, "view/fresh", MAX_SLOTS) != 0
    curves = {
        name: dataset(file, f"view/{name}", (len(fresh), *empty.shape[1:]))[()].real
        for name, empty in History(snapshot.scene, snapshot.settings).curves.items()
        if name not in _LATER_CURVES or f"view/{name}" in file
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
        scene = replace(read_scene(file, Path(path).parent), origin=Origin(Path(path).resolve()))
        frames = read_frames(file, scene, rows or slice(most_frames))
        kept = first_that_fit(frames) if rows is None and most_frames is None else list(frames)
        snapshot = Snapshot(scene, read_settings(file), kept)
        return _with_view(snapshot, file) if "view" in file else snapshot


def read_cover(path: Path) -> tuple[str, bytes]:
    """A few words on a snapshot, and its picture."""
    with opened(path) as file:
        return text(file["view"].attrs["caption"]), _read_image(file, "picture") or b""

"""Writing results slot by slot, in flat memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from beamroom.common.errors import InputError
from beamroom.common.files import printable, replacing
from beamroom.common.outputs import Kind
from beamroom.io.layout import CHANNELS, FORMAT, GROUPS, OPTIONAL, VERSION, label, opened
from beamroom.io.trace_location import for_sharing, trail_to
from beamroom.model.evaluate import Metrics
from beamroom.model.problem import Problem, Solution
from beamroom.model.validation import NUMBERS
from beamroom.scenario import to_toml
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import AnyScene, StoredScene
from beamroom.solvers.settings import Settings

AUTO_CHANNEL_BYTES = 256_000_000
_BUFFER_BYTES = 8_000_000
_BUFFER_SLOTS = 128
_CHUNK_BYTES = 64_000
_COMPLEX64_BYTES = 8
_OF_A_RECORDING = ("format", "video", "viewers", "start_s", "end_s")
_OF_A_RESULT = {*GROUPS, "settings", "versions", "scenario", "audience", "slot"}


def _is_result(path: Path) -> bool:
    """Whether a file holds a result and no more. A snapshot holds more, and the user's own problems less."""
    with opened(path) as file:
        return {"versions", "metrics"} <= set(file) <= _OF_A_RESULT


RESULT = Kind("a result", _is_result)


def channel_bytes(scene: AnyScene, slots: int) -> int:
    users, antennas, elements, _ = scene.size
    return _COMPLEX64_BYTES * slots * (users * antennas + elements * (users + antennas))


class ResultWriter:
    """Adds slots to an open file, a buffer at a time."""

    def __init__(self, file: h5py.File, settings: Settings, channels: bool) -> None:
        self.file = file
        self.channels = channels
        self._rows: list[dict[str, Any]] = []
        self._datasets: dict[str, h5py.Dataset] = {}
        self._buffer_slots = 1
        self._written = 0
        file.attrs.update(format=FORMAT, version=VERSION)
        # Written once: a value that HDF5 replaces stays among the file's bytes.
        described = asdict(settings) | {"solver": printable(settings.solver_label), "ran_on": settings.runs_on}
        file.create_group("settings").attrs.update(described)
        file.create_group("versions").attrs.update({name: version(name) for name in ("beamroom", "numpy", "numba")})
        file.create_group("solution").attrs["scheme"] = settings.scheme

    def describe(self, scene: AnyScene, folder: Path) -> None:
        """Write the scenario, and the traces that drive its users: enough to play on without the dataset."""
        if isinstance(scene, StoredScene):
            return
        self.file["scenario"] = to_toml(for_sharing(scene))
        audience = self.file.create_group("audience")
        recording = scene.recording
        audience.attrs["synthetic"] = recording is None
        if recording:
            audience.attrs.update({name: getattr(recording, name) for name in _OF_A_RECORDING})
            audience.attrs["notes"] = "\n".join(recording.notes)
            if traces := scene.scenario.audience.traces:
                audience.attrs["trail"] = trail_to(Path(traces), folder)
            for viewer in set(scene.viewers):
                trace = recording.traces[viewer]
                audience[str(viewer)] = np.column_stack((trace.time_s, trace.direction))
                audience[str(viewer)].attrs.update(
                    name=trace.name, columns="time_s forward right up", axes="sample column", unit="s 1 1 1"
                )

    def add(self, problem: Problem, solution: Solution, metrics: Metrics) -> None:
        self._add(problem, {"solution": solution, "metrics": metrics})

    def add_frame(self, frame: Frame, problem: Problem) -> None:
        """Add a slot with its poses and links. With channels left out, `problem` may be any slot's."""
        parts = {name: getattr(frame, name) for name in ("solution", "metrics", "poses", "links")}
        self._add(problem, parts, {"slot": frame.slot, "problem/requests": frame.requests})

    def _add(self, problem: Problem, parts: dict[str, Any], extra: dict[str, Any] | None = None) -> None:
        row = {f"{group}/{name}": getattr(part, name) for group, part in parts.items() for name in GROUPS[group]}
        row["problem/requests"] = problem.requests
        if self.channels:
            row |= {f"problem/{name}": getattr(problem, name) for name in CHANNELS}
        if (split := parts["solution"].common_split) is not None:
            row["solution/common_split"] = split
        if self.channels and problem.has_margin:
            row["problem/noise_margin"] = np.broadcast_to(problem.noise_margin, len(problem.direct))
            row["problem/rate_margin"] = problem.rate_margin
        row |= extra or {}
        if not self._datasets:
            self._lay_out(problem, {name: np.asarray(value) for name, value in row.items()})
        self._rows.append(row)
        if len(self._rows) >= self._buffer_slots:
            self.flush()

    def _lay_out(self, problem: Problem, row: dict[str, np.ndarray]) -> None:
        """Make the datasets, to suit the first slot, and write what all slots share."""
        row_bytes = sum(value.nbytes for value in row.values())
        self._buffer_slots = min(_BUFFER_BYTES // row_bytes + 1, _BUFFER_SLOTS)
        for path, value in row.items():
            group, _, name = path.rpartition("/")
            chunk_slots = min(_CHUNK_BYTES // (value.nbytes + 1) + 1, _BUFFER_SLOTS)
            node = self.file.create_dataset(
                path,
                (0, *value.shape),
                value.dtype,
                maxshape=(None, *(size or None for size in value.shape)),
                chunks=(chunk_slots, *(size or 1 for size in value.shape)),
            )
            axes = (GROUPS[group] | OPTIONAL)[name] if group else ""
            label(node, f"T {axes}".strip())
            self._datasets[path] = node
        self.file["problem"].attrs.update(
            {name: getattr(problem, name) for name in (*NUMBERS, "bitrates_mbps", "rate_cap")}
        )
        if problem.phase_bits.any():
            self.file["problem/phase_bits"] = problem.phase_bits
            label(self.file["problem/phase_bits"], "L")

    def flush(self) -> None:
        """Write the buffered rows. After an interruption it can be called again, and rewrites the same ones."""
        if not self._rows:
            return
        end = self._written + len(self._rows)
        for path, node in self._datasets.items():
            node.resize(end, 0)
            if node.size:
                node[self._written : end] = np.array([row[path] for row in self._rows])
        self._written = end
        self._rows = []


@contextmanager
def writing_result(path: Path, settings: Settings, channels: bool) -> Iterator[ResultWriter]:
    """A writer for a new result, which replaces `path` only once it is whole."""
    if path.suffix.lower() in (".mat", ".npz", ".csv", ".png", ".pdf", ".svg", ".gif", ".html"):
        raise InputError(f"{path}: a result is HDF5; write it as .h5, and then use `beamroom export`")
    # Through a Python file, a full disk is a plain OSError, which `replacing` reports.
    with replacing(path) as scratch, scratch.open("w+b") as stream, h5py.File(stream, "w", rdcc_nbytes=0) as file:
        writer = ResultWriter(file, settings, channels)
        yield writer
        writer.flush()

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
from beamroom.io.columns import Column
from beamroom.io.forecasts import FORECAST_AXES, forecast_row
from beamroom.io.layout import (
    CONSTANTS,
    FLAGS,
    FORMAT,
    GROUPS,
    NETWORK,
    VERSION,
    label,
    opened,
    problem_axes,
    solution_axes,
)
from beamroom.io.movement import ROLL_AXES, roll_row, write_movement
from beamroom.io.networks import network_row
from beamroom.io.standards import standard_attributes, standard_row
from beamroom.io.trace_location import for_sharing, trail_to
from beamroom.io.turns import turn_arrays
from beamroom.model.evaluate import Metrics
from beamroom.model.metrics.quantities import UNDER_A_STANDARD
from beamroom.model.problem import Problem, Solution
from beamroom.model.validation import CHANNELS
from beamroom.scenario import to_toml
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import AnyScene, StoredScene
from beamroom.solvers.settings import Settings

AUTO_CHANNEL_BYTES = 256_000_000
_BUFFER_BYTES = 8_000_000
_BUFFER_SLOTS = 128
_COMPLEX64_BYTES = 8
_OF_A_RECORDING = ("format", "video", "viewers", "start_s", "end_s")
_OF_A_RESULT = {*GROUPS, "settings", "versions", "scenario", "audience", "slot", "network"}


def _is_result(path: Path) -> bool:
    """Whether a file holds a result and no more. A snapshot holds more, and the user's own problems less."""
    with opened(path) as file:
        return {"versions", "metrics"} <= set(file) <= _OF_A_RESULT


RESULT = Kind("a result", _is_result)


def channel_bytes(scene: AnyScene, slots: int) -> int:
    users, antennas, elements, _ = scene.size
    subbands = (
        scene.model.problems[0].subbands if isinstance(scene, StoredScene) else scene.scenario.radio.sampled_subbands
    )
    return _COMPLEX64_BYTES * slots * subbands * (users * antennas + elements * (users + antennas))


def _by_path(group: str, part: object) -> dict[str, Any]:
    return {f"{group}/{name}": getattr(part, name) for name in GROUPS[group]}


class ResultWriter:
    """Adds slots to an open file, a buffer at a time."""

    def __init__(self, file: h5py.File, settings: Settings, channels: bool) -> None:
        self.file = file
        self.channels = channels
        self._rows: list[dict[str, np.ndarray]] = []
        self._buffered_bytes = 0
        self._axes: dict[str, dict[str, str]] = {}  # by group and name, once the first slot has set them
        self._columns: dict[str, Column] = {}
        self._has_turns = False
        self._flags = dict.fromkeys(FLAGS, False)
        self._written = 0
        file.attrs.update(format=FORMAT, version=VERSION)
        # Written once: a value that HDF5 replaces stays among the file's bytes.
        described = asdict(settings) | {"solver": printable(settings.solver_label)}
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
                write_movement(audience, viewer, trace)

    def add(self, problem: Problem, solution: Solution, metrics: Metrics) -> None:
        row = _by_path("metrics", metrics) | standard_row(metrics) | network_row(problem.network)
        self._add(problem, problem.requests, solution, row)

    def add_frame(self, frame: Frame, problem: Problem) -> None:
        """Add a slot with its poses and links. With channels left out, `problem` may be any slot's."""
        row: dict[str, Any] = {"slot": frame.slot} | network_row(frame.links.network) | forecast_row(frame)
        row |= roll_row(frame)
        for group in ("metrics", "poses", "links"):
            row |= _by_path(group, getattr(frame, group))
        self._add(problem, frame.requests, frame.solution, row | standard_row(frame.metrics))

    def _add(self, problem: Problem, requests: np.ndarray, solution: Solution, row: dict[str, Any]) -> None:
        if not self._axes:
            self._lay_out(problem, solution)
        row = row | self._solution_row(solution, requests, problem.subbands > 1) | {"problem/requests": requests}
        if self.channels:
            row |= {f"problem/{name}": getattr(problem, name) for name in CHANNELS}
        if self.channels and problem.has_margin:
            row["problem/noise_margin"] = np.broadcast_to(problem.noise_margin, problem.users)
            row["problem/rate_margin"] = problem.rate_margin
        row = {path: np.asarray(value) for path, value in row.items()}
        self._flags = {name: is_set or bool(getattr(solution, name)) for name, is_set in self._flags.items()}
        self._rows.append(row)
        self._buffered_bytes += sum(value.nbytes for value in row.values())
        if len(self._rows) >= _BUFFER_SLOTS or self._buffered_bytes >= _BUFFER_BYTES:
            self._flush(most_chunk_slots=_BUFFER_SLOTS)

    def _solution_row(self, solution: Solution, requests: np.ndarray, has_subbands: bool) -> dict[str, Any]:
        row = _by_path("solution", solution)
        if self._has_turns:
            row |= {f"solution/{name}": array for name, array in turn_arrays(solution, requests, has_subbands).items()}
        elif solution.common_split is not None:
            row["solution/common_split"] = solution.common_split
        return row

    def _lay_out(self, problem: Problem, solution: Solution) -> None:
        """Choose the axes, to suit the first slot, and write what all slots share."""
        # Only the form of one turn can hold `common_split`, which someone's own solution may have.
        may_take_turns = problem.turns > 1 and solution.common_split is None
        self._has_turns = may_take_turns or solution.turn_share is not None
        has_subbands = problem.subbands > 1
        self._axes = GROUPS | {
            "network": NETWORK,
            "metrics": GROUPS["metrics"] | dict.fromkeys(UNDER_A_STANDARD, "N"),
            "problem": problem_axes(has_subbands),
            "solution": solution_axes(self._has_turns, has_subbands),
        }
        self.file["settings"].attrs["ran_on"] = solution.ran_on
        self.file.create_group("problem").attrs.update({name: getattr(problem, name) for name in CONSTANTS})
        self.file["problem"].attrs.update(standard_attributes(problem))
        if problem.phase_bits.any():
            self.file["problem/phase_bits"] = problem.phase_bits
            label(self.file["problem/phase_bits"], "L")

    def _flush(self, most_chunk_slots: int) -> None:
        """Write the buffered rows. After an interruption it can be called again, and rewrites the same ones."""
        if not self._rows:
            return
        for path in self._rows[0]:
            values = [row[path] for row in self._rows]
            if path not in self._columns:
                group, _, name = path.rpartition("/")
                axes = (FORECAST_AXES | ROLL_AXES).get(path) or (self._axes[group][name] if group else "")
                self._columns[path] = Column(self.file, path, axes, values, most_chunk_slots)
            self._columns[path].write(self._written, values)
        self._written += len(self._rows)
        self._rows = []
        self._buffered_bytes = 0

    def finish(self) -> None:
        self._flush(most_chunk_slots=len(self._rows))  # so that a short result is a small file
        self.file["solution"].attrs.update(self._flags)


@contextmanager
def writing_result(path: Path, settings: Settings, channels: bool) -> Iterator[ResultWriter]:
    """A writer for a new result, which replaces `path` only once it is whole."""
    if path.suffix.lower() in (".mat", ".npz", ".csv", ".png", ".pdf", ".svg", ".gif", ".html"):
        raise InputError(f"{path}: a result is HDF5; write it as .h5, and then use `beamroom export`")
    # Through a Python file, a full disk is a plain OSError, which `replacing` reports.
    with replacing(path) as scratch, scratch.open("w+b") as stream, h5py.File(stream, "w", rdcc_nbytes=0) as file:
        writer = ResultWriter(file, settings, channels)
        yield writer
        writer.finish()

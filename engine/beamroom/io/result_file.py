"""A result opened for pictures: the metrics of every slot, and the frames of only those that are drawn."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from beamroom.common.errors import InputError
from beamroom.io.exchange import stored_headset_mbps, stored_turns, timeline
from beamroom.io.forecasts import MISSED
from beamroom.io.layout import dataset, opened
from beamroom.io.networks import stored_stations
from beamroom.io.replay import open_result, replayed
from beamroom.io.snapshot import load_snapshot
from beamroom.io.standards import standard_metrics
from beamroom.io.stored_frames import read_frames
from beamroom.io.version1 import lacks_metric
from beamroom.io.viewings import stored_symptoms
from beamroom.model.evaluate import Metrics
from beamroom.model.metrics.quantities import STORED
from beamroom.playback.snapshot import Snapshot
from beamroom.simulation.frames import Frame
from beamroom.simulation.scene import Scene


class ResultFile:
    """A row counts the file's slots from 0, whatever their numbers."""

    def __init__(self, path: Path, slot: int | None = None) -> None:
        """`slot` is the one on show: by default a snapshot's own, and otherwise the first."""
        self.path = path
        with opened(path) as file:
            self.slots, self.time_s = timeline(file, path.parent)
            rows = len(self.slots)
            if not rows:
                raise InputError("it holds no slots")
            self.users = dataset(file, "metrics/served", (rows, None)).shape[1]
            stored: dict[str, Any] = {}
            for name, quantity in STORED.items():
                shape = (rows, self.users) if quantity.is_by_user else (rows,)
                if lacks_metric(file, name):
                    stored[name] = np.broadcast_to(np.nan, shape)
                else:
                    stored[name] = dataset(file, f"metrics/{name}", shape)[()].real
            self.stations = stored_stations(file)
            for name in standard_metrics(file):
                stored[name] = dataset(file, f"metrics/{name}", (rows, self.users))[()].real
            self.missed_view = dataset(file, MISSED, (rows, self.users))[()].real if MISSED in file else None
            self.turns = stored_turns(file, rows, slice(None))
            self.metrics = Metrics(**stored, headset_mbps=stored_headset_mbps(file, slice(None)))  # with rows in front
            if slot is None:
                slot = int(file["view"].attrs["slot"]) if "view" in file else int(self.slots[0])
            elif slot not in self.slots:
                raise InputError(f"it has no slot {slot}; it has {rows:,}, from {self.slots[0]} to {self.slots[-1]}")
        self.row = self.row_of(slot)

    def row_of(self, slot: int) -> int:
        """The slot's row, or the first if the file lacks it."""
        return int(np.argmax(self.slots == slot))

    @cached_property
    def shown(self) -> Snapshot:
        """The scene, with the one frame that is on show."""
        if self.time_s is not None:
            return load_snapshot(self.path, rows=slice(self.row, self.row + 1))
        first = open_result(self.path, 1)
        return replace(first, frames=list(self._frames(first, range(self.row, self.row + 1))))

    @cached_property
    def symptoms(self) -> np.ndarray:
        """(rows, N) what each user notices."""
        with opened(self.path) as file:
            return stored_symptoms(file, self.path.parent)

    def frames_of(self, slots: list[int]) -> Iterator[Frame]:
        """The frames of these slots, which the file has."""
        for row in map(self.row_of, slots):
            yield from self.frames(range(row, row + 1))

    def frames(self, rows: range) -> Iterator[Frame]:
        """The frames of these rows, which may be too many to hold at once."""
        return self._frames(self.shown, rows)

    def _frames(self, opening: Snapshot, rows: range) -> Iterator[Frame]:
        if isinstance(opening.scene, Scene):
            with opened(self.path) as file:
                yield from read_frames(file, opening.scene, slice(rows.start, rows.stop, rows.step))
        else:
            yield from islice(replayed(self.path, opening.scene, opening.settings), rows.start, rows.stop, rows.step)

    @property
    def times(self) -> np.ndarray:
        """Each row's place on a plot: in seconds, or in slots if the file has no scenario."""
        return self.slots if self.time_s is None else self.time_s

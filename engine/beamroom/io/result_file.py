"""A result opened for pictures: the metrics of every slot, and the frames of only those that are drawn."""

from functools import cached_property
from pathlib import Path

import numpy as np

from beamroom.common.errors import InputError
from beamroom.io.exchange import stored_headset_mbps, timeline
from beamroom.io.layout import dataset, opened, stored_rows
from beamroom.io.replay import open_result
from beamroom.io.snapshot import load_snapshot
from beamroom.model.evaluate import Metrics
from beamroom.model.metrics.quantities import STORED
from beamroom.playback.snapshot import Snapshot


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
            stored = {}
            for name, quantity in STORED.items():
                shape = (rows, self.users) if quantity.is_by_user else (rows,)
                stored[name] = stored_rows(file, f"metrics/{name}", shape).real
            self.metrics = Metrics(**stored, headset_mbps=stored_headset_mbps(file, slice(None)))  # with rows in front
            if slot is None:
                slot = int(file["view"].attrs["slot"]) if "view" in file else int(self.slots[0])
            elif slot not in self.slots:
                raise InputError(f"it has no slot {slot}; it has {rows:,}, from {self.slots[0]} to {self.slots[-1]}")
        self.row = self.row_of(slot)

    def row_of(self, slot: int) -> int:
        """The slot's row, or the first if the file lacks it."""
        return int(np.argmax(self.slots == slot))

    def snapshot_of(self, rows: range) -> Snapshot:
        """The scene, with the frames of these rows."""
        if self.time_s is not None:
            return load_snapshot(self.path, rows=slice(rows.start, rows.stop, rows.step))
        whole = open_result(self.path, rows.stop)
        return Snapshot(whole.scene, whole.settings, whole.frames[rows.start :: rows.step])

    @cached_property
    def shown(self) -> Snapshot:
        """The scene, with the one frame that is on show."""
        return self.snapshot_of(range(self.row, self.row + 1))

    @property
    def times(self) -> np.ndarray:
        """Each row's place on a plot: in seconds, or in slots if the file has no scenario."""
        return self.slots if self.time_s is None else self.time_s

"""Head traces, once read and cleaned."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beamroom.video.sphere import slerp, to_degrees, wrapped_deg

LONGEST_S = 86_400  # no video is this long
_GAP_S = 1.0  # a gap is longer than this,
_GAP_STEPS = 5  # and than this many of the trace's usual steps
_SAME_TIME_S = 1e-6
_BEFORE_AND_AFTER = np.array([-1, 0])


@dataclass(frozen=True, eq=False)
class Trace:
    name: str
    time_s: np.ndarray  # (n,), strictly increasing
    direction: np.ndarray  # (n, 3) unit vectors
    notes: tuple[str, ...] = ()  # what cleaning dropped or changed
    position_m: np.ndarray | None = None  # (n, 3) forward, right and up, as directions are
    roll_deg: np.ndarray | None = None  # (n,) positive towards the right shoulder

    @cached_property
    def _longest_step_s(self) -> float:
        """Samples that are further apart have a gap between them."""
        if len(self.time_s) < 2:
            return _GAP_S
        usual_s = np.quantile(np.diff(self.time_s), 0.5, method="lower")
        return max(_GAP_S, _GAP_STEPS * float(usual_s))

    @property
    def gaps(self) -> np.ndarray:
        """(n, 2) times at which each gap starts and ends."""
        before = np.flatnonzero(np.diff(self.time_s) > self._longest_step_s)
        return np.column_stack((self.time_s[before], self.time_s[before + 1]))

    def _around(self, time_s: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        """The times (..., 2) and directions (..., 2, 3) of the samples on either side of each time."""
        pairs = np.maximum(np.add.outer(self.time_s[:-1].searchsorted(time_s), _BEFORE_AND_AFTER), 0)
        return self.time_s[pairs], self.direction[pairs]

    @cached_property
    def _knots_s(self) -> np.ndarray:
        """The times between which positions and rolls change steadily. A gap is crossed in its last second."""
        return np.union1d(self.time_s, self.gaps[:, 1] - _GAP_S)

    @cached_property
    def _series(self) -> np.ndarray:
        """(4, knots): forward, right, up, and the roll without leaps of 360 degrees."""
        position_m = np.zeros_like(self.direction) if self.position_m is None else self.position_m
        roll_deg = np.zeros_like(self.time_s) if self.roll_deg is None else np.unwrap(self.roll_deg, period=360)
        latest = np.searchsorted(self.time_s, self._knots_s, "right") - 1
        return np.ascontiguousarray(np.vstack((position_m.T, roll_deg))[:, latest])

    def position_at(self, time_s: np.ndarray | float) -> np.ndarray:
        """(..., 3), which is 0 in a trace without positions."""
        return np.array([np.interp(time_s, self._knots_s, series) for series in self._series[:3]]).T

    @property
    def extent_m(self) -> list[float] | None:
        """How far the head ranges from left to right, from back to front, and up and down."""
        return None if self.position_m is None else np.ptp(self.position_m, axis=0)[[1, 0, 2]].tolist()

    def roll_at(self, time_s: float) -> float:
        return 0.0 if self.roll_deg is None else float(wrapped_deg(np.interp(time_s, self._knots_s, self._series[3])))

    def at(self, time_s: np.ndarray) -> np.ndarray:
        return gaze_at([self], time_s)[0]

    def between(self, start_s: float, end_s: float) -> Trace:
        """Only the samples that poses in that span depend on. A walk depends on all that came before."""
        if self.position_m is not None:
            return self
        first, last = np.searchsorted(self.time_s, (start_s, end_s))
        kept = slice(max(first - 1, 0), last + 1)
        if (np.diff(self.time_s[kept]) > _GAP_S).any():  # whether that is a gap depends on all the steps
            return self
        roll_deg = None if self.roll_deg is None else self.roll_deg[kept]
        return Trace(self.name, self.time_s[kept], self.direction[kept], self.notes, roll_deg=roll_deg)

    @property
    def degrees(self) -> np.ndarray:
        """(n, 2) longitudes and latitudes."""
        return to_degrees(self.direction)


def gaze_at(traces: Sequence[Trace], time_s: np.ndarray | float) -> np.ndarray:
    """(traces, ..., 3) where each looks at these times. Poses hold at the ends and in gaps."""
    times_s, directions = map(np.array, zip(*(trace._around(time_s) for trace in traces), strict=True))
    before_s, after_s = times_s[..., 0], times_s[..., 1]
    longest_s = np.array([trace._longest_step_s for trace in traces]).reshape(-1, *[1] * np.ndim(time_s))
    step_s = np.maximum(after_s - before_s, 1e-12)
    fraction = np.minimum(np.maximum((time_s - before_s) / step_s, 0), 1)
    in_gap = (step_s > longest_s) & (time_s < after_s - _SAME_TIME_S)
    return slerp(directions[..., 0, :], directions[..., 1, :], np.where(in_gap, 0.0, fraction))


@dataclass(frozen=True, eq=False)
class Recording:
    """The viewers of one video. A snapshot keeps only those who drove a user."""

    format: str
    video: str
    traces: dict[int, Trace]  # by viewer number
    viewers: int
    start_s: float  # the traces' time at which the video starts
    end_s: float
    notes: tuple[str, ...] = ()  # sentences for a reader of the numbers

    @classmethod
    def of(cls, format: str, video: str, traces: list[Trace], notes: tuple[str, ...] = ()) -> Recording:
        start_s = math.floor(min(trace.time_s[0] for trace in traces))
        end_s = max(trace.time_s[-1] for trace in traces)
        return cls(format, video, dict(enumerate(traces)), len(traces), float(start_s), float(end_s), notes)

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    def viewer(self, wanted: int) -> int:
        """The viewer who stands in for number `wanted`: they go round again when there are too few."""
        wanted %= self.viewers
        return wanted if wanted in self.traces else sorted(self.traces)[wanted % len(self.traces)]

"""The one cleaning step that every reader's samples go through."""

from bisect import bisect_right
from dataclasses import dataclass, replace

import numpy as np

from beamroom.common.errors import InputError, counted
from beamroom.common.files import printable
from beamroom.video.sphere import wrapped_deg
from beamroom.video.traces import LONGEST_S, Trace

_SHUFFLED_SHARE = 0.3  # of the steps go back in time
_GLITCH_SHARE = 0.05  # of the samples; if more would be dropped, the later ones may be the glitch
_MOST_DROPPED_SHARE = 0.25
_ALWAYS_DROPPABLE = 20  # samples
_SHORTEST_VECTOR = 1e-6
_LEAP_M = 0.5  # further than a head moves between two samples
ADD_A_VIEWER = "if the file holds several viewers or videos, add a column named viewer or video"


@dataclass(frozen=True, eq=False)
class Samples:
    """One viewer as a reader found them. NaN marks a missing value."""

    name: str
    time_s: np.ndarray  # (n,)
    direction: np.ndarray  # (n, 3), of any length
    lines: np.ndarray  # (n,) where each sample is in its file
    notes: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()  # sentences for the notes of the whole recording
    position_m: np.ndarray | None = None  # (n, 3) in the directions' axes
    roll_deg: np.ndarray | None = None  # (n,)


def _longest_run(time_s: np.ndarray) -> np.ndarray:
    """The indices of a longest subsequence that never goes back."""
    ends: list[float] = []
    lengths = []
    for value in time_s.tolist():
        lengths.append(bisect_right(ends, value))
        ends[lengths[-1] : lengths[-1] + 1] = [value]
    kept = []
    wanted = len(ends) - 1
    for index in reversed(range(len(lengths))):
        if lengths[index] == wanted:
            kept.append(index)
            wanted -= 1
    return np.array(kept[::-1])


def is_shuffled(time_s: np.ndarray) -> bool:
    """Whether the time goes back too often for a clock that has only restarted."""
    back = np.diff(time_s) < 0
    return bool(back.sum() > _SHUFFLED_SHARE * len(back))


def _in_order(time_s: np.ndarray, lines: np.ndarray, notes: list[str]) -> np.ndarray:
    """The indices of the samples on one clock that runs forwards."""
    if is_shuffled(time_s) and len(np.unique(time_s)) == len(time_s):
        notes.append("sorted the rows by time")
        return np.argsort(time_s)
    # After a stale or restarted clock, the later samples are the true ones, unless they are a glitch themselves.
    kept = np.flatnonzero(time_s <= np.minimum.accumulate(time_s[::-1])[::-1])
    if len(kept) < (1 - _GLITCH_SHARE) * len(time_s):
        longest = _longest_run(time_s)
        if len(longest) > (1 + _GLITCH_SHARE) * len(kept):
            kept = longest
    dropped = len(time_s) - len(kept)
    if dropped > max(_MOST_DROPPED_SHARE * len(time_s), _ALWAYS_DROPPABLE):
        jump = int(np.diff(time_s).argmin())
        raise InputError(
            f"line {lines[jump + 1]}: the time goes back from {time_s[jump]:g} to {time_s[jump + 1]:g} s, and stays "
            f"there; {ADD_A_VIEWER}"
        )
    if dropped:
        notes.append(f"dropped {counted(dropped, 'sample')} on a stale or restarted clock")
    return kept


def _filled(values: np.ndarray, time_s: np.ndarray, noun: str, notes: list[str]) -> np.ndarray | None:
    """Columns (n, k) whose missing rows are put between their neighbours, or None if every row is missing."""
    is_known = np.isfinite(values).all(1)
    if is_known.all():
        return values
    if not is_known.any():
        return None
    notes.append(f"filled in {counted(int((~is_known).sum()), f'missing {noun}')}")
    return np.column_stack([np.interp(time_s, time_s[is_known], column) for column in values[is_known].T])


def _positions(position_m: np.ndarray, time_s: np.ndarray, notes: list[str]) -> np.ndarray | None:
    """Trackers write 0, 0, 0 while they are lost, and all the time if they know no positions."""
    is_zero = ~position_m.any(1)
    nearest_m = np.fmin.reduce(np.linalg.norm(position_m[~is_zero], axis=1), initial=np.inf)
    rest_m = position_m[~is_zero]
    longest_step_m = np.fmax.reduce(np.linalg.norm(np.diff(rest_m, axis=0), axis=1), initial=0)
    is_lost = is_zero & (nearest_m > max(_LEAP_M, 2 * longest_step_m))
    return _filled(np.where(is_lost[:, None], np.nan, position_m), time_s, "position", notes)


def _rolls(roll_deg: np.ndarray, time_s: np.ndarray, notes: list[str]) -> np.ndarray | None:
    filled = _filled(wrapped_deg(roll_deg)[:, None], time_s, "roll", notes)
    return None if filled is None else filled[:, 0]


def cleaned(samples: Samples) -> Trace:
    """Drop the samples that lack a value, or are out of order or repeated, with a note on each change."""
    notes = list(samples.notes)
    length = np.sqrt(np.einsum("ij,ij->i", samples.direction, samples.direction))
    usable = np.isfinite(samples.time_s) & np.isfinite(length) & (length > _SHORTEST_VECTOR)
    if not usable.any():
        raise InputError(f"viewer {samples.name} has no sample with both a time and a direction")
    if not usable.all():
        lines = samples.lines[~usable]
        notes.append(f"dropped {counted(len(lines), 'sample')} with a missing value, first at line {lines[0]}")
    kept = np.flatnonzero(usable)
    kept = kept[_in_order(samples.time_s[kept], samples.lines[kept], notes)]
    fresh = np.diff(samples.time_s[kept], prepend=-np.inf) > 0
    if not fresh.all():
        notes.append(f"dropped {counted(int((~fresh).sum()), 'sample')} with a repeated time")
    kept = kept[fresh]
    time_s = samples.time_s[kept]
    if time_s[-1] - time_s[0] > LONGEST_S:
        jump = int(np.diff(time_s).argmax())
        raise InputError(
            f"line {samples.lines[kept[jump + 1]]}: the time goes from {time_s[jump]:g} to {time_s[jump + 1]:g} s, and "
            "the trace lasts over a day; mend that line, or give the times' unit"
        )
    if abs(time_s[0]) > LONGEST_S:
        notes.append("the times are wall-clock times, so they count from the first sample")
        time_s = time_s - time_s[0]
    trace = Trace(
        printable(samples.name),
        time_s,
        samples.direction[kept] / length[kept, None],
        position_m=None if samples.position_m is None else _positions(samples.position_m[kept], time_s, notes),
        roll_deg=None if samples.roll_deg is None else _rolls(samples.roll_deg[kept], time_s, notes),
    )
    if len(gaps := trace.gaps):
        start_s, end_s = gaps[np.diff(gaps).argmax()]
        notes.append(
            f"the last pose holds through {counted(len(gaps), 'gap')}, the longest from {start_s:g} to {end_s:g} s"
        )
    return replace(trace, notes=tuple(notes))

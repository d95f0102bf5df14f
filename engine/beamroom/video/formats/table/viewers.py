"""Which rows of a table belong to whom."""

import re
import unicodedata

import numpy as np

from beamroom.common.errors import InputError
from beamroom.video.cleaning import ADD_A_VIEWER, Samples, is_shuffled
from beamroom.video.sphere import angle_between_deg

_APART_DEG = 2.0  # further than a head turns between two samples that share a time
_SHARED_TIMES = 0.25  # of the samples
_RESTLESS_DEG_S = 200.0  # no head keeps this up
_MOST_INTERLEAVED = 64
_SAMPLES_COMPARED = 2000


def _label(cell: str) -> str:
    """Tidy a label, since spreadsheets turn 3 into 3.0, and people add full stops."""
    return re.sub(r"(?<=\d)\.0+$|(?<=.)\.$", "", unicodedata.normalize("NFKC", cell))


def groups(labels: np.ndarray, lines: np.ndarray, role: str) -> dict[str, np.ndarray]:
    """The rows under each label."""
    import pandas as pd

    codes, spellings = pd.factorize(labels)
    if "" in spellings:
        raise InputError(f"line {lines[labels == ''][0]}: the {role} is missing")
    names: dict[str, str] = {}
    merged = np.array([names.setdefault(_label(cell).casefold(), _label(cell)) for cell in spellings], object)
    return pd.Series(codes).groupby(merged[codes], sort=False).indices


def _takes_turns(time_s: np.ndarray, direction: np.ndarray) -> bool:
    """Whether poses leap from row to row, and yet stay near those a fixed number of rows before."""
    time_s = time_s[:_SAMPLES_COMPARED]
    direction = direction[:_SAMPLES_COMPARED]
    lags = range(1, min(_MOST_INTERLEAVED, len(time_s) // 2) + 1)
    if len(lags) < 2:
        return False
    leap_deg = np.median(angle_between_deg(direction[1:], direction[:-1]))
    if leap_deg <= max(_APART_DEG, _RESTLESS_DEG_S * np.ptp(time_s) / (len(time_s) - 1)):
        return False
    return any(np.median(angle_between_deg(direction[lag:], direction[:-lag])) < leap_deg / 2 for lag in lags[1:])


def refuse_mixed_viewers(samples: Samples) -> None:
    """Refuse rows that cannot all be one head's."""
    lengths = np.linalg.norm(samples.direction, axis=1)
    usable = np.isfinite(samples.time_s) & (lengths > 0)
    time_s = samples.time_s[usable]
    lines = samples.lines[usable]
    direction = samples.direction[usable] / lengths[usable, None]
    by_time = np.argsort(time_s, kind="stable")
    shared = np.flatnonzero(np.diff(time_s[by_time]) == 0)
    if len(shared) >= max(2, _SHARED_TIMES * len(time_s)):
        first, second = by_time[shared], by_time[shared + 1]
        apart_deg = angle_between_deg(direction[first], direction[second])
        if np.median(apart_deg) > _APART_DEG:
            pair = (apart_deg > _APART_DEG).argmax()
            raise InputError(
                f"line {lines[second[pair]]}: it has the time of line {lines[first[pair]]} but another pose, and so do "
                f"many rows; {ADD_A_VIEWER}, and if not, it needs a finer clock"
            )
    order = by_time if is_shuffled(time_s) else np.arange(len(time_s))
    if _takes_turns(time_s[order], direction[order]):
        raise InputError(f"line {lines[order[1]]}: the poses leap back and forth from row to row; {ADD_A_VIEWER}")

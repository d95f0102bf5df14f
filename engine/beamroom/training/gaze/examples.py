"""Examples of a head's past and its coming turn, cut from traces.

Each trace is varied in pace, reach and side, and as other headsets and datasets would have recorded it, so that the
network learns how heads move and not how one recorder samples them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from beamroom.prediction import network
from beamroom.prediction.viewers import unbroken
from beamroom.scenario.limits import MAX_LOOKAHEAD_MS
from beamroom.video.traces import Trace

_VARIATIONS = 16  # of each trace
_STRETCH = 0.2  # the deviation of the logarithm of pace and reach
_UPSIDE_DOWN = 0.25  # these are chances
_CALM = 0.25
_WHOLE_DEGREES = 0.15
_NOISY = 0.2
_AT_A_SAMPLE = 0.7  # that the last known moment is a sample's, and not between two
_CALMEST = 0.05  # the least reach of a calm head, as a part of the trace's own
_MOST_NOISE_DEG = 0.2
_SAMPLE_STEPS_S = (0, 0, 0, 0, 1 / 30, 0.1, 0.1, 0.2)  # 0 keeps the trace's own
_MEDIAN_LOOKAHEAD_S = 0.5


class Examples(NamedTuple):
    inputs: np.ndarray  # (n, features)
    turns: np.ndarray  # (n, 2) in units of the usual turn


def joined(parts: Sequence[Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def _interpolated(at_s: np.ndarray, time_s: np.ndarray, gaze_deg: np.ndarray) -> np.ndarray:
    return np.stack([np.interp(at_s, time_s, angle) for angle in gaze_deg.T], -1)


def _varied(time_s: np.ndarray, gaze_deg: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    signs = np.where(random.random(2) < (0.5, _UPSIDE_DOWN), -1, 1)
    gaze_deg = gaze_deg * signs * random.lognormal(0, _STRETCH, 2)
    if random.random() < _CALM:
        centre_deg = np.array([0, np.median(gaze_deg[:, 1])])
        gaze_deg = centre_deg + (gaze_deg - centre_deg) * _CALMEST ** random.random()
    if step_s := random.choice(_SAMPLE_STEPS_S):
        _, kept = np.unique(np.floor(time_s / step_s + 0.5), return_index=True)
        time_s, gaze_deg = time_s[kept], gaze_deg[kept]
    if (chance := random.random()) < _WHOLE_DEGREES:
        gaze_deg = gaze_deg.round()
    elif chance < _WHOLE_DEGREES + _NOISY:
        gaze_deg = gaze_deg + random.normal(0, random.uniform(0, _MOST_NOISE_DEG), gaze_deg.shape)
    return time_s, gaze_deg


def _cut(trace: Trace, gaze_deg: np.ndarray, count: int, random: np.random.Generator, varies: bool) -> Examples:
    """Up to `count` examples. Those whose turn would cross a gap, or the trace's end, are left out."""
    time_s, gaze_deg = _varied(trace.time_s, gaze_deg, random) if varies else (trace.time_s, gaze_deg)
    pace = random.lognormal(0, _STRETCH) if varies else 1.0
    lookahead_s = random.lognormal(np.log(_MEDIAN_LOOKAHEAD_S), 1, (count, 1))
    lookahead_s = lookahead_s.clip(network.SHORTEST_LOOKAHEAD_S, MAX_LOOKAHEAD_MS / 1e3)
    anywhere_s = np.interp(random.uniform(0, len(time_s) - 1, count), np.arange(len(time_s)), time_s)
    now_s = np.where(random.random(count) < _AT_A_SAMPLE, random.choice(time_s, count), anywhere_s)
    is_whole = unbroken(trace, now_s, now_s + pace * lookahead_s[:, 0])
    now_s, lookahead_s = now_s[is_whole, None], lookahead_s[is_whole]

    seen_deg = _interpolated(np.hstack((now_s + pace * network.TIMES_S, now_s + pace * lookahead_s)), time_s, gaze_deg)
    seen_deg[..., 1] = seen_deg[..., 1].clip(-90, 90)
    turns = (seen_deg[:, -1] - seen_deg[:, -2]) / network.usual_turn_deg(lookahead_s)
    return Examples(network.features(seen_deg[:, :-1], lookahead_s), turns.astype(np.float32))


def examples_from(traces: Sequence[Trace], count: int, random: np.random.Generator, varies: bool = True) -> Examples:
    """About `count` examples, shared evenly among the traces."""
    each = count // (len(traces) * _VARIATIONS) + 1
    parts = []
    for trace in traces:
        gaze_deg = trace.degrees
        gaze_deg[:, 0] = np.unwrap(gaze_deg[:, 0], period=360)
        parts += [_cut(trace, gaze_deg, each, random, varies) for _ in range(_VARIATIONS)]
    return joined(parts)

"""Scoring predictors on head traces: by angle and tile overlap, as the literature does, and by the view they miss."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple, TypedDict

import numpy as np

from beamroom.common import progress
from beamroom.common.errors import InputError
from beamroom.numeric.warm_up import warm_up
from beamroom.prediction.predictor import Prediction, Predictor
from beamroom.prediction.simple import Hold
from beamroom.prediction.viewers import Viewers, unbroken
from beamroom.scenario import Video
from beamroom.scenario.limits import MARGINS_DEG
from beamroom.video.sphere import angle_between_deg, to_degrees, to_vectors
from beamroom.video.tiles import requested_tiles
from beamroom.video.traces import Recording, Trace
from beamroom.video.view_area import VIEW_SHARES, missed_share

USUAL_LOOKAHEADS_MS = (200.0, 1000.0)
LEAD_IN_S = 1.0  # of a trace, before its first prediction
_MOST_MOMENTS = 20_000  # of a whole dataset, at each lookahead
_MOMENTS_APART_S = 0.1
_BLOCK_MOMENTS = 2000
_MARGIN_HALVINGS = 12  # which finds a margin to 0.05 degrees
_WORST = 0.95


class Score(TypedDict):
    """One predictor at one lookahead, as means over all the moments."""

    predictor: str
    lookahead_ms: float
    moments: int
    error_deg: float  # the great-circle angle from the predicted direction to the true one
    p95_error_deg: float
    overlap: float  # the tiles in both the predicted view and the true one, over those in either
    precision: float  # the same, over those in the predicted view
    recall: float  # the same, over those in the true view
    margin_deg: float  # with which it sends as many tiles as `hold`, if any margin does
    tiles_sent: float
    missed_view: float
    less_than_hold: float | None  # the share of `hold`'s missed view that it saves


class _Block(NamedTuple):
    """Some moments: what was predicted, the true gaze (moments, 2), and the true roll."""

    prediction: Prediction
    true_deg: np.ndarray
    roll_deg: np.ndarray


def _moments(trace: Trace, lookahead_s: float, most: int) -> np.ndarray:
    """Times of the trace's own samples, so that nothing after one reaches a predictor by interpolation."""
    time_s = trace.time_s[unbroken(trace, trace.time_s - LEAD_IN_S, trace.time_s + lookahead_s)]
    _, spaced = np.unique(np.floor(time_s / _MOMENTS_APART_S + 0.5), return_index=True)
    return time_s[spaced[np.linspace(0, len(spaced) - 1, min(most, len(spaced))).astype(int)]]


def _blocks(recording: Recording, predictor: Predictor, lookahead_s: float, most: int, rolls: bool) -> list[_Block]:
    traces = recording.traces.values()
    moments = [(trace, _moments(trace, lookahead_s, max(most // len(traces), 1))) for trace in traces]
    past = np.concatenate([trace.at(time_s[:, None] + predictor.times_s) for trace, time_s in moments])
    true_deg = to_degrees(np.concatenate([trace.at(time_s + lookahead_s) for trace, time_s in moments]))
    parts = (slice(first, first + _BLOCK_MOMENTS) for first in range(0, len(past), _BLOCK_MOMENTS))
    known_roll_deg, roll_deg = (
        np.array([trace.roll_at(now_s + later_s) if rolls else 0.0 for trace, time_s in moments for now_s in time_s])
        for later_s in (0, lookahead_s)
    )
    return [
        _Block(
            replace(predictor.predict(past[part], lookahead_s), roll_deg=known_roll_deg[part]),
            true_deg[part],
            roll_deg[part],
        )
        for part in parts
    ]


def _tiles_sent(blocks: Sequence[_Block], video: Video, margin_deg: float) -> float:
    progress.checkpoint()
    return float(np.concatenate([each.prediction.tiles(video, margin_deg).sum(1) for each in blocks]).mean())


def _missed_view(blocks: Sequence[_Block], video: Video, margin_deg: float) -> float:
    shares = [
        missed_share(each.true_deg, each.prediction.tiles(video, margin_deg), video, each.roll_deg) for each in blocks
    ]
    return float(np.concatenate(shares).mean())


def _at_tiles(blocks: Sequence[_Block], video: Video, wanted: float) -> tuple[float, float, float]:
    """The margin that sends so many tiles on average, those tiles, and the missed view.

    Tiles come in steps, so the three are interpolated between the nearest margins on either side.
    """
    if _tiles_sent(blocks, video, video.margin_deg) == wanted:
        return video.margin_deg, wanted, _missed_view(blocks, video, video.margin_deg)
    narrow, wide = MARGINS_DEG
    for _ in range(_MARGIN_HALVINGS):
        middle = (narrow + wide) / 2
        if _tiles_sent(blocks, video, middle) < wanted:
            narrow = middle
        else:
            wide = middle
    ends = np.array([(m, _tiles_sent(blocks, video, m), _missed_view(blocks, video, m)) for m in (narrow, wide)])
    margin_deg, tiles, missed = (float(np.interp(wanted, ends[:, 1], values)) for values in ends.T)
    return margin_deg, tiles, missed


def _score(name: str, lookahead_ms: float, blocks: Sequence[_Block], video: Video, held: tuple[float, float]) -> Score:
    """`held` is the tiles that `hold` sends, and the view that it misses."""
    predicted_deg = np.concatenate([block.prediction.gaze_deg for block in blocks])
    true_deg = np.concatenate([block.true_deg for block in blocks])
    errors_deg = angle_between_deg(to_vectors(*predicted_deg.T), to_vectors(*true_deg.T))
    predicted = np.concatenate([requested_tiles(each.gaze_deg, video, each.roll_deg) for each, _, _ in blocks])
    true = np.concatenate([requested_tiles(each.true_deg, video, each.roll_deg) for each in blocks])
    both = (predicted & true).sum(1)
    held_tiles, held_missed = held
    margin_deg, tiles, missed = _at_tiles(blocks, video, held_tiles)
    return Score(
        predictor=name,
        lookahead_ms=lookahead_ms,
        moments=len(true_deg),
        error_deg=float(errors_deg.mean()),
        p95_error_deg=float(np.quantile(errors_deg, _WORST)),
        overlap=float((both / (predicted | true).sum(1)).mean()),
        precision=float((both / predicted.sum(1)).mean()),
        recall=float((both / true.sum(1)).mean()),
        margin_deg=margin_deg,
        tiles_sent=tiles,
        missed_view=missed,
        less_than_hold=1 - missed / held_missed if held_missed else None,
    )


def scores(
    viewers: Viewers, predictors: Mapping[str, Predictor], lookaheads_ms: Sequence[float], video: Video
) -> tuple[list[Score], list[str]]:
    """Each predictor's score at each lookahead, and the traces' notes. `hold` has the video's own margin."""
    warm_up(VIEW_SHARES)
    yardstick = Hold()
    blocks: dict[tuple[float, Predictor], list[_Block]] = {
        key: [] for key in product(lookaheads_ms, (yardstick, *predictors.values()))
    }
    notes: list[str] = []
    for recording in viewers.recordings():
        notes += recording.notes
        for (lookahead_ms, predictor), found in blocks.items():
            progress.checkpoint()
            found += _blocks(
                recording, predictor, lookahead_ms / 1e3, _MOST_MOMENTS // len(viewers.videos), viewers.rolls
            )

    rows: list[Score] = []
    for lookahead_ms in lookaheads_ms:
        if not (holding := blocks[lookahead_ms, yardstick]):
            needed_s = LEAD_IN_S + lookahead_ms / 1e3
            raise InputError(
                f"no trace lasts over {needed_s:g} s without a gap, as a lookahead of {lookahead_ms:g} ms needs"
            )
        held = _tiles_sent(holding, video, video.margin_deg), _missed_view(holding, video, video.margin_deg)
        for name, predictor in predictors.items():
            done = len(rows) / len(lookaheads_ms) / len(predictors)
            progress.report(progress.Progress(done, f"Scoring {name} at {lookahead_ms:g} ms"))
            rows.append(_score(name, lookahead_ms, blocks[lookahead_ms, predictor], video, held))
    return rows, list(dict.fromkeys(notes))


def score_table(rows: Sequence[Score]) -> list[list[str]]:
    """The scores in words, under a header."""
    header = ["lookahead (ms)", "predictor", "error (°)", "95% within (°)", "overlap", "margin (°)", "tiles"]
    table = [[*header, "missed view", "against hold"]]
    for row in rows:
        saved = row["less_than_hold"]
        table.append([
            f"{row['lookahead_ms']:g}",
            row["predictor"],
            f"{row['error_deg']:.2f}",
            f"{row['p95_error_deg']:.1f}",
            f"{row['overlap']:.3f}",
            f"{round(row['margin_deg'], 1) + 0:.1f}",
            f"{row['tiles_sent']:.2f}",
            f"{row['missed_view']:.3%}",
            f"{-saved:+.0%}" if saved else "",
        ])  # fmt: skip
    return table

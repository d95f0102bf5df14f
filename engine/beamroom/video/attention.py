"""Where an audience looks over time: the source paper's Fig. 4."""

import numpy as np

from beamroom.scenario import Video
from beamroom.video.sphere import to_degrees
from beamroom.video.tiles import requested_tiles
from beamroom.video.traces import Recording

_SLACK_S = 0.5  # at each end of a trace


def viewers_per_tile(recording: Recording, video: Video, time_s: np.ndarray) -> np.ndarray:
    """Count the viewers who request each tile, as (tiles, times). A viewer counts while their trace lasts."""
    counts = np.zeros((len(time_s), video.tiles), int)
    for trace in recording.traces.values():
        watching = (time_s > trace.time_s[0] - _SLACK_S) & (time_s < trace.time_s[-1] + _SLACK_S)
        if watching.any():
            counts[watching] += requested_tiles(to_degrees(trace.at(time_s[watching])), video)
    return counts.T

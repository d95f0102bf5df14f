"""What a reader of the missed view should know."""

from collections.abc import Iterable

from beamroom.scenario import Video
from beamroom.scenario.predictors import HOLD, label_of
from beamroom.video.traces import Trace

_SPARSE = 0.3  # of the lookahead: samples that are further apart give much of it away


def forecast_notes(video: Video, traces: Iterable[Trace]) -> list[str]:
    if video.predictor == HOLD:
        return []
    if not video.lookahead_ms:
        return [f"The predictor {label_of(video.predictor)} is not used, since video.lookahead_ms is 0."]
    steps_s = [(each.time_s[-1] - each.time_s[0]) / (len(each.time_s) - 1) for each in traces if len(each.time_s) > 1]
    if (step_ms := 1e3 * max(steps_s, default=0)) > _SPARSE * video.lookahead_ms:
        return [
            f"The traces' samples are up to {step_ms:.0f} ms apart, and the gaze between them is smoother than a "
            "head's, which flatters prediction. `beamroom predict` starts each prediction at a sample."
        ]
    return []

"""A stored frame's channels, built again from its scenario and poses. The model may have changed since."""

from dataclasses import replace

import numpy as np

from beamroom.common.errors import InputError
from beamroom.model import rates
from beamroom.model.evaluate import Metrics, evaluate
from beamroom.model.problem import Problem
from beamroom.simulation.frames import Frame, problem_seen

_SAME_RATE = 1e-3  # in bit/s/Hz; far more than rounding gives, and far less than any change of model


class ChannelsLost(InputError):
    """Channels that were not stored do not come out as they were."""


def _rates(metrics: Metrics, is_due: np.ndarray) -> np.ndarray:
    sinrs = np.concatenate((metrics.common_sinr[is_due], metrics.private_sinr[is_due]))
    return np.append(rates.rate(np, sinrs), metrics.common_rate)


def rebuilt(frame: Frame) -> tuple[Problem, Problem | None]:
    """What the solver saw, and the truth where that was an estimate. The frame's beams must give its rates on them."""
    seen, truth, _ = problem_seen(frame.scene, frame.slot, frame.poses, frame.settings)
    seen = replace(seen, requests=frame.requests)
    is_due = frame.requests.any(1) & frame.solution.served
    found = _rates(evaluate(seen, frame.solution, truth), is_due)
    if not np.allclose(found, _rates(frame.metrics, is_due), rtol=0, atol=_SAME_RATE):
        raise ChannelsLost(
            f"it was saved without its channels, and those of slot {frame.slot} no longer come out as they were: "
            "the channel model or the file has changed since. `beamroom run` on it solves its scenario anew"
        )
    return seen, truth


def can_be_rebuilt(frame: Frame) -> bool:
    try:
        rebuilt(frame)
    except ChannelsLost:
        return False
    return True

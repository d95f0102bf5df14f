"""The channels behind a frame, which holds none."""

from functools import lru_cache
from typing import NamedTuple

from beamroom.channels.links import Links
from beamroom.model.problem import Problem
from beamroom.simulation.frames import Frame, problem_seen


class FrameChannels(NamedTuple):
    seen: Problem  # by the solver
    truth: Problem
    links: Links


@lru_cache(maxsize=1)
def channels_of(frame: Frame) -> FrameChannels:
    """Build them again, with compiled code. Callers ask about one user after another, so the last are kept."""
    seen, truth, links = problem_seen(frame.scene, frame.slot, frame.poses, frame.settings)
    return FrameChannels(seen, truth or seen, links)

"""What a kind of thing in the room is given, and what it must provide."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from beamroom.plotting.shapes.forms import Shape
from beamroom.scenario import Scenario
from beamroom.scenario.poses import Poses
from beamroom.simulation.frames import Frame
from beamroom.simulation.replaying import Replay


class Moment(NamedTuple):
    """What a picture shows. During a drag, the frame is older than the scenario and the poses."""

    scenario: Scenario
    poses: Poses
    frame: Frame | None = None
    turn: int | None = None  # the one of `Frame.schedule` that is shown; None shows them all
    replays: Mapping[int, Replay] = MappingProxyType({})  # by user

    @classmethod
    def as_placed(cls, scenario: Scenario) -> Moment:
        """The users where the scenario puts them, looking ahead, with nothing solved."""
        heads = np.array([user.position_m for user in scenario.users])
        return cls(scenario, Poses(heads, np.zeros((len(heads), 2))))


class Thing(NamedTuple):
    """A kind of thing in the room. Its shapes are made again only when what it depends on changes."""

    shapes: Callable[[Moment], Sequence[Shape]]
    depends_on: Callable[[Moment], object]

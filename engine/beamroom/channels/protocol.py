"""What the rest of Beamroom asks of a channel model."""

from typing import Protocol

from beamroom.channels.links import Links
from beamroom.model.network import Network
from beamroom.model.problem import Problem
from beamroom.scenario.poses import Poses


class ChannelModel(Protocol):
    """The source of each slot's problem. `RoomModel` computes it from a scenario, and `StoredModel` reads it."""

    @property
    def label(self) -> str:
        """A few words for a caption."""

    def problem(self, slot: int, poses: Poses, network: Network | None = None) -> tuple[Problem, Links]:
        """The slot's true problem, and each user's link budget. `network` says whose each user is, if that is open."""

    def estimate(self, truth: Problem, slot: int, older: Problem | None = None) -> Problem | None:
        """The problem as the base station knows it, or None if it knows the truth.

        older: the problem at the time when the channels were measured, if that was earlier.
        """

    def budget_db(self, slot: int) -> float:
        """What, added to a path gain, gives the SNR of a user who has all the power and all the antennas."""

    def notes(self) -> list[str]:
        """What a reader should know of the channels."""

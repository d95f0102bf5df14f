"""The things in a room that can be selected."""

from typing import Literal, NamedTuple

from beamroom.scenario.schema import Scenario

Kind = Literal["base_station", "irs", "users", "obstacles"]
_NOUNS = {"base_station": "Base station", "irs": "IRS", "users": "User", "obstacles": "Obstacle"}


class Item(NamedTuple):
    """One thing in the room that can be selected and moved."""

    kind: Kind
    number: int = 0

    @property
    def key(self) -> str:
        return self.kind if self.kind == "base_station" else f"{self.kind}.{self.number}"

    @property
    def name(self) -> str:
        noun = _NOUNS[self.kind]
        return noun if self.kind == "base_station" else f"{noun} {self.number + 1}"


def items(scenario: Scenario) -> list[Item]:
    kinds: tuple[Kind, ...] = ("irs", "users", "obstacles")
    return [Item("base_station"), *(Item(kind, i) for kind in kinds for i in range(len(getattr(scenario, kind))))]

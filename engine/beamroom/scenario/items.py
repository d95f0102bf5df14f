"""The things in a room that can be selected."""

from typing import Any, Literal, NamedTuple, get_args

from beamroom.scenario.schema import Scenario

Kind = Literal["base_station", "irs", "users", "obstacles"]
_NOUNS = {"base_station": "Station", "irs": "IRS", "users": "User", "obstacles": "Obstacle"}


class Item(NamedTuple):
    """One thing in the room that can be selected and moved."""

    kind: Kind
    number: int = 0

    @property
    def key(self) -> str:
        return f"{self.kind}.{self.number}"

    @property
    def name(self) -> str:
        return f"{_NOUNS[self.kind]} {self.number + 1}"

    def name_in(self, scenario: Scenario) -> str:
        """Its name, which for a lone station has no number."""
        return "Base station" if self.kind == "base_station" and len(scenario.stations) == 1 else self.name


def all_of(scenario: Scenario, kind: Kind) -> tuple[Any, ...]:
    """The tables of one kind."""
    return scenario.stations if kind == "base_station" else getattr(scenario, kind)


def items(scenario: Scenario) -> list[Item]:
    return [Item(kind, number) for kind in get_args(Kind) for number in range(len(all_of(scenario, kind)))]

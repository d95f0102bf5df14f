"""What a venue could do: each kind of option, what it changes in the room, and how it fared."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from beamroom.common.errors import naming
from beamroom.experiments.results import Cell
from beamroom.model.estimate import Estimate
from beamroom.scenario import Scenario, edited
from beamroom.scenario.items import Item
from beamroom.scenario.moving import added
from beamroom.scenario.seating import dragged

Hardware = Literal["ideal", "realistic"]
HARDWARE: tuple[Hardware, ...] = ("ideal", "realistic")


def _unchanged(scenario: Scenario, size: int) -> Scenario:
    return scenario


def _with_antennas(scenario: Scenario, count: int) -> Scenario:
    return edited(scenario, {"base_station.antennas": count})


def _with_one_panel(scenario: Scenario, side: int) -> Scenario:
    """Put one square panel in the place of those that the room has."""
    bare = edited(scenario, {"irs": []})
    first, *_ = scenario.irs or added(bare, "irs").irs
    panel = first.model_copy(update={"rows": side, "columns": side})
    return edited(bare, {"irs": [dict(dragged(bare, panel, panel.position_m))]})


@dataclass(frozen=True, kw_only=True)
class OptionKind:
    """To add a kind, declare it here, and offer it in `Question.offers`."""

    name: str  # it may hold {size}
    headline: str  # if it is chosen; it may hold {name}
    is_free: bool
    placed: Item | None  # what a search finds the best spot for
    change: Callable[[Scenario, int], Scenario] = _unchanged  # given the offer's size

    def placed_in(self, scenario: Scenario) -> list[Item]:
        """What is searched for, one after another. Where a station is, every station is."""
        if self.placed and self.placed.kind == "base_station":
            return [Item("base_station", number) for number in range(len(scenario.stations))]
        return [self.placed] if self.placed else []


AS_IT_IS = OptionKind(name="as it is", headline="Buy nothing.", is_free=True, placed=None)
PANEL_MOVED = OptionKind(name="IRS moved", headline="Buy nothing: move the IRS.", is_free=True, placed=Item("irs"))
STATION_MOVED = OptionKind(
    name="base station moved", headline="Buy nothing: move the base station.", is_free=True, placed=Item("base_station")
)
ANTENNAS = OptionKind(
    name="{size} antennas", headline="Buy {name}.", is_free=False, placed=Item("base_station"), change=_with_antennas
)
STATIONS_MOVED = replace(STATION_MOVED, name="stations moved", headline="Buy nothing: move the stations.")
ANTENNAS_EACH = replace(ANTENNAS, name="{size} antennas each", headline="Buy stations with {name}.")
PANEL = OptionKind(
    name="{size}x{size} panel", headline="Buy a {name}.", is_free=False, placed=Item("irs"), change=_with_one_panel
)


class Offer(NamedTuple):
    """An option before it is placed and scored."""

    kind: OptionKind
    size: int = 0  # antennas, or elements along a panel's side

    @property
    def name(self) -> str:
        return self.kind.name.format(size=self.size)

    @property
    def headline(self) -> str:
        return self.kind.headline.format(name=self.name)

    def applied_to(self, scenario: Scenario) -> Scenario:
        with naming(self.name):
            return self.kind.change(scenario, self.size)


class Option(NamedTuple):
    """An offer at its best spot, with its figures."""

    offer: Offer
    price: float | None
    scenario: Scenario  # with its placement, on realistic hardware
    cells: dict[Hardware, Cell]

    @property
    def name(self) -> str:
        return self.offer.name

    @property
    def placed(self) -> Item | None:
        return self.offer.kind.placed

    def figure(self, hardware: Hardware, metric: str) -> Estimate:
        return self.cells[hardware].estimate(metric)

"""What a planner asks: the options to try, their prices, the goal, and the flaws of real hardware."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from beamroom.common.errors import InputError
from beamroom.planning.options import (
    ANTENNAS,
    ANTENNAS_EACH,
    AS_IT_IS,
    PANEL,
    PANEL_MOVED,
    STATION_MOVED,
    STATIONS_MOVED,
    Hardware,
    Offer,
)
from beamroom.scenario import Scenario, edited, limits
from beamroom.scenario.radio_defaults import panel_side_under
from beamroom.simulation.summary import middle_rung

_FEWEST_DRAWS = 2  # for an interval
_MOST_DRAWS = 10_000
_MOST_OPTIONS = 12  # that fit on a page


@dataclass(frozen=True)
class Question:
    panels: Sequence[int] | None = None  # elements along a side; by default half, once and twice the radio's usual
    antennas: Sequence[int] | None = None  # twice as many by default
    prices: Mapping[str, float] = field(default_factory=dict)  # by an option's name, or one word of it
    target_mbps: float | None = None  # of one tile; the middle of the ladder by default
    goal: float = 0.9  # the fraction of the time at that bitrate
    draws: int = 60
    # Realistic hardware.
    phase_bits: int = 2
    loss_db: float = 2.0
    pilot_us: float = 0.5
    rate_cap: float = 8.0

    def panel_sides(self, scenario: Scenario) -> list[int]:
        side = panel_side_under(scenario.radio.standard_data)
        return sorted({max(side // 2, 1), side, 2 * side} if self.panels is None else set(self.panels))

    def antenna_counts(self, scenario: Scenario) -> list[int]:
        if self.antennas is not None:
            return sorted(set(self.antennas))
        now = scenario.most_antennas
        doubled = min(2 * now, limits.MAX_ANTENNAS)
        return [doubled] if doubled != now else []

    def offers(self, scenario: Scenario) -> list[Offer]:
        """List the options, from the most modest to the least."""
        offers = [Offer(AS_IT_IS)]
        if scenario.irs:
            offers.append(Offer(PANEL_MOVED))
        moved, antennas = (STATIONS_MOVED, ANTENNAS_EACH) if len(scenario.stations) > 1 else (STATION_MOVED, ANTENNAS)
        offers.append(Offer(moved))
        offers += [Offer(antennas, count) for count in self.antenna_counts(scenario)]
        offers += [Offer(PANEL, side) for side in self.panel_sides(scenario)]
        return offers

    def names(self, scenario: Scenario) -> list[str]:
        return [offer.name for offer in self.offers(scenario)]

    def target_for(self, ladder_mbps: Sequence[float]) -> float:
        """The target for a tile, which must be within the ladder."""
        target_mbps = middle_rung(ladder_mbps) if self.target_mbps is None else self.target_mbps
        top_mbps = ladder_mbps[-1]
        if not 0 < target_mbps <= top_mbps:
            raise InputError(f"target_mbps: must be over 0, and at most the top of the ladder, which is {top_mbps:g}")
        return target_mbps

    def check_limits(self, offers: Sequence[Offer]) -> None:
        if not (0 < self.goal <= 1 and _FEWEST_DRAWS <= self.draws <= _MOST_DRAWS and len(offers) <= _MOST_OPTIONS):
            raise InputError(
                f"the goal must be from 0 to 100%, the draws from {_FEWEST_DRAWS} to {_MOST_DRAWS:,}, "
                f"and the options at most {_MOST_OPTIONS}"
            )

    def prices_of(self, offers: Sequence[Offer]) -> dict[Offer, float]:
        """The prices that are known: those that were given, and 0 for any other option that is free."""
        prices = {offer: 0.0 for offer in offers if offer.kind.is_free}
        for typed, price in self.prices.items():
            wanted = typed.lower().strip().replace("×", "x")
            matches = [
                offer for offer in offers if wanted == offer.name.lower() or wanted in offer.name.lower().split()
            ]
            if len(matches) != 1:
                names = ", ".join(offer.name for offer in offers)
                raise InputError(f"price: {typed!r} should name one of the options, which are {names}")
            if not 0 <= price < math.inf:
                raise InputError(f"price: that of {typed} should be a number of at least 0")
            prices[matches[0]] = price
        return prices

    def on(self, hardware: Hardware, scenario: Scenario) -> Scenario:
        """Give the scenario that hardware. Ideal hardware has none of the four flaws, whatever the scenario says."""
        flaws = {"radio.pilot_us": self.pilot_us, "radio.rate_cap": self.rate_cap}
        if scenario.radio.standard_data:  # whose rates are a real headset's already
            del flaws["radio.rate_cap"]
        for number in range(len(scenario.irs)):
            flaws[f"irs.{number}.phase_bits"] = self.phase_bits
            flaws[f"irs.{number}.loss_db"] = self.loss_db
        if hardware == "ideal":
            return edited(scenario, dict.fromkeys(flaws, 0))
        return edited(scenario, flaws)

"""What the inspector's forms show of the stations."""

from typing import Any

from pydantic import BaseModel

from beamroom.model.network import Network
from beamroom.scenario import BaseStation, Scenario
from beamroom.scenario.items import Item
from beamroom_gui.widgets.form import Form


def automatic_values(scenario: Scenario, item: Item, network: Network | None) -> dict[str, Any]:
    """The channel, power or station that an item has in effect. What is automatic is read from the last frame."""
    number = item.number
    if item.kind == "base_station":
        station = scenario.stations[number]
        channel = station.channel or (int(network.channel[number]) if network else 1)
        return {"channel": channel, "power_dbm": scenario.dbm_of(station)}
    if item.kind == "obstacles":
        return {}
    chosen = getattr(scenario, item.kind)[number].station
    if chosen is None and network:
        found = network.user_station if item.kind == "users" else network.panel_station
        chosen = int(found[number]) if number < len(found) else None  # a sketch of stored channels has its own panel
    return {"station": chosen or 0}


def fit_to_stations(form: Form, section: BaseModel, scenario: Scenario) -> None:
    """Offer the stations by name, and hide what means nothing with one, unless the scenario sets it."""
    count = len(scenario.stations)
    form.offer("station", [Item("base_station", number).name for number in range(count)])
    form.show_row("station", count > 1)
    form.show_row("handover_ms", count > 1)
    if isinstance(section, BaseStation):
        for key in ("channel", "power_dbm"):
            form.show_row(key, count > 1 or getattr(section, key) is not None)

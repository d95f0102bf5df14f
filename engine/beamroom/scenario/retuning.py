"""What follows when a scenario is given another standard: the radio's defaults, and panels that still fit."""

from collections.abc import Mapping
from typing import Any

from beamroom.scenario.overlap import overlapping_panels
from beamroom.scenario.radio_defaults import defaults_under, panel_side_under, with_standard_read
from beamroom.scenario.schema import Scenario
from beamroom.scenario.sections import Panel, Radio
from beamroom.scenario.standards import Standard

_SHRINK = 0.9  # of a panel's rows and columns, at each step


def _new_standard(radio: Radio, name: object) -> tuple[dict[str, Any], Standard | None]:
    """A definition that came inside a result has no file to be read from again."""
    is_carried = name == radio.standard and radio.definition_file is None
    return with_standard_read({"standard": name, "definition": radio.definition if is_carried else None})


def _radio_changes(radio: Radio, new: Standard | None, changes: Mapping[str, Any]) -> dict[str, float]:
    """The defaults follow, and so does a carrier or a width that the new standard lacks."""
    old = defaults_under(radio.standard_data, radio.carrier_ghz)
    following = {key for key, value in old.items() if getattr(radio, key) == value}
    if new and not new.has_carrier(radio.carrier_ghz):
        following.add("carrier_ghz")
    if new and all(width.mhz != radio.bandwidth_mhz for width in new.widths):
        following.add("bandwidth_mhz")
    carrier_ghz = changes.get("radio.carrier_ghz", None if "carrier_ghz" in following else radio.carrier_ghz)
    return {f"radio.{key}": value for key, value in defaults_under(new, carrier_ghz).items() if key in following}


def _resized(panel: Panel, rows: float, columns: float) -> Panel:
    return panel.model_copy(update={"rows": max(int(rows), 1), "columns": max(int(columns), 1)})


def _fitted_panels(draft: Scenario) -> tuple[Panel, ...]:
    """Each panel with as many of its elements as fit where it hangs."""
    while True:
        too_large = {number for pair in overlapping_panels(draft) for number in pair}
        too_large |= {number for number, panel in enumerate(draft.irs) if draft.sticks_out(panel)}
        panels = tuple(
            _resized(panel, _SHRINK * panel.rows, _SHRINK * panel.columns) if number in too_large else panel
            for number, panel in enumerate(draft.irs)
        )
        if panels == draft.irs:
            return panels
        draft = draft.model_copy(update={"irs": panels})


def _panels(scenario: Scenario, new: Standard | None, carrier_ghz: object) -> tuple[Panel, ...]:
    old_side, side = panel_side_under(scenario.radio.standard_data), panel_side_under(new)
    panels = tuple(
        _resized(panel, side, side) if panel.rows == panel.columns == old_side else panel for panel in scenario.irs
    )
    if not (isinstance(carrier_ghz, int | float) and 0.1 <= carrier_ghz <= 1000):  # which is refused later
        return panels
    grows = side > old_side or carrier_ghz < scenario.radio.carrier_ghz
    if not (grows and scenario.radio.listing.is_to_scale):
        return panels
    radio = scenario.radio.model_copy(update={"carrier_ghz": carrier_ghz})
    return _fitted_panels(scenario.model_copy(update={"radio": radio, "irs": panels}))


def with_what_follows(scenario: Scenario, changes: Mapping[str, Any]) -> dict[str, Any]:
    """The changes, after those that a new standard brings with it. So what is asked for wins, in any order."""
    radio = scenario.radio
    if "radio.standard" not in changes:
        if "radio.carrier_ghz" in changes and radio.standard_data:
            return _radio_changes(radio, radio.standard_data, changes) | dict(changes)  # for the head loss
        return dict(changes)
    table, new = _new_standard(radio, changes["radio.standard"])
    following: dict[str, Any] = _radio_changes(radio, new, changes)
    carrier_ghz = (following | dict(changes)).get("radio.carrier_ghz", radio.carrier_ghz)
    if "irs" not in changes:
        following["irs"] = _panels(scenario, new, carrier_ghz)
    return following | dict(changes) | {f"radio.{key}": value for key, value in table.items()}

"""The keys of `[radio]` whose defaults are the standard's.

Saved files write every key, so a default is known by its value: one that equals the standard's follows it to another.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from beamroom.common.errors import BadKey, InputError
from beamroom.scenario.standard_files import (
    IDEAL,
    built_in_standard,
    checked_name,
    is_file_name,
    read_standard,
    standard_from,
)
from beamroom.scenario.standards import Standard

IDEAL_DEFAULTS = {
    "carrier_ghz": 60.0,
    "bandwidth_mhz": 1000.0,
    "power_dbm": 30.0,
    "noise_figure_db": 10.0,
    "head_loss_db": 20.0,
    "turn_gap_us": 10.0,
}
IDEAL_PANEL_SIDE = 64


def head_loss_db(carrier_ghz: float) -> float:
    """Assumed: a wave that creeps round a smooth body loses decibels as the cube root of its frequency."""
    return round(IDEAL_DEFAULTS["head_loss_db"] * (carrier_ghz / IDEAL_DEFAULTS["carrier_ghz"]) ** (1 / 3), 1)


def defaults_under(standard: Standard | None, carrier_ghz: object = None) -> dict[str, float]:
    if standard is None:
        return IDEAL_DEFAULTS
    if not (isinstance(carrier_ghz, int | float) and 0 < carrier_ghz <= 1000):  # a bad one is reported in its place
        carrier_ghz = standard.carrier_ghz
    return {
        "carrier_ghz": standard.carrier_ghz,
        "bandwidth_mhz": standard.bandwidth_mhz,
        "power_dbm": standard.power_dbm,
        "noise_figure_db": standard.noise_figure_db,
        "head_loss_db": head_loss_db(carrier_ghz),
        "turn_gap_us": 0.0,  # an exchange has its own costs
    }


def panel_side_under(standard: Standard | None) -> int:
    return standard.panel_side if standard else IDEAL_PANEL_SIDE


def with_standard_read(table: Mapping[str, Any]) -> tuple[dict[str, Any], Standard | None]:
    """The table with its standard's proper name, and with the `definition` of the user's own. Also that standard."""
    key = "radio.standard"
    try:
        name = checked_name(table.get("standard", IDEAL))
        if not is_file_name(name):
            return {**table, "standard": name, "definition": None}, built_in_standard(name)
        if table.get("definition") is None:
            path = Path(name).expanduser().resolve()
            name, standard = str(path), read_standard(path)
        else:
            key = "radio.definition"
            standard = standard_from(table["definition"])
    except InputError as error:
        raise BadKey(key, str(error)) from None
    return {**table, "standard": name, "definition": standard}, standard


def _was_saved_as_ideal(table: Mapping[str, Any], standard: Standard) -> bool:
    """Whether a standard has been typed into a file that has every key, with the ideal radio's band."""
    width = IDEAL_DEFAULTS["bandwidth_mhz"]
    return (
        {"carrier_ghz", "power_dbm", "noise_figure_db", "head_loss_db"} <= table.keys()
        and (table["carrier_ghz"], table.get("bandwidth_mhz")) == (IDEAL_DEFAULTS["carrier_ghz"], width)
        and all(each.mhz != width for each in standard.widths)
    )


def with_defaults(table: Mapping[str, Any]) -> dict[str, Any]:
    table, standard = with_standard_read(table)
    if standard and _was_saved_as_ideal(table, standard):
        table = {
            key: value for key, value in table.items() if key not in IDEAL_DEFAULTS or value != IDEAL_DEFAULTS[key]
        }
    return defaults_under(standard, table.get("carrier_ghz")) | table

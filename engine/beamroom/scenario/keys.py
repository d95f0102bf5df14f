"""A scenario's dotted keys, such as `irs.0.rows`: their tables, units and names in words."""

from typing import Any, get_args

from pydantic import BaseModel

from beamroom.scenario.schema import Scenario

_UNITS = {
    "m": "m",
    "ghz": "GHz",
    "mhz": "MHz",
    "dbm": "dBm",
    "db": "dB",
    "deg": "°",
    "s": "s",
    "ms": "ms",
    "us": "µs",
    "cap": "bit/s/Hz",
    "mps": "m/s",
    "mbps": "Mbps",
}
_COUNT_LABELS = {"users": "Users", "stations": "Stations", "elements": "IRS elements"}
_OWNERS = {"irs": "IRS", "users": "User", "obstacles": "Obstacle", "partitions": "Partition", "openings": "Opening"}
_AXES = {"0": "x", "1": "y", "2": "z"}
_TABLES_WITH_NUMBERS = ("radio", "base_station", "irs", "video", "audience", "room", "users", "obstacles", "partitions")


def _table_in(annotation: Any) -> type[BaseModel] | None:
    """The kind of table that a field may hold, alone or in a list."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_table_in, get_args(annotation))), None)


def section_type(path: tuple[str | int, ...]) -> type[BaseModel] | None:
    """The kind of table found at a dotted path, such as Panel for ("irs", 0)."""
    section: Any = Scenario
    for name in (part for part in path if isinstance(part, str)):
        if name not in section.model_fields:
            return None
        section = _table_in(section.model_fields[name].annotation)
        if section is None:
            return None
    return section


def unit_of(key: str) -> str:
    """The unit that ends a key's name, as it is printed, or nothing."""
    return _UNITS.get(key.rpartition("_")[2], "")


def key_label(key: str) -> str:
    """A dotted key in words, with its unit, as on an axis. One that is not known stays as it is."""
    if key in _COUNT_LABELS:
        return _COUNT_LABELS[key]
    parts = key.split(".")
    *tables, name = [part for part in parts if not part.isdecimal()] or [key]
    section = section_type(tuple(tables))
    field = section.model_fields.get(name) if section else None
    if field is None or not field.title:
        return key
    label = field.title
    if tables and tables[0] in _OWNERS:
        label = f"{_OWNERS[tables[0]]} {int(parts[1]) + 1}: {label.lower()}"
    elif tables == ["base_station"] and parts[1].isdecimal():
        label = f"Station {int(parts[1]) + 1}: {label.lower()}"
    if name.endswith("_m") and parts[-1] in _AXES:
        label += f", {_AXES[parts[-1]]}"
    if unit := unit_of(name):
        label += f" ({unit})"
    return label


def number_keys(scenario: Scenario) -> list[str]:
    """The dotted keys that hold one number, with the first of each list of things standing for the rest."""
    keys = []
    for table in _TABLES_WITH_NUMBERS:
        prefix = table
        section = getattr(scenario, table)
        if isinstance(section, tuple):
            if not section:
                continue
            prefix = f"{table}.0"
            section = section[0]
        for name, value in section:
            if isinstance(value, tuple) and name.endswith("_m") and name != "outline_m":
                keys += [f"{prefix}.{name}.{axis}" for axis in range(len(value))]
            elif type(value) in (int, float):
                keys.append(f"{table if table == 'base_station' else prefix}.{name}")  # that of every station
    return keys

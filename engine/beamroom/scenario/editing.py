"""Making a validated Scenario from plain data or from another one, with errors that name the key."""

import difflib
import tomllib
from collections.abc import Mapping
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from beamroom.common.errors import BadKey, InputError
from beamroom.scenario.schema import Audience, Scenario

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
_COUNT_LABELS = {"users": "Users", "elements": "IRS elements"}


def section_type(path: tuple[str | int, ...]) -> type[BaseModel] | None:
    """The kind of table found at a dotted path, such as Panel for ("irs", 0)."""
    section: Any = Scenario
    for name in (part for part in path if isinstance(part, str)):
        if name not in section.model_fields:
            return None
        annotation = section.model_fields[name].annotation
        section = next(iter(get_args(annotation)), annotation)
        if not (isinstance(section, type) and issubclass(section, BaseModel)):
            return None
    return section


def unit_of(key: str) -> str:
    return _UNITS.get(key.rpartition("_")[2], "")


def key_label(key: str) -> str:
    """A dotted key in words, with its unit, as on an axis."""
    if key in _COUNT_LABELS:
        return _COUNT_LABELS[key]
    *path, name = [part for part in key.split(".") if not part.isdecimal()] or [key]
    field = getattr(section_type(tuple(path)), "model_fields", {}).get(name)
    if field is None or not field.title:
        return key
    owner = {"irs": "IRS", "users": "User", "obstacles": "Obstacle"}.get(path[0] if path else "")
    title = f"{owner} {int(key.split('.')[1]) + 1}: {field.title.lower()}" if owner else field.title
    title += f", {'xyz'[int(key[-1])]}" if key[-2:] in (".0", ".1", ".2") and name.endswith("_m") else ""
    return f"{title} ({unit_of(name)})" if unit_of(name) else title


def number_keys(scenario: Scenario) -> list[str]:
    """The dotted keys that hold one number, with the first of each list of things standing for the rest."""
    keys = []
    for top in ("radio", "base_station", "irs", "video", "audience", "room", "users", "obstacles"):
        section = getattr(scenario, top)
        prefix, section = (f"{top}.0", section[0] if section else ()) if isinstance(section, tuple) else (top, section)
        for name, value in section:
            if isinstance(value, tuple) and name.endswith("_m"):
                keys += [f"{prefix}.{name}.{axis}" for axis in range(len(value))]
            elif type(value) in (int, float):
                keys.append(f"{prefix}.{name}")
    return keys


def _unknown_key(path: tuple[str | int, ...]) -> str:
    section = section_type(path[:-1])
    names = list(section.model_fields) if section else []
    typed = str(path[-1]).lower()
    homes = [top for top in Scenario.model_fields if typed in getattr(section_type((top,)), "model_fields", ())]
    near = [name for name in names if name.startswith(f"{typed}_")] or difflib.get_close_matches(typed, names, 1, 0.5)
    if homes and typed not in names and not (near and section is not Scenario):
        return f"unknown key here; it belongs in {' or '.join(homes)}"
    return f"unknown key; did you mean {near[0]}?" if near else f"unknown key; the keys here are {', '.join(names)}"


def error_from(error: Mapping[str, Any]) -> InputError:
    """One of pydantic's errors in the user's words."""
    path = error["loc"]
    kind = error["type"]
    context = error.get("ctx", {})
    if isinstance(context.get("error"), BadKey):
        return context["error"]
    if kind == "extra_forbidden":
        cause = _unknown_key(path)
    elif kind == "value_error":
        cause = str(context["error"])
    elif kind == "missing":
        path = path[:-1]
        cause = f"has too few numbers: {error['input']!r}"
    elif kind == "too_long":
        cause = f"has {len(error['input']):,} entries, and the limit is {context['max_length']:,}"
    elif kind == "too_short":
        cause = "must not be empty"
    elif kind == "tuple_type":
        cause = f"must be a list, or a repeated [[{path[0]}]] table" if section_type(path) else "must be a list in [ ]"
    elif kind == "model_type":
        cause = "must be a table of keys"
    else:
        cause = f"{error['msg'].replace('Input should', 'must')}, not {error['input']!r:.60}"
    return BadKey(".".join(map(str, path)), cause) if path else InputError(cause)


def validated(data: Mapping[str, Any]) -> Scenario:
    try:
        return Scenario.model_validate(dict(data))
    except ValidationError as error:
        raise error_from(error.errors()[0]) from None


def _put(node: Any, parts: list[str], value: Any, key: str) -> Any:
    """A copy of `node` with `value` at the path `parts`."""
    if not parts:
        return value
    if isinstance(node, dict):
        return node | {parts[0]: _put(node.get(parts[0], {}), parts[1:], value, key)}
    if not isinstance(node, list | tuple):
        raise InputError(f"{key}: there is no {parts[0]} inside a single value")
    if not (parts[0].isdecimal() and int(parts[0]) < len(node)):
        choices = f"a number from 0 to {len(node) - 1}" if node else "an entry, and the list is empty"
        raise InputError(f"{key}: {parts[0]} should be {choices}")
    index = int(parts[0])
    return [*node[:index], _put(node[index], parts[1:], value, key), *node[index + 1 :]]


def edited(scenario: Scenario, changes: Mapping[str, Any]) -> Scenario:
    """A new scenario with the given dotted keys changed, such as {"radio.power_dbm": 20, "irs.0.rows": 32}."""
    data = scenario.model_dump()
    for key, value in changes.items():
        data = _put(data, key.split("."), value, key)
    return validated(data)


def with_traces(scenario: Scenario, audience: Audience) -> Scenario:
    """The same room and people, driven by the traces that `audience` names."""
    return edited(scenario, {f"audience.{key}": value for key, value in audience.trace_keys.items()})


def parse_override(text: str) -> tuple[str, Any]:
    """Split KEY=VALUE. The value is TOML, or else a bare word."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals):
        raise InputError(f"{text!r} should look like KEY=VALUE, such as radio.power_dbm=20")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value

"""Making a validated Scenario from plain data or from another one, with errors that name the key."""

import tomllib
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from beamroom.common.errors import InputError
from beamroom.scenario.building import Room
from beamroom.scenario.mistakes import error_from
from beamroom.scenario.retuning import with_what_follows
from beamroom.scenario.schema import Scenario
from beamroom.scenario.sections import Audience
from beamroom.scenario.stations import keys_meant_by

ONE_TURN_ONE_BAND = {"radio.turns": 1, "radio.subbands": 1}  # the changes that give the source paper's problem


def validated(data: Mapping[str, Any]) -> Scenario:
    """A scenario from plain data, as TOML gives it. The first mistake is raised as an InputError."""
    try:
        return Scenario.model_validate(dict(data))
    except ValidationError as error:
        raise error_from(error.errors()[0]) from None


def _put(node: Any, parts: list[str], value: Any, key: str) -> Any:
    """A copy of `node` with `value` at the path `parts`."""
    if not parts:
        return value
    name, *deeper = parts
    if isinstance(node, BaseModel):
        node = dict(node)
    if isinstance(node, dict):
        return node | {name: _put({} if node.get(name) is None else node[name], deeper, value, key)}
    if not isinstance(node, list | tuple):
        raise InputError(f"{key}: there is no {name} inside a single value")
    if not (name.isdecimal() and int(name) < len(node)):
        choices = f"a number from 0 to {len(node) - 1}" if node else "an entry, and the list is empty"
        raise InputError(f"{key}: {name} should be {choices}")
    entries = list(node)
    entries[int(name)] = _put(node[int(name)], deeper, value, key)
    return entries


def _in_terms_of_room(room: Room, changes: Mapping[str, Any]) -> dict[str, Any]:
    """The changes, after whatever turns a box into an outline or back, so that either can be set on any room."""
    if "room" in changes:
        return dict(changes)
    sets_size = changes.get("room.size_m") is not None
    sets_outline = any(key.startswith("room.outline_m") for key in changes)
    if sets_outline and not sets_size:
        return {"room.size_m": None, "room.outline_m": room.corners_m, "room.height_m": room.ceiling_m} | dict(changes)
    if sets_size and not sets_outline:
        return {"room.outline_m": None, "room.height_m": None} | dict(changes)
    if room.size_m:
        return {"room.size_m.2" if key == "room.height_m" else key: value for key, value in changes.items()}
    return dict(changes)


def edited(scenario: Scenario, changes: Mapping[str, Any]) -> Scenario:
    """A new scenario with the given dotted keys changed, such as {"radio.power_dbm": 20, "irs.0.rows": 32}."""
    data = dict(scenario)  # the tables that no key reaches stay as they are, and are not checked again
    for key, value in _in_terms_of_room(scenario.room, with_what_follows(scenario, changes)).items():
        for meant in keys_meant_by(key, data):
            data = _put(data, meant.split("."), value, key)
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

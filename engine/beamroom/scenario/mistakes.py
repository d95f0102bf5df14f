"""Pydantic's errors in the user's words, with the key that is at fault."""

import difflib
from collections.abc import Mapping
from typing import Any

from beamroom.common.errors import BadKey, InputError
from beamroom.scenario.keys import section_type
from beamroom.scenario.materials import FORMS
from beamroom.scenario.schema import Scenario

_LEAST_LIKENESS = 0.5  # between a mistyped key and the one that is offered, from 0 to 1


def _names_in(path: tuple[str | int, ...]) -> list[str]:
    section = section_type(path)
    return list(section.model_fields) if section else []


def _unknown_key(path: tuple[str | int, ...]) -> str:
    """Say that a key is unknown, and where it belongs or what may have been meant."""
    names = _names_in(path[:-1])
    typed = str(path[-1]).lower()
    with_a_unit = [name for name in names if name.startswith(f"{typed}_")]
    alike = with_a_unit or difflib.get_close_matches(typed, names, n=1, cutoff=_LEAST_LIKENESS)
    homes = [table for table in Scenario.model_fields if typed in _names_in((table,))]
    is_outside_tables = section_type(path[:-1]) is Scenario
    if homes and typed not in names and (is_outside_tables or not alike):
        return f"unknown key here; it belongs in {' or '.join(homes)}"
    if alike:
        return f"unknown key; did you mean {alike[0]}?"
    return f"unknown key; the keys here are {', '.join(names)}"


def error_from(error: Mapping[str, Any]) -> InputError:
    """One of pydantic's errors in the user's words."""
    path = tuple(part for part in error["loc"] if part not in FORMS)
    kind = error["type"]
    context = error.get("ctx", {})
    if isinstance(context.get("error"), BadKey):
        return context["error"]
    if kind == "extra_forbidden":
        cause = _unknown_key(path)
    elif kind == "value_error":
        cause = str(context["error"])
    elif kind == "missing" and isinstance(path[-1], str):
        cause = "is needed"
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

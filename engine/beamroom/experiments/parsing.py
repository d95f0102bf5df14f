"""Values and variants as people type them, on the command line and in the window."""

import re
import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Any

from beamroom.common.errors import InputError
from beamroom.experiments.experiment import MAX_RUNS
from beamroom.experiments.sharing import FILE_KEYS, without_folders
from beamroom.experiments.variants import Variant
from beamroom.scenario import built_in_names, parse_override

_NUMBER = r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)\s*"
_SPAN = re.compile(f"{_NUMBER}:{_NUMBER}(?::{_NUMBER})?")
_BARE_POINT = re.compile(r"[-+]?\.\d+|[-+]?\d+\.")  # .5 and 5., which TOML does not take
_COMMA_IN_A_NUMBER = re.compile(r"\d,\d")
_OTHER_SEPARATOR = re.compile(r"\d[\s;]+[-+.\d]|;")
_NAMED = re.compile(r"([^=:]+):(?!\\)(.+)", re.DOTALL)  # but not a path that starts with a drive


def _span_values(span: re.Match[str]) -> list[int | float]:
    first, last, step = (Decimal(part or 1) for part in span.groups())
    if not step or not 0 <= (last - first) / step < MAX_RUNS:
        raise InputError(f"{span.string}: as FIRST:LAST:STEP, that should give 1 to {MAX_RUNS:,} values")
    count = int((last - first) / step) + 1
    values = [first + number * step for number in range(count)]
    return [int(value) if value == int(value) else float(value) for value in values]


def _bracketed_values(text: str) -> list[Any]:
    """Lists or tables. One list alone holds the values."""
    try:
        listed = tomllib.loads(f"values = [{text}]")["values"]
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{text}: not a list of values: {error}") from None
    if len(listed) == 1 and isinstance(listed[0], list) and listed[0]:
        return listed[0]
    return listed


def _word_value(word: str) -> Any:
    if _BARE_POINT.fullmatch(word):
        return float(word)
    _, value = parse_override(f"x={word}")
    return value


def parse_values(text: str) -> list[Any]:
    """Read `20,25,30`, `20:30:5` (both ends included), words, or lists such as `[5,0,2],[0,5,2]`."""
    if span := _SPAN.fullmatch(text):
        return _span_values(span)
    if "[" in text or "{" in text:
        return _bracketed_values(text)
    if _COMMA_IN_A_NUMBER.search(text) and _OTHER_SEPARATOR.search(text):
        raise InputError(f"{text}: commas separate values here, so write decimals with a point, as in 0.5, 1.5")
    words = [word for word in re.split(r"[\s,;]+", text) if word]
    if not words:
        raise InputError("there are no values to sweep; give some, as in 20,25,30 or 20:30:5")
    return [_word_value(word) for word in words]


def _names_a_scenario(part: str) -> bool:
    return "=" not in part and (part.lower().endswith(".toml") or part.lower() in built_in_names())


def parse_variant(text: str) -> Variant:
    """Read `NAME: KEY=VALUE; KEY=VALUE`, or `NAME: FILE.toml`. The name may be left out."""
    name = ""
    body = text
    if named := _NAMED.fullmatch(text.strip()):
        name = named[1].strip()
        body = named[2]
    changes: dict[str, Any] = {}
    for part in map(str.strip, body.split(";")):
        if _names_a_scenario(part):
            changes["scenario"] = part
        elif part:
            key, value = parse_override(part)
            changes[key] = value
    if not changes:
        raise InputError(f"{text!r} should look like NAME: KEY=VALUE, such as louder: radio.power_dbm=36")
    return Variant(name or _name_for(changes, body), changes)


def _name_for(changes: dict[str, Any], typed: str) -> str:
    """A name for a variant that was given none: what was typed, without any folders."""
    if list(changes) == ["scenario"]:
        return Path(changes["scenario"]).stem
    for key, short in without_folders(changes).items():
        if key in FILE_KEYS:
            typed = typed.replace(str(changes[key]), short)
    return typed.strip()

"""Values and variants as people type them, on the command line and in the window."""

import re
import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Any

from beamroom.common.errors import InputError
from beamroom.experiments.experiment import MAX_RUNS, Variant
from beamroom.experiments.sharing import FILE_KEYS, without_folders
from beamroom.scenario import built_in_names, parse_override

_NUMBER = r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)\s*"


def parse_values(text: str) -> list[Any]:
    """`20,25,30`, `20:30:5` (both ends included), words, or lists such as `[5,0,2],[0,5,2]`."""
    if span := re.fullmatch(f"{_NUMBER}:{_NUMBER}(?::{_NUMBER})?", text):
        first, last, step = (Decimal(part or 1) for part in span.groups())
        if not step or not 0 <= (last - first) / step < MAX_RUNS:
            raise InputError(f"{text}: as FIRST:LAST:STEP, that should give 1 to {MAX_RUNS:,} values")
        values = [first + i * step for i in range(int((last - first) / step) + 1)]
        return [int(value) if value == int(value) else float(value) for value in values]
    if "[" in text or "{" in text:
        try:
            listed = tomllib.loads(f"values = [{text}]")["values"]
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{text}: not a list of values: {error}") from None
        return listed[0] if len(listed) == 1 and isinstance(listed[0], list) and listed[0] else listed
    if re.search(r"\d,\d", text) and re.search(r"\d[\s;]+[-+.\d]|;", text):
        raise InputError(f"{text}: commas separate values here, so write decimals with a point, as in 0.5, 1.5")
    words = [word for word in re.split(r"[\s,;]+", text) if word]
    if not words:
        raise InputError("there are no values to sweep; give some, as in 20,25,30 or 20:30:5")
    return [
        float(word) if re.fullmatch(r"[-+]?\.\d+|[-+]?\d+\.", word) else parse_override(f"x={word}")[1]
        for word in words
    ]


def parse_variant(text: str) -> Variant:
    """`NAME: KEY=VALUE; KEY=VALUE`, or `NAME: FILE.toml`. The name may be left out."""
    named = re.fullmatch(r"([^=:]+):(?!\\)(.+)", text.strip(), re.DOTALL)
    name, body = (named[1].strip(), named[2]) if named else ("", text)
    changes: dict[str, Any] = {}
    for part in filter(None, map(str.strip, body.split(";"))):
        whole = "=" not in part and (part.lower().endswith(".toml") or part.lower() in built_in_names())
        changes.update([("scenario", part) if whole else parse_override(part)])
    if not changes:
        raise InputError(f"{text!r} should look like NAME: KEY=VALUE, such as louder: radio.power_dbm=36")
    return Variant(name or _name_for(changes, body), changes)


def _name_for(changes: dict[str, Any], typed: str) -> str:
    if list(changes) == ["scenario"]:
        return Path(changes["scenario"]).stem
    for key, short in without_folders(changes).items():
        if key in FILE_KEYS:
            typed = typed.replace(str(changes[key]), short)
    return typed.strip()

"""Finding and reading a radio's data file: a built-in one by its name, or the user's own."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from beamroom.common.errors import InputError, naming
from beamroom.common.files import read_text
from beamroom.scenario.fields import Section
from beamroom.scenario.standards import Exchange, Mcs, Region, Standard, Width

IDEAL = "ideal"  # Shannon's rates, with no file
BUILT_IN_STANDARDS = (IDEAL, "wifi6e", "wifi7", "802.11ad", "802.11ay")

_MAX_BYTES = 1_000_000
_TABLES: dict[str, type[Section]] = {"widths": Width, "mcs": Mcs, "exchange": Exchange, "regions": Region}


def is_file_name(name: object) -> bool:
    return isinstance(name, str) and name.lower().endswith(".toml")


def without_folder(name: str) -> str:
    return re.split(r"[/\\]", name)[-1]


def checked_name(name: object) -> str:
    """A built-in name as it is listed, however it was typed, or a file's name."""
    typed = str(name).strip()
    if is_file_name(typed):
        return typed
    if (plain := re.sub(r"[\s_-]", "", typed.lower())) not in BUILT_IN_STANDARDS:
        raise InputError(f"must be {', '.join(BUILT_IN_STANDARDS)} or FILE.toml, not {name!r:.60}")
    return plain


def _in_words(error: Mapping[str, Any]) -> str:
    path = error["loc"]
    if error["type"] == "extra_forbidden":
        names = list((_TABLES[path[0]] if len(path) > 1 else Standard).model_fields)
        alike = difflib.get_close_matches(str(path[-1]), names, n=1)
        cause = f"unknown key; did you mean {alike[0]}?" if alike else f"unknown key; here are {', '.join(names)}"
    elif error["type"] == "missing":
        cause = "is needed"
    elif error["type"] == "value_error":
        cause = str(error["ctx"]["error"])
    else:
        cause = f"{error['msg'].replace('Input should', 'must')}, not {error['input']!r:.60}"
    key = ".".join(str(part) for part in path if part != "[key]")
    return f"{key}: {cause}" if key else cause


def standard_from(data: Any) -> Standard:
    """A standard from plain data, or an InputError that names the key at fault."""
    try:
        return Standard.model_validate(data)
    except ValidationError as error:  # a mistyped key is also a missing one, and says more
        errors = sorted(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise InputError(_in_words(errors[0])) from None


def read_standard(path: Path) -> Standard:
    text = read_text(path, _MAX_BYTES)
    with naming(path):
        try:
            return standard_from({"name": path.stem[:60]} | tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"not valid TOML: {error}") from None
        except RecursionError:
            raise InputError("not valid TOML: it is nested too deeply") from None


@cache
def built_in_standard(name: str) -> Standard | None:
    if name == IDEAL:
        return None
    file = resources.files("beamroom_assets") / "radios" / f"{name}.toml"
    return standard_from(tomllib.loads(file.read_text("utf-8")))

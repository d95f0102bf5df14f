"""Scenarios as TOML text, as files and as built-in names."""

import os
import tomllib
from importlib import resources
from pathlib import Path

import tomli_w

from beamroom.errors import InputError, naming
from beamroom.files import read_text, replacing
from beamroom.scenario.editing import edited, validated
from beamroom.scenario.schema import Scenario

MAX_BYTES = 1_000_000
_BUILT_IN = resources.files("beamroom_assets") / "scenarios"


def built_in_names() -> list[str]:
    return sorted(entry.name.removesuffix(".toml") for entry in _BUILT_IN.iterdir() if entry.name.endswith(".toml"))


def from_toml(text: str, folder: Path) -> Scenario:
    """`folder` is where a relative path to head traces starts."""
    try:
        scenario = validated(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"not valid TOML: {error}") from None
    except RecursionError:
        raise InputError("not valid TOML: it is nested too deeply") from None
    if scenario.audience.traces is None:
        return scenario
    return edited(scenario, {"audience.traces": str((folder / Path(scenario.audience.traces).expanduser()).resolve())})


def to_toml(scenario: Scenario, folder: Path) -> str:
    """Head traces are named relative to `folder`, so that the two can move together."""
    data = scenario.model_dump(mode="json", exclude_none=True)
    if scenario.audience.traces is not None:
        traces, folder = Path(scenario.audience.traces).resolve(), folder.resolve()
        if traces.drive == folder.drive:
            data["audience"]["traces"] = Path(os.path.relpath(traces, folder)).as_posix()
    return tomli_w.dumps(data)


def load_scenario(source: str | Path = "arena") -> Scenario:
    """Read a TOML file, or the built-in scenario of that name."""
    path, names = Path(source), built_in_names()
    if not path.is_file() and str(source).lower() in names:
        return from_toml((_BUILT_IN / f"{str(source).lower()}.toml").read_text("utf-8"), Path())
    if not path.exists():
        raise InputError(f"{source}: no such file, and the built-in scenarios are {', '.join(names)}")
    text = read_text(path, MAX_BYTES)
    with naming(source):
        return from_toml(text, path.parent)


def save_scenario(scenario: Scenario, path: str | Path) -> None:
    with replacing(Path(path)) as scratch:
        scratch.write_text(to_toml(scenario, Path(path).parent), "utf-8")

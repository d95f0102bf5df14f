"""Scenarios as TOML text, as files and as built-in names."""

import json
import os
import tomllib
from importlib import resources
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from beamroom.common.errors import InputError, NoSuchScenario, naming
from beamroom.common.files import printable, read_text, write_bytes
from beamroom.common.outputs import Kind, claim
from beamroom.scenario.editing import edited, validated
from beamroom.scenario.schema import Scenario

MAX_BYTES = 1_000_000
_BUILT_IN = resources.files("beamroom_assets") / "scenarios"


def built_in_names() -> list[str]:
    return sorted(entry.name.removesuffix(".toml") for entry in _BUILT_IN.iterdir() if entry.name.endswith(".toml"))


def from_toml(text: str, folder: Path) -> Scenario:
    """Read a scenario from TOML text. `folder` is where a relative path to head traces starts."""
    try:
        scenario = validated(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"not valid TOML: {error}") from None
    except RecursionError:
        raise InputError("not valid TOML: it is nested too deeply") from None
    if scenario.audience.traces is None:
        return scenario
    traces = folder / Path(scenario.audience.traces).expanduser()
    return edited(scenario, {"audience.traces": str(traces.resolve())})


def _plain(scenario: Scenario, folder: Path | None) -> dict[str, Any]:
    """The scenario as plain data. Head traces are named relative to any `folder`, so the two can move together."""
    data = scenario.model_dump(exclude_none=True)
    for table in ("partitions", "openings"):
        if not data[table]:
            del data[table]  # so that tables can be appended to the file
    if scenario.audience.traces is not None and folder:
        traces = Path(scenario.audience.traces).resolve()
        folder = folder.resolve()
        if traces.drive == folder.drive:
            data["audience"]["traces"] = Path(os.path.relpath(traces, folder)).as_posix()
    traces = data["audience"].get("traces", "")
    if printable(traces) != traces:
        raise InputError(f"TOML cannot name the traces {printable(traces)}, as that is not UTF-8; rename them")
    return json.loads(json.dumps(data))  # lists in place of tuples, as TOML reads them


def to_toml(scenario: Scenario, folder: Path | None = None) -> str:
    return tomlkit.dumps(_plain(scenario, folder))


def _update(table: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
    """Change only what differs, so that a person's comments and layout stay."""
    for key in old.keys() - new.keys():
        table.pop(key, None)
    for key, value in new.items():
        before = old.get(key)
        written = table.get(key)
        if value == before:
            continue
        if isinstance(value, dict) and isinstance(written, dict):
            _update(written, before or {}, value)
        elif key in ("irs", "users", "partitions", "openings", "obstacles") and written and before and value:
            for entry, was, now in zip(written, before, value, strict=False):
                _update(entry, was, now)
            del written[len(value) :]
            for entry in value[len(written) :]:
                written.append(entry)
        else:
            table[key] = value


def _rewritten(path: Path, scenario: Scenario) -> str | None:
    """The file's own text with the scenario's values, if that reads back as exactly the scenario."""
    try:
        text = read_text(path, MAX_BYTES)
        document = tomlkit.parse(text)
        wanted = _plain(scenario, path.parent)
        for _ in range(2):  # a new room size moves the default positions, which the second pass puts back
            _update(document, _plain(from_toml(text, path.parent), path.parent), wanted)
            text = tomlkit.dumps(document)
        return text if _plain(from_toml(text, path.parent), path.parent) == wanted else None
    except ValueError, TOMLKitError:
        return None


def load_scenario(source: str | Path = "arena") -> Scenario:
    """Read a TOML file, or the built-in scenario of that name."""
    path = Path(source)
    names = built_in_names()
    if not path.is_file() and str(source).lower() in names:
        return from_toml((_BUILT_IN / f"{str(source).lower()}.toml").read_text("utf-8"), Path())
    if path.is_dir():
        raise InputError(f"{source}: a folder is no scenario; for head traces, use --traces {source}")
    if not path.exists():
        raise NoSuchScenario(f"{source}: no such file, and the built-in scenarios are {', '.join(names)}")
    text = read_text(path, MAX_BYTES)
    with naming(source):
        return from_toml(text, path.parent)


def names_its_users(path: Path) -> bool:
    """Whether a valid scenario file lists its users, or leaves them to the default."""
    return "users" in tomllib.loads(read_text(path, MAX_BYTES))


def _is_scenario(path: Path) -> bool:
    from_toml(read_text(path, MAX_BYTES), path.parent)
    return True


def save_scenario(scenario: Scenario, path: str | Path, *, force: bool = False) -> None:
    """Write a scenario as TOML. A scenario that is there keeps its comments, and any other file needs `force`."""
    path = Path(path)
    if not isinstance(scenario, Scenario):
        raise InputError(
            f"scenario: should be a Scenario, such as a scene's .scenario, and not a {type(scenario).__name__}"
        )
    claim(path, Kind("a scenario", _is_scenario), force=force)
    with naming(path):
        text = _rewritten(path, scenario) or to_toml(scenario, path.parent)
    write_bytes(path, text.encode())

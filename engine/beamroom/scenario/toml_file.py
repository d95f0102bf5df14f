"""Scenarios as TOML text, as files and as built-in names."""

import json
import os
import tomllib
from functools import partial
from importlib import resources
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from beamroom.common.errors import InputError, NoSuchScenario, naming
from beamroom.common.files import printable, read_text, write_bytes
from beamroom.common.outputs import Kind, claim
from beamroom.scenario.building import Opening, Partition
from beamroom.scenario.editing import edited, validated
from beamroom.scenario.fields import Section
from beamroom.scenario.predictors import file_of
from beamroom.scenario.schema import Scenario
from beamroom.scenario.standard_files import is_file_name
from beamroom.scenario.toml_text import WALL_TABLES, Table, as_toml, rewritten_blocks, split_off_walls, update

MAX_BYTES = 3_000_000  # twice what the most walls and openings take
_MOST_LAID_OUT_BYTES = 50_000  # a longer file with no comments is a program's, and is written afresh
_PASSES = 3  # a new room moves the default positions, a second pass puts them back, and the last only checks
_BUILT_IN = resources.files("beamroom_assets") / "scenarios"


def built_in_names() -> list[str]:
    return sorted(entry.name.removesuffix(".toml") for entry in _BUILT_IN.iterdir() if entry.name.endswith(".toml"))


def _with_standard_found(data: Table, folder: Path) -> Table:
    """The data with the whole path of a radio's file, which is read as the scenario is checked."""
    radio = data.get("radio")
    if not (isinstance(radio, dict) and is_file_name(radio.get("standard")) and "definition" not in radio):
        return data
    return data | {"radio": radio | {"standard": str(folder / Path(radio["standard"]).expanduser())}}


def _scenario_in(data: Table, folder: Path) -> Scenario:
    scenario = validated(_with_standard_found(data, folder))
    files = {
        key: str((folder / Path(name).expanduser()).resolve()) + _after_file(scenario, key)
        for key, name in _files_of(scenario).items()
    }
    return edited(scenario, files) if files else scenario


def _files_of(scenario: Scenario) -> dict[str, str]:
    """The keys that name other files, where they are set."""
    picture = scenario.backdrop.picture if scenario.backdrop else None
    names = {"audience.traces": scenario.audience.traces, "backdrop.picture": picture}
    if predictor := file_of(scenario.video.predictor):
        names["video.predictor"] = str(predictor.path)
    return {key: name for key, name in names.items() if name is not None}


def _after_file(scenario: Scenario, key: str) -> str:
    """What follows the file's name in a key's value, which is the function of a predictor."""
    predictor = file_of(scenario.video.predictor)
    return f":{predictor.function}" if key == "video.predictor" and predictor and predictor.function else ""


def from_toml(text: str, folder: Path) -> Scenario:
    """Read a scenario from TOML text. `folder` is where a relative path to head traces or a backdrop starts."""
    try:
        return _scenario_in(tomllib.loads(text), folder)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"not valid TOML: {error}") from None
    except RecursionError:
        raise InputError("not valid TOML: it is nested too deeply") from None


def _dumped(section: Section) -> Table:
    """The table with lists in place of tuples, as TOML reads them."""
    return json.loads(json.dumps(section.model_dump(exclude_none=True)))


def _plain(scenario: Scenario, folder: Path | None) -> Table:
    """The scenario as plain data. Other files are named relative to any `folder`, so that they can move together."""
    data = _dumped(scenario)
    if scenario.backdrop:
        data["backdrop"] = _dumped(scenario.backdrop)
    if file := scenario.radio.definition_file:
        if folder and file.drive == folder.resolve().drive and file.is_file():
            data["radio"]["standard"] = Path(os.path.relpath(file, folder.resolve())).as_posix()
            del data["radio"]["definition"]
        else:
            data["radio"]["standard"] = printable(file.name)
    for table in WALL_TABLES:
        if not data[table]:
            del data[table]  # so that tables can be appended to the file
    for key, name in _files_of(scenario).items():
        table, _, field = key.partition(".")
        if folder and Path(name).resolve().drive == folder.resolve().drive:
            name = Path(os.path.relpath(Path(name).resolve(), folder.resolve())).as_posix()
            data[table][field] = name + _after_file(scenario, key)
        if printable(name) != name:
            raise InputError(f"TOML cannot name the {field} {printable(name)}, as that is not UTF-8; change the name")
    return data


def to_toml(scenario: Scenario, folder: Path | None = None) -> str:
    """The scenario as text for any reader, and so without its backdrop."""
    return as_toml(_plain(scenario.model_copy(update={"backdrop": None}), folder))


def _rewritten(path: Path, wanted: Table) -> str | None:
    """The file's own text with the wanted values, if that reads back as exactly those. Its walls go last."""
    try:
        text, blocks = split_off_walls(whole := read_text(path, MAX_BYTES))
        if len(whole) > _MOST_LAID_OUT_BYTES and "#" not in whole:
            return None
        document = tomlkit.parse(text)
        for name in WALL_TABLES:
            document.pop(name, None)  # written inline
        rest = {key: value for key, value in wanted.items() if key not in WALL_TABLES}
        for _ in range(_PASSES):
            text = tomlkit.dumps(document)
            found = _plain(_scenario_in(tomllib.loads(text), path.parent), path.parent)
            if found == rest:
                walls = [
                    rewritten_blocks(name, blocks[name], wanted.get(name, []), partial(_completed, name))
                    for name in WALL_TABLES
                ]
                return "".join((text.rstrip("\n"), "\n", *walls))
            update(document, found, rest)
    except ValueError, TOMLKitError, RecursionError:
        pass
    return None


def _completed(name: str, written: Table) -> Table:
    return _dumped((Partition if name == "partitions" else Opening).model_validate(written))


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
        wanted = _plain(scenario, path.parent)
        text = _rewritten(path, wanted) or as_toml(wanted)
    write_bytes(path, text.encode())

"""How soon input that is past a limit is refused, by each way in."""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np

from beamroom.benchmarks.solver import Rows, seconds
from beamroom.benchmarks.whole_commands import command_line
from beamroom.io.layout import FORMAT, VERSION
from beamroom.model.validation import NUMBERS
from beamroom.scenario import limits

_LIMITS = {
    "users": limits.MAX_USERS,
    "antennas": limits.MAX_ANTENNAS,
    "elements": limits.MAX_ELEMENTS,
    "tiles": limits.MAX_TILES,
}


class Case(NamedTuple):
    limit: str
    most: int
    way_in: str
    arguments: list[str]


def _assignments(limit: str, count: int) -> list[str]:
    if limit == "users":
        return ["users = [" + "{}," * min(count, 20_000) + "]"]
    return {
        "antennas": [f"base_station.antennas = {count}"],
        "elements": [f"irs = [{{rows = {int(count**0.5) + 1}, columns = {int(count**0.5)}}}]"],
        "tiles": [f"video.tile_rows = {int(count**0.5) + 1}", f"video.tile_columns = {int(count**0.5)}"],
    }[limit]


def _write_channels(stem: Path, limit: str, count: int) -> None:
    users, antennas, elements, tiles = (dict.fromkeys(_LIMITS, 2) | {limit: count}).values()
    shapes = {"direct": (users, antennas), "irs_user": (users, elements), "bs_irs": (elements, antennas)}
    arrays = {name: np.ones((1, *shape), np.complex64) for name, shape in shapes.items()}
    arrays["requests"] = np.ones((1, users, tiles), bool)
    constants = dict.fromkeys((*NUMBERS, "bitrates_mbps"), 1) | {"tile_columns": tiles}
    np.savez(stem.with_suffix(".npz"), **arrays, **constants)  # type: ignore[arg-type]
    with h5py.File(stem.with_suffix(".h5"), "w") as file:
        file.attrs.update(format=FORMAT, version=VERSION)
        file.create_group("problem").attrs.update(constants)
        file["problem"].update(arrays)


def oversized(folder: Path) -> Iterator[Case]:
    """Commands that are just past each limit, and far past it. Their files are written into `folder`."""
    for limit, most in _LIMITS.items():
        case = partial(Case, limit, most)
        stem = folder / limit
        for count in (most + 1, 10**12):
            lines = _assignments(limit, count)
            path = folder / f"{limit}-{count}.toml"
            path.write_text("\n".join(lines), "utf-8")
            yield case("scenario", ["run", str(path)])
            yield case("--set", ["run", *(word for line in lines for word in ("--set", line))])
            if limit != "tiles":
                key = "base_station.antennas" if limit == "antennas" else limit
                yield case("sweep", ["sweep", "arena", f"{key}=4,{count}"])
        most_in_file = limits.MAX_TILES_OF_ALL_PICTURES if limit == "tiles" else most
        _write_channels(stem, limit, most_in_file + 1)
        for suffix in (".h5", ".npz"):
            yield Case(limit, most_in_file, "channels", ["solve", str(stem.with_suffix(suffix))])


def refusals(seed: int, slots: int) -> Rows:
    """The slowest case of each kind, as a whole command."""
    rows: dict[str, dict] = {limit: {"limit": limit} for limit in _LIMITS}
    with tempfile.TemporaryDirectory() as folder:
        for limit, _, way_in, arguments in oversized(Path(folder)):
            taken = seconds(partial(subprocess.run, command_line(*arguments), capture_output=True, cwd=folder))
            rows[limit][f"{way_in}_s"] = max(taken, rows[limit].get(f"{way_in}_s", 0))
    return [{key: row.get(key, "") for key in rows["users"]} for row in rows.values()]

"""Every feature from Python and from the command line, at the usual size and with one thing ten times larger."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import beamroom
from beamroom.benchmarks.solver import Rows, seconds
from beamroom.benchmarks.traces import write_dataset
from beamroom.common import progress
from beamroom.numeric.warm_up import warm_up
from beamroom.papers.studies.catalogue import NAMES
from beamroom.scenario.moving import with_elements, with_users
from beamroom.simulation.frames import compiled_parts
from beamroom.solvers.settings import Settings

SIZES = ("usual", "users", "elements", "tiles", "slots", "dataset")
_ROOM = SIZES[:4]
LIGHT_SIZES = ("usual", "tiles")  # for what would take many minutes with a crowd or a large panel


class Size(NamedTuple):
    room: Path
    slots: int
    traces: Path


class Feature(NamedTuple):
    name: str
    sizes: tuple[str, ...]
    call: Callable[[], object] | None  # None where starting Python is a trifle beside the work
    words: tuple[object, ...]


def command_line(*words: object) -> list[str]:
    return [sys.executable, "-P", "-m", "beamroom_gui", *map(str, words)]


def size_named(name: str, seed: int, folder: Path) -> Size:
    """The arena for 100 slots, and 6 viewers by 30 videos of traces, with `name` ten times larger."""
    scenario = beamroom.edited(beamroom.load_scenario("arena"), {"seed": seed})
    room = folder / "room.toml"
    if name == "users":
        scenario = with_users(scenario, 10 * len(scenario.users))
    elif name == "elements":
        scenario = with_elements(scenario, 10 * scenario.elements)
    elif name == "tiles":
        scenario = beamroom.edited(scenario, {"video.tile_rows": 12, "video.tile_columns": 20, "video.window_ms": 100})
    beamroom.save_scenario(scenario, room)
    write_dataset(folder / "traces", seed, 60 if name == "dataset" else 6)
    return Size(room, 1000 if name == "slots" else 100, folder / "traces")


def _features(size: Size, folder: Path) -> Iterator[Feature]:
    (room, slots, traces) = size
    result = folder / "run.h5"
    every = (*_ROOM, "slots")
    run = ("run", room, "--slots")
    few = slots // 20
    yield Feature("--help", ("usual",), None, ("--help",))
    yield Feature("links", _ROOM, partial(beamroom.links, room), ("links", room))
    yield Feature("run", every, partial(beamroom.run, room, slots, out=result), (*run, slots, "--out", result))
    for solver in ("ao", "grail"):
        call = partial(beamroom.run, room, few, solver=solver)
        yield Feature(f"run {solver}, 5 slots", LIGHT_SIZES, call, (*run, few, "--solver", solver))
    yield Feature("solve", every, partial(beamroom.solve_file, result), ("solve", result))
    yield Feature("score", every, partial(beamroom.score, result), ("score", result))
    for suffix in (".csv", ".mat", ".png", ".html"):
        out = result.with_suffix(suffix)
        yield Feature(
            f"export {suffix}", every, partial(beamroom.export, result, out), ("export", result, "--out", out)
        )
    comparing = partial(beamroom.compare, room, replicates=2, slots=few, out=folder / "from-python")
    words = ("compare", room, "--replicates", 2, "--slots", few, "--out", folder / "from-the-command")
    yield Feature("compare, 3 × 2 × 5 slots", every, comparing, words)
    yield Feature(
        "load traces",
        ("usual", "dataset"),
        lambda: beamroom.run(beamroom.open_scene(room, traces=traces), 1),
        (*run, 1, "--traces", traces),
    )


def _planning(size: Size, folder: Path) -> Iterator[Feature]:
    yield Feature("place", LIGHT_SIZES, None, ("place", size.room))
    yield Feature("decide", ("usual",), None, ("decide", size.room))
    for name in NAMES:
        yield Feature(f"study {name}", ("usual",), None, ("study", name))


def _timed(features: Callable[[Size, Path], Iterator[Feature]], seed: int, _slots: int) -> Rows:
    """Seconds, as "in Python / as a whole command". Python has loaded its libraries and kernels."""
    warm_up(*compiled_parts(Settings("ao"), Settings("grail")))
    rows: dict[str, dict[str, Any]] = {}
    for number, name in enumerate(SIZES):
        with tempfile.TemporaryDirectory() as scratch:
            for feature in features(size_named(name, seed, Path(scratch)), Path(scratch)):
                row = rows.setdefault(feature.name, {"feature": feature.name} | dict.fromkeys(SIZES, ""))
                if name in feature.sizes:
                    progress.report(progress.Progress(number / len(SIZES), f"{feature.name}, {name}"))
                    whole = partial(subprocess.run, command_line(*feature.words), capture_output=True, check=True)
                    with progress.listening(None):
                        row[name] = " / ".join(f"{seconds(work):.2f}" for work in (feature.call, whole) if work)
    return list(rows.values())


features = partial(_timed, _features)
planning = partial(_timed, _planning)

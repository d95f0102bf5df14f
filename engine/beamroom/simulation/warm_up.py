"""Getting the compiled kernels ready: from the cache if they are there, and otherwise in child processes."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path

import numpy as np

from beamroom.channels.physical.model import physical_channels
from beamroom.common import progress
from beamroom.model.evaluate import effective_channel
from beamroom.model.problem import Problem
from beamroom.numeric import cache_files, compiling, torch_library
from beamroom.scenario import validated
from beamroom.simulation.scene import Scene
from beamroom.solvers.relaxation.descent import Descent, Stage
from beamroom.solvers.relaxation.duality import private_beams
from beamroom.solvers.relaxation.finish import finish
from beamroom.solvers.relaxation.slot import Scaled, Slot
from beamroom.solvers.relaxation.starts import begin
from beamroom.solvers.settings import Settings
from beamroom.video.tiles import requested_tiles

COMPILING_NOTE = "Compiling the solver for this computer. It takes up to a minute, once."
_POLL_S = 0.05
_COMPILING, _LOADING = threading.Lock(), threading.Lock()
_loaded: set[str] = set()


def _example(dtype: type) -> Problem:
    ones: np.ndarray = np.ones((2, 2), dtype)
    return Problem(ones + np.eye(2, dtype=dtype), ones, ones, ones == 1, 1, 1e-2, 1e9, 0.01, 1, 10, np.ones(1), 1, 2)


def _use_descent() -> None:
    slot = Slot(Scaled(_example(np.complex64)), np.arange(2))
    Descent(slot, np.ones(2 + len(slot.model.scale), np.float32), True).climb(Stage(1, 1.0, 1.0))


def _use_the_rest() -> None:
    scene = Scene(validated({"irs": [{"rows": 2, "columns": 2}]}))
    poses = scene.poses(0)
    physical_channels(scene.scenario, poses.head_m, scene.facing(poses.gaze_deg), 0)
    requested_tiles(poses.gaze_deg, scene.scenario.video)
    for dtype in (np.complex64, np.complex128):
        problem = _example(dtype)
        slot, phases = Slot(Scaled(problem), np.arange(2)), np.zeros(2)
        channel = effective_channel(problem, phases)
    begin(slot, True)
    private_beams(channel, np.ones(2))
    finish(problem, slot.settle(phases, channel, np.ones((2, 3), complex), np.ones(1), np.ones((2, 1))), "rs", 0)


def _use_alternation() -> None:
    slot = Slot(Scaled(_example(np.complex64)), np.arange(2))
    Descent(slot, np.ones(2 + len(slot.model.scale), np.float32), True).climb(Stage(1, 1.0, 1.0, alternating=True))


def _use_transition() -> None:
    torch_library.preload()
    import_module(
        "beamroom.solvers.policies.policy"
    )  # now, so that no two solving threads import its libraries at once
    from beamroom.solvers.policies.environment import Environment

    environment = Environment([Slot(Scaled(_example(np.complex64)), np.arange(2))], Settings())
    environment.step(environment.start([0]))


_PARTS = {"descent": _use_descent, "rest": _use_the_rest, "alternation": _use_alternation, "policy": _use_transition}


def _marker(part: str) -> Path:
    """It lists the files that the cache had once `part` was compiled."""
    return compiling.cache_folder() / f"{part}.ready"


def _cached_names() -> list[bytes]:
    return [os.fsencode(path.name) for path in cache_files.files_in(compiling.cache_folder())]


def _is_ready(part: str) -> bool:
    try:
        listed = _marker(part).read_bytes().splitlines()
    except FileNotFoundError:
        return False
    return set(listed) <= set(_cached_names())


def _missing(parts: list[str]) -> list[str]:
    return [part for part in parts if not _is_ready(part)]


def _needed(settings: tuple[Settings, ...]) -> list[str]:
    parts = ["descent", "rest"]
    if any(each.solver == "ao" for each in settings):
        parts.append("alternation")
    if any(each.is_policy for each in settings):
        parts.append("policy")
    return parts


@contextmanager
def _holding(lock: "threading.Lock") -> Iterator[None]:
    """As `with lock`, but the wait can be cancelled."""
    while not lock.acquire(timeout=_POLL_S):
        progress.checkpoint()
    try:
        yield
    finally:
        lock.release()


def _compile(parts: list[str]) -> None:
    """Children compile side by side, and leave this process's GIL to the window."""
    environment = os.environ | {"BEAMROOM_CACHE": str(compiling.cache_folder().parent)}
    with ExitStack() as stack:
        children = []
        for part in parts:
            command = [sys.executable, "-P", "-m", __name__, part]
            children.append(stack.enter_context(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)))
            stack.callback(children[-1].kill)
        # Another Beamroom, started earlier, may fill the cache first.
        while _missing(parts) and any(child.poll() is None for child in children):
            progress.checkpoint()
            time.sleep(_POLL_S)


def _load(part: str) -> None:
    """Whatever a child failed to compile is compiled here, where an error can be seen."""
    _PARTS[part]()
    if not _is_ready(part):
        with suppress(OSError):  # a full disk costs only the next start's time
            _marker(part).write_bytes(b"\n".join(_cached_names()))


def is_compiled(*settings: Settings) -> bool:
    return not _missing(_needed(settings))


def compile_for(*settings: Settings) -> None:
    """Fill the cache for these solvers, if it lacks them."""
    if missing := _missing(_needed(settings)):
        progress.report(progress.Progress(0, COMPILING_NOTE, is_last_word=True))
        with _holding(_COMPILING):
            _compile(_missing(missing))  # another thread may have done some meanwhile


def warm_up(*settings: Settings) -> None:
    """Afterwards no solve with `fast`, or with these solvers, pays for compiling or loading.

    Each part is loaded once, by one thread. A thread whose parts are loaded never waits.
    """
    parts = _needed(settings)
    if _loaded.issuperset(parts):
        return
    compile_for(*settings)
    with _holding(_LOADING):
        for part in parts:
            if part not in _loaded:
                _load(part)
                _loaded.add(part)


if __name__ == "__main__":
    _load(sys.argv[1])

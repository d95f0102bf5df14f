"""Getting the compiled kernels ready: from the cache if they are there, and otherwise in child processes."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache

import numpy as np

from beamroom.numeric.compiling import cache_folder
from beamroom.scenario import validated
from beamroom.simulation.frames import build_problem
from beamroom.simulation.scene import Scene
from beamroom.slot.evaluate import effective_channel
from beamroom.slot.problem import Problem
from beamroom.solvers.descent import Descent, Stage
from beamroom.solvers.duality import private_beams
from beamroom.solvers.finish import finish
from beamroom.solvers.slot import Scaled, Slot
from beamroom.solvers.starts import begin

COMPILING_NOTE = "Compiling the solver for this computer. It takes about half a minute, once."


def _example(dtype: type) -> Problem:
    ones: np.ndarray = np.ones((2, 2), dtype)
    return Problem(ones + np.eye(2, dtype=dtype), ones, ones, ones == 1, 1, 1e-2, 1e9, 0.01, 1, 10, np.ones(1), 1, 2)


def _use_descent() -> None:
    slot = Slot(Scaled(_example(np.complex64)), np.arange(2))
    Descent(slot, np.ones(2 + len(slot.model.scale), np.float32), True).climb(Stage(1, 1.0, 1.0))


def _use_the_rest() -> None:
    scene = Scene(validated({"irs": [{"rows": 2, "columns": 2}]}))
    build_problem(scene, 0, scene.poses(0))
    for dtype in (np.complex64, np.complex128):
        problem = _example(dtype)
        slot, phases = Slot(Scaled(problem), np.arange(2)), np.zeros(2)
        channel = effective_channel(problem, phases)
    begin(slot, True)
    private_beams(channel, np.ones(2))
    finish(problem, slot.settle(phases, channel, np.ones((2, 3), complex), np.ones(1), np.ones((2, 1))), "rs", 0)


_PARTS = (_use_descent, _use_the_rest)


def is_compiled() -> bool:
    return (cache_folder() / "ready").exists()


def _compile(checkpoint: Callable[[], None]) -> None:
    """Children compile side by side, and leave this process's GIL to the window."""
    environment = os.environ | {"BEAMROOM_CACHE": str(cache_folder().parent)}
    with ExitStack() as stack:
        children = []
        for part in range(len(_PARTS)):
            command = [sys.executable, "-P", "-m", __name__, str(part)]
            children.append(stack.enter_context(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)))
            stack.callback(children[-1].kill)
        while any(child.poll() is None for child in children):
            checkpoint()
            time.sleep(0.05)


@cache
def _load() -> None:
    """Whatever a child failed to compile is compiled here, where an error can be seen."""
    for part in _PARTS:
        part()
    (cache_folder() / "ready").touch()


def warm_up(checkpoint: Callable[[], None] = lambda: None) -> None:
    """Afterwards no solve pays for compiling or loading. `checkpoint` may raise to stop the wait."""
    if not is_compiled():
        _compile(checkpoint)
    _load()


if __name__ == "__main__":
    _PARTS[int(sys.argv[1])]()

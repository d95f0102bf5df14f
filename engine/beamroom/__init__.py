"""Beamroom's engine: rate splitting and reflecting surfaces for wireless VR. See docs/python.md.

Names load on first use, so that `beamroom --help` and the window start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from beamroom.api import links, open_scene, play, problem_at, run, solve, solve_file
    from beamroom.errors import InputError
    from beamroom.scenario import Scenario, edited, load_scenario, save_scenario
    from beamroom.slot.evaluate import evaluate
    from beamroom.slot.problem import Problem, Solution
    from beamroom.storage.problems import read_problems
    from beamroom.storage.snapshot import load_snapshot
    from beamroom.video.dataset import open_dataset

_MODULES = {
    "api": ("links", "open_scene", "play", "problem_at", "run", "solve", "solve_file"),
    "errors": ("InputError",),
    "scenario": ("Scenario", "edited", "load_scenario", "save_scenario"),
    "slot.evaluate": ("evaluate",),
    "slot.problem": ("Problem", "Solution"),
    "storage.problems": ("read_problems",),
    "storage.snapshot": ("load_snapshot",),
    "video.dataset": ("open_dataset",),
}
__all__ = [
    "InputError",
    "Problem",
    "Scenario",
    "Solution",
    "edited",
    "evaluate",
    "links",
    "load_scenario",
    "load_snapshot",
    "open_dataset",
    "open_scene",
    "play",
    "problem_at",
    "read_problems",
    "run",
    "save_scenario",
    "solve",
    "solve_file",
]


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"beamroom.{module}"), name)
    raise AttributeError(f"module 'beamroom' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

"""Opening a file that has channels but no room, so that the window can replay it."""

from collections.abc import Iterator
from pathlib import Path

from beamroom.channels.stored import StoredModel
from beamroom.common.errors import InputError
from beamroom.io.foreign import has_solution, is_foreign, reading_notes
from beamroom.io.layout import MAX_WHOLE_BYTES, opened
from beamroom.io.problems import count_problems, read_problems
from beamroom.io.snapshot import load_snapshot, read_settings
from beamroom.io.solutions import read_solutions
from beamroom.model.problem import Problem
from beamroom.playback.history import MAX_SLOTS, frames_kept
from beamroom.playback.snapshot import Snapshot
from beamroom.simulation.frames import Frame, conclude, set_up
from beamroom.simulation.scene import StoredScene
from beamroom.solvers.registry import STORED
from beamroom.solvers.settings import Settings


def _bounded(path: Path) -> Iterator[Problem]:
    """A file's problems, or an InputError if they are too many to hold."""
    slots = count_problems(path)
    for problem in read_problems(path):
        if slots > MAX_SLOTS or slots * (problem.irs_user.nbytes + problem.bs_irs.nbytes) > MAX_WHOLE_BYTES:
            limit = f"{MAX_SLOTS:,} slots and {MAX_WHOLE_BYTES / 1e9:g} GB of channels"
            raise InputError(f"{path}: a replay holds at most {limit}; `beamroom solve` takes any number")
        yield problem


def open_result(path: str | Path, most_frames: int | None = None) -> Snapshot:
    """Open any result or problem file. Without a room, its channels are replayed with any solutions that it holds."""
    path = Path(path)
    settings = None
    if not is_foreign(path):
        with opened(path) as file:
            has_room = "scenario" in file
            settings = read_settings(file) if "settings" in file else None
        if has_room:
            return load_snapshot(path, most_frames)
    problems = tuple(_bounded(path))
    scene = StoredScene(StoredModel(path.name, problems), tuple(reading_notes(path)))
    if not has_solution(path):
        return Snapshot(scene, Settings(), [])
    frames: list[Frame] = []
    kept = problems[: most_frames or frames_kept(scene)]
    for slot, (problem, solution) in enumerate(read_solutions(path, kept, len(problems))):
        settings = settings or Settings(path.name + STORED, solution.scheme)  # type: ignore[arg-type]
        frames.append(conclude(problem, set_up(scene, settings, slot)[1], solution)[0])
    return Snapshot(scene, settings or Settings(), frames)

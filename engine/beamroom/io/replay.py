"""Opening a file that has channels but no room, so that the window can replay it."""

from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from beamroom.channels.stored import StoredModel
from beamroom.common.errors import InputError
from beamroom.io.foreign import has_solution, is_foreign, reading_notes
from beamroom.io.layout import MAX_WHOLE_BYTES, opened
from beamroom.io.problems import count_problems, read_problems
from beamroom.io.snapshot import load_snapshot
from beamroom.io.solutions import read_solutions
from beamroom.io.stored_frames import read_settings
from beamroom.model.problem import Problem
from beamroom.model.validation import ARRAYS
from beamroom.playback.history import MAX_SLOTS, first_that_fit
from beamroom.playback.snapshot import Snapshot
from beamroom.simulation.frames import Frame, conclude, set_up
from beamroom.simulation.radios import default_scheme_of
from beamroom.simulation.scene import StoredScene
from beamroom.solvers.registry import STORED
from beamroom.solvers.settings import Settings


def _bounded(path: Path) -> Iterator[Problem]:
    """A file's problems, or an InputError if they are too many to hold."""
    slots = count_problems(path)
    for problem in read_problems(path):
        slot_bytes = sum(getattr(problem, name).nbytes for name in ARRAYS)
        if slots > MAX_SLOTS or slots * slot_bytes > MAX_WHOLE_BYTES:
            limit = f"{MAX_SLOTS:,} slots and {MAX_WHOLE_BYTES / 1e9:g} GB of channels"
            raise InputError(f"{path}: a replay holds at most {limit}; `beamroom solve` takes any number")
        yield problem


def replayed(path: Path, scene: StoredScene, settings: Settings | None) -> Generator[Frame]:
    """A frame for each of the file's solutions, on the scene's channels."""
    problems = scene.model.problems
    for slot, (problem, solution) in enumerate(read_solutions(path, problems, len(problems))):
        settings = settings or Settings(path.name + STORED, solution.scheme)  # type: ignore[arg-type]
        yield conclude(problem, set_up(scene, settings, slot)[1], solution)[0]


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
        return Snapshot(scene, Settings(scheme=default_scheme_of(scene)), [])
    with closing(replayed(path, scene, settings)) as each:
        frames = list(islice(each, most_frames)) if most_frames else first_that_fit(each)
    return Snapshot(scene, frames[0].settings, frames)

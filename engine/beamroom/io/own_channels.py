"""Opening a file that has channels but no room, so that the window can replay it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from beamroom.common.errors import InputError, naming
from beamroom.io.foreign import has_solution, is_foreign, reading_notes
from beamroom.io.layout import MAX_WHOLE_BYTES, opened
from beamroom.io.problems import count_problems, read_problems
from beamroom.io.snapshot import Snapshot, load_snapshot, read_settings
from beamroom.io.solutions import read_solutions
from beamroom.model.problem import Problem
from beamroom.playback.history import MAX_SLOTS, frames_kept
from beamroom.scenario import validated
from beamroom.scenario.moving import with_elements
from beamroom.simulation.frames import Frame, conclude, set_up
from beamroom.simulation.scene import OwnChannels, Scene
from beamroom.solvers.settings import Settings


def sketch(problems: tuple[Problem, ...], name: str, notes: Sequence[str] = ()) -> Scene:
    """A room only to look at, with the users in rows."""
    first = problems[0]
    users, across = len(first.direct), int(np.ceil(len(first.direct) ** 0.5))
    spots = [
        (1 + 8 * (n % across + 0.5) / across, 2 + 7 * (n // across + 0.5) / -(-users // across), 1.7)
        for n in range(users)
    ]
    video = {key: getattr(first, key) for key in ("tile_rows", "tile_columns", "kappa", "tile_s")}
    scenario = validated(
        {
            "notes": " ".join(notes) or None,
            "base_station": {"antennas": first.direct.shape[1]},
            "radio": {
                "model": "paper",
                "power_dbm": float(10 * np.log10(first.power_w) + 30),
                "bandwidth_mhz": first.bandwidth_hz / 1e6,
                "rate_cap": first.rate_cap,
            },
            "video": video | {"bitrates_mbps": first.bitrates_mbps.tolist(), "window_ms": 1e3 * first.window_s},
            "irs": [{}],
            "users": [{"position_m": spot, "zone_m": 0} for spot in spots],
        }
    )
    return Scene(with_elements(scenario, len(first.bs_irs)), channels=OwnChannels(name, problems))


def _bounded(path: Path) -> Iterator[Problem]:
    slots = count_problems(path)
    for problem in read_problems(path):
        if slots > MAX_SLOTS or slots * (problem.irs_user.nbytes + problem.bs_irs.nbytes) > MAX_WHOLE_BYTES:
            limit = f"{MAX_SLOTS:,} slots and {MAX_WHOLE_BYTES / 1e9:g} GB of channels"
            raise InputError(f"{path}: a replay holds at most {limit}; `beamroom solve` takes any number")
        yield problem


def open_result(path: str | Path, most_frames: int | None = None) -> Snapshot:
    """Any result or problem file. Where it has no room, its channels are replayed with whatever solutions it holds."""
    path, settings = Path(path), None
    if not is_foreign(path):
        with opened(path) as file:
            has_room, settings = "scenario" in file, read_settings(file) if "settings" in file else None
        if has_room:
            return load_snapshot(path, most_frames)
    problems = tuple(_bounded(path))
    with naming(path):
        scene = sketch(problems, path.name, reading_notes(path))
    if not has_solution(path):
        return Snapshot(scene, Settings(), [])
    frames: list[Frame] = []
    for slot, (problem, solution) in enumerate(
        read_solutions(path, problems[: most_frames or frames_kept(scene)], len(problems))
    ):
        settings = settings or Settings(f"{path.name} (stored)", solution.scheme)  # type: ignore[arg-type]
        frames.append(conclude(problem, set_up(scene, settings, slot)[1], solution)[0])
    return Snapshot(scene, settings or Settings(), frames)

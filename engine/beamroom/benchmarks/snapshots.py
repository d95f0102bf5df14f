"""Saving, opening and exporting a snapshot of the arena."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from beamroom.api import slots as api
from beamroom.api.exporting import SUFFIXES, export
from beamroom.benchmarks.solver import seconds
from beamroom.io.snapshot import load_snapshot, save_snapshot
from beamroom.playback.snapshot import Snapshot
from beamroom.simulation.frames import Frame
from beamroom.solvers.settings import Settings


def snapshots(seed: int, slots: int) -> list[dict[str, Any]]:
    """Each time is also given over that of solving the same slots."""
    scene = api.open_scene("arena", {"seed": seed})
    frames = list[Frame]()
    rows = []
    solving = seconds(lambda: frames.extend(api.play(scene, 25 * slots)))
    snapshot = Snapshot.of(Snapshot(scene, Settings(), frames).history(), 0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "snapshot.h5")
        steps = {
            "save": (path, partial(save_snapshot, snapshot, path)),
            "open": (path, lambda: load_snapshot(path).history()),
        }
        steps |= {
            f"export {end}": (path.with_suffix(end), partial(export, path, path.with_suffix(end))) for end in SUFFIXES
        }
        for name, (file, work) in steps.items():
            taken = seconds(work)  # type: ignore[arg-type]
            rows.append(
                {
                    "step": name,
                    "slots": len(frames),
                    "seconds": taken,
                    "over_solving": taken / solving,
                    "mb": file.stat().st_size / 1e6,
                }
            )
    return rows

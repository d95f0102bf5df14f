"""`beamroom bench playback`: the window's memory over half an hour."""

import math
import time
from functools import partial
from typing import TYPE_CHECKING, Any

from beamroom_gui.benchmarks.child import in_a_window, run_until, serve

if TYPE_CHECKING:
    from beamroom_gui.app.window import MainWindow


def measure(seed: int, slots: int) -> list[dict[str, Any]]:
    return in_a_window(__name__, slots, "--set", f"seed={seed}")


def _measure(window: MainWindow, slots: int) -> list[dict[str, Any]]:
    """A row for each lap of the timeline. Each has a new seed, so that no slot is replayed from memory."""
    import psutil

    from beamroom.scenario import edited

    session = window.session
    rows: list[dict[str, Any]] = []
    started = time.perf_counter()
    session.playback.clock.looping = False
    for _ in range(math.ceil(slots / session.playback.slots)):
        session.document.edit("New seed", partial(edited, changes={"seed": session.document.scenario.seed + 1}))
        session.playback.set_playing(True)
        run_until(lambda: not session.playback.playing, 250)
        mb = psutil.Process().memory_info().rss / 1e6
        minutes = (time.perf_counter() - started) / 60
        rows.append({"minutes": minutes, "solved": len(session.playback.history.frames), "resident_mb": mb})
        rows[-1]["over_first_lap"] = mb / rows[0]["resident_mb"]
    return rows


if __name__ == "__main__":
    serve(_measure)

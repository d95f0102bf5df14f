"""`beamroom bench actions`: how long each action takes in the window, and the longest that it holds the GUI thread."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from beamroom.common import progress
from beamroom.simulation.frames import compiled_parts
from beamroom_gui.benchmarks.child import in_a_window, run_for, run_until, serve

if TYPE_CHECKING:
    from beamroom_gui.app.window import MainWindow

Action = tuple[str, Callable[[], object], Callable[[], object]]  # a name, how to start it, and when it is done
_TOOLS = ("compare", "decide", "train", "powered-irs", "edge-caching", "digital-twin")
_AFTERMATH_S = 0.15


def measure(seed: int, slots: int) -> list[dict[str, Any]]:
    """Milliseconds, as "until the answer is on screen / the longest hold". Each action is done for the first time."""
    import beamroom
    from beamroom.benchmarks.whole_commands import SIZES, size_named
    from beamroom.numeric.warm_up import warm_up
    from beamroom.solvers.settings import Settings

    warm_up(*compiled_parts(Settings("ao"), Settings("grail")))
    rows: dict[str, dict[str, str]] = {}
    for number, name in enumerate(SIZES):
        progress.report(progress.Progress(number / len(SIZES), name))
        with tempfile.TemporaryDirectory() as folder, progress.listening(None):
            room, count, traces = size_named(name, seed, Path(folder))
            beamroom.run(room, count, out=Path(folder, "run.h5"))
            given = {"folder": folder, "traces": str(traces), "size": name}
            for action, (taken, held) in in_a_window(__name__, given, str(room), "--paused").items():
                row = rows.setdefault(action, {"action": action} | dict.fromkeys(SIZES, ""))
                row[name] = f"{1e3 * taken:.0f} / {1e3 * held:.0f}"
    return list(rows.values())


def _at_once() -> bool:
    return True


def _editing(window: MainWindow) -> Iterator[Action]:
    from beamroom.scenario import edited
    from beamroom_gui.views.planning.floor_maps import MapChoice

    session = window.session
    actions = window.menus.actions
    yield "type a value", lambda: session.document.edit("", partial(edited, changes={"radio.power_dbm": 29})), _at_once
    yield "undo", actions["undo"].trigger, _at_once
    yield "add an obstacle", actions["add_obstacles"].trigger, _at_once
    yield "seek", partial(session.playback.seek, 50), _at_once
    yield "change the theme", actions["light"].trigger, _at_once
    yield "floor map, first pass", partial(window.maps.choose, MapChoice("snr")), lambda: window.maps.shown
    window.maps.choose(None)
    yield "set against unicast", actions["against_unicast"].trigger, lambda: window.overlay.now
    window.overlay.set_mode("none")


def _searching(window: MainWindow) -> Iterator[Action]:
    yield "placement, first picture", window.menus.actions["place_irs"].trigger, lambda: window.placing.found
    yield "cancel it", window.placing.dismiss, _at_once
    for solver in ("ao", "grail"):
        yield f"choose {solver}", partial(window.solvers.use, solver), _at_once
    yield "show convergence", partial(window.tabs.setCurrentWidget, window.convergence), lambda: window.convergence.view
    window.solvers.use("fast")


def _keeping(window: MainWindow, folder: Path) -> Iterator[Action]:
    window.session.document.saved_as(folder / "room.toml")
    yield "open a result", partial(window.files.open, str(folder / "run.h5")), _at_once
    yield "save a snapshot", partial(window.snapshots.save, folder / "snapshot.h5"), _at_once
    for name, file in (("data", "data.mat"), ("room", "room.png"), ("plots", "plots.pdf")):
        yield f"export {file}", partial(window.exports.export, name, folder / file), lambda: not window.exports.running


def _actions(window: MainWindow, folder: str, traces: str, size: str) -> Iterator[Action]:
    from beamroom.benchmarks.whole_commands import LIGHT_SIZES

    if size not in ("slots", "dataset"):
        yield from _editing(window)
    if size in LIGHT_SIZES:
        yield from _searching(window)
    if size != "dataset":
        yield from _keeping(window, Path(folder))
    if size in ("usual", "dataset"):
        yield "open a dataset", partial(window.datasets.open, Path(traces)), _at_once
        yield "show its videos", partial(window.tabs.setCurrentWidget, window.audience), _at_once
    if size == "usual":
        for name in _TOOLS:
            yield f"open {name}", partial(window.tools.show, name), partial(window.tools.is_open, name)
            window.tools.windows[name].close()


def _measure(window: MainWindow, given: dict[str, str]) -> dict[str, tuple[float, float]]:
    def settled() -> bool:
        return (
            window.session.solving.settled
            and window.drawn_frame is window.session.playback.frame
            and not window.file_work.busy
        )

    def timed(start: Callable[[], object], done: Callable[[], object]) -> tuple[float, float]:
        beats = [time.perf_counter()]
        drawn_at = 0.0
        start()

        def beat() -> bool:
            """Whether to stop. That is a little after the answer, since painting it may hold the thread."""
            nonlocal drawn_at
            beats.append(time.perf_counter())
            if not drawn_at and done() and settled():
                drawn_at = beats[-1]
            return 0 < drawn_at < beats[-1] - _AFTERMATH_S

        run_until(beat)
        return drawn_at - beats[0], max(later - earlier for earlier, later in pairwise(beats))

    run_until(settled)
    run_for(0.5)
    return {name: timed(start, done) for name, start, done in _actions(window, **given)}


if __name__ == "__main__":
    serve(_measure)

"""`beamroom bench window`: the first frame, playback, drags made with mouse events, and a floor map."""

import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from beamroom.common import progress
from beamroom.common.errors import InputError
from beamroom_gui.benchmarks.child import in_a_window, run_for, run_until, serve

if TYPE_CHECKING:
    from beamroom.scenario.items import Item
    from beamroom_gui.app.window import MainWindow

_MOUSE_MS = 8
_SECONDS = 4.0
_PLAN_WALLS = (50, 500, 2000)


def measure(seed: int, slots: int) -> list[dict[str, Any]]:
    """In the usual room, and then in synthetic plans of ever more walls."""
    from beamroom.benchmarks.plans import office_plan
    from beamroom.scenario import save_scenario

    rows = in_a_window(__name__, time.time(), "--set", f"seed={seed}")
    with tempfile.TemporaryDirectory() as folder:
        for number, walls in enumerate(_PLAN_WALLS, 1):
            progress.report(progress.Progress(number / (len(_PLAN_WALLS) + 1), f"{walls:,} walls"))
            plan = Path(folder, f"{walls}.toml")
            save_scenario(office_plan(walls, seed), plan)
            rows += in_a_window(__name__, time.time(), str(plan), "--set", f"seed={seed}")
    return rows


def _canvas(window: MainWindow) -> Any:
    if window.room.camera.flat:
        raise InputError("this benchmark times the 3D room, and the display has no OpenGL")
    return window.room.canvas


def _playback(window: MainWindow) -> float:
    session = window.session
    shown: dict[int, float] = {}
    watch = _canvas(window).frameSwapped.connect(lambda: shown.setdefault(session.playback.slot, time.perf_counter()))
    session.playback.set_playing(True)
    run_for(_SECONDS)
    _canvas(window).disconnect(watch)
    times = list(shown.values())[1:]  # the first slot was up before the watch began
    return (len(times) - 1) / (times[-1] - times[0]) if len(times) > 1 else 0.0


def _drag(window: MainWindow, item: Item, playing: bool) -> dict[str, float]:
    """Latency runs from a mouse event to the first picture on screen with numbers for that position or a later one."""
    import numpy as np
    from PySide6.QtCore import QEvent, QPointF, Qt, QTimer
    from PySide6.QtGui import QMouseEvent
    from PySide6.QtWidgets import QApplication

    session = window.session
    canvas = _canvas(window)
    left = Qt.MouseButton.LeftButton
    session.playback.set_playing(playing)
    origin = window.room.pixel_of(item)
    began = time.perf_counter()
    waiting: list[tuple[object, float]] = []
    delays: list[float] = []
    swaps = []
    drawn = [session.playback.frame]
    reports = [began]

    def send(kind: QEvent.Type) -> None:
        turn = 3 * (time.perf_counter() - began)
        point = QPointF(*(origin + np.array([50 * np.sin(turn), 12 * (1 - np.cos(turn))])))
        button = Qt.MouseButton.NoButton if kind == QEvent.Type.MouseMove else left
        QApplication.sendEvent(canvas, QMouseEvent(kind, point, point, button, left, Qt.KeyboardModifier.NoModifier))
        # A real mouse keeps reporting while the window is busy, and those reports wait too.
        while reports[-1] + _MOUSE_MS / 1e3 <= time.perf_counter():
            reports.append(reports[-1] + _MOUSE_MS / 1e3)
            waiting.append((session.document.scene, reports[-1]))

    def swapped() -> None:
        swaps.append(time.perf_counter())
        frame = window.drawn_frame
        if frame and frame is not drawn[-1] and frame.preview:
            drawn.append(frame)
            answered = max((i for i, (scene, _) in enumerate(waiting) if scene is frame.scene), default=-1) + 1
            delays.extend(swaps[-1] - sent for _, sent in waiting[:answered])
            del waiting[:answered]

    send(QEvent.Type.MouseButtonPress)
    mouse = QTimer(interval=_MOUSE_MS, timerType=Qt.TimerType.PreciseTimer)
    mouse.timeout.connect(lambda: send(QEvent.Type.MouseMove))
    watch = canvas.frameSwapped.connect(swapped)
    mouse.start()
    run_for(_SECONDS)
    mouse.stop()
    canvas.disconnect(watch)
    send(QEvent.Type.MouseButtonRelease)
    session.document.undo()
    median, slow = 1e3 * np.percentile(delays or [_SECONDS], (50, 95))
    return {"frames_per_s": len(swaps) / _SECONDS, "preview_ms": median, "preview_p95_ms": slow}


def _first_map_ms(window: MainWindow) -> float:
    """The time from choosing a floor map until its first pass is on screen."""
    from beamroom_gui.views.planning.floor_maps import MapChoice

    window.session.playback.set_playing(False)
    run_until(lambda: window.session.solving.settled)
    swaps: list[float] = []

    def swapped() -> None:
        if window.room.sight.heat:
            swaps.append(time.perf_counter())

    watch = _canvas(window).frameSwapped.connect(swapped)
    began = time.perf_counter()
    window.maps.choose(MapChoice("snr"))
    run_until(lambda: swaps)
    _canvas(window).disconnect(watch)
    window.maps.choose(None)
    return 1e3 * (swaps[0] - began)


def _measure(window: MainWindow, launched: float) -> list[dict[str, Any]]:
    from beamroom.scenario.items import Item

    firsts: dict[bool, float] = {}
    watch = _canvas(window).frameSwapped.connect(lambda: firsts.setdefault(bool(window.drawn_frame), time.time()))
    run_until(lambda: True in firsts, 20)
    _canvas(window).disconnect(watch)
    report: dict[str, Any] = {"first_frame_s": firsts[True] - launched, "slots_per_s": _playback(window)}
    drags = {"user, paused": (Item("users", 0), False), "user, playing": (Item("users", 0), True)}
    drags["station, playing"] = (Item("base_station"), True)
    scenario = window.session.document.scenario
    if scenario.irs:
        drags["panel, playing"] = (Item("irs", 0), True)
    report["first_map_ms"] = _first_map_ms(window)
    report["window"] = f"{window.width()}x{window.height()}"

    def row(name: str, item: Item, playing: bool) -> dict[str, Any]:
        return {"partitions": len(scenario.partitions), "dragging": name} | _drag(window, item, playing) | report

    rows = [row(name, *how) for name, how in drags.items()]
    window.headset.show(True)
    run_until(lambda: window.headset.panes or window.headset.problem)
    report["slots_per_s"] = _playback(window)
    return [*rows, row("user, playing, headset view", Item("users", 0), True)]


if __name__ == "__main__":
    serve(_measure)

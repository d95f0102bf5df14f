"""A benchmark runs in a child that starts as `beamroom` does, with the measurements in place of the event loop."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from beamroom_gui.app.window import MainWindow


def in_a_window(module: str, given: Any, *arguments: str) -> Any:
    """What `module` passes to `serve` returns. The user's snapshots and preferences are left alone."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-P", "-m", module, json.dumps(given), *arguments]
        environment = os.environ | {"BEAMROOM_DATA": folder}
        child = subprocess.run(command, stdout=subprocess.PIPE, text=True, env=environment, check=False)
    if child.returncode:
        sys.exit(child.returncode)
    return json.loads(child.stdout)


def serve(measure: Callable[[MainWindow, Any], Any]) -> None:
    from PySide6.QtWidgets import QApplication

    from beamroom_gui.launcher import main

    def run() -> int:
        from beamroom_gui.app.window import MainWindow

        window = next(widget for widget in QApplication.topLevelWidgets() if isinstance(widget, MainWindow))
        print(json.dumps(measure(window, json.loads(sys.argv[1]))))
        return 0

    QApplication.exec = run  # type: ignore[method-assign]
    main(["window", *sys.argv[2:]])


def run_for(seconds: float) -> None:
    deadline = time.perf_counter() + seconds
    run_until(lambda: time.perf_counter() >= deadline, max(round(1e3 * min(seconds, 0.25)), 1))


def run_until(finished: Callable[[], object], every_ms: int = 2) -> None:
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    loop = QEventLoop()
    timer = QTimer(interval=every_ms, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: loop.quit() if finished() else None)
    timer.start()
    loop.exec()
    timer.stop()

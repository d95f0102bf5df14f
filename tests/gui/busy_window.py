"""Opens the window as `beamroom` does, starts long work, says "busy" once it is under way, and closes when told."""

import faulthandler
import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from beamroom.solvers.policies.recipe import recipe_from
from beamroom_gui.app.window import MainWindow
from beamroom_gui.launcher import main


def wait_until(condition):
    while not condition():
        QTest.qWait(20)


def work_and_close(work):
    window = next(widget for widget in QApplication.topLevelWidgets() if isinstance(widget, MainWindow))
    wait_until(lambda: window.session.solving.settled)
    if work == "solve":
        window.solvers.use("ao-sdr")
        wait_until(
            lambda: window.session.solving.progress and "feasible start" in window.session.solving.progress.doing
        )
    else:
        name = {"sweep": "compare"}.get(work, work)
        window.tools.show(name)
        wait_until(lambda: window.tools.is_open(name))
        tool = window.tools.windows[name]
        if work == "sweep":
            tool.store = Path("runs")  # so that no earlier test's runs count as done
            tool.key.setCurrentText("radio.power_dbm")
            tool.values.setText("0:40:5")
        else:
            small = partial(recipe_from, epochs=6, slots=2, held_out=1, demonstrations=1)
            sys.modules[tool.__module__].recipe_from = small  # so that its first check comes soon
        tool.start()
        wait_until(lambda: tool.results and tool.results.figures if work == "sweep" else tool.curve)
    print("busy", flush=True)
    sys.stdin.readline()
    window.close()


if __name__ == "__main__":
    faulthandler.dump_traceback_later(300, exit=True)  # so that work which never starts fails the test
    run = QApplication.exec
    QApplication.exec = lambda: QTimer.singleShot(0, lambda: work_and_close(sys.argv[1])) or run()
    main(["paper", "--paused"])

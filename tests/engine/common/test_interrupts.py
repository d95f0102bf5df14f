import json
import signal
import sys
import threading
import weakref
from contextlib import suppress

import pytest

from beamroom import run, score
from beamroom.common import interrupts, progress
from beamroom.simulation.summary import Summary


class Doomed:
    def __init__(self, stop):
        self.stop = stop

    def __del__(self):
        signal.raise_signal(self.stop)


def in_a_finaliser(stop=signal.SIGINT):
    Doomed(stop)


def in_a_weakref_callback():
    target = set()
    reference = weakref.ref(target, lambda _: signal.raise_signal(signal.SIGINT))
    del target
    assert reference() is None


def in_a_careless_library():
    with suppress(BaseException):
        signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize("lose", [in_a_finaliser, in_a_weakref_callback, in_a_careless_library])
def test_a_lost_interruption_is_raised_once_at_the_main_threads_next_checkpoint(lose):
    hook = sys.unraisablehook
    with interrupts.remembered():
        lose()
        other = threading.Thread(target=progress.checkpoint)
        other.start()
        other.join()
        with pytest.raises(KeyboardInterrupt):
            progress.checkpoint()
        progress.checkpoint()
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert sys.unraisablehook is hook


def test_clean_up_is_not_interrupted_again():
    steps = []

    def work():
        try:
            signal.raise_signal(signal.SIGINT)
        finally:
            progress.checkpoint()
            steps.append("cleaned up")

    with pytest.raises(KeyboardInterrupt), interrupts.remembered():
        work()
    assert steps == ["cleaned up"]
    progress.checkpoint()


def interrupt_the_third_slot(monkeypatch, interrupt):
    add = Summary.add
    slots = []

    def add_and_interrupt(*arguments):
        add(*arguments)
        slots.append(None)
        if len(slots) == 3:
            interrupt()

    monkeypatch.setattr(Summary, "add", add_and_interrupt)


def test_a_slot_is_kept_whole(monkeypatch, tmp_path):
    interrupt_the_third_slot(monkeypatch, lambda: signal.raise_signal(signal.SIGINT))
    report = run("paper", 9, out=tmp_path / "run.h5")
    assert report["interrupted"]
    assert report["slots"] == score(tmp_path / "run.h5")["slots"] == 3


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_command_stops_at_a_signal_that_python_dropped(monkeypatch, tmp_path, capsys, stop):
    from beamroom_gui.launcher import main

    report = progress.report

    def lose_and_report(news):
        if news.doing == "3 of 9 slots":
            in_a_finaliser(stop)
        report(news)

    monkeypatch.setattr(progress, "report", lose_and_report)
    with pytest.raises(SystemExit, match="130"):
        main(["run", "paper", "--slots=9", f"--out={tmp_path / 'run.h5'}", "--json"])
    assert json.loads(capsys.readouterr().out)["slots"] == score(tmp_path / "run.h5")["slots"] == 3

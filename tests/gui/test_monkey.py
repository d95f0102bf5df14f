"""BEAMROOM_MONKEY=ACTIONS:SEED sets a longer run."""

import faulthandler
import logging
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from monkey import Monkey

ACTIONS, SEED = map(int, os.environ.get("BEAMROOM_MONKEY", "200:0").split(":"))
STALL_S = 300  # longer than the monkey's own waits within one action


@pytest.fixture
def watchdog(capfd, tmp_path):
    """Call it before each action. A crash or a stall prints every thread's stack, and ends the tests.

    The actions so far are then in actions.txt, in the test's temporary folder.
    """
    with capfd.disabled():
        terminal = os.dup(2)
    if not faulthandler.is_enabled():  # pytest enables it, unless told not to
        faulthandler.enable(os.dup(terminal))

    def watch(action):
        print(action, file=actions, flush=True)
        faulthandler.dump_traceback_later(STALL_S, file=terminal, exit=True)

    with (tmp_path / "actions.txt").open("w") as actions:
        yield watch
    faulthandler.cancel_dump_traceback_later()
    os.close(terminal)


@pytest.mark.slow
def test_a_monkey_neither_breaks_the_window_nor_is_shown_a_stale_number(
    watchdog, user, dataset, tmp_path, monkeypatch, caplog
):
    (folder := tmp_path / "files").mkdir()
    monkeypatch.chdir(folder)
    monkey = Monkey(user, SEED, folder, dataset, monkeypatch)
    try:
        monkey.run(ACTIONS, watchdog)
    finally:
        print(f"{len(monkey.log)} actions, and {monkey.checked} checks against a fresh solve. The last were:")
        print(*monkey.log[-30:], sep="\n")
    assert monkey.checked
    assert not [record.getMessage() for record in caplog.get_records("call") if record.levelno >= logging.ERROR]


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
@pytest.mark.parametrize(
    ("work", "ending"), [("solve", "close"), ("sweep", "close"), ("train", "close"), ("sweep", "kill")]
)
def test_ending_in_the_middle_of_work_leaves_no_process(work, ending, tmp_path):
    command = [sys.executable, str(Path(__file__).with_name("busy_window.py")), work]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as window:
        assert window.stdout.readline() == "busy\n", window.stderr.read()
        workers = psutil.Process(window.pid).children(recursive=True)
        assert workers
        if ending == "kill":
            window.kill()
        complaints = window.communicate("close\n", timeout=60)[1]
    assert ending == "kill" or (window.returncode, complaints) == (0, "")
    deadline = time.monotonic() + 30
    while any(map(alive, workers)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not list(filter(alive, workers))

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

if "PYTEST_XDIST_WORKER" in os.environ:  # each core has a worker already, so a library's own threads would only spin
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ.setdefault("LP_NUM_THREADS", "0")  # of Mesa's software renderer


def pytest_configure(config):
    """On Linux the window's tests get a virtual screen, where no desktop's pointer or focus disturbs them."""
    if sys.platform != "linux" or not shutil.which("Xvfb"):
        return
    # With -terminate the server ends when its last client does, so the client here is held until Python exits.
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-terminate"]
    config.xvfb = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    with config.xvfb.stdout as announcement:
        os.environ.update(DISPLAY=f":{announcement.readline().strip()}", QT_QPA_PLATFORM="xcb")
    os.environ.pop("WAYLAND_DISPLAY", None)
    ctypes.CDLL("libX11.so.6").XOpenDisplay(None)


@pytest.fixture(scope="session", autouse=True)
def compiled_kernels():
    from beamroom.numeric.warm_up import warm_up
    from beamroom.simulation.frames import compiled_parts
    from beamroom.solvers.settings import Settings

    warm_up(*compiled_parts(Settings(), Settings("ao"), Settings("grail")))


@pytest.fixture(scope="session", autouse=True)
def children_hear_ctrl_c():
    """A shell's background job ignores SIGINT, and so would the commands that tests interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("BEAMROOM_DATA", str(tmp_path_factory.mktemp("data")))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("home")))  # which has the bin


@pytest.fixture(autouse=True)
def no_leaked_threads():
    yield
    assert not [thread.name for thread in threading.enumerate() if thread.name.startswith("beamroom")]


@pytest.fixture(scope="session")
def datasets():
    if not os.environ.get("BEAMROOM_DATASETS"):
        pytest.skip("BEAMROOM_DATASETS does not point at the real head traces")
    return Path(os.environ["BEAMROOM_DATASETS"])


@pytest.fixture
def command(capsys):
    """Run `beamroom ...` in this process, and return its exit status, standard output and standard error."""
    from beamroom_gui.launcher import main

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        return (ending.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def in_this_process(monkeypatch):
    """Do a job's tasks here, since each worker would take seconds to start. Gives the list of those done."""
    from beamroom.common import jobs

    done = []

    def run_job(work, tasks, *_, **__):
        for task in tasks:
            done.append(task)
            yield task, jobs._call(work, task)

    monkeypatch.setattr(jobs, "run_job", run_job)
    return done


@pytest.fixture
def brief_searches(monkeypatch):
    """Placement with every stage of the search, but a draw or two in each."""
    from beamroom.planning import placement

    brief = placement.SearchEffort(map_draws=1, heats=((2, 1), (1, 1)), fresh_draws=3)
    monkeypatch.setattr(placement.search, "__defaults__", (brief, None))
    monkeypatch.setattr("beamroom.planning.decision.QUICK", brief._replace(fresh_draws=0))


@pytest.fixture
def dataset(tmp_path):
    """A synthetic folder in nasrabadi2019's layout: three viewers of videos 2 and 10, who turn at steady speeds."""
    from support import write_nasrabadi

    for viewer, speed in (("AAA", 10), ("BBB", -20), ("CCC", 45)):
        for video, latitude in ((2, 5), (10, -30)):
            write_nasrabadi(tmp_path / "set" / "Traces" / viewer / f"{viewer}_{video}.csv", speed, latitude)
    return tmp_path / "set"

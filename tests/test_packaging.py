import importlib.util
import multiprocessing.spawn
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from unittest.mock import Mock

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = {
    "beamroom": "engine/beamroom",
    "beamroom_gui": "gui/beamroom_gui",
    "beamroom_assets": "assets",
    "beamroom_models": "trained_models",
}


def script(name):
    spec = importlib.util.spec_from_file_location(name, ROOT / "packaging" / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_the_wheel_holds_every_module_scenario_icon_and_model(tmp_path):
    source = tmp_path / "source"
    for folder in PACKAGES.values():
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    wanted = {
        f"{package}/{path.relative_to(source / folder).as_posix()}"
        for package, folder in PACKAGES.items()
        for path in (source / folder).rglob("*.*")
    }
    build = "from setuptools.build_meta import build_wheel; build_wheel('.')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == wanted


@pytest.mark.parametrize("system", [("linux", "x86_64"), ("win32", "amd64"), ("darwin", "arm64", 14)])
def test_set_up_goes_ahead_where_there_are_wheels(system):
    bootstrap = script("bootstrap")
    assert bootstrap.obstacle(bootstrap.System(*system)) == ""


def test_set_up_under_another_python_finds_the_wanted_one_or_names_it(tmp_path, monkeypatch):
    bootstrap = script("bootstrap")
    monkeypatch.setattr(bootstrap, "WANTED_PYTHON", "3.99")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SystemExit, match=r"needs Python 3\.99"):
        bootstrap.main(["setup"])
    (tmp_path / "python3.99").touch(mode=0o755)
    assert bootstrap.wanted_python() == str(tmp_path / "python3.99")


@pytest.mark.parametrize(
    ("system", "needed"),
    [
        (("darwin", "x86_64", 15), "none for Intel Macs"),
        (("darwin", "arm64", 13), "macOS 14 or later"),
        (("win32", "arm64"), "Python built for x64"),
    ],
)
def test_set_up_stops_before_installing_where_there_is_no_wheel(system, needed, monkeypatch):
    bootstrap = script("bootstrap")
    monkeypatch.setattr(bootstrap, "this_system", lambda: bootstrap.System(*system))
    monkeypatch.setattr(bootstrap, "subprocess", None)
    with pytest.raises(SystemExit, match=needed):
        bootstrap.main(["setup"])


def test_only_the_word_after_test_asks_for_the_quick_set():
    to_run = script("bootstrap").module_and_arguments
    whole = to_run(["test"])
    assert whole[:3] == ["pytest", "-n", "auto"]
    assert to_run(["test", "quick", "-x"]) == [*whole, "-m", "not slow", "-x"]
    assert to_run(["test", "-k", "quick"]) == [*whole, "-k", "quick"]
    assert to_run(["run", "quick"]) == ["beamroom_gui", "run", "quick"]


@pytest.fixture
def frozen(monkeypatch):
    """Give the frozen app's entry a command line."""

    def start(*arguments):
        monkeypatch.setattr(sys, "argv", ["beamroom.exe", *arguments])
        script("frozen_main").dispatch()

    return start


def test_the_frozen_app_hands_a_windows_worker_to_loky(frozen, monkeypatch):
    worker = Mock()
    monkeypatch.setitem(sys.modules, "loky.backend.popen_loky_win32", worker)  # it imports only on Windows
    frozen("--multiprocessing-fork", "612")
    worker.main.assert_called_once_with(pipe_handle=612, parent_pid=os.getppid())


def test_the_frozen_app_hands_a_standard_worker_to_multiprocessing(frozen, monkeypatch):
    spawn_main = Mock()
    monkeypatch.setattr("multiprocessing.freeze_support", multiprocessing.spawn.freeze_support)  # as PyInstaller does
    monkeypatch.setattr("multiprocessing.spawn.spawn_main", spawn_main)
    with pytest.raises(SystemExit):
        frozen("--multiprocessing-fork", "parent_pid=40", "pipe_handle=612")
    spawn_main.assert_called_once_with(parent_pid=40, pipe_handle=612)


@pytest.mark.parametrize("flags", [[], ["-B", "-S", "-I"], ["-O", "-X", "utf8", "-Wignore"]])
def test_the_frozen_app_runs_the_resource_tracker(frozen, flags, monkeypatch):
    tracker = Mock()
    monkeypatch.setattr("loky.backend.resource_tracker.main", tracker)
    frozen(*flags, "-c", "from loky.backend.resource_tracker import main; main(7, False)")
    tracker.assert_called_once_with(7, False)


@pytest.mark.parametrize(
    "line",
    [
        "-m loky.backend.popen_loky_posix --process-name LokyProcess-1 --pipe 9",
        "-P -m beamroom.numeric.warm_up descent",
    ],
)
def test_the_frozen_app_runs_a_module(frozen, line, monkeypatch):
    run_module = Mock()
    monkeypatch.setattr("runpy.run_module", run_module)
    frozen(*line.split())
    module, *arguments = line.partition("-m ")[2].split()
    run_module.assert_called_once_with(module, run_name="__main__", alter_sys=True)
    assert sys.argv[1:] == arguments


def test_the_frozen_app_is_otherwise_the_command(frozen, capsys):
    frozen("--version")
    assert capsys.readouterr().out.startswith("beamroom ")

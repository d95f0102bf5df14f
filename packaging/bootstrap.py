#!/usr/bin/env python3
"""Set Beamroom up in .venv, with Qt's system libraries, and then run it. Needs only Python 3.14.

python3 packaging/bootstrap.py                      open the window
python3 packaging/bootstrap.py test [ARGS]          run the tests, on all cores; ARGS are pytest's
python3 packaging/bootstrap.py test quick [ARGS]    the same, without the slow ones
python3 packaging/bootstrap.py setup                only set up
python3 packaging/bootstrap.py ARGS                 any other `beamroom` command line
"""

import ctypes
import hashlib
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
WANTED_PYTHON = (ROOT / ".python-version").read_text().strip()

# What Qt and VTK load on Linux, and the Debian or Ubuntu package that has it.
LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libGLX_mesa.so.0": "libglx-mesa0",
    "libOpenGL.so.0": "libopengl0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


class System(NamedTuple):
    """What decides which wheels there are."""

    platform: str
    machine: str
    macos: int = 0


def this_system() -> System:
    macos = int(platform.mac_ver()[0].partition(".")[0] or 0)
    # On Windows, platform.machine() gives the processor's kind, though an x64 Python runs on Arm too.
    machine = sysconfig.get_platform().rpartition("-")[2] if os.name == "nt" else platform.machine()
    return System(sys.platform, machine, macos)


def obstacle(system: System) -> str:
    """Why the libraries cannot be installed on this system, and what is needed. Empty if they can be."""
    if system.platform == "darwin" and system.machine != "arm64":
        return (
            "Beamroom needs a recent torch, and there is none for Intel Macs. "
            "On Apple silicon, run this with a Python built for arm64."
        )
    if system.platform == "darwin" and system.macos < 14:
        return "Beamroom needs macOS 14 or later, as torch does."
    if system.platform == "win32" and system.machine != "amd64":
        return "On Windows, torch and VTK need a Python built for x64. Run this with one."
    return ""


def wanted_python() -> "str | None":
    """The Python for which every library has a wheel: this one, or one on the PATH."""
    if sysconfig.get_python_version() == WANTED_PYTHON:
        return sys.executable
    return shutil.which(f"python{WANTED_PYTHON}")


def python_in(venv: Path) -> Path:
    return venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing_packages(testing: bool) -> "list[str]":
    present = {package: loads(library) for library, package in LIBRARIES.items()}
    present["libgl1-mesa-dri"] = any(any(Path("/usr").glob(f"lib*/{d}dri/*_dri.so")) for d in ("", "*/"))
    present["fonts-dejavu-core"] = any(Path("/usr/share/fonts").rglob("*.[ot]tf"))
    present["python3-venv"] = python_in(VENV).exists() or importlib.util.find_spec("ensurepip") is not None
    present["xvfb"] = not testing or bool(shutil.which("Xvfb"))
    return [package for package, found in present.items() if not found]


def call(*command: "str | Path") -> None:
    words = [str(word) for word in command]
    print("+", " ".join(words), file=sys.stderr, flush=True)
    if subprocess.run(words, stdout=sys.stderr, check=False).returncode:
        sys.exit("Set-up stopped because that command failed. Fix what it reports, and run this again.")


def install_system_packages(testing: bool) -> None:
    packages = missing_packages(testing) if sys.platform == "linux" else []
    if not packages:
        return
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    if not all(map(shutil.which, ["apt-get", *as_root])):
        print(
            f"The window needs these packages (Debian's names); please install them: {' '.join(packages)}",
            file=sys.stderr,
        )
        return
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.run([*apt, "update"], stdout=sys.stderr, check=False)  # one dead source need not stop the install
    call(*apt, "install", "-y", "--no-install-recommends", *packages)


def install_python_packages(python: str) -> None:
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + f"{WANTED_PYTHON} {ROOT}".encode()).hexdigest()
    stamp = VENV / "installed"
    if python_in(VENV).exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing Beamroom's libraries into .venv. This takes a few minutes, once.", file=sys.stderr)
    settings = VENV / "pyvenv.cfg"
    if not (python_in(VENV).exists() and f"version = {WANTED_PYTHON}." in settings.read_text()):
        call(python, "-m", "venv", "--clear", VENV)
    call(python_in(VENV), "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}[dev]")
    stamp.write_text(wanted)


def module_and_arguments(arguments: "list[str]") -> "list[str]":
    """What `python -m` is to run for this script's command line."""
    if arguments[:1] != ["test"]:
        return ["beamroom_gui", *arguments]
    on_all_cores = ["pytest", "-n", "auto", "--dist", "worksteal"]
    if arguments[1:2] == ["quick"]:
        return [*on_all_cores, "-m", "not slow", *arguments[2:]]
    return [*on_all_cores, *arguments[1:]]


def main(arguments: "list[str]") -> int:
    message = obstacle(this_system())
    if message:
        sys.exit(message)
    python = wanted_python()
    if python is None:
        sys.exit(f"Beamroom needs Python {WANTED_PYTHON}, for which all its libraries are built. Run this with that.")
    testing = arguments[:1] == ["test"]
    install_system_packages(testing)
    install_python_packages(python)
    if arguments == ["setup"]:
        return 0
    if testing:
        os.chdir(ROOT)
    command = [str(python_in(VENV)), "-m", *module_and_arguments(arguments)]
    if os.name != "nt":
        os.execv(command[0], command)
    return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

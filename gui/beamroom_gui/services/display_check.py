"""Finding out whether a window can open.

With no display, a missing library or old OpenGL, Qt aborts the process without an exception, so a child tries first.
"""

import os
import subprocess
import sys
from typing import Literal, NamedTuple, Self

from beamroom.common.errors import InputError

Graphics = Literal["hardware", "software", "flat"]
# What the child prints.
_QT_STARTED = "Qt has started"
_RENDERER = "Renderer: "
_LEAST_OPENGL = (3, 2)
_GL_RENDERER = 0x1F01
_SOFTWARE = ("llvmpipe", "softpipe", "software", "swiftshader", "gdi generic")
_PATIENCE_S = 30
_WITHOUT = "The other commands need no window; beamroom --help lists them."
NO_OPENGL = (
    "This display lacks OpenGL 3.2, so the room is a flat plan. "
    "For 3D, update the graphics driver, or on Linux install Mesa (libgl1-mesa-dri)."
)


class Display(NamedTuple):
    graphics: Graphics
    renderer: str = ""


def _advice(status: int, output: str) -> str:
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return "there is no display; start Beamroom from a desktop, over `ssh -X`, or under `xvfb-run`."
    if "could not connect to display" in output:
        return f"the display {os.environ.get('DISPLAY')} does not answer; check DISPLAY, or use `xvfb-run`."
    detail = next((line for line in reversed(output.splitlines()) if "Error" in line or "Could not" in line), "")
    return (
        f"Qt cannot start ({detail.strip() or status}); `python3 packaging/bootstrap.py setup` installs its libraries."
    )


class DisplayCheck:
    def __enter__(self) -> Self:
        command = [sys.executable, "-P", "-m", __name__]
        self._child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
        return self

    def __exit__(self, *_: object) -> None:
        with self._child:
            self._child.kill()

    def require(self) -> Display:
        """Raise an InputError that says what to do, or return what the display can draw."""
        try:
            output = self._child.communicate(timeout=_PATIENCE_S)[0]
        except subprocess.TimeoutExpired:
            self._child.kill()
            output = self._child.communicate()[0]
            if _QT_STARTED not in output:
                raise InputError(f"cannot open the window: the display does not answer. {_WITHOUT}") from None
        if _QT_STARTED not in output:
            raise InputError(f"cannot open the window: {_advice(self._child.returncode, output)} {_WITHOUT}")
        if self._child.returncode or _RENDERER not in output:  # a driver that crashes or hangs counts as none
            return Display("flat")
        renderer = output.partition(_RENDERER)[2].splitlines()[0]
        return Display("software" if any(name in renderer.lower() for name in _SOFTWARE) else "hardware", renderer)


def _try_opengl() -> None:
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext, QSurfaceFormat

    def report(kind: QtMsgType, _: object, message: str) -> None:
        print(message, flush=True)
        if kind == QtMsgType.QtFatalMsg:
            os._exit(1)  # before Qt aborts, and leaves a core dump

    qInstallMessageHandler(report)
    _application = QGuiApplication([])
    print(_QT_STARTED, flush=True)
    wanted = QSurfaceFormat()
    wanted.setVersion(*_LEAST_OPENGL)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    context = QOpenGLContext()
    surface = QOffscreenSurface()
    context.setFormat(wanted)
    surface.setFormat(wanted)
    surface.create()
    usable = context.create() and context.makeCurrent(surface) and context.format().version() >= _LEAST_OPENGL
    if usable and QGuiApplication.platformName() not in ("offscreen", "minimal"):
        print(f"{_RENDERER}{context.functions().glGetString(_GL_RENDERER)}", flush=True)
    os._exit(0)


if __name__ == "__main__":
    _try_opengl()

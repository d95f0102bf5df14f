"""Finding out whether a window can open. With no display, a missing library or old OpenGL, Qt aborts the process
without an exception, so a child process tries first."""

import os
import subprocess
import sys
from typing import Self

from beamroom.errors import InputError

_NO_OPENGL = 3
_WITHOUT = "The commands run, solve, traces and links need no window."


def _advice(status: int, output: str) -> str:
    platform = os.environ.get("QT_QPA_PLATFORM")
    if status == _NO_OPENGL:
        remedy = f"unset QT_QPA_PLATFORM (it is {platform})" if platform in ("offscreen", "minimal") else None
        remedy = remedy or "update the graphics driver, or install Mesa (libgl1-mesa-dri) to draw in software"
        return f"the 3D room needs OpenGL 3.2, which this display lacks; {remedy}."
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

    def require(self) -> bool:
        """Raise an InputError that says what to do, or return whether OpenGL runs in software."""
        try:
            output = self._child.communicate(timeout=30)[0]
        except subprocess.TimeoutExpired:
            raise InputError(f"cannot open the window: the display does not answer. {_WITHOUT}") from None
        if self._child.returncode:
            raise InputError(f"cannot open the window: {_advice(self._child.returncode, output)} {_WITHOUT}")
        return any(
            name in output.lower() for name in ("llvmpipe", "softpipe", "software", "swiftshader", "gdi generic")
        )


def _try_opengl() -> int:
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext, QSurfaceFormat

    failure = 1

    def report(kind: QtMsgType, _: object, message: str) -> None:
        print(message, flush=True)
        if kind == QtMsgType.QtFatalMsg:
            os._exit(failure)  # before Qt aborts, and leaves a core dump

    qInstallMessageHandler(report)
    _application = QGuiApplication([])
    failure = _NO_OPENGL
    wanted = QSurfaceFormat()
    wanted.setVersion(3, 2)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    context, surface = QOpenGLContext(), QOffscreenSurface()
    context.setFormat(wanted)
    surface.setFormat(wanted)
    surface.create()
    if not (context.create() and context.makeCurrent(surface)) or context.format().version() < (3, 2):
        return _NO_OPENGL
    print(context.functions().glGetString(0x1F01), flush=True)  # GL_RENDERER
    return _NO_OPENGL if QGuiApplication.platformName() in ("offscreen", "minimal") else 0


if __name__ == "__main__":
    os._exit(_try_opengl())

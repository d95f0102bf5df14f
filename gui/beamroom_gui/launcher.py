"""The `beamroom` command: the engine's commands, and the window. Qt is imported only to open it."""

import gc
import io
import os
import signal
import sys
from typing import Annotated

import typer

from beamroom.cli import make_app, options
from beamroom.cli.bench import bench_command
from beamroom.common import interrupts
from beamroom.common.errors import InputError, NoSuchScenario
from beamroom_gui.app.doctor import doctor
from beamroom_gui.services.display_check import NO_OPENGL, DisplayCheck

_BENCHMARKS = ("window", "actions", "playback")


def window(
    scenario: options.ScenarioName = "arena",
    overrides: options.Overrides = None,
    traces: options.Traces = None,
    video: options.VideoName = None,
    paused: Annotated[bool, typer.Option("--paused", help="Do not start playing.")] = False,
    flat: Annotated[bool, typer.Option("--flat", help="Show the room as a plan, which needs no OpenGL.")] = False,
) -> None:
    """Open the window. This is the default command."""
    gc.disable()  # collecting during the imports only slows the start, and the window then collects for itself
    # Before NumPy loads. Qt's D-Bus thread may fork, which leaves a product on OpenBLAS's threads waiting for ever.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if scenario.lower().endswith((".dxf", ".dwg")):
        raise InputError(f"{scenario}: a drawing is no scenario; use `beamroom import`, or drop it on the window")
    edited = bool(overrides or traces or video)
    with DisplayCheck() as check:  # it runs in a child while the libraries load
        from beamroom.io.foreign import is_foreign
        from beamroom.io.layout import is_hdf5
        from beamroom.io.replay import open_result

        as_stored = (is_hdf5(scenario) or is_foreign(scenario)) and not edited
        opening = open_result(scenario) if as_stored else options.scene_from(scenario, overrides, traces, video=video)
        display = check.require()
    from beamroom_gui.app.application import show

    interrupts.raise_pending()
    greeting = NO_OPENGL if display.graphics == "flat" and not flat else ""
    graphics = "flat" if flat else display.graphics
    raise typer.Exit(show(opening, scenario, edited, paused, graphics, greeting))


def whole_app() -> typer.Typer:
    app = make_app()
    app.command()(window)
    app.command()(doctor)
    app.command()(bench_command({name: f"beamroom_gui.benchmarks.{name}:measure" for name in _BENCHMARKS}))
    return app


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console that lacks ± must not lose the result
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    app = whole_app()
    commands = [command.name or command.callback.__name__ for command in app.registered_commands if command.callback]
    if arguments[:1] == ["--version"]:
        from importlib.metadata import version

        print(f"beamroom {version('beamroom')}")
        return
    named = bool(arguments) and arguments[0].lower() in (*commands, "-h", "--help")
    if not named and len(arguments) > 1 and not any(word.startswith("-") for word in arguments[:2]):
        print(
            f"beamroom: there is no command {arguments[0]!r}; the commands are {', '.join(commands)}", file=sys.stderr
        )
        sys.exit(2)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a job's time limit keeps what Ctrl-C keeps
    try:
        with interrupts.remembered():
            app(arguments if named else ["window", *arguments], prog_name="beamroom")
    except InputError as error:
        advice = f"; the commands are {', '.join(commands)}" if not named and isinstance(error, NoSuchScenario) else ""
        print(f"beamroom: {error}{advice}", file=sys.stderr)
        sys.exit(2)

"""The frozen app's entry. Beamroom and its libraries start children as if it were Python, so it answers to that."""

import multiprocessing
import os
import re
import runpy
import sys
from pathlib import Path

import platformdirs

# Those that a library copies from the running interpreter to its child. -X is followed by a word of its own.
_INTERPRETER_OPTION = re.compile(r"-[bBdEIOPqsSv]+|-W.+|-X")


def without_interpreter_options(words: list[str]) -> list[str]:
    while words and _INTERPRETER_OPTION.fullmatch(words[0]):
        words = words[2:] if words[0] == "-X" else words[1:]
    return words


def run_windows_worker(pipe_handle: int) -> None:
    """loky leaves out the parent, in whose process the handle must be looked up."""
    from loky.backend.popen_loky_win32 import main

    main(pipe_handle=pipe_handle, parent_pid=os.getppid())


def dispatch() -> None:
    match without_interpreter_options(sys.argv[1:]):
        case ["--multiprocessing-fork", handle] if handle.isdecimal():
            run_windows_worker(int(handle))
        case ["--multiprocessing-fork", *_]:  # the standard library's workers, with NAME=VALUE arguments
            multiprocessing.freeze_support()
        case ["-m", module, *arguments]:
            sys.argv = [module, *arguments]
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case ["-c", program, *arguments]:
            sys.argv = ["-c", *arguments]
            exec(program, {"__name__": "__main__"})
        case _:
            from beamroom_gui.launcher import main

            main()


if __name__ == "__main__":
    # numba's cache holds for one build of the executable, so each build gets a folder of its own.
    build = f"app-{Path(sys.executable).stat().st_mtime_ns:x}"
    os.environ.setdefault("BEAMROOM_CACHE", str(platformdirs.user_cache_path("beamroom") / build))
    dispatch()

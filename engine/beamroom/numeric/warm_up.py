"""Getting compiled code ready: from the cache if it is there, and otherwise in child processes.

A part of the compiled code is named as MODULE:FUNCTION, where the function calls each of the part's entry points once.
"""

import os
import pkgutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from beamroom.common import progress
from beamroom.numeric import cache_files, compiling

COMPILING_NOTE = "Compiling the solver for this computer. It takes a minute or two, once."
_POLL_S = 0.05
_COMPILING = threading.Lock()
_LOADING = threading.Lock()
_loaded: set[str] = set()


def _marker(part: str) -> Path:
    """The file that lists what the cache held once `part` was compiled, and from which sources."""
    return compiling.cache_folder() / f"{part.replace(':', '.')}.ready"


def _cached_names() -> list[bytes]:
    names = [os.fsencode(path.name) for path in cache_files.files_in(compiling.cache_folder())]
    return [compiling.source_digest().encode(), *names]


def _is_ready(part: str) -> bool:
    try:
        listed = _marker(part).read_bytes().splitlines()
    except FileNotFoundError:
        return False
    return set(listed) <= set(_cached_names())


def _missing(parts: Iterable[str]) -> list[str]:
    return [part for part in dict.fromkeys(parts) if not _is_ready(part)]


@contextmanager
def _holding(lock: threading.Lock) -> Iterator[None]:
    """As `with lock`, but the wait can be cancelled."""
    while not lock.acquire(timeout=_POLL_S):
        progress.checkpoint()
    try:
        yield
    finally:
        lock.release()


def _compile(parts: list[str]) -> None:
    """Children compile side by side, and leave this process's GIL to the window."""
    environment = os.environ | {"BEAMROOM_CACHE": str(compiling.cache_folder().parent)}
    with ExitStack() as stack:
        children = []
        for part in parts:
            command = [sys.executable, "-P", "-m", __name__, part]
            children.append(stack.enter_context(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)))
            stack.callback(children[-1].kill)
        while _missing(parts) and any(child.poll() is None for child in children):
            progress.checkpoint()
            time.sleep(_POLL_S)


def _load(part: str) -> None:
    """Whatever a child failed to compile is compiled here, where an error can be seen."""
    pkgutil.resolve_name(part)()
    if not _is_ready(part):
        with suppress(OSError):  # a full disk costs only the next start's time
            _marker(part).write_bytes(b"\n".join(_cached_names()))


def is_compiled(*parts: str) -> bool:
    return not _missing(parts)


def fill_cache(*parts: str) -> None:
    """Compile those of the parts that the cache lacks, and load none."""
    if missing := _missing(parts):
        progress.report(progress.Progress(0, COMPILING_NOTE, is_last_word=True))
        with _holding(_COMPILING):
            _compile(_missing(missing))  # another thread may have done some meanwhile


def warm_up(*parts: str) -> None:
    """Load the parts, compiling them first if need be, so that no later call pays for either.

    Each part is loaded once, by one thread. A thread whose parts are loaded never waits.
    """
    if _loaded.issuperset(parts):
        return
    fill_cache(*parts)
    with _holding(_LOADING):
        for part in parts:
            if part not in _loaded:
                _load(part)
                _loaded.add(part)


def _compile_in_child(part: str) -> None:
    with FileLock(_marker(part).with_suffix(".lock")):  # another Beamroom may be compiling it already
        _load(part)


if __name__ == "__main__":
    _compile_in_child(sys.argv[1])

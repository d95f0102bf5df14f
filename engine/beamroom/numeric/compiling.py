"""Decorators that hand functions to numba, and the cache of what it compiled."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.extending import overload, register_jitable

from beamroom.numeric.cache_files import CheckedCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering sums lets loops use vector instructions. NaN and infinity keep their meaning.
_OPTIONS = {"fastmath": {"reassoc", "contract", "nsz", "arcp"}, "error_model": "numpy"}


@cache
def cache_folder() -> Path:
    """A folder named after every compiled source, since numba itself watches only an entry point's file."""
    package = Path(__file__).parents[1]
    digest = hashlib.sha256(f"{package} {sys.version} {numba.__version__}".encode())
    for path in sorted(package.rglob("*.py")):
        source = path.read_bytes()
        if b"beamroom.numeric.compiling import" in source:
            digest.update(source)
    root = os.environ.get("BEAMROOM_CACHE") or platformdirs.user_cache_dir("beamroom")
    folder = Path(root, digest.hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return Path(tempfile.mkdtemp(prefix="beamroom-"), folder.name)
    return folder


def numba_callable(function: Function) -> Function:
    """Leave `function` as plain Python, and let compiled code call it too."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def numba_entry_point(function: Function) -> Function:
    """Make an entry point that runs as cached machine code, without the GIL."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    dispatcher._cache = CheckedCache(function, cache_folder())  # where `cache=True` would put numba's own
    return cast(Function, dispatcher)


def numba_loops_for(definition: Callable[..., Any]) -> Callable[[Function], Function]:
    """Have compiled code run the decorated loops wherever it calls the array function `definition`."""

    def register(loops: Function) -> Function:
        overload(definition, jit_options=_OPTIONS, strict=False)(lambda *_: loops)
        return loops

    return register

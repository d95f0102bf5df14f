"""Decorators that hand functions to numba, and the cache of what it compiled."""

import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
import platformdirs
from numba.extending import overload, register_jitable

from beamroom.numeric.cache_files import CheckedCache
from beamroom.numeric.linking import LinkOnlyCompiler

_PACKAGE = Path(__file__).parents[1]
# Reordering sums lets loops use vector instructions. NaN and infinity keep their meaning.
_OPTIONS = {"fastmath": {"reassoc", "contract", "nsz", "arcp"}, "error_model": "numpy"}
_HELPER_OPTIONS = _OPTIONS | {"pipeline_class": LinkOnlyCompiler}


@cache
def _compiled_sources() -> dict[str, bytes]:
    """The source of each module that holds compiled code, by the module's name."""
    sources = {}
    for path in sorted(_PACKAGE.rglob("*.py")):
        source = path.read_bytes()
        if b"beamroom.numeric.compiling import" in source:
            sources[".".join(path.relative_to(_PACKAGE.parent).with_suffix("").parts)] = source
    return sources


@cache
def source_digest(module: str | None = None) -> str:
    """A digest of the compiled sources that `module` imports, however indirectly, or else of all of them.

    numba itself watches only an entry point's own file.
    """
    sources = _compiled_sources()
    reached = [module] if module in sources else list(sources)
    for name in reached:
        imported = re.findall(r"from (\S+) import ([\w, ]*)", sources[name].decode())
        for origin, names in imported:
            candidates = [origin, *(f"{origin}.{each.strip()}" for each in names.split(","))]
            reached += [each for each in candidates if each in sources and each not in reached]
    return hashlib.sha256(b"".join(sources[name] for name in reached)).hexdigest()


@cache
def cache_folder() -> Path:
    """The folder of this installation's compiled code."""
    digest = hashlib.sha256(f"{_PACKAGE} {sys.version} {numba.__version__}".encode())
    root = os.environ.get("BEAMROOM_CACHE") or platformdirs.user_cache_dir("beamroom")
    folder = Path(root, digest.hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return Path(tempfile.mkdtemp(prefix="beamroom-"), folder.name)
    return folder


def numba_callable[Function: Callable[..., Any]](function: Function) -> Function:
    """Leave `function` as plain Python, and let compiled code call it too."""
    return cast(Function, register_jitable(**_HELPER_OPTIONS)(function))


def numba_inner_loop[Function: Callable[..., Any]](function: Function) -> Function:
    """As `numba_callable`, for a function that allocates nothing: it then pays for no counting of references."""
    return cast(Function, register_jitable(_nrt=False, **_HELPER_OPTIONS)(function))


def numba_entry_point[Function: Callable[..., Any]](function: Function) -> Function:
    """Make an entry point that runs as cached machine code, without the GIL."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    # This is where `cache=True` would put numba's own.
    dispatcher._cache = CheckedCache(function, cache_folder(), source_digest(function.__module__))
    return cast(Function, dispatcher)


def numba_loops_for[Function: Callable[..., Any]](definition: Callable[..., Any]) -> Callable[[Function], Function]:
    """Have compiled code run the decorated loops wherever it calls the array function `definition`."""

    def register(loops: Function) -> Function:
        overload(definition, jit_options=_HELPER_OPTIONS, strict=False)(lambda *_: loops)
        return loops

    return register

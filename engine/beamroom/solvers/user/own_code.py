"""Loading and running a file of the user's Python, and knowing when what was loaded is out of date."""

import ast
import importlib.util
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from beamroom.common.errors import InputError, naming
from beamroom.common.files import reason


@dataclass
class _Dependencies:
    """What the user's code has drawn on since it was loaded."""

    files: dict[str, int | None] = field(default_factory=dict)  # that it read, each with the time of its last change
    modules: set[str] = field(default_factory=set)  # that it imported from beside its own file


_dependencies = _Dependencies()
_in_own_code = ContextVar("in_own_code", default=False)


def _changed_at(name: str) -> int | None:
    try:
        return Path(name).stat().st_mtime_ns
    except OSError:
        return None


def _note_read(event: str, arguments: tuple) -> None:
    if event == "open" and _in_own_code.get():
        name, _, flags = arguments
        if not isinstance(name, int):
            name = os.path.abspath(os.fsdecode(name))  # noqa: PTH100
            if flags & (os.O_WRONLY | os.O_RDWR):  # its own log or cache
                _dependencies.files.pop(name, None)
            elif not name.startswith(sys.prefix):
                _dependencies.files.setdefault(name, _changed_at(name))


@cache
def _watch_reads() -> None:
    sys.addaudithook(_note_read)


def inputs_changed() -> bool:
    """Whether a file that the user's code read has changed since. What a C library opens by itself is not seen."""
    return any(_changed_at(name) != then for name, then in list(_dependencies.files.items()))


def forget() -> None:
    """Load the user's code afresh when it is next used, since whatever it read on loading may have changed."""
    if _in_own_code.get():  # it is calling Beamroom's own solvers
        return
    _module.cache_clear()
    for name in list(_dependencies.modules):
        sys.modules.pop(name, None)
    _dependencies.modules.clear()
    _dependencies.files.clear()


def _note_neighbours(folder: Path, before: set[str]) -> None:
    """Compiled extensions cannot be loaded twice, and a virtual environment may lie in the same folder."""
    for name in set(sys.modules) - before:
        file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__") or ""
        top = folder / name.partition(".")[0]
        if file.endswith(".py") and (Path(file).is_relative_to(top) or Path(file).with_suffix("") == top):
            _dependencies.modules.add(name)
            _dependencies.files.setdefault(file, _changed_at(file))


@contextmanager
def running(path: Path) -> Iterator[None]:
    """What the user's code prints goes to standard error, and what it raises is placed in their file."""
    _watch_reads()
    imported = set(sys.modules)
    token = _in_own_code.set(True)
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"line {lines[-1]}: {cause}" if lines else cause) from error
    finally:
        _in_own_code.reset(token)
        _note_neighbours(path.parent, imported)


@lru_cache(maxsize=16)
def _module(path: Path, source: bytes) -> Any:
    """Keyed by the source, so that an edit takes effect at the next slot."""
    spec = importlib.util.spec_from_file_location(f"beamroom_solver_{path.stem}", path)
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:  # so that it can import its neighbours, as a script can
        sys.path.append(str(path.parent))
    with running(path):
        exec(compile(source, str(path), "exec"), vars(module))
    return module


def source_of(path: Path) -> bytes:
    with naming(path):
        try:
            return path.read_bytes()
        except OSError as error:
            raise InputError(f"cannot read: {reason(error)}") from None


def functions_in(path: Path) -> list[str]:
    """The public functions that a file defines, found without running it. One named `solve` is taken alone."""
    try:
        nodes = ast.parse(source_of(path)).body
    except SyntaxError as error:
        raise InputError(f"{path}: line {error.lineno}: {error.msg}") from None
    if not (names := [node.name for node in nodes if isinstance(node, ast.FunctionDef) and node.name[0] != "_"]):
        raise InputError(f"{path}: it defines no function")
    return ["solve"] if "solve" in names else names


def function_in(file: Path, name: str) -> Callable[..., Any]:
    with naming(file):
        function = getattr(_module(file.resolve(), source_of(file)), name, None)
        if not callable(function):
            raise InputError(f"it defines no function {name}")
    return function

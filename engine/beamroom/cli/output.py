"""Printing: results on standard output, progress and notes on standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any


def print_json(report: dict[str, Any]) -> None:
    print(json.dumps(report, allow_nan=False))


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(note, file=sys.stderr)


def print_table(rows: Sequence[Sequence[object]]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def announce_compiling() -> None:
    from beamroom.simulation.warm_up import COMPILING_NOTE, is_compiled

    print_notes([] if is_compiled() else [COMPILING_NOTE])


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """A bar where someone is watching."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Solving", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)

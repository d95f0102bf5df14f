"""Printing: results on standard output, progress and notes on standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

from typer import Option

from beamroom.common import progress

_LINE_EVERY_S = 5.0
Force = Annotated[bool, Option("--force", help="Replace what is at --out, even if Beamroom did not write it.")]


def print_json(report: dict[str, Any]) -> None:
    print(json.dumps(report, allow_nan=False))


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(note, file=sys.stderr)


def print_table(rows: Sequence[Sequence[object]]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def print_rows(rows: Sequence[dict[str, Any]]) -> None:
    print_table([list(rows[0]), *([f"{v:.4g}" if isinstance(v, float) else v for v in row.values()] for row in rows)])


@contextmanager
def _bar() -> Iterator[Callable[[progress.Progress], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = BarColumn(24), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda news: bar.update(task, completed=news.fraction, description=str(news))


@contextmanager
def _lines() -> Iterator[Callable[[progress.Progress], None]]:
    last = time.monotonic() - _LINE_EVERY_S / 2

    def show(news: progress.Progress) -> None:
        nonlocal last
        if time.monotonic() - last >= _LINE_EVERY_S or news.is_last_word:
            last = time.monotonic()
            print_notes([str(news)])

    yield show


@contextmanager
def showing_progress(otherwise: Callable[[Any], None] = lambda _: None) -> Iterator[None]:
    """A bar on a terminal, and a line now and then in a log. Reports of other kinds go to `otherwise`."""
    with (
        _bar() if sys.stderr.isatty() else _lines() as show,
        progress.listening(lambda news: show(news) if isinstance(news, progress.Progress) else otherwise(news)),
    ):
        yield

"""Printing: results on standard output, progress and notes on standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from beamroom.common import progress

_LINE_EVERY_S = 5.0
_BAR_WIDTH = 24
INTERRUPTED = 130  # the exit status after Ctrl-C


def print_json(report: Mapping[str, object]) -> None:
    print(json.dumps(report, allow_nan=False))


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(note, file=sys.stderr)


def print_table(rows: Sequence[Sequence[object]]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def print_rows(rows: Sequence[Mapping[str, object]]) -> None:
    """Print a table whose header is the first row's keys, with numbers to four digits."""
    body = [[f"{cell:.4g}" if isinstance(cell, float) else cell for cell in row.values()] for row in rows]
    print_table([list(rows[0]), *body])


@contextmanager
def _bar() -> Iterator[Callable[[progress.Progress], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = BarColumn(_BAR_WIDTH), TextColumn("{task.description}", markup=False)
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
    """Show progress as a bar on a terminal, and a line now and then in a log. Other reports go to `otherwise`."""
    display = _bar() if sys.stderr.isatty() else _lines()
    with display as show:

        def hear(news: object) -> None:
            if isinstance(news, progress.Progress):
                show(news)
            else:
                otherwise(news)

        with progress.listening(hear):
            yield

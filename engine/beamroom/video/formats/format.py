"""What a reader of head traces provides, and the steps that readers share."""

import math
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from beamroom.common.errors import InputError
from beamroom.common.files import read_text
from beamroom.scenario import Audience
from beamroom.video.cleaning import Samples
from beamroom.video.text_table import (
    Layout,
    Rows,
    cells_of_line,
    find_line,
    find_numbers,
    number_in,
    read_rows,
    titles_above,
)

MAX_VIDEO_BYTES = 256_000_000  # of the files that hold one video
_HEAD_BYTES = 16_384
_UNIT_ERROR = 0.02  # of a unit vector's length


class AmbiguousTraces(InputError):
    """The files can be read in more than one way. `key` is the key under `audience` that settles it."""

    def __init__(self, key: str, question: str, choices: Sequence[str] = (), example: str = "") -> None:
        """The answer is one of `choices`, or else is typed, like `example`."""
        option = f"--{key.replace('_', '-')}"
        answer = (
            f"choose with {option} {'|'.join(choices)}"
            if choices
            else f"say so with {option}, as in {option} {example}"
        )
        super().__init__(f"{question}; {answer}, or with audience.{key} in the scenario")
        self.key = key
        self.question = question
        self.choices = choices
        self.example = example


class UnreadPositions(str):
    """A note on a doubt about a table's positions. The gaze is of use without them, so the doubt stops nothing."""

    key: str
    question: str
    example: str

    @classmethod
    def because(cls, doubt: AmbiguousTraces) -> UnreadPositions:
        note = cls(f"The positions are not replayed: {doubt}.")
        note.key, note.question, note.example = doubt.key, doubt.question, doubt.example
        return note


@dataclass(frozen=True)
class TraceFile:
    path: Path
    options: Audience
    alone: bool  # opened by itself, not as part of a folder

    def text(self) -> str:
        return read_text(self.path, MAX_VIDEO_BYTES)

    def head(self) -> str:
        """Read the start of the file, which is enough to recognise it by."""
        return read_text(self.path, MAX_VIDEO_BYTES, _HEAD_BYTES)

    def folder(self, up: int = 1) -> str:
        """The name of a folder above the file."""
        return ["", "", "", *Path(os.path.normpath(self.path.absolute())).parts][-1 - up]


@dataclass(frozen=True)
class Format:
    name: str
    layout: str  # a regular expression for the end of a file's path, in any letter case
    recognises: Callable[[TraceFile], bool]  # by content
    videos: Callable[[TraceFile], list[str]]
    read: Callable[[TraceFile, str], list[Samples]]  # the viewers of one video
    # Whether the content that was recognised is proof by itself, for a file that has been moved or renamed.
    distinctive: Callable[[TraceFile], bool] = lambda _: True
    caveat: str = ""  # what is unconfirmed about its conventions
    goes_by_header: bool = False  # its files may have any name, and lie among others


def first_numbers(head: str, width: int) -> np.ndarray:
    """The first whole row of a table of `width` numbers without a header, or NaNs. A header outranks any guess."""
    layout = find_numbers(head, width)
    if layout is None:
        return np.full(width, np.nan)
    titled = layout.separator != " " and sum(map(bool, cells_of_line(head, layout, layout.first_line - 1))) >= width
    if titled or titles_above(head, all):
        return np.full(width, np.nan)
    for line in range(layout.first_line, layout.first_line + 5):
        cells = cells_of_line(head, layout, line) + [""] * len(layout.cells)
        if np.isfinite(row := np.array([number_in(cells[i]) for i in layout.columns])).all():
            return row
    return np.full(width, np.nan)


def is_unit(vector: np.ndarray) -> bool:
    return abs(math.hypot(*vector) - 1) < _UNIT_ERROR


def numeric_rows(file: TraceFile, columns: str, wanted: str) -> Rows:
    """Read the columns `wanted` from a table without a header. Both are names with spaces between."""
    text = file.text()
    names = columns.split()
    layout = find_numbers(text, len(names))
    if layout is None:
        raise InputError(f"line 1: expected rows of {len(names)} numbers ({', '.join(names)})")
    return read_rows(text, layout, {layout.columns[names.index(name)]: name for name in wanted.split()})


def plain(title: str) -> str:
    return re.sub(r"[\W_]+", "", title).lower()


def find_titles(text: str, titles: tuple[str, ...]) -> Layout | None:
    """A header that has all these titles, in any order, case or punctuation."""
    wanted = set(map(plain, titles))
    return find_line(text, lambda cells: wanted <= set(map(plain, cells)), header=True)


def titled_rows(file: TraceFile, titles: tuple[str, ...], labels: tuple[str, ...] = ()) -> Rows:
    """Read the numeric columns `titles`, and the text columns `labels`."""
    text = file.text()
    layout = find_titles(text, titles + labels)
    if layout is None:
        raise InputError(f"line 1: expected a header with {', '.join(titles + labels)}")
    found = [plain(cell) for cell in layout.cells]
    numeric = {found.index(plain(title)): title for title in titles}
    return read_rows(text, layout, numeric, [found.index(plain(title)) for title in labels])


def one_viewer(name: str, rows: Rows, time_s: np.ndarray, direction: np.ndarray, *notes: str) -> list[Samples]:
    return [Samples(name, time_s, direction, rows.lines, (*rows.notes, *filter(None, notes)))]

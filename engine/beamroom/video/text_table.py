"""Columns of numbers from delimited text, as people and spreadsheets save it."""

import csv
import io
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from beamroom.common.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

SEPARATORS = ("\t", ";", "|", ",", " ")
_TITLE_LINES = 50
_TOP_CHARACTERS = 200_000  # in which the table's start is looked for
_LONGEST_LINE = 100_000
LARGEST = 1e20  # past a wall clock's nanoseconds, a number is damage
_MISSING = ("", "nan", "NaN", "NAN", "-nan", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None")
_TOTALS = re.compile(r'(?i)[\s,;|"]*((grand |sub)?totals?|sum|mean|average):?["\t,;| ]')
_TWO_NUMBERS = re.compile(r"[-+\d.,]+\s+[-+\d.,\s]+")  # in one cell: the separator is the wrong one
_COMMENT = re.compile(r"(?m)^[ \t]*#(?![A-Z/0]+[!?]|N/A).*$")  # but not a spreadsheet's #DIV/0!


@dataclass(frozen=True)
class Layout:
    separator: str
    first_line: int  # of the data, from 0
    cells: list[str]  # the header's, or the first row's where there is no header
    columns: tuple[int, ...] = ()  # where there is no header, which cells hold the table


@dataclass(frozen=True, eq=False)
class Rows:
    numbers: np.ndarray  # (n, columns asked for); NaN where a cell is empty
    labels: list[np.ndarray]  # for each text column asked for, (n,) str
    lines: np.ndarray  # (n,), from 1
    notes: tuple[str, ...]

    def after(self, count: int) -> Rows:
        return Rows(self.numbers[count:], [label[count:] for label in self.labels], self.lines[count:], self.notes)


def number_in(cell: str) -> float:
    """Read a cell's number, or NaN if it has none."""
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":  # neither a header's comment sign nor a unit in brackets is a column
        line = re.sub(r"\s+(?=[(\[])", "", line.strip().lstrip("#% "))
    return [
        cell.strip()
        for cell in next(csv.reader([line[:_LONGEST_LINE]], delimiter=separator, skipinitialspace=True), [])
    ]


def find_line(text: str, accepts: Callable[[list[str]], bool], header: bool) -> Layout | None:
    """The first line near the top that `accepts` takes, under any separator. What stands above it is a title."""
    for number, line in enumerate(text[:_TOP_CHARACTERS].split("\n", _TITLE_LINES)[:_TITLE_LINES]):
        for separator in SEPARATORS:
            if separator in line and accepts(cells := _cells(line, separator)):
                return Layout(separator, number + 1 if header else number, cells)
    return None


def find_data(text: str) -> Layout | None:
    """The first line that is mostly numbers."""

    def accepts(cells: list[str]) -> bool:
        numbers = sum(math.isfinite(number_in(cell)) for cell in cells)
        return numbers >= 2 and numbers >= sum(map(bool, cells)) / 2 and not any(map(_TWO_NUMBERS.fullmatch, cells))

    return find_line(text, accepts, header=False)


def titles_above(text: str, accepts: Callable[[list[str]], bool]) -> Layout | None:
    """The nearest line above the numbers that has a cell for each column. It may have a separator of its own."""
    data = find_data(text)
    if data is None:
        return None
    lines = text[:_TOP_CHARACTERS].split("\n", data.first_line)[: data.first_line]
    for number, line in reversed(list(enumerate(lines))):
        for separator in (data.separator, *SEPARATORS):
            if len(cells := _cells(line, separator)) == len(data.cells) and accepts(cells):
                return Layout(data.separator, number + 1, cells)
    return None


def first_rows(text: str, layout: Layout) -> list[list[str]]:
    """The cells of the table's first few lines, leaving out comments."""
    lines = text[:_TOP_CHARACTERS].split("\n")[layout.first_line : layout.first_line + _TITLE_LINES]
    return [_cells(line, layout.separator) for line in lines if not _COMMENT.match(line)]


def find_numbers(text: str, width: int) -> Layout | None:
    """The start of a table of `width` numbers that has no header."""

    def columns(cells: list[str]) -> tuple[int, ...]:
        filled = tuple(i for i, cell in enumerate(cells) if cell)
        if len(filled) == width:
            return filled
        if len(cells) >= width and not any(cells[width:]):
            return tuple(range(width))
        return ()

    def accepts(cells: list[str]) -> bool:
        """Whether all cells but one are numbers. One bad cell does not make a row a title, to be dropped."""
        return sum(math.isfinite(number_in(cells[i])) for i in columns(cells)) >= width - 1

    layout = find_line(text, accepts, header=False)
    return layout and replace(layout, columns=columns(layout.cells))


def cells_of_line(text: str, layout: Layout, number: int) -> list[str]:
    lines = text[:_TOP_CHARACTERS].split("\n", number + 1)
    return _cells(lines[number], layout.separator) if 0 <= number < len(lines) else []


def _too_many_cells(text: str, layout: Layout, line: int) -> InputError:
    cause = f"it has more than {len(layout.cells)} cells"
    row = "".join(text.split("\n", line)[line - 1 : line])
    if layout.separator == "," and re.search(r"(?<![.\d])\d+,\d+(?![.\d])", row):
        cause += "; if it has decimal commas, save it again with decimal points, or with semicolons between cells"
    return InputError(f"line {line}: {cause}")


def _body(text: str, layout: Layout) -> str:
    """The text of the data's rows, with decimal points, and with no comment, repeated header or last row of totals."""
    body = [*text.split("\n", layout.first_line), ""][layout.first_line].replace("−", "-")
    if layout.first_line and not layout.columns:  # files that were joined end to end repeat their header
        body = body.replace("\n" + text.split("\n", layout.first_line)[layout.first_line - 1] + "\n", "\n\n")
    if layout.separator != ",":
        body = body.replace(",", ".")
    above, _, last = body.rstrip().rpartition("\n")
    if above and _TOTALS.match(last):
        body = above + "\n"
    if "#" in body:
        body = _COMMENT.sub("", body)
    return body


def _parsed(text: str, body: str, layout: Layout, labels: Sequence[int]) -> pd.DataFrame:
    """Split the body into cells, with a row for each line."""
    import pandas as pd  # a quarter of a second, which most starts need not pay

    separator = layout.separator
    width = len(layout.cells)
    try:
        # One spare column shows a row that is too long, and a full first row stops pandas from guessing an index.
        return pd.read_csv(
            io.StringIO(separator.join(["nan"] * (width + 1)) + "\n" + body),
            sep=r"\s+" if separator == " " else separator,
            header=None,
            dtype=dict.fromkeys(labels, str),
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values={i: [""] if i in labels else _MISSING for i in range(width + 1)},
            low_memory=False,
        ).iloc[1:]
    except pd.errors.ParserError as error:
        place = re.search(r"(line|row) (\d+)", str(error))
        line = layout.first_line + 1
        if place:  # pandas counts lines from 1 and rows from 0, and both take in the row that was added
            line = layout.first_line + int(place[2])
            if place[1] == "line":
                line -= 1
        if "EOF" in str(error):
            raise InputError(f"line {line}: a quotation mark is never closed") from None
        raise _too_many_cells(text, layout, line) from None


def read_rows(text: str, layout: Layout, names: dict[int, str], labels: Sequence[int] = ()) -> Rows:
    """Read the numeric columns `names` (index: what to call it in a message), and the text columns `labels`."""
    import pandas as pd

    separator = layout.separator
    width = len(layout.cells)
    body = _body(text, layout)
    table = _parsed(text, body, layout, labels)
    lines = np.arange(len(table)) + layout.first_line + 1
    if (spare := table[width].notna().to_numpy()).any():
        raise _too_many_cells(text, layout, lines[spare][0])

    numbers = np.empty((len(table), len(names)))
    notes = []
    cut = len(table) > 1 and not body.endswith("\n") and len(_cells(body.rpartition("\n")[2], separator)) < width
    whole_rows = slice(-1 if cut else None)
    if separator == " ":  # an empty cell would move the others along
        written = body.split("\n")
        for row in np.flatnonzero(table[width - 1].isna())[whole_rows]:
            if 0 < (count := len(_cells(written[row], " "))) < width:
                raise InputError(f"line {lines[row]}: it has {count} cells between spaces, where {width} are expected")
    for position, (column, name) in enumerate(names.items()):
        cells = table[column]
        if cells.dtype.kind not in "fi":
            cells = cells.astype("string").str.strip().replace("", None)
        numbers[:, position] = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
        bad = ~(np.abs(numbers[:, position]) < LARGEST) & cells.notna().to_numpy()
        if bad[whole_rows].any():
            raise InputError(f"line {lines[bad][0]}: {name} should be a number, not {str(cells[bad].iloc[0])!r:.40}")
    kept = np.isfinite(numbers).sum(1) > 0
    if cut and kept[-1]:
        kept[-1] = False
        notes.append(f"dropped line {lines[-1]}, which is cut short")
    if not kept.any():
        raise InputError("it has no rows of numbers")
    texts = [table[column][kept].fillna("").str.strip().to_numpy(object) for column in labels]
    return Rows(numbers[kept], texts, lines[kept], tuple(notes))

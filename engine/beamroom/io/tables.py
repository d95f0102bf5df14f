"""Tables for spreadsheets."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from beamroom.common.files import replacing


def _cell(value: Any) -> Any:
    """The value, quoted if it is text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value


def write_csv(path: Path, rows: Iterable[Mapping[str, Any]], header: Sequence[str] = ()) -> None:
    """Write a table whose header is the first row's keys, or `header` if there may be no rows."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        if header:
            writer.writerow(header)
        for number, row in enumerate(rows):
            if number == 0 and not header:
                writer.writerow(map(_cell, row))
            writer.writerow(map(_cell, row.values()))

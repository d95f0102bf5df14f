"""Tables for spreadsheets."""

import csv
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from beamroom.common.files import replacing


def _cell(value: Any) -> Any:
    """A spreadsheet would run text that looks like a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


def write_csv(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """The first row's keys are the header."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        for number, row in enumerate(rows):
            if not number:
                writer.writerow(map(_cell, row))
            writer.writerow(map(_cell, row.values()))

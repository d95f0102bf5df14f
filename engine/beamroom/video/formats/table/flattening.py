"""Logs whose values are nested, written out as plain tables: JSON, and cells such as "(0.1, 0.2, 0.3)"."""

import csv
import io
import json
import re
from typing import Any

from beamroom.common.errors import InputError
from beamroom.video.text_table import SEPARATORS, find_line

_JSON = re.compile(r'\s*((//|```).*\s+)?(\{\s*"|\[\s*[\[{])')  # even under a comment, so as to name that line
_SPACE = re.compile(r"\s*")
_NUMBER = r"[-+]?\d[\d.]*(?:[eE][-+]?\d+)?"
_TUPLE = re.compile(rf'"?[(\[] *({_NUMBER}(?:, *{_NUMBER}){{2,3}}) *[)\]]"?')
_HEAD_CHARACTERS = 16_384


def is_json(text: str) -> bool:
    return _JSON.match(text) is not None


def _part_titles(title: str, count: int) -> list[str]:
    """Title a tuple's parts. Three are x, y and z. Four go in the order that the title gives, or else by number."""
    stated = re.search(r"(?i)[\W_]*(wxyz|xyzw|xyz)[\W_]*$", title)
    if stated and len(stated[1]) == count:
        return [f"{title[: stated.start()]}.{part}" for part in stated[1]]
    return [f"{title}.{part}" for part in ("xyz" if count == 3 else range(count))]


def _documents(text: str) -> list[Any]:
    """The one value of a JSON file, or the many of a file with one on each line."""
    decoder = json.JSONDecoder()
    documents = []
    end = 0
    try:
        while (space := _SPACE.match(text, end)) and space.end() < len(text):
            document, end = decoder.raw_decode(text, space.end())
            documents.append(document)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: not valid JSON: {error.msg}") from None
    except ValueError as error:  # an integer of thousands of digits
        raise InputError(f"line 1: not valid JSON: {error}") from None
    return documents


def _is_series(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(entry, dict) for entry in value)


def _cells(title: str, value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        parts = [(f"{title}.{key}" if title else key, part) for key, part in value.items()]
    elif isinstance(value, list):
        parts = list(zip(_part_titles(title, len(value)), value, strict=True))
    else:
        return {title: value}
    return {name: cell for key, part in parts for name, cell in _cells(key, part).items()}


def _samples(node: Any) -> list[dict[str, Any]]:
    """One flat record for each sample. A viewer's or video's name above a list of samples goes to each of them."""
    if isinstance(node, list):
        return [sample for entry in node for sample in _samples(entry)]
    if not isinstance(node, dict):
        return []
    series = [key for key, value in node.items() if _is_series(value)]
    if not series:
        return [_cells("", node)]
    if len(series) > 1:
        raise InputError(
            f"line 1: it holds several lists ({', '.join(series[:10])}); keep only that of the head's poses"
        )
    shared = {key: value for key, value in node.items() if re.match(r"(?i)viewer|user|subject|participant|video", key)}
    return [_cells("", shared) | sample for sample in _samples(node[series[0]])]


def _json_rows(documents: list[Any]) -> list[list[Any]]:
    top = documents[0] if len(documents) == 1 else documents
    if isinstance(top, list) and all(isinstance(row, list) and not _is_series(row) for row in top):
        return top
    if isinstance(top, dict) and not any(map(_is_series, top.values())):
        columns = {key: value for key, value in top.items() if isinstance(value, list)}
        if len(columns) > 1 and len(set(map(len, columns.values()))) == 1:
            top = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    samples = _samples(top)
    titles = list(dict.fromkeys(title for sample in samples for title in sample))
    return [titles, *([sample.get(title) for title in titles] for sample in samples)]


def _from_json(text: str) -> str:
    table = io.StringIO()
    try:
        csv.writer(table, lineterminator="\n").writerows(_json_rows(_documents(text)))
    except RecursionError:
        raise InputError("line 1: not valid JSON: it is nested too deeply") from None
    return table.getvalue().encode(errors="backslashreplace").decode()


def _with_tuples_split(text: str, first: re.Match[str]) -> str:
    """Give each part of a tuple a column, and a title unless the header already has one for each."""
    start = text.rfind("\n", 0, first.start()) + 1
    row = _TUPLE.sub(lambda found: f"({found[1].count(',') + 1})", text[start:].partition("\n")[0])
    separator = next((separator for separator in SEPARATORS if separator in row), ",")
    cells = [cell.strip() for cell in row.split(separator)]
    above = text[:start].split("\n")
    header = find_line(text[:start], lambda titles: len(titles) == len(cells), header=False)
    if header:
        titles = []
        for title, cell in zip(header.cells, cells, strict=True):
            titles += _part_titles(title, int(cell[1])) if cell in ("(3)", "(4)") else [title]
        above[header.first_line] = separator.join(titles)
    return "\n".join(above) + _TUPLE.sub(lambda found: re.sub(r", *", separator, found[1]), text[start:])


def flattened(text: str) -> str:
    if is_json(text):
        return _from_json(text)
    first = _TUPLE.search(text, 0, _HEAD_CHARACTERS)
    return _with_tuples_split(text, first) if first else text

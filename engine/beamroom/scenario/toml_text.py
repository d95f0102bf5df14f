"""Plain data as TOML text, afresh or in place of a person's own.

tomlkit keeps comments, but takes seconds over a plan's thousands of tables. So it gets a file without its walls.
"""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import tomlkit
from tomlkit.items import AoT
from tomlkit.items import Table as HeadedTable

Table = dict[str, Any]

WALL_TABLES = ("partitions", "openings")
_LONGEST_LINE = 120  # a longer list of lists or tables has a line for each
_HEADER = re.compile(r"""\s*\[\[?\s*["']?([A-Za-z_]+)["']?\s*[\].]""")
_EDITED_LISTS = ("base_station", "irs", "users", "obstacles")  # whose entries keep their comments


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_pairs(value)) + " }"
    if isinstance(value, list):
        entries = list(map(_value, value))
        line = f"[{', '.join(entries)}]"
        if len(line) <= _LONGEST_LINE or not isinstance(value[0], list | dict | str):
            return line
        return "[\n" + "".join(f"    {entry},\n" for entry in entries) + "]"
    if isinstance(value, float):
        return repr(value)
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")  # TOML's escapes are JSON's, and this


def _pairs(table: Table) -> Iterator[str]:
    return (f"{key} = {_value(value)}" for key, value in table.items())


def _block(header: str, table: Table) -> str:
    return "\n".join(("", header, *_pairs(table), ""))


def as_toml(data: Table) -> str:
    """Single values, and then tables and lists of tables. Whatever is inside a table is written inline."""
    singles = {}
    blocks = []
    for key, value in data.items():
        if isinstance(value, dict):
            blocks.append(_block(f"[{key}]", value))
        elif value and isinstance(value, list) and isinstance(value[0], dict):
            blocks += [_block(f"[[{key}]]", entry) for entry in value]
        else:
            singles[key] = value
    return "".join((*(f"{pair}\n" for pair in _pairs(singles)), *blocks))


def update(table: Any, old: Table, new: Table) -> None:
    """Change only what differs in one of tomlkit's tables, so that a person's comments and layout stay."""
    for key in old.keys() - new.keys():
        table.pop(key, None)
    for key, value in new.items():
        before: Any = old.get(key)
        written = table.get(key)
        if value == before:
            continue
        if key == "base_station":  # a lone table is like a list of one
            if isinstance(written, HeadedTable) and isinstance(value, list):
                written = table[key] = AoT([written], name=key)
            if isinstance(written, list):
                before, value = ([each] if isinstance(each, dict) else each for each in (before, value))
        if isinstance(value, dict) and isinstance(written, dict):
            update(written, before or {}, value)
        elif key in _EDITED_LISTS and all(isinstance(each, list) and each for each in (written, before, value)):
            for entry, was, now in zip(written, before, value, strict=False):
                update(entry, was, now)
            del written[len(value) :]
            for entry in value[len(written) :]:
                written.append(entry)
        elif key in ("outline_m", "walls"):
            table[key] = tomlkit.value(_value(value))
        else:
            table[key] = value


class Split(NamedTuple):
    rest: str
    blocks: dict[str, list[str]]  # the text of each [[partitions]] and [[openings]] table


def split_off_walls(text: str) -> Split:
    """Take a file apart. Comments that stand just over a table's header go with that table."""
    rest: list[str] = []
    blocks: dict[str, list[list[str]]] = {name: [] for name in WALL_TABLES}
    lines = rest
    for line in text.split("\n"):
        if header := _HEADER.match(line):
            over: list[str] = []
            while lines and lines[-1].lstrip().startswith("#"):
                over.insert(0, lines.pop())
            if header[1] in blocks:
                blocks[header[1]].append(lines := [])
            else:
                lines = rest
            lines += over
        lines.append(line)
    return Split("\n".join(rest), {name: list(map("\n".join, each)) for name, each in blocks.items()})


def rewritten_blocks(name: str, blocks: list[str], entries: list[Table], complete: Callable[[Table], Table]) -> str:
    """The text of a list of walls or openings. `complete` gives a written table its defaults.

    A comment stays with its entry, which is known by its ends, or else by its place if the list is no shorter.
    """
    texts = [_block(f"[[{name}]]", entry) for entry in entries]
    places = {(*entry["from_m"], *entry["to_m"]): number for number, entry in enumerate(entries)}
    for number, block in enumerate(blocks):
        if "#" not in block:
            continue
        was = complete(tomllib.loads(block)[name][0])
        place = places.get((*was["from_m"], *was["to_m"]), number if len(blocks) <= len(entries) else None)
        if place is None:
            continue
        if was != entries[place]:
            document: Any = tomlkit.parse(block)
            update(document[name][0], was, entries[place])
            block = tomlkit.dumps(document)
        texts[place] = f"\n{block.strip()}\n"
    return "".join(texts)

"""Finding a table's columns, from its header and from what the user says."""

import re
from dataclasses import dataclass, replace

from beamroom.common.errors import InputError, counted
from beamroom.video.formats.format import AmbiguousTraces, plain
from beamroom.video.formats.table.titles import GAZE, NAMED, Column, as_pair, length_unit, name_and_unit, roles_of
from beamroom.video.text_table import Layout, cells_of_line, find_data, find_line, titles_above

_MOST_COLUMNS = 1000
_MOST_LISTED = 30
_SKIPPED = ("", "-", "_")
_EVERY_COLUMN = "time,x,y,z,qx,qy,qz,qw"
_SOME_COLUMNS = "time=TITLE,yaw=TITLE,pitch=TITLE"

# The sets of columns that give an orientation, in order of preference, with the choice that each belongs to.
POSES = {
    ("yaw", "pitch"): "angles",
    ("qx", "qy", "qz", "qw"): "quaternion",
    ("rx", "ry", "rz", "rw"): "quaternion",
    ("n0", "n1", "n2", "n3"): "quaternion",
    ("n1", "n2", "n3", "n4"): "quaternion",
    ("ex", "ey", "ez"): "angles",
    ("rx", "ry", "rz"): "angles",
    ("dx", "dy", "dz"): "direction",
    ("vx", "vy", "vz"): "direction",
    ("x", "y", "z", "w"): "quaternion",
    ("x", "y", "z"): "direction",
}
Pose = tuple[str, ...]
CLOCKS = ("time", "dt", "frame")


@dataclass(frozen=True)
class Header:
    layout: Layout
    line: int  # from 1
    candidates: dict[str, list[Column]]  # for each role, the best first

    def __contains__(self, role: str) -> bool:
        return role in self.candidates

    def column(self, role: str) -> Column:
        best, *others = self.candidates[role]
        if others and others[0].rank == best.rank:
            question = f"line {self.line}: both {best.title!r} and {others[0].title!r} could be the {role}"
            raise AmbiguousTraces("columns", question, example=as_pair(role, best))
        return best

    @property
    def poses(self) -> list[Pose]:
        """The orientations to choose among: those that the user named, or else the head's, or else the gaze."""
        whole = [pose for pose in POSES if all(role in self for role in pose)]
        whole = [pose for pose in whole if not any(set(pose) < set(other) for other in whole)]
        ranks = {pose: [self.candidates[role][0].rank for role in pose] for pose in whole}
        named = [pose for pose in whole if NAMED in ranks[pose]]
        of_head = [pose for pose in whole if GAZE not in ranks[pose] and pose != ("x", "y", "z")]
        if named == [("x", "y", "z")]:  # beside an orientation, that is a position
            named = []
        chosen = named or of_head or whole
        return [pose for pose in chosen if pose != ("x", "y", "z")] or chosen

    @property
    def listed(self) -> str:
        return _listed(self.layout.cells)


def _listed(cells: list[str]) -> str:
    shown = [cell[:40] for cell in cells[:_MOST_LISTED]]
    if len(cells) > _MOST_LISTED:
        shown.append("...")
    return ", ".join(shown)


def _unit(title: str) -> str | None:
    return name_and_unit(title)[1] or length_unit(title)


def _candidates(cells: list[str], names: dict[int, str] | None = None) -> dict[str, list[Column]]:
    """`names` are the user's, by position, and outrank every title."""
    found: dict[str, list[Column]] = {}
    for position, title in enumerate(cells[:_MOST_COLUMNS]):
        name = (names or {}).get(position)
        for role, rank in roles_of(title if name is None else name).items():
            unit = _unit(name or "") or _unit(title)
            found.setdefault(role, []).append(Column(rank if name is None else NAMED, position, title, unit))
    return {role: sorted(columns) for role, columns in found.items()}


def _has_pose(cells: list[str]) -> bool:
    roles = _candidates(cells)
    return any(all(role in roles for role in pose) for pose in POSES)


def _find_titled(text: str) -> Layout | None:
    """The last line above the numbers that names an orientation, since a title may name one too."""
    return titles_above(text, _has_pose) or find_line(text, _has_pose, header=True)


def _are_names(cells: list[str]) -> bool:
    """Whether the cells are names, and not a row of units."""
    names = [name_and_unit(cell)[0] for cell in cells]
    return sum(name[:1].isalpha() and name_and_unit(name)[1] is None for name in names) > len(cells) / 2


def _with_units_row(text: str, layout: Layout) -> Layout:
    """Units in a row of their own, under the names, join those names."""
    below = cells_of_line(text, layout, layout.first_line)
    if not any(below) or any(re.search(r"\d", cell.replace("\\xb0", "")) for cell in below):
        return layout
    units = [_unit(f" {cell}") or "" for cell in below + [""] * len(layout.cells)]
    if not any(units) and any(map(str.isalpha, "".join(below))):
        return layout
    titles = []
    for title, unit in zip(layout.cells, units, strict=False):
        if (own := _unit(title)) and unit and own != unit:
            raise InputError(f"line {layout.first_line + 1}: the unit {unit} stands under {title!r}; which is right?")
        titles.append(title if own else f"{title} {unit}".strip())
    return replace(layout, cells=titles, first_line=layout.first_line + 1)


def _find_any(text: str) -> Layout:
    """The table, whatever its columns are called. Where it has no header, they go by their numbers."""
    layout = _find_titled(text) or titles_above(text, _are_names)
    layout = layout or find_line(text, lambda cells: len(_candidates(cells)) >= 2, header=True)
    if layout:
        return layout
    data = find_data(text)
    if data is None:
        raise InputError("line 1: found no header with columns such as viewer, time, yaw and pitch")
    width = len(data.cells)
    return replace(data, cells=[f"column {n + 1}" for n in range(width)], columns=tuple(range(width)))


def _known(name: str) -> str:
    if not roles_of(name):
        raise InputError(f"columns: {name!r} is not a name that Beamroom reads, such as time, yaw, pitch or qx")
    return name


def _position(title: str, cells: list[str]) -> int:
    """Find the column with that title, or that number from 1."""
    for spelt in (str, plain):
        if (spellings := [spelt(cell) for cell in cells]).count(spelt(title)) == 1:
            return spellings.index(spelt(title))
    if title.isdecimal() and len(title) < 6 and 1 <= int(title) <= len(cells):
        return int(title) - 1
    raise InputError(f"columns: {title!r} is not the title or number of one column; its columns are {_listed(cells)}")


def _names(columns: str, cells: list[str]) -> dict[int, str]:
    """The user's names by position, from a list of them all, or from pairs such as yaw=heading."""
    entries = [entry.strip() for entry in (columns.split(",") if "," in columns else columns.split())]
    if "=" in columns:
        pairs = [entry.partition("=") for entry in columns.split(",")]
        if not all(equals for _, equals, _ in pairs):
            raise InputError(f"columns: list them all, as {_EVERY_COLUMN}, or give only pairs, as {_SOME_COLUMNS}")
        return {_position(title.strip(), cells): _known(name.strip()) for name, _, title in pairs}
    if len(entries) not in (len(cells), sum(map(bool, cells))):
        raise InputError(f"columns: {counted(len(entries), 'name')} for {len(cells)} columns; skip one with -")
    filled = range(len(cells)) if len(entries) == len(cells) else [n for n, cell in enumerate(cells) if cell]
    return {position: "" if entry in _SKIPPED else entry for position, entry in zip(filled, entries, strict=True)}


def names_a_pose(text: str) -> bool:
    return _find_titled(text) is not None


def find_header(text: str, columns: str | None) -> Header:
    """The table's header, which has an orientation among its columns."""
    layout = _find_any(text)
    line = layout.first_line
    titled = not layout.columns
    if titled:
        layout = _with_units_row(text, layout)
    names = _names(columns, layout.cells) if columns else {}
    if not titled:
        layout = replace(layout, cells=[names.get(n) or title for n, title in enumerate(layout.cells)])
        line += 1
    header = Header(layout, line, _candidates(layout.cells, names))
    if header.poses:
        return header
    if not titled and not names:
        question = f"line {line}: found no header, so its {len(layout.cells)} columns need names"
        raise AmbiguousTraces(
            "columns", question, example=_EVERY_COLUMN if len(layout.cells) == 8 else "time,yaw,pitch"
        )
    lacking = " or ".join(role for role in ("yaw", "pitch") if role not in header)
    question = (
        f"line {line}: the header has no column for {lacking}, and no whole quaternion or direction; "
        f"its columns are {header.listed}"
    )
    raise AmbiguousTraces("columns", question, example=_SOME_COLUMNS)

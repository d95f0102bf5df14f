"""A stored result's headset views, alone or beside another's at the same moments."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from beamroom.common.errors import InputError, counted, naming
from beamroom.common.files import printable
from beamroom.io.result_file import ResultFile
from beamroom.plotting.headset.panorama import chosen_panorama
from beamroom.plotting.headset.reception import Side, reception_of
from beamroom.plotting.headset.sheets import Sheet

_LONGEST_NAME = 30


def _sides(result: ResultFile, rows: list[int], name: str, user: int) -> Iterator[Side]:
    with naming(result.path):
        for row in rows:
            reception = reception_of(next(result.frames(range(row, row + 1))))
            reception.check_user(user)
            yield Side(name, reception)


def _row_at(other: ResultFile, result: ResultFile, row: int) -> int | None:
    """The row of `other` that is on show at the time of this one of `result`. Their slots may differ in length."""
    if result.time_s is None or other.time_s is None:
        apart, reach = np.abs(other.slots - result.slots[row]), 0.0
    else:
        apart, reach = np.abs(other.time_s - result.time_s[row]), other.shown.scene.video.slot_s / 2
    return int(apart.argmin()) if apart.min() <= reach * (1 + 1e-9) else None


def _moments(
    result: ResultFile, rows: range, user: int, beside: ResultFile | None
) -> tuple[Iterator[tuple[Side, ...]], int]:
    """The sides at each of the rows that both results have, and how many those are."""
    if beside is None:
        return zip(_sides(result, list(rows), "", user), strict=True), len(rows)
    matches = {row: match for row in rows if (match := _row_at(beside, result, row)) is not None}
    if not matches:
        raise InputError(f"{beside.path}: it has nothing at the time of slot {result.slots[rows[0]]} of {result.path}")
    first, second = (printable(each.path.stem)[:_LONGEST_NAME] for each in (result, beside))
    left = _sides(result, list(matches), f"A ({first})", user)
    right = _sides(beside, list(matches.values()), f"B ({second})", user)
    return zip(left, right, strict=True), len(matches)


def save_views(
    result: ResultFile,
    rows: range,
    out: Path,
    *,
    user: int,
    beside: ResultFile | None,
    picture: str | Path | None,
    width_px: int,
) -> list[str]:
    """Write an animation of the rows, or a picture of the first, and return notes."""
    panorama, notes = chosen_panorama(picture, result.shown.backdrop)
    sheet = Sheet(user, panorama, width_px)
    moments, count = _moments(result, rows, user, beside)
    if out.suffix.lower() == ".gif":
        sheet.save_animation(moments, count, result.shown.scene.video.slot_s * rows.step, out)
    else:
        sheet.save_picture(next(moments), out)
    if count < len(rows):
        notes.append(f"The animation leaves out {counted(len(rows) - count, 'slot')} that only one of the results has.")
    return notes

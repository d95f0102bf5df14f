"""Corbillon et al., MMSys 2017: results/uid-<viewer>/test<k>/<video>/<video>_0.txt, with <video>.ini a level up."""

import re

import numpy as np

from beamroom.common.files import read_text
from beamroom.video.cleaning import Samples
from beamroom.video.formats.format import Format, TraceFile, first_numbers, is_unit, numeric_rows, one_viewer
from beamroom.video.sphere import rotated

_DUMMY_POSE = np.sqrt(0.5) * np.array([0, 0, -1, 1])


def _video(file: TraceFile) -> str:
    return file.path.stem.removesuffix("_0")


def _start_s(file: TraceFile) -> float | None:
    settings = file.path.absolute().parent.parent / f"{_video(file)}.ini"
    text = read_text(settings, 1_000_000) if settings.is_file() else ""
    found = re.search(r"(?im)^\s*startOffsetInSecond\s*=\s*(\d+\.?\d*)", text)
    return float(found[1]) if found else None


def _read(file: TraceFile, video: str) -> list[Samples]:
    rows = numeric_rows(file, "time frame w x y z", "time x y z w")
    dummies = int(np.isclose(rows.numbers[:, 1:], _DUMMY_POSE, atol=1e-4).all(1).argmin())
    rows = rows.after(dummies)
    start_s = _start_s(file)
    # Right-handed with z up. The head looks along its own -x, and the frame's centre is at +x.
    direction = rotated(rows.numbers[:, 1:], (-1, 0, 0)) * (1, -1, 1)
    notes = []
    if dummies:
        notes.append("dropped the recorder's dummy first pose")
    if start_s is None:
        notes.append("found no .ini with its start offset, so it starts at 0")
    return one_viewer(file.folder(3), rows, rows.numbers[:, 0] + (start_s or 0), direction, *notes)


def _recognises(file: TraceFile) -> bool:
    row = first_numbers(file.head(), 6)
    frame, quaternion = row[1], row[2:]
    return is_unit(quaternion) and frame.is_integer()


FORMAT = Format(
    name="corbillon2017",
    layout=r"/[^/]+_0\.txt",
    recognises=_recognises,
    videos=lambda file: [_video(file)],
    read=_read,
    distinctive=lambda file: np.allclose(first_numbers(file.head(), 6)[[3, 4, 5, 2]], _DUMMY_POSE, atol=1e-4),
    caveat="The authors' tools disagree on the sign of longitude; this one follows their recorder.",
)

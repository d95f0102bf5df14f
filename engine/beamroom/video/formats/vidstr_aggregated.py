"""The 360VidStr collection: AggregatedDataset/<n>.txt. One line holds the times, and each viewer has a line of
pitches and then a line of yaws, in radians. Each source dataset kept its own conventions."""

import re
from typing import NamedTuple

import numpy as np

from beamroom.common.errors import InputError
from beamroom.video.cleaning import Samples
from beamroom.video.formats.format import Format, TraceFile
from beamroom.video.sphere import to_vectors
from beamroom.video.text_table import LARGEST, number_in


class _Block(NamedTuple):
    """The conventions of the files from one source."""

    last_file: int
    yaw_sign: int = 1
    yaw_offset_deg: int = 0
    pitch_sign: int = 1


_BLOCKS = (_Block(6, yaw_sign=-1), _Block(32), _Block(41, yaw_offset_deg=90), _Block(59, pitch_sign=-1), _Block(87))
_UNCHECKED = range(17, 33)


def _is_times(line: str) -> bool:
    times = np.array([number_in(word) for word in line.split(maxsplit=12)[:12]])
    return len(times) >= 3 and np.allclose(np.diff(times), 0.1, atol=1e-3)


def _series(line: str, number: int) -> np.ndarray:
    words = line.replace(",", ".").split()
    try:
        values = np.array(words, float)
        bad = np.abs(values) >= LARGEST
    except ValueError:
        values = np.array([number_in(word) for word in words])
        bad = ~(np.abs(values) < LARGEST)
    if bad.any():
        raise InputError(f"line {number}: value {bad.argmax() + 1} should be a number, not {words[bad.argmax()]!r:.40}")
    return values


def _read(file: TraceFile, video: str) -> list[Samples]:
    digits = re.match(r"\d+", file.path.stem)
    if digits is None or int(digits[0]) > _BLOCKS[-1].last_file:
        raise InputError("its conventions go by its number, so give it back its name from the dataset, such as 75.txt")
    _, yaw_sign, offset, pitch_sign = next(block for block in _BLOCKS if int(digits[0]) <= block.last_file)
    text = file.text()
    # The last number of a file that stops in mid-line may be cut.
    whole = text if text[-1:].isspace() else re.sub(r"[-+.e]+$", "", text)
    lines = [(number, line) for number, line in enumerate(whole.split("\n"), 1) if line.strip()]
    lines = lines[next((i for i, (_, line) in enumerate(lines) if _is_times(line)), 0) :]
    if len(lines) < 3:
        raise InputError("line 1: expected a line of times, and then a line of pitches and one of yaws for each viewer")
    times, *angles = (_series(line, number) for number, line in lines)
    viewers = []
    for viewer, (pitch, yaw) in enumerate(zip(angles[::2], angles[1::2], strict=False)):
        count = min(len(times), len(pitch), len(yaw))
        notes = []
        if count < max(len(times), len(pitch), len(yaw)):
            notes.append(f"its series differ in length, so {count:,} of {len(times):,} times are used")
        if len(angles) == 2 * viewer + 3:
            notes.append(f"dropped line {lines[-1][0]}, which has pitches but no yaws after it")
        if int(digits[0]) in _UNCHECKED:
            notes.append("the signs of this file's angles are unconfirmed")
        direction = to_vectors(yaw_sign * np.degrees(yaw[:count]) + offset, pitch_sign * np.degrees(pitch[:count]))
        place = np.full(count, lines[2 * viewer + 1][0])
        viewers.append(Samples(str(viewer), times[:count], direction, place, tuple(notes)))
    return viewers


FORMAT = Format(
    name="vidstr_aggregated",
    layout=r"/\d+\.txt",
    recognises=lambda file: any(map(_is_times, file.head().split("\n", 5)[:5])),
    videos=lambda file: [file.path.stem],
    read=_read,
    caveat="Each block of files has its own signs, found by matching its sources; files 17 to 32 are unchecked.",
)

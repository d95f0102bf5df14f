"""David et al., MMSys 2018: H/Scanpaths/<n>_<name>_fixations.csv. The files under HE/ are eye gaze."""

import numpy as np

from beamroom.video.cleaning import Samples
from beamroom.video.formats.format import Format, TraceFile, find_titles, titled_rows
from beamroom.video.sphere import to_vectors

_TITLES = ("Idx", "start timestamp", "longitude", "latitude")


def _read(file: TraceFile, video: str) -> list[Samples]:
    rows = titled_rows(file, _TITLES)
    index, milliseconds, x, y = rows.numbers.T
    direction = to_vectors(360 * x - 180, 90 - 180 * y)
    viewers = np.split(np.arange(len(index)), np.flatnonzero(index[1:] == 0) + 1)
    is_eye_gaze = "HE" in (file.folder(2), file.folder(3))
    found = []
    for number, own in enumerate(viewers):
        notes = ["this is eye gaze, not head movement"] if is_eye_gaze else []
        if own is viewers[-1]:  # the rows' notes are about the end of the file
            notes += rows.notes
        found.append(Samples(str(number), milliseconds[own] / 1e3, direction[own], rows.lines[own], tuple(notes)))
    return found


FORMAT = Format(
    name="salient360",
    layout=r"^(?!.*/HE/Scanpaths/).*/[^/]+_fixations\.csv",
    recognises=lambda file: find_titles(file.head(), _TITLES) is not None,
    videos=lambda file: [file.path.stem.removesuffix("_fixations")],
    read=_read,
)

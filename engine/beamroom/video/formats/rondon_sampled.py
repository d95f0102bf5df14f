"""Romero Rondón et al., MMSys 2020: <source>/sampled_dataset/<video>/<viewer>, with no extension."""

import re

from beamroom.video.cleaning import Samples
from beamroom.video.formats.format import Format, TraceFile, first_numbers, is_unit, numeric_rows

# Each source has its own converter. These signs turn its x, y and z into forward, right and up.
_USUAL_SIGNS = (-1, -1, 1)  # +x is the frame's left edge
_SIGNS = {
    "david_mmsys_18": _USUAL_SIGNS,
    "fan_nossdav_17": (-1, -1, -1),  # up is sent to -z
    "nguyen_mm_18": (1, 1, 1),  # +x is the frame's centre
    "xu_cvpr_18": _USUAL_SIGNS,
    "xu_pami_18": (-1, 1, 1),  # longitude grows leftwards
}
_FAN_FILES = re.compile(r"(coaster2?|diving|drive|game|landscape|pacman|panel|ride|sport)/user\d\d")


def _videos(file: TraceFile) -> list[str]:
    """Name the file's video with its source, since sources reuse names."""
    return [f"{file.folder(3)}/{file.folder()}" if file.folder(2) == "sampled_dataset" else file.folder()]


def _source(file: TraceFile) -> str | None:
    """Tell the source by the folders above the video's, or by Fan's own names for videos and viewers."""
    for folder in (file.folder(2), file.folder(3)):
        for source in _SIGNS:
            if source in folder.casefold():
                return source
    return "fan_nossdav_17" if _FAN_FILES.fullmatch(f"{file.folder()}/{file.path.name}") else None


def _read(file: TraceFile, video: str) -> list[Samples]:
    rows = numeric_rows(file, "time x y z", "time x y z")
    source = _source(file)
    direction = rows.numbers[:, 1:] * (_SIGNS[source] if source else _USUAL_SIGNS)
    unknown = "The folder does not name a known source, so the signs are taken to be those of David_MMSys_18."
    return [
        Samples(file.path.name, rows.numbers[:, 0], direction, rows.lines, rows.notes, () if source else (unknown,))
    ]


FORMAT = Format(
    name="rondon_sampled",
    layout=r"/sampled_dataset/[^/]+/[^/]+|/\d+",
    recognises=lambda file: is_unit(first_numbers(file.head(), 4)[1:]),
    videos=_videos,
    read=_read,
    distinctive=lambda _: False,
    caveat="Only David_MMSys_18 is checked against its source; the signs of the others are from their converters.",
)

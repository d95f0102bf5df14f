"""Romero Rondón et al., MMSys 2020: <source>/sampled_dataset/<video>/<viewer>, with no extension."""

from beamroom.video.cleaning import Samples
from beamroom.video.formats.format import Format, TraceFile, first_numbers, is_unit, numeric_rows, one_viewer


def _videos(file: TraceFile) -> list[str]:
    """Sources reuse the names of videos."""
    return [f"{file.folder(3)}/{file.folder()}" if file.folder(2) == "sampled_dataset" else file.folder()]


def _read(file: TraceFile, video: str) -> list[Samples]:
    rows = numeric_rows(file, "time x y z", "time x y z")
    # +x is the frame's left edge.
    return one_viewer(file.path.name, rows, rows.numbers[:, 0], rows.numbers[:, 1:] * (-1, -1, 1))


FORMAT = Format(
    name="rondon_sampled",
    layout=r"/sampled_dataset/[^/]+/[^/]+|/\d+",
    recognises=lambda head: is_unit(first_numbers(head, 4)[1:]),
    videos=_videos,
    read=_read,
    distinctive=False,
    caveat="Only David_MMSys_18 is checked against its source; Fan_NOSSDAV_17 may have latitude inverted.",
)

"""Subramanyam et al., ACM MM 2020: NavigationData/H<n>_nav.csv, each with all the viewers of one point cloud."""

from beamroom.video.axes import AXES
from beamroom.video.cleaning import Samples
from beamroom.video.formats.format import Format, TraceFile, find_titles, titled_rows
from beamroom.video.formats.table.viewers import groups
from beamroom.video.sphere import to_vectors

_TITLES = ("ViewFrame", "HMDPX", "HMDPY", "HMDPZ", "HMDRX", "HMDRY", "HMDRZ")
_LABELS = ("Dataset", "Participant")
_ASSUMED_FRAMES_PER_S = 30.0
_ON_THE_CLOCK = f"The files count frames, which are taken as {_ASSUMED_FRAMES_PER_S:g} a second unless a rate is given."


def _videos(file: TraceFile) -> list[str]:
    rows = titled_rows(file, _TITLES[:1], _LABELS)
    return list(groups(rows.labels[0], rows.lines, "dataset"))


def _read(file: TraceFile, video: str) -> list[Samples]:
    rows = titled_rows(file, _TITLES, _LABELS)
    time_s = (rows.numbers[:, 0] - 1) / (file.options.frame_rate or _ASSUMED_FRAMES_PER_S)
    position_m = AXES["unity"].in_frame(rows.numbers[:, 1:4])
    about_x, about_y, about_z = rows.numbers[:, 4:].T
    direction = to_vectors(about_y, -about_x)
    remarks = () if file.options.frame_rate else (_ON_THE_CLOCK,)
    chosen = groups(rows.labels[0], rows.lines, "dataset")[video]
    viewers = []
    for name, among_chosen in groups(rows.labels[1][chosen], rows.lines[chosen], "participant").items():
        own = chosen[among_chosen]
        notes = rows.notes if own[-1] == len(rows.lines) - 1 else ()
        viewers.append(
            Samples(name, time_s[own], direction[own], rows.lines[own], notes, remarks, position_m[own], -about_z[own])
        )
    return viewers


FORMAT = Format(
    name="cwi",
    layout=r"\.csv",
    recognises=lambda file: find_titles(file.head(), _TITLES + _LABELS) is not None,
    videos=_videos,
    read=_read,
    caveat="The files have no clock, so 30 frames a second is assumed.",
    goes_by_header=True,
)

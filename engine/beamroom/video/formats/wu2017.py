"""Wu et al., MMSys 2017: Experiment_<1|2>/<viewer>/video_<n>.csv."""

from beamroom.video.cleaning import Samples
from beamroom.video.formats.format import Format, TraceFile, find_titles, one_viewer, titled_rows
from beamroom.video.sphere import rotated

_TITLES = ("PlaybackTime", *(f"UnitQuaternion.{axis}" for axis in "xyzw"))


def _videos(file: TraceFile) -> list[str]:
    experiment = file.folder(2)
    return [f"{experiment}/{file.path.stem}" if experiment.lower().startswith("experiment") else file.path.stem]


def _read(file: TraceFile, video: str) -> list[Samples]:
    rows = titled_rows(file, _TITLES)
    # Unity's axes, with the frame's centre at -x, and so its right at +z.
    direction = rotated(rows.numbers[:, 1:], (0, 0, 1))[:, (0, 2, 1)] * (-1, 1, 1)
    return one_viewer(file.folder(), rows, rows.numbers[:, 0], direction)


FORMAT = Format(
    name="wu2017",
    layout=r"/video_\d+\.csv",
    recognises=lambda file: find_titles(file.head(), _TITLES) is not None,
    videos=_videos,
    read=_read,
    caveat="Where the frame's centre lies is inferred from the data, not documented.",
)

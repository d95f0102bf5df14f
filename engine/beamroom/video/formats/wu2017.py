"""Wu et al., MMSys 2017: Experiment_<1|2>/<viewer>/video_<n>.csv."""

from beamroom.video.axes import AXES
from beamroom.video.cleaning import Samples
from beamroom.video.formats.format import Format, TraceFile, find_titles, titled_rows

_TITLES = ("PlaybackTime", *(f"UnitQuaternion.{axis}" for axis in "xyzw"))
_POSITION = tuple(f"HmdPosition.{axis}" for axis in "xyz")
_AXES = AXES["unity"]._replace(forward=(-1, 0, 0), right=(0, 0, 1))  # the frame's centre is at -x


def _videos(file: TraceFile) -> list[str]:
    experiment = file.folder(2)
    return [f"{experiment}/{file.path.stem}" if experiment.lower().startswith("experiment") else file.path.stem]


def _read(file: TraceFile, video: str) -> list[Samples]:
    has_positions = find_titles(file.head(), _POSITION) is not None
    rows = titled_rows(file, _TITLES + _POSITION if has_positions else _TITLES)
    direction, roll_deg = _AXES.gaze_and_roll(rows.numbers[:, 1:5])
    position_m = _AXES.in_frame(rows.numbers[:, 5:]) if has_positions else None
    return [Samples(file.folder(), rows.numbers[:, 0], direction, rows.lines, rows.notes, (), position_m, roll_deg)]


FORMAT = Format(
    name="wu2017",
    layout=r"/video_\d+\.csv",
    recognises=lambda file: find_titles(file.head(), _TITLES) is not None,
    videos=_videos,
    read=_read,
    caveat="Where the frame's centre lies is inferred from the data, not documented.",
)

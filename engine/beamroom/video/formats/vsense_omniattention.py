"""Ozcinar and Smolic, QoMEX 2018: dataSet/user_<n>/<video>/uvParameters.csv."""

from beamroom.video.cleaning import Samples
from beamroom.video.formats.format import Format, TraceFile, find_titles, one_viewer, titled_rows
from beamroom.video.sphere import to_vectors

_TITLES = ("time", "u", "v")


def _read(file: TraceFile, video: str) -> list[Samples]:
    rows = titled_rows(file, _TITLES)
    time_s, u, v = rows.numbers.T
    return one_viewer(file.folder(2), rows, time_s, to_vectors(360 * u - 180, 180 * v - 90))


FORMAT = Format(
    name="vsense_omniattention",
    layout=r"/uvParameters\.csv",
    recognises=lambda file: find_titles(file.head(), _TITLES) is not None,
    videos=lambda file: [file.folder()],
    read=_read,
    distinctive=lambda _: False,
    caveat="That v grows upwards is inferred from the authors' heat maps, not documented.",
)

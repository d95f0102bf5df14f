"""`beamroom.probe`."""

import os
from pathlib import Path

from numpy.typing import ArrayLike

from beamroom.common.errors import InputError
from beamroom.io.points import SignalUnit, points_of, read_points
from beamroom.io.sources import Source, open_scene
from beamroom.planning.survey import Survey, survey
from beamroom.planning.survey_files import claim_plot, claim_table, save_plot, save_table


def probe(
    source: Source,
    points: str | Path | ArrayLike,
    *,
    measured: str | ArrayLike | None = None,
    measured_unit: SignalUnit | None = None,
    out: str | Path | None = None,
    plot: str | Path | None = None,
    force: bool = False,
) -> Survey:
    """The path gain at some points, from one antenna and with nobody in the room. It is -inf where there is no path.

    points: a table with the columns x_m, y_m and z_m, or an array (N, 3). Without z, they are at a headset's height.
    measured: the table's column of measured signal, if its name is unusual; or for an array, the values (N,).
    measured_unit: "dBm" for received power, or "dB" for path gain. By default a title says, and an array is dBm.
    out, plot: a CSV file for the table, and a PNG, PDF or SVG file for measured against predicted.
    """
    scene = open_scene(source)
    file = Path(points) if isinstance(points, str | os.PathLike) else None
    if out:
        claim_table(Path(out), [scene.origin.file, file], force)
    if plot:
        claim_plot(Path(plot), [scene.origin.file, file], force)
    if file is None:
        listed = points_of(points, measured, measured_unit)  # type: ignore[arg-type]
    elif isinstance(measured, str | None):
        listed = read_points(file, measured, measured_unit)
    else:
        raise InputError("measured: with a file of points, this is the name of a column")
    if (plot or measured_unit) and listed.signal is None:
        raise InputError("no measured signal was found to compare with; name its column (--measured)")
    found = survey(scene.scenario, listed)
    if plot:
        save_plot(found, Path(plot))
    if out:
        save_table(found, Path(out))
    return found

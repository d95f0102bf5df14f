"""The lines that people walk along: drawn paths, and recorded walks as they are placed."""

from functools import lru_cache
from itertools import pairwise

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from beamroom.plotting.shapes.forms import Line, Role
from beamroom.plotting.shapes.thing import Moment, Thing
from beamroom.scenario.paths import route_of
from beamroom.simulation.replaying import Replay

_OVER_FLOOR_M = 0.02
_PATH_PX, _RECORDING_PX = 2.0, 1.2
_FINEST_M = 0.03
_MOST_PIECES = 600  # of all recorded walks together
_MOST_PIECES_EACH = 80
_MOST_RECORDINGS = 32  # more would hide the floor


def _lines(user: int, spots: np.ndarray, width_px: float, dashed: bool = False) -> list[Line]:
    points = np.column_stack((spots, np.full(len(spots), _OVER_FLOOR_M)))
    return [
        Line(role=Role.TRACK, user=user, start=start, end=end, width_px=width_px, dashed=dashed)
        for start, end in pairwise(points)
        if (start != end).any()
    ]


@lru_cache(maxsize=2 * _MOST_RECORDINGS)
def _recorded(user: int, replay: Replay, most_pieces: int) -> list[Line]:
    line: BaseGeometry = shapely.LineString(replay.recorded)
    tolerance_m = _FINEST_M
    while len((line := line.simplify(tolerance_m, preserve_topology=False)).coords) > most_pieces:
        tolerance_m *= 1.5
    return _lines(user, shapely.get_coordinates(line), _RECORDING_PX)


def _shapes(moment: Moment) -> list[Line]:
    lines = []
    for number, user in enumerate(moment.scenario.users):
        if user.path_m and (route := route_of(moment.scenario, user)):
            lines += _lines(number, route.points, _PATH_PX)
            beyond = np.vstack((route.points[-1], *user.path_m[len(route.points) - 1 :]))
            lines += _lines(number, beyond, _RECORDING_PX, dashed=True)
    if len(moment.replays) <= _MOST_RECORDINGS:
        for number, replay in moment.replays.items():
            lines += _recorded(number, replay, min(_MOST_PIECES // len(moment.replays), _MOST_PIECES_EACH))
    return lines


def _inputs(moment: Moment) -> object:
    scenario = moment.scenario
    return scenario.users, scenario.geometry, scenario.obstacles, moment.replays


TRACKS = Thing(_shapes, depends_on=_inputs)
